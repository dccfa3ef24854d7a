use tfeach_eval::module::{Target, Use};
use tfeach_syntax::Block;

use super::Site;
use crate::{Finding, describe};

rule! {
    /// A destroy-time provisioner reads something that may be gone when it runs.
    ///
    /// It and its connection may read only `self`, `count.index`, `each.key`, `path` and `terraform`. Store what it needs in
    /// the resource, and read that through `self`.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "host" {
    ///   for_each = { web = "10.0.0.5" }
    ///
    ///   provisioner "local-exec" {
    ///     when    = destroy
    ///     command = "deregister ${each.value}"
    ///   }
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "host" {
    ///   for_each = { web = "10.0.0.5" }
    ///   input    = each.value
    ///
    ///   provisioner "local-exec" {
    ///     when    = destroy
    ///     command = "deregister ${self.input}"
    ///   }
    /// }
    /// ```
    "destroy-provisioner-reference",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let outermost = used.nesting.first()?;
    let when = match outermost.kind.name.as_str() {
        "connection" => site.module.block(site.item).body.blocks.iter().find_map(when_destroy),
        _ => when_destroy(outermost),
    }?;
    match used.target {
        Target::Each(name) if name.name != "value" => return None,
        Target::Count(_) | Target::Path(_) | Target::Terraform(_) | Target::Bare(_) => return None,
        _ => {}
    }
    let message = format!("a destroy-time provisioner cannot read {}", describe::subject(site.workspace, used.expr));
    let finding = Finding::error(&RULE, used.expr.span, message)
        .help("It has only `self`, `count.index` and `each.key`. Store the value in the resource, and read it through `self`.");
    Some(finding.related(when, "it runs on destroy"))
}

fn when_destroy(block: &Block) -> Option<tfeach_syntax::Span> {
    let when = block.body.attribute("when").filter(|_| block.kind.name == "provisioner")?;
    (when.value.as_name().or(when.value.as_string())? == "destroy").then(|| when.span())
}
