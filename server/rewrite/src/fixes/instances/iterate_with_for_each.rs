use crate::prelude::*;

fix! {
    /// Uses `for_each` where `count` steps through a map or a set, which has no positions.
    ///
    /// ```diff
    ///  variable "records" {
    ///    type    = map(string)
    ///    default = { mail = "192.0.2.10", www = "192.0.2.20" }
    ///  }
    ///
    ///  resource "terraform_data" "record" {
    /// -  count = length(var.records)
    /// -  input = var.records[count.index]
    /// +  for_each = var.records
    /// +  input    = each.value
    ///  }
    /// ```
    [wrong_access] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (block, collection) = (cx.block()?, cx.expr()?.base()?);
    let count = block.body.attribute("count")?;
    let is_it = |expr: &Expr| expr.is_same(collection);
    count.value.argument_of("length").filter(|it| is_it(it))?;
    let mut edits =
        vec![Edit::replace(count.name.span, "for_each"), Edit::replace(count.value.span, cx.code(collection))];
    for (index, _) in iterator_reads(&block.body, "count") {
        let read = cx.parent(index).filter(|it| it.base().is_some_and(is_it))?;
        edits.push(Edit::replace(read.span, "each.value"));
    }
    Some(Candidate::new("Use for_each instead of count", edits))
}
