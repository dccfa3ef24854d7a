use super::site::{is_empty_literal, retarget, without_calls};
use super::{Candidate, Context, key_by_position};
use crate::rules;

fix! {
    /// Makes each element of a list its own key.
    ///
    /// ```hcl before
    /// resource "terraform_data" "team" {
    ///   for_each = ["web", "api"]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "team" {
    ///   for_each = toset(["web", "api"])
    /// }
    /// ```
    [for_each_list, for_each_non_strings],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr().filter(|_| !key_by_position::is_wanted(cx))?;
    if cx.finding.rule.name == rules::for_each_list::RULE.name {
        let list = without_calls(expr, &["distinct", "tolist", "sort"]);
        // Any other list may hold a string twice, and `toset` would hide that.
        let has_no_repeats =
            expr.as_call_of("distinct").or(list.as_call_of("keys")).is_some() || is_empty_literal(list);
        candidates
            .push(Candidate::new("Wrap in toset()", retarget(cx, expr, list, "toset(", ")")).safe_if(has_no_repeats));
        return Some(());
    }
    let list = without_calls(expr, &["toset", "tolist"]);
    let item = cx.names().element_of(list);
    let (open, close) = (format!("{{ for {item} in "), format!(" : {item} => {item} }}"));
    candidates.push(Candidate::new("Key each element by itself", retarget(cx, expr, list, &open, &close)));
    let (open, close) = (format!("toset([for {item} in "), format!(" : tostring({item})])"));
    candidates.push(Candidate::new("Convert to a set of strings", retarget(cx, expr, list, &open, &close)));
    Some(())
}
