use tfeach_eval::Purpose;
use tfeach_eval::module::ModuleCall;

use crate::prelude::*;
use crate::rules::support::language::{is_known_to_run, looks_like_library};

rule! {
    /// A block names a provider configuration that is not there, or a call does not pass one that its module needs.
    ///
    /// A configuration with an alias needs a `provider` block, or an entry in the `providers` of the module's call.
    ///
    /// ```diff fails
    ///  provider "random" {
    ///    alias = "spare"
    ///  }
    ///
    ///  resource "random_pet" "name" {
    /// -  provider = random.other
    /// +  provider = random.spare
    ///  }
    /// ```
    "undeclared-provider",
    Event(check, [Expanded]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Expanded { block, .. } = *event else { return };
    match (frame.item(), frame.scenario()) {
        (Some(Item::Call(position)), None) => findings.extend(not_passed(frame, &frame.module().calls[position])),
        // Only a scenario has the caller, and what Terragrunt generates. A test brings providers of its own.
        (_, None) => {}
        (_, Some(scenario)) if scenario.kind == Purpose::Test || scenario.driven => {}
        (Some(Item::Call(_)), _) => {
            let passed = block.body.value("providers").and_then(Expr::as_object).unwrap_or_default();
            findings.extend(passed.iter().filter_map(|item| undeclared(frame, &item.value)));
        }
        _ => findings.extend(block.body.value("provider").and_then(|it| undeclared(frame, it))),
    }
}

/// `aws` or `aws.west`, less any quotes and OpenTofu's instance key.
pub(crate) fn configuration(expr: &Expr) -> Option<(String, Span)> {
    let expr = expr.as_index().map_or(expr, |index| &index.base).without_parens();
    // One provider is called `null`.
    let word = |it: &Expr| if matches!(it.kind, ExprKind::Null) { Some("null".into()) } else { it.as_name().cloned() };
    let name = match expr.as_attr() {
        Some(attr) => format!("{}.{}", word(&attr.base)?, attr.name.name),
        None => word(expr).or(expr.as_string().cloned())?.to_string(),
    };
    Some((name, expr.span))
}

/// The configurations with an alias that the module has blocks for. Nothing if an alias is computed.
fn configured(module: &Module) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for block in module.others_of("provider") {
        let Some(alias) = block.body.value("alias") else { continue };
        names.push(format!("{}.{}", block.label(0)?, convert(&constant(alias).ok()?, &Type::String).ok()?.as_str()?));
    }
    Some(names)
}

fn passed_by(call: &ModuleCall) -> Vec<String> {
    let items = call.block.body.value("providers").and_then(Expr::as_object).unwrap_or_default();
    items.iter().filter_map(|item| Some(configuration(&item.key)?.0)).collect()
}

fn undeclared(frame: &Frame, expr: &Expr) -> Option<Finding> {
    let (module, (written, span)) = (frame.module(), configuration(expr)?);
    // `computed-reference` reports these.
    if expr.reads(|it| matches!(it, "var" | "local")) && expr.as_index().is_none()
        || expr.as_index().is_some() && module.dialect == Some(Dialect::Terraform)
    {
        return None;
    }
    let mut declared = frame.in_caller(|_, call| passed_by(call)).unwrap_or_default();
    for (name, requirement) in &module.requirements {
        declared.push(name.to_string());
        declared.extend(requirement.aliases.iter().map(|alias| format!("{name}.{}", alias.name)));
    }
    declared.extend(configured(module)?);
    if declared.contains(&written) || module.may_have_lost_declaration() {
        return None;
    }
    let meant = nearest(&written, &declared);
    // Terraform makes up an empty default configuration for any provider.
    if !written.contains('.') && (meant.is_none() || module.provider_named(&written).has_table()) {
        return None;
    }
    let message = message!("there is no provider configuration `{}`", written.escape_debug());
    let finding = Finding::error(&RULE, span, message).suggesting(meant).unless_added_to(module);
    let is_root = frame.module_address().is_root();
    if written.contains('.') && is_root && is_known_to_run(frame.workspace(), module) {
        return Some(finding);
    }
    // A caller that is out of sight may pass it.
    let is_supplied =
        frame.scenario()?.is_supplied_elsewhere(frame.workspace()) || looks_like_library(frame.workspace(), module);
    Some(finding.into_warning().hint_unless(!is_root || meant.is_some() || !is_supplied))
}

fn not_passed(frame: &Frame, call: &ModuleCall) -> Option<Finding> {
    let callee = frame.callee(call).filter(|_| !call.block.body.damaged && !frame.module().is_damaged())?;
    let passed = [passed_by(call), configured(&callee)?].concat();
    let mut needed =
        callee.requirements.iter().flat_map(|(name, it)| it.aliases.iter().map(move |alias| (name, alias)));
    let (name, alias) = needed.find(|(name, alias)| !passed.contains(&format!("{name}.{}", alias.name)))?;
    let message = message!("`module.{}` needs `{name}.{}` in its `providers`", call.name, alias.name);
    let finding =
        Finding::error(&RULE, call.block.header(), message).related(alias.span, "the module asks for it here");
    Some(if call.directory.is_some() { finding } else { finding.into_warning() })
}
