use tfeach_syntax::ExprKind;

use super::site::{retarget, without_calls};
use super::{Candidate, Context};
use crate::edit::{Edit, write};

fix! {
    /// Leaves out the elements that are null, or whose key is.
    ///
    /// ```hcl before
    /// resource "terraform_data" "zone" {
    ///   for_each = toset(["a", null])
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "zone" {
    ///   for_each = toset(compact(["a", null]))
    /// }
    /// ```
    [for_each_null_element, null_key],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let list = without_calls(expr, &["toset"]);
    let (filtered, tested) = match (&list.kind, cx.parent(expr).map(|it| &it.kind)) {
        (_, Some(ExprKind::For(it))) => (it, expr),
        (ExprKind::For(it), None) => (it, &it.value),
        (_, None) => {
            candidates.push(Candidate::new(
                "Leave out nulls with compact()",
                retarget(cx, expr, list, "toset(compact(", "))"),
            ));
            return Some(());
        }
        _ => return None,
    };
    let test = format!("{} != null", cx.term(tested));
    let edits = match &filtered.condition {
        // `can()` is true of a null attribute, which is the mistake.
        Some(old) if cx.code(old) == format!("can({})", cx.code(tested)) => vec![Edit::replace(old.span, &test)],
        _ => cx.add_filter(filtered, &test),
    };
    candidates.push(Candidate::new("Leave out nulls", edits));
    candidates
        .push(Candidate::new("Leave out nulls", write::wrap(filtered.condition.as_ref()?, "", &format!(" && {test}"))));
    Some(())
}
