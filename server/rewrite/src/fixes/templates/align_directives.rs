use crate::fixes::support::decoding::decoding;
use crate::prelude::*;

fix! {
    /// Moves a template's directives and strip markers, so that the YAML has the structure that its indentation shows.
    ///
    /// A directive on a line of its own goes to the first column and strips only its own line end. In a `<<-` heredoc
    /// it stays where it is and strips its indentation too.
    ///
    /// ```diff
    ///  output "site" {
    ///    value = yamldecode(templatefile("${path.module}/site.tftpl", { ports = [80, 443] }))
    ///  }
    ///  --- site.tftpl
    ///  listeners:
    /// -  %{ for port in ports ~}
    /// +%{ for port in ports ~}
    ///    - port: ${port}
    ///      open: true
    /// -  %{ endfor ~}
    /// +%{ endfor ~}
    /// ```
    [indented_directive, strip_marker_joins_lines, invalid_data] => Several(propose),
}

const TITLE: &str = "Make the directives keep the YAML's lines and indentation";

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let source = cx.workspace().source(cx.finding.span.file).ok()?;
    let (_, template) = template::around(&source, cx.finding.span)?;
    let aligned = template::align_directives(&source, template);
    let unjoined = aligned.iter().cloned().chain(template::keep_line_ends(&source, template)).collect();
    // Where the text decodes today, if only in another environment or instance, its value may change.
    for edits in [aligned, unjoined] {
        candidates.push(decoding(Candidate::new(TITLE, edits)));
    }
    Some(())
}
