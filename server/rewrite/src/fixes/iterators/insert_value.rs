use crate::fixes::support::site::part_meant;
use crate::prelude::*;

fix! {
    /// Reads an iterator's element through `.value`.
    ///
    /// ```diff
    ///  resource "terraform_data" "disk" {
    ///    for_each = { data = { size = 100 } }
    /// -  input    = each.size
    /// +  input    = each.value.size
    ///  }
    /// ```
    [iterator_without_value] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let Some(attr) = expr.as_attr() else {
        let iterator = expr.as_call_of("lookup").map_or(Some(expr), |it| it.args.first())?.root();
        let part = if iterator.as_name()? == "count" { ".index" } else { ".value" };
        candidates.push(Candidate::new(message!("Insert `{part}`"), [Edit::after(iterator.span, part)]));
        return Some(());
    };
    let (iterator, name) = (attr.base.as_name()?, &attr.name);
    let renamed = |part: &str| Candidate::new(message!("Use `{iterator}.{part}`"), [Edit::replace(name.span, part)]);
    if iterator == "count" {
        candidates
            .push(renamed(&name.name.strip_prefix("index-").map_or("index".into(), |it| format!("index - {it}"))));
        return Some(());
    }
    let slip = part_meant(&name.name);
    candidates.extend(slip.map(renamed));
    let is_sure = slip.is_none() && cx.finding.is_failure;
    candidates.push(Candidate::new("Insert `.value`", [Edit::after(attr.base.span, ".value")]).safe_if(is_sure));
    // In a `dynamic` block, the attribute may belong to that block's element.
    for inner in cx.dynamics().into_iter().filter_map(dynamic_iterator).filter(|_| iterator == "each") {
        let element = format!("{inner}.value");
        candidates.push(Candidate::new(message!("Use `{element}`"), [Edit::replace(attr.base.span, &element)]));
    }
    candidates.extend((name.name == "name").then(|| renamed("key")));
    Some(())
}
