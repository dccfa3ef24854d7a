//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::io::Write;

use anyhow::{Context, Result};
use clap::Args;
use tfeach_check::impact::Report;
use tfeach_eval::Cancel;
use tfeach_rewrite::{FixLevel, keep};

use super::Comparison;
use crate::cli::changes::Changes;
use crate::cli::output::{self, counted, printable};
use crate::cli::{progress, state_mv, working_directory};

#[derive(Args)]
#[group(id = "fixing")]
pub struct Arguments {
    /// Write the moved blocks that are certain, then report what remains
    #[arg(long)]
    fix: bool,
    /// With --fix, also write those that are likely, and convert a shifted count to for_each
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// With --fix, print the changes as a diff in place of the report, and write nothing
    #[arg(long, requires = "fix")]
    pub diff: bool,
    /// With --fix, take a root variable that nothing in sight sets to have its default
    #[arg(long, requires = "fix")]
    pub assume_defaults: bool,
}

/// Does what was asked, and leaves the comparisons as the files now are.
pub(super) fn run(arguments: &Arguments, all: &mut [Comparison], is_text: bool) -> Result<()> {
    if !arguments.fix {
        return Ok(());
    }
    let level = if arguments.unsafe_fixes { FixLevel::Preferred } else { FixLevel::Safe };
    let (mut changes, mut blocks, mut account) = (Changes::default(), 0, String::new());
    for Comparison { base, analysis, report } in all.iter() {
        let (pairs, analysis) = (report.pairs(), changes.applied_to(analysis));
        let kept = progress::spinner("Fixing", || keep::instances(base, &analysis, &pairs, level, &Cancel::default()));
        changes.add(&analysis, &kept.edits)?;
        blocks += kept.blocks;
        account.extend(kept.refusals.iter().map(|reason| printable(&format!("refused: {reason}")) + "\n"));
        if kept.unsure > 0 {
            account += &format!("{} left for review; add --unsafe-fixes.\n", counted(kept.unsure, "likely move"));
        }
        if !kept.by_hand.is_empty() {
            let script = state_mv::script(&kept.by_hand, &working_directory()?);
            account += &format!(
                "No moved block can make these moves in every environment, so make them in each state:\n{script}"
            );
        }
    }
    let total = format!("{} in {}", counted(blocks, "moved block"), counted(changes.file_count(), "file"));
    if arguments.diff {
        changes.print_diff(&all.iter().map(|it| &it.analysis).collect::<Vec<_>>())?;
        account += &format!("Would write {total}.\n");
    } else if changes.file_count() > 0 {
        changes.write()?;
        account += &format!("Wrote {total}.\n");
        for it in all {
            it.analysis = changes.applied_to(&it.analysis);
            it.report =
                Report::of(&it.base, &it.analysis, &Cancel::default()).context("the comparison was cancelled")?;
        }
    }
    // A program that reads a diff or another format must find nothing else there.
    if is_text && !arguments.diff && !account.is_empty() {
        output::print(&(account + "\n"))?;
    } else {
        let _ = std::io::stderr().write_all(account.as_bytes());
    }
    Ok(())
}

/// The line that ends a report with something to fix.
pub(super) fn advice(arguments: &Arguments, all: &[Comparison]) -> &'static str {
    let mut pairs = all.iter().flat_map(|it| it.report.shown()).flat_map(|it| &it.impact.pairs).peekable();
    if arguments.fix || pairs.peek().is_none() {
        return "";
    }
    if pairs.all(|it| it.is_certain && !it.is_shift) {
        return "`tfeach impact --fix` writes the moves.\n";
    }
    "`tfeach impact --fix --unsafe-fixes` writes the moves; add `--diff` to see them first.\n"
}
