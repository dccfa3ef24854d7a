//! A failed `.name` or `[key]`, in the terms that the rules about it share.

use crate::prelude::*;

pub(crate) struct Read<'a> {
    pub expr: &'a Expr,
    /// What is read from.
    pub from: &'a Expr,
    pub base: &'a Value,
    pub key: &'a Value,
    pub error: AccessError,
}

impl<'a> Read<'a> {
    pub fn of(fault: &Fault<'a>) -> Option<Read<'a>> {
        let Fault::Access { expr, base, key, error } = *fault else { return None };
        Some(Read { expr, from: expr.base()?, base, key, error })
    }

    /// The name after the dot, or the string literal in the brackets.
    pub fn name(&self) -> Option<&'a Str> {
        self.expr.as_attr().map(|attr| &attr.name.name).or_else(|| self.index()?.as_string())
    }

    /// What stands in the brackets.
    pub fn index(&self) -> Option<&'a Expr> {
        self.expr.index_key()
    }

    /// Whether a map or object lacks the key.
    pub fn is_absent(&self) -> bool {
        matches!(self.error, AccessError::NoAttribute | AccessError::NoKey)
    }

    pub fn subject(&self, frame: &Frame) -> Message {
        describe::subject(frame.workspace(), self.from)
    }

    /// The resource or module call that is read from, and how it is repeated.
    pub fn block<'f>(&self, frame: &Frame<'f>) -> Option<(Item, Option<Repeat<'f>>)> {
        let is_free = frame.binding_of(self.from.root().as_name()?).is_none();
        let item = frame.module().resolve(&Target::of(self.from).filter(|_| is_free)?)?;
        item.has_instances().then(|| (item, Repeat::of(frame.module().block(item))))
    }

    /// An error on the name or the key.
    pub fn error(&self, rule: &'static Rule, message: Message) -> Finding {
        let step = self.expr.as_attr().map(|attr| attr.name.span).or(self.index().map(|key| key.span));
        Finding::error(rule, step.unwrap_or(self.expr.span), message)
    }

    /// The same, with where the value that is read from gets its elements.
    pub fn error_with_source(&self, rule: &'static Rule, frame: &Frame, message: Message) -> Finding {
        let finding = self.error(rule, message);
        match self.block(frame) {
            Some((_, Some(repeat))) => finding.related(repeat.attribute().span(), "its instances come from here"),
            _ => trail::with_source(finding, frame, self.from, self.base),
        }
    }
}

pub(crate) fn has_attribute(value: &Value, name: &str) -> bool {
    value.kind() == Kind::Mapping && access::names(value).iter().any(|it| it == name)
}
