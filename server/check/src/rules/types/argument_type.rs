use crate::prelude::*;

rule! {
    /// A value does not fit the type of a resource's argument.
    ///
    /// The types come from the bundled provider table or from the schemas named in `tfeach.toml`. A finding that
    /// rests on the bundled table is a warning, since the provider in use may be another release.
    /// Null fits any argument but a required one.
    ///
    /// ```diff fails
    ///  resource "null_resource" "deploy" {
    /// -  triggers = { modules = ["ssl", "gzip"] }
    /// +  triggers = { modules = join(",", ["ssl", "gzip"]) }
    ///  }
    /// ```
    "argument-type",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Argument { attribute, mismatch, .. } = fault else { return None };
    let message = message!("`{}` {}", describe::path(&attribute.name.name, mismatch), describe::mismatch(mismatch));
    let finding = Finding::error(&RULE, attribute.value.span, message)
        .related(mismatch.found.origin(), "this is the value at fault");
    // Terraform takes a null for a missing argument, and says so at the block.
    let block = frame.item().filter(|_| mismatch.found.is_null()).map(|item| frame.module().header(item));
    Some(block.into_iter().fold(finding, |finding, header| finding.related(header, "this block requires it")))
}
