//! The parents of a node. The tree has no links to them, so they are found from the top.

use crate::{Attribute, Block, Body, Bound, Expr, ExprKind, Part, Span};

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
        let mut found = Surroundings::default();
        found.descend(top, span);
        found
    }

    fn descend(&mut self, top: &'a Expr, span: Span) {
        top.walk_scoped(&Bound::NONE, &mut |expr, _| {
            // Where two siblings meet at an empty span, the first is taken.
            let is_below_last = self.expressions.last().is_none_or(|last| last.span.contains(expr.span));
            if !expr.span.contains(span) || !is_below_last {
                return false;
            }
            self.expressions.push(expr);
            // A tuple or a template may have thousands of parts, each of which asks for its surroundings.
            let inner: Vec<&Expr> = match &expr.kind {
                ExprKind::Tuple(items) => {
                    Vec::from_iter(items.get(items.partition_point(|item| item.span.end < span.end)))
                }
                ExprKind::Template(it) => it.parts_near(span).into_iter().filter_map(Part::expression).collect(),
                _ => return true,
            };
            inner.into_iter().for_each(|inner| self.descend(inner, span));
            false
        });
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
        if let Some(block) = holding(&body.blocks, Block::span, span) {
            self.blocks.push(block);
            return self.enter(&block.body, span);
        }
        self.attribute = holding(&body.attributes, Attribute::span, span);
        self.attribute.map(|attribute| &attribute.value)
    }

    /// The innermost expression.
    pub fn expression(&self) -> Option<&'a Expr> {
        self.expressions.last().copied()
    }
}

/// Items are in the order written, and so found by halving, unless an override file has had a say.
fn holding<T>(items: &[T], span_of: fn(&T) -> Span, span: Span) -> Option<&T> {
    let likely = items.get(items.partition_point(|item| span_of(item).end < span.end));
    likely.into_iter().chain(items).find(|item| span_of(item).contains(span))
}
