use tfeach_syntax::{Call, Expr};
use tfeach_values::{Kind, Value};

use super::site::{is_list, separator_in};
use super::{Candidate, Context, keys};
use crate::edit::{Edit, write};

fix! {
    /// Gives a function its arguments in the shape that it takes: expanded, in a list, in the other order, or counted.
    ///
    /// It also replaces `list()` and `map()`, and `merge()` of lists.
    ///
    /// ```hcl before
    /// locals {
    ///   sizes = [10, 20]
    /// }
    ///
    /// output "result" {
    ///   value = max(local.sizes)
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   sizes = [10, 20]
    /// }
    ///
    /// output "result" {
    ///   value = max(local.sizes...)
    /// }
    /// ```
    [wrong_collection, evaluation_failure],
    propose,
}

/// The functions whose only argument is a list.
const OF_ONE_LIST: [&str; 9] =
    ["toset", "tolist", "flatten", "distinct", "compact", "sort", "sum", "alltrue", "anytrue"];

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (call, (values, _)) = (cx.expr()?.as_call().filter(|it| !it.expands_last)?, cx.failed_call()?);
    let (first, last) = (call.args.first()?, call.args.last()?);
    let around_all = |open: &str, close: &str| {
        let [_, end] = write::wrap(last, "", close);
        vec![Edit::before(first.span, open), end]
    };
    let renamed = |name: &str| vec![Edit::replace(call.name.span, name)];
    let (title, edits) = match (call.plain_name(), &values[..]) {
        ("max" | "min" | "cidrsubnets", [.., list]) | ("setproduct", [list]) if is_list(list) => {
            ("Expand the list with `...`", write::wrap(last, "", "...").into())
        }
        ("join", [list, single]) | ("contains" | "index" | "element" | "chunklist" | "lookup", [single, list, ..])
            if list.kind().is_collection() && single.kind().is_primitive() =>
        {
            let second = call.args.get(1)?;
            (
                "Swap the arguments",
                vec![Edit::replace(first.span, cx.code(second)), Edit::replace(second.span, cx.code(first))],
            )
        }
        ("range", [list]) if list.kind().is_collection() => {
            ("Count the elements with length()", around_all("length(", ")"))
        }
        ("merge", [_, _, ..]) if values.iter().all(is_list) => ("Use concat()", renamed("concat")),
        ("list", _) => ("Use tolist()", [renamed("tolist"), around_all("[", "]")].concat()),
        ("map", _) => ("Use tomap()", [renamed("tomap"), around_all("{ ", " }"), pairs_as_items(cx, call)?].concat()),
        ("concat" | "setunion" | "setproduct" | "setsubtract" | "setintersection", _) => {
            let singles = call.args.iter().zip(&values).filter(|(_, value)| is_one_value(value));
            ("Put it in a list", singles.flat_map(|(single, _)| write::wrap(single, "[", "]")).collect())
        }
        (name, _) if !OF_ONE_LIST.contains(&name) => return None,
        (_, [single]) if is_one_value(single) => ("Put it in a list", around_all("[", "]")),
        (name, [_, _, ..]) if name == "flatten" || !values.iter().any(is_list) => {
            ("Put the arguments in a list", around_all("[", "]"))
        }
        (_, [_, _, ..]) => ("Join the lists with concat()", around_all("concat(", ")")),
        _ => return None,
    };
    candidates.push(Candidate::new(title, edits));
    Some(())
}

/// Text that holds several values would plan as one element, which is not what it stands for.
fn is_one_value(value: &Value) -> bool {
    let holds_several =
        |text: &str| separator_in(text).is_some() || text.starts_with(['[', '{']) || text.contains('\n');
    let is_plain = value.kind() != Kind::String || keys::text(value).is_none_or(|text| !holds_several(&text));
    value.kind().is_primitive() && !value.is_null() && is_plain
}

/// Turns each `KEY, VALUE` among the arguments into `KEY = VALUE`.
fn pairs_as_items(cx: &Context, call: &Call) -> Option<Vec<Edit>> {
    let item = |pair: &[Expr]| {
        let [key, value] = pair else { return None };
        let code = key.as_string().map_or_else(|| format!("({})", cx.code(key)), |name| write::key(name));
        Some(Edit::replace(key.span.to(value.span.at_start()), format!("{code} = ")))
    };
    call.args.chunks(2).map(item).collect()
}
