//! `--baseline` and `--write-baseline`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use tfeach_check::Severity;
use tfeach_check::findings::baseline::{Baseline, Configured, FILE_NAME};
use tfeach_eval::paths::{path_of, relative};
use tfeach_eval::{MAX_FILE_BYTES, ReadError};

use super::Entry;
use crate::cli::output::{self, counted};
use crate::cli::{existing, working_directory};

#[derive(Args)]
#[group(id = "baselines")]
pub struct Arguments {
    /// Leave out the findings in this baseline, in place of the configured one
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all errors and warnings that there are now, by writing them to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff"])]
    write_baseline: Option<PathBuf>,
}

/// Removes the entries that are accepted.
pub(super) fn apply(arguments: &Arguments, entries: &mut Vec<Entry>) -> Result<()> {
    let given = match (&arguments.write_baseline, &arguments.baseline) {
        (Some(path), _) => Some(write(path, entries)?),
        (None, Some(path)) => Some(read(path)?),
        (None, None) => None,
    };
    if let Some(mut baseline) = given {
        entries.retain(|entry| !baseline.take(entry.analysis.workspace(), &entry.finding));
        return Ok(());
    }
    let mut configured = Configured::default();
    entries.retain(|entry| !configured.take(entry.analysis.workspace(), &entry.finding));
    for (file, why) in configured.unreadable() {
        let file = relative(&path_of(file), &working_directory()?);
        output::tell("warning", &format!("the baseline `{file}` is not used: {why}"));
    }
    Ok(())
}

fn read(given: &Path) -> Result<Baseline> {
    let path = existing(given)?;
    ensure!(path.is_file(), "`{}` is not a regular file", given.display());
    let is_too_large = path.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES);
    ensure!(!is_too_large, "`{}` is not a baseline: {}", given.display(), ReadError::TooLarge.reason());
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read `{}`", given.display()))?;
    let baseline = Baseline::parse(path.parent().unwrap_or(&path), &text);
    baseline.map_err(|why| anyhow!("`{}` is not a baseline: {why}", given.display()))
}

fn write(given: &Path, entries: &[Entry]) -> Result<Baseline> {
    ensure!(!given.is_symlink(), "`{}` is a link, so it is not written", given.display());
    // `--write-baseline main.tf` may be meant to check that file.
    if given.metadata().is_ok_and(|it| !it.is_file() || it.len() > 0) {
        let is_ours = given.is_file() && std::fs::read_to_string(given).is_ok_and(|it| it.contains("tfeach-baseline "));
        ensure!(is_ours, "`{}` is not a baseline, so it is not overwritten", given.display());
    }
    let path = existing(given).unwrap_or(working_directory()?.join(given));
    let folder = existing(path.parent().unwrap_or(&path))?;
    let mut baseline = Baseline::empty(&folder);
    let problems: Vec<&Entry> = entries.iter().filter(|it| it.finding.severity != Severity::Hint).collect();
    problems.iter().for_each(|entry| baseline.add(entry.analysis.workspace(), &entry.finding));
    std::fs::write(&path, baseline.text()).with_context(|| format!("cannot write `{}`", given.display()))?;
    let advice =
        if path.ends_with(FILE_NAME) { "" } else { "; editors use it once `baseline` in `tfeach.toml` names it" };
    output::tell("note", &format!("wrote {} to `{}`{advice}", counted(problems.len(), "finding"), given.display()));
    Ok(baseline)
}
