//! How an unknown value was computed, so that two plans can tell whether theirs are the same.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::convert::convert;
use crate::{Cause, Data, Fields, Shape, Type, Unknown, Value};

/// Texts are digested as polynomials, so that it makes no difference in which order their pieces were joined.
const BASE: u64 = 0x1d8e_4e27_c47d_124f;
const PRIME: u64 = (1 << 61) - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// Equal for values that are computed alike from equal things. Zero outside a traced run.
    pub digest: u64,
    /// For a joined text, what a digest before it is multiplied by.
    scale: u64,
    pub novelty: Novelty,
    /// The object that it was read from, by the number that the run's tracer gave it. Of several, it is the newest.
    pub object: Option<u32>,
}

/// Whether Terraform is without the value while it plans, because it comes from an object that changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    #[default]
    Old,
    MaybeNew,
    New,
}

pub fn hash(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

impl Trace {
    pub fn named(name: impl Hash) -> Trace {
        Trace { digest: hash(name), ..Trace::default() }
    }

    pub fn from_object(self, object: Option<u32>, novelty: Novelty) -> Trace {
        Trace { object, novelty, ..self }
    }

    /// Of all that is in the value. A list has that of a tuple, and a map that of an object.
    pub fn of(value: &Value) -> Trace {
        match value.data() {
            Data::Null(_) => Trace::named("null"),
            Data::Bool(truth) => Trace::named(truth),
            Data::Number(number) => Trace::named((number.to_string(), 0)),
            Data::String(_) | Data::Text(_) => Trace::named(value.as_str()),
            Data::List(items) | Data::Tuple(items) => {
                *items.trace.get_or_init(|| Box::new(Trace::named("list").with_all(items)))
            }
            Data::Set(items) => {
                let mut parts: Vec<Trace> = items.iter().map(Trace::of).collect();
                parts.sort_by_key(|it| it.digest);
                parts.into_iter().fold(Trace::named("set"), Trace::with)
            }
            Data::Map(fields) | Data::Object(fields) => Trace::of_fields(fields),
            Data::Unknown(unknown) => match &unknown.shape {
                Shape::None | Shape::Sample(_) => unknown.cause.own_trace(),
                Shape::Elements { element, .. } => unknown.cause.own_trace().with(Trace::of(element)),
                Shape::Record(record) => unknown.cause.own_trace().with(Trace::of_fields(&record.fields)),
            },
        }
    }

    fn of_fields(fields: &Fields) -> Trace {
        let add = |all: Trace, (name, part): &crate::Field| all.with(Trace::named(name)).with(Trace::of(part));
        *fields.trace.get_or_init(|| Box::new(fields.iter().fold(Trace::named("map"), add)))
    }

    /// Of the text that these pieces make.
    pub fn of_joined(pieces: &[Value]) -> Trace {
        let append = |all: Trace, next: Trace| {
            let scale = if next.scale == 0 { BASE } else { next.scale };
            let digest = (product(all.digest, scale) + next.digest % PRIME) % PRIME;
            Trace { digest, scale: product(all.scale, scale), ..all.newer(next) }
        };
        let mut all = Trace { scale: 1, ..Trace::default() };
        for piece in pieces {
            let text = convert(piece, &Type::String).ok();
            all = match text.as_ref().and_then(Value::as_str) {
                Some(text) => {
                    let letters = text.bytes().map(|byte| Trace { digest: u64::from(byte) + 1, ..Trace::default() });
                    letters.fold(all, append)
                }
                None => append(all, Trace::of(piece)),
            };
        }
        all
    }

    pub fn with(self, next: Trace) -> Trace {
        Trace { digest: hash((self.digest, next.digest)), scale: 0, ..self.newer(next) }
    }

    pub fn with_all(self, values: &[Value]) -> Trace {
        values.iter().map(Trace::of).fold(self, Trace::with)
    }

    fn newer(self, other: Trace) -> Trace {
        if (other.novelty, other.object.is_some()) > (self.novelty, self.object.is_some()) { other } else { self }
    }

    /// For a result that may not depend on its new operands, as when an unseen condition chooses among them.
    pub fn in_doubt(self) -> Trace {
        Trace { novelty: self.novelty.min(Novelty::MaybeNew), ..self }
    }
}

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

impl Cause {
    /// Where nothing was computed, as for a variable with no value, its name tells it from others.
    pub fn own_trace(&self) -> Trace {
        if self.trace.digest == 0 { Trace::named(&self.subject) } else { self.trace }
    }

    /// That of an attribute of the object which this is the cause of.
    pub(crate) fn of_attribute(&self, name: &str, reason: crate::Reason) -> Arc<Cause> {
        let trace = if self.trace.digest == 0 { self.trace } else { self.trace.with(Trace::named(name)) };
        Arc::new(Cause { reason, subject: ecow::eco_format!("{}.{name}", self.subject), span: self.span, trace })
    }
}

impl Value {
    /// The value with this trace, if it is unknown.
    pub fn traced(&self, trace: Trace) -> Value {
        let Some(unknown) = self.as_unknown() else { return self.clone() };
        let cause = Arc::new(Cause { trace, subject: unknown.cause.subject.clone(), ..*unknown.cause });
        Value::from(Unknown { cause, ..unknown.clone() }).part_of(self)
    }

    /// The value with each unknown in it now also following from `source`.
    pub fn following(&self, source: Trace) -> Value {
        if let Some(unknown) = self.as_unknown() {
            return self.traced(source.with(unknown.cause.own_trace()));
        }
        if self.is_wholly_known() {
            return self.clone();
        }
        let mut positions = 0usize..;
        self.map_parts(|part| part.following(source.with(Trace::named(positions.next()))))
    }
}
