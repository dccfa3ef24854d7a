use tfeach_values::convert::convert;

use crate::prelude::*;

fix! {
    /// Gives the elements of a list keys: themselves, their positions, or what tells them apart in every environment.
    ///
    /// ```diff
    ///  resource "terraform_data" "node" {
    /// -  for_each = ["web", "api"]
    /// +  for_each = { for index, item in ["web", "api"] : index => item }
    ///    input    = "${each.key + 1}-${each.value}"
    ///  }
    /// ```
    [for_each_list, for_each_without_keys, for_each_non_strings] => One(key_by_position),
    [for_each_list, for_each_non_strings] => Several(convert_to_set),
    [for_each_without_keys, for_each_list] => Several(key_by_attribute),
}

/// Keys a list by position, where the block takes `each.key` for one: in arithmetic, or to index another list.
fn key_by_position(cx: &Context) -> Option<Candidate> {
    let expr = cx.expr().filter(|_| is_wanted(cx))?;
    Some(Candidate::new("Key by position", key_code::by_position(cx, expr, expr.without_calls(&["tolist"]))))
}

/// Whether the block whose `for_each` is a list reads `each.key` as a position, so that no other key would do.
fn is_wanted(cx: &Context) -> bool {
    let (Some(block), Some(list)) = (cx.block(), cx.refused_value()) else { return false };
    // With `["80", "443"]`, `each.key + 8000` may as well mean the element.
    let is_numeric =
        list.parts().next().is_some() && list.parts().all(|it| it.is_known() && convert(it, &Type::Number).is_ok());
    let is_position = |key: &Expr| match cx.parent(key).map(|it| &it.kind) {
        Some(ExprKind::Index(it)) => cx.values(&it.base).iter().any(|it| it.kind() == Kind::Sequence),
        Some(ExprKind::Binary(it)) => !is_numeric && !matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual),
        Some(ExprKind::Call(call)) => {
            let takes_position = matches!(call.plain_name(), "element" | "cidrsubnet" | "cidrhost");
            !is_numeric && takes_position && call.args.last().is_some_and(|it| it.span == key.span)
        }
        _ => false,
    };
    list.kind() == Kind::Sequence
        && iterator_reads(&block.body, "each").into_iter().any(|(read, part)| part == "key" && is_position(read))
}

/// Makes each element of a list its own key.
fn convert_to_set(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr().filter(|_| !is_wanted(cx))?;
    if cx.finding.rule == &rules::for_each_list::RULE {
        let list = expr.without_calls(&["distinct", "tolist", "sort"]);
        // Any other list may hold a string twice, and `toset` would hide that.
        let has_no_repeats =
            expr.as_call_of("distinct").or(list.as_call_of("keys")).is_some() || list.is_empty_literal();
        candidates
            .push(Candidate::new("Wrap in toset()", retarget(cx, expr, list, "toset(", ")")).safe_if(has_no_repeats));
        return Some(());
    }
    let list = expr.without_calls(&["toset", "tolist"]);
    let item = cx.names().element_of(list);
    let (open, close) = (format!("{{ for {item} in "), format!(" : {item} => {item} }}"));
    candidates.push(Candidate::new("Key each element by itself", retarget(cx, expr, list, &open, &close)));
    let (open, close) = (format!("toset([for {item} in "), format!(" : tostring({item})])"));
    candidates.push(Candidate::new("Convert to a set of strings", retarget(cx, expr, list, &open, &close)));
    Some(())
}

/// Makes a map of a list of objects, keyed by what tells them apart in every environment. A list of maps is merged,
/// and a list of lists is flattened or keyed by its parts.
fn key_by_attribute(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, value) = (cx.expr()?, cx.refused_value()?);
    let list = expr.without_calls(&["toset", "tolist"]);
    let element_of = |it: &Value| it.parts().next().cloned().unwrap_or_else(|| shape::element(it));
    // Only the open pass knows what a loop over a variable with no value makes.
    let element =
        [value.clone()].iter().chain(&cx.values(expr)).map(element_of).find(|it| it.kind().is_collection())?;
    let item = match element.kind() {
        Kind::Mapping => cx.names().element_of(list),
        _ => cx.names().fresh(&["pair"]),
    };
    let keyed = |title: Message, key: String| {
        Candidate::new(
            title,
            retarget(cx, expr, list, &format!("{{ for {item} in "), &format!(" : {key} => {item} }}")),
        )
    };
    if element.kind() != Kind::Mapping {
        let is_indexed = |read: &Expr| cx.parent(read).is_some_and(|it| matches!(it.kind, ExprKind::Index(_)));
        let is_pairs = list.as_call_of("setproduct").is_some()
            || iterator_reads(&cx.block()?.body, "each").iter().any(|it| is_indexed(it.0));
        if !is_pairs {
            let flat = Candidate::new("Flatten the lists", retarget(cx, expr, list, "flatten(", ")")).ambiguous();
            candidates
                .push(flat.then_fixing(&rules::for_each_list::RULE).then_fixing(&rules::for_each_without_keys::RULE));
        }
        candidates.push(keyed("Key by the joined parts".into(), format!("join(\"/\", {item})")));
    } else if is_map(cx, &element) {
        let site = cx.site;
        let merged = Candidate::new("Merge the maps", retarget(cx, expr, list, "merge(", "...)")).ambiguous();
        candidates
            .push(merged.provided(move |draft| crate::fixes::support::conditions::merges_lose_nothing(draft, site)));
    }
    for key in key_code::unique(cx, &cx.peek(list)) {
        candidates.push(keyed(message!("Key by {}", key.names()), write::key_of(&item, &key)));
    }
    Some(())
}

/// Whether an element holds entries under keys of its own making, as opposed to being one record.
fn is_map(cx: &Context, element: &Value) -> bool {
    let is_computed = |source: Arc<Source>| match source.expression_at(element.origin()).map(|it| &it.kind) {
        Some(ExprKind::Object(items)) => items.iter().any(|it| it.key.as_string().is_none()),
        Some(ExprKind::For(_)) => true,
        _ => false,
    };
    let holds_objects = element.parts().next().is_some() && element.parts().all(|it| it.kind() == Kind::Mapping);
    holds_objects || cx.workspace().source(element.origin().file).is_ok_and(is_computed)
}
