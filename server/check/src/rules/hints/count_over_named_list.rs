use crate::prelude::*;

rule! {
    /// `count` walks a list of things that have names.
    ///
    /// The instances are known by position, so removing one entry changes or replaces every instance after it. With
    /// `for_each`, each is known by its name. Existing instances need `moved` blocks.
    ///
    /// ```diff fragile
    ///  variable "users" {
    ///    type = list(string)
    ///  }
    ///
    ///  resource "terraform_data" "user" {
    /// -  count = length(var.users)
    /// -  input = var.users[count.index]
    /// +  for_each = toset(var.users)
    /// +  input    = each.value
    ///  }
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
    let code = frame.module().counted_list(block)?;
    // Ids that only apply gives cannot be keys, which is often why `count` was chosen.
    let is_ids = code.as_attr().is_some_and(|it| words::lists_ids(&it.name.name));
    let list = frame.peek(code).filter(|list| list.kind() == Kind::Sequence && !list.has_pending() && !is_ids)?;
    let (lists, mut seen) = ([list], FxHashSet::default());
    let by = if shape::element(&lists[0]).kind() == Kind::String {
        if !lists[0].parts().filter_map(Value::as_str).all(|name| seen.insert(name)) {
            return None;
        }
        "the strings themselves".into()
    } else {
        Chooser::in_frame(frame).for_collections(&lists).pop().filter(Key::is_name)?.names()
    };
    let subject = describe::subject(frame.workspace(), code);
    let message =
        message!("removing an entry of {subject} changes every instance after it, since `count` goes by position");
    Some(
        Finding::hint(&RULE, count.span(), message)
            .help(message!("Use `for_each`, keyed by {by}, with `moved` blocks.")),
    )
}
