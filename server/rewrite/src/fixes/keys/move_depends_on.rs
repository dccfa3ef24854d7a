use tfeach_values::Reason;

use crate::prelude::*;

fix! {
    /// Moves `depends_on` from a data source to the block that it repeats, so that it is read during the plan.
    ///
    /// ```diff
    ///  resource "terraform_data" "network" {
    ///    input = "lab"
    ///  }
    ///
    ///  data "local_file" "hosts" {
    ///    filename = "${path.module}/hosts.txt"
    /// -
    /// -  depends_on = [terraform_data.network]
    ///  }
    ///
    ///  resource "terraform_data" "host" {
    /// -  for_each = toset(split("\n", trimspace(data.local_file.hosts.content)))
    /// -  input    = each.key
    /// +  for_each   = toset(split("\n", trimspace(data.local_file.hosts.content)))
    /// +  input      = each.key
    /// +  depends_on = [terraform_data.network]
    ///  }
    /// ```
    [pending_for_each, pending_count] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (value, module, block) = (cx.refused_value()?, cx.module()?, cx.block()?);
    let cause = Some(&value.first_pending()?.cause).filter(|it| it.reason == Reason::DeferredData)?;
    let depends_on = module.block(module.item_at(cause.span)?).body.attribute("depends_on")?;
    let source = cx.workspace().source(depends_on.span().file).ok()?;
    let mut edits = vec![place::remove(&source, depends_on.span())];
    match (block.body.value("depends_on"), &depends_on.value.kind) {
        (Some(own), ExprKind::Tuple(entries)) => {
            let entries: Vec<String> = entries.iter().map(|it| cx.code(it)).collect();
            edits.extend(place::add_item(&cx.source, own, None, &entries.join(", "))?);
        }
        _ => edits.extend(place::add_argument(&cx.source, &block.body, "depends_on", &cx.code(&depends_on.value))),
    }
    Some(Candidate::new("Move depends_on from the data source to this block", edits))
}
