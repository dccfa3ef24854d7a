use tfeach_eval::{Fault, Frame};
use tfeach_values::{Kind, Reason, access};

use super::repeats::ForEach;
use crate::{Finding, describe};

rule! {
    /// `for_each` is given a list or set of objects, or of lists.
    ///
    /// Each instance needs a string to go by, and `toset` cannot make one out of an object. Build a map whose key is
    /// something that names the element and does not change.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "user" {
    ///   for_each = [{ name = "ana", admin = true }, { name = "bo", admin = false }]
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "user" {
    ///   for_each = { for user in [{ name = "ana", admin = true }, { name = "bo", admin = false }] : user.name => user }
    /// }
    /// ```
    "for-each-without-keys",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault)?;
    let element = for_each.worst_element().filter(|it| it.kind().is_collection())?;
    let (container, code) = (for_each.container(), for_each.code(frame));
    if element.kind() != Kind::Mapping {
        let finding = for_each.wrong_type(&RULE, frame, &format!("a {container} of lists"));
        return Some(finding.help(format!(
            "For an instance per inner list, key it: `{{ for item in {code} : join(\"/\", item) => item }}`. For one \
             per inner element, `flatten()` it first."
        )));
    }
    let names = describe::visible_names(&element);
    // A resource's `id` would only swap this fault for a pending key.
    let is_at_hand = |key: &str| {
        access::attribute(&element, key)
            .is_ok_and(|it| it.as_unknown().is_none_or(|it| it.cause.reason == Reason::Variable))
    };
    let usable = |key: &&str| names.iter().any(|name| name == key) && is_at_hand(key);
    let key = ["name", "key", "id"].into_iter().find(usable).unwrap_or("NAME");
    let finding = for_each.wrong_type(&RULE, frame, &format!("a {container} of objects"));
    Some(finding.help(format!("Give each object a key of its own: `{{ for item in {code} : item.{key} => item }}`.")))
}
