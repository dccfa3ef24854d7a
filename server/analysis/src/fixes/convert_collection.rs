use tfeach_syntax::Str;
use tfeach_values::{Kind, Value, access, shape};

use super::list_order::{Listed, takes_positions};
use super::site::retarget;
use super::{Candidate, Context, keys};
use crate::describe;
use crate::edit::{Edit, place, write};

fix! {
    /// Gives a function the sort of collection that it takes.
    ///
    /// ```hcl before
    /// locals {
    ///   racks = {
    ///     left  = ["n1", "n2"]
    ///     right = ["n3"]
    ///   }
    /// }
    ///
    /// resource "terraform_data" "host" {
    ///   for_each = toset(flatten(local.racks))
    ///   input    = each.key
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   racks = {
    ///     left  = ["n1", "n2"]
    ///     right = ["n3"]
    ///   }
    /// }
    ///
    /// resource "terraform_data" "host" {
    ///   for_each = toset(flatten(values(local.racks)))
    ///   input    = each.key
    /// }
    /// ```
    [wrong_collection],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (call, (values, position)) = (expr.as_call()?, cx.failed_call()?);
    let (given, value) = (call.args.get(position?)?, values.get(position?)?);
    let (function, element) = (call.plain_name(), shape::element(value));
    // Each argument of the same sort would fail in its turn.
    let wrap_alike = |name: &str| {
        let alike = call.args.iter().zip(&values).filter(|it| it.1.kind() == value.kind());
        Candidate::new(format!("Pass its {name}()"), alike.flat_map(|it| write::wrap(it.0, &format!("{name}("), ")")))
            .wary()
    };
    match (value.kind(), function) {
        (Kind::Mapping, "concat") => {
            candidates.push(Candidate::new("Use merge()", [Edit::replace(call.name.span, "merge")]).wary());
            candidates.push(wrap_alike("values"));
        }
        // A map can be walked as it is, and then `each.key` and `each.value` both keep their meaning.
        (Kind::Mapping, "toset") => {
            let removed = Candidate::new("Remove toset()", retarget(cx, expr, given, "", "")).wary();
            let is_walked =
                cx.parent(expr).is_none() && cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
            candidates.extend(["keys", "values"].map(wrap_alike));
            candidates.insert(if is_walked || element.kind() == Kind::Mapping { 0 } else { 2 }, removed);
        }
        (Kind::Mapping, _) if takes_positions(call) => {
            candidates.extend(Listed::of(cx, given).and_then(|it| it.read_all(given, Vec::new())).map(Candidate::wary));
            candidates.extend(["values", "keys"].map(wrap_alike));
        }
        (Kind::Mapping, "contains" | "setproduct" | "index") => candidates.extend(["keys", "values"].map(wrap_alike)),
        (Kind::Mapping, _) => candidates.extend(["values", "keys"].map(wrap_alike)),
        (Kind::Set, "concat") => {
            let set = cx.parent(expr).filter(|it| it.as_call_of("toset").is_some());
            let mut edits = retarget(cx, set.unwrap_or(expr), expr, "", "");
            edits.push(Edit::replace(call.name.span, "setunion"));
            candidates.extend([Candidate::new("Use setunion()", edits).wary(), wrap_alike("tolist")]);
        }
        (_, "keys" | "values") if function == "values" || element.kind().is_primitive() => {
            candidates.push(Candidate::new(format!("Remove {function}()"), retarget(cx, expr, given, "", "")));
        }
        (Kind::Set, _) => candidates.push(wrap_alike("tolist")),
        _ => {}
    }
    if element.kind().is_list() {
        candidates.push(wrap_alike("flatten"));
    }
    let item = cx.names().element_of(given);
    for steps in if value.kind() == Kind::Mapping { Vec::new() } else { keys::unique(cx, &cx.peek(given)) } {
        let what = keys::title(&steps);
        if function == "lookup" {
            let close =
                format!(" : {} => {item}{} }}", keys::code(&item, &steps), looked_up(&element, &steps, values.get(2)));
            candidates.push(Candidate::new(
                format!("Look it up in a map by {what}"),
                write::wrap(given, &format!("{{ for {item} in "), &close),
            ));
        } else if let [step] = &steps[..] {
            let mut edits = write::append(given, &format!("[*]{step}"));
            edits.extend(if function == "keys" {
                place::unwrap(cx.workspace(), expr.span, given.span)
            } else {
                Vec::new()
            });
            candidates.push(Candidate::new(format!("Use each element's {what}"), edits));
        }
    }
    Some(())
}

/// The step to the one other attribute that is like the lookup's default. With none, the whole element is meant.
fn looked_up(element: &Value, key: &[String], default: Option<&Value>) -> String {
    let is_alike = |name: &Str| {
        access::attribute(element, name).is_ok_and(|it| default.is_some_and(|default| default.kind() == it.kind()))
    };
    let names = describe::visible_names(element).into_iter().filter(is_alike);
    let steps: Vec<String> = names.map(|name| write::attribute(&name)).filter(|step| !key.contains(step)).collect();
    if let [only] = &steps[..] { only.clone() } else { String::new() }
}
