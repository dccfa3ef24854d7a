use tfeach_syntax::Call;

use crate::fixes::support::list_order::Listed;
use crate::prelude::*;

fix! {
    /// Gives a function the sort of collection that it takes, and its arguments in the shape that it takes.
    ///
    /// ```diff
    ///  output "all" {
    /// -  value = merge([for team in ["a", "b"] : { (team) = 1 }])
    /// +  value = merge([for team in ["a", "b"] : { (team) = 1 }]...)
    ///  }
    /// ```
    [merge_of_list] => Several(expand_merge),
    [wrong_collection] => Several(convert_collection),
    [wrong_collection, evaluation_failure] => One(reshape_call),
}

fn expand_merge(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let call = cx.expr()?.as_call()?;
    let list = call.args.iter().find(|it| it.span == cx.finding.span).or(call.args.last())?;
    let is_last = call.args.last()?.span == list.span;
    let later = cx.source.text.get(list.span.end as usize..cx.site.end as usize)?;
    let comma = later
        .trim_start()
        .starts_with(',')
        .then(|| later.find(','))
        .flatten()
        .filter(|_| is_last && call.args.len() == 1);
    let comma = comma.map(|at| {
        Edit::delete(Span { start: list.span.end + at as u32, end: list.span.end + at as u32 + 1, ..list.span })
    });
    let forms = match call.args.len() {
        _ if is_last && call.expands_last => vec![("flatten(", ")")],
        1 => vec![("", "..."), ("flatten(", ")...")],
        _ => vec![("merge(", "...)"), ("merge(flatten(", ")...)")],
    };
    for (open, close) in forms {
        let title =
            if open.contains("flatten") { "Flatten the lists for merge()" } else { "Expand the list with `...`" };
        let candidate = Candidate::new(title, write::wrap(list, open, close).into_iter().chain(comma.clone()));
        candidates.push(candidate.safe().then_fixing(&rules::merge_loses_entries::RULE));
    }
    Some(())
}

/// Gives a function the sort of collection that it takes.
fn convert_collection(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (call, (values, position)) = (expr.as_call()?, cx.failed_call()?);
    let (given, value) = (call.args.get(position?)?, values.get(position?)?);
    let (function, element) = (call.plain_name(), shape::element(value));
    // Each argument of the same sort would fail in its turn.
    let wrap_alike = |name: &str| {
        let alike = call.args.iter().zip(values).filter(|it| it.1.kind() == value.kind());
        Candidate::new(message!("Pass its {name}()"), alike.flat_map(|it| write::wrap(it.0, &format!("{name}("), ")")))
            .ambiguous()
    };
    match (value.kind(), function) {
        (Kind::Mapping, "concat") => {
            candidates.push(Candidate::new("Use merge()", [Edit::replace(call.name.span, "merge")]).ambiguous());
            candidates.push(wrap_alike("values"));
        }
        // A map can be walked as it is, and then `each.key` and `each.value` both keep their meaning.
        (Kind::Mapping, "toset") => {
            let removed = Candidate::new("Remove toset()", retarget(cx, expr, given, "", "")).ambiguous();
            let is_walked =
                cx.parent(expr).is_none() && cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
            candidates.extend(["keys", "values"].map(wrap_alike));
            candidates.insert(if is_walked || element.kind() == Kind::Mapping { 0 } else { 2 }, removed);
        }
        (Kind::Mapping, _) if functions::takes_positions(function) => {
            candidates
                .extend(Listed::of(cx, given).and_then(|it| it.read_all(given, Vec::new())).map(Candidate::ambiguous));
            candidates.extend(["values", "keys"].map(wrap_alike));
        }
        (Kind::Mapping, "contains" | "setproduct" | "index") => candidates.extend(["keys", "values"].map(wrap_alike)),
        (Kind::Mapping, _) => candidates.extend(["values", "keys"].map(wrap_alike)),
        (Kind::Set, "concat") => {
            let set = cx.parent(expr).filter(|it| it.as_call_of("toset").is_some());
            let mut edits = retarget(cx, set.unwrap_or(expr), expr, "", "");
            edits.push(Edit::replace(call.name.span, "setunion"));
            candidates.extend([Candidate::new("Use setunion()", edits).ambiguous(), wrap_alike("tolist")]);
        }
        (_, "keys" | "values") if function == "values" || element.kind().is_primitive() => {
            candidates.push(Candidate::new(message!("Remove {function}()"), retarget(cx, expr, given, "", "")));
        }
        (Kind::Set, _) => candidates.push(wrap_alike("tolist")),
        _ => {}
    }
    if element.kind().is_list() {
        candidates.push(wrap_alike("flatten"));
    }
    for key in if value.kind() == Kind::Mapping { Vec::new() } else { key_code::unique(cx, &cx.peek(given)) } {
        let what = key.names();
        if function == "lookup" {
            let edits = key_code::keyed_by(cx, given, &key, &looked_up(&element, &key, values.get(2)));
            candidates.push(Candidate::new(message!("Look it up in a map by {what}"), edits));
        } else if let [path] = &key.parts[..] {
            let mut edits = write::append(given, &format!("[*]{}", write::path(path)));
            edits.extend(if function == "keys" {
                place::unwrap(cx.workspace(), expr.span, given.span)
            } else {
                Vec::new()
            });
            candidates.push(Candidate::new(message!("Use each element's {what}"), edits));
        }
    }
    Some(())
}

/// The step to the one other attribute that is like the lookup's default. With none, the whole element is meant.
fn looked_up(element: &Value, key: &Key, default: Option<&Value>) -> String {
    let is_alike = |name: &Str| {
        access::attribute(element, name).is_ok_and(|it| default.is_some_and(|default| default.kind() == it.kind()))
    };
    let names = describe::visible_names(element).into_iter().filter(is_alike);
    let steps: Vec<String> =
        names.filter(|name| !key.parts.contains(&vec![name.clone()])).map(|name| write::attribute(&name)).collect();
    if let [only] = &steps[..] { only.clone() } else { String::new() }
}

/// The functions whose only argument is a list.
const OF_ONE_LIST: [&str; 9] =
    ["toset", "tolist", "flatten", "distinct", "compact", "sort", "sum", "alltrue", "anytrue"];

/// Gives a function its arguments in the shape that it takes: expanded, in a list, in the other order, or counted.
///
/// It also replaces `list()` and `map()`, and `merge()` of lists.
fn reshape_call(cx: &Context) -> Option<Candidate> {
    let (call, (values, _)) = (cx.expr()?.as_call().filter(|it| !it.expands_last)?, cx.failed_call()?);
    let (first, last) = (call.args.first()?, call.args.last()?);
    let around_all = |open: &str, close: &str| {
        let [_, end] = write::wrap(last, "", close);
        vec![Edit::before(first.span, open), end]
    };
    let renamed = |name: &str| vec![Edit::replace(call.name.span, name)];
    let (title, edits) = match (call.plain_name(), values) {
        ("max" | "min" | "cidrsubnets", [.., list]) | ("setproduct", [list]) if list.kind().is_list() => {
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
        ("merge", [_, _, ..]) if values.iter().all(|it| it.kind().is_list()) => ("Use concat()", renamed("concat")),
        ("list", _) => ("Use tolist()", [renamed("tolist"), around_all("[", "]")].concat()),
        ("map", _) => ("Use tomap()", [renamed("tomap"), around_all("{ ", " }"), pairs_as_items(cx, call)?].concat()),
        ("concat" | "setunion" | "setproduct" | "setsubtract" | "setintersection", _) => {
            let singles = call.args.iter().zip(values).filter(|(_, value)| is_one_value(value));
            ("Put it in a list", singles.flat_map(|(single, _)| write::wrap(single, "[", "]")).collect())
        }
        (name, _) if !OF_ONE_LIST.contains(&name) => return None,
        (_, [single]) if is_one_value(single) => ("Put it in a list", around_all("[", "]")),
        (name, [_, _, ..]) if name == "flatten" || !values.iter().any(|it| it.kind().is_list()) => {
            ("Put the arguments in a list", around_all("[", "]"))
        }
        (_, [_, _, ..]) => ("Join the lists with concat()", around_all("concat(", ")")),
        _ => return None,
    };
    Some(Candidate::new(title, edits))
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
