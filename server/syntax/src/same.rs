//! Whether two expressions are the same code.

use std::mem::discriminant;

use crate::{Expr, ExprKind, ForClause, Part};

impl Expr {
    /// Spacing, comments and parentheses make no difference. Code that did not parse is the same as nothing.
    pub fn is_same(&self, other: &Expr) -> bool {
        if !is_same_node(self.without_parens(), other.without_parens()) {
            return false;
        }
        let (ours, theirs) = (nodes(self), nodes(other));
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| is_same_node(one, other))
    }
}

fn nodes(expr: &Expr) -> Vec<&Expr> {
    let mut nodes = expr.descendants();
    nodes.retain(|node| !matches!(node.kind, ExprKind::Paren(_)));
    nodes
}

/// Compares all but the children, whose number it does compare.
fn is_same_node(one: &Expr, other: &Expr) -> bool {
    use ExprKind::*;
    match (&one.kind, &other.kind) {
        (Bool(a), Bool(b)) => a == b,
        (Number(a), Number(b)) | (String(a), String(b)) | (Name(a), Name(b)) => a == b,
        (Attr(a), Attr(b)) => a.name.name == b.name.name,
        (Call(a), Call(b)) => {
            a.plain_name() == b.plain_name() && a.args.len() == b.args.len() && a.expands_last == b.expands_last
        }
        (Tuple(a), Tuple(b)) => a.len() == b.len(),
        (Object(a), Object(b)) => a.len() == b.len(),
        (For(a), For(b)) => {
            let form = |it: &crate::For| (it.key.is_some(), it.grouped, it.condition.is_some());
            form(a) == form(b) && has_same_variables(&a.clause, &b.clause)
        }
        (Unary(a, _), Unary(b, _)) => a == b,
        (Binary(a), Binary(b)) => a.op == b.op,
        (Template(a), Template(b)) => are_same_parts(&a.parts, &b.parts),
        (Invalid(_), _) => false,
        (a, b) => discriminant(a) == discriminant(b),
    }
}

fn has_same_variables(one: &ForClause, other: &ForClause) -> bool {
    one.variables.iter().map(|it| &it.name).eq(other.variables.iter().map(|it| &it.name))
}

fn are_same_parts(ours: &[Part], theirs: &[Part]) -> bool {
    let is_same = |pair: (&Part, &Part)| match pair {
        (Part::Literal { text: a, .. }, Part::Literal { text: b, .. }) => a == b,
        (Part::Interpolation { .. }, Part::Interpolation { .. }) => true,
        (Part::If(a), Part::If(b)) => are_same_parts(&a.then, &b.then) && are_same_parts(&a.otherwise, &b.otherwise),
        (Part::For(a), Part::For(b)) => has_same_variables(&a.clause, &b.clause) && are_same_parts(&a.body, &b.body),
        _ => false,
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same)
}

#[cfg(test)]
mod tests {
    use crate::{FileId, parse_expression};

    fn is_same(one: &str, other: &str) -> bool {
        parse_expression(FileId::NONE, one).tree.is_same(&parse_expression(FileId::NONE, other).tree)
    }

    #[test]
    fn spacing_counts_only_inside_text() {
        assert!(is_same("[for a in f( x ) : a.b /* c */]", "[for a in (f(x)): a.b]"));
        assert!(!is_same("\"a b\"", "\"ab\""));
        assert!(!is_same("\"${x} b\"", "\"${x}b\""));
        assert!(!is_same("f(a, [b])", "f([a], b)"));
        assert!(!is_same("(a + b) * c", "a + b * c"));
    }
}
