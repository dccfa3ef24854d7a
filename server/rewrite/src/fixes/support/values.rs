//! The values at a finding: those that its cause holds, and those that the probe finds.

use tfeach_values::convert::Mismatch;

use crate::prelude::*;

impl Context<'_> {
    /// The value and the key of the read that fails.
    pub(crate) fn failed_read(&self) -> Option<(&Value, &Value)> {
        if let Cause::Read { base, key } = &self.finding.cause { Some((base, key)) } else { None }
    }

    /// The arguments of the call that fails, and the position of the one at fault.
    pub(crate) fn failed_call(&self) -> Option<(&[Value], Option<usize>)> {
        if let Cause::Call { args, position } = &self.finding.cause { Some((args, *position)) } else { None }
    }

    /// The value that `count`, `for_each` or a loop refuses.
    pub(crate) fn refused_value(&self) -> Option<&Value> {
        if let Cause::Refused(value) = &self.finding.cause { Some(value) } else { None }
    }

    pub(crate) fn mismatch(&self) -> Option<&Mismatch> {
        if let Cause::Mismatch { mismatch, .. } = &self.finding.cause { Some(mismatch) } else { None }
    }

    /// The value that the site fails on, and the code that gives it.
    pub(crate) fn culprit(&self) -> Option<(&Value, &Expr)> {
        let expr = self.expr()?;
        match &self.finding.cause {
            Cause::Refused(value) => Some((value, expr.as_splat().map_or(expr, |splat| &splat.source))),
            Cause::Read { base, .. } => Some((base, expr.base()?)),
            Cause::Condition(value) => Some((value, expr)),
            Cause::Call { args, position } => Some((args.get((*position)?)?, expr.as_call()?.args.get((*position)?)?)),
            Cause::Operand { value, position } => {
                expr.as_binary().map(|it| (value, if *position == 0 { &it.left } else { &it.right }))
            }
            _ => None,
        }
    }

    /// What `read` makes of each evaluation of the site.
    pub(crate) fn each_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Vec<T> {
        let probe = self.analysis.probe(self.site, self.cancel).only_at_focus();
        probe.read_all(|reached| if reached.frame.is_skipped() { None } else { read(reached.frame) })
    }

    /// What `read` makes of the site's surroundings, which are the same in every pass that reaches it.
    pub(crate) fn first_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Option<T> {
        let probe = self.analysis.probe(self.site, self.cancel).only_at_focus();
        let in_pass = |pass| probe.read(pass, |it| (!it.frame.is_skipped()).then(|| read(it.frame))).into_iter().next();
        probe.passes().rev().find_map(in_pass).flatten()
    }

    /// The values that an expression would have at the site, wherever it does not fail.
    pub(crate) fn peek(&self, expr: &Expr) -> Vec<Value> {
        self.each_time(|frame| frame.peek(expr))
    }

    /// The places whose values wait for apply: in the site, and in the locals, arguments and outputs behind it.
    pub(crate) fn pending_parts(&self) -> Vec<Span> {
        let found = self.at_fault(|frame| {
            let mut spans = Vec::new();
            note_pending(frame, self.expr()?, &mut spans);
            Some(spans)
        });
        found.unwrap_or_default()
    }
}

fn note_pending(frame: &Frame, expr: &Expr, spans: &mut Vec<Span>) {
    /// Each place may cost a trial, and a repair further off than this would be hard to relate to its finding.
    const MOST: usize = 32;
    expr.walk_scoped(&Bound::NONE, &mut |part, bound| {
        let is_free = part.root().as_name().is_none_or(|name| bound.find(name).is_none());
        let is_new = spans.len() < MOST && is_free && !spans.contains(&part.span);
        if is_new && frame.peek(part).is_some_and(|value| value.has_pending()) {
            spans.push(part.span);
            frame.follow(part, |frame, source| note_pending(frame, source, spans));
        }
        is_new
    });
}

/// Whether this is an instance of a resource, whose attributes are no collection.
pub(crate) fn is_instance(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| matches!(it.shape, Shape::Record(_)))
        && access::names(value).iter().any(|name| name == "id")
}

/// What stands between the items, if a text is a list of them.
pub(crate) fn separator_in(text: &str) -> Option<&'static str> {
    [", ", ",", ";"].into_iter().find(|it| text.contains(it))
}
