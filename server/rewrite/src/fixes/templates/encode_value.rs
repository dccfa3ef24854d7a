use tfeach_check::rules::unindented_value;

use crate::prelude::*;

fix! {
    /// Keeps a value from being read as YAML or JSON syntax: indents its later lines, or has `jsonencode()` quote it.
    ///
    /// ```diff
    ///  output "file" {
    ///    value = yamldecode(templatefile("${path.module}/file.tftpl", { text = "Welcome\nStaff only" }))
    ///  }
    ///  --- file.tftpl
    ///  content: |
    /// -  ${text}
    /// +  ${indent(2, text)}
    /// ```
    [unindented_value] => One(indent_value),
    [unquoted_value] => Several(encode_value),
}

fn indent_value(cx: &Context) -> Option<Candidate> {
    let source = cx.workspace().source(cx.finding.span.file).ok()?;
    let (string, template) = template::around(&source, cx.finding.span)?;
    let renderings = Rendering::all(cx.analysis, string.span, cx.cancel);
    let mut edits = Vec::new();
    // The text decodes only once every such value is indented.
    for (marker, value) in template.interpolations() {
        // A `<<-` heredoc renders a line further left than it is written.
        let column = |rendering: &Rendering| {
            let mut own = rendering.text.segments().filter(|(_, piece)| piece.source == marker.span);
            let (text, piece) = own.find(|(text, _)| text.trim_end().contains('\n'))?;
            let before = rendering.text.string[..piece.offset as usize].rsplit('\n').next()?;
            let is_short =
                text.lines().skip(1).any(|it| !it.trim().is_empty() && it.len() - it.trim_start().len() < before.len());
            (is_short && before.trim_matches([' ', '-']).is_empty()).then_some(before.len())
        };
        match (renderings.iter().find_map(column), value.as_call_of("indent").and_then(|call| call.args.first())) {
            (Some(column), Some(width)) => edits.push(Edit::replace(width.span, column.to_string())),
            (Some(column), None) => edits.extend(write::wrap(value, &format!("indent({column}, "), ")")),
            (None, _) => {}
        }
    }
    Some(Candidate::new("Indent the later lines with indent()", edits).then_fixing(&unindented_value::RULE))
}

fn encode_value(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let source = &*cx.workspace().source(cx.finding.span.file).ok()?;
    let (string, template) = template::around(source, cx.finding.span)?;
    let renderings = Rendering::all(cx.analysis, string.span, cx.cancel);
    let is_syntax = |text: &str| {
        text.starts_with(['*', '&', '!', '%', '@', '`', '|', '>', '\''])
            || ["\"", "\\", "\n", ": "].iter().any(|it| text.contains(it))
    };
    let breaks = |marker: Span, value: &Expr| {
        let mut texts = renderings.iter().flat_map(|it| it.text.segments()).filter(|(_, piece)| piece.source == marker);
        marker == cx.finding.span || value.as_call().is_none() && texts.any(|(text, _)| is_syntax(text))
    };
    let markers: Vec<(Span, &Expr)> = template.interpolations().map(|(marker, it)| (marker.span, it)).collect();
    let edit =
        |(marker, value): &(Span, &Expr)| breaks(*marker, value).then(|| encoded(source, *marker, value, &markers))?;
    let all: Vec<Edit> = markers.iter().filter_map(edit).collect();
    let blamed = all.iter().filter(|it| it.span.touches(cx.finding.span)).cloned().collect();
    let is_blamed_in_quotes = |it: &(Span, &Expr)| it.0 == cx.finding.span && is_encoded_in_quotes(source, it.0, it.1);
    let title = match markers.iter().any(is_blamed_in_quotes) {
        true => "Remove the quotes around jsonencode()",
        false => "Quote the value with jsonencode()",
    };
    candidates.extend([blamed, all].map(|edits| Candidate::new(title, edits)));
    Some(())
}

fn is_encoded_in_quotes(source: &Source, marker: Span, value: &Expr) -> bool {
    let (before, after) = template::line_around(source, marker);
    value.as_call_of("jsonencode").is_some() && before.ends_with('"') && after.starts_with('"')
}

fn encoded(source: &Source, marker: Span, value: &Expr, markers: &[(Span, &Expr)]) -> Option<Edit> {
    if let Some(call) = value.as_call_of("yamlencode") {
        return Some(Edit::replace(call.name.span, "jsonencode"));
    }
    if is_encoded_in_quotes(source, marker, value) {
        return Some(Edit::replace(
            Span { start: marker.start - 1, end: marker.end + 1, ..marker },
            source.slice(marker),
        ));
    }
    let (before, after) = template::line_around(source, marker);
    let start = marker.start as usize - before.len();
    // The other markers of the line may hold quotes and colons of their own.
    let is_literal = |at: usize| !markers.iter().any(|(span, _)| span.range().contains(&(start + at)));
    let line = source.text.get(start..marker.end as usize + after.len())?;
    let find = |sign: &'static str| line.match_indices(sign).map(|(at, _)| at).filter(move |at| is_literal(*at));
    let quoted = ["\"", "'"].into_iter().find_map(|quote| {
        let quotes: Vec<usize> = find(quote).filter(|at| !line[..*at].ends_with('\\')).collect();
        quotes
            .chunks_exact(2)
            .find(|pair| (pair[0]..pair[1]).contains(&before.len()))
            .map(|pair| (pair[0], pair[1] + 1, 1))
    });
    let (from, to, quote) = quoted.or_else(|| {
        let key = find(": ").find(|at| *at < before.len()).map(|at| at + 1);
        let key = key.or_else(|| Some(before.find("- ")? + 1).filter(|_| before.trim_start().starts_with('-')))?;
        let end = find(" #").find(|at| *at > before.len()).unwrap_or(line.len());
        let is_json = before.trim_start().starts_with(['"', '{']);
        let end = if is_json { line.len() - after.len() } else { line[..end].trim_end().len() };
        Some((line.len() - line[key..].trim_start().len(), end, 0))
    })?;
    let text = line.get(from + quote..to - quote)?;
    let is_plain =
        !text.contains("%{") && !find("\"").chain(find("\\")).any(|at| (from + quote..to - quote).contains(&at));
    let code = if text == source.slice(marker) { source.slice(value.span).to_string() } else { format!("\"{text}\"") };
    is_plain.then(|| Edit::replace(Span::new(source.id, start + from, start + to), format!("${{jsonencode({code})}}")))
}
