use crate::prelude::*;
use crate::refactor;
use crate::refactors::count_to_for_each;

fix! {
    /// Gives instances sturdier keys, by the refactoring `count-to-for-each` or `rekey`. It writes `moved` blocks.
    ///
    /// ```diff
    ///  locals {
    ///    users = ["ann"]
    ///  }
    ///
    ///  resource "terraform_data" "user" {
    /// -  count = length(local.users)
    /// -  input = local.users[count.index]
    /// +  for_each = toset(local.users)
    /// +  input    = each.value
    ///  }
    /// +
    /// +moved {
    /// +  from = terraform_data.user[0]
    /// +  to   = terraform_data.user["ann"]
    /// +}
    /// ```
    [count_over_named_list] => Several(convert_count),
    [key_built_from_values] => Several(change_key),
}

fn convert_count(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    propose(&count_to_for_each::REFACTORING, cx, candidates)
}

fn change_key(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    propose(&crate::refactors::rekey::REFACTORING, cx, candidates)
}

fn propose(refactoring: &Refactoring, cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (module, item) = cx.declaration()?;
    let fix = refactor(cx.analysis, refactoring, module.header(item), None, cx.cancel).ok()?;
    candidates.push(Candidate::of_refactoring(fix));
    Some(())
}
