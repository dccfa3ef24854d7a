//! Text that is written under a name such as `password`.
//!
//! Evaluation learns of a secret only when it arrives at something sensitive. A fault on the way or a typo
//! keeps it from arriving, and those are just the times when its line would be shown.

use std::ops::Range;

use crate::prelude::*;

/// A value is taken to end after this many bytes at the latest.
const LONGEST_VALUE: usize = 8_192;

/// How the first line of a private key ends, in PEM and in OpenSSH's format.
const PRIVATE_KEY: &str = "PRIVATE KEY-----";

/// Whether this is text under a secret's name.
pub(super) fn is_secret_entry(name: &str, value: &Value) -> bool {
    match value.as_str() {
        Some(text) => !text.is_empty() && words::is_secret(name) && !names_a_secret(name, text),
        // A list of `secrets` more often holds their names.
        None => {
            value.kind().is_collection()
                && name.strip_suffix('s').is_some_and(|it| words::is_secret(it) && !it.ends_with("secret"))
        }
    }
}

/// Whether the text is secret by its form: a private key, or a URL with a password.
pub(super) fn has_secret_form(text: &str) -> bool {
    let user = text.split_once("://").and_then(|(_, rest)| rest.split(['/', ' ', '\n']).next()?.split_once('@'));
    text.contains(PRIVATE_KEY) || user.is_some_and(|(user, _)| user.contains(':'))
}

/// A bare `secret` that is given a plain word names a secret that is kept elsewhere.
fn names_a_secret(name: &str, text: &str) -> bool {
    name == "secret" && text.trim_matches('"').bytes().all(|it| it.is_ascii_lowercase() || matches!(it, b'-' | b'_'))
}

/// Each private key in the text.
pub(super) fn private_keys(source: &Source) -> Vec<Span> {
    let ends: Vec<usize> = source.text.match_indices(PRIVATE_KEY).map(|(at, _)| at).collect();
    ends.chunks(2).map(|it| Span::new(source.id, it[0], it.get(1).copied().unwrap_or(it[0]))).collect()
}

/// The values whose `=` or `:` lies in this range. It goes by the text, so that it also works where nothing parses.
pub(crate) fn named_in(source: &Source, range: Range<usize>) -> impl Iterator<Item = Span> {
    let text = source.text.as_str();
    let is_code = source.is_json() || source.has_body();
    let separators = memchr::memchr2_iter(b'=', b':', text.as_bytes().get(range.clone()).unwrap_or_default());
    separators.map(move |offset| range.start + offset).filter_map(move |at| {
        let before = text[..at].trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'']);
        let lead = before.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
        // In `a ? "secret" : "none"`, `a ? var.password : "none"` and `"arn:aws:secret:x"`, it is no key.
        let is_key = || !lead.ends_with(['.', ':']) && !lead.trim_end_matches(['"', ' ']).ends_with('?');
        let rest = (words::is_secret(&before[lead.len()..]) && is_key())
            .then(|| text[at + 1..].trim_start_matches([' ', '\t']))?;
        let value = literal(&rest[..rest.floor_char_boundary(LONGEST_VALUE)], is_code)?;
        if names_a_secret(&before[lead.len()..], value) {
            return None;
        }
        let start = text.len() - rest.len();
        Some(Span::new(source.id, start, start + value.len()))
    })
}

/// Whether a string with this origin is such a value. In a data file an origin starts at the key.
pub(crate) fn is_named_secret(source: &Source, origin: Span) -> bool {
    // What is given as text has its variable's header for an origin.
    if let Some(name) = source.slice(origin).strip_prefix("variable ") {
        return words::is_secret(name.trim_matches([' ', '"']));
    }
    let before = source.text.get(..origin.start as usize).unwrap_or_default().trim_end_matches([' ', '\t']);
    let own = || memchr::memchr2(b'=', b':', source.slice(origin).as_bytes()).map(|at| origin.start as usize + at);
    let separator = if before.ends_with(['=', ':']) { Some(before.len() - 1) } else { own() };
    separator.is_some_and(|at| named_in(source, at..at + 1).next().is_some())
}

/// The written text that `rest` starts with, unless it is empty, computed or no text.
fn literal(rest: &str, is_code: bool) -> Option<&str> {
    let line = rest.lines().next()?.trim_end();
    let value = match line.as_bytes().first()? {
        b'"' => &line[..closing_quote(&line[1..]).map_or(line.len(), |end| end + 2)],
        b'<' if is_code => {
            let marker = line.trim_start_matches(['<', '-']);
            &rest[..rest[line.len()..].find(marker).map_or(rest.len(), |at| line.len() + at)]
        }
        _ if is_code => return None,
        b'|' | b'>' => {
            let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
            let depth = indentation(rest.lines().nth(1)?).max(1);
            let is_inside = |(position, line): &(usize, &str)| *position == 0 || indentation(line) >= depth;
            rest[..rest.split_inclusive('\n').enumerate().take_while(is_inside).map(|it| it.1.len()).sum()].trim_end()
        }
        b'[' | b'{' | b'#' | b'=' => return None,
        _ => line,
    };
    (!value.contains("${") && !matches!(value, "\"\"" | "true" | "false" | "null")).then_some(value)
}

fn closing_quote(inside: &str) -> Option<usize> {
    memchr::memchr_iter(b'"', inside.as_bytes()).find(|at| !inside[..*at].ends_with('\\'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_several_lines_is_taken_whole() {
        assert_eq!(literal("|\n  a\n  b\nhost: c\n", false), Some("|\n  a\n  b"));
        assert_eq!(literal("<<-END\n  a\nEND\nhost = 1\n", true), Some("<<-END\n  a\n"));
        assert_eq!(literal("\"a\\\"b\", host = \"c\"", true), Some("\"a\\\"b\""));
        assert_eq!(literal("var.password", true), None);
    }
}
