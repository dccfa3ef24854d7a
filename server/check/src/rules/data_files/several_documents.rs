use crate::prelude::*;

rule! {
    /// Text that holds several YAML documents is given to one `yamldecode`.
    ///
    /// `yamldecode` reads a single document, and a resource holds a single object. Split the text at its `---` lines,
    /// decode each part, and give the block one instance for each.
    ///
    /// ```diff fails
    ///  output "spaces" {
    /// -  value = yamldecode(file("${path.module}/spaces.yaml"))
    /// +  value = [for document in split("\n---\n", file("${path.module}/spaces.yaml")) : yamldecode(document)]
    ///  }
    ///  --- spaces.yaml
    ///  name: billing
    ///  ---
    ///  name: search
    /// ```
    "several-documents",
    Fault(when_decoding_fails),
    Event(when_values_are_unseen, [Call("yamldecode")]),
}

fn when_decoding_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, error } = fault else { return None };
    let CallProblem::Decode(error) = &error.problem else { return None };
    report(expr, call, args.first()?.as_text().map(|text| &**text), error, "holds several", frame)
}

fn when_values_are_unseen(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, result } = event else { return };
    let Some(sample) = rendered::yaml_text(call, args).filter(|_| !result.is_known() && !frame.is_guarded()) else {
        return;
    };
    // A separator behind a condition may never be rendered, so only one that a loop repeats counts.
    let Err(error) = decode::yaml(&rendered::as_value(sample)) else { return };
    let source = sample.piece_at(error.offset).map(|piece| piece.source);
    if sample.pieces.iter().filter(|piece| Some(piece.source) == source).count() > 1 {
        let finding = report(expr, call, Some(sample), &error, "can hold several", frame);
        findings.extend(finding.map(|finding| finding.into_warning().failing_at(expr.span)));
    }
}

fn report(
    expr: &Expr,
    call: &Call,
    text: Option<&Text>,
    error: &DecodeError,
    holds: &str,
    frame: &Frame,
) -> Option<Finding> {
    let argument = call.args.first().filter(|_| error.kind == DecodeErrorKind::SeveralDocuments)?;
    let second = text.map(|text| text.source_of(error.offset, error.offset + 3));
    let file =
        second.and_then(|span| frame.workspace().source(span.file).ok()).filter(|source| source.id != expr.span.file);
    let subject = match file {
        Some(file) => message!("the text from `{}`", file.name()),
        None => describe::subject(frame.workspace(), argument),
    };
    let finding =
        Finding::error(&RULE, expr.span, message!("`yamldecode` reads one YAML document, but {subject} {holds}"))
            .help("Split the text at its `---` lines, decode each part, and make one instance for each document.");
    Some(second.into_iter().fold(finding, |finding, span| finding.related(span, "another document starts here")))
}
