use crate::prelude::*;

rule! {
    /// A `dynamic` block's label is used as its iterator, after `iterator` gave that another name.
    ///
    /// The new name replaces the label; it is not a second one.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    ///      for_each = ["install"]
    ///      iterator = step
    ///      content {
    /// -      content = part.value
    /// +      content = step.value
    ///      }
    ///    }
    ///  }
    /// ```
    "renamed-iterator",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let Target::Resource { kind: label, name, .. } = used.target else { return None };
    let block = used.dynamics().find(|block| block.label(0) == Some(label))?;
    let is_iterator = matches!(name.name.as_str(), "key" | "value") && site.module.resolve(&used.target).is_none();
    let (iterator, renaming) = (dynamic_iterator(block).filter(|_| is_iterator)?, block.body.attribute("iterator")?);
    let finding = Finding::error(
        &RULE,
        used.expr.span,
        message!("the iterator of this block is called `{iterator}`, not `{label}`"),
    );
    Some(finding.help(message!("Use `{iterator}.{}`.", name.name)).related(renaming.span(), "it is renamed here"))
}
