//! What may be typed at the cursor.

mod members;
mod missing;
mod offers;
mod references;
mod scope;
mod snippets;
mod structure;

pub(crate) use offers::label;
use tfeach_eval::language::Takes;

use crate::prelude::*;

/// No more locals are evaluated past this many steps.
const MAX_STEPS: u64 = 5_000;

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type, or what a snippet does.
    pub detail: String,
    /// Some of the values that it has, on one short line, or its description.
    pub value: Option<String>,
    /// Its span holds the cursor and lies on one line.
    pub edit: Edit,
    /// What the text from the start of the edit is matched against.
    pub filter: String,
    /// The edit's text has tab stops, written as LSP writes them.
    pub has_tab_stops: bool,
}

/// What is offered beside the attributes, keys and names of loops.
#[derive(Clone, Copy)]
pub struct CompletionScope {
    pub snippets: bool,
    /// What any Terraform language server offers: blocks, arguments, references and functions.
    pub everyday: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Attribute,
    Key,
    /// A reference, an iterator, a loop variable or a template's name.
    Name,
    /// An argument, an attribute or a variable that is not set yet.
    Entry,
    Block,
    /// Also a provider. Only those that fit what is typed so far are offered.
    ResourceType,
    Function,
    Keyword,
    Snippet,
}

/// The place being typed at.
pub(crate) struct Cursor<'a> {
    analysis: &'a Analysis,
    cancel: &'a Cancel,
    source: &'a Source,
    scope: CompletionScope,
    offset: usize,
    /// The name that the cursor is in or next to. It may be empty.
    word: Span,
    /// What earlier checks found to be secret, and the same with what the module shows now.
    secrets: [OnceCell<Secrets>; 2],
}

/// The best come first. `at` is an empty span.
pub fn complete(analysis: &Analysis, at: Span, scope: CompletionScope, cancel: &Cancel) -> Vec<Completion> {
    let Ok(source) = analysis.workspace().source(at.file) else { return Vec::new() };
    let offset = at.start as usize;
    let Some((before, after)) = source.text.split_at_checked(offset) else { return Vec::new() };
    // A name cannot start with a digit or a minus sign.
    let typed = before[before.trim_end_matches(continues_name).len()..].trim_start_matches('-');
    let word =
        Span::new(at.file, offset - typed.len(), source.text.len() - after.trim_start_matches(continues_name).len());
    let cursor = Cursor { analysis, cancel, source: &source, scope, offset, word, secrets: Default::default() };
    if cursor.is_in_comment() { Vec::new() } else { cursor.completions() }
}

/// Whether `name` has the letters of `typed` in that order, which is how editors match.
pub(crate) fn has_letters_of(name: &str, typed: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

fn is_written_in(value: &Value, source: &Source) -> bool {
    value.is_known() && (value.origin().file == source.id || value.parts().any(|part| is_written_in(part, source)))
}

fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-' || !c.is_ascii() && is_identifier(&format!("_{c}"))
}

impl Cursor<'_> {
    fn completions(&self) -> Vec<Completion> {
        if let Some(found) = missing::entries(self).or_else(|| structure::labels(self)) {
            return found;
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
        let start = scope::expression_at(self);
        let evaluated = start.as_ref().filter(|(_, around)| references::takes(around) == Takes::Expression);
        let scope = evaluated.map(|(expr, _)| scope::Scope::around(self, expr, None));
        found.extend(scope.iter().flat_map(|scope| scope.completions(self)));
        // A file that nothing renders may be no template at all.
        let is_code = self.source.kind().is_some() || !found.is_empty();
        match &start {
            Some((_, around)) if self.scope.everyday && is_code => found.extend(references::at_start(self, around)),
            Some(_) => {}
            None => found.extend(structure::names(self).unwrap_or_default()),
        }
        if self.scope.snippets && !self.source.is_json() {
            found.extend(snippets::at(self, scope));
        }
        found
    }

    /// The module to offer blocks, arguments and references from, unless those are left to another server.
    fn home(&self) -> Option<Arc<Module>> {
        let is_wanted = self.scope.everyday && self.source.kind() == Some(FileKind::Config) && !self.source.is_json();
        if is_wanted { self.analysis.home(self.source.id) } else { None }
    }

    /// Puts `name` in the place of the word.
    fn word_completion(&self, name: &str, kind: CompletionKind, detail: &str) -> Completion {
        let edit = Edit::replace(self.word, name);
        Completion {
            label: name.into(),
            kind,
            detail: detail.into(),
            value: None,
            edit,
            filter: name.into(),
            has_tab_stops: false,
        }
    }

    /// The first locals of a module by their addresses, with no inputs. The one that is being typed is left out.
    fn locals(&self, home: &Arc<Module>) -> Vec<(Str, Value)> {
        let values = RefCell::new(Vec::new());
        self.analysis.probe_module(home, Span::NONE, self.cancel).run(Pass::Open(home.clone()), &|_, _| {}, &|frame| {
            let others = home.locals.values().enumerate().filter(|(_, it)| !it.attribute().span().touches(self.word));
            for (position, _) in others.take_while(|_| frame.steps() < MAX_STEPS) {
                let item = Item::Local(position);
                values.borrow_mut().push((home.address(item), frame.value_of(item)));
            }
        });
        values.take()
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

    /// The word up to the cursor.
    fn typed(&self) -> &str {
        &self.source.text[self.word.start as usize..self.offset]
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
