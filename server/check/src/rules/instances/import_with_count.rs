use crate::prelude::*;

rule! {
    /// An `import` block has `count`.
    ///
    /// It takes only `for_each`, which here may be a list. `each.key` is then the position.
    ///
    /// ```diff fails
    ///  import {
    /// -  count = 2
    /// -  to    = terraform_data.node[count.index]
    /// -  id    = "node-${count.index}"
    /// +  for_each = range(2)
    /// +  to       = terraform_data.node[each.key]
    /// +  id       = "node-${each.key}"
    ///  }
    ///
    ///  resource "terraform_data" "node" {
    ///    count = 2
    ///  }
    /// ```
    "import-with-count",
    Module(check),
}

fn check(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let imports = module.others.iter().filter(|block| block.kind.name == "import");
    findings.extend(imports.filter_map(|block| block.body.attribute("count")).map(|count| {
        Finding::error(&RULE, count.name.span, "an `import` block takes `for_each`, not `count`")
            .help("Use `for_each = range(…)`, and `each.key` in place of `count.index`.")
    }));
}
