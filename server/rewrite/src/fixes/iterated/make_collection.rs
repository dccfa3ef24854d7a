use crate::prelude::*;

fix! {
    /// Makes a collection of the single value that a loop is given.
    ///
    /// ```diff
    ///  output "names" {
    /// -  value = [for index in 3 : "node-${index}"]
    /// +  value = [for index in range(3) : "node-${index}"]
    ///  }
    /// ```
    [not_a_collection, iterated_single_object] => Several(propose),
[placeholder_element] => Several(replace_placeholder),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let span = if cx.refused_value().is_some() { cx.site } else { cx.finding.span };
    let source = cx.workspace().source(span.file).ok()?;
    let around = source.around(span);
    let expr = around.expression()?;
    let needs_keys = around.blocks.len() == 1
        && around.attribute.is_some_and(|it| it.name.name == "for_each" && it.value.span == span);
    let values = cx.values(expr);
    let value = values.iter().find(|it| !it.kind().is_collection()).or(values.first())?;
    let mut wrap = |title: &str, open: &str, close: &str| {
        let is_set = needs_keys && !open.starts_with('{');
        let (open, close) =
            if is_set { (format!("toset({open}"), format!("{close})")) } else { (open.into(), close.into()) };
        candidates.push(Candidate::new(title, write::wrap(expr, &open, &close)));
    };
    let text = values.iter().filter_map(keys::text).map(String::from).collect::<String>();
    let is_mixed = values.iter().any(|it| it.kind().is_list())
        && values.iter().any(|it| !it.kind().is_list() && it.is_known() && !it.is_null());
    match value.kind() {
        // Brackets alone would also make each list one element.
        _ if is_mixed => wrap("Iterate over a single value as over a list", "flatten([", "])"),
        Kind::Bool if !needs_keys && Precedence::of(expr) > Precedence::Conditional => {
            wrap("Run once when true", "", " ? [1] : []")
        }
        Kind::Number if !needs_keys => wrap("Repeat with range()", "range(", ")"),
        Kind::Mapping if needs_keys => wrap("Iterate once, over the whole object", "{ main = ", " }"),
        Kind::Mapping => wrap("Iterate once, over the whole object", "[", "]"),
        Kind::String if text.starts_with('{') && needs_keys => {
            candidates.push(Candidate::new("Decode with jsondecode()", write::wrap(expr, "jsondecode(", ")")))
        }
        Kind::String if text.starts_with(['[', '{']) => wrap("Decode with jsondecode()", "jsondecode(", ")"),
        Kind::String if cx.undecoded_paths().is_empty() => {
            if let Some(separator) = separator_in(&text) {
                wrap("Split the text", &format!("split({}, ", write::string(separator)), ")");
            }
            wrap("Iterate over this one value", "[", "]");
        }
        _ => {}
    }
    Some(())
}

/// In `x == null ? [] : [1]`, the object is one of those that the condition reads.
fn replace_placeholder(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let [.., switch, _, placeholder] = cx.source.around(cx.finding.span).expressions[..] else { return None };
    let it = switch.as_conditional()?;
    it.condition.walk(&mut |part| {
        if part.base().is_some() && cx.peek(part).iter().any(|it| it.kind() == Kind::Mapping) {
            candidates.push(Candidate::new(
                "Iterate over the object itself",
                [Edit::replace(placeholder.span, cx.code(part))],
            ));
        }
    });
    Some(())
}
