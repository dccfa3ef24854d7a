//! What a function declares about itself. The call path in `call.rs` acts on it.

use std::sync::LazyLock;

use super::{Call, Outcome};
use crate::Type;

/// The types that signatures use, in a form that a static table can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Any,
    Bool,
    Number,
    String,
    ListOfAny,
    ListOfBools,
    ListOfNumbers,
    ListOfStrings,
    SetOfAny,
    SetOfStrings,
    MapOfAny,
    MapOfListsOfStrings,
}

impl Ty {
    pub fn get(self) -> &'static Type {
        macro_rules! shared {
            ($ty:expr) => {{
                static TYPE: LazyLock<Type> = LazyLock::new(|| $ty);
                &TYPE
            }};
        }
        match self {
            Ty::Any => &Type::Dynamic,
            Ty::Bool => &Type::Bool,
            Ty::Number => &Type::Number,
            Ty::String => &Type::String,
            Ty::ListOfAny => shared!(Type::list(Type::Dynamic)),
            Ty::ListOfBools => shared!(Type::list(Type::Bool)),
            Ty::ListOfNumbers => shared!(Type::list(Type::Number)),
            Ty::ListOfStrings => shared!(Type::list_of_strings()),
            Ty::SetOfAny => shared!(Type::set(Type::Dynamic)),
            Ty::SetOfStrings => shared!(Type::set(Type::String)),
            Ty::MapOfAny => shared!(Type::map(Type::Dynamic)),
            Ty::MapOfListsOfStrings => shared!(Type::map(Type::list_of_strings())),
        }
    }
}

/// Unless it says otherwise, a parameter's argument reaches the body converted, known at its top level,
/// not null, and with no secret marks at any depth.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub ty: Ty,
    pub(super) takes_null: bool,
    pub(super) takes_unknown: bool,
    pub(super) takes_dynamic: bool,
    pub(super) takes_marks: bool,
    pub(super) needs_all_parts: bool,
    pub(super) needs_exact_type: bool,
}

impl Parameter {
    pub const fn new(name: &'static str, ty: Ty) -> Parameter {
        Parameter {
            name,
            ty,
            takes_null: false,
            takes_unknown: false,
            takes_dynamic: false,
            takes_marks: false,
            needs_all_parts: false,
            needs_exact_type: false,
        }
    }

    pub const fn any(name: &'static str) -> Parameter {
        Parameter::new(name, Ty::Any)
    }

    pub const fn string(name: &'static str) -> Parameter {
        Parameter::new(name, Ty::String)
    }

    pub const fn number(name: &'static str) -> Parameter {
        Parameter::new(name, Ty::Number)
    }

    pub const fn or_null(self) -> Parameter {
        Parameter { takes_null: true, ..self }
    }

    /// The body is given pending and unseen arguments too.
    pub const fn or_unknown(self) -> Parameter {
        Parameter { takes_unknown: true, ..self }
    }

    /// Without this, a pending or null argument of no type makes the result a pending value of no type.
    pub const fn or_dynamic(self) -> Parameter {
        Parameter { takes_dynamic: true, ..self }
    }

    /// The body is given the marks, `LOOSE` included, and puts them where they belong.
    pub const fn or_marked(self) -> Parameter {
        Parameter { takes_marks: true, ..self }
    }

    /// An unknown part, at any depth, makes the result unknown.
    pub const fn wholly_known(self) -> Parameter {
        Parameter { needs_all_parts: true, ..self }
    }

    /// The result shows the argument's type, as JSON does, so a `LOOSE` argument makes it unseen.
    pub const fn exactly_typed(self) -> Parameter {
        Parameter { needs_exact_type: true, ..self }
    }
}

type Body = fn(&Call) -> Outcome;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub only_in_opentofu: bool,
    pub parameters: &'static [Parameter],
    /// The parameter for any further arguments.
    pub rest: Option<Parameter>,
    /// `Any` if it depends on the arguments.
    pub returns: Ty,
    pub(super) most_arguments: Option<usize>,
    pub(super) never_null: bool,
    pub(super) never_loose: bool,
    pub(super) body: Body,
    pub(super) when_unknown: Option<Body>,
}

impl Function {
    /// A function whose result, even when unknown, is not null.
    pub const fn new(name: &'static str, parameters: &'static [Parameter], returns: Ty, body: Body) -> Function {
        Function {
            name,
            only_in_opentofu: false,
            parameters,
            rest: None,
            returns,
            most_arguments: Some(parameters.len()),
            never_null: true,
            never_loose: false,
            body,
            when_unknown: None,
        }
    }

    pub const fn variadic(self, rest: Parameter) -> Function {
        Function { rest: Some(rest), most_arguments: None, ..self }
    }

    /// Takes one more argument, or none.
    pub const fn optional(self, last: Parameter) -> Function {
        Function { rest: Some(last), most_arguments: Some(self.parameters.len() + 1), ..self }
    }

    /// Terraform does not promise that an unknown result is not null.
    pub const fn nullable(self) -> Function {
        Function { never_null: false, ..self }
    }

    /// The result is the same however a `LOOSE` argument is really converted.
    pub const fn never_loose(self) -> Function {
        Function { never_loose: true, ..self }
    }

    pub const fn opentofu_only(self) -> Function {
        Function { only_in_opentofu: true, ..self }
    }

    /// Runs in place of the body when an argument is too unknown for it, to check types and to give the
    /// result a type or a shape. The default is `call.unknown(returns)`. An unseen argument may have no type.
    pub const fn when_unknown(self, body: Body) -> Function {
        Function { when_unknown: Some(body), ..self }
    }

    /// The parameter that takes the argument at this position.
    pub fn parameter(&self, position: usize) -> Option<&Parameter> {
        self.parameters.get(position).or(self.rest.as_ref())
    }
}
