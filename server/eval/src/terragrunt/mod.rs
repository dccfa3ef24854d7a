//! Terragrunt's units: the module that each assembles, and the values that it gives that module.
//!
//! A [`Unit`] holds what is settled before Terraform starts, and is kept from one snapshot to the next. Inputs are
//! evaluated again by each run, since a strict run must leave unseen what is only assumed.

mod config;
mod dependency;
mod functions;
mod generate;
mod inputs;
mod merge;
mod stack;
mod unit;

use tfeach_syntax::Body;

pub(crate) use inputs::supply;
pub(crate) use stack::Stack;
pub(crate) use unit::retained;
pub use unit::{Mistake, Unit};

pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";

/// What a configuration may hold at its top level.
const SETTINGS: [&str; 26] = [
    "catalog",
    "dependencies",
    "dependency",
    "download_dir",
    "engine",
    "errors",
    "exclude",
    "feature",
    "generate",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "include",
    "inputs",
    "locals",
    "prevent_destroy",
    "remote_state",
    "retry_max_attempts",
    "retry_sleep_interval_sec",
    "retryable_errors",
    "skip",
    "terraform",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
];

/// Whether an `.hcl` file of any name is Terragrunt's. Packer, Nomad and templates use the ending too.
pub(crate) fn is_configuration(body: &Body) -> bool {
    let mut names = body.blocks.iter().map(|it| &it.kind).chain(body.attributes.iter().map(|it| &it.name)).peekable();
    names.peek().is_some() && names.all(|it| SETTINGS.contains(&it.name.as_str()))
}
