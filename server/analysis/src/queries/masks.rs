//! Secrets where they are written. A literal carries no mark until it reaches a sensitive variable, argument or
//! output, so it is known by its origin.

use std::cell::RefCell;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashSet;
use tfeach_eval::{Cancel, Event, Frame, Item, Module, Pass, Run, Workspace};
use tfeach_syntax::Span;
use tfeach_values::{Marks, Value};

use crate::analysis::Analysis;
use crate::secrets::{Origins, is_secret};
use crate::unit::Unit;

#[derive(Default)]
pub(super) struct Masks(FxHashSet<Span>);

impl Masks {
    /// Checks the whole workspace, for text that outlives the request.
    pub fn complete(analysis: &Analysis) -> Masks {
        Masks(analysis.secrets().origins().collect())
    }

    /// Adds to `known` what earlier checks found, and what these modules show by themselves.
    pub fn at_hand(analysis: &Analysis, homes: &[Arc<Module>], mut known: Origins, cancel: &Cancel) -> Masks {
        let mut unchecked: Vec<&Arc<Module>> = homes.iter().collect();
        analysis.each_outcome(|outcome, is_current| {
            known.spans.extend(&outcome.secrets);
            if let (Unit::Open(module), true) = (&outcome.unit, is_current) {
                unchecked.retain(|home| home.directory != module.directory);
            }
        });
        let known = RefCell::new(known);
        let observer = |event: &Event, _: &Frame| {
            if let Event::Concealed(value) = event {
                known.borrow_mut().add(value);
            }
        };
        for home in unchecked {
            let (workspace, words) = (analysis.workspace(), telling_words(home));
            let wanted = |module: &Module, item: Item| {
                words.iter().any(|word| module.touches(item, *word)) || has_secret_argument(workspace, module, item)
            };
            Run::new(workspace, Pass::Open(home.clone()), &observer, cancel).evaluate_some(&|_| false, &wanted);
        }
        Masks(known.take().spans)
    }

    /// Whether the span is part of the code that makes a secret.
    pub fn covers(&self, span: Span) -> bool {
        self.0.iter().any(|secret| secret.contains(span))
    }

    /// The value with a mark on each part that is secret somewhere.
    pub fn apply(&self, value: &Value) -> Value {
        if self.0.is_empty() || !value.is_known() || value.is_null() {
            return value.clone();
        }
        let pieces = value.as_text().into_iter().flat_map(|text| &text.pieces).map(|piece| piece.source);
        if pieces.chain([value.origin()]).any(|origin| self.0.contains(&origin)) {
            return value.clone().marked(Marks::MASKED);
        }
        value.map_parts(|part| self.apply(part))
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
