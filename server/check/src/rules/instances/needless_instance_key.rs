use tfeach_eval::module::is_each;

use crate::prelude::*;

rule! {
    /// An instance key is put on a resource or module that is not repeated.
    ///
    /// Without `count` or `for_each` there is one instance, and it has no key. On a resource, Terraform rejects a literal key
    /// even inside `try()`.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "gateway" {}
    ///
    ///  output "id" {
    /// -  value = terraform_data.gateway[0].id
    /// +  value = terraform_data.gateway.id
    ///  }
    /// ```
    "needless-instance-key",
    Reference(of_resource),
    Fault(of_module),
}

fn of_resource(used: &Use, site: &Site) -> Option<Finding> {
    let step = used.step?;
    let key = step.index_key()?;
    let item = site.module.resolve(&used.target).filter(|item| matches!(item, Item::Resource(_)))?;
    let block = site.module.block(item);
    if Repeat::of(block).is_some() || block.body.damaged {
        return None;
    }
    if key.is_literal_key() {
        return Some(report(site.module, item, step));
    }
    // Any other key is an ordinary read, which works if it names an attribute.
    let is_instance_key =
        is_count_index(key) || is_each(key, "key") && used.next_step.is_some_and(|next| next.as_attr().is_some());
    (is_instance_key && !used.around(used.expr).is_in_call(&["try", "can"]))
        .then(|| report(site.module, item, step).into_warning())
}

fn of_module(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.index().is_some() && read.is_absent())?;
    let (item, None) = read.block(frame)? else { return None };
    Some(report(frame.module(), item, read.expr))
}

fn report(module: &Module, item: Item, step: &Expr) -> Finding {
    let address = module.address(item);
    Finding::error(
        &RULE,
        step.span,
        message!("`{address}` has neither `count` nor `for_each`, so it takes no instance key"),
    )
    .help("Remove the brackets, or repeat the block.")
    .related(module.header(item), message!("`{address}` is declared here"))
}
