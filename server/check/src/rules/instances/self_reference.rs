use crate::prelude::*;

rule! {
    /// A resource refers to itself.
    ///
    /// Terraform orders whole blocks, so one instance cannot read another of the same block, not even the one before it.
    /// Split the block in two, or compute the value from the inputs. Provisioners may name their own resource, and a
    /// postcondition reads it as `self`.
    ///
    /// ```diff fails
    /// +resource "terraform_data" "leader" {}
    /// +
    ///  resource "terraform_data" "node" {
    /// -  count = 3
    /// -  input = count.index == 0 ? null : terraform_data.node[0].id
    /// +  count = 2
    /// +  input = terraform_data.leader.id
    ///  }
    /// ```
    "self-reference",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    if !matches!(site.item, Item::Resource(_)) || site.module.resolve(&used.target) != Some(site.item) {
        return None;
    }
    let address = site.module.address(site.item);
    let finding = Finding::error(&RULE, used.expr.span, message!("`{address}` refers to itself"));
    let kind = |depth: usize| used.nesting.get(depth).map(|block| block.kind.name.as_str());
    match (kind(0), kind(1), used.attribute.name.name.as_str()) {
        (Some("provisioner" | "connection"), ..) | (Some("lifecycle"), None, _) | (None, _, "depends_on") => None,
        (Some("lifecycle"), Some("postcondition"), _) => {
            Some(finding.help("In a postcondition, the instance is `self`."))
        }
        (Some("lifecycle"), Some("precondition"), _) => {
            Some(finding.help("Test the inputs here, or `self` in a postcondition."))
        }
        (Some("lifecycle"), ..) => None,
        (None, _, "count" | "for_each") => Some(finding.help("Work out its instances from the inputs.")),
        _ => {
            let finding = finding
                .help("No instance can read another of the same block. Split the block, or work from its inputs.");
            // A literal key may name an instance that does not exist, in a branch that is not taken.
            let is_own = used.step.and_then(Expr::index_key).is_none_or(|key| !key.is_literal_key() || key.is_zero());
            Some(if site.repeat().is_none_or(|it| is_own && has_instance(it)) {
                finding
            } else {
                finding.into_warning()
            })
        }
    }
}

/// A block with no instances plans, whatever it refers to.
fn has_instance(repeat: Repeat) -> bool {
    constant(&repeat.attribute().value)
        .is_ok_and(|it| it.parts().next().is_some() || it.as_number().is_some_and(|it| !it.is_zero()))
}
