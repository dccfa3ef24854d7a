use crate::{BinaryOp, Expr, ExprKind};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A step after a splat would apply to each element.
    Splat,
    /// What `.name` or `[key]` can follow.
    Term,
}

impl Precedence {
    pub fn of(expr: &Expr) -> Precedence {
        match &expr.kind {
            ExprKind::Conditional(_) => Precedence::Conditional,
            ExprKind::Binary(binary) => match binary.op {
                BinaryOp::Or => Precedence::Or,
                BinaryOp::And => Precedence::And,
                BinaryOp::Equal | BinaryOp::NotEqual => Precedence::Equality,
                BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual => {
                    Precedence::Comparison
                }
                BinaryOp::Add | BinaryOp::Subtract => Precedence::Sum,
                BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => Precedence::Product,
            },
            ExprKind::Unary(..) => Precedence::Unary,
            ExprKind::Splat(_) => Precedence::Splat,
            _ => Precedence::Term,
        }
    }
}
