use crate::fixes::support::site::is_single;
use crate::prelude::*;

fix! {
    /// Adds or removes a level of a value, so that it fits the type that it is given to.
    ///
    /// ```diff
    ///  variable "aliases" {
    ///    type    = map(string)
    /// -  default = []
    /// +  default = {}
    ///  }
    ///
    ///  resource "terraform_data" "alias" {
    ///    for_each = var.aliases
    ///    input    = each.value
    ///  }
    /// ```
    [variable_type, argument_type, collection_for_single_value] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (given, mismatch) = (cx.given()?, cx.mismatch()?);
    let (expr, rest) = written_part(given, &mismatch.path);
    let (found, wanted) = (&mismatch.found, &mismatch.wanted);
    let mut propose = |title: &str, edits: Vec<Edit>| candidates.push(Candidate::new(title, edits).ambiguous());
    if let Some(list) =
        cx.parent(expr).filter(|it| matches!(it.kind, ExprKind::Tuple(_)) && empty_of(found.kind()) == Some("[]"))
    {
        if is_single(list) {
            propose("Remove the outer brackets", retarget(cx, list, expr.unquoted(), "", ""));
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
        (_, Some(empty), _) if expr.is_empty_literal() || cx.code(expr) == "\"\"" => {
            candidates.push(Candidate::new(message!("Use `{empty}`"), [Edit::replace(expr.span, empty)]).safe());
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
            let key = key_code::unique(cx, std::slice::from_ref(found)).into_iter().next()?;
            let edits = keyed_literal(expr, &key).unwrap_or_else(|| key_code::keyed_by(cx, expr, &key, "").into());
            candidates.push(Candidate::new(message!("Key by {}", key.names()), edits).ambiguous());
        }
        (Some(_), None, _) if cx.finding.rule == &rules::argument_type::RULE && !is_instance(found) => {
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
        candidates.push(Candidate::new(message!("Change to `{meant}`"), [Edit::replace(span, write::key(meant))]));
    }
    Some(())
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
fn keyed_literal(list: &Expr, key: &Key) -> Option<Vec<Edit>> {
    let [name] = &key.parts.concat()[..] else { return None };
    let mut edits = place::rebracket(list.span, "{", "}").to_vec();
    for item in list.as_tuple()? {
        let name = item.item_named(name)?;
        edits.push(Edit::before(item.span, format!("{} = ", write::key(name.value.as_string()?))));
    }
    Some(edits)
}
