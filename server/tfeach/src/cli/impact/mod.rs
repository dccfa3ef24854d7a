//! `tfeach impact`.

mod fix;
mod json;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use tfeach_check::impact::{Base, Report, Standing};
use tfeach_check::{Analysis, Finding, Severity, rules};
use tfeach_eval::{Assume, Cancel, Inputs};
use tfeach_ide::impact::Page;

use super::check::{print_for_ci, targets};
use super::inputs::{InputArguments, require_state};
use super::{keep_until_exit, output, progress, working_directory};
use crate::Status;
use crate::git::Repository;

#[derive(Args)]
pub struct Arguments {
    /// Directories whose roots to compare, with those that use a file edited there
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Compare with the merge base of HEAD and this revision, in place of HEAD
    #[arg(long, value_name = "REV", conflicts_with = "state")]
    base: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Which losses give exit status 1
    #[arg(long, value_enum, value_name = "LOSSES", default_value_t = FailOn::Avoidable)]
    fail_on: FailOn,
    #[command(flatten)]
    fix: fix::Arguments,
    #[command(flatten)]
    inputs: InputArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Github,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    /// Those that a move would avoid, or that prevent_destroy forbids
    Avoidable,
    /// Every instance that is or may be destroyed or replaced
    Destroy,
    Never,
}

/// One workspace and its base.
struct Comparison {
    base: Base,
    analysis: Analysis,
    report: Report,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let assume = if arguments.fix.assume_defaults { Assume::Defaults } else { Assume::Nothing };
    let targets = targets::perhaps_empty(&arguments.paths, &Inputs { assume, ..arguments.inputs.read()? })?;
    let compare = |target: targets::Target| {
        let base = base_of(&target.analysis, arguments.base.as_deref())?;
        match base.widened(&target.analysis) {
            Some(wider) => Comparison::new(base_of(&wider, arguments.base.as_deref())?, wider),
            None => Comparison::new(base, target.analysis),
        }
    };
    let mut all: Vec<Comparison> = targets.into_iter().map(compare).collect::<Result<_>>()?;
    fix::run(&arguments.fix, &mut all, arguments.format == Format::Text)?;
    let (all, here) = (keep_until_exit(all), working_directory()?);
    let page = || Page::of(&all.iter().map(|it| (&it.base, &it.analysis, &it.report)).collect::<Vec<_>>(), &here);
    let is_avoidable =
        all.iter().flat_map(|it| it.report.findings(&it.analysis)).any(|it| it.severity > Severity::Hint);
    match arguments.format {
        _ if arguments.fix.diff => true,
        Format::Text => output::print(&(page().text() + fix::advice(&arguments.fix, all)))?,
        Format::Markdown => output::print(&(page().markdown() + fix::advice(&arguments.fix, all)))?,
        Format::Json => output::print_json(&json::render(all, &here))?,
        Format::Github | Format::Sarif => {
            print_for_ci(all.iter().flat_map(Comparison::annotations).collect(), arguments.format == Format::Sarif)?
        }
    };
    let environments = || all.iter().flat_map(|it| it.report.shown().map(move |environment| (it, environment)));
    if let Some((comparison, unreadable)) =
        environments().find(|(_, it)| matches!(it.standing, Standing::Unreadable(_)))
    {
        bail!("{}", unreadable.undecided(comparison.analysis.workspace()).remove(0).1);
    }
    let is_rejected = environments().any(|(_, it)| it.impact.rejected_move.is_some());
    let has_failed = match arguments.fail_on {
        FailOn::Avoidable => is_avoidable || is_rejected,
        FailOn::Destroy => is_rejected || environments().any(|(_, it)| it.may_lose()),
        FailOn::Never => false,
    };
    Ok(if has_failed { Status::Problems } else { Status::Clean })
}

fn base_of(analysis: &Analysis, revision: Option<&str>) -> Result<Base> {
    let Some(state) = &analysis.inputs().state else {
        let repository = Repository::open(analysis.workspace().root())?;
        return repository.base(repository.commit(revision)?, analysis);
    };
    require_state(analysis)?;
    let takers = analysis.layout().scenarios.iter().filter(|it| it.state == Some(state.file) && !it.is_common_part());
    let names: Vec<&str> = takers.filter(|it| it.test().is_none()).map(|it| it.name.as_str()).collect();
    ensure!(!names.is_empty(), "the state is of no root here; name the root's directory");
    ensure!(names.len() == 1, "a state is that of one environment; add --env with one of: {}", names.join(", "));
    Ok(Base::state())
}

impl Comparison {
    fn new(base: Base, analysis: Analysis) -> Result<Comparison> {
        let report = progress::spinner("Comparing", || Report::of(&base, &analysis, &Cancel::default()));
        Ok(Comparison { report: report.context("the comparison was cancelled")?, base, analysis })
    }

    /// The analysis whose text a place is in.
    fn side(&self, is_in_base: bool) -> &Analysis {
        self.base.analysis().filter(|_| is_in_base).unwrap_or(&self.analysis)
    }

    /// The warnings, then a note for each other place at which something is or may be lost.
    fn annotations(&self) -> Vec<(&Analysis, Finding)> {
        let side_of = |finding: &Finding| self.side(self.analysis.workspace().source(finding.span.file).is_err());
        let mut findings = self.report.findings(&self.analysis);
        for environment in self.report.shown() {
            let losing =
                environment.groups.iter().filter(|it| environment.members(it).any(|change| change.may_be_loss()));
            let mut notes: Vec<Finding> = losing.map(|it| environment.finding(it)).collect();
            notes.iter_mut().for_each(|note| note.severity = Severity::Hint);
            if let Standing::Unreadable(place) = environment.standing {
                let reason = environment.undecided(self.analysis.workspace()).remove(0).1;
                notes.push(Finding::error(&rules::syntax_error::RULE, place.span.at_start(), reason));
            }
            if let Standing::LacksModule { source, is_deployed: true, .. } = environment.standing {
                let reason = environment.undecided(self.analysis.workspace()).remove(0).1;
                notes.push(Finding::hint(&rules::avoidable_loss::RULE, source.span.at_start(), reason));
            }
            notes.retain(|note| findings.iter().all(|it| it.span != note.span));
            findings.extend(notes);
        }
        findings.into_iter().map(|it| (side_of(&it), it)).collect()
    }
}
