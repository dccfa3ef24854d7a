//! What is known about a value that tfeach does not have.

use std::sync::Arc;

use tfeach_syntax::{Span, Str};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Fields, Kind, Number, Text, Trace, Type, Value};

#[derive(Clone, Debug)]
pub struct Unknown {
    /// Exactly the type Terraform would have, with `Dynamic` for whatever part is in doubt.
    pub ty: Type,
    pub cause: Arc<Cause>,
    pub not_null: bool,
    /// How a string starts.
    pub prefix: Str,
    /// Inclusive bounds on a number, or on the length of a collection.
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub shape: Shape,
}

/// Where not knowing starts.
#[derive(Debug, PartialEq)]
pub struct Cause {
    pub reason: Reason,
    /// As the user would write it: `var.hosts`, `aws_vpc.main.id`, `uuid()`, a path.
    pub subject: Str,
    pub span: Span,
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Pending: an attribute that is set when the resource is created.
    Computed,
    /// Pending: a function that gives a new result on each call.
    Impure,
    /// Pending: a data source that waits for a resource.
    DeferredData,
    /// Pending: what Terraform itself makes of a fault in a branch that is not taken.
    Discarded,
    /// A variable with no value.
    Variable,
    /// A data source, or an ephemeral resource.
    DataSource,
    /// An attribute that the provider may fill in while planning.
    Provider,
    /// A module whose source is not at hand.
    Module,
    /// A file that is missing or outside the workspace.
    File,
    /// A function that tfeach does not run.
    Function,
    Undeclared,
    /// The workspace name, or something else about how Terraform is run.
    Invocation,
    /// A stand-in for any one of several values.
    Varies,
    /// A fault that has been reported already.
    Failed,
    Limit,
}

/// What Terraform drops but tfeach keeps. It holds whenever the value is not null.
#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    None,
    /// A collection, perhaps empty, each of whose elements is like `element`.
    Elements { kind: Kind, element: Value },
    /// A map or object with these attributes and perhaps more.
    Record(Record),
    /// A template's output, with placeholders for unknown values and two rounds of unknown loops.
    Sample(Arc<Text>),
}

#[derive(Clone, Debug)]
pub struct Record {
    pub fields: Arc<Fields>,
    /// What a provider's schema says of the attributes that `fields` lacks.
    pub schema: Option<Arc<Fields>>,
    /// Whether there are no attributes but those of `fields` and `schema`.
    pub is_complete: bool,
    /// Whether a later release of the provider is likely to have more attributes than `schema`.
    pub may_grow: bool,
}

impl Record {
    /// A record with these attributes and perhaps more.
    pub fn partial(fields: Arc<Fields>) -> Record {
        Record { fields, schema: None, is_complete: false, may_grow: false }
    }

    pub fn lacks(&self, name: &str) -> bool {
        self.is_complete && self.schema.iter().chain([&self.fields]).all(|fields| fields.get(name).is_none())
    }
}

impl Reason {
    pub fn is_pending(self) -> bool {
        matches!(self, Reason::Computed | Reason::Impure | Reason::DeferredData | Reason::Discarded)
    }
}

impl Cause {
    pub fn new(reason: Reason, subject: impl Into<Str>, span: Span) -> Arc<Cause> {
        Arc::new(Cause { reason, subject: subject.into(), span, trace: Trace::default() })
    }
}

impl Unknown {
    pub fn new(ty: Type, cause: Arc<Cause>) -> Unknown {
        Unknown { ty, cause, not_null: false, prefix: Str::new(), min: None, max: None, shape: Shape::None }
    }

    /// The unknown result of an operation. It is pending only if no operand holds anything unseen.
    pub fn from_operands<'a>(ty: Type, operands: impl IntoIterator<Item = &'a Value>) -> Unknown {
        let mut pending = None;
        for unknown in operands.into_iter().filter_map(Value::first_unknown) {
            if !unknown.is_pending() {
                return Unknown::new(ty, unknown.cause.clone());
            }
            pending = pending.or(Some(unknown));
        }
        let cause = pending.map_or_else(|| Cause::new(Reason::Varies, "", Span::NONE), |it| it.cause.clone());
        Unknown::new(ty, cause)
    }

    /// Something else that is unknown for the same reason.
    pub fn related(&self, ty: Type) -> Unknown {
        Unknown::new(ty, self.cause.clone())
    }

    pub fn is_pending(&self) -> bool {
        self.cause.reason.is_pending()
    }

    pub fn never_null(self) -> Unknown {
        Unknown { not_null: true, ..self }
    }

    /// A string that is `start` and then more. What follows could combine with the last grapheme cluster, so
    /// Terraform drops that unless it is common punctuation: of `"web${id}"` it knows only `we`.
    pub fn starting_with(self, start: &str) -> Unknown {
        let last = start.graphemes(true).next_back().unwrap_or_default();
        let is_closed = last.len() == 1 && "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last);
        Unknown { prefix: if is_closed { start } else { &start[..start.len() - last.len()] }.into(), ..self }
    }

    pub fn shaped(self, shape: Shape) -> Unknown {
        Unknown { shape, ..self }
    }

    pub fn of_elements(self, kind: Kind, element: Value) -> Unknown {
        self.shaped(Shape::Elements { kind, element })
    }

    /// What the value is, if it is not null.
    pub fn kind(&self) -> Kind {
        match (&self.ty, &self.shape) {
            (Type::Dynamic, Shape::Elements { kind, .. }) => *kind,
            (Type::Dynamic, Shape::Record(_)) => Kind::Mapping,
            (ty, _) => ty.kind(),
        }
    }

    pub fn as_record(&self) -> Option<&Record> {
        match &self.shape {
            Shape::Record(record) => Some(record),
            _ => None,
        }
    }
}
