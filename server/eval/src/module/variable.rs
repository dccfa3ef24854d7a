//! What a `variable` block declares.

use ecow::eco_format;
use tfeach_syntax::{Block, Expr, Span, Str};
use tfeach_values::convert::{Mismatch, assign};
use tfeach_values::{Cause, Marks, Reason, Type, Unknown, Value};

use super::type_expression;
use crate::constant::{ConstantError, constant};
use crate::source::BlockRef;

pub struct Variable {
    pub name: Str,
    pub block: BlockRef,
}

pub struct Declared {
    pub ty: Type,
    /// Converted to the type, and marked.
    pub default: Option<Value>,
    pub nullable: bool,
    pub marks: Marks,
    /// The variable when it has no value.
    pub unseen: Value,
    pub problems: Vec<DeclarationProblem>,
}

pub enum DeclarationProblem {
    /// Part of the type is not a type. The text says what is wrong.
    Type(Span, String),
    NotConstant(ConstantError),
    /// The default is null, though the variable may not be.
    NullDefault(Span),
    /// A default does not fit: the variable's own, or that of the `optional()` attribute named.
    Default {
        span: Span,
        attribute: Option<Str>,
        mismatch: Box<Mismatch>,
    },
}

impl Variable {
    pub fn declared(&self) -> &Declared {
        self.block.declared()
    }

    pub fn type_expression(&self) -> Option<&Expr> {
        self.block.body.value("type")
    }

    /// Where to point for "declared here".
    pub fn declaration(&self) -> Span {
        self.type_expression().map_or(self.block.header(), |expr| expr.span)
    }
}

impl Declared {
    pub fn read(block: &Block) -> Declared {
        let flag = |name| {
            let value = constant(block.body.value(name)?).ok()?;
            tfeach_values::convert::convert(&value, &Type::Bool).ok()?.as_bool()
        };
        let mut marks = Marks::empty();
        marks.set(Marks::SENSITIVE, flag("sensitive") == Some(true));
        marks.set(Marks::EPHEMERAL, flag("ephemeral") == Some(true));
        let nullable = flag("nullable") != Some(false);
        let mut problems = Vec::new();
        let ty =
            block.body.value("type").map_or(Some(Type::Dynamic), |it| type_expression::read(it, marks, &mut problems));
        let subject = eco_format!("var.{}", block.label(0).unwrap_or_default());
        let unknown = |ty: Type, reason| {
            let unknown = Unknown::new(ty, Cause::new(reason, subject.clone(), block.header()));
            Value::from(Unknown { not_null: !nullable, ..unknown }).marked(marks)
        };
        // A type that a block follows has ended, even while that block is still being typed.
        let has_ended = |ty: &Expr| block.body.blocks.iter().any(|it| it.span().start > ty.span.end);
        let whole_type = ty.clone().filter(|_| block.body.value("type").is_some_and(has_ended));
        let Some(ty) = ty.filter(|_| !block.body.damaged) else {
            // Without its whole type, no value of this variable is what it seems.
            let unseen = unknown(whole_type.map_or(Type::Dynamic, |ty| ty.plain()), Reason::Failed);
            return Declared { ty: Type::Dynamic, default: None, nullable, marks, unseen, problems };
        };
        let default = block.body.value("default").map(|expr| {
            let default = read_default(expr, None, &ty, marks, &mut problems);
            if !nullable && default.as_ref().is_some_and(Value::is_null) {
                problems.push(DeclarationProblem::NullDefault(expr.span));
                return unknown(Type::Dynamic, Reason::Failed);
            }
            default.unwrap_or_else(|| unknown(Type::Dynamic, Reason::Failed))
        });
        let origin = block.body.value("type").map_or(block.header(), |expr| expr.span);
        Declared { unseen: unknown(ty.plain(), Reason::Variable).at(origin), ty, default, nullable, marks, problems }
    }

    /// Whether the declaration could be read. If not, the variable is unseen whatever it is given.
    pub fn is_sound(&self) -> bool {
        self.unseen.as_unknown().is_some_and(|unknown| unknown.cause.reason != Reason::Failed)
    }
}

pub(super) fn read_default(
    expr: &Expr,
    attribute: Option<&Str>,
    ty: &Type,
    marks: Marks,
    problems: &mut Vec<DeclarationProblem>,
) -> Option<Value> {
    let mismatch = |mismatch| DeclarationProblem::Default { span: expr.span, attribute: attribute.cloned(), mismatch };
    let value = constant(expr).map_err(DeclarationProblem::NotConstant);
    value.and_then(|value| assign(&value.marked(marks), ty).map_err(mismatch)).map_err(|it| problems.push(it)).ok()
}
