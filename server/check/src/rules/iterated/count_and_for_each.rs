use crate::prelude::*;

rule! {
    /// A block has both `count` and `for_each`.
    ///
    /// A block is repeated one way. If `count` is a switch, filter the collection by the same condition. If it is a number of
    /// copies, iterate over each pair of element and number.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "queue" {
    /// -  count    = 2
    /// -  for_each = toset(["mail", "jobs"])
    /// +  for_each = { for pair in setproduct(["mail", "jobs"], range(2)) : "${pair[0]}-${pair[1]}" => pair }
    ///  }
    /// ```
    "count-and-for-each",
    Module(check),
}

fn check(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for item in module.items().filter(|item| item.has_instances()) {
        let body = &module.block(item).body;
        let (Some(count), Some(for_each)) = (body.attribute("count"), body.attribute("for_each")) else { continue };
        let message = message!("`{}` has both `count` and `for_each`, and may have only one", module.address(item));
        let finding = Finding::error(&RULE, count.name.span, message).help(
            "Keep `for_each`. Move a condition into it as a filter, or a number of copies as `setproduct(…, range(…))`.",
        );
        findings.push(finding.related(for_each.span(), "`for_each` is set here"));
    }
}
