use crate::prelude::*;

rule! {
    /// An iterator is used as if it were the element.
    ///
    /// `each` and the iterator of a `dynamic` block have just `key` and `value`, and `count` has just `index`. The element's
    /// own attributes are under `value`.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "disk" {
    ///    for_each = { data = { size = 100 } }
    /// -  input    = each.size
    /// +  input    = each.value.size
    ///  }
    /// ```
    "iterator-without-value",
    Reference(of_each_or_count),
    Fault(of_dynamic),
    Event(of_fallback, [Caught, Call("lookup")]),
}

fn of_each_or_count(used: &Use, _: &Site) -> Option<Finding> {
    let span = used.expr.span;
    match used.target {
        Target::Each(name) if !matches!(name.name.as_str(), "key" | "value" | "") => {
            Some(lacks(used.expr, "each", &name.name))
        }
        Target::Count(name) if name.name.starts_with("index-") => Some(
            Finding::error(&RULE, span, message!("a name may hold dashes, so `{}` is read as one name", name.name))
                .help("To subtract, put spaces around the minus."),
        ),
        Target::Count(name) if !matches!(name.name.as_str(), "index" | "") => Some(
            Finding::error(&RULE, span, message!("`count` has only `index`, not `{}`", name.name))
                .help("Use `count.index`, by itself or as an index into the list."),
        ),
        Target::Bare(name) if name == "each" => {
            Some(Finding::error(&RULE, span, "`each` needs `.key` or `.value` after it"))
        }
        Target::Bare(name) if name == "count" => Some(Finding::error(&RULE, span, "`count` needs `.index` after it")),
        _ => None,
    }
}

fn of_dynamic(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let whole = match *fault {
        Fault::Argument { attribute, .. } => &attribute.value,
        Fault::Interpolation { expr, .. } | Fault::Key { expr, .. } => expr,
        _ => {
            let read = Read::of(fault)?;
            return Some(lacks(read.expr, iterator(frame, read.from)?, read.name()?));
        }
    };
    let name = iterator(frame, whole)?;
    let message = message!("`{name}` is the iterator, an object of `key` and `value`, and not the element");
    Some(Finding::error(&RULE, whole.span, message).help(message!("Use `{name}.value`.")))
}

/// With a fallback the slip does not fail, and the element is never read.
fn of_fallback(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let found = || match *event {
        Event::Caught(fault @ Fault::Access { .. }) => of_dynamic(fault, frame),
        Event::Called { expr, call, .. } if call.name.name == "lookup" => {
            let name = call.args.get(1)?.as_string().filter(|it| *it != "key" && *it != "value");
            Some(lacks(expr, iterator(frame, call.args.first()?)?, &name?.escape_debug().to_string()))
        }
        _ => None,
    };
    findings.extend(found().map(|it| it.into_warning().help("As it stands, the fallback is always used.")));
}

fn iterator<'a>(frame: &Frame, expr: &'a Expr) -> Option<&'a str> {
    let name = expr.as_name()?;
    matches!(frame.binding_of(name)?.binder, Binder::Dynamic { .. }).then_some(name)
}

fn lacks(expr: &Expr, iterator: &str, name: &str) -> Finding {
    let meant = match nearest(name, ["key", "value"]) {
        Some(near) => near.into(),
        None if name == "index" => "key".into(),
        None => format!("value.{name}"),
    };
    Finding::error(&RULE, expr.span, message!("`{iterator}` has only `key` and `value`, not `{name}`"))
        .help(message!("Use `{iterator}.{meant}`."))
}
