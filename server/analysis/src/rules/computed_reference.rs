use tfeach_eval::module::Target;
use tfeach_eval::settings::Dialect;
use tfeach_eval::{Item, Module, Workspace};
use tfeach_syntax::{Expr, ExprKind};

use super::reads::{index_of, is_literal};
use crate::Finding;

rule! {
    /// `depends_on`, `provider` or `providers` is given something to compute.
    ///
    /// Terraform reads these before it evaluates anything, so they cannot vary by instance. `depends_on` lists whole
    /// resources or modules, and naming a repeated one covers all its instances. OpenTofu's `provider = name.alias[key]` is
    /// accepted unless the dialect is set to Terraform.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "disk" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   count      = 2
    ///   depends_on = [terraform_data.disk[count.index]]
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "disk" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   count      = 2
    ///   depends_on = [terraform_data.disk]
    /// }
    /// ```
    "computed-reference",
    Module(check),
}

fn check(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for item in module.items().filter(|item| matches!(item, Item::Resource(_) | Item::Call(_) | Item::Output(_))) {
        let body = &module.block(item).body;
        match body.value("depends_on").filter(|it| is_parsed(it)).map(|it| (it, &it.kind)) {
            Some((_, ExprKind::Tuple(entries))) => findings.extend(entries.iter().filter_map(of_dependency)),
            Some((other, _)) => findings.push(
                Finding::error(&RULE, other.span, "`depends_on` must be a list written out in brackets")
                    .help("List every block that it may wait for. One with no instances does no harm."),
            ),
            None => {}
        }
        let word = if matches!(item, Item::Call(_)) { "providers" } else { "provider" };
        match body.value(word).filter(|it| is_parsed(it)).map(|it| (it, &it.kind)) {
            Some((_, ExprKind::Object(entries))) => {
                findings.extend(entries.iter().filter_map(|it| of_provider(module, &it.value)))
            }
            Some((other, _)) => findings.extend(of_provider(module, other)),
            None => {}
        }
    }
}

fn is_parsed(expr: &Expr) -> bool {
    let mut is_whole = true;
    expr.walk(&mut |part| is_whole &= !matches!(part.kind, ExprKind::Invalid(_)));
    is_whole
}

fn of_dependency(entry: &Expr) -> Option<Finding> {
    // Old configurations quote the address.
    if entry.as_string().is_some() {
        return None;
    }
    let steps: Vec<&Expr> = std::iter::successors(Some(entry), |step| step.base()).collect();
    let is_fixed =
        |step: &&Expr| step.as_name().is_some() || step.as_attr().is_some() || index_of(step).is_some_and(is_literal);
    let computed = || {
        Finding::error(&RULE, entry.span, "an entry of `depends_on` must be a fixed address, with nothing to compute")
            .help("Name the whole resource or module. That waits for all its instances.")
    };
    if !steps.iter().all(is_fixed) {
        return Some(computed());
    }
    let (position, target) =
        steps.iter().enumerate().find_map(|(position, step)| Some((position, Target::of(step)?)))?;
    let has_key = position > 0 && index_of(steps[position - 1]).is_some();
    let allowed = match target {
        Target::Resource { .. } => usize::from(has_key),
        Target::Module(_) => usize::from(has_key) + 1,
        Target::Variable(_) | Target::Local(_) => 0,
        Target::Each(name) if name.name == "value" => return Some(computed()),
        _ => return None,
    };
    (position > allowed).then(|| {
        let finding =
            Finding::error(&RULE, entry.span, "an entry of `depends_on` must name a whole object, not a part of one");
        finding.help("Remove the attribute from its end.")
    })
}

fn of_provider(module: &Module, expr: &Expr) -> Option<Finding> {
    let is_computed = match &expr.kind {
        _ if expr.root().as_name().is_some_and(|root| matches!(root.as_str(), "var" | "local" | "each")) => true,
        ExprKind::Index(index) => module.dialect == Some(Dialect::Terraform) || index.base.as_attr().is_none(),
        ExprKind::Template(template) => !template.passes_through,
        ExprKind::Conditional(_) | ExprKind::Call(_) | ExprKind::For(_) => true,
        _ => false,
    };
    is_computed.then(|| {
        Finding::error(&RULE, expr.span, "a provider must be named outright, as `NAME` or `NAME.ALIAS`")
            .help("All the instances of a block share it. Write one block for each provider, each with its share of the elements.")
    })
}
