//! What the rules about written data share.

use crate::prelude::*;

/// A read of an attribute or key that is not there. Nothing in it is secret.
pub(crate) struct Miss<'a> {
    /// The attribute step, the index step or the `lookup` call.
    pub expr: &'a Expr,
    pub base: &'a Value,
    pub name: &'a Str,
}

impl<'a> Miss<'a> {
    pub fn of_fault(fault: &Fault<'a>) -> Option<Miss<'a>> {
        match *fault {
            Fault::Access { expr, base, key, error: AccessError::NoAttribute | AccessError::NoKey } => {
                Miss::new(expr, base, key)
            }
            _ => None,
        }
    }

    /// One that `try`, `can` or the default of `lookup` makes up for.
    pub fn of_fallback(event: &Event<'a>) -> Option<Miss<'a>> {
        match *event {
            Event::Caught(fault) => Miss::of_fault(fault),
            Event::Called { expr, call, args: [base, key, _], .. } if call.name.name == "lookup" => {
                let is_missing = |miss: &Miss| tfeach_values::access::attribute(base, miss.name).is_err();
                Miss::new(expr, base, key).filter(|miss| base.kind() == Kind::Mapping && is_missing(miss))
            }
            _ => None,
        }
    }

    fn new(expr: &'a Expr, base: &'a Value, key: &'a Value) -> Option<Miss<'a>> {
        Some(Miss { expr, base, name: key.as_str().filter(|_| !key.is_secret())? })
    }
}

pub(crate) fn entry_named<'a>(whole: &'a Value, name: &str) -> Option<&'a Value> {
    whole.as_fields()?.get(name)
}

/// Where the object was written with this key, which a conversion may have dropped since.
pub(crate) fn written_key(workspace: &Workspace, object: &Value, name: &str) -> Option<Span> {
    /// Searching larger objects at every read would cost more than the evaluation.
    const MAX_BYTES: usize = 4096;
    let origin = Some(object.origin()).filter(|origin| origin.range().len() <= MAX_BYTES)?;
    let source = workspace.source(origin.file).ok().filter(|source| source.slice(origin).contains(name))?;
    if source.has_body() {
        let literal = source.around(origin).expression().filter(|expr| expr.span == origin)?;
        return Some(literal.item_named(name)?.key.span);
    }
    let read = if source.is_json() { decode::json } else { decode::yaml };
    let document = read(source.as_value()).ok()?.value;
    let mut node = &document;
    while node.origin() != origin {
        node = node.parts().find(|part| part.origin().contains(origin))?;
    }
    entry_named(node, name).map(Value::origin)
}
