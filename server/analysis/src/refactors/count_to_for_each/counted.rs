//! What a `count` counts.

use tfeach_eval::module::Target;
use tfeach_eval::{Item, Module, Workspace};
use tfeach_syntax::{BinaryOp, Expr, ExprKind};

use crate::edit::write::{self, Precedence};

/// How many locals may stand between `count` and its `length()`.
const LOCALS: usize = 8;

/// `length(collection)`, perhaps only under a condition.
#[derive(Clone, Copy)]
pub(super) struct Counted<'a> {
    pub collection: &'a Expr,
    /// With the value that it must have for there to be instances.
    condition: Option<(&'a Expr, bool)>,
}

impl<'a> Counted<'a> {
    pub fn of(module: &'a Module, count: &'a Expr) -> Option<Counted<'a>> {
        let count = followed(module, count);
        let under = |length, condition| Some(Counted { collection: measured(followed(module, length))?, condition });
        let switched = |length, switch| {
            let (_, condition) = unless_zero(followed(module, switch)).filter(|(factor, _)| is_number(factor, "1"))?;
            under(length, Some(condition))
        };
        match (&count.kind, unless_zero(count)) {
            (_, Some((length, condition))) => under(length, Some(condition)),
            (ExprKind::Binary(it), _) if it.op == BinaryOp::Multiply => {
                switched(&it.left, &it.right).or_else(|| switched(&it.right, &it.left))
            }
            _ => under(count, None),
        }
    }

    /// `code` where there are instances, and `otherwise` where there are none.
    pub fn guarded(&self, workspace: &Workspace, code: &str, otherwise: &str) -> String {
        let Some((condition, wanted)) = self.condition else { return code.into() };
        let (then, otherwise) = if wanted { (code, otherwise) } else { (otherwise, code) };
        format!("{} ? {then} : {otherwise}", write::code(workspace, condition, Precedence::Or))
    }

    /// The same as the last clause of a `for` expression.
    pub fn filter(&self, workspace: &Workspace) -> String {
        match self.condition {
            Some((condition, true)) => format!(" if {}", write::code(workspace, condition, Precedence::Or)),
            Some((condition, false)) => format!(" if !{}", write::code(workspace, condition, Precedence::Unary)),
            None => String::new(),
        }
    }

    pub fn has_condition(&self) -> bool {
        self.condition.is_some()
    }
}

/// The other branch of a conditional that has 0 as one, and the condition with the value that chooses it.
fn unless_zero(expr: &Expr) -> Option<(&Expr, (&Expr, bool))> {
    let ExprKind::Conditional(it) = &expr.kind else { return None };
    match (is_number(&it.then, "0"), is_number(&it.otherwise, "0")) {
        (false, true) => Some((&it.then, (&it.condition, true))),
        (true, false) => Some((&it.otherwise, (&it.condition, false))),
        _ => None,
    }
}

fn is_number(expr: &Expr, wanted: &str) -> bool {
    matches!(&expr.without_parens().kind, ExprKind::Number(digits) if digits == wanted)
}

fn followed<'a>(module: &'a Module, expr: &'a Expr) -> &'a Expr {
    let definition = |expr: &&'a Expr| match module.resolve(&Target::of(expr)?)? {
        Item::Local(position) => Some(module.locals[position].value().without_parens()),
        _ => None,
    };
    std::iter::successors(Some(expr.without_parens()), definition).take(LOCALS).last().unwrap_or(expr)
}

/// A map has as many keys as values, so `length(keys(map))` measures the map.
fn measured(expr: &Expr) -> Option<&Expr> {
    let collection = only_argument(expr, "length")?;
    Some(only_argument(collection, "keys").unwrap_or(collection))
}

pub(super) fn only_argument<'a>(expr: &'a Expr, function: &str) -> Option<&'a Expr> {
    match expr.as_call_of(function).filter(|call| !call.expands_last)?.args.as_slice() {
        [only] => Some(only.without_parens()),
        _ => None,
    }
}

/// The list and the position in `list[position]` or `element(list, position)`.
pub(super) fn picked(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match (&expr.kind, expr.as_call_of("element").map(|call| call.args.as_slice())) {
        (ExprKind::Index(index), _) => Some((index.base.without_parens(), &index.key)),
        (_, Some([list, position])) => Some((list.without_parens(), position)),
        _ => None,
    }
}
