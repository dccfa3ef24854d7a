//! `tfeach instances`: what a module would plan.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use tfeach_analysis::{BlockKind, ExpandedBlock};

use super::inputs::InputArguments;
use super::output::{self, counted, printable};
use super::{Format, existing, keep_until_exit};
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
struct Listing<'a> {
    instances: Vec<Instance>,
    unexpanded: Vec<Unexpanded<'a>>,
}

#[derive(Serialize)]
struct Instance {
    address: String,
    mode: &'static str,
}

#[derive(Serialize)]
struct Unexpanded<'a> {
    address: String,
    reason: &'a str,
}

/// The blocks by the address of the module instance that holds them.
type ByModule<'a> = HashMap<&'a str, Vec<&'a ExpandedBlock>>;

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (given, directory) = (arguments.directory.display(), existing(&arguments.directory)?);
    ensure!(directory.is_dir(), "`{given}` is not a directory; name the directory of a module");
    let (analysis, scenario) = arguments.inputs.plan(&directory)?;
    ensure!(analysis.workspace().module(scenario.root).exists(), "there is no Terraform configuration in `{given}`");
    let blocks = &keep_until_exit(analysis.instances(&scenario)).blocks;
    match arguments.format {
        Format::Text => output::print(&(tree(blocks) + &totals(blocks)))?,
        Format::Json => output::print_json(&listing(blocks))?,
    };
    Ok(Status::Clean)
}

fn listing(blocks: &[ExpandedBlock]) -> Listing<'_> {
    let mut listing = Listing::default();
    for block in blocks {
        if let Err(reason) = &block.keys {
            listing.unexpanded.push(Unexpanded { address: block.full_address(), reason });
        }
        let mode = match block.kind {
            BlockKind::Managed => "managed",
            BlockKind::Data => "data",
            BlockKind::Module => continue,
        };
        listing.instances.extend(block.instance_addresses().into_iter().map(|address| Instance { address, mode }));
    }
    listing
}

fn tree(blocks: &[ExpandedBlock]) -> String {
    let mut by_module = ByModule::new();
    for block in blocks {
        by_module.entry(&block.module).or_default().push(block);
    }
    let mut out = String::new();
    write_module(&by_module, "", 0, &mut out);
    if !out.is_empty() {
        out.push('\n');
    }
    out
}

fn write_module(by_module: &ByModule, module: &str, depth: usize, out: &mut String) {
    let line = |depth: usize, text: &str| format!("{}{}\n", "  ".repeat(depth), printable(text));
    for block in by_module.get(module).into_iter().flatten() {
        let remark = match block.keys.as_deref() {
            Err(reason) => format!("  (not expanded: {reason})"),
            Ok([None]) => String::new(),
            Ok(keys) => format!("  ({})", counted(keys.len(), "instance")),
        };
        *out += &line(depth, &format!("{}{remark}", block.address));
        for (key, address) in block.keys.iter().flatten().zip(block.instance_addresses()) {
            out.extend(key.as_ref().map(|key| line(depth + 1, &key.to_string())));
            write_module(by_module, &address, depth + 1 + usize::from(key.is_some()), out);
        }
    }
}

fn totals(blocks: &[ExpandedBlock]) -> String {
    let total = |kind| blocks.iter().filter(|block| block.kind == kind).flat_map(|it| &it.keys).map(Vec::len).sum();
    let others = [(total(BlockKind::Data), "data source instance"), (total(BlockKind::Module), "module instance")];
    let mut parts = vec![counted(total(BlockKind::Managed), "resource instance")];
    parts.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)));
    match blocks.iter().filter(|block| block.keys.is_err()).count() {
        0 => format!("{}.\n", parts.join(", ")),
        unexpanded => format!("{}; {} not expanded.\n", parts.join(", "), counted(unexpanded, "block")),
    }
}
