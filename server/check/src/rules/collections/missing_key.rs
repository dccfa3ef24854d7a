use crate::prelude::*;

rule! {
    /// A map, or a block with `for_each`, does not have the key that is read.
    ///
    /// A map in a values file replaces the variable's default whole; the two are not merged. Where a key may be absent, give
    /// `lookup()` a default.
    ///
    /// ```diff fails
    ///  locals {
    ///    sizes = { small = 1, large = 4 }
    ///  }
    ///
    ///  output "size" {
    /// -  value = local.sizes["medium"]
    /// +  value = lookup(local.sizes, "medium", 2)
    ///  }
    /// ```
    "missing-key",
    Fault(of_read),
    Fault(of_lookup),
}

fn of_read(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(Read::is_absent)?;
    let is_repeated = matches!(read.block(frame), Some((_, Some(_))));
    (read.error == AccessError::NoKey || read.index().is_some() || is_repeated).then(|| {
        let noun = if is_repeated { "instance" } else { "key" };
        let message = message!("{} has no {noun} {}", read.subject(frame), Message::value(read.key));
        explained(read.error_with_source(&RULE, frame, message), frame, read.from, read.base, read.key)
    })
}

fn of_lookup(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args: [map, key], error } = *fault else { return None };
    let from = expr.as_call_of("lookup").and(call.args.first())?;
    matches!(error.problem, CallProblem::BadValue(_)).then(|| {
        let subject = describe::subject(frame.workspace(), from);
        let message = message!("{subject} has no key {}, and `lookup()` has no default", Message::value(key));
        explained(
            trail::with_source(Finding::error(&RULE, expr.span, message), frame, from, map),
            frame,
            from,
            map,
            key,
        )
    })
}

fn explained(finding: Finding, frame: &Frame, from: &Expr, map: &Value, key: &Value) -> Finding {
    let finding = finding.help(describe::key_list(map)).related(key.origin(), "the key comes from here");
    let Some(text) = key.as_str().filter(|_| !key.is_secret()) else { return finding };
    if is_lost_default(frame, from, key) {
        return finding.help(LOST_DEFAULT);
    }
    match nearest(text, describe::visible_names(map)) {
        Some(near) => finding.help(message!("Is {} meant?", Message::quoted(&near))),
        None => finding,
    }
}

pub(crate) const LOST_DEFAULT: &str =
    "The variable's default has that key, but a given value replaces the default whole.";

/// Whether `from` is a variable whose default has the key.
pub(crate) fn is_lost_default(frame: &Frame, from: &Expr, key: &Value) -> bool {
    let default = trail::variable_named(frame, from).and_then(|variable| variable.declared().default.as_ref());
    let text = key.as_str().filter(|_| !key.is_secret());
    default.zip(text).is_some_and(|(default, text)| describe::visible_names(default).contains(text))
}
