use crate::prelude::*;

fix! {
    /// Uses `count` where `for_each` is given a switch or a number.
    ///
    /// ```diff
    ///  variable "create_bastion" {
    ///    type    = bool
    ///    default = true
    ///  }
    ///
    ///  resource "terraform_data" "bastion" {
    /// -  for_each = var.create_bastion ? [1] : []
    /// -  input    = "bastion"
    /// +  count = var.create_bastion ? 1 : 0
    /// +  input = "bastion"
    ///  }
    /// ```
    [for_each_non_strings, for_each_list, not_a_collection] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let around = cx.around();
    let ([block], Some(for_each)) = (&around.blocks[..], around.attribute) else { return None };
    if for_each.name.name != "for_each" || for_each.value.span != cx.site {
        return None;
    }
    let (expr, reads) = (&for_each.value, iterator_reads(&block.body, "each"));
    let mut edits = vec![Edit::replace(for_each.name.span, "count")];
    let inner = expr.without_calls(&["toset"]);
    match (cx.refused_value()?.kind(), &inner.without_parens().kind) {
        (Kind::Number, _) => edits.extend(reads.iter().map(|(read, _)| Edit::replace(read.span, "count.index"))),
        _ if !reads.is_empty() => return None,
        (Kind::Bool, _) => edits.push(Edit::replace(expr.span, format!("{} ? 1 : 0", cx.test(expr, true)))),
        (_, ExprKind::Conditional(it)) => {
            edits.extend(retarget(cx, expr, inner, "", ""));
            for branch in [&it.then, &it.otherwise] {
                let items = branch.without_calls(&["toset"]).as_tuple()?;
                edits.push((items.len() < 2).then(|| Edit::replace(branch.span, items.len().to_string()))?);
            }
        }
        _ => return None,
    }
    Some(Candidate::new("Use count instead of for_each", edits))
}
