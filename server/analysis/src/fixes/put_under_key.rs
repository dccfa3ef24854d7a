use tfeach_eval::Fault;
use tfeach_syntax::ExprKind;
use tfeach_values::Marks;

use super::{Candidate, Context};
use crate::edit::write;

fix! {
    /// Makes a map of the one object that a variable is given. The key is the object's `name`, or else `default`.
    ///
    /// ```hcl before
    /// variable "clusters" {
    ///   type = map(object({ name = string, size = number }))
    /// }
    /// --- terraform.tfvars
    /// clusters = {
    ///   name = "web"
    ///   size = 2
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "clusters" {
    ///   type = map(object({ name = string, size = number }))
    /// }
    /// --- terraform.tfvars
    /// clusters = {
    ///   web = {
    ///     name = "web"
    ///     size = 2
    ///   }
    /// }
    /// ```
    [single_object_for_map],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let value = &cx.around().attribute?.value;
    // A name that is not written right here may differ from one environment or instance to the next.
    let written = match &value.kind {
        ExprKind::Object(items) => items.iter().find(|item| item.key.as_string().is_some_and(|key| key == "name")),
        _ => None,
    };
    let is_public = |fault: &Fault| matches!(fault, Fault::Assignment { given, .. } if !given.all_marks().intersects(Marks::SECRET));
    let name = written.and_then(|item| item.value.as_string()).filter(|name| tfeach_syntax::is_identifier(name));
    let name = name.filter(|_| cx.with_fault(|fault, _| Some(is_public(fault))) == Some(true));
    let key = write::key(name.map_or("default", |name| name.as_str()));
    let gap = if cx.source.slice(value.span).contains('\n') { '\n' } else { ' ' };
    let edits = write::wrap(value, &format!("{{{gap}{key} = "), &format!("{gap}}}"));
    candidates.push(Candidate::new(format!("Put the object under the key `{key}`"), edits).wary());
    Some(())
}
