//! `tfeach fetch`: the one command that runs a program. [`missing`] says what to download, [`program`] has Terraform
//! do it in a scratch folder, and [`cache`] keeps the result.

mod cache;
mod credentials;
mod missing;
mod program;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tfeach_eval::Inputs;

use self::cache::Cache;
use self::missing::{Download, Wanted};
use self::program::Program;
use super::check::targets;
use super::output::{self, counted, printable};
use super::progress;
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// Directories to fetch for, with all below them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// List what would be run, and run nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let mut tried = BTreeSet::new();
    let (mut fetched, mut failed) = (0, 0);
    // What has come may need modules and providers of its own.
    loop {
        let targets = targets::of(&arguments.paths, &Inputs::default())?;
        let downloads = missing::downloads(&targets, &mut tried)?;
        if downloads.is_empty() {
            break;
        }
        let programs: Vec<Program> = downloads.iter().map(|it| Program::find(it.dialect)).collect::<Result<_>>()?;
        output::print(&listing(&downloads, &programs))?;
        if arguments.dry_run {
            return Ok(Status::Clean);
        }
        let cache = Cache::open()?;
        for (position, (download, program)) in downloads.iter().zip(&programs).enumerate() {
            output::print(&format!("[{}/{}] {}\n", position + 1, downloads.len(), printable(&download.name())))?;
            match progress::spinner("Downloading", || cache.fetch(download, program)) {
                Ok(()) => fetched += 1,
                Err(error) => {
                    program::stop_if_interrupted()?;
                    report(download, &error);
                    failed += 1;
                }
            }
            program::stop_if_interrupted()?;
        }
    }
    output::print(&match (fetched, failed) {
        (0, 0) => "Nothing is missing.\n".into(),
        (_, 0) => format!("Finished {}.\n", counted(fetched, "download")),
        _ => format!("Finished {}; {failed} failed.\n", counted(fetched, "download")),
    })?;
    Ok(if failed == 0 { Status::Clean } else { Status::Problems })
}

fn listing(downloads: &[Download], programs: &[Program]) -> String {
    let mut text = String::from("To run, each in a scratch folder:\n");
    for (download, program) in downloads.iter().zip(programs) {
        let commands = match download.wanted {
            Wanted::Module(_) => format!("`{} get`", program.name),
            Wanted::Provider(..) => format!("`{} init` and `providers schema`", program.name),
        };
        text += &printable(&format!("  {commands} for {} ({})", download.name(), download.place));
        text.push('\n');
    }
    text
}

fn report(download: &Download, error: &anyhow::Error) {
    let cause = credentials::hidden_in_output(&format!("{error:#}"), &download.source);
    output::tell("error", &format!("{}: cannot fetch {}: {cause}", download.place, download.name()));
}
