use crate::prelude::*;

fix! {
    /// Gives an import the key that its target needs, `for_each` in place of `count`, or its target's filter.
    ///
    /// ```diff
    ///  locals {
    ///    existing = { billing = "id-1001", support = "id-1002" }
    ///  }
    ///
    ///  import {
    ///    for_each = local.existing
    /// -  to       = terraform_data.account
    /// +  to       = terraform_data.account[each.key]
    ///    id       = each.value
    ///  }
    ///
    ///  resource "terraform_data" "account" {
    ///    for_each = local.existing
    ///  }
    /// ```
    [import_target, import_with_count] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let body = &cx.block()?.body;
    if let Some(count) = body.attribute("count") {
        let code = cx.rounds_for(&count.value);
        let reads = iterator_reads(body, "count").into_iter().map(|(read, _)| Edit::replace(read.span, "each.key"));
        let edits = reads.chain([Edit::replace(count.name.span, "for_each"), Edit::replace(count.value.span, code)]);
        candidates.push(Candidate::new("Use for_each instead of count", edits));
        return Some(());
    }
    let (step, for_each) = (cx.source.expression_at(cx.finding.span)?, body.value("for_each"));
    let keys: &[&str] = if for_each.is_some() { &["each.key", "each.value"] } else { &["0"] };
    let ExprKind::Index(index) = &step.kind else {
        let keyed =
            |key| Candidate::new(message!("Import into `[{key}]`"), [Edit::after(step.span, format!("[{key}]"))]);
        candidates.extend(keys.iter().map(keyed));
        return Some(());
    };
    candidates.extend(
        keys.iter().map(|key| Candidate::new(message!("Import into `[{key}]`"), [Edit::replace(index.key.span, *key)])),
    );
    candidates.push(Candidate::new("Remove the index", [Edit::delete(index.base.span.at_end().to(step.span))]));
    let driver = &cx.repeat_of(&index.base)?.attribute().value;
    let filter = driver.as_for()?;
    if filter.keeps_elements() && filter.clause.collection.is_same(for_each?) {
        candidates.push(Candidate::new(
            "Filter the imports like their target",
            [Edit::replace(for_each?.span, cx.code(driver))],
        ));
    }
    Some(())
}
