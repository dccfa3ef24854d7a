use rustc_hash::FxHashSet;
use tfeach_eval::{Event, Frame};
use tfeach_syntax::Block;
use tfeach_values::{Kind, Value, access, shape};

use super::counted::counted_list;
use crate::{Finding, describe};

rule! {
    /// `count` walks a list of things that have names.
    ///
    /// The instances are known by position, so removing one entry changes or replaces every instance after it. With
    /// `for_each`, each is known by its name. Existing instances need `moved` blocks.
    ///
    /// ```hcl fragile
    /// variable "users" {
    ///   type = list(string)
    /// }
    ///
    /// resource "terraform_data" "user" {
    ///   count = length(var.users)
    ///   input = var.users[count.index]
    /// }
    /// ```
    ///
    /// ```hcl works
    /// variable "users" {
    ///   type = list(string)
    /// }
    ///
    /// resource "terraform_data" "user" {
    ///   for_each = toset(var.users)
    ///   input    = each.value
    /// }
    /// ```
    "count-over-named-list",
    Event(check, [Expanded]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    // The open pass meets each block once.
    if let Event::Expanded { block, .. } = event
        && frame.scenario().is_none()
        && block.kind.name != "data"
    {
        findings.extend(report(block, frame));
    }
}

fn report(block: &Block, frame: &Frame) -> Option<Finding> {
    let count = block.body.attribute("count")?;
    let code = counted_list(block, &*frame.workspace().source(count.span().file).ok()?)?;
    // Ids that only apply gives cannot be keys, which is often why `count` was chosen.
    let is_ids =
        frame.workspace().text(code.span).ends_with("ids") || frame.workspace().text(code.span).ends_with("arns");
    let list = frame.peek(code).filter(|list| list.kind() == Kind::Sequence && !list.has_pending() && !is_ids)?;
    let key = if shape::element(&list).kind() == Kind::String { None } else { Some("name") };
    let name_of = |item: &Value| key.map_or(Some(item.clone()), |key| access::attribute(item, key).ok());
    let element = shape::element(&list);
    // Any key can be read from a map that is not known, so only a declared attribute counts.
    let has_name = key.is_none_or(|key| access::names(&element).iter().any(|name| name == key));
    name_of(&element).filter(|name| has_name && name.kind() == Kind::String)?;
    let mut seen = FxHashSet::default();
    if !list.parts().filter_map(|item| name_of(item)?.as_str().cloned()).all(|name| seen.insert(name)) {
        return None;
    }
    let subject = describe::subject(frame.workspace(), code);
    let by = key.map_or("the strings themselves".into(), |key| format!("`{key}`"));
    let message =
        format!("removing an entry of {subject} changes every instance after it, since `count` goes by position");
    Some(
        Finding::hint(&RULE, count.span(), message)
            .help(format!("Use `for_each`, keyed by {by}, with `moved` blocks.")),
    )
}
