use crate::prelude::*;

fix! {
    /// Leaves out the text for a value that is null: its line, or the value and the sign in front of it. The last
    /// segment of a path is never left out.
    ///
    /// ```diff
    ///  output "hosts" {
    ///    value = templatefile("${path.module}/hosts.tftpl", { name = "db", port = null })
    ///  }
    ///  --- hosts.tftpl
    /// -${name}:${port}
    /// +${name}%{ if port != null }:${port}%{ endif }
    /// ```
    [null_interpolated] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (_, template) = template::around(&cx.source, cx.site)?;
    let (marker, value) = template.interpolation_at(cx.site)?;
    let (before, after) = template::line_around(&cx.source, marker.span);
    let condition = format!("if {} != null", write::code(cx.workspace(), value, Precedence::Comparison));
    let is_only_marker = ![before, after].iter().any(|it| it.contains("${") || it.contains("%{"));
    let widened = |left: usize, right: usize| Span {
        start: marker.span.start - left as u32,
        end: marker.span.end + right as u32,
        ..cx.site
    };
    let edits = if is_only_marker && matches!(template.form, TemplateForm::File | TemplateForm::Heredoc) {
        Edit::wrap(widened(before.len(), after.len()), format!("%{{ {condition} ~}}\n"), "\n%{ endif ~}")
    } else {
        let sign = match after.chars().next() {
            _ if !before.ends_with('/') => usize::from(before.ends_with([':', '-', '_', '.', ',', '@'])),
            Some('/') => 1,
            Some(next) if next.is_alphanumeric() || "-_.$".contains(next) => 0,
            // Without its last segment, the path in `rm -rf /data/${name}` would name the whole folder.
            _ => return None,
        };
        Edit::wrap(widened(sign, 0), format!("%{{ {condition} }}"), "%{ endif }")
    };
    Some(Candidate::new("Leave the text out when the value is null", edits))
}
