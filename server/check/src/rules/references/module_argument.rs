use tfeach_eval::module::ModuleCall;

use crate::prelude::*;
use crate::rules::unknown_argument::is_slip_for_for_each;

rule! {
    /// A module call sets a variable that the module lacks, or leaves out one that has no default.
    ///
    /// For a module that is downloaded this is a warning, since the next `init` may bring another version.
    ///
    /// ```diff fails
    ///  module "site" {
    ///    source = "./site"
    /// +  domain = "example.org"
    ///  }
    ///  --- site/main.tf
    ///  variable "domain" {
    ///    type = string
    ///  }
    /// ```
    "module-argument",
    Event(check, [Expanded]),
}

fn check(_: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Some(Item::Call(position)) = frame.item() else { return };
    let call = &frame.module().calls[position];
    // The open pass sees every local call. Only a root knows which copy of a remote module is its own.
    if call.block.body.damaged || frame.scenario().is_some() && call.directory.is_some() {
        return;
    }
    let Some(callee) = frame.callee(call) else { return };
    for finding in mistakes(call, &callee) {
        // Terraform runs the callee's own files, whatever Terragrunt would make of its folder.
        if !callee.may_have_lost_declaration() && callee.unit.is_none() {
            findings.push(if call.directory.is_some() { finding } else { finding.into_warning() });
        }
    }
}

fn mistakes(call: &ModuleCall, callee: &Module) -> Vec<Finding> {
    let given: FxHashSet<&Str> = call.arguments().map(|it| &it.name.name).collect();
    let mut unset: Vec<&Variable> = callee.variables.values().filter(|it| !given.contains(&it.name)).collect();
    let mut findings = Vec::new();
    for name in call.arguments().map(|it| &it.name).filter(|it| !callee.variables.contains_key(&it.name)) {
        if name.name == "ignore_nested_deprecations" || is_slip_for_for_each(&name.name, &call.block) {
            continue;
        }
        let names = unset.iter().map(|it| it.name.as_str()).chain(["count", "for_each", "depends_on", "providers"]);
        let meant = nearest(&name.name, names).map(Str::from);
        unset.retain(|it| Some(&it.name) != meant.as_ref());
        let message = message!("the module has no variable `{}`", name.name.escape_debug());
        findings.push(Finding::error(&RULE, name.span, message).suggesting(meant).unless_added_to(callee));
    }
    unset.retain(|it| it.block.body.attribute("default").is_none());
    if !unset.is_empty() {
        let names: Vec<&Str> = unset.iter().map(|it| &it.name).collect();
        let message = message!("`module.{}` lacks the required {}", call.name, describe::names(&names, 6));
        let mut finding = Finding::error(&RULE, call.block.header(), message);
        for variable in unset.iter().take(6) {
            finding = finding.related(variable.block.header(), "this variable has no default");
        }
        findings.push(finding);
    }
    findings
}
