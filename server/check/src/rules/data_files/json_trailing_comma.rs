use crate::prelude::*;

rule! {
    /// JSON has a comma after its last item.
    ///
    /// A loop that writes a comma after each item writes one after the last too. Build the list with `jsonencode` and a
    /// `for` expression, which also quotes the values. A template with `.json` in its name is checked even if nothing decodes it.
    ///
    /// ```diff fails
    ///  output "board" {
    ///    value = jsondecode(templatefile("${path.module}/board.tftpl", { metrics = ["latency", "errors"] }))
    ///  }
    ///  --- board.tftpl
    /// -{ "panels": [%{ for metric in metrics }"${metric}",%{ endfor }] }
    /// +{ "panels": ${jsonencode(metrics)} }
    /// ```
    "json-trailing-comma",
    Fault(when_decoding_fails),
    Event(when_nothing_fails, [Call("jsondecode"), Call("file")]),
}

fn when_decoding_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let failure = Undecodable::of(fault).filter(|it| it.error.kind == DecodeErrorKind::TrailingComma)?;
    Some(report(failure.place(), frame.workspace()).related(failure.call.span, DECODED_HERE))
}

/// For a text with unseen values in it, and for one that another program will read.
fn when_nothing_fails(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, result } = *event else { return };
    let text = match args {
        [text] if call.name.name == "jsondecode" && !text.is_known() => text,
        _ if rendered::renders(call, args, "json") => result,
        _ => return,
    };
    let Some(sample) = rendered::text_or_sample(text).filter(|_| !frame.is_guarded()) else { return };
    let Err(error) = decode::json(&rendered::as_value(sample)) else { return };
    let comma = rendered::character_at(sample, error.offset);
    // A sample takes the first branch of every `if`, such as the one that leaves out the last comma.
    let is_in_if = |part: &Part| matches!(part, Part::If(it) if it.close.is_some_and(|end| it.open.span.to(end.span).contains(comma)));
    if error.kind == DecodeErrorKind::TrailingComma
        && (text.is_known() || !has_part(frame.workspace(), comma, is_in_if))
    {
        let finding = report(comma, frame.workspace()).into_warning();
        findings.push(match call.name.name.as_str() {
            "jsondecode" => finding.related(expr.span, DECODED_HERE).failing_at(expr.span),
            _ => Finding { is_failure: false, ..finding.related(expr.span, rendered::RENDERED_HERE) },
        });
    }
}

fn report(comma: Span, workspace: &Workspace) -> Finding {
    let is_in_loop = |part: &Part| matches!(part, Part::For(it) if it.close.is_some_and(|end| it.open.span.to(end.span).contains(comma)));
    let (message, help) = match has_part(workspace, comma, is_in_loop) {
        true => (
            "the loop writes this comma after the last item too, and JSON allows none there",
            "Build the items with `${jsonencode([for … : …])}` instead.",
        ),
        false => ("JSON allows no comma after the last item", "Remove it."),
    };
    Finding::error(&RULE, comma, message).help(help)
}

/// Whether the template around the span has such a part.
fn has_part(workspace: &Workspace, span: Span, is_wanted: impl Fn(&Part) -> bool) -> bool {
    let Ok(source) = workspace.source(span.file) else { return false };
    source
        .around(span)
        .expressions
        .iter()
        .filter_map(|it| it.as_template())
        .flat_map(|it| it.all_parts())
        .any(is_wanted)
}
