use tfeach_syntax::ExprKind;
use tfeach_values::Kind;

use super::site::{switch_of, without_calls};
use super::{Candidate, Context, double_index};
use crate::edit::names::Names;
use crate::edit::write::Precedence;
use crate::edit::{place, write};

fix! {
    /// Moves the condition of `count` into `for_each`, or removes a `count` that only measures the same collection.
    ///
    /// ```hcl before
    /// variable "enabled" {
    ///   default = true
    /// }
    ///
    /// resource "terraform_data" "queue" {
    ///   count    = var.enabled ? 1 : 0
    ///   for_each = toset(["mail", "jobs"])
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "enabled" {
    ///   default = true
    /// }
    ///
    /// resource "terraform_data" "queue" {
    ///   for_each = var.enabled ? toset(["mail", "jobs"]) : toset([])
    /// }
    /// ```
    [count_and_for_each],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let body = &cx.block()?.body;
    let (count, for_each) = (body.attribute("count")?, body.value("for_each")?);
    let removal = [vec![place::remove(&cx.source, count.span())], double_index::drop_positions(cx)].concat();
    let Some((condition, wanted)) = switch_of(&count.value) else {
        let measured = cx.code(without_calls(&count.value, &["length"]));
        let is_same = measured == "1" || measured == cx.code(without_calls(for_each, &["toset"]));
        candidates.extend(is_same.then(|| Candidate::new("Remove count", removal)));
        return Some(());
    };
    let test = cx.test(condition, wanted);
    let edits = match (&without_calls(for_each, &["toset"]).kind, cx.values(for_each).first()?.kind()) {
        (ExprKind::For(it), _) => {
            let is_loose = wanted && Precedence::of(condition) < Precedence::And && it.condition.is_some();
            cx.add_filter(it, &if is_loose { format!("({test})") } else { test })
        }
        (_, Kind::Set) => write::wrap(for_each, &format!("{test} ? "), " : toset([])").into(),
        _ => {
            let mut names = Names::at(&cx.source, body.span);
            let (item, key) = (names.element_of(for_each), names.fresh(&["key"]));
            write::wrap(for_each, &format!("{{ for {key}, {item} in "), &format!(" : {key} => {item} if {test} }}"))
                .into()
        }
    };
    candidates.push(Candidate::new("Move the condition into for_each", edits.into_iter().chain(removal)));
    Some(())
}
