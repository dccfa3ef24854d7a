use tfeach_eval::spelling::nearest;
use tfeach_syntax::{Expr, ExprKind, ObjectItem, Str};
use tfeach_values::Value;
use tfeach_values::convert::{Problem, Step};

use super::site::{empty_of, is_empty_literal, is_instance, is_single, retarget, separator_in, unquoted};
use super::{Candidate, Context, keys};
use crate::edit::{Edit, place, write};
use crate::rules;

fix! {
    /// Adds or removes a level of a value, so that it fits the type that it is given to.
    ///
    /// ```hcl before
    /// variable "aliases" {
    ///   type    = map(string)
    ///   default = []
    /// }
    ///
    /// resource "terraform_data" "alias" {
    ///   for_each = var.aliases
    ///   input    = each.value
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "aliases" {
    ///   type    = map(string)
    ///   default = {}
    /// }
    ///
    /// resource "terraform_data" "alias" {
    ///   for_each = var.aliases
    ///   input    = each.value
    /// }
    /// ```
    [variable_type, argument_type, collection_for_single_value],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (given, mismatch) = (cx.given()?, cx.mismatch()?.0);
    let (expr, rest) = written_part(given, &mismatch.path);
    let (found, wanted) = (&mismatch.found, &mismatch.wanted);
    let mut propose = |title: &str, edits: Vec<Edit>| candidates.push(Candidate::new(title, edits).wary());
    if let Some(list) =
        cx.parent(expr).filter(|it| matches!(it.kind, ExprKind::Tuple(_)) && empty_of(found.kind()) == Some("[]"))
    {
        if is_single(list) {
            propose("Remove the outer brackets", retarget(cx, list, unquoted(expr), "", ""));
        }
        propose("Flatten the list", write::wrap(list, "flatten(", ")").into());
    }
    if !rest.is_empty() {
        if empty_of(found.kind()) == Some("[]") {
            propose("Flatten the list", write::wrap(expr, "flatten(", ")").into());
        }
        return Some(());
    }
    match (empty_of(found.kind()), empty_of(wanted.kind()), &expr.kind) {
        (_, Some(empty), _) if is_empty_literal(expr) || cx.code(expr) == "\"\"" => {
            candidates.push(Candidate::new(format!("Use `{empty}`"), [Edit::replace(expr.span, empty)]).safe());
        }
        (Some("{}") | None, Some("[]"), _) => {
            if let Some(edits) = split(expr, found) {
                propose("Split the text into a list", edits);
            }
            propose("Put the value in a list", write::wrap(expr, "[", "]").into());
            propose("Pass its values()", write::wrap(expr, "values(", ")").into());
        }
        (Some("[]"), None | Some("{}"), ExprKind::Tuple(items)) if items.len() == 1 && wanted.element().is_none() => {
            propose("Remove the brackets", retarget(cx, expr, &items[0], "", ""));
        }
        (Some("[]"), Some("{}"), _) if wanted.element().is_some() => {
            let steps = keys::unique(cx, std::slice::from_ref(found)).into_iter().next()?;
            let item = cx.names().element_of(expr);
            let close = format!(" : {} => {item} }}", keys::code(&item, &steps));
            let edits = keyed_literal(expr, &steps)
                .unwrap_or_else(|| write::wrap(expr, &format!("{{ for {item} in "), &close).into());
            propose(&format!("Key by {}", keys::title(&steps)), edits);
        }
        (Some(_), None, _) if cx.finding.rule.name == rules::argument_type::RULE.name && !is_instance(found) => {
            propose("Join the elements with commas", write::wrap(expr, "join(\",\", ", ")").into());
            propose("Encode with jsonencode()", write::wrap(expr, "jsonencode(", ")").into());
        }
        _ => {}
    }
    if let Problem::MissingAttributes(missing) = &mismatch.problem
        && let ExprKind::Object(items) = &expr.kind
    {
        let is_declared = |name: &Str| wanted.as_object().is_some_and(|it| it.get(name).is_some());
        let slip = |item: &ObjectItem| {
            Some((item.key.span, nearest(item.key.as_string().filter(|it| !is_declared(it))?, missing)?))
        };
        let (span, meant) = items.iter().find_map(slip)?;
        candidates.push(Candidate::new(format!("Change to `{meant}`"), [Edit::replace(span, write::key(meant))]));
    }
    Some(())
}

/// Follows a path into a literal for as long as it is written out, and returns the steps that are left.
pub(super) fn written_part<'a, 'p>(expr: &'a Expr, path: &'p [Step]) -> (&'a Expr, &'p [Step]) {
    let inner = match (&expr.kind, path.first()) {
        (ExprKind::Tuple(items), Some(Step::Index(position))) => items.get(*position),
        (ExprKind::Tuple(items), Some(Step::Element)) if items.len() == 1 => items.first(),
        (ExprKind::Object(items), Some(Step::Attribute(name) | Step::Key(name))) => {
            items.iter().rfind(|it| it.key.as_string() == Some(name)).map(|it| &it.value)
        }
        _ => None,
    };
    inner.map_or((expr, path), |inner| written_part(inner, &path[1..]))
}

/// Makes a list of text such as `"a,b"`. A string becomes a written list, as a values file needs.
fn split(expr: &Expr, found: &Value) -> Option<Vec<Edit>> {
    let text = keys::text(found)?;
    // Items with blanks or `=` in them are rather the parts of a sentence, a command or a distinguished name.
    let separator = separator_in(&text).filter(|it| text.split(it).all(|item| !item.trim().contains([' ', '='])))?;
    Some(match expr.as_string() {
        Some(text) => {
            let items = text.split(separator).map(str::trim).filter(|it| !it.is_empty()).map(write::string);
            vec![Edit::replace(expr.span, format!("[{}]", items.collect::<Vec<_>>().join(", ")))]
        }
        None => write::wrap(expr, &format!("split({}, ", write::string(separator)), ")").into(),
    })
}

/// Turns a written list of objects into a written map, as a values file needs.
fn keyed_literal(list: &Expr, steps: &[String]) -> Option<Vec<Edit>> {
    let (ExprKind::Tuple(items), [step]) = (&list.kind, steps) else { return None };
    let mut edits = place::rebracket(list.span, "{", "}").to_vec();
    for item in items {
        let ExprKind::Object(fields) = &item.kind else { return None };
        let name = fields.iter().find(|it| it.key.as_string().is_some_and(|key| write::attribute(key) == *step))?;
        edits.push(Edit::before(item.span, format!("{} = ", write::key(name.value.as_string()?))));
    }
    Some(edits)
}
