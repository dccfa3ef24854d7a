use rustc_hash::FxHashSet;
use tfeach_eval::{Event, Frame};
use tfeach_syntax::{Expr, ExprKind, For};
use tfeach_values::{Kind, Value, access};

use crate::{Finding, describe};

rule! {
    /// Instance keys are built from values that may be edited, though a stable key is at hand.
    ///
    /// A new key is a new instance, so editing such a value destroys the resource and makes another. Key by the map's own
    /// key, or by `name` alone where that tells the entries apart. Existing instances need `moved` blocks.
    ///
    /// ```hcl fragile
    /// locals {
    ///   disks = { logs = { size = 20, zone = "a" }, data = { size = 50, zone = "a" } }
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = { for name, disk in local.disks : "${name}-${disk.size}" => disk }
    /// }
    /// ```
    ///
    /// ```hcl works
    /// locals {
    ///   disks = { logs = { size = 20, zone = "a" }, data = { size = 50, zone = "a" } }
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = local.disks
    /// }
    /// ```
    "key-built-from-values",
    Event(check, [Expanded]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Expanded { block, .. } = event else { return };
    let Some(for_each) = block.body.value("for_each").filter(|_| block.kind.name != "data") else { return };
    let is_local = for_each.root().as_name().is_some_and(|root| root == "local");
    findings.extend(match is_local {
        true => frame.follow(for_each, |frame, source| report(source, frame)).flatten(),
        false => report(for_each, frame),
    });
}

fn report(expr: &Expr, frame: &Frame) -> Option<Finding> {
    let ExprKind::For(it) = &expr.without_parens().kind else { return None };
    let key =
        it.key.as_ref().filter(|key| matches!(key.kind, ExprKind::Template(_) | ExprKind::Call(_)) && !it.grouped)?;
    // `lookup(rule, "name", …)` picks one attribute, which may well be the name.
    let edited = edited_part(it, key).filter(|_| key.as_call_of("lookup").is_none())?;
    let collection = frame.peek(&it.clause.collection)?;
    // A map that other loops put together has keys that are no better.
    let stable = match collection.kind() {
        Kind::Mapping => "the map's own key",
        Kind::Sequence if it.clause.collection.as_call().is_none() && has_distinct_names(&collection) => "`name` alone",
        _ => return None,
    };
    let subject = describe::subject(frame.workspace(), edited);
    let finding =
        Finding::hint(&RULE, key.span, format!("editing {subject} changes this key, which replaces the instance"));
    Some(finding.help(format!("Key the instances by {stable}, with `moved` blocks.")))
}

/// The first part of the key that is a setting of the element, or the whole element, rather than its name.
fn edited_part<'a>(it: &For, key: &'a Expr) -> Option<&'a Expr> {
    let element = &it.clause.value_variable()?.name;
    let mut found = None;
    key.walk_scoped(&tfeach_syntax::Bound::NONE, &mut |expr, _| {
        let is_read = expr.root().as_name() == Some(element);
        let is_name = expr.as_attr().is_some_and(|attr| super::data::mentions(&attr.name.name, &["name", "key", "id"]));
        found = found.or((is_read && !is_name).then_some(expr));
        !is_read
    });
    found
}

fn has_distinct_names(list: &Value) -> bool {
    let mut seen = FxHashSet::default();
    let name = |item: &Value| access::attribute(item, "name").ok()?.as_str().cloned();
    list.parts().count() > 1 && list.parts().all(|item| name(item).is_some_and(|name| seen.insert(name)))
}
