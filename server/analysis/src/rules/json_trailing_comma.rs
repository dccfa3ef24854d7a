use tfeach_eval::{Event, Fault, Frame, Workspace};
use tfeach_syntax::{ExprKind, Part, Span};
use tfeach_values::decode;
use tfeach_values::functions::DecodeErrorKind;

use super::rendered::{self, DECODED_HERE, Undecodable};
use crate::Finding;
use crate::tree::Surroundings;

rule! {
    /// JSON has a comma after its last item.
    ///
    /// A loop that writes a comma after each item writes one after the last too. Build the list with `jsonencode` and a
    /// `for` expression, which also quotes the values.
    ///
    /// ```hcl fails
    /// output "board" {
    ///   value = jsondecode(templatefile("${path.module}/board.tftpl", { metrics = ["latency", "errors"] }))
    /// }
    /// --- board.tftpl
    /// { "panels": [%{ for metric in metrics }"${metric}",%{ endfor }] }
    /// ```
    ///
    /// ```hcl works
    /// output "board" {
    ///   value = jsondecode(templatefile("${path.module}/board.tftpl", { metrics = ["latency", "errors"] }))
    /// }
    /// --- board.tftpl
    /// { "panels": ${jsonencode(metrics)} }
    /// ```
    "json-trailing-comma",
    Fault(when_decoding_fails),
    Event(when_values_are_unseen, [Call("jsondecode")]),
}

fn when_decoding_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let failure = Undecodable::of(fault).filter(|it| it.error.kind == DecodeErrorKind::TrailingComma)?;
    Some(report(failure.place(), failure.call.span, frame.workspace()))
}

fn when_values_are_unseen(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args: [text], .. } = event else { return };
    let is_open = call.name.name == "jsondecode" && !text.is_known() && !frame.is_guarded();
    let Some(sample) = rendered::text_or_sample(text).filter(|_| is_open) else { return };
    let Err(error) = decode::json(&rendered::as_value(sample)) else { return };
    let comma = rendered::character_at(sample, error.offset);
    // A sample takes the first branch of every `if`, such as the one that leaves out the last comma.
    let is_in_if = |part: &Part| matches!(part, Part::If(it) if it.close.is_some_and(|end| it.open.span.to(end.span).contains(comma)));
    if error.kind == DecodeErrorKind::TrailingComma && !has_part(frame.workspace(), comma, is_in_if) {
        findings.push(report(comma, expr.span, frame.workspace()).into_warning().failing_at(expr.span));
    }
}

fn report(comma: Span, call: Span, workspace: &Workspace) -> Finding {
    let is_in_loop = |part: &Part| matches!(part, Part::For(it) if it.close.is_some_and(|end| it.open.span.to(end.span).contains(comma)));
    let (message, help) = match has_part(workspace, comma, is_in_loop) {
        true => (
            "the loop writes this comma after the last item too, and JSON allows none there",
            "Build the items with `${jsonencode([for … : …])}` instead.",
        ),
        false => ("JSON allows no comma after the last item", "Remove it."),
    };
    Finding::error(&RULE, comma, message).help(help).related(call, DECODED_HERE)
}

/// Whether the template around the span has such a part.
fn has_part(workspace: &Workspace, span: Span, is_wanted: impl Fn(&Part) -> bool) -> bool {
    let Ok(source) = workspace.source(span.file) else { return false };
    let mut found = false;
    for expr in Surroundings::of(&source, span).expressions {
        if let ExprKind::Template(template) = &expr.kind {
            template.parts.iter().for_each(|part| part.walk(&mut |part| found |= is_wanted(part)));
        }
    }
    found
}
