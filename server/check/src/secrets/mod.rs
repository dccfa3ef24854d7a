//! The one index of what is secret.
//!
//! A literal carries no mark until it reaches a sensitive variable, argument or output, so it is known by its origin:
//! the place where it was written. Text under a name such as `password` counts too.

pub(crate) mod given;
mod lines;
mod messages;
mod named;
mod origins;

use self::named::{has_secret_form, is_named_secret, is_secret_entry};
use crate::prelude::*;

pub use self::given::hide_unwritten;
pub(crate) use self::lines::SecretLines;
pub use self::lines::given_in;
pub use self::origins::Origins;

/// Until the first check is done, this many of a root's scenarios are searched for secrets.
const EARLY_SCENARIOS: usize = 16;

pub struct Secrets {
    workspace: Arc<Workspace>,
    origins: Vec<Span>,
    /// The same for each file that has been asked about, in order.
    by_file: Cache<FileId, Arc<[Span]>>,
    /// The question is about a template whose rendering is secret, so whatever it reads may be the secret.
    pub is_in_secret_template: bool,
}

impl Secrets {
    pub fn of(analysis: &Analysis, origins: Vec<Span>) -> Secrets {
        Secrets {
            workspace: analysis.shared_workspace(),
            origins,
            by_file: Cache::default(),
            is_in_secret_template: false,
        }
    }

    /// Checks the whole workspace, for text that outlives the request.
    pub fn complete(analysis: &Analysis) -> Secrets {
        let outcomes = analysis.all_outcomes(&Cancel::default()).unwrap_or_default();
        Secrets::of(analysis, outcomes.iter().flat_map(|outcome| outcome.secrets.iter().copied()).collect())
    }

    /// Adds to `known` what earlier checks found, and what these modules show by themselves.
    pub fn at_hand(analysis: &Analysis, homes: &[Arc<Module>], known: Origins, cancel: &Cancel) -> Secrets {
        let mut origins = Vec::new();
        let mut unchecked: Vec<&Arc<Module>> = homes.iter().collect();
        analysis.each_outcome(|outcome, is_current| {
            origins.extend(&outcome.secrets);
            if let (Unit::Open(module), true) = (&outcome.unit, is_current && analysis.has_been_checked()) {
                unchecked.retain(|home| home.directory != module.directory);
            }
        });
        let known = RefCell::new(known);
        for home in unchecked {
            let workspace = analysis.workspace();
            let wanted = |module: &Module, item: Item| {
                has_secret_argument(workspace, module, item) || has_telling_word(workspace, module, item)
            };
            let observe = |event: &Event, _: &Frame| known.borrow_mut().observe(event);
            // Until the first check is done, nothing else knows which inputs reach those places.
            let scenarios = analysis
                .layout()
                .scenarios
                .iter()
                .filter(|it| it.root == home.directory && !analysis.has_been_checked());
            let passes = scenarios.take(EARLY_SCENARIOS).map(|it| Pass::Scenario(it.clone()));
            for pass in passes.chain((!home.is_copy).then(|| Pass::Open(home.clone()))) {
                analysis
                    .probe_module(home, Span::NONE, cancel)
                    .run(pass, &observe, &|frame| frame.evaluate_items(&wanted));
            }
        }
        origins.extend(known.take().into_spans());
        Secrets::of(analysis, origins)
    }

    /// The index for a question about a place in this file.
    pub fn seen_from(self, file: FileId) -> Secrets {
        let is_template = self.workspace.source(file).is_ok_and(|source| !source.has_body());
        Secrets {
            is_in_secret_template: is_template && self.in_file(file).iter().any(|it| !it.range().is_empty()),
            ..self
        }
    }

    /// Whether the span is part of the code that makes a secret.
    pub fn covers(&self, span: Span) -> bool {
        self.in_file(span.file).iter().any(|secret| secret.contains(span))
    }

    /// The value with a mark on each part that is secret somewhere.
    pub fn mask(&self, value: &Value) -> Value {
        if !value.is_known() || value.is_null() {
            return value.clone();
        }
        let mut pieces = value.as_text().into_iter().flat_map(|text| &text.pieces);
        if self.is_in_secret_template && value.depth() == 0
            || self.is_secret(value.origin())
            || value.as_str().is_some_and(|text| has_secret_form(text) || self.has_secret_name(value.origin()))
            || pieces.any(|piece| {
                self.is_secret(piece.source)
                    || piece.literal && (self.has_secret(piece.source) || self.has_named_secret(piece.source))
            })
        {
            return value.clone().marked(Marks::MASKED);
        }
        // A field of a CSV row or of decoded text has no name beside its origin.
        let named: Vec<Span> = value
            .as_fields()
            .into_iter()
            .flat_map(|it| it.iter())
            .filter(|(name, part)| is_secret_entry(name, part))
            .map(|(_, part)| part.origin())
            .collect();
        value.map_parts(|part| {
            let is_named = (part.as_str().is_some() || part.kind().is_collection()) && named.contains(&part.origin());
            if is_named { part.clone().marked(Marks::MASKED) } else { self.mask(part) }
        })
    }

    fn in_file(&self, file: FileId) -> Arc<[Span]> {
        self.by_file.get_or(&file, || {
            let mut spans: Vec<Span> = self.origins.iter().copied().filter(|span| span.file == file).collect();
            spans.sort();
            spans.dedup();
            spans.into()
        })
    }

    /// Whether a secret was written just there, or the whole file is one.
    fn is_secret(&self, origin: Span) -> bool {
        let spans = self.in_file(origin.file);
        spans.binary_search(&origin).is_ok()
            || spans.binary_search(&origin.at_end()).is_ok()
            || spans.iter().take_while(|it| it.start == 0).any(|it| it.contains(origin))
    }

    fn has_secret_name(&self, origin: Span) -> bool {
        self.workspace.source(origin.file).is_ok_and(|source| is_named_secret(&source, origin))
    }

    fn has_named_secret(&self, text: Span) -> bool {
        self.workspace
            .source(text.file)
            .is_ok_and(|source| named::named_in(&source, text.range()).any(|it| text.contains(it)))
    }

    /// Whether a secret was decoded from some of this text.
    fn has_secret(&self, text: Span) -> bool {
        let spans = self.in_file(text.file);
        let later = &spans[spans.partition_point(|it| it.start < text.start)..];
        later.iter().take_while(|it| it.start <= text.end).any(|secret| text.contains(*secret))
    }
}

/// Whether the item's text may make a secret: by a flag, by `sensitive()`, or in a template that it calls.
fn has_telling_word(workspace: &Workspace, module: &Module, item: Item) -> bool {
    let is_telling = |span: Span| {
        let Ok(source) = workspace.source(span.file) else { return false };
        ["sensitive", "ephemeral", "templatefile", "templatestring"].iter().any(|it| source.slice(span).contains(it))
    };
    // An override file may have added to the block.
    is_telling(module.span(item)) || !module.overrides.is_empty()
}

/// Whether a provider or a called module may take one of the item's arguments as a secret.
fn has_secret_argument(workspace: &Workspace, module: &Module, item: Item) -> bool {
    match item {
        Item::Resource(position) => {
            let resource = &module.resources[position];
            !resource.block.body.blocks.is_empty() || module.nearest_schema(resource).is_some()
        }
        Item::Call(position) => module.calls[position]
            .directory
            .is_none_or(|it| workspace.module(it).variables.values().any(lines::is_secret)),
        Item::Other(_) => true,
        Item::Variable(_) | Item::Local(_) | Item::Output(_) => false,
    }
}
