//! Where the secret values that a run meets were written.

use tfeach_values::operators::are_interchangeable;

use crate::prelude::*;

/// A value lighter than this is walked again sooner than it is remembered.
const WORTH_REMEMBERING: usize = 64;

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
    /// By the address of their parts, which the value keeps from being used again.
    walked: FxHashMap<usize, Value>,
}

impl Origins {
    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::Concealed(value) => self.add(value),
            Event::Called { expr, call, args, result } => {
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
        self.spans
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
