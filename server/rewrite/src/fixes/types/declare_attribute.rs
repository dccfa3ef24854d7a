use crate::prelude::*;

fix! {
    /// Adds to a variable's type an attribute that its values have and its readers want.
    ///
    /// ```diff
    ///  variable "checks" {
    /// -  type    = map(object({ path = string }))
    /// +  type    = map(object({ path = string, timeout = optional(number, 30) }))
    ///    default = { home = { path = "/", timeout = 5 } }
    ///  }
    ///
    ///  output "timeouts" {
    ///    value = [for check in var.checks : try(check.timeout, 30)]
    ///  }
    /// ```
    [attribute_dropped_by_type, missing_attribute] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, name, fallback) = match expr.as_call_of("lookup").map(|it| &it.args[..]) {
        Some([from, key, rest @ ..]) => (from, key.as_string()?, rest.first()),
        _ => {
            (expr.base()?, &expr.as_attr()?.name.name, cx.parent(expr).and_then(|it| it.as_call_of("try")?.args.last()))
        }
    };
    let (declared, ty) = cx.peek(from).iter().find_map(|object| {
        let source = cx.workspace().source(object.origin().file).ok()?;
        let items = source.expression_at(object.origin())?.as_object()?;
        let written = tfeach_eval::constant(&items.iter().find(|it| it.key.as_string() == Some(name))?.value).ok()?;
        Some((object.ty().as_object()?.attributes().first()?.origin, type_code(&written)))
    })?;
    let source = cx.workspace().source(declared.file).ok()?;
    let object = source.around(declared).expressions.into_iter().rev().find_map(|it| it.argument_of("object"))?;
    // An optional attribute is null where it is left out, and null does not fall back.
    let default = match fallback {
        Some(fallback) => tfeach_eval::constant(fallback)
            .ok()
            .map(|it| (!it.is_null()).then(|| format!(", {}", cx.code(fallback))))?,
        None => None,
    };
    let edits =
        place::add_item(&source, object, Some(name), &format!("optional({ty}{})", default.unwrap_or_default()))?;
    candidates
        .extend(cx.allows(Feature::Optional).then(|| Candidate::new(message!("Add `{name}` to the type"), edits)));
    Some(())
}

fn type_code(value: &Value) -> String {
    let first = value.parts().next().filter(|first| value.parts().all(|it| it.ty() == first.ty()));
    match (value.kind(), first) {
        (Kind::Sequence, Some(first)) => format!("list({})", type_code(first)),
        (Kind::Mapping, Some(first)) => format!("map({})", type_code(first)),
        (kind, _) if kind.is_primitive() => value.ty().to_string(),
        _ => "any".into(),
    }
}
