use tfeach_values::shape;

use super::{Candidate, Context, loops};
use crate::describe;
use crate::edit::Edit;

fix! {
    /// Swaps a loop's variables where the first, which holds the key, is read as the element.
    ///
    /// ```hcl before
    /// locals {
    ///   users = [{ name = "ann" }]
    /// }
    ///
    /// output "result" {
    ///   value = { for user, index in local.users : user.name => index }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   users = [{ name = "ann" }]
    /// }
    ///
    /// output "result" {
    ///   value = { for index, user in local.users : user.name => index }
    /// }
    /// ```
    [wrong_access],
    propose,
}

const KEY_NAMES: [&str; 7] = ["k", "key", "i", "idx", "index", "name", "id"];

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let attr = cx.expr()?.as_attr()?;
    let (clause, variable) = loops::binding(cx, &attr.base)?;
    let [key, value] = &clause.variables[..] else { return None };
    // In `for key, user in users : key.name`, it is the read that is wrong.
    let is_named_as_key = key.name.rsplit('_').next().is_some_and(|word| KEY_NAMES.contains(&word));
    if variable.span != key.span || is_named_as_key {
        return None;
    }
    let elements = cx.values(&clause.collection);
    elements.iter().find(|it| describe::visible_names(&shape::element(it)).contains(&attr.name.name))?;
    let edits = [Edit::replace(key.span, value.name.as_str()), Edit::replace(value.span, key.name.as_str())];
    candidates.push(Candidate::new(format!("Loop with `for {}, {}`", value.name, key.name), edits));
    Some(())
}
