use tfeach_eval::module::ModuleCall;

use crate::prelude::*;

rule! {
    /// A module that configures a provider is called with `count`, `for_each` or `depends_on`.
    ///
    /// A provider's configuration must outlive the resources that it made, so it cannot come and go with an instance.
    /// Configure the provider in the root module, and pass it down with `providers` if it has an alias.
    ///
    /// ```diff fails
    /// +provider "aws" {
    /// +  region = "eu-west-1"
    /// +}
    /// +
    ///  module "site" {
    ///    source   = "./site"
    ///    for_each = toset(["a", "b"])
    ///  }
    ///  --- site/main.tf
    /// -provider "aws" {
    /// -  region = "eu-west-1"
    /// -}
    /// +resource "terraform_data" "page" {}
    /// ```
    "repeated-module-provider",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    findings.extend(module.calls.values().filter_map(|call| of_call(workspace, call)));
}

fn of_call(workspace: &Workspace, call: &ModuleCall) -> Option<Finding> {
    let depends_on = call
        .block
        .body
        .attribute("depends_on")
        .filter(|it| matches!(&it.value.kind, ExprKind::Tuple(all) if !all.is_empty()));
    let argument = Repeat::of(&call.block).map(Repeat::attribute).or(depends_on)?;
    let below = workspace.modules_from(call.directory);
    let provider = below.iter().flat_map(|module| &module.others).find(|block| configures_provider(block))?;
    let message = message!(
        "`module.{}` cannot have `{}`, because it configures the provider `{}` itself",
        call.name,
        argument.name.name,
        provider.label(0)?.escape_debug()
    );
    let finding = Finding::error(&RULE, argument.name.span, message)
        .help("Move the `provider` block to the root module, and pass it with `providers` if it has an alias.");
    Some(
        finding
            .related(provider.header(), "the provider is configured here")
            .related(call.block.body.value("source")?.span, "the module comes from here"),
    )
}

/// A block with no more than an alias only says that the caller passes the provider.
fn configures_provider(block: &Block) -> bool {
    block.kind.name == "provider"
        && (!block.body.blocks.is_empty() || block.body.attributes.iter().any(|it| it.name.name != "alias"))
}
