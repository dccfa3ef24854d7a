use tfeach_eval::module::{Repeat, Target};
use tfeach_eval::spelling::nearest;
use tfeach_eval::{Event, Fault, Frame};
use tfeach_syntax::{Expr, Span};
use tfeach_values::access::{self, AccessError};
use tfeach_values::{Kind, Reason, Type};

use super::data::Miss;
use super::reads::{Read, index_of};
use super::template_text::is_word_character;
use crate::tree::Surroundings;
use crate::{Finding, describe};

rule! {
    /// A `try`, `can` or `lookup` always falls back, because what it reads cannot be there.
    ///
    /// The name is a slip for a declared attribute or a module's output, or it is read from a list of objects. Or a position is
    /// read from a set, an object or a block with `for_each`, or a name from a block with `count`. A read of an attribute that
    /// is simply gone from the type, and that nobody sets, does not count.
    ///
    /// ```hcl misleads
    /// variable "checks" {
    ///   type = map(object({ timeout = optional(number) }))
    /// }
    ///
    /// output "timeouts" {
    ///   value = [for check in var.checks : try(check.timout, 30)]
    /// }
    /// ```
    ///
    /// ```hcl works
    /// variable "checks" {
    ///   type = map(object({ timeout = optional(number, 30) }))
    /// }
    ///
    /// output "timeouts" {
    ///   value = [for check in var.checks : check.timeout]
    /// }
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
    let meant = nearest(miss.name, outputs.keys()).filter(|it| !is_tried_too(miss.expr.span, it, frame))?;
    let finding = report(miss.expr.span, format!("the module has no output `{}`", miss.name));
    frame
        .module()
        .has_outputs_at(miss.base.origin())
        .then(|| finding.help(format!("Did you mean `{meant}`?")).meaning(meant))
}

fn without_index(expr: &Expr) -> &Expr {
    index_of(expr).and(expr.base()).unwrap_or(expr)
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
    let text = frame.workspace().text(read.from.span);
    // `try(a[0].id, a["x"].id)` is written for either form.
    (!is_tried_too(read.expr.span, &text, frame))
        .then(|| report(read.expr.span, format!("{} {what}", read.subject(frame))).help(help))
}

fn misspelt(miss: &Miss, frame: &Frame) -> Option<Finding> {
    // The open pass sees every such read once, and only a declared type holds for every caller.
    let unknown =
        miss.base.as_unknown().filter(|it| it.cause.reason == Reason::Variable && frame.scenario().is_none())?;
    let meant = unknown.ty.as_object()?.get(&nearest(miss.name, access::names(miss.base))?)?;
    let is_written = frame.workspace().text(miss.expr.span).contains(miss.name.as_str());
    (is_written && !is_tried_too(miss.expr.span, &meant.name, frame)).then(|| {
        report(miss.expr.span, format!("the type of `{}` has no attribute `{}`", unknown.cause.subject, miss.name))
            .help(format!("Did you mean `{}`?", meant.name))
            .meaning(&meant.name)
            .related(meant.origin, "the attribute is declared here")
    })
}

fn of_list(event: &Event, frame: &Frame) -> Option<Finding> {
    let Event::Caught(Fault::Access { expr, base, error: AccessError::WrongKind, .. }) = event else { return None };
    let (attr, unknown) = (expr.as_attr()?, base.as_unknown().filter(|it| it.cause.reason == Reason::Variable)?);
    let (Type::List(element) | Type::Set(element)) = &unknown.ty else { return None };
    let declared = element.as_object()?.get(&attr.name.name)?;
    (!is_tried_too(expr.span, &declared.name, frame)).then(|| {
        let subject = describe::subject(frame.workspace(), &attr.base);
        report(expr.span, format!("{subject} is {}", describe::a_type(&unknown.ty)))
            .help(format!("Each of its elements has `{}`. Pick one, or loop over them.", declared.name))
            .related(declared.origin, "the attribute is declared here")
    })
}

/// Whether the fallback of the read is the right spelling, as in `try(rule.cidr, rule.cidrs)`.
fn is_tried_too(read: Span, meant: &str, frame: &Frame) -> bool {
    let Ok(source) = frame.workspace().source(read.file) else { return true };
    let around = Surroundings::of(&source, read).expressions;
    // In `try(a.timeout, b.timeout)` the second read is of something else.
    let base = around.last().and_then(|expr| expr.as_attr()).map(|attr| format!("{}.", source.slice(attr.base.span)));
    let is_guard = |name: &str| matches!(name, "try" | "can" | "lookup" | "coalesce");
    let outermost = around.iter().find(|expr| expr.as_call().is_some_and(|call| is_guard(&call.name.name)));
    outermost.is_some_and(|guard| {
        let others = [Span { end: read.start, ..guard.span }, Span { start: read.end, ..guard.span }];
        let is_lookup = source.slice(read).starts_with("lookup");
        others.into_iter().chain(is_lookup.then_some(read)).map(|span| source.slice(span)).any(|text| {
            let is_whole = |start: usize| {
                let is_of_other = |base: &String| text[..start].ends_with('.') && !text[..start].ends_with(base);
                !text[..start].ends_with(is_word_character)
                    && !base.as_ref().is_some_and(is_of_other)
                    && !text[start + meant.len()..].starts_with(is_word_character)
            };
            text.match_indices(meant).any(|(start, _)| is_whole(start))
        })
    })
}

fn report(span: Span, reason: String) -> Finding {
    Finding::warning(&RULE, span, format!("this read always falls back: {reason}"))
}
