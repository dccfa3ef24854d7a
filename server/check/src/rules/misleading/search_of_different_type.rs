use crate::prelude::*;
use crate::rules::support::comparison::{conversion_advice, is_collection_against_single, only_types_differ};

rule! {
    /// `contains` or `index` looks for a value among elements of another type, and never finds it.
    ///
    /// Like `==`, they convert nothing: `"443"` is not in `[80, 443]`.
    ///
    /// ```diff misleads
    ///  output "is_web" {
    /// -  value = { for port, _ in { "443" = "tls" } : port => contains([80, 443], port) }
    /// +  value = { for port, _ in { "443" = "tls" } : port => contains([80, 443], tonumber(port)) }
    ///  }
    /// ```
    "search-of-different-type",
    Fault(when_index_fails),
    Event(when_nothing_is_found, [Call("contains"), Call("index")]),
}

fn when_index_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, .. } = fault else { return None };
    let (message, help, element) = check(call, args, frame)?;
    Some(Finding::error(&RULE, expr.span, message).help(help).related(element.origin(), ELEMENTS))
}

fn when_nothing_is_found(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, result } = event else { return };
    if result.as_bool() == Some(false) || !result.is_known() {
        let found = check(call, args, frame).filter(|_| !is_searched_both_ways(expr, call, args, frame));
        findings.extend(found.map(|found| report(expr, found)));
    }
}

/// `contains(ports, 22) || contains(ports, "22")` is written for a list that may hold either.
fn is_searched_both_ways(search: &Expr, call: &Call, args: &[Value], frame: &Frame) -> bool {
    let (Ok(source), [list, _], [_, wanted]) = (frame.workspace().source(search.span.file), &call.args[..], args)
    else {
        return false;
    };
    let mut found = false;
    let is_short = |it: &&Expr| it.span.range().len() < 400;
    if let Some(whole) = source.around(search.span).expressions.into_iter().find(is_short) {
        whole.walk(&mut |expr| {
            let Some([other_list, other]) = expr.as_call_of("contains").map(|it| &it.args[..]) else { return };
            found |= other_list.is_same(list)
                && frame.peek(other).is_some_and(|it| it.kind().is_primitive() && it.kind() != wanted.kind());
        });
    }
    found
}

const ELEMENTS: &str = "the elements get their type here";

fn report(expr: &Expr, (message, help, element): (Message, Message, Value)) -> Finding {
    Finding::warning(&RULE, expr.span, message).help(help).related(element.origin(), ELEMENTS)
}

fn check(call: &Call, args: &[Value], frame: &Frame) -> Option<(Message, Message, Value)> {
    let ("contains" | "index", [list, wanted]) = (call.name.name.as_str(), args) else { return None };
    if wanted.kind() == Kind::Any {
        return None;
    }
    let never_equals = |element: &Value| {
        only_types_differ(element, wanted)
            || is_collection_against_single(element, wanted)
            || is_collection_against_single(wanted, element)
    };
    let is_bracketed =
        |position: usize| call.args.get(position).is_some_and(|it| matches!(it.kind, ExprKind::Tuple(_)));
    let is_plain = |it: &Value| it.kind().is_primitive() && !it.is_null();
    let is_list = |it: &Value| it.kind().is_list() && !it.is_null();
    let element = match list.as_items() {
        // Brackets too many: `contains([names], name)` and `contains(names, [name])`.
        Some([only]) if is_bracketed(0) && is_list(only) && is_plain(wanted) => only.clone(),
        Some(items @ [first, ..]) if is_bracketed(1) && items.iter().all(is_plain) => first.clone(),
        None if is_bracketed(1) && has_fixed_type(list) => Some(shape::element(list)).filter(is_plain)?,
        // `[true, "true"]` is written for a value that may be either.
        Some(items)
            if list.has_exact_type()
                && items.iter().all(|item| item.kind() != wanted.kind() && item.kind().is_primitive()) =>
        {
            items.iter().find(|item| never_equals(item))?.clone()
        }
        None if has_fixed_type(list) => Some(shape::element(list)).filter(never_equals)?,
        _ => return None,
    };
    let subject = describe::subject(frame.workspace(), call.args.get(1)?);
    let message = message!(
        "`{}` never finds {subject} among {}s, since it is {}",
        call.name.name,
        element.ty(),
        describe::value(wanted)
    );
    let help = match element.kind().is_primitive() && wanted.kind().is_primitive() {
        true => conversion_advice(&element, wanted),
        false => "A collection never equals a single value. Search by one part of it, as in `list[*].name`.".into(),
    };
    Some((message, help, element))
}
