use tfeach_values::operators::identical;

use crate::prelude::*;

fix! {
    /// Supplies an attribute that is missing: adds it to a variable's type, or gives it a default where only some
    /// elements have it.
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
    [attribute_dropped_by_type, missing_attribute] => One(declare_attribute),
    [missing_attribute, missing_key] => Several(default_attribute),
}

fn declare_attribute(cx: &Context) -> Option<Candidate> {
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
    cx.allows(Feature::Optional).then(|| Candidate::new(message!("Add `{name}` to the type"), edits))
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

fn default_attribute(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, (_, key)) = (expr.base()?, cx.failed_read()?);
    let name = expr.as_attr().map(|it| &it.name.name).filter(|it| Some(*it) == key.as_str())?;
    let entries = cx.each_time(|frame| {
        Some((frame.peek(from)?.origin(), frame.peek(expr).filter(|it| it.is_known() && !it.is_null())?))
    });
    let (first, present) = entries.first()?;
    // What one entry has, such as `role = "admin"`, says nothing about the others.
    let is_usual = entries.iter().any(|it| it.0 != *first) && entries.iter().all(|it| identical(&it.1, present));
    let defaults = match empty_of(present.kind()) {
        Some(empty) => vec![empty.to_string()],
        None if present.kind() == Kind::Bool => vec!["false".into()],
        None => {
            let empty = (present.kind() == Kind::String).then(|| write::string(""));
            // An amount has no empty value: zero is as much a choice as any, and may well be divided by.
            let borrowed = write::value(present).filter(|_| is_usual || present.kind() == Kind::Number);
            [Some("null".into()), empty, borrowed].into_iter().flatten().collect()
        }
    };
    for default in defaults {
        let code = format!("lookup({}, {}, {default})", cx.code(from), write::string(name));
        candidates.push(Candidate::new(
            message!("Use `{default}` where `{name}` is missing"),
            [Edit::replace(expr.span, code)],
        ));
    }
    Some(())
}
