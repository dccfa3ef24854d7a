use tfeach_check::rules::unindented_value;

use crate::prelude::*;

fix! {
    /// Indents the later lines of a value as far as its first.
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
    [unindented_value] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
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
    candidates.push(Candidate::new("Indent the later lines with indent()", edits).then_fixing(&unindented_value::RULE));
    Some(())
}
