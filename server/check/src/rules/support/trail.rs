//! Where a value comes from: the way back through locals, module arguments, outputs and loops.

use crate::prelude::*;

/// A longer chain would bury its own end.
const MAX_HOPS: usize = 12;

/// The first answer for a part of `expr` that can be evaluated by itself, parents first.
pub(crate) fn find_part<'a, T>(expr: &'a Expr, mut ask: impl FnMut(&'a Expr) -> Option<T>) -> Option<T> {
    let mut answer = None;
    expr.walk_scoped(&Bound::NONE, &mut |part, bound| {
        if answer.is_none() && part.root().as_name().is_none_or(|name| bound.find(name).is_none()) {
            answer = ask(part);
        }
        answer.is_none()
    });
    answer
}

/// Adds a related place for each reference through which a value that `carries` the trouble reaches `expr`.
pub(crate) fn with_chain(finding: Finding, frame: &Frame, expr: &Expr, carries: &dyn Fn(&Value) -> bool) -> Finding {
    let mut hops = Vec::new();
    follow(frame, expr, carries, &mut hops);
    hops.into_iter().fold(finding, |finding, (span, message)| finding.related(span, message))
}

fn follow(frame: &Frame, expr: &Expr, carries: &dyn Fn(&Value) -> bool, hops: &mut Vec<(Span, Message)>) {
    if hops.len() == MAX_HOPS {
        return;
    }
    find_part(expr, |part| {
        frame.follow(part, |frame, source| {
            frame.peek(source).filter(carries)?;
            hops.push((source.span, message!("{} gets it from here", describe::subject(frame.workspace(), part))));
            follow(frame, source, carries, hops);
            Some(())
        })?
    });
}

/// The variable of this module that the expression names.
pub(crate) fn variable_named<'a>(frame: &Frame<'a>, expr: &Expr) -> Option<&'a Variable> {
    let Target::Variable(name) = Target::of(expr).filter(|_| frame.binding_of("var").is_none())? else { return None };
    frame.module().variables.get(&name.name)
}

/// Adds where the value of `expr` was written, and where its type is declared if it is a variable.
pub(crate) fn with_source(finding: Finding, frame: &Frame, expr: &Expr, value: &Value) -> Finding {
    let finding = match variable_named(frame, expr.without_parens()) {
        Some(it) => finding.related(it.declaration(), message!("`var.{}` is declared here", it.name)),
        None => finding,
    };
    if expr.span.contains(value.origin()) {
        finding
    } else {
        finding.related(value.origin(), "the value comes from here")
    }
}

/// Adds why `expr` is null, as far as that can be told.
pub(crate) fn with_cause_of_null(mut finding: Finding, frame: &Frame, expr: &Expr, null: &Value) -> Finding {
    if expr.without_parens().as_call_of("try").is_some() {
        finding = finding.help("`try()` falls back on an error, and null is not one.");
    }
    let is_null = |part: &Expr| frame.peek(part).is_some_and(|value| value.is_null());
    if let Some(variable) = find_part(expr, |part| variable_named(frame, part).filter(|_| is_null(part))) {
        let name = &variable.name;
        finding = match (variable.block.body.value("default"), &variable.declared().default) {
            (Some(default), Some(value)) if value.is_null() => finding.related(default.span, "the default is null"),
            (Some(default), _) => finding
                .help(message!("A null given to `var.{name}` replaces its default, unless it has `nullable = false`."))
                .related(default.span, "this default is not used"),
            _ => finding,
        };
    } else if let Some((optional, owner)) = find_part(expr, |part| left_null(frame, part)) {
        let name = &optional.name;
        finding = finding
            .help(message!("`{name}` is `optional()` with no default, so it is null wherever it is left out."))
            .related(optional.origin, message!("`{name}` is declared here, and could have a default"))
            .related(owner, message!("this has no `{name}`"));
    }
    with_chain(finding, frame, expr, &Value::is_null).related(null.origin(), "the null comes from here")
}

/// If this reads a null `optional()` attribute: its declaration, and where the object without it was written.
pub(crate) fn left_null<'a>(frame: &Frame<'a>, expr: &Expr) -> Option<(&'a AttributeType, Span)> {
    let attr = expr.as_attr().filter(|_| frame.peek(expr).is_some_and(|value| value.is_null()))?;
    let owner = frame.peek(&attr.base)?;
    let ty = owner.ty();
    let names = || ty.as_object().into_iter().flat_map(|it| it.attributes()).map(|it| &it.name);
    let mut waiting: Vec<&Type> = frame.module().variables.values().map(|it| &it.declared().ty).collect();
    while let Some(declared) = waiting.pop() {
        waiting.extend(declared.element());
        let Some(object) = declared.as_object() else { continue };
        let optional = object.get(&attr.name.name).filter(|it| it.optional && it.default.is_none());
        if optional.is_some() && object.attributes().iter().map(|it| &it.name).eq(names()) {
            return optional.zip(Some(owner.origin()));
        }
        waiting.extend(object.attributes().iter().map(|it| &it.ty));
    }
    None
}

/// Calls `visit` with the collection, or the `count`, that drives the iterator at the root of `expr`.
pub(crate) fn driver<T>(frame: &Frame, expr: &Expr, visit: impl FnOnce(&Frame, &Expr) -> Option<T>) -> Option<T> {
    let root = expr.without_parens().root();
    let name = root.as_name()?;
    match frame.binding_of(name).map(|binding| binding.binder) {
        Some(Binder::For(_) | Binder::Dynamic { .. }) => frame.follow(root, visit)?,
        None if name == "each" || name == "count" => {
            let item = frame.item().filter(|item| !matches!(item, Item::Local(_)))?;
            visit(frame, &Repeat::of(frame.module().block(item))?.attribute().value)
        }
        _ => None,
    }
}

/// Whether this is a loop's whole element: `each.value`, `rule.value`, or the last variable of a `for`.
pub(crate) fn is_element(frame: &Frame, expr: &Expr) -> bool {
    let Some(root) = expr.root().as_name() else { return false };
    let is_value = expr.as_attr().is_some_and(|it| it.name.name == "value" && it.base.as_name().is_some());
    match frame.binding_of(root).map(|binding| binding.binder) {
        Some(Binder::For(clause)) => clause.value_variable().is_some_and(|it| expr.as_name() == Some(&it.name)),
        Some(Binder::Dynamic { .. }) => is_value,
        Some(_) => false,
        None => is_value && root == "each",
    }
}
