use tfeach_check::rules::json_trailing_comma;

use crate::edit::native;
use crate::prelude::*;

fix! {
    /// Removes the comma after the last item of JSON. Where a loop or a condition writes the items, `jsonencode()` does.
    ///
    /// ```diff
    ///  output "board" {
    ///    value = jsondecode(templatefile("${path.module}/board.tftpl", { metrics = ["latency"] }))
    ///  }
    ///  --- board.tftpl
    ///  {
    /// -  "panels": [
    /// -%{ for metric in metrics ~}
    /// -    { "metric": "${metric}" },
    /// -%{ endfor ~}
    /// -  ]
    /// +  "panels": ${jsonencode([for metric in metrics : { metric = metric }])}
    ///  }
    /// ```
    [json_trailing_comma] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (comma, source) = (cx.finding.span, &*cx.workspace().source(cx.finding.span.file).ok()?);
    let (_, template) = template::around(source, comma).filter(|_| source.slice(comma) == ",")?;
    let is_last = source.text.get(comma.end as usize..)?.trim_start().starts_with([']', '}']);
    let candidate = if is_last {
        Candidate::new("Remove the last comma", [Edit::delete(comma)]).safe()
    } else {
        let span = brackets_around(source, template, comma)?;
        let code = tfeach_syntax::format::formatted(&format!(
            "jsonencode({})",
            native::bracketed(cx.analysis, cx.cancel, source, span)?
        ));
        let before = template::line_around(source, span).0;
        let code = code.replace('\n', &format!("\n{}", &before[..before.len() - before.trim_start().len()]));
        Candidate::new("Write the items with jsonencode()", [Edit::replace(span, format!("${{{code}}}"))])
    };
    Some(candidate.then_fixing(&json_trailing_comma::RULE))
}

/// The innermost list or object of the template's own text that holds the span.
fn brackets_around(source: &Source, template: &Template, inner: Span) -> Option<Span> {
    let (mut open, mut is_quoted, mut is_escaped) = (Vec::new(), false, false);
    for part in template.all_parts() {
        let Part::Literal { span, .. } = part else { continue };
        for (offset, character) in source.slice(*span).char_indices() {
            let at = span.start as usize + offset;
            match character {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '"' => is_quoted = !is_quoted,
                '[' | '{' if !is_quoted => open.push(at),
                ']' | '}' if !is_quoted => match Span::new(inner.file, open.pop()?, at + 1) {
                    closed if closed.contains(inner) => return Some(closed),
                    _ => {}
                },
                _ => {}
            }
        }
    }
    None
}
