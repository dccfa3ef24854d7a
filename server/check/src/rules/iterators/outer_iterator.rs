use crate::prelude::*;

rule! {
    /// An attribute is read from one loop's element, and it is another loop's element that has it.
    ///
    /// Inside a `dynamic` block, `each` still means the instance of the resource. The block's own element goes by the block's
    /// name.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    ///    for_each = { web = { steps = [{ script = "install" }] } }
    ///
    ///    dynamic "part" {
    ///      for_each = each.value.steps
    ///      content {
    /// -      content = each.value.script
    /// +      content = part.value.script
    ///      }
    ///    }
    ///  }
    /// ```
    "outer-iterator",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| trail::is_element(frame, read.from))?;
    let (name, root) = (read.name()?, read.from.root().as_name()?);
    let own = frame.binding_of(root);
    let mut inner = frame.visible_bindings().take_while(|it| own.is_none_or(|own| !std::ptr::eq(*it, own)));
    let (element, span) = match inner.find(|binding| has_attribute(&binding.value, name))?.binder {
        Binder::Dynamic { iterator, block } => (format!("{iterator}.value"), block.header()),
        Binder::For(clause) => (clause.value_variable()?.name.to_string(), clause.span),
        _ => return None,
    };
    let message = message!(
        "{} is the outer loop's element and has no `{}`, but `{element}` does",
        read.subject(frame),
        name.escape_debug()
    );
    let finding = Finding::error(&RULE, read.expr.span, message).help(message!("Read it from `{element}`."));
    Some(finding.related(span, "the inner loop is here"))
}
