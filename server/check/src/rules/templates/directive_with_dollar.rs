use crate::prelude::*;
use crate::rules::support::template_text::first_word;

rule! {
    /// A loop or a condition in a template is opened with `${`, which only inserts a value.
    ///
    /// Directives start with `%{`: write `%{ for x in xs }` and `%{ endfor }`.
    ///
    /// ```diff fails
    ///  output "ports" {
    /// -  value = "${for port in [80, 443]}${port} ${endfor}"
    /// +  value = "%{for port in [80, 443]}${port} %{endfor}"
    ///  }
    /// ```
    "directive-with-dollar",
    Syntax(check),
}

fn check(error: &SyntaxError, source: &Source) -> Option<Finding> {
    if !matches!(error.kind, SyntaxErrorKind::Interpolation | SyntaxErrorKind::Other) {
        return None;
    }
    let line = source.lines().line_range(source.lines().line(error.span.start as usize));
    let start = line.start + source.text.get(line.start..(error.span.start as usize + 2).min(line.end))?.rfind("${")?;
    let marker = source.text[start..line.end].split_inclusive('}').next()?;
    let span = Span::new(source.id, start, start + marker.len());
    let (word, rest) = first_word(marker);
    if !span.touches(error.span) || !matches!(word, "for" | "if") || !rest.starts_with([' ', '(']) {
        return None;
    }
    let finding = Finding::error(&RULE, span, message!("`{word}` is a directive, which starts with `%{{`, not `${{`"));
    Some(finding.help(message!("Write `%{{ {word} … }}`, and end it with `%{{ end{word} }}`.")))
}
