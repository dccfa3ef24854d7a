//! What the look of the lines says about where things end. Only broken code is judged by it.

use crate::schema;
use crate::text::identifier_length;

const BLANKS: [char; 2] = [' ', '\t'];

/// The indentation of the line that `at` starts, or nothing if other text stands before it.
pub(crate) fn indent_at(text: &str, at: usize) -> Option<usize> {
    let before = text[..at].trim_end_matches(BLANKS);
    (matches!(before, "" | "\u{feff}") || before.ends_with('\n')).then(|| width(&text[before.len()..at]))
}

fn width(blanks: &str) -> usize {
    blanks.bytes().map(|blank| if blank == b'\t' { 4 } else { 1 }).sum()
}

/// A line's indentation, and its text without the spaces around it.
fn split_indent(line: &str) -> (usize, &str) {
    let code = line.trim_start_matches(BLANKS);
    (width(&line[..line.len() - code.len()]), code.trim_end())
}

/// Each line from `start` on, with its line end, and where it starts.
fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..].split_inclusive('\n').scan(start, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    })
}

fn line_at(text: &str, start: usize) -> &str {
    text[start..].split_inclusive('\n').next().unwrap_or("")
}

/// Where the argument or object item at `start` ends, and how many bytes were read to find out.
/// It ends before the next item that is indented no further, or the next closer that is indented less.
pub(crate) fn item_end(text: &str, start: usize) -> (usize, usize) {
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let (indent, first) = split_indent(line_at(text, line_start).trim_start_matches('\u{feff}'));
    let mut read = start - line_start;
    let mut end = start;
    let mut at = start;
    while at < text.len() {
        let line = line_at(text, at);
        let (line_indent, code) = split_indent(line);
        if at > start {
            let closes_outer = line_indent < indent && code.starts_with('}');
            if closes_outer || (line_indent <= indent && starts_item(code)) {
                let closer = first.ends_with('{').then(|| closer_after_flat_items(text, at, indent, &mut read));
                match closer.flatten() {
                    Some(closer) => at = closer,
                    None => return (end, read),
                }
                end = at;
                continue;
            }
        }
        let next = end_of_verbatim_lines(text, at + line.len(), code, &mut read);
        read += next - at;
        let through = text[..next].strip_suffix('\n').map(|rest| rest.strip_suffix('\r').unwrap_or(rest));
        end = through.map_or(next, str::len).max(start);
        at = next;
    }
    (text.len(), read)
}

/// Finds the `}` of an object whose items, from `start` on, are not indented past its own line.
fn closer_after_flat_items(text: &str, start: usize, indent: usize, read: &mut usize) -> Option<usize> {
    for (at, line) in lines_from(text, start) {
        *read += line.len();
        match split_indent(line) {
            (_, "") => {}
            (line_indent, _) if line_indent != indent => return None,
            (_, code) if code.starts_with('}') => return (indent > 0).then_some(at),
            (_, code) if code.contains(['{', '<']) && !code.contains('}') => return None,
            _ => {}
        }
    }
    None
}

/// Passes over the heredoc or comment that `code` opens, if it is ever closed. `next` starts the next line.
fn end_of_verbatim_lines(text: &str, next: usize, code: &str, read: &mut usize) -> usize {
    let heredoc = code.rsplit_once("<<").map(|(_, name)| name.strip_prefix('-').unwrap_or(name));
    let comment =
        code.rsplit_once("/*").filter(|(before, after)| !before.contains(['"', '#']) && !after.contains("*/"));
    let last_line = match heredoc.filter(|name| crate::is_identifier(name)) {
        Some(name) => heredoc_terminator(text, next, name),
        None if comment.is_some() => text[next..].find("*/").map(|length| next + length),
        None => return next,
    };
    *read += if last_line.is_none() { text.len() - next } else { 0 };
    last_line.map_or(next, |at| at + line_at(text, at).len())
}

/// Whether a line looks like the start of an argument, an object item or a block.
fn starts_item(code: &str) -> bool {
    let quoted_key = || Some(code.strip_prefix('"')?.find('"')? + 2);
    let key = quoted_key().unwrap_or_else(|| identifier_length(code));
    let after = code[key..].trim_start();
    let assigns = after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
    key > 0 && (assigns || is_block_header(code))
}

fn is_block_header(code: &str) -> bool {
    let (kind, after) = code.split_at(identifier_length(code));
    let is_label = |word: &str| crate::is_identifier(word.trim_matches('"'));
    !matches!(kind, "" | "for" | "if" | "in")
        && after.split_once('{').is_some_and(|(labels, _)| labels.split_whitespace().all(is_label))
}

/// Whether `rest` starts with the header of a block that belongs at the top of a file.
pub(crate) fn starts_top_level_block(rest: &str) -> bool {
    schema::is_top_level_block(&rest[..identifier_length(rest)]) && is_block_header(line_at(rest, 0))
}

/// The name of the heredoc that `rest` opens, and the length of the opening line.
pub(crate) fn heredoc_opener(rest: &str) -> Option<(&str, usize)> {
    let named = rest.strip_prefix("<<-").or_else(|| rest.strip_prefix("<<"))?;
    let (name, after) = named.split_at(identifier_length(named));
    let content = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"))?;
    (!name.is_empty()).then_some((name, rest.len() - content.len()))
}

/// The start of the first line from `start` on that holds only `name`.
pub(crate) fn heredoc_terminator(text: &str, start: usize, name: &str) -> Option<usize> {
    lines_from(text, start).find(|(_, line)| line.trim() == name).map(|(at, _)| at)
}

/// Where the content of a `${` or `%{` that does not parse ends.
pub(crate) struct MarkerEnd {
    pub length: usize,
    /// A `}` or `~}` follows.
    pub closed: bool,
    pub read: usize,
}

/// `rest` starts after the opening brace. Without a closer, the content ends with its line or string.
pub(crate) fn marker_end(rest: &str, in_quotes: bool) -> MarkerEnd {
    let bytes = rest.as_bytes();
    let closed_at = |at: usize| {
        let length = at - usize::from(rest[..at].ends_with('~'));
        MarkerEnd { length, closed: true, read: at }
    };
    let mut first_line_end = None;
    let mut open = 0usize;
    let mut at = 0;
    while at < bytes.len() {
        let before = || rest[..at].trim_end();
        match bytes[at] {
            b'{' => open += 1,
            b'}' if open > 0 => open -= 1,
            b'}' if first_line_end.is_none() => return closed_at(at),
            b'}' if before().trim_end_matches(['~', ' ']).ends_with([')', ']', '}']) => return closed_at(at),
            b'}' => break,
            b'"' => {
                let opens = before().is_empty() || before().ends_with(|last| "([{,=?:!&|".contains(last));
                match opens.then(|| string_length(&bytes[at..])).flatten() {
                    Some(length) => at += length - 1,
                    None if in_quotes => break,
                    None => {}
                }
            }
            b'\n' if first_line_end.is_none() => {
                first_line_end = Some(at - usize::from(rest[..at].ends_with('\r')));
                if !before().is_empty() && !before().ends_with(['(', '[', '{', ',', ':', '?']) {
                    break;
                }
            }
            _ => {}
        }
        at += 1;
    }
    MarkerEnd { length: first_line_end.unwrap_or(at), closed: false, read: at }
}

/// The length of the quoted string that `bytes` starts with, if it ends on its line.
fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
