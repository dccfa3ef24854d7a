//! Text that is written under a name such as `password`.
//!
//! Evaluation learns of a secret only when it arrives, unchanged, at something sensitive. A fault on the way, a typo
//! or a function keeps it from arriving, and those are just the times when its line would be shown.

use std::ops::Range;

use tfeach_eval::Source;
use tfeach_eval::paths::FileKind;
use tfeach_syntax::Span;

/// How such a name ends, in lower case and without `_` or `-`.
const ENDINGS: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "privatekey",
    "secretkey",
    "secretaccesskey",
    "apikey",
    "secretstring",
    "secretvalue",
];
/// Too short to count inside another word.
const LAST_WORDS: [&str; 3] = ["pw", "pwd", "pass"];
/// A value is taken to end with its line, or after this many bytes.
const LONGEST_VALUE: usize = 4_096;

pub(crate) fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().rev().filter(|it| !matches!(it, b'_' | b'-')).map(|it| it.to_ascii_lowercase());
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name);
    ENDINGS.iter().any(|ending| letters().take(ending.len()).eq(ending.bytes().rev()))
        || LAST_WORDS.iter().any(|word| last_word.eq_ignore_ascii_case(word))
        || last_word.len() > 6 && tfeach_eval::spelling::nearest(last_word, ["password"]).is_some()
}

/// The values whose `=` or `:` lies in this range. It goes by the text, so that it also works where nothing parses.
pub(crate) fn named_in(source: &Source, range: Range<usize>) -> impl Iterator<Item = Span> {
    let text = source.text.as_str();
    let needs_quotes = source.is_json() || matches!(source.kind(), Some(FileKind::Config | FileKind::Values));
    let separators = memchr::memchr2_iter(b'=', b':', text.as_bytes().get(range.clone()).unwrap_or_default());
    separators.map(move |offset| range.start + offset).filter_map(move |at| {
        let before = text[..at].trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'']);
        let name = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-')).len()..];
        let rest = is_secret_name(name).then(|| text[at + 1..].trim_start_matches([' ', '\t']))?;
        let line = rest[..rest.floor_char_boundary(LONGEST_VALUE)].lines().next()?;
        let value = match line.strip_prefix('"') {
            Some(inside) => &line[..closing_quote(inside).map_or(line.len(), |end| end + 2)],
            None if needs_quotes => return None,
            None => line.trim_end(),
        };
        // In `a ? var.password : "none"` and `"arn:aws:secret:x"`, what stands before the colon is no key.
        let is_key = !before[..before.len() - name.len()].ends_with(['.', ':']);
        let is_literal = value.trim_start_matches('"').starts_with(|c| !"\"$[{#=".contains(c));
        let start = text.len() - rest.len();
        (is_key && is_literal && !matches!(value, "true" | "false" | "null"))
            .then(|| Span::new(source.id, start, start + value.len()))
    })
}

/// Whether a string with this origin is such a value. In a data file an origin starts at the key.
pub(crate) fn is_named_secret(source: &Source, origin: Span) -> bool {
    let (start, end) = (origin.start as usize, origin.end as usize);
    let separator = source.text.get(..start).map_or(start, |before| before.trim_end_matches([' ', '\t']).len());
    let mut found = named_in(source, separator.saturating_sub(1)..end.min(start + LONGEST_VALUE));
    found.any(|value| value.start >= origin.start && value.end >= origin.end)
}

fn closing_quote(inside: &str) -> Option<usize> {
    memchr::memchr_iter(b'"', inside.as_bytes()).find(|at| !inside[..*at].ends_with('\\'))
}
