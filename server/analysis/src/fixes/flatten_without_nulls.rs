use tfeach_syntax::ExprKind;
use tfeach_values::Value;

use super::default_for_null::in_declaration;
use super::site::is_list;
use super::{Candidate, Context, entry};
use crate::edit::write;

fix! {
    /// Keeps null lists out of `flatten()`, which leaves each as a null element.
    ///
    /// ```hcl before
    /// variable "teams" {
    ///   type    = list(object({ users = optional(list(string)) }))
    ///   default = [{}, { users = ["ann"] }]
    /// }
    ///
    /// output "result" {
    ///   value = toset(flatten(var.teams[*].users))
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "teams" {
    ///   type    = list(object({ users = optional(list(string), []) }))
    ///   default = [{}, { users = ["ann"] }]
    /// }
    ///
    /// output "result" {
    ///   value = toset(flatten(var.teams[*].users))
    /// }
    /// ```
    [wrong_collection, null_value, for_each_null_element],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    const TITLE: &str = "Leave out the lists that are null";
    let holds_null = |lists: &Value| lists.parts().any(|it| it.is_null() && is_list(it));
    let flattened = entry::calls_behind(cx).into_iter().filter_map(|it| it.as_call_of("flatten")?.args.first());
    for lists in flattened.filter(|it| cx.values(it).iter().any(holds_null)) {
        match &lists.kind {
            ExprKind::For(it) => {
                candidates.extend(in_declaration(cx, &it.value, Some("[]")));
                candidates.push(Candidate::new(TITLE, cx.add_filter(it, &format!("{} != null", cx.term(&it.value)))));
                continue;
            }
            ExprKind::Splat(it) => candidates.extend(in_declaration(cx, &it.each, Some("[]"))),
            _ => {}
        }
        let item = cx.names().fresh(&["items"]);
        let edits = write::wrap(lists, &format!("[for {item} in "), &format!(" : {item} if {item} != null]"));
        candidates.push(Candidate::new(TITLE, edits));
    }
    Some(())
}
