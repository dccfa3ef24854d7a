use super::{Candidate, Context};
use crate::refactors::{count_to_for_each, rekey};
use crate::rules::count_over_named_list;

fix! {
    /// Gives instances sturdier keys, by the refactoring `count-to-for-each` or `rekey`. It writes `moved` blocks.
    ///
    /// ```hcl before
    /// locals {
    ///   users = ["ann"]
    /// }
    ///
    /// resource "terraform_data" "user" {
    ///   count = length(local.users)
    ///   input = local.users[count.index]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   users = ["ann"]
    /// }
    ///
    /// resource "terraform_data" "user" {
    ///   for_each = toset(local.users)
    ///   input    = each.value
    /// }
    ///
    /// moved {
    ///   from = terraform_data.user[0]
    ///   to   = terraform_data.user["ann"]
    /// }
    /// ```
    ///
    /// ```hcl before
    /// locals {
    ///   disks = { logs = { size = 20 } }
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = { for name, disk in local.disks : "${name}-${disk.size}" => disk }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   disks = { logs = { size = 20 } }
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = local.disks
    /// }
    ///
    /// moved {
    ///   from = terraform_data.disk["logs-20"]
    ///   to   = terraform_data.disk["logs"]
    /// }
    /// ```
    [count_over_named_list, key_built_from_values],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let is_count = cx.finding.rule.name == count_over_named_list::RULE.name;
    let refactoring = if is_count { &count_to_for_each::REFACTORING } else { &rekey::REFACTORING };
    let (module, item) = cx.declaration()?;
    let fix = cx.analysis.of_whole_workspace().refactor(refactoring, module.header(item), None, cx.cancel).ok()?;
    candidates.push(Candidate::new(fix.title, fix.edits));
    Some(())
}
