//! `tfeach check`: [`targets`] says what to check, a [`Report`] holds what was found, and each format renders one.

mod baseline;
mod fix;
mod github;
mod json;
mod sarif;
pub(super) mod targets;
mod text;
mod unchecked;

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use tfeach_check::{Analysis, Finding, Severity};
use tfeach_eval::paths::path_of;
use tfeach_eval::{Cancel, Inputs, Pass};
use tfeach_rewrite::Fix;
use tfeach_syntax::Span;

use self::targets::Target;
use self::unchecked::Unchecked;
use super::inputs::InputArguments;
use super::location::Location;
use super::{keep_until_exit, output, progress, working_directory};
use crate::{Status, disk};

#[derive(Args)]
pub struct Arguments {
    /// Directories to check with all below them, or files whose users to check
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The least severe finding that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    fail_on: FailOn,
    /// Also give exit status 1 if anything could not be checked
    #[arg(long)]
    fail_on_unchecked: bool,
    /// Also show hints: code that works, but could be sturdier
    #[arg(long)]
    hints: bool,
    #[command(flatten)]
    baseline: baseline::Arguments,
    #[command(flatten)]
    fix: fix::Arguments,
    #[command(flatten)]
    inputs: InputArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

struct Report<'a> {
    targets: &'a [Target],
    /// In the order of their files and lines.
    entries: Vec<Entry<'a>>,
    hidden_hints: usize,
    /// How many findings a baseline has taken out.
    accepted: usize,
    unchecked: Vec<Unchecked>,
    working_directory: PathBuf,
    repository: PathBuf,
}

struct Entry<'a> {
    analysis: &'a Analysis,
    finding: Finding,
    message: String,
    location: Location,
    fixes: Vec<Fix>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    // A flag may name another baseline, and the summary counts what is in it, so it is applied here.
    let inputs = Inputs { shows_accepted: true, ..arguments.inputs.read()? };
    let mut targets = targets::with_any_state(&arguments.paths, &inputs)?;
    // The rest is still checked with a bad state, but nothing is edited.
    let has_state = targets.iter().try_for_each(|target| super::inputs::require_state(&target.analysis));
    if has_state.is_ok() {
        fix::run(&arguments.fix, &mut targets, matches!(arguments.format, Format::Text))?;
    }
    let report = keep_until_exit(Report::of(keep_until_exit::<Vec<Target>>(targets), arguments)?);
    match arguments.format {
        _ if arguments.fix.diff => true,
        Format::Text => output::print(&text::render(report, output::wants_colour()))?,
        Format::Json => json::print(report, arguments)?,
        Format::Sarif => output::print_json(&sarif::render(report))?,
        Format::Github => output::print(&(github::render(report) + &github::summary(report)))?,
    };
    has_state?;
    let failures = match arguments.fail_on {
        FailOn::Error => report.count(Severity::Error),
        FailOn::Warning => report.count(Severity::Error) + report.count(Severity::Warning),
    };
    let is_checked = report.unchecked.is_empty() || !arguments.fail_on_unchecked;
    Ok(if failures == 0 && is_checked { Status::Clean } else { Status::Problems })
}

/// Prints another command's findings as SARIF, or else as GitHub's annotations.
pub(super) fn print_for_ci(findings: Vec<(&Analysis, Finding)>, is_sarif: bool) -> Result<bool> {
    let working_directory = working_directory()?;
    let repository = findings.first().map_or(working_directory.clone(), |(it, _)| it.workspace().root().into());
    let entries =
        findings.into_iter().map(|(analysis, finding)| Entry::new(analysis, finding, &working_directory)).collect();
    let report = Report {
        targets: &[],
        entries,
        hidden_hints: 0,
        accepted: 0,
        unchecked: Vec::new(),
        working_directory,
        repository,
    };
    if is_sarif { output::print_json(&sarif::render(&report)) } else { output::print(&github::render(&report)) }
}

impl<'a> Report<'a> {
    fn of(targets: &'a [Target], arguments: &Arguments) -> Result<Report<'a>> {
        let working_directory = working_directory()?;
        let entries_of = |target: &'a Target| {
            let (analysis, here) = (&target.analysis, &working_directory);
            target.findings().into_iter().map(move |finding| Entry::new(analysis, finding, here))
        };
        let mut entries: Vec<Entry> = targets.iter().flat_map(entries_of).collect();
        // Targets can share modules.
        entries.sort_by(|a, b| a.identity().cmp(&b.identity()));
        entries.dedup_by(|a, b| a.identity() == b.identity());
        let all = entries.len();
        baseline::apply(&arguments.baseline, &mut entries)?;
        let found = entries.len();
        entries.retain(|entry| arguments.hints || entry.finding.severity != Severity::Hint);
        // A diff is printed in place of the findings.
        if !arguments.fix.diff {
            add_fixes(&mut entries);
        }
        let repository = repository(targets, &working_directory);
        let (hidden_hints, unchecked) = (found - entries.len(), unchecked::all(targets, &working_directory));
        Ok(Report { targets, entries, hidden_hints, accepted: all - found, unchecked, working_directory, repository })
    }

    fn count(&self, severity: Severity) -> usize {
        self.entries.iter().filter(|entry| entry.finding.severity == severity).count()
    }

    fn locate(&self, entry: &Entry, span: Span) -> Location {
        Location::of(span, entry.analysis.workspace(), &self.working_directory)
    }

    fn locate_in_repository(&self, entry: &Entry, span: Span) -> Location {
        Location::of(span, entry.analysis.workspace(), &self.repository)
    }
}

fn fix_label(fix: &Fix) -> &'static str {
    if fix.is_safe() { "fix (safe)" } else { "fix (needs review)" }
}

/// Verifying a fix reads its folder again, so trying those of every finding would take quadratic time.
const BYTES_READ_AGAIN: usize = 20_000_000;
/// Each verification also meets all the folder's findings again.
const BYTES_OF_FINDING: usize = 500;

fn add_fixes(entries: &mut [Entry]) {
    let folder = |entry: &Entry| path_of(entry.finding.span.file).parent().map(Path::to_path_buf);
    let (mut found, mut read) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    entries.iter().for_each(|entry| *found.entry(folder(entry)).or_default() += 1);
    let is_tried = |entry: &&mut Entry| {
        let so_far = read.entry(folder(entry)).or_default();
        *so_far += entry.bytes_to_verify() + BYTES_OF_FINDING * found[&folder(entry)];
        *so_far <= BYTES_READ_AGAIN
    };
    let mut entries: Vec<&mut Entry> = entries.iter_mut().filter(is_tried).collect();
    // Otherwise each core would work this out for itself.
    entries.iter().for_each(|entry| _ = entry.analysis.protected().layout());
    let (done, total) = (AtomicUsize::new(0), entries.len());
    let add = |entry: &mut &mut Entry| {
        // A panic costs this finding its fixes, and nothing else.
        let fixes = AssertUnwindSafe(|| tfeach_rewrite::fixes(entry.analysis, &entry.finding, &Cancel::default()));
        entry.fixes = catch_unwind(fixes).unwrap_or_default();
        done.fetch_add(1, Ordering::Relaxed);
    };
    progress::bar("Trying fixes", || (done.load(Ordering::Relaxed), total), || entries.par_iter_mut().for_each(add));
}

/// Where a CI service's paths start. A submodule is a workspace of its own, but part of the repository around it.
fn repository(targets: &[Target], here: &Path) -> PathBuf {
    let around = disk::workspace_root(here, None);
    match targets.first().map(|target| target.analysis.workspace().root()) {
        Some(root) if !(root.starts_with(&around) && around.join(".git").exists()) => root.into(),
        _ => around,
    }
}

impl<'a> Entry<'a> {
    fn new(analysis: &'a Analysis, finding: Finding, here: &Path) -> Entry<'a> {
        let location = Location::of(finding.span, analysis.workspace(), here);
        Entry { analysis, message: finding.message.to_string(), finding, location, fixes: Vec::new() }
    }

    /// The size of the files that hold the finding, and of the module and the values that it was found with.
    fn bytes_to_verify(&self) -> usize {
        let (workspace, finding) = (self.analysis.workspace(), &self.finding);
        let mut files = HashSet::from([finding.span.file, finding.site.file]);
        if let Some(origin) = &finding.origin {
            files.extend(workspace.module(origin.module).files());
            if let Pass::Scenario(scenario) = &origin.pass {
                files.extend(scenario.files());
            }
        }
        files.into_iter().filter_map(|file| workspace.source(file).ok()).map(|source| source.text.len()).sum()
    }

    fn fix_lines(&self) -> impl Iterator<Item = String> {
        self.fixes.iter().map(|fix| format!("{}: {}", fix_label(fix), fix.title))
    }

    fn identity(&self) -> (&Location, &str, &str) {
        (&self.location, self.finding.rule.name, &self.message)
    }
}
