//! An attribute of a map's elements that is read from the map itself.
//!
//! While the keys are unseen, that read does not fail: it gives a whole element. What fails is each use of it.

use crate::prelude::*;

/// The finding that names the cause, if this one is about such a use.
pub(crate) fn cause_of(finding: &Finding, frame: &Frame) -> Option<Finding> {
    let source = frame.workspace().source(finding.site.file).ok()?;
    let value = &source.around(finding.site).attribute?.value;
    let is_misread = |expr: &&Expr| {
        let Some(attr) = expr.as_attr() else { return false };
        let Some(map) = frame.peek(&attr.base).filter(|it| it.as_unknown().is_some()) else { return false };
        matches!(map.ty(), Type::Map(_))
            && map.ty().element().and_then(Type::as_object).is_some_and(|it| it.get(&attr.name.name).is_some())
    };
    let parts = value.descendants();
    let used = parts.iter().copied().filter(|it| finding.site.contains(it.span)).find(is_misread)?.base()?;
    // Each use in one argument is told at the first.
    let alike = parts.iter().copied().filter(|it| it.base().is_some_and(|base| base.is_same(used)));
    let read = alike.filter(is_misread).min_by_key(|it| it.span)?;
    let (map, name) = (frame.workspace().text(used.span), &read.as_attr()?.name.name);
    let message = message!("`{map}` is a map of objects, so `.{name}` takes the entry with that key, not an attribute");
    let help = message!("Pick an entry first, as in `{map}[KEY].{name}`, or loop over the entries.");
    let cause = Finding::error(&crate::rules::missing_key::RULE, read.span, message).help(help).failing_at(read.span);
    Some(Finding { severity: finding.severity, ..cause })
}
