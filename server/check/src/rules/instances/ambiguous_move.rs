use tfeach_eval::{BlockRef, InstanceKey};

use crate::prelude::*;

rule! {
    /// Two `moved` blocks take one instance to different places, or two instances to one.
    ///
    /// It tends to come from copying a block for each key and changing only one of its addresses.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "node" {
    ///    for_each = toset(["app", "db"])
    ///  }
    ///
    ///  moved {
    ///    from = terraform_data.node[0]
    ///    to   = terraform_data.node["app"]
    ///  }
    ///
    ///  moved {
    /// -  from = terraform_data.node[0]
    /// +  from = terraform_data.node[1]
    ///    to   = terraform_data.node["db"]
    ///  }
    /// ```
    "ambiguous-move",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let blocks = module.others.iter().filter(|block| block.kind.name == "moved");
    let ends = |block: &BlockRef| {
        let [from, to] = ["from", "to"].map(|end| {
            block.body.value(end).and_then(|it| Some((Address::default().resolve(it, InstanceKey::written)?, it.span)))
        });
        Some((block.header(), [from?, to?]))
    };
    let moves: Vec<_> = blocks.filter_map(ends).filter(|_| !module.is_damaged()).collect();
    for (shared, problem) in [(0, "is moved to two places"), (1, "is the target of two moves")] {
        let mut first = FxHashMap::default();
        for (header, ends) in &moves {
            // With no key at either end it moves the whole block, which is another thing than the instance with no key.
            let is_of_instance = ends.iter().any(|(address, _)| address.key().is_some());
            let (address, span) = &ends[shared];
            let earlier = *first.entry((address, is_of_instance)).or_insert(ends);
            if earlier[1 - shared].0 != ends[1 - shared].0 {
                let message = message!("`{}` {problem}", show::printable(&workspace.text(*span)));
                let finding = Finding::error(&RULE, header.to(*span), message).help("Give each instance one move.");
                findings.push(finding.related(earlier[shared].1, "the other move is here"));
            }
        }
    }
}
