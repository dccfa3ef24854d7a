//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use tfeach_eval::{Assume, Cancel, Inputs};
use tfeach_rewrite::FixLevel;

use super::targets::Target;
use crate::cli::changes::Changes;
use crate::cli::location::Location;
use crate::cli::output::{self, counted, printable};
use crate::cli::{progress, working_directory};

#[derive(Args)]
#[group(id = "fixing")]
pub struct Arguments {
    /// Apply the safe fixes, then report what remains
    #[arg(long)]
    fix: bool,
    /// With --fix, also apply the fixes that need review
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// With --fix, print the changes as a diff in place of the findings, and write nothing
    #[arg(long, requires = "fix")]
    pub diff: bool,
    /// With --fix, take a root variable that nothing in sight sets to have its default
    #[arg(long, requires = "fix")]
    assume_defaults: bool,
}

/// Does what was asked, and leaves the targets as the files now are.
pub fn run(arguments: &Arguments, targets: &mut [Target], is_text: bool) -> Result<()> {
    if !arguments.fix {
        return Ok(());
    }
    let account = fix(arguments, targets)?;
    // A program that reads a diff or another format must find nothing else there.
    if is_text && !arguments.diff {
        output::print(&account)?;
    } else {
        let _ = std::io::stderr().write_all(account.as_bytes());
    }
    Ok(())
}

fn fix(arguments: &Arguments, targets: &mut [Target]) -> Result<String> {
    let level = if arguments.unsafe_fixes { FixLevel::Preferred } else { FixLevel::Safe };
    let here = working_directory()?;
    let (mut changes, mut fixed) = (Changes::default(), Vec::new());
    for target in targets.iter() {
        // Targets can share modules.
        let mut analysis = changes.applied_to(&target.analysis);
        if arguments.assume_defaults {
            analysis = analysis.with_inputs(Inputs { assume: Assume::Defaults, ..analysis.inputs().clone() });
        }
        let repair = progress::spinner("Fixing", || {
            tfeach_rewrite::fix_all(&analysis, target.files.as_deref(), level, &Cancel::default())
        });
        fixed.extend(repair.fixed.into_iter().map(|it| (Location::of(it.span, analysis.workspace(), &here), it)));
        changes.add(&analysis, &repair.edits)?;
    }
    let total = format!("{} in {}", counted(fixed.len(), "problem"), counted(changes.file_count(), "file"));
    if arguments.diff {
        changes.print_diff(&targets.iter().map(|target| &target.analysis).collect::<Vec<_>>())?;
        return Ok(format!("Would fix {total}.\n"));
    }
    changes.write()?;
    targets.iter_mut().for_each(|target| target.analysis = changes.applied_to(&target.analysis));
    fixed.sort_by(|a, b| a.0.cmp(&b.0));
    let lines = fixed.iter().map(|(Location { file, line, .. }, it)| {
        printable(&format!("fixed[{}]: {file}:{line}: {}", it.rule.name, it.title)) + "\n"
    });
    Ok(if fixed.is_empty() { String::new() } else { format!("{}Fixed {total}.\n\n", lines.collect::<String>()) })
}
