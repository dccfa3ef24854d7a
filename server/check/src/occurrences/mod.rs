//! Every place where a name is written. References, highlights and rename all ask here.

mod attributes;
mod declared;
mod flow;
mod scoped;
mod templates;

pub use self::attributes::{Opaque, key_in_data, written_key};
pub use self::declared::step_naming;
pub use self::flow::{Reader, readers_in_other_roots, readers_of_part};
pub use self::scoped::{Occurrence, occurrences, without_quotes};
pub use self::templates::{Passed, PassedPart, bound_name_at, keys_in, rendered_by};
use crate::prelude::*;
use crate::probe::Effort;

pub type Declaration = (Arc<Module>, Item);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    /// An iterator, a loop variable or a template's name.
    Bound,
    /// A variable, a local, a resource, a module call or an output.
    Declared,
    /// An attribute of an object type.
    Attribute,
}

pub struct Symbol {
    pub kind: Named,
    pub name: Str,
    /// The occurrence that was asked about. Like all the others, it has no quotes.
    pub span: Span,
    /// In order of path and place, as are the uses.
    pub declarations: Vec<Span>,
    pub uses: Vec<Span>,
    /// In `moved` and `removed` blocks, which tell of the past and so keep an old name.
    pub history: Vec<Span>,
    /// Values that give the attribute, with no key that could be found.
    pub untraced: Vec<Span>,
    /// Values that may give an optional attribute, and whose shape only the inputs tell.
    pub opaque: Vec<Opaque>,
    /// Whether it is an attribute that a value may leave out.
    pub is_optional: bool,
    /// What declares it, or has it in its type. There are several where one file serves several modules.
    pub items: Vec<Declaration>,
    /// For a template's name: the templates that read it and the calls that render them.
    pub templates: Vec<FileId>,
    pub calls: Vec<Passed>,
}

/// The name at an empty span, with all its occurrences.
pub fn symbol_at(analysis: &Analysis, at: Span, effort: Effort, cancel: &Cancel) -> Option<Symbol> {
    search(analysis, at, effort, None, cancel)
}

/// The same, but it may lack occurrences in other files, which spares evaluating them.
pub fn symbol_in_file(analysis: &Analysis, at: Span, cancel: &Cancel) -> Option<Symbol> {
    search(analysis, at, Effort::Quick, Some(at.file), cancel)
}

fn search(analysis: &Analysis, at: Span, effort: Effort, only: Option<FileId>, cancel: &Cancel) -> Option<Symbol> {
    if let Some(symbol) = bound_name_at(analysis, at, effort, cancel) {
        return Some(symbol);
    }
    let source = analysis.workspace().source(at.file).ok()?;
    let span = name_at(&source, at)?;
    let search = Search { analysis, name: source.slice(span).into(), effort, only, cancel };
    let mut symbol = search.declared_at(&source, span).or_else(|| search.attribute_at(&source, span))?;
    symbol.span = span;
    symbol.sort();
    Some(symbol)
}

struct Search<'a> {
    analysis: &'a Analysis,
    name: Str,
    effort: Effort,
    /// The one file whose readers matter.
    only: Option<FileId>,
    cancel: &'a Cancel,
}

impl Search<'_> {
    /// The places that read the name from such an object, as these declarations give it.
    fn readers(&self, holders: &[Declaration], is_ours: &dyn Fn(&Reader, &Value) -> bool) -> Vec<Span> {
        let mut readers = readers_of_part(self.analysis, holders, &self.name, self.cancel);
        readers.retain(|it| self.only.is_none_or(|file| file == it.span.file));
        readers
            .retain(|it| it.reads(self.analysis, self.effort, self.cancel, &|value| is_ours(it, value)) == Some(true));
        readers.iter().map(|it| it.span).collect()
    }
}

/// The word at a place. Any part of a block's header, or of a reference such as `var.a`, stands for its name.
fn name_at(source: &Source, at: Span) -> Option<Span> {
    if source.has_body() {
        let around = source.around(at);
        if let Some(block) = around.blocks.last().filter(|block| source.is_native() && block.header().contains(at)) {
            return Some(without_quotes(source, block.labels.last()?.span));
        }
        let is_prefix = |expr: &&&Expr| {
            let is_in_base = expr.base().is_some_and(|base| base.span.contains(at));
            is_in_base && Target::of(expr).is_some() && source.kind() != Some(FileKind::Terragrunt)
        };
        if let Some(reference) = around.expressions.iter().rfind(is_prefix) {
            return Some(reference.as_attr()?.name.span);
        }
    }
    let (before, after) = source.text.split_at_checked(at.start as usize)?;
    let start = before.trim_end_matches(is_in_name).len();
    let end = source.text.len() - after.trim_start_matches(is_in_name).len();
    (start < end).then(|| Span::new(source.id, start, end))
}

pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

impl Symbol {
    fn new(kind: Named, name: &Str, span: Span) -> Symbol {
        let (declarations, uses, history, untraced, opaque, items, templates, calls) = Default::default();
        let (name, is_optional) = (name.clone(), false);
        Symbol { kind, name, span, declarations, uses, history, untraced, opaque, is_optional, items, templates, calls }
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.declarations.iter().chain(&self.uses).chain(&self.history).copied()
    }

    fn overlaps(&self, other: &Symbol) -> bool {
        let own: FxHashSet<Span> = self.spans().collect();
        other.spans().any(|span| own.contains(&span))
    }

    fn absorb(&mut self, other: Symbol) {
        self.declarations.extend(other.declarations);
        self.uses.extend(other.uses);
        self.history.extend(other.history);
        self.untraced.extend(other.untraced);
        self.opaque.extend(other.opaque);
        self.is_optional |= other.is_optional;
        self.items.extend(other.items);
    }

    /// Takes in those of `others` that share an occurrence with it, directly or not, and leaves the rest.
    fn absorb_overlapping(&mut self, others: &mut Vec<Symbol>) -> bool {
        let count = others.len();
        while let Some(position) = others.iter().position(|other| self.overlaps(other)) {
            self.absorb(others.swap_remove(position));
        }
        others.len() < count
    }

    fn sort(&mut self) {
        for spans in [&mut self.declarations, &mut self.uses, &mut self.history] {
            spans.sort_by_cached_key(|span| (path_of(span.file), span.start));
            spans.dedup();
        }
        self.uses.retain(|span| !self.declarations.contains(span));
    }
}
