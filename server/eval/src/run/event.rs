//! What a run tells its observer.

use tfeach_syntax::{Attribute, Block, Call, Expr, For, ForClause, Span, Str};
use tfeach_values::Value;
use tfeach_values::access::AccessError;
use tfeach_values::convert::Mismatch;
use tfeach_values::functions::CallError;
use tfeach_values::operators::{BranchMismatch, OperatorError};

use super::{Expansion, Frame};
use crate::module::{Repeat, Variable};
use crate::providers::Authority;
use crate::source::Source;

/// An observer may evaluate more through the frame, and so be called again before it returns.
pub trait Observer {
    fn observe(&self, event: &Event, frame: &Frame);

    /// How many events have told it something about one instance in particular. An observer that keeps this count may
    /// hear nothing of a local that told it nothing in another instance, and reads the same values in this one.
    fn count_notes(&self) -> Option<usize> {
        None
    }
}

impl<F: Fn(&Event, &Frame)> Observer for F {
    fn observe(&self, event: &Event, frame: &Frame) {
        self(event, frame);
    }
}

/// Apart from `Reached`, nothing is told of a branch that is not taken.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Fault(&'a Fault<'a>),
    /// A fault that `try` or `can` absorbs.
    Caught(&'a Fault<'a>),
    /// A function returned. `args` are as given, with any `...` expanded. Not told of `try` and `can`.
    Called {
        expr: &'a Expr,
        call: &'a Call,
        args: &'a [Value],
        result: &'a Value,
    },
    /// The first argument of this `try` works, and is null.
    TriedNull {
        expr: &'a Expr,
        call: &'a Call,
    },
    /// A function that tfeach does not know is called. Its result is unseen.
    Unrecognised {
        expr: &'a Expr,
        call: &'a Call,
    },
    /// `==` or `!=`.
    Compared {
        expr: &'a Expr,
        left: &'a Value,
        right: &'a Value,
    },
    /// A collection is indexed by a key that is not known.
    Picked {
        expr: &'a Expr,
        collection: &'a Value,
    },
    /// The condition of a `?:`, an `if` directive or a `for` expression is not known.
    Undecided {
        condition: &'a Expr,
    },
    /// A loop is about to run.
    Iterated {
        site: LoopSite<'a>,
        collection: &'a Value,
    },
    /// A variable took a value that fits. `span` is the module argument, or the entry of a values file.
    Assigned {
        variable: &'a Variable,
        span: Span,
        given: &'a Value,
    },
    /// The instances of the frame's resource or module call were worked out.
    Expanded {
        block: &'a Block,
        expansion: &'a Expansion,
    },
    /// An argument of a resource or module call, or an output's `value`, was evaluated. It belongs to the nested
    /// block that the instance has entered and not left, if any.
    Set {
        name: &'a str,
        value: &'a Value,
    },
    /// The arguments of a nested block follow. Told of each round of a `dynamic` block.
    Entered {
        kind: &'a str,
    },
    /// The nested block that was entered last is complete.
    Left,
    /// A `moved` or `removed` block, in one instance of its module.
    Moved {
        block: &'a Block,
    },
    /// A template file is about to be rendered.
    Rendering {
        call: &'a Expr,
        template: &'a Source,
        variables: &'a Value,
    },
    /// One round of an `import` block. Peeking at `target` gives the instance, or fails if there is none.
    Imported {
        block: &'a Block,
        target: &'a Expr,
    },
    /// An interpolation puts this value into a text.
    Inserted {
        template: Span,
        value: &'a Value,
    },
    /// This value is secret from here on, so the places that it came from must not be shown.
    Concealed(&'a Value),
    /// The expression in focus was evaluated.
    Reached {
        expr: &'a Expr,
        value: &'a Value,
        failed: bool,
    },
}

#[derive(Clone, Copy)]
pub enum LoopSite<'a> {
    Expression(&'a For),
    Directive(&'a ForClause),
    Dynamic { block: &'a Block, for_each: &'a Expr },
}

/// Something that Terraform would reject, were it evaluated with these values.
pub enum Fault<'a> {
    /// `expr` is the attribute or index step. For an attribute, `key` is its name.
    Access {
        expr: &'a Expr,
        base: &'a Value,
        key: &'a Value,
        error: AccessError,
    },
    /// A reference with steps stands as an object's key, with no parentheses.
    AmbiguousKey {
        expr: &'a Expr,
    },
    /// A splat on a null list, set or tuple.
    NullSplat {
        expr: &'a Expr,
        value: &'a Value,
    },
    Operator {
        expr: &'a Expr,
        operands: &'a [Value],
        error: OperatorError,
    },
    /// A condition is null or not a bool.
    Condition {
        expr: &'a Expr,
        value: &'a Value,
    },
    Branches {
        expr: &'a Expr,
        then: &'a Value,
        otherwise: &'a Value,
        mismatch: &'a BranchMismatch,
    },
    /// The collection is null or a scalar.
    NotIterable {
        site: LoopSite<'a>,
        value: &'a Value,
    },
    /// A key in an object or a `for` is null or not a string.
    Key {
        expr: &'a Expr,
        value: &'a Value,
    },
    /// `first` and `second` are the elements of the collection that gave the same key.
    DuplicateKey {
        expr: &'a Expr,
        key: &'a Value,
        first: &'a Value,
        second: &'a Value,
    },
    Call {
        expr: &'a Expr,
        call: &'a Call,
        args: &'a [Value],
        error: &'a CallError,
    },
    /// What stands before `...` is not a list, set or tuple.
    Spread {
        expr: &'a Expr,
        value: &'a Value,
    },
    /// Null or a collection in `${…}`.
    Interpolation {
        expr: &'a Expr,
        value: &'a Value,
    },
    Repeat {
        repeat: Repeat<'a>,
        value: &'a Value,
        problem: RepeatProblem,
    },
    /// A value does not fit a variable. With no mismatch, it is null and may not be.
    Assignment {
        variable: &'a Variable,
        span: Span,
        given: &'a Value,
        mismatch: Option<&'a Mismatch>,
    },
    /// A value does not fit an argument of a resource.
    Argument {
        attribute: &'a Attribute,
        value: &'a Value,
        mismatch: &'a Mismatch,
        rule: ArgumentRule,
    },
    /// A bad use of `each` or `count` in a `dynamic` block's content, which Terraform notices only on getting there.
    OutOfScope {
        expr: &'a Expr,
    },
    /// A `validation` or `precondition` is false.
    Unmet {
        block: &'a Block,
        condition: &'a Expr,
    },
    /// A template reads a name that its call does not pass. `expr` is the name.
    TemplateName {
        name: &'a Str,
        expr: &'a Expr,
        call: &'a Expr,
        variables: &'a Value,
    },
    TemplateSyntax {
        call: &'a Expr,
        template: &'a Source,
    },
    /// The text completes "tfeach stops at …".
    Limit {
        span: Span,
        what: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepeatProblem {
    Null,
    /// For `for_each`, a list or a scalar. For `count`, anything but a number.
    WrongType,
    /// A set of something other than strings.
    ElementType,
    NullElement,
    /// A `count` that is negative or fractional.
    NotNatural,
    /// Sensitive or ephemeral.
    Secret,
    Pending,
}

/// What says that an argument takes the type it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentRule {
    Schema(Authority),
    /// Arguments of this name are primitive in every provider that tfeach knows.
    Convention,
}

impl<'a> LoopSite<'a> {
    pub fn collection(self) -> &'a Expr {
        match self {
            LoopSite::Expression(it) => &it.clause.collection,
            LoopSite::Directive(clause) => &clause.collection,
            LoopSite::Dynamic { for_each, .. } => for_each,
        }
    }
}

impl Fault<'_> {
    /// The code that failed.
    pub fn span(&self) -> Span {
        match self {
            Fault::Access { expr, .. }
            | Fault::NullSplat { expr, .. }
            | Fault::AmbiguousKey { expr }
            | Fault::OutOfScope { expr }
            | Fault::Operator { expr, .. }
            | Fault::Condition { expr, .. }
            | Fault::Branches { expr, .. }
            | Fault::Key { expr, .. }
            | Fault::DuplicateKey { expr, .. }
            | Fault::Call { expr, .. }
            | Fault::Spread { expr, .. }
            | Fault::Interpolation { expr, .. }
            | Fault::TemplateName { expr, .. }
            | Fault::TemplateSyntax { call: expr, .. }
            | Fault::Unmet { condition: expr, .. } => expr.span,
            Fault::NotIterable { site, .. } => site.collection().span,
            Fault::Repeat { repeat, .. } => repeat.attribute().value.span,
            Fault::Argument { attribute, .. } => attribute.value.span,
            Fault::Assignment { span, .. } | Fault::Limit { span, .. } => *span,
        }
    }
}
