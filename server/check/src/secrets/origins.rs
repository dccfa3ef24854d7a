//! Where the secret values that a run meets were written.

use tfeach_values::operators::are_interchangeable;

use super::named::is_secret_entry;
use crate::prelude::*;

/// A value lighter than this is walked again sooner than it is remembered.
const WORTH_REMEMBERING: usize = 64;

/// Each step costs a walk over all that the run made.
const MOST_STEPS: usize = 32;

/// The places where the secret values of one run were written.
#[derive(Default)]
pub struct Origins {
    spans: FxHashSet<Span>,
    /// Code that makes a secret, or fails to. A file that it reads is secret too.
    makers: FxHashSet<Span>,
    /// Where secrets that are not known came from.
    unknowns: FxHashSet<Span>,
    /// The files that each call reads, or is given the text of.
    reads: FxHashMap<Span, FxHashSet<Span>>,
    /// Each `templatefile` call with its template.
    renderings: FxHashSet<(Span, FileId)>,
    /// The last such call with its variables.
    passed: Option<(Span, Value)>,
    /// Each template, with the origin of each text that it inserts.
    inserted: FxHashSet<(Span, Span)>,
    /// Each call, with the origin of each text that it works into another.
    ingredients: FxHashSet<(Span, Span)>,
    /// The same for a collection that a call makes one text of.
    encoded: Vec<(Span, Value)>,
    /// By the address of their parts, which the value keeps from being used again.
    walked: FxHashMap<usize, Value>,
}

impl Origins {
    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::Concealed(value) => self.add(value),
            Event::Inserted { template, value } if value.kind() == Kind::String && !value.is_secret() => {
                self.inserted.insert((template, value.origin()));
            }
            Event::Set { name, value }
                if name != "secret" && value.as_str().is_some() && is_secret_entry(name, value) =>
            {
                self.add(value)
            }
            Event::Called { expr, call, args, result } => {
                // A function that picks a part leaves it its origin.
                let is_made = result.origin() == expr.span || !result.origin().is_in_file();
                for arg in
                    args.iter().filter(|it| is_made && (result.kind() == Kind::String || it.kind() == Kind::String))
                {
                    self.note_ingredient(expr.span, arg);
                }
                self.makers.extend((call.plain_name() == "sensitive").then_some(expr.span));
                self.note_reads(expr.span, args.iter().chain([result]));
            }
            Event::Fault(Fault::Call { expr, args, .. }) | Event::Caught(Fault::Call { expr, args, .. }) => {
                self.note_reads(expr.span, args.iter());
            }
            Event::Rendering { call, template, variables } => {
                self.renderings.insert((call.span, template.id));
                // A loop over files passes the same variables to each.
                let is_new =
                    self.passed.as_ref().is_none_or(|it| it.0 != call.span || !are_interchangeable(&it.1, variables));
                if is_new {
                    self.note_reads(call.span, variables.parts());
                    self.passed = Some((call.span, variables.clone()));
                }
                self.note_reads(call.span, [template.as_value()].into_iter());
            }
            _ => {}
        }
    }

    /// The places, with each file that went into a secret in a way that leaves no origin in it.
    pub fn into_spans(mut self) -> FxHashSet<Span> {
        let products = self.follow_texts();
        let callers: FxHashSet<FileId> = self.reads.keys().map(|call| call.file).collect();
        self.makers.extend(self.spans.iter().filter(|span| callers.contains(&span.file)));
        // A rendering has its origin in the template, and not at the call.
        let holders: FxHashSet<FileId> = self.spans.iter().map(|span| span.file).collect();
        self.makers.extend(self.renderings.iter().filter(|it| holders.contains(&it.1)).map(|it| it.0));
        for (call, files) in self.reads {
            if self.unknowns.contains(&call) || self.makers.iter().any(|maker| maker.contains(call)) {
                self.spans.extend(files);
            }
        }
        self.spans.extend(products);
        self.spans
    }

    fn note_ingredient(&mut self, place: Span, value: &Value) {
        if value.is_secret() {
            return;
        }
        if value.kind().is_collection() {
            self.encoded.push((place, value.clone()));
        } else if value.kind() == Kind::String {
            self.ingredients.insert((place, value.origin()));
        }
    }

    /// What a function makes a secret of is the secret itself, so all else that is made of it is secret too. What is
    /// only inserted into a secret may be a mere name, so that is hidden and not followed further.
    /// Returns the places that make such other texts.
    fn follow_texts(&mut self) -> Vec<Span> {
        if self.spans.is_empty() && self.unknowns.is_empty() {
            return Vec::new();
        }
        let as_value = |(place, origin): (Span, Span)| (place, Value::string("").at(origin));
        let mut all: Vec<(Span, Value)> =
            self.ingredients.drain().map(as_value).chain(self.encoded.drain(..)).collect();
        self.add_ingredients(&mut all);
        all.extend(self.inserted.drain().map(as_value));
        let products = self.products(&all);
        self.add_ingredients(&mut all);
        // Only a part of such a template is secret, which an empty span in it says.
        let is_code =
            |it: &Span| matches!(FileKind::of(&path_of(it.file)), Some(FileKind::Config | FileKind::Terragrunt));
        let products = products.into_iter().filter(|it| it.is_in_file());
        products.map(|it| if is_code(&it) { it } else { it.at_end() }).collect()
    }

    /// The places that make a text of a secret, or of such a text.
    fn products(&self, all: &[(Span, Value)]) -> FxHashSet<Span> {
        fn holds(value: &Value, is_secret: &dyn Fn(Span) -> bool) -> bool {
            value.as_str().is_some() && !value.is_secret() && is_secret(value.origin())
                || value.parts().any(|it| holds(it, is_secret))
        }
        let mut products = FxHashSet::default();
        for _ in 0..MOST_STEPS {
            let is_secret = |origin: Span| self.spans.contains(&origin) || products.contains(&origin);
            let made = all.iter().filter(|(place, value)| !is_secret(*place) && holds(value, &is_secret));
            let made: Vec<Span> = made.map(|(place, _)| *place).collect();
            if made.is_empty() {
                break;
            }
            products.extend(made);
        }
        products
    }

    /// Adds what went into a secret, however many steps back.
    fn add_ingredients(&mut self, all: &mut [(Span, Value)]) {
        all.sort_by_key(|(place, _)| *place);
        let (mut followed, mut is_taken) = (FxHashSet::default(), vec![false; all.len()]);
        loop {
            let fresh: Vec<Span> =
                self.spans.iter().chain(&self.unknowns).copied().filter(|it| followed.insert(*it)).collect();
            if fresh.is_empty() {
                return;
            }
            for secret in fresh {
                let first = all.partition_point(|(place, _)| *place < secret.at_start());
                for position in (first..all.len()).take_while(|it| secret.contains(all[*it].0.at_start())) {
                    if secret.contains(all[position].0) && !std::mem::replace(&mut is_taken[position], true) {
                        self.add(&all[position].1);
                    }
                }
            }
        }
    }

    fn note_reads<'a>(&mut self, call: Span, values: impl Iterator<Item = &'a Value>) {
        for text in values.filter_map(Value::as_text).filter(|text| text.is_whole_file()) {
            self.reads.entry(call).or_default().insert(text.pieces[0].source);
        }
    }

    fn add(&mut self, value: &Value) {
        let address = match value.data() {
            Data::Null(_) => return,
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => Arc::as_ptr(items).addr(),
            Data::Map(fields) | Data::Object(fields) => Arc::as_ptr(fields).addr(),
            Data::Text(text) => Arc::as_ptr(text).addr(),
            Data::Bool(_) | Data::Number(_) | Data::String(_) => 0,
            Data::Unknown(unknown) => {
                // What is known of the rest was written at the origin. A bare unknown comes from a declaration.
                if !unknown.prefix.is_empty() || matches!(unknown.shape, Shape::Sample(_)) {
                    self.note(value.origin());
                }
                self.unknowns.insert(value.origin());
                self.makers.extend((unknown.cause.reason == Reason::Failed).then_some(unknown.cause.span));
                return;
            }
        };
        self.note(value.origin());
        if address != 0 && value.weight() > WORTH_REMEMBERING && self.walked.insert(address, value.clone()).is_some() {
            return;
        }
        let pieces = value.as_text().into_iter().flat_map(|text| &text.pieces);
        // A template may have no literal text to be known by.
        let is_telling = |piece: &&Piece| piece.literal || piece.source.file != value.origin().file;
        pieces.filter(is_telling).for_each(|piece| self.note(piece.source));
        value.parts().for_each(|part| self.add(part));
    }

    fn note(&mut self, span: Span) {
        self.spans.extend(Some(span).filter(|span| span.is_in_file()));
    }
}
