//! Where a key is written, and how to write another there.

use crate::prelude::*;

/// A string, or the bare key of an object's item.
pub(super) struct Literal {
    pub span: Span,
    pub text: Str,
    /// What it is the index of.
    pub indexed: Option<Span>,
    is_bare: bool,
}

impl Literal {
    pub fn at(workspace: &Workspace, place: Span) -> Option<Literal> {
        let source = workspace.source(place.file).ok().filter(|source| source.is_native())?;
        let around = source.around(place);
        let (expr, outer) = around.expressions.split_last()?;
        let indexed =
            outer.last().and_then(|it| it.as_index()).filter(|it| it.key.span == expr.span).map(|it| it.base.span);
        let is_bare = !source.slice(expr.span).starts_with('"');
        Some(Literal { span: expr.span, text: expr.as_string()?.clone(), indexed, is_bare })
    }

    /// Without its quotes.
    pub fn inside(&self) -> Span {
        let quote = u32::from(!self.is_bare);
        Span { start: self.span.start + quote, end: self.span.end - quote, ..self.span }
    }

    pub fn replaced_by(&self, text: &str) -> Edit {
        Edit::replace(self.span, if self.is_bare { write::key(text) } else { write::string(text) })
    }
}

/// The literal that a string came from.
pub(super) fn origin(workspace: &Workspace, value: &Value) -> Option<Literal> {
    Literal::at(workspace, value.origin()).filter(|literal| Some(&literal.text) == value.as_str())
}

/// The literal that gives a map or a set one of its keys.
pub(super) fn definition(workspace: &Workspace, collection: &Value, key: &str) -> Option<Literal> {
    let written = |value: &Value| origin(workspace, value).filter(|literal| literal.text == key);
    let Some(fields) = collection.as_fields() else { return collection.parts().find_map(written) };
    // Keys have no origin of their own, but the object that they are written in, or their values, do.
    let entry = fields.get(key)?;
    let item_around = |place: Span| {
        let source = workspace.source(place.file).ok().filter(|source| source.is_native())?;
        let key_in = |expr: &&Expr| {
            let items = expr.as_object()?;
            let mut named = items.iter().filter(|item| item.key.as_string().is_some_and(|it| it == key));
            named.find(|item| expr.span == place || item.value.span.contains(place)).map(|item| item.key.span)
        };
        Literal::at(workspace, source.around(place).expressions.iter().rev().find_map(key_in)?)
    };
    let as_item = || [collection, entry].into_iter().chain(entry.parts()).find_map(|it| item_around(it.origin()));
    as_item().or_else(|| [entry].into_iter().chain(entry.parts()).find_map(written))
}
