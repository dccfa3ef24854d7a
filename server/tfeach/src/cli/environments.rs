//! `tfeach environments`: what is evaluated, from which files, and what may be deployed besides.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use tfeach_eval::paths::relative;
use tfeach_ide::Environment;

use super::check::targets;
use super::inputs::InputArguments;
use super::output::{self, counted, printable};
use super::{Format, keep_until_exit, working_directory};
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// Directories whose roots to list
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    inputs: InputArguments,
}

#[derive(Default, Serialize)]
struct Listing {
    environments: Vec<Environment>,
    loose_ends: Vec<LooseEnd>,
}

#[derive(Serialize)]
struct LooseEnd {
    file: String,
    reason: String,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let here = working_directory()?;
    let mut listing = Listing::default();
    for target in keep_until_exit(targets::of(&arguments.paths, &arguments.inputs.read()?)?) {
        let analysis = &target.analysis;
        listing.environments.extend(tfeach_ide::environments(analysis, &here));
        let ends = analysis.layout().loose_ends(analysis.workspace(), analysis.inputs(), analysis.protected().layout());
        listing
            .loose_ends
            .extend(ends.into_iter().map(|(file, reason)| LooseEnd { file: relative(&file, &here), reason }));
    }
    match arguments.format {
        Format::Text => output::print(&text(&listing)?)?,
        Format::Json => output::print_json(&listing)?,
    };
    Ok(Status::Clean)
}

fn text(listing: &Listing) -> Result<String> {
    let mut out = String::new();
    for own in listing.environments.chunk_by(|a, b| a.root == b.root) {
        writeln!(out, "{}", printable(&own[0].root))?;
        let name = |it: &Environment| printable(it.name.as_deref().unwrap_or("(no name)"));
        let width = own.iter().map(|it| name(it).chars().count()).max().unwrap_or_default();
        for environment in own {
            writeln!(out, "  {:width$}  {}", name(environment), printable(&environment.summary()))?;
        }
    }
    if !listing.loose_ends.is_empty() {
        writeln!(out, "\nLoose ends, which may deploy a module and are not evaluated:")?;
    }
    for LooseEnd { file, reason } in &listing.loose_ends {
        writeln!(out, "  {}: {}", printable(file), printable(reason))?;
    }
    let (environments, ends) = (listing.environments.len(), listing.loose_ends.len());
    writeln!(out, "\n{}, {}.", counted(environments, "environment"), counted(ends, "loose end"))?;
    Ok(out)
}
