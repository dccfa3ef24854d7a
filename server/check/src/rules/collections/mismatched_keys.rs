use crate::prelude::*;
use crate::rules::missing_key::{LOST_DEFAULT, is_lost_default};

rule! {
    /// The keys of one collection are used on a block or map that does not have them all.
    ///
    /// The two are keyed differently, or one is filtered and the other is not. Iterate over the block that is read, filter
    /// both alike, or look it up by the attribute that holds its key.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "bucket" {
    ///    for_each = toset(["logs"])
    ///  }
    ///
    ///  resource "terraform_data" "policy" {
    /// -  for_each = toset(["logs", "media"])
    /// -  input    = terraform_data.bucket[each.key].id
    /// +  for_each = terraform_data.bucket
    /// +  input    = each.value.id
    ///  }
    /// ```
    "mismatched-keys",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.is_absent() && read.key.kind() == Kind::String)?;
    let index = read.index()?;
    let (source, span) =
        trail::driver(frame, index, |_, it| Some((describe::subject(frame.workspace(), it), it.span)))?;
    let (subject, key) = (read.subject(frame), Message::value(read.key));
    let noun = if read.block(frame).is_some() { "instance" } else { "key" };
    let names = describe::visible_names(read.base);
    let text = read.key.as_str().filter(|_| !read.key.is_secret());
    let is_composite = |text: &str| {
        let is_part = |rest: &str| rest.starts_with(|c: char| !c.is_alphanumeric());
        names.iter().any(|name| text.strip_prefix(name.as_str()).is_some_and(is_part))
    };
    let help = match text.map(|text| (nearest(text, &names), is_composite(text))) {
        Some((Some(near), _)) => message!("Is {} meant?", Message::quoted(near)),
        _ if is_lost_default(frame, read.from, read.key) => LOST_DEFAULT.into(),
        Some((_, true)) => {
            "Only the start of this key is one of them. Keep that part in each element, and look it up by that.".into()
        }
        _ => message!("Iterate over {subject} itself, filter both alike, or add what is missing."),
    };
    let message = message!("{subject} has no {noun} {key}, which comes from iterating over {source}");
    let finding =
        read.error_with_source(&RULE, frame, message).help(format!("{} {help}", describe::key_list(read.base)));
    Some(
        finding
            .related(span, "the keys that are looked up come from here")
            .related(read.key.origin(), "this entry has no match"),
    )
}
