use crate::prelude::*;

rule! {
    /// A `~` removes a line break that the YAML needs.
    ///
    /// `%{~` in the first column removes the line break before it, and `~}` at the end of a line of text removes that
    /// line's own. Keep `~` only at the end of directives that stand alone on their lines.
    ///
    /// ```diff fails
    ///  output "limits" {
    ///    value = yamldecode(templatefile("${path.module}/limits.tftpl", { limits = { files = 4096 } }))
    ///  }
    ///  --- limits.tftpl
    ///  limits:
    /// -%{~ for name, amount in limits ~}
    /// +%{ for name, amount in limits ~}
    ///    ${name}: ${amount}
    /// -%{~ endfor ~}
    /// +%{ endfor ~}
    /// ```
    "strip-marker-joins-lines",
    Fault(|fault, frame| rendered::inspect_failed_yaml(fault, frame, check)),
    Event(|event, frame, found| found.extend(rendered::inspect_yaml(event, frame, check)), [Call("yamldecode"), Call("file")]),
}

/// A place in the rendered text that lost its line break to a `~`.
struct Join {
    offset: usize,
    tilde: Span,
}

fn check(call: &Expr, text: &Arc<Text>, frame: &Frame) -> Option<Finding> {
    let joins = joins(text, frame.workspace()).filter(|joins| !joins.is_empty())?;
    let cuts: Vec<usize> = [0].into_iter().chain(joins.iter().map(|it| it.offset)).chain([text.string.len()]).collect();
    let lines: Vec<&str> = cuts.windows(2).map(|cut| &text.string[cut[0]..cut[1]]).collect();
    let harm = Harm::of(text, lines.join("\n"))?;
    let blamed = harm.blamed(&joins, |join| join.offset)?;
    let finding = harm
        .finding(&RULE, blamed.tilde, "this `~` joins two lines into one", call, text)
        .help("Remove it. Only a directive that stands alone on its line needs a `~`, and only at its end.");
    let others = joins.iter().take(rendered::MAX_FINDINGS);
    Some(others.fold(finding, |finding, join| finding.related(join.tilde, "this one joins lines too")))
}

fn joins(text: &Text, workspace: &Workspace) -> Option<Vec<Join>> {
    let source = workspace.source(text.pieces.first()?.source.file).ok()?;
    let join = |((segment, piece), next): ((&str, &Piece), &Piece)| {
        let offset = next.offset as usize;
        // Pieces that follow one another in the source have lost nothing.
        let is_adjacent = piece.source.end == next.source.start;
        let is_open = !segment.ends_with('\n') && !segment.trim().is_empty() && !is_adjacent;
        let goes_on = is_open && !text.string[offset..].trim_start_matches(' ').starts_with(['\n', '\r']);
        Some(Join { offset, tilde: goes_on.then(|| tilde_after(&source, piece, next))?? })
    };
    Some(text.segments().zip(text.pieces.iter().skip(1)).filter_map(join).collect())
}

/// The `~` that takes away the end of the line on which `piece` is the last text.
fn tilde_after(source: &Source, piece: &Piece, next: &Piece) -> Option<Span> {
    let (lines, end) = (source.lines(), piece.source.end as usize);
    let line = lines.line(end);
    let range = lines.line_range(line);
    let rest = source.text.get(end..range.end)?.trim();
    if !rest.is_empty() && (!rest.starts_with("%{") || range.contains(&(next.source.start as usize))) {
        return None;
    }
    let written = source.text[range.clone()].trim_end();
    let below = lines.line_range(line + 1);
    let offset = if written.ends_with("~}") {
        range.start + written.len() - 2
    } else {
        source.text[below.clone()].strip_prefix(['%', '$'])?.starts_with("{~").then_some(below.start + 2)?
    };
    Some(Span::new(source.id, offset, offset + 1))
}
