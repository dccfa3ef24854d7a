//! Adding and removing arguments, items, locals and blocks, where an author would. Comments stay with their lines.

use crate::prelude::*;

/// Removes an argument, a block or an item with its comma. Lines that hold nothing else go too, as does a blank line
/// that would be left over. A comment after it stays.
pub fn remove(source: &Source, span: Span) -> Edit {
    let (earlier, later) = around(source, span);
    let later = later.trim_start_matches(BLANKS);
    let later = later.strip_prefix(',').map_or(later, |rest| rest.trim_start_matches(BLANKS));
    let above = earlier.trim_end_matches(BLANKS);
    let removal =
        |earlier: &str, later: &str| Edit::delete(Span::new(source.id, earlier.len(), source.text.len() - later.len()));
    let Some(below) = after_line_end(later).filter(|_| starts_line(above)) else {
        // The last of several on a line takes the comma before it.
        let is_last = later.starts_with([']', '}', ')']);
        return removal(above.strip_suffix(',').filter(|_| is_last).unwrap_or(earlier), later);
    };
    let previous = above.strip_suffix('\n').unwrap_or(above).trim_end_matches(['\r', ' ', '\t']);
    let follows_blank = starts_line(previous);
    match after_line_end(below).filter(|_| !below.is_empty()) {
        Some(further) if follows_blank || previous.ends_with('{') => removal(above, further),
        _ if follows_blank && (below.is_empty() || below.trim_start().starts_with('}')) => removal(previous, below),
        _ => removal(above, below),
    }
}

/// Adds `name = code` to a body, after its last argument. A file's body takes it at the end.
pub fn add_argument(source: &Source, body: &Body, name: &str, code: &str) -> Vec<Edit> {
    add_line(source, body, body.attributes.last().map(Attribute::span), &format!("{name} = {code}"))
}

/// Adds `name = code` at the top of a block's body, where `count` and `for_each` go.
pub fn add_first_argument(source: &Source, body: &Body, name: &str, code: &str) -> Vec<Edit> {
    add_line(source, body, None, &format!("{name} = {code}"))
}

fn add_line(source: &Source, body: &Body, after: Option<Span>, line: &str) -> Vec<Edit> {
    if body.span == source.span() {
        let gap = if starts_line(&source.text) { "" } else { "\n" };
        return vec![Edit::after(body.span, format!("{gap}{line}\n"))];
    }
    let (open, close) = brackets(body.span);
    let anchor = after.unwrap_or(open);
    if line_end_after(source, open).is_some() {
        let gap = if after.is_none() && body.attributes.is_empty() && !body.blocks.is_empty() { "\n" } else { "" };
        return vec![Edit::after(line_end_after(source, anchor).unwrap_or(anchor), format!("\n{line}{gap}"))];
    }
    // A block on one line can hold only one argument.
    let mut edits = vec![Edit::after(anchor, format!("\n{line}"))];
    edits.extend(body.attributes.first().map(|only| Edit::before(only.span(), "\n")));
    edits.push(Edit::before(close, "\n"));
    edits
}

/// Adds `name = code` to an object, or plain `code` to a tuple, as its last item.
pub fn add_item(source: &Source, container: &Expr, name: Option<&str>, code: &str) -> Option<Vec<Edit>> {
    let (last, item) = match (&container.kind, name) {
        (ExprKind::Object(items), Some(name)) => {
            (items.last().map(|it| &it.value), format!("{} = {code}", write::key(name)))
        }
        (ExprKind::Tuple(items), None) => (items.last(), code.to_string()),
        _ => return None,
    };
    let (open, _) = brackets(container.span);
    let anchor = last.map_or(open, |last| last.span);
    let Some(line_end) = line_end_after(source, anchor) else {
        return Some(vec![Edit::after(anchor, if last.is_some() { format!(", {item}") } else { item })]);
    };
    let has_comma = around(source, anchor).1.trim_start().starts_with(',');
    let mut edits = Vec::new();
    if let Some(last) = last.filter(|_| name.is_none() && !has_comma) {
        edits.extend(write::wrap(last, "", ","));
    }
    edits.push(Edit::after(line_end, format!("\n{item}{}", if has_comma { "," } else { "" })));
    Some(edits)
}

/// Adds a local for the code at `user`: just above it if that is a local too, else at the end of a `locals` block
/// right above its block, else in a new block there.
pub fn add_local(source: &Source, user: Span, name: &str, code: &str) -> Option<Vec<Edit>> {
    let blocks = &source.body().tree.blocks;
    let position = blocks.iter().position(|block| block.span().contains(user))?;
    let is_locals = |block: &&Block| block.kind.name == "locals";
    if let Some(own) = blocks.get(position).filter(is_locals) {
        let earlier = own.body.attributes.iter().map(Attribute::span).rfind(|span| span.end < user.start);
        return Some(add_line(source, &own.body, earlier, &format!("{name} = {code}")));
    }
    Some(match blocks[..position].last().filter(is_locals) {
        Some(above) => add_argument(source, &above.body, name, code),
        None => vec![add_block_before(source, &blocks[position], &format!("locals {{\n{name} = {code}\n}}"))],
    })
}

/// Adds a block above another and the comments on it, with a blank line between.
pub fn add_block_before(source: &Source, block: &Block, text: &str) -> Edit {
    Edit::before(with_comments_above(source, block.span()), format!("{text}\n\n"))
}

/// The span with the comments that stand on the lines right above it.
pub fn with_comments_above(source: &Source, span: Span) -> Span {
    let mut whole = span;
    for comment in source.comments().iter().rev().skip_while(|comment| comment.end > span.start) {
        let between = source.slice(comment.at_end().to(whole.at_start()));
        let is_attached = between.trim().is_empty() && between.matches('\n').count() < 2;
        if !is_attached || !starts_line(around(source, *comment).0.trim_end_matches(BLANKS)) {
            break;
        }
        whole = comment.to(whole);
    }
    whole
}

/// Adds a block below another, with a blank line between.
pub fn add_block_after(source: &Source, block: &Block, text: &str) -> Edit {
    Edit::after(line_end_after(source, block.span()).unwrap_or(block.span()), format!("\n\n{text}"))
}

/// Replaces a span, and keeps on lines of their own, before the new text, the comments in it that `text` lacks.
/// The span must be where a line may end.
pub fn replace_keeping_comments(source: &Source, span: Span, text: &str) -> Edit {
    let inside = source.comments().iter().copied().filter(|it| span.contains(*it));
    let lost: Vec<&str> = inside.map(|it| source.slice(it)).filter(|comment| !text.contains(comment)).collect();
    Edit::replace(span, if lost.is_empty() { text.into() } else { format!("{}\n{text}", lost.join("\n")) })
}

/// Puts other brackets in place of those that a span starts and ends with.
pub fn rebracket(span: Span, open: &str, close: &str) -> [Edit; 2] {
    let (old_open, old_close) = brackets(span);
    [Edit::replace(old_open, open), Edit::replace(old_close, close)]
}

/// Leaves only the inner span of the outer one, and the comments around it.
pub fn unwrap(workspace: &Workspace, outer: Span, inner: Span) -> Vec<Edit> {
    let Ok(source) = workspace.source(outer.file) else { return Vec::new() };
    let comments = source.comments();
    let mut edits = vec![Edit::delete(outer.at_start().to(inner.at_start())), Edit::delete(inner.at_end().to(outer))];
    let lost = comments.iter().copied().filter(|comment| outer.contains(*comment) && !inner.contains(*comment));
    // No line may end between `=` and the value, so they go above the argument.
    let argument = source.around(outer).attribute.map_or(outer, |it| it.span());
    edits.extend(lost.map(|comment| Edit::before(argument, format!("{}\n", source.slice(comment)))));
    edits
}

pub(super) const BLANKS: [char; 2] = [' ', '\t'];

/// The file's text before and after a span.
fn around(source: &Source, span: Span) -> (&str, &str) {
    let text = &source.text;
    (text.get(..span.start as usize).unwrap_or_default(), text.get(span.end as usize..).unwrap_or_default())
}

fn brackets(span: Span) -> (Span, Span) {
    (Span { end: span.start + 1, ..span }, Span { start: span.end.saturating_sub(1), ..span })
}

fn starts_line(earlier: &str) -> bool {
    matches!(earlier, "" | "\u{feff}") || earlier.ends_with('\n')
}

/// What follows the line end that the text starts with. The end of the file counts as one.
fn after_line_end(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([' ', '\t', '\r']);
    text.strip_prefix('\n').or(text.is_empty().then_some(text))
}

/// The end of the span's last line, if only a comma and comments come before it.
fn line_end_after(source: &Source, span: Span) -> Option<Span> {
    let mut rest = around(source, span).1.trim_start_matches([' ', '\t', ',']);
    while let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        rest = after.trim_start_matches([' ', '\t', ',']);
    }
    let line = rest.lines().next().unwrap_or_default();
    let end = source.text.len() - rest.len() + line.len();
    (line.is_empty() || line.starts_with('#') || line.starts_with("//")).then(|| Span::new(source.id, end, end))
}
