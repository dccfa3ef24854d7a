use tfeach_eval::Item;
use tfeach_eval::module::Variable;
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::{Kind, Value, functions};

use super::site::empty_of;
use super::{Candidate, Context, pass_null};
use crate::edit::{Edit, Feature, place, write};
use crate::refactors::plan::has_same_contents;

fix! {
    /// Puts an empty value in place of null: as a default, with `nullable = false`, or where it is read.
    ///
    /// ```hcl before
    /// variable "disks" {
    ///   type    = map(number)
    ///   default = null
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = var.disks
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "disks" {
    ///   type    = map(number)
    ///   default = {}
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = var.disks
    /// }
    /// ```
    [null_collection, null_value],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (null, subject) = cx.culprit()?;
    // A check that refuses null may well refuse an empty value too.
    if subject.span != expr.span && pass_null::test_around(cx).is_some() {
        return None;
    }
    let is_iterated =
        cx.around().attribute.is_some_and(|it| it.name.name == "for_each" && it.value.span == subject.span);
    let kinds = cx.peek(subject).iter().map(Value::kind).chain([null.kind()]).find(|kind| *kind != Kind::Any);
    let empty = kinds.map_or(Some(if is_iterated { "{}" } else { "[]" }), empty_of);
    if let ExprKind::Conditional(it) = &subject.without_parens().kind {
        let nulls = [&it.then, &it.otherwise].into_iter().filter(|it| matches!(it.kind, ExprKind::Null));
        candidates.extend(empty.map(|empty| {
            Candidate::new(format!("Use `{empty}` instead of null"), nulls.map(|it| Edit::replace(it.span, empty)))
        }));
    }
    subject.walk(&mut |part| candidates.extend(in_declaration(cx, part, empty)));
    if let Some(empty) = empty {
        let title = format!("Use `{empty}` when it is null");
        let mut propose = |edits: Vec<Edit>| candidates.push(Candidate::new(&title, edits));
        if others_survive(cx, subject, empty) {
            propose(write::wrap(subject, "coalesce(", &format!(", {empty})")).into());
            let code = format!("{0} == null ? {empty} : {0}", cx.term(subject));
            propose(vec![Edit::replace(subject.span, if cx.is_operand(subject) { format!("({code})") } else { code })]);
        }
        // These convert nothing. With `try` they also stand in for an entry that leaves the value out.
        let is_fit = |kind| cx.peek(subject).iter().all(|it| it.is_null() || [kind, Kind::Any].contains(&it.kind()));
        if empty == "{}" && is_fit(Kind::Mapping) {
            propose(write::wrap(subject, "merge({}, ", ")").into());
            propose(write::wrap(subject, "try(merge({}, ", "), {})").into());
        } else if is_fit(Kind::Sequence) {
            propose(write::wrap(subject, "try(concat(", "), [])").into());
        }
    }
    // As a condition, null fails, and `alltrue()` takes it for false.
    let is_condition = cx.around().attribute.is_some_and(|it| it.name.name == "condition");
    if subject.span != expr.span && !is_condition {
        let whole = cx.with_steps(expr);
        let (open, close) = if cx.is_operand(whole) { ("(", ")") } else { ("", "") };
        let edits = write::wrap(whole, &format!("{open}{} == null ? null : ", cx.term(subject)), close);
        candidates.push(Candidate::new("Give null when it is null", edits));
    }
    Some(())
}

/// `coalesce` and `? :` give their operands one type. That turns `80` beside `"a"` into text, and Terraform makes an
/// empty list of some tuples whose elements differ.
fn others_survive(cx: &Context, subject: &Expr, empty: &str) -> bool {
    let empty = if empty == "{}" { Value::object(Vec::new()) } else { Value::tuple(Vec::new()) };
    let survives = cx.each_time(|frame| {
        let value = frame.peek(subject).filter(|it| it.is_wholly_known() && !it.is_null())?;
        let result = functions::lookup("coalesce")?.call(&[value.clone(), empty.clone()], subject.span, frame);
        Some(result.is_ok_and(|result| has_same_contents(&value, &result)))
    });
    !survives.contains(&false)
}

/// A default for the variable or the `optional()` attribute that `read` names.
pub(super) fn in_declaration(cx: &Context, read: &Expr, empty: Option<&str>) -> Vec<Candidate> {
    let (Some(module), Some(attr)) = (cx.module(), read.as_attr()) else { return Vec::new() };
    let name = &attr.name.name;
    // Code that tests for null would take another branch, with no error to show for it.
    let tests = ["==", "!="].map(|operator| format!(".{name} {operator} null"));
    if module.sources.iter().any(|source| tests.iter().any(|test| source.text.contains(test))) {
        return Vec::new();
    }
    if let Some(Item::Variable(position)) = cx.resolve(read) {
        return of_variable(cx, &module.variables[position], empty).into_iter().flatten().collect();
    }
    let mut candidates = Vec::new();
    for ty in module.variables.values().filter_map(Variable::type_expression) {
        ty.walk(&mut |part| {
            let ExprKind::Object(items) = &part.kind else { return };
            let declared =
                items.iter().find(|it| it.key.as_string() == Some(name)).and_then(|it| it.value.as_call_of("optional"));
            if let (Some([ty]), Some(empty)) = (declared.map(|it| &it.args[..]), empty) {
                candidates.push(Candidate::new(
                    format!("Give `{name}` the default `{empty}`"),
                    write::wrap(ty, "", &format!(", {empty}")),
                ));
            }
        });
    }
    candidates
}

fn of_variable(cx: &Context, variable: &Variable, empty: Option<&str>) -> Option<Vec<Candidate>> {
    let (body, name) = (&variable.block.body, &variable.name);
    let (default, source) = (body.value("default")?, cx.workspace().source(body.span.file).ok()?);
    let may_refuse_null = body.attribute("nullable").is_none() && cx.allows(Feature::Nullable);
    let refusal = may_refuse_null.then(|| place::add_argument(&source, body, "nullable", "false"));
    if !matches!(default.kind, ExprKind::Null) {
        return Some(vec![Candidate::new(format!("Set `nullable = false` on `var.{name}`"), refusal?)]);
    }
    let (title, edit) = (format!("Give `var.{name}` the default `{}`", empty?), Edit::replace(default.span, empty?));
    let refusing = refusal.map(|edits| Candidate::new(&title, edits.into_iter().chain([edit.clone()])));
    Some([Candidate::new(&title, [edit])].into_iter().chain(refusing).collect())
}
