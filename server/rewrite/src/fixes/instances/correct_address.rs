use crate::prelude::*;

fix! {
    /// Writes an address as Terraform takes it: in a list, with its keys in quotes, and with the key that its target
    /// needs or none.
    ///
    /// ```diff
    ///  resource "terraform_data" "disk" {
    ///    count = 2
    ///  }
    ///
    ///  resource "terraform_data" "node" {
    /// -  depends_on = terraform_data.disk
    /// +  depends_on = [terraform_data.disk]
    ///  }
    /// ```
    [computed_reference] => Several(correct_address),
    [needless_instance_key, computed_reference] => One(drop_instance_key),
    [import_target, import_with_count] => Several(correct_import),
}

/// Writes a fixed address as Terraform takes it: in a list for `depends_on`, and with its keys in quotes for `moved`.
fn correct_address(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, argument) = (cx.expr()?, cx.around().attribute?);
    let mut steps = expr.steps();
    if cx.block()?.kind.name == "moved" {
        let quoted = steps.filter_map(|step| {
            let index = step.as_index()?;
            Some(Edit::replace(index.key.span, write::string(index.key.as_name()?)))
        });
        candidates.push(Candidate::new("Put the key in quotes", quoted));
    } else if argument.name.name == "depends_on" && argument.value.span == expr.span {
        steps.find(|it| matches!(cx.resolve(it), Some(Item::Resource(_) | Item::Call(_))))?;
        let candidate = Candidate::new("Put it in a list", write::wrap(expr, "[", "]"));
        candidates.push(candidate.safe().then_fixing(&rules::computed_reference::RULE));
    }
    Some(())
}

/// Removes the index from a block that is not repeated, or from an entry of `depends_on`.
fn drop_instance_key(cx: &Context) -> Option<Candidate> {
    // Without its key, a `moved` address would be that of another instance, or of them all.
    let is_moved = cx.finding.rule == &rules::computed_reference::RULE && cx.block()?.kind.name == "moved";
    let expr = cx.expr().filter(|it| !is_moved || matches!(it.kind, ExprKind::Splat(_)))?;
    let reference = expr.steps().find(|it| cx.resolve(it).is_some())?;
    let edit = Edit::delete(reference.span.at_end().to(expr.span));
    Some(match cx.around().attribute?.name.name.as_str() {
        "depends_on" => Candidate::new("Depend on the whole block", [edit]).safe(),
        _ => Candidate::new("Remove the index", [edit]),
    })
}

fn correct_import(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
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
