use rustc_hash::FxHashMap;
use tfeach_eval::{Module, Workspace};
use tfeach_syntax::Expr;
use tfeach_values::show;

use super::reads::index_of;
use crate::Finding;

rule! {
    /// Two `moved` blocks take one instance to different places, or two instances to one.
    ///
    /// It tends to come from copying a block for each key and changing only one of its addresses.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "node" {
    ///   for_each = toset(["app", "db"])
    /// }
    ///
    /// moved {
    ///   from = terraform_data.node[0]
    ///   to   = terraform_data.node["app"]
    /// }
    ///
    /// moved {
    ///   from = terraform_data.node[0]
    ///   to   = terraform_data.node["db"]
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "node" {
    ///   for_each = toset(["app", "db"])
    /// }
    ///
    /// moved {
    ///   from = terraform_data.node[0]
    ///   to   = terraform_data.node["app"]
    /// }
    ///
    /// moved {
    ///   from = terraform_data.node[1]
    ///   to   = terraform_data.node["db"]
    /// }
    /// ```
    "ambiguous-move",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let blocks = module.others.iter().filter(|block| block.kind.name == "moved");
    let moves: Vec<_> = blocks.filter_map(|it| Some((it, [it.body.value("from")?, it.body.value("to")?]))).collect();
    if moves.len() < 2 || module.is_damaged() {
        return;
    }
    // Spaces and the old `.0` spelling would otherwise make one address look like two.
    let text = |end: &Expr| workspace.text(end.span);
    let bare = |end: &Expr| text(end).replace(" ", "").replace("[", ".").replace("]", "");
    for (shared, problem) in [(0, "is moved to two places"), (1, "is the target of two moves")] {
        let mut first = FxHashMap::default();
        for (block, ends) in &moves {
            // With no key at either end it moves the whole block, which is another thing than the instance with no key.
            let is_of_instance = ends.iter().any(|end| index_of(end).is_some());
            let earlier = *first.entry((text(ends[shared]), is_of_instance)).or_insert(ends);
            if bare(earlier[1 - shared]) != bare(ends[1 - shared]) {
                let message = format!("`{}` {problem}", show::printable(&text(ends[shared])));
                let finding = Finding::error(&RULE, block.header().to(ends[shared].span), message)
                    .help("Give each instance one move.");
                findings.push(finding.related(earlier[shared].span, "the other move is here"));
            }
        }
    }
}
