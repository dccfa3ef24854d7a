use tfeach_eval::module::when_destroy;

use crate::prelude::*;

rule! {
    /// A destroy-time provisioner reads something that may be gone when it runs.
    ///
    /// It and its connection may read only `self`, `count.index`, `each.key`, `path` and `terraform`. Store what it needs in
    /// the resource, and read that through `self`.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "host" {
    ///    for_each = { web = "10.0.0.5" }
    /// +  input    = each.value
    ///
    ///    provisioner "local-exec" {
    ///      when    = destroy
    /// -    command = "deregister ${each.value}"
    /// +    command = "deregister ${self.input}"
    ///    }
    ///  }
    /// ```
    "destroy-provisioner-reference",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let when = when_destroy(site.module.block(site.item), used.nesting.first()?)?.span();
    // Any other block has no place in a provisioner, which `unknown-argument` reports.
    if used.nesting.get(1).is_some_and(|it| !matches!(it.kind.name.as_str(), "connection" | "_")) {
        return None;
    }
    match used.target {
        Target::Each(name) if name.name != "value" => return None,
        Target::Count(_) | Target::Path(_) | Target::Terraform(_) | Target::Bare(_) => return None,
        _ => {}
    }
    let message = message!("a destroy-time provisioner cannot read {}", describe::subject(site.workspace, used.expr));
    let finding = Finding::error(&RULE, used.expr.span, message)
        .help("It has only `self`, `count.index` and `each.key`. Store the value in the resource, and read it through `self`.");
    Some(finding.related(when, "it runs on destroy"))
}
