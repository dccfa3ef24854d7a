use tfeach_values::Kind;

use super::site::empty_of;
use super::{Candidate, Context};
use crate::edit::{Edit, write};

fix! {
    /// Gives a default to an attribute that only some of the elements have: null, or else the value that another has.
    ///
    /// ```hcl before
    /// locals {
    ///   functions = {
    ///     resize = { memory = 512, timeout = 60 }
    ///     notify = { memory = 128 }
    ///   }
    /// }
    ///
    /// resource "terraform_data" "function" {
    ///   for_each = local.functions
    ///
    ///   input = {
    ///     memory  = each.value.memory
    ///     timeout = each.value.timeout
    ///   }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   functions = {
    ///     resize = { memory = 512, timeout = 60 }
    ///     notify = { memory = 128 }
    ///   }
    /// }
    ///
    /// resource "terraform_data" "function" {
    ///   for_each = local.functions
    ///
    ///   input = {
    ///     memory  = each.value.memory
    ///     timeout = lookup(each.value, "timeout", null)
    ///   }
    /// }
    /// ```
    [missing_attribute, missing_key],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, (_, key)) = (expr.base()?, cx.failed_read()?);
    let name = expr.as_attr().map(|it| &it.name.name).filter(|it| Some(*it) == key.as_str())?;
    let present = cx.peek(expr).into_iter().find(|it| it.is_known() && !it.is_null())?;
    let defaults = match empty_of(present.kind()) {
        Some(empty) => vec![empty.to_string()],
        None if present.kind() == Kind::Bool => vec!["false".into()],
        None => ["null".to_string()].into_iter().chain(write::value(&present)).collect(),
    };
    for default in defaults {
        let code = format!("lookup({}, {}, {default})", cx.code(from), write::string(name));
        candidates.push(Candidate::new(
            format!("Use `{default}` where `{name}` is missing"),
            [Edit::replace(expr.span, code)],
        ));
    }
    Some(())
}
