use crate::prelude::*;

rule! {
    /// A block is switched on with a placeholder such as `[1]`, and then reads attributes from the placeholder.
    ///
    /// The iterator's value is whatever is in the list. Put the object itself there.
    ///
    /// ```diff fails
    ///  locals {
    ///    step = { script = "install" }
    ///  }
    ///
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    /// -    for_each = local.step == null ? [] : [1]
    /// +    for_each = local.step == null ? [] : [local.step]
    ///      content {
    ///        content = part.value.script
    ///      }
    ///    }
    ///  }
    /// ```
    "placeholder-element",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.base.kind().is_primitive() && trail::is_element(frame, read.from))?;
    let name = &read.expr.as_attr()?.name.name;
    let (span, placeholder) = trail::driver(frame, read.from, |outer, source| {
        let switch = source.without_parens().as_conditional()?;
        let only = match (&switch.then.kind, &switch.otherwise.kind) {
            (ExprKind::Tuple(a), ExprKind::Tuple(b)) if a.len() + b.len() == 1 => a.first().or(b.first())?,
            _ => return None,
        };
        let is_placeholder = only.is_literal_key() || matches!(only.kind, ExprKind::Bool(_));
        Some((only.span, outer.peek(only).filter(|_| is_placeholder)?.part_of(read.base)))
    })?;
    let (subject, placeholder) = (read.subject(frame), Message::value(&placeholder));
    let message = message!("{subject} is only the placeholder {placeholder}, which has no `{name}`");
    let finding = Finding::error(&RULE, span, message)
        .help("Put the object itself in place of the placeholder, or read from the object directly.");
    Some(finding.related(read.expr.span, "it is read here"))
}
