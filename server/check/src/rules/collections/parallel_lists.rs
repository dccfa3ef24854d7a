use crate::prelude::*;

rule! {
    /// Two lists are walked side by side, and one is shorter.
    ///
    /// Add the missing elements. One list or map of objects keeps the values together, so that they cannot drift apart.
    ///
    /// ```diff fails
    /// -locals {
    /// -  hosts = ["a", "b"]
    /// -  ports = [80]
    /// +resource "terraform_data" "target" {
    /// +  for_each = { a = 80, b = 443 }
    /// +  input    = "${each.key}:${each.value}"
    ///  }
    /// -
    /// -resource "terraform_data" "target" {
    /// -  count = length(local.hosts)
    /// -  input = "${local.hosts[count.index]}:${local.ports[count.index]}"
    /// -}
    /// ```
    "parallel-lists",
    Fault(of_index),
    Fault(of_call),
}

fn of_index(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error == AccessError::OutOfRange)?;
    let position = read.key.as_number()?.to_usize()?;
    // A number read out of an element is data, not the position of the round.
    let index = read.index().filter(|it| it.base().is_none_or(|base| base.as_name().is_some()))?;
    let short = Side::new(frame, read.from, read.base.clone())?;
    trail::driver(frame, index, |outer, source| {
        let measured = trail::find_part(source, |part| part.argument_of("length"));
        let list = measured.or(Some(source).filter(|_| !trail::is_element(frame, index)))?;
        let long = Side::new(outer, list, outer.peek(list)?).filter(|long| long.length > position)?;
        Some(report(read.expr, &short, &long).related(source.span, "the positions come from here"))
    })
}

fn of_call(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, error } = *fault else { return None };
    if !matches!((call.name.name.as_str(), &error.problem), ("zipmap" | "matchkeys", CallProblem::BadValue(_))) {
        return None;
    }
    let side = |position: usize| Side::new(frame, call.args.get(position)?, args.get(position)?.clone());
    let mut sides = [side(0)?, side(1)?];
    sides.sort_by_key(|side| side.length);
    let [short, long] = &sides;
    (short.length < long.length).then(|| report(expr, short, long))
}

struct Side {
    subject: Message,
    value: Value,
    length: usize,
}

impl Side {
    fn new(frame: &Frame, expr: &Expr, value: Value) -> Option<Side> {
        let length = describe::visible_length(&value).filter(|_| value.kind() != Kind::Mapping)?;
        Some(Side { subject: describe::subject(frame.workspace(), expr), value, length })
    }
}

fn report(expr: &Expr, short: &Side, long: &Side) -> Finding {
    let elements = describe::counted(short.length, "element", "elements");
    let message =
        message!("{} has {elements}, but is paired with {}, which has {}", short.subject, long.subject, long.length);
    let unmatched = long.value.parts().nth(short.length).unwrap_or(&long.value);
    Finding::error(&RULE, expr.span, message)
        .help("Add what is missing, or keep the values together in one list or map of objects.")
        .related(short.value.origin(), "this is the shorter list")
        .related(unmatched.origin(), "this has no partner")
}
