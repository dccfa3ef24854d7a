//! `tfeach instances`: what a module would plan.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use tfeach_eval::BlockKind;
use tfeach_ide::Instances;

use super::inputs::InputArguments;
use super::{Format, keep_until_exit, output, root_folder};
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// The root module
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// How to print the instances
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    inputs: InputArguments,
}

#[derive(Default, Serialize)]
struct Listing {
    instances: Vec<Instance>,
    unexpanded: Vec<Unexpanded>,
}

#[derive(Serialize)]
struct Instance {
    address: String,
    mode: &'static str,
}

#[derive(Serialize)]
struct Unexpanded {
    address: String,
    reason: String,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (given, directory) = (arguments.directory.display(), root_folder(&arguments.directory)?);
    ensure!(!directory.is_file(), "`{given}` is not a directory; name the directory of a module");
    let (analysis, scenario) = arguments.inputs.plan(&directory)?;
    let unit = analysis.workspace().unit(scenario.root);
    ensure!(
        unit.is_none_or(|unit| unit.has_module()),
        "the module that the unit `{given}` runs is not at hand; `tfeach check {given}` says why, and `tfeach fetch` brings a remote one"
    );
    ensure!(analysis.workspace().module(scenario.root).exists(), "there is no Terraform configuration in `{given}`");
    let instances = keep_until_exit(tfeach_ide::instances(analysis, &scenario));
    match arguments.format {
        Format::Text => output::print(&instances.text())?,
        Format::Json => output::print_json(&listing(instances))?,
    };
    Ok(Status::Clean)
}

fn listing(instances: &Instances) -> Listing {
    let mut listing = Listing::default();
    for (address, reason) in instances.unexpanded() {
        listing.unexpanded.push(Unexpanded { address: address.to_string(), reason });
    }
    for (address, block) in &instances.plan.blocks {
        let mode = match address.kind() {
            BlockKind::Managed => "managed",
            BlockKind::Data => "data",
            _ => continue,
        };
        listing.instances.extend(block.instances(address).iter().map(|it| Instance { address: it.to_string(), mode }));
    }
    listing
}
