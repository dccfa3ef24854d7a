use crate::prelude::*;

fix! {
    /// Removes the step that makes the number of elements wait for apply, such as `distinct()`, `compact()` or a filter
    /// on new ids, or reads the input that an attribute will repeat.
    ///
    /// ```diff
    ///  resource "terraform_data" "table" {
    ///    count = 3
    ///    input = "table-${count.index}"
    ///  }
    ///
    ///  locals {
    /// -  table_ids = distinct(terraform_data.table[*].id)
    /// +  table_ids = terraform_data.table[*].id
    ///  }
    ///
    ///  resource "terraform_data" "route" {
    ///    count = length(local.table_ids)
    ///    input = local.table_ids[count.index]
    ///  }
    /// ```
    [pending_count, pending_for_each] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    for span in cx.pending_parts() {
        let source = cx.workspace().source(span.file).ok()?;
        let found = source.expression_at(span).and_then(|expr| repair(cx, expr));
        candidates.extend(found.map(|(title, edits)| Candidate::new(title, edits).then_fixing(cx.finding.rule)));
    }
    Some(())
}

fn repair(cx: &Context, expr: &Expr) -> Option<(Message, Vec<Edit>)> {
    let waits = |expr: &&Expr| cx.values(expr).iter().any(Value::has_pending);
    let listed = |items: &[&Expr]| items.iter().map(|it| cx.code(it)).collect::<Vec<_>>().join(", ");
    match &expr.kind {
        ExprKind::Call(call) => {
            let (name, [list]) = (call.plain_name(), &call.args[..]) else { return None };
            match (name, &list.kind) {
                ("compact", ExprKind::Tuple(items)) if !items.iter().all(|it| waits(&it)) => {
                    let runs = items.chunk_by(|a, b| waits(&a) == waits(&b)).map(|run| {
                        let code = listed(&run.iter().collect::<Vec<_>>());
                        if waits(&&run[0]) { format!("[{code}]") } else { format!("compact([{code}])") }
                    });
                    let code = format!("concat({})", runs.collect::<Vec<_>>().join(", "));
                    Some(("Compact only the values that the plan knows".into(), vec![Edit::replace(expr.span, code)]))
                }
                ("compact" | "distinct", _) => {
                    Some((message!("Remove {name}()"), place::unwrap(cx.workspace(), expr.span, list.span)))
                }
                ("length", ExprKind::Attr(attr)) => {
                    let count = format!("{}_count", attr.name.name);
                    cx.module()?.block(cx.resolve(&attr.base)?).body.attribute(&count)?;
                    Some((
                        message!("Use `{count}`"),
                        vec![Edit::replace(expr.span, format!("{}.{count}", cx.term(&attr.base)))],
                    ))
                }
                _ => None,
            }
        }
        ExprKind::Attr(attr) if attr.name.name == "output" && expr.root().as_name()? == "terraform_data" => {
            Some(("Read `input` instead of `output`".into(), vec![Edit::replace(attr.name.span, "input")]))
        }
        ExprKind::For(it) => {
            let condition = it.condition.as_ref().filter(|test| is_test_for_presence(test) && !it.grouped)?;
            let merged = it.clause.collection.as_call_of("merge").filter(|call| !call.expands_last);
            if let Some([earlier @ .., last]) = merged.map(|call| &call.args[..])
                && !earlier.iter().any(|it| waits(&it))
                && it.key.as_ref()?.as_name() == it.clause.key_variable().map(|it| &it.name)
                && it.value.as_name() == it.clause.value_variable().map(|it| &it.name)
            {
                let known = listed(&earlier.iter().collect::<Vec<_>>());
                let known = if earlier.len() == 1 { known } else { format!("merge({known})") };
                let mut edits = write::wrap(expr, "merge(", &format!(", {})", cx.code(last))).to_vec();
                edits.push(Edit::replace(it.clause.collection.span, known));
                return Some(("Filter only the values that the plan knows".into(), edits));
            }
            let filter = it.value.span.at_end().to(condition.span);
            Some(("Remove the filter".into(), vec![Edit::delete(filter)]))
        }
        _ => None,
    }
}

/// A new resource's attribute is seldom null or empty, so dropping such a test loses least.
fn is_test_for_presence(condition: &Expr) -> bool {
    matches!(&condition.kind, ExprKind::Binary(it) if it.op == BinaryOp::NotEqual
        && (matches!(it.right.kind, ExprKind::Null) || it.right.as_string().is_some_and(|it| it.is_empty())))
}
