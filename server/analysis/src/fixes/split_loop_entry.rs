use tfeach_values::Kind;

use super::site::key_variable;
use super::{Candidate, Context, loops};
use crate::describe;
use crate::edit::Edit;

fix! {
    /// Uses the variables of a loop over a map, where `.key` and `.value` are read from its element as from `each`.
    ///
    /// ```hcl before
    /// locals {
    ///   pools = { web = { size = 2 } }
    /// }
    ///
    /// output "result" {
    ///   value = [for pool in local.pools : "${pool.key}=${pool.value.size}"]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   pools = { web = { size = 2 } }
    /// }
    ///
    /// output "result" {
    ///   value = [for key, pool in local.pools : "${key}=${pool.size}"]
    /// }
    /// ```
    [missing_attribute, missing_key, wrong_access],
    propose,
}

const PARTS: [&str; 2] = ["key", "value"];

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let attr = cx.expr()?.as_attr().filter(|it| PARTS.contains(&it.name.name.as_str()))?;
    let (clause, variable) = loops::binding(cx, &attr.base).filter(|it| it.0.variables.len() == 1)?;
    let maps = cx.values(&clause.collection);
    let names: Vec<_> = maps.iter().flat_map(|it| it.parts()).flat_map(describe::visible_names).collect();
    if maps.first()?.kind() != Kind::Mapping || names.iter().any(|it| PARTS.contains(&it.as_str())) {
        return None;
    }
    let (key, mut declaration) = key_variable(&cx.source, clause, "key")?;
    let mut edits = Vec::new();
    for read in loops::reads(cx, variable).into_iter().filter_map(|it| cx.parent(it)) {
        match read.as_attr().map(|it| it.name.name.as_str()) {
            Some("key") => edits.extend(declaration.drain(..).chain([Edit::replace(read.span, &key)])),
            Some("value") => edits.push(Edit::replace(read.span, variable.name.as_str())),
            _ => {}
        }
    }
    candidates.push(Candidate::new("Use the loop's own variables", edits));
    Some(())
}
