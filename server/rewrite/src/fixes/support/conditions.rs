//! Conditions on a result that several fixes share. Spans are those of the original text.

use crate::prelude::*;

/// Whether `holds` is true of the arguments and result of each call of `function` that was written at the span.
pub fn calls_hold(draft: &Draft, span: Span, function: &str, holds: impl Fn(&[Value], &Value) -> bool) -> bool {
    let span = draft.forward_with_edges(span);
    let verdicts = draft.after().probe(span, draft.cancel).all_events(|event, _| match *event {
        Event::Called { expr, call, args, result } if call.name.name == function && span.contains(expr.span) => {
            Some(!draft.wrote(expr.span) || holds(args, result))
        }
        _ => None,
    });
    !verdicts.contains(&false)
}

/// Whether each `merge` that was written has as many entries as its arguments. It drops a repeated key in silence.
pub fn merges_lose_nothing(draft: &Draft, span: Span) -> bool {
    let size = |value: &Value| Some(value.as_fields()?.len());
    calls_hold(draft, span, "merge", |args, result| {
        args.iter().map(size).sum::<Option<usize>>().zip(size(result)).is_none_or(|(given, kept)| given == kept)
    })
}
