use crate::prelude::*;

fix! {
    /// Joins collections with `concat()`, `setunion()` or `merge()`, since `+` only adds numbers.
    ///
    /// ```diff
    ///  output "result" {
    /// -  value = ["a"] + ["b"]
    /// +  value = concat(["a"], ["b"])
    ///  }
    /// ```
    [evaluation_failure] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let mut whole = cx.expr().filter(|it| terms(it).len() > 1)?;
    while let Some(outer) = cx.parent(whole).filter(|it| terms(it).len() > 1) {
        whole = outer;
    }
    let functions: &[&str] = match cx.culprit()?.0.kind() {
        Kind::Mapping => &["merge"],
        Kind::Sequence | Kind::Set => &["concat", "setunion"],
        _ => return None,
    };
    for function in functions {
        let terms = terms(whole);
        let commas = terms.windows(2).map(|it| Edit::replace(it[0].span.at_end().to(it[1].span.at_start()), ", "));
        let edits = commas.chain(write::wrap(whole, &format!("{function}("), ")"));
        candidates.push(Candidate::new(message!("Use {function}()"), edits));
    }
    Some(())
}

fn terms(sum: &Expr) -> Vec<&Expr> {
    match &sum.kind {
        ExprKind::Binary(it) if it.op == BinaryOp::Add => [terms(&it.left), vec![&it.right]].concat(),
        _ => vec![sum],
    }
}
