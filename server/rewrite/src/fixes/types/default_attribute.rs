use tfeach_values::operators::identical;

use crate::prelude::*;

fix! {
    /// Gives a default to an attribute that only some of the elements have: null, an empty value, or else a number
    /// that another has, or the text that all the others agree on.
    ///
    /// ```diff
    ///  locals {
    ///    functions = {
    ///      resize = { memory = 512, timeout = 60 }
    ///      notify = { memory = 128 }
    ///    }
    ///  }
    ///
    ///  resource "terraform_data" "function" {
    ///    for_each = local.functions
    ///
    ///    input = {
    ///      memory  = each.value.memory
    /// -    timeout = each.value.timeout
    /// +    timeout = lookup(each.value, "timeout", null)
    ///    }
    ///  }
    /// ```
    [missing_attribute, missing_key] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, (_, key)) = (expr.base()?, cx.failed_read()?);
    let name = expr.as_attr().map(|it| &it.name.name).filter(|it| Some(*it) == key.as_str())?;
    let entries = cx.each_time(|frame| {
        Some((frame.peek(from)?.origin(), frame.peek(expr).filter(|it| it.is_known() && !it.is_null())?))
    });
    let (first, present) = entries.first()?;
    // What one entry has, such as `role = "admin"`, says nothing about the others.
    let is_usual = entries.iter().any(|it| it.0 != *first) && entries.iter().all(|it| identical(&it.1, present));
    let defaults = match empty_of(present.kind()) {
        Some(empty) => vec![empty.to_string()],
        None if present.kind() == Kind::Bool => vec!["false".into()],
        None => {
            let empty = (present.kind() == Kind::String).then(|| write::string(""));
            // An amount has no empty value: zero is as much a choice as any, and may well be divided by.
            let borrowed = write::value(present).filter(|_| is_usual || present.kind() == Kind::Number);
            [Some("null".into()), empty, borrowed].into_iter().flatten().collect()
        }
    };
    for default in defaults {
        let code = format!("lookup({}, {}, {default})", cx.code(from), write::string(name));
        candidates.push(Candidate::new(
            message!("Use `{default}` where `{name}` is missing"),
            [Edit::replace(expr.span, code)],
        ));
    }
    Some(())
}
