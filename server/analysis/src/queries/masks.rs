//! Secrets where they are written. A literal carries no mark until it reaches a sensitive variable, argument or
//! output, so it is known by its origin.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem;
use tfeach_eval::{Cancel, Event, Frame, Item, Module, Pass, Run, Workspace};
use tfeach_syntax::{FileId, Span};
use tfeach_values::{Marks, Value};

use super::symbols::is_template;
use crate::analysis::Analysis;
use crate::secret_names::is_named_secret;
use crate::secrets::{Origins, is_secret};
use crate::unit::Unit;

#[derive(Default)]
pub(super) struct Masks {
    /// Absent where nothing is masked.
    workspace: Option<Arc<Workspace>>,
    spans: BTreeSet<Span>,
    /// The question is about a template whose rendering is secret, so whatever it reads may be the secret.
    pub is_in_secret_template: bool,
}

impl Masks {
    /// Checks the whole workspace, for text that outlives the request.
    pub fn complete(analysis: &Analysis) -> Masks {
        Masks::of(analysis, analysis.secrets().origins().collect())
    }

    /// Adds to `known` what earlier checks found, and what these modules show by themselves.
    pub fn at_hand(analysis: &Analysis, homes: &[Arc<Module>], known: Origins, cancel: &Cancel) -> Masks {
        let mut spans = BTreeSet::new();
        let mut unchecked: Vec<&Arc<Module>> = homes.iter().collect();
        analysis.each_outcome(|outcome, is_current| {
            spans.extend(&outcome.secrets);
            if let (Unit::Open(module), true) = (&outcome.unit, is_current) {
                unchecked.retain(|home| home.directory != module.directory);
            }
        });
        let known = RefCell::new(known);
        let observer = |event: &Event, _: &Frame| known.borrow_mut().observe(event);
        for home in unchecked {
            let (workspace, words) = (analysis.workspace(), telling_words(home));
            let wanted = |module: &Module, item: Item| {
                words.iter().any(|word| module.touches(item, *word)) || has_secret_argument(workspace, module, item)
            };
            Run::new(workspace, Pass::Open(home.clone()), &observer, cancel).evaluate_some(&|_| false, &wanted);
        }
        spans.extend(known.take().into_spans());
        Masks::of(analysis, spans)
    }

    fn of(analysis: &Analysis, spans: BTreeSet<Span>) -> Masks {
        Masks { workspace: Some(analysis.shared_workspace()), spans, is_in_secret_template: false }
    }

    /// The masks for a question about a place in this file.
    pub fn seen_from(self, analysis: &Analysis, file: FileId) -> Masks {
        let is_template = analysis.workspace().source(file).is_ok_and(|source| is_template(&source));
        let is_in_secret_template = is_template && self.starting_in(file, 0, u32::MAX).next().is_some();
        Masks { is_in_secret_template, ..self }
    }

    /// Whether the span is part of the code that makes a secret.
    pub fn covers(&self, span: Span) -> bool {
        self.starting_in(span.file, 0, span.start).any(|secret| secret.contains(span))
    }

    /// The value with a mark on each part that is secret somewhere.
    pub fn apply(&self, value: &Value) -> Value {
        if !value.is_known() || value.is_null() {
            return value.clone();
        }
        let mut pieces = value.as_text().into_iter().flat_map(|text| &text.pieces);
        if self.is_in_secret_template && value.depth() == 0
            || self.is_secret(value.origin())
            || value.as_str().is_some() && self.has_secret_name(value.origin())
            || pieces.any(|piece| self.is_secret(piece.source) || piece.literal && self.has_secret(piece.source))
        {
            return value.clone().marked(Marks::MASKED);
        }
        value.map_parts(|part| self.apply(part))
    }

    /// Whether a secret was written just there, or the whole file is one.
    fn is_secret(&self, origin: Span) -> bool {
        self.spans.contains(&origin) || self.starting_in(origin.file, 0, 0).any(|whole| whole.contains(origin))
    }

    fn has_secret_name(&self, origin: Span) -> bool {
        let source = self.workspace.as_ref().and_then(|workspace| workspace.source(origin.file).ok());
        source.is_some_and(|source| is_named_secret(&source, origin))
    }

    /// Whether a secret was decoded from some of this text.
    fn has_secret(&self, text: Span) -> bool {
        self.starting_in(text.file, text.start, text.end.max(text.start)).any(|secret| text.contains(*secret))
    }

    fn starting_in(&self, file: FileId, first: u32, last: u32) -> impl Iterator<Item = &Span> {
        self.spans.range(Span { file, start: first, end: 0 }..=Span { file, start: last, end: u32::MAX })
    }
}

/// Where the module's text may make a secret: by a flag, by `sensitive()`, or in a template that calls it.
fn telling_words(module: &Module) -> Vec<Span> {
    let mut places = Vec::new();
    for word in ["sensitive", "ephemeral", "templatefile", "templatestring"] {
        let finder = memmem::Finder::new(word);
        for source in &module.sources {
            places.extend(finder.find_iter(source.text.as_bytes()).map(|at| Span::new(source.id, at, at + word.len())));
        }
    }
    places
}

/// Whether a provider or a called module may take one of the item's arguments as a secret.
fn has_secret_argument(workspace: &Workspace, module: &Module, item: Item) -> bool {
    match item {
        Item::Resource(position) => module.schema(&module.resources[position]).is_some(),
        Item::Call(position) => {
            module.calls[position].directory.is_none_or(|it| workspace.module(it).variables.values().any(is_secret))
        }
        Item::Other(_) => true,
        Item::Variable(_) | Item::Local(_) | Item::Output(_) => false,
    }
}
