use crate::fixes::support::site::is_namespace;
use crate::prelude::*;

fix! {
    /// Takes the quotes off a reference, which they make plain text.
    ///
    /// ```diff
    ///  locals {
    ///    sizes = { web = 2 }
    ///  }
    ///
    ///  resource "terraform_data" "pool" {
    /// -  for_each = "local.sizes"
    /// +  for_each = local.sizes
    ///  }
    /// ```
    [
        not_a_collection,
        invalid_count,
        missing_key,
        mismatched_keys,
        wrong_access,
        wrong_instance_key,
        evaluation_failure,
    ] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let places: Vec<&Expr> = match &expr.kind {
        ExprKind::Index(it) => vec![&it.key],
        ExprKind::Call(it) => it.args.iter().collect(),
        _ => vec![expr],
    };
    for (place, text) in places.into_iter().filter_map(|it| Some((it.span, it.as_string()?))) {
        if is_reference(text) {
            let candidate = Candidate::new("Remove the quotes", [Edit::replace(place, text.as_str())]);
            candidates.push(candidate.then_fixing(&rules::for_each_list::RULE));
        }
    }
    Some(())
}

/// Whether it is declared is left to verification.
fn is_reference(text: &str) -> bool {
    text.split_once('.').is_some_and(|(root, _)| is_namespace(root))
        && text.split('.').all(|name| names::identifier(name).replace('-', "_") == name.replace('-', "_"))
}
