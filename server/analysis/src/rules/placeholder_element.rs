use tfeach_eval::{Fault, Frame};
use tfeach_syntax::ExprKind;
use tfeach_values::show;

use super::reads::Read;
use super::trail;
use crate::Finding;

rule! {
    /// A block is switched on with a placeholder such as `[1]`, and then reads attributes from the placeholder.
    ///
    /// The iterator's value is whatever is in the list. Put the object itself there.
    ///
    /// ```hcl fails
    /// locals {
    ///   step = { script = "install" }
    /// }
    ///
    /// data "cloudinit_config" "boot" {
    ///   dynamic "part" {
    ///     for_each = local.step == null ? [] : [1]
    ///     content {
    ///       content = part.value.script
    ///     }
    ///   }
    /// }
    /// ```
    ///
    /// ```hcl works
    /// locals {
    ///   step = { script = "install" }
    /// }
    ///
    /// data "cloudinit_config" "boot" {
    ///   dynamic "part" {
    ///     for_each = local.step == null ? [] : [local.step]
    ///     content {
    ///       content = part.value.script
    ///     }
    ///   }
    /// }
    /// ```
    "placeholder-element",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.base.kind().is_primitive() && trail::is_element(frame, read.from))?;
    let name = &read.expr.as_attr()?.name.name;
    trail::driver(frame, read.from, |_, source| {
        let is_switch = matches!(source.without_parens().kind, ExprKind::Conditional(_));
        (is_switch && read.base.is_known() && source.span.contains(read.base.origin())).then(|| {
            let message = format!(
                "{} is only the placeholder {}, which has no `{name}`",
                read.subject(frame),
                show::brief(read.base)
            );
            Finding::error(&RULE, read.base.origin(), message)
                .help("Put the object itself in place of the placeholder, or read from the object directly.")
                .related(read.expr.span, "it is read here")
        })
    })
}
