use crate::prelude::*;

rule! {
    /// `for_each` is given a list or set of objects, or of lists.
    ///
    /// Each instance needs a string to go by, and `toset` cannot make one out of an object. Build a map whose key is
    /// something that names the element and does not change.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "user" {
    /// -  for_each = [{ name = "ana", admin = true }, { name = "bo", admin = false }]
    /// +  for_each = { for user in [{ name = "ana", admin = true }, { name = "bo", admin = false }] : user.name => user }
    ///  }
    /// ```
    "for-each-without-keys",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault)?;
    let element = for_each.worst_element().filter(|it| it.kind().is_collection())?;
    let (container, code) = (for_each.container(), for_each.code(frame));
    if element.kind() != Kind::Mapping {
        let finding = for_each.wrong_type(&RULE, frame, &message!("a {container} of lists"));
        return Some(finding.help(message!(
            "For an instance per inner list, key it: `{{ for item in {code} : join(\"/\", item) => item }}`. For one \
             per inner element, `flatten()` it first."
        )));
    }
    let chosen = Chooser::in_frame(frame).for_collections(std::slice::from_ref(for_each.value)).pop();
    // A resource's `id` would only swap this fault for a pending key.
    let is_at_hand = |name: &Str| {
        access::attribute(&element, name)
            .is_ok_and(|it| it.as_unknown().is_none_or(|it| it.cause.reason == Reason::Variable))
    };
    let key =
        chosen.filter(Key::is_name).and_then(|it| it.parts.concat().pop()).filter(is_at_hand).unwrap_or("NAME".into());
    let finding = for_each.wrong_type(&RULE, frame, &message!("a {container} of objects"));
    Some(finding.help(message!("Give each object a key of its own: `{{ for item in {code} : item.{key} => item }}`.")))
}
