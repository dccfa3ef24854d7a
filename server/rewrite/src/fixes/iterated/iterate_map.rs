use crate::prelude::*;

fix! {
    /// Repeats a block over a map itself, where it is repeated over the keys and reads the values.
    ///
    /// The instances keep their keys. An `each.value` that stands for the key becomes `each.key`.
    ///
    /// ```diff
    ///  locals {
    ///    queues = { mail = { size = 1 } }
    ///  }
    ///
    ///  resource "terraform_data" "queue" {
    /// -  for_each = toset(keys(local.queues))
    /// -  input    = "${each.value}-${each.value.size}"
    /// +  for_each = local.queues
    /// +  input    = "${each.key}-${each.value.size}"
    ///  }
    /// ```
    [for_each_list, wrong_access] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let block = cx.block()?;
    let Repeat::ForEach(for_each) = Repeat::of(block)? else { return None };
    let map = for_each.value.without_calls(&["toset", "tolist", "sort"]).argument_of("keys")?;
    let values = iterator_reads(&block.body, "each").into_iter().filter(|(_, name)| *name == "value");
    let (of_entry, of_key): (Vec<_>, Vec<_>) = values.map(|(read, _)| read).partition(|read| {
        let around = cx.source.around(read.span).expressions;
        let whole = |it: &&'_ Expr| match it.as_call() {
            Some(call) if matches!(call.plain_name(), "lookup" | "keys" | "values" | "merge") => {
                call.args.first().map(|it| it.span)
            }
            _ => it.base().map(|base| base.span),
        };
        around.iter().filter_map(whole).any(|span| span == read.span)
    });
    let mut edits = retarget(cx, &for_each.value, map, "", "");
    edits.extend(of_key.iter().map(|read| Edit::replace(read.span, "each.key")));
    (!of_entry.is_empty()).then(|| Candidate::new("Repeat over the map itself", edits))
}
