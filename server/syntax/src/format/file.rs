//! All that `terraform fmt` does to a file: it updates a few old spellings, and then lays the text out.

use super::formatted;
use super::tokens::{Kind, tokens};
use crate::text::after_byte_order_mark;
use crate::{Block, Body, Expr, FileId, Part, Span, TemplateForm, parse_file};

/// What `terraform fmt -` prints for a text without syntax errors, whose tree is `body`.
pub fn formatted_file(text: &str, body: &Body) -> String {
    let mut changes = Vec::new();
    respell(text, body, false, &mut changes);
    changes.sort();
    let (mut respelt, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, new) in &changes {
        respelt.extend([&text[copied..span.start as usize], new]);
        copied = span.end as usize;
    }
    respelt.push_str(&text[copied..]);
    // Terraform itself breaks a file by unwrapping `"${ # comment`, with the value on the next line.
    let is_sound = changes.is_empty() || parse_file(FileId::NONE, &respelt).errors.is_empty();
    let source = if is_sound { &respelt } else { text };
    let mut result = formatted(&source[after_byte_order_mark(source)..]);
    // Blanks stay at the very end of a text. Those of a comment are there already.
    if !result.ends_with([' ', '\t']) {
        result.push_str(&" ".repeat(text.len() - text.trim_end_matches([' ', '\t']).len()));
    }
    if !result.ends_with('\n') {
        result.push('\n');
    }
    result
}

fn respell(text: &str, body: &Body, is_variable: bool, changes: &mut Vec<(Span, String)>) {
    for attribute in &body.attributes {
        let value = &attribute.value;
        let is_type = is_variable && attribute.name.name == "type";
        let new = if is_type { modern_type(&text[value.span.range()]) } else { unwrapped(text, value) };
        changes.extend(new.map(|new| (value.span, new)));
    }
    let is_file = body.span.start == 0;
    for block in &body.blocks {
        changes.extend(quoted_labels(text, block));
        respell(text, &block.body, is_file && block.kind.name == "variable", changes);
    }
}

fn modern_type(written: &str) -> Option<String> {
    match written {
        "list" | "map" | "set" => Some(format!("{written}(any)")),
        "\"string\"" => Some("string".into()),
        "\"list\"" => Some("list(string)".into()),
        "\"map\"" => Some("map(string)".into()),
        _ => None,
    }
}

/// The `x` of `"${x}"`, in parentheses if it takes several lines.
fn unwrapped(text: &str, value: &Expr) -> Option<String> {
    let template = value.as_template().filter(|it| it.form == TemplateForm::Quoted)?;
    let [Part::Interpolation { marker, .. }] = &template.parts[..] else { return None };
    // A strip marker may have removed blanks beside it from the parts.
    if marker.span.start != value.span.start + 1 || marker.span.end + 1 != value.span.end {
        return None;
    }
    let start = marker.span.start as usize + "${".len() + usize::from(marker.strips_before);
    let end = marker.span.end as usize - "}".len() - usize::from(marker.strips_after);
    let inside = &text[start..end];
    let mut tokens = tokens(inside);
    let leading = tokens.iter().take_while(|token| token.kind == Kind::LineEnd).count();
    tokens.drain(..leading);
    while tokens.pop_if(|token| token.kind == Kind::LineEnd).is_some() {}
    let mut quotes = 0;
    for token in &tokens {
        match token.kind {
            Kind::OpenQuote => quotes += 1,
            Kind::CloseString if quotes > 0 => quotes -= 1,
            // An interpolation in a heredoc is taken for a second one of the string's.
            Kind::OpenMarker if quotes == 0 => return None,
            _ => {}
        }
    }
    let (first, last) = (tokens.first()?, tokens.last()?);
    let code = &inside[first.gap.end..last.end];
    let has_lines = tokens.iter().any(|token| token.kind == Kind::LineEnd);
    let is_enclosed = first.kind == Kind::Open(b'(') && last.kind == Kind::Close(b')');
    Some(if has_lines && !is_enclosed { format!("({code})") } else { code.into() })
}

/// The labels in quotes, with only a space before each.
fn quoted_labels(text: &str, block: &Block) -> Option<(Span, String)> {
    let span = block.kind.span.at_end().to(block.labels.last()?.span);
    let mut labels = String::new();
    for label in &block.labels {
        let written = &text[label.span.range()];
        let quote = if written.starts_with('"') { "" } else { "\"" };
        labels.extend([" ", quote, written, quote]);
    }
    (labels != text[span.range()]).then_some((span, labels))
}
