use crate::prelude::*;

rule! {
    /// A `dynamic` block is nested in another of the same name, as an inner loop.
    ///
    /// Nested `dynamic` blocks generate nested blocks. To make blocks side by side from two levels of data, flatten the data
    /// and use one `dynamic` block.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    /// -    for_each = [["fetch", "unpack"], ["start"]]
    /// -    iterator = phase
    /// +    for_each = flatten([["fetch", "unpack"], ["start"]])
    ///      content {
    /// -      dynamic "part" {
    /// -        for_each = phase.value
    /// -        content {
    /// -          content = part.value
    /// -        }
    /// -      }
    /// +      content = part.value
    ///      }
    ///    }
    ///  }
    /// ```
    "dynamic-as-inner-loop",
    Block(check),
}

fn check(inner: &Nested) -> Option<Finding> {
    let label = inner.block.label(0).filter(|_| inner.kind() == "dynamic")?;
    let outer = inner.parent?.parent.filter(|it| it.kind() == "dynamic" && it.block.label(0) == Some(label))?;
    // Some blocks do nest in themselves, so only a schema can tell.
    let schema = outer.schema?;
    (schema.block(label).is_none() && schema.attribute(label).is_none()).then(|| {
        let message = message!("this generates `{label}` blocks inside a `{label}` block, which has no such part");
        let finding = Finding::error(&RULE, inner.block.header(), message).help(
            "A nested `dynamic` is not an inner loop. Use one `dynamic` block over `flatten([for … : [for … : …]])`.",
        );
        inner.by_schema(finding.related(outer.block.header(), "the outer block is here"))
    })
}
