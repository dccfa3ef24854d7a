//! Terragrunt's units: the module that each assembles, and the values that it gives that module.
//!
//! A [`Unit`] holds what is settled before Terraform starts, and is kept from one snapshot to the next. Inputs are
//! evaluated again by each run, since a strict run must leave unseen what is only assumed.

mod config;
mod dependency;
mod functions;
mod generate;
mod inputs;
mod language;
mod merge;
mod stack;
mod unit;

use tfeach_syntax::Body;

pub(crate) use inputs::supply;
pub use language::FILE;
pub(crate) use stack::Stack;
pub(crate) use unit::retained;
pub use unit::{Mistake, Unit};

pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";

/// Whether an `.hcl` file of any name is Terragrunt's. Packer, Nomad and templates use the ending too.
pub(crate) fn is_configuration(body: &Body) -> bool {
    let mut names = body.blocks.iter().map(|it| &it.kind).chain(body.attributes.iter().map(|it| &it.name)).peekable();
    names.peek().is_some() && names.all(|it| FILE.names().any(|name| it.name == name))
}
