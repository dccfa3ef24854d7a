use tfeach_syntax::Attr;

use crate::prelude::*;

rule! {
    /// A `try`, `can` or `lookup` always falls back, because what it reads cannot be there.
    ///
    /// The name is a slip for a declared attribute or a module's output, or it is read from a list of objects. Or a position is
    /// read from a set, an object or a block with `for_each`, or a name from a block with `count`. A read of an attribute that
    /// is simply gone from the type, and that nobody sets, does not count.
    ///
    /// ```diff misleads
    ///  variable "checks" {
    /// -  type = map(object({ timeout = optional(number) }))
    /// +  type = map(object({ timeout = optional(number, 30) }))
    ///  }
    ///
    ///  output "timeouts" {
    /// -  value = [for check in var.checks : try(check.timout, 30)]
    /// +  value = [for check in var.checks : check.timeout]
    ///  }
    /// ```
    "always-falls-back",
    Event(check, [Caught, Call("lookup")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let finding = match Miss::of_fallback(event) {
        Some(miss) => misspelt(&miss, frame).or_else(|| misspelt_output(&miss, frame)),
        None => of_list(event, frame),
    };
    findings.extend(finding.or_else(|| of_index(event, frame)));
}

fn misspelt_output(miss: &Miss, frame: &Frame) -> Option<Finding> {
    let is_direct =
        matches!(Target::of(miss.expr.as_attr().map(|it| &it.base).map(without_index)?), Some(Target::Module(_)));
    let outputs = miss.base.as_fields().filter(|_| is_direct && frame.scenario().is_none())?;
    let meant = nearest(miss.name, outputs.keys())
        .filter(|it| !is_tried_too(miss.expr.span, |other| reads_name(other, it, miss.expr), frame))?;
    let finding = report(miss.expr.span, message!("the module has no output `{}`", miss.name));
    frame
        .module()
        .has_outputs_at(miss.base.origin())
        .then(|| finding.help(message!("Did you mean `{meant}`?")).caused_by(Cause::Misspelt(meant.clone())))
}

fn without_index(expr: &Expr) -> &Expr {
    expr.index_key().and(expr.base()).unwrap_or(expr)
}

/// A literal key of the wrong sort.
fn of_index(event: &Event, frame: &Frame) -> Option<Finding> {
    let Event::Caught(fault) = event else { return None };
    let read = Read::of(fault).filter(|read| read.index().is_some_and(|key| key.is_literal_key()))?;
    let is_position = read.key.kind() == Kind::Number;
    let is_declared =
        read.base.as_unknown().is_some_and(|it| it.cause.reason == Reason::Variable) && frame.scenario().is_none();
    let has_only_names = || {
        let keys = read.base.as_fields().filter(|it| !it.is_empty());
        keys.is_some_and(|it| it.keys().all(|key| !key.starts_with(|c: char| c.is_ascii_digit())))
    };
    let (what, help) = match (read.block(frame).and_then(|it| it.1), read.error) {
        (Some(Repeat::ForEach(_)), _) if is_position && has_only_names() => {
            ("has `for_each`, so it goes by key", "Use a key, or `values()`.")
        }
        (Some(Repeat::Count(_)), AccessError::WrongKeyType) => ("has `count`, so it goes by number", "Use a number."),
        (None, AccessError::WrongKind) if is_declared && read.base.kind() == Kind::Set => {
            ("is a set, which has no positions", "Convert it with `tolist()` first.")
        }
        (None, AccessError::NoAttribute) if is_declared && is_position => {
            ("is one object, not a list", "Remove the index.")
        }
        _ => return None,
    };
    // `try(a[0].id, a["x"].id)` is written for either form.
    (!is_tried_too(read.expr.span, |other| other.span != read.from.span && other.is_same(read.from), frame))
        .then(|| report(read.expr.span, message!("{} {what}", read.subject(frame))).help(help))
}

fn misspelt(miss: &Miss, frame: &Frame) -> Option<Finding> {
    // The open pass sees every such read once, and only a declared type holds for every caller.
    let unknown =
        miss.base.as_unknown().filter(|it| it.cause.reason == Reason::Variable && frame.scenario().is_none())?;
    let meant = unknown.ty.as_object()?.get(&nearest(miss.name, access::names(miss.base))?)?;
    let is_written = miss.expr.as_attr().is_some() || miss.expr.any(|it| it.as_string() == Some(miss.name));
    (is_written && !is_tried_too(miss.expr.span, |other| reads_name(other, &meant.name, miss.expr), frame)).then(|| {
        report(miss.expr.span, message!("the type of `{}` has no attribute `{}`", unknown.cause.subject, miss.name))
            .help(message!("Did you mean `{}`?", meant.name))
            .caused_by(Cause::Misspelt(meant.name.clone()))
            .related(meant.origin, "the attribute is declared here")
    })
}

fn of_list(event: &Event, frame: &Frame) -> Option<Finding> {
    let Event::Caught(Fault::Access { expr, base, error: AccessError::WrongKind, .. }) = event else { return None };
    let (attr, unknown) = (expr.as_attr()?, base.as_unknown().filter(|it| it.cause.reason == Reason::Variable)?);
    let (Type::List(element) | Type::Set(element)) = &unknown.ty else { return None };
    let declared = element.as_object()?.get(&attr.name.name)?;
    (!is_tried_too(expr.span, |other| reads_name(other, &declared.name, expr), frame)).then(|| {
        let subject = describe::subject(frame.workspace(), &attr.base);
        report(expr.span, message!("{subject} is {}", describe::a_type(&unknown.ty)))
            .help(message!("Each of its elements has `{}`. Pick one, or loop over them.", declared.name))
            .related(declared.origin, "the attribute is declared here")
    })
}

/// Whether the fallback of the read is the right spelling, as in `try(rule.cidr, rule.cidrs)`.
fn is_tried_too(read: Span, is_other: impl Fn(&Expr) -> bool, frame: &Frame) -> bool {
    let Ok(source) = frame.workspace().source(read.file) else { return true };
    let around = source.around(read).expressions;
    let outermost = around.iter().find(|expr| expr.as_call_in(&["try", "can", "lookup", "coalesce"]).is_some());
    outermost.is_some_and(|guard| guard.any(|part| part.span != read && is_other(part)))
}

/// Whether `other` reads this name from what `read` reads from. In `try(a.timeout, b.timeout)`, it does not.
fn reads_name(other: &Expr, name: &str, read: &Expr) -> bool {
    let Some(attr) = other.as_attr() else { return other.as_string().is_some_and(|it| it == name) };
    // The other read may pick an element first, as `a[0].name` and `a[*].name` do.
    let is_of_same =
        |own: &Attr| matches!(attr.base.kind, ExprKind::SplatItem) || attr.base.steps().any(|it| it.is_same(&own.base));
    attr.name.name == name && read.as_attr().is_none_or(is_of_same)
}

fn report(span: Span, reason: Message) -> Finding {
    Finding::warning(&RULE, span, message!("this read always falls back: {reason}"))
}
