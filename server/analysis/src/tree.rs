//! Finding one's way in a file's tree.

use tfeach_eval::Source;
use tfeach_eval::paths::FileKind;
use tfeach_syntax::{Attribute, Block, Body, Bound, Expr, Span};

/// What stands around a span, outermost first.
#[derive(Default)]
pub(crate) struct Surroundings<'a> {
    pub blocks: Vec<&'a Block>,
    pub attribute: Option<&'a Attribute>,
    pub expressions: Vec<&'a Expr>,
}

impl<'a> Surroundings<'a> {
    /// A file that is neither configuration nor values is read as a template.
    pub fn of(source: &'a Source, span: Span) -> Surroundings<'a> {
        let mut found = Surroundings::default();
        let top = match source.kind() {
            Some(FileKind::Config | FileKind::Values) => found.enter(&source.body().tree, span),
            _ => Some(&source.template().tree),
        };
        if let Some(top) = top {
            top.walk_scoped(&Bound::NONE, &mut |expr, _| {
                // Where two siblings meet at an empty span, the first is taken.
                let is_inside = expr.span.contains(span)
                    && found.expressions.last().is_none_or(|last| last.span.contains(expr.span));
                if is_inside {
                    found.expressions.push(expr);
                }
                is_inside
            });
        }
        found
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
