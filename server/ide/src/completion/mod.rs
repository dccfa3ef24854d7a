//! What may be typed at the cursor.

mod members;
mod missing;
mod offers;
mod scope;
mod snippets;

use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type, or what a snippet does.
    pub detail: String,
    /// Some of the values that it has, on one short line.
    pub value: Option<String>,
    /// Its span holds the cursor and lies on one line.
    pub edit: Edit,
    /// What the text from the start of the edit is matched against.
    pub filter: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Attribute,
    Key,
    /// An iterator, a loop variable or a template's name.
    Name,
    /// An attribute or a variable that is not set yet.
    Entry,
    /// The edit's text has tab stops, written as LSP writes them.
    Snippet,
}

/// The place being typed at.
pub(crate) struct Cursor<'a> {
    analysis: &'a Analysis,
    cancel: &'a Cancel,
    source: &'a Source,
    offset: usize,
    /// The name that the cursor is in or next to. It may be empty.
    word: Span,
    /// What earlier checks found to be secret, and the same with what the module shows now.
    secrets: [OnceCell<Secrets>; 2],
}

/// The best come first. `at` is an empty span.
pub fn complete(analysis: &Analysis, at: Span, with_snippets: bool, cancel: &Cancel) -> Vec<Completion> {
    let Ok(source) = analysis.workspace().source(at.file) else { return Vec::new() };
    let offset = at.start as usize;
    let Some((before, after)) = source.text.split_at_checked(offset) else { return Vec::new() };
    // A name cannot start with a digit or a minus sign.
    let typed = before[before.trim_end_matches(continues_name).len()..].trim_start_matches('-');
    let word =
        Span::new(at.file, offset - typed.len(), source.text.len() - after.trim_start_matches(continues_name).len());
    let cursor = Cursor { analysis, cancel, source: &source, offset, word, secrets: Default::default() };
    if cursor.is_in_comment() { Vec::new() } else { cursor.completions(with_snippets) }
}

fn is_written_in(value: &Value, source: &Source) -> bool {
    value.is_known() && (value.origin().file == source.id || value.parts().any(|part| is_written_in(part, source)))
}

fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-' || !c.is_ascii() && is_identifier(&format!("_{c}"))
}

impl Cursor<'_> {
    fn completions(&self, with_snippets: bool) -> Vec<Completion> {
        if let Some(entries) = missing::entries(self) {
            return entries;
        }
        if self.source.kind() == Some(FileKind::Values) {
            return Vec::new();
        }
        if self.before_word().ends_with('.')
            && let Some(attributes) = members::attributes(self)
        {
            return attributes;
        }
        let mut found = members::keys(self).unwrap_or_default();
        let scope = scope::at_cursor(self);
        found.extend(scope.iter().flat_map(|scope| scope.completions(self)));
        if with_snippets && !self.source.is_json() {
            found.extend(snippets::at(self, scope));
        }
        found
    }

    /// The value with a mark on each part that becomes a secret elsewhere.
    fn masked(&self, value: &Value) -> Value {
        if !value.is_known() {
            return value.clone();
        }
        // The edit has moved whatever is written in this file, so what was found before does not cover that.
        let is_moved = is_written_in(value, self.source);
        let secrets = self.secrets[usize::from(is_moved)].get_or_init(|| {
            let homes = Vec::from_iter(is_moved.then(|| self.analysis.home(self.source.id)).flatten());
            Secrets::at_hand(self.analysis, &homes, Default::default(), self.cancel).seen_from(self.source.id)
        });
        secrets.mask(value)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.source.id, start, end)
    }

    fn line_before(&self, offset: usize) -> &str {
        self.source.text[..offset].rsplit(['\n', '\r']).next().unwrap_or_default().trim_start_matches('\u{feff}')
    }

    fn line_after(&self, offset: usize) -> &str {
        self.source.text[offset..].split(['\n', '\r']).next().unwrap_or_default()
    }

    /// The line up to the word.
    fn before_word(&self) -> &str {
        self.line_before(self.word.start as usize)
    }

    /// The line from the word on.
    fn after_word(&self) -> &str {
        self.line_after(self.word.end as usize)
    }

    fn is_in_template_file(&self) -> bool {
        !self.source.has_body()
    }

    fn is_in_comment(&self) -> bool {
        let (line, before) = (self.line_before(self.offset), &self.source.text[..self.offset]);
        // Finding the comments takes another parse, so the text has to suggest one first.
        let may_be = line.contains('#') || line.contains("//") || before.rfind("/*") > before.rfind("*/");
        let holds = |comment: &Span| {
            let is_closed =
                self.source.slice(*comment).starts_with("/*") && self.source.slice(*comment).ends_with("*/");
            (comment.start as usize) < self.offset && self.offset + usize::from(is_closed) <= comment.end as usize
        };
        may_be
            && !self.is_in_template_file()
            && !self.source.is_json()
            && tfeach_syntax::comments(self.source.id, &self.source.text).iter().any(holds)
    }
}
