//! The parents of a node. The tree has no links to them, so they are found from the top.

use crate::{Attribute, Block, Body, Bound, Expr, Span};

/// What stands around a span, outermost first.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub blocks: Vec<&'a Block>,
    pub attribute: Option<&'a Attribute>,
    pub expressions: Vec<&'a Expr>,
}

impl<'a> Surroundings<'a> {
    /// In a configuration or values file.
    pub fn in_body(body: &'a Body, span: Span) -> Surroundings<'a> {
        let mut found = Surroundings::default();
        if let Some(value) = found.enter(body, span) {
            found.expressions = Surroundings::in_expression(value, span).expressions;
        }
        found
    }

    pub fn in_expression(top: &'a Expr, span: Span) -> Surroundings<'a> {
        let mut expressions: Vec<&Expr> = Vec::new();
        top.walk_scoped(&Bound::NONE, &mut |expr, _| {
            // Where two siblings meet at an empty span, the first is taken.
            let is_inside =
                expr.span.contains(span) && expressions.last().is_none_or(|last| last.span.contains(expr.span));
            if is_inside {
                expressions.push(expr);
            }
            is_inside
        });
        Surroundings { expressions, ..Surroundings::default() }
    }

    /// The innermost expression that is more than this span.
    pub fn parent_of(&self, span: Span) -> Option<&'a Expr> {
        self.expressions.iter().copied().rfind(|expr| expr.span != span)
    }

    /// Whether any of the expressions is a call of one of these functions.
    pub fn is_in_call(&self, functions: &[&str]) -> bool {
        self.expressions.iter().any(|expr| expr.as_call_in(functions).is_some())
    }

    pub fn is_in_argument(&self, name: &str) -> bool {
        self.attribute.is_some_and(|attribute| attribute.name.name == name)
    }

    fn enter(&mut self, body: &'a Body, span: Span) -> Option<&'a Expr> {
        if let Some(block) = body.blocks.iter().find(|block| block.span().contains(span)) {
            self.blocks.push(block);
            return self.enter(&block.body, span);
        }
        self.attribute = body.attributes.iter().find(|attribute| attribute.span().contains(span));
        self.attribute.map(|attribute| &attribute.value)
    }

    /// The innermost expression.
    pub fn expression(&self) -> Option<&'a Expr> {
        self.expressions.last().copied()
    }
}
