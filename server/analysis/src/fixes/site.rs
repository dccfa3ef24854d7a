//! Small questions about the code at a finding, which many quick fixes ask.

use std::sync::Arc;

use tfeach_eval::module::{DeclarationProblem, Repeat, Target, Variable};
use tfeach_eval::{Fault, Frame, Item, Module, Source};
use tfeach_syntax::{
    BinaryOp, Block, Body, Bound, Expr, ExprKind, For, ForClause, Part, Span, Splat, TemplateForm, UnaryOp,
};
use tfeach_values::convert::Mismatch;
use tfeach_values::operators::OperatorError;
use tfeach_values::{Kind, Shape, Value, access};

use super::Context;
use crate::edit::names::Names;
use crate::edit::write::Precedence;
use crate::edit::{Edit, Feature, place, write};
use crate::tree::Surroundings;

/// Ends the title of a fix that gives other keys to instances that could exist.
pub(super) const CHANGES_ADDRESSES: &str = "(changes addresses)";

impl Context<'_> {
    /// The expression at the site.
    pub(super) fn expr(&self) -> Option<&Expr> {
        expression_at(&self.source, self.site)
    }

    /// The same, or the value where the site is a whole argument.
    pub(super) fn given(&self) -> Option<&Expr> {
        self.expr().or(self.around().attribute.map(|it| &it.value))
    }

    /// The expression around one in the site's file.
    pub(super) fn parent(&self, expr: &Expr) -> Option<&Expr> {
        Surroundings::of(&self.source, expr.span).expressions.into_iter().rfind(|it| it.span != expr.span)
    }

    /// The expression with all the steps that follow it: `a[0].b.c` for `a[0]`.
    pub(super) fn with_steps<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        let step = self.parent(expr).filter(|it| it.base().is_some_and(|base| base.span == expr.span));
        step.map_or(expr, |step| self.with_steps(step))
    }

    /// Whether a conditional in place of this expression would need parentheses.
    pub(super) fn is_operand(&self, expr: &Expr) -> bool {
        let binds = |it: &Expr| matches!(it.kind, ExprKind::Binary(_) | ExprKind::Unary(..) | ExprKind::Conditional(_));
        self.parent(expr).is_some_and(|it| binds(it) || it.base().is_some_and(|base| base.span == expr.span))
    }

    /// The blocks that call the site's module.
    pub(super) fn calls(&self) -> Vec<tfeach_eval::BlockRef> {
        let Some(directory) = self.module().map(|module| module.directory) else { return Vec::new() };
        let mut callers = self.analysis.layout().callers(directory).to_vec();
        callers.sort();
        callers.dedup();
        let mut blocks = Vec::new();
        for caller in callers.into_iter().map(|it| self.workspace().module(it)) {
            blocks
                .extend(caller.calls.values().filter(|it| it.directory == Some(directory)).map(|it| it.block.clone()));
        }
        blocks
    }

    /// The top-level block of the site.
    pub(super) fn block(&self) -> Option<&Block> {
        self.around().blocks.first().copied()
    }

    /// The module of the site's file.
    pub(super) fn module(&self) -> Option<&Arc<Module>> {
        self.analysis.layout().modules_with(self.site.file).next()
    }

    /// The declaration that an expression names, in the site's module.
    pub(super) fn resolve(&self, reference: &Expr) -> Option<Item> {
        self.module()?.resolve(&Target::of(reference)?)
    }

    /// How the resource or module call that an expression names is repeated.
    pub(super) fn repeat_of(&self, reference: &Expr) -> Option<Repeat<'_>> {
        let item = self.resolve(reference).filter(|it| matches!(it, Item::Resource(_) | Item::Call(_)))?;
        Repeat::of(self.module()?.block(item))
    }

    /// The `dynamic` blocks whose content holds the site, innermost first.
    pub(super) fn dynamics(&self) -> Vec<&Block> {
        self.around().blocks.into_iter().rev().skip(1).filter(|block| block.kind.name == "dynamic").collect()
    }

    pub(super) fn allows(&self, feature: Feature) -> bool {
        self.module().is_some_and(|module| feature.is_allowed(self.analysis, module))
    }

    /// The user's code, to stand by itself or as an argument.
    pub(super) fn code(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Conditional)
    }

    /// The code at a span, with other text in some places inside it.
    pub(super) fn rewritten(&self, span: Span, changes: impl Iterator<Item = (Span, String)>) -> Option<String> {
        let shifted = |at: Span| Span { start: at.start - span.start, end: at.end - span.start, ..at };
        let inside = changes.filter(|it| span.contains(it.0));
        let mut edits: Vec<Edit> = inside.map(|(at, text)| Edit::replace(shifted(at), text)).collect();
        edits.sort_by_key(|edit| edit.span);
        crate::edit::apply(&self.workspace().text(span), &edits)
    }

    /// Code from inside a loop, with other code for the loop's variables.
    pub(super) fn substituted(&self, expr: &Expr, clause: &ForClause, key: &str, value: &str) -> Option<String> {
        let variables = [(clause.key_variable(), key), (clause.value_variable(), value)];
        let mut reads = Vec::new();
        expr.free_names(&mut |name, at| {
            let variable = variables.iter().find(|it| it.0.is_some_and(|it| it.name == *name));
            reads.extend(variable.map(|it| (at.span, it.1.to_string())));
        });
        self.rewritten(expr.span, reads.into_iter())
    }

    /// The list whose only element is this expression, bare or as `"${…}"`.
    pub(super) fn sole_list<'e>(&'e self, expr: &Expr) -> Option<&'e Expr> {
        let parent = self.parent(expr)?;
        if unquoted(parent).span == expr.span { self.sole_list(parent) } else { is_single(parent).then_some(parent) }
    }

    /// The user's code, to have a step after it.
    pub(super) fn term(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Term)
    }

    /// A condition that is true when this one is `wanted`.
    pub(super) fn test(&self, condition: &Expr, wanted: bool) -> String {
        let operand = |expr| write::code(self.workspace(), expr, Precedence::Comparison);
        match &condition.without_parens().kind {
            _ if wanted => write::code(self.workspace(), condition, Precedence::Or),
            ExprKind::Unary(UnaryOp::Not, inner) => self.test(inner, true),
            ExprKind::Binary(it) if matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                let operator = if it.op == BinaryOp::Equal { "!=" } else { "==" };
                format!("{} {operator} {}", operand(&it.left), operand(&it.right))
            }
            _ => format!("!{}", self.term(condition)),
        }
    }

    /// The edits that add a condition to a `for` expression.
    pub(super) fn add_filter(&self, filtered: &For, test: &str) -> Vec<Edit> {
        match &filtered.condition {
            Some(old) if Precedence::of(old) < Precedence::And => write::wrap(old, &format!("{test} && ("), ")").into(),
            Some(old) => vec![Edit::before(old.span, format!("{test} && "))],
            None => {
                let later = self.source.text.get(filtered.value.span.end as usize..).unwrap_or_default();
                let dots = later.find("...").filter(|_| filtered.grouped).map_or(0, |at| at + 3);
                let end = filtered.value.span.end + dots as u32;
                vec![Edit::after(Span { end, ..filtered.value.span }, format!(" if {test}"))]
            }
        }
    }

    /// The edits for a block whose set of strings becomes a map of them, so that `each.key` is no longer the element.
    /// One that picks an instance stays: an id is never the key of an instance, while the new key may well be.
    pub(super) fn keys_as_values(&self) -> Vec<Edit> {
        let picks_instance = |read: &Expr| match self.parent(read).map(|it| &it.kind) {
            Some(ExprKind::Index(it)) => matches!(self.repeat_of(&it.base), Some(Repeat::ForEach(_))),
            _ => false,
        };
        let reads = self.block().into_iter().flat_map(|block| iterator_reads(&block.body, "each"));
        let elements = reads.filter(|(read, part)| *part == "key" && !picks_instance(read));
        elements.map(|(read, _)| Edit::replace(read.span, "each.value")).collect()
    }

    /// The names that a new loop variable at the site must differ from.
    pub(super) fn names(&self) -> Names {
        Names::at(&self.source, self.site)
    }

    /// What `read` makes of each evaluation of the site.
    pub(super) fn each_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Vec<T> {
        let probe = self.analysis.probe(self.site, self.cancel);
        probe.read_all(|reached| if reached.frame.is_skipped() { None } else { read(reached.frame) })
    }

    /// What `read` makes of the site's surroundings, which are the same in every pass that reaches it.
    pub(super) fn first_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Option<T> {
        let probe = self.analysis.probe(self.site, self.cancel);
        let in_pass = |pass| probe.read(pass, |it| (!it.frame.is_skipped()).then(|| read(it.frame))).into_iter().next();
        probe.passes.iter().rev().find_map(in_pass).flatten()
    }

    /// The values that an expression would have at the site, wherever it does not fail.
    pub(super) fn peek(&self, expr: &Expr) -> Vec<Value> {
        self.each_time(|frame| frame.peek(expr))
    }

    /// The value and the key of the read that fails.
    pub(super) fn failed_read(&self) -> Option<(Value, Value)> {
        self.with_fault(|fault, _| match *fault {
            Fault::Access { base, key, .. } => Some((base.clone(), key.clone())),
            _ => None,
        })
    }

    /// The arguments of the call that fails, and the position of the one at fault.
    pub(super) fn failed_call(&self) -> Option<(Vec<Value>, Option<usize>)> {
        self.with_fault(|fault, _| match *fault {
            Fault::Call { args, error, .. } => Some((args.to_vec(), error.argument)),
            _ => None,
        })
    }

    /// The value that `count`, `for_each` or a loop refuses.
    pub(super) fn refused_value(&self) -> Option<Value> {
        self.with_fault(|fault, _| match *fault {
            Fault::Repeat { value, .. }
            | Fault::NotIterable { value, .. }
            | Fault::NullSplat { value, .. }
            | Fault::Spread { value, .. }
            | Fault::Key { value, .. } => Some(value.clone()),
            _ => None,
        })
    }

    /// The value that the site fails on, and the code that gives it.
    pub(super) fn culprit(&self) -> Option<(Value, &Expr)> {
        let expr = self.expr()?;
        if let Some(value) = self.refused_value() {
            return Some((value, if matches!(expr.kind, ExprKind::Splat(_)) { expr.base()? } else { expr }));
        }
        self.with_fault(|fault, _| match (fault, &expr.kind) {
            (Fault::Access { base, .. }, _) => Some(((*base).clone(), expr.base()?)),
            (Fault::Condition { value, .. }, _) => Some(((*value).clone(), expr)),
            (Fault::Call { args, error, .. }, ExprKind::Call(call)) => {
                Some((args.get(error.argument?)?.clone(), call.args.get(error.argument?)?))
            }
            (
                Fault::Operator { operands, error: OperatorError::Operand { position, .. }, .. },
                ExprKind::Binary(it),
            ) => Some((operands.get(*position)?.clone(), if *position == 0 { &it.left } else { &it.right })),
            _ => None,
        })
    }

    /// How the value at the site does not fit, and where the type is declared if it is a variable's.
    pub(super) fn mismatch(&self) -> Option<(Mismatch, Option<Span>)> {
        let of_default = |variable: &Variable| {
            variable.declared().problems.iter().find_map(|problem| match problem {
                DeclarationProblem::Default { span, mismatch, .. } if *span == self.site => {
                    Some(((**mismatch).clone(), Some(variable.declaration())))
                }
                _ => None,
            })
        };
        let given = self.with_fault(|fault, _| match *fault {
            Fault::Assignment { variable, mismatch, .. } => Some((mismatch?.clone(), Some(variable.declaration()))),
            Fault::Argument { mismatch, .. } => Some((mismatch.clone(), None)),
            _ => None,
        });
        given.or_else(|| self.module()?.variables.values().find_map(of_default))
    }

    /// The places whose values wait for apply: in the site, and in the locals, arguments and outputs behind it.
    pub(super) fn pending_parts(&self) -> Vec<Span> {
        let found = self.with_fault(|_, frame| {
            let mut spans = Vec::new();
            note_pending(frame, self.expr()?, &mut spans);
            Some(spans)
        });
        found.unwrap_or_default()
    }
}

fn note_pending(frame: &Frame, expr: &Expr, spans: &mut Vec<Span>) {
    /// Each place may cost a trial, and a repair further off than this would be hard to relate to its finding.
    const MOST: usize = 32;
    expr.walk_scoped(&Bound::NONE, &mut |part, bound| {
        let is_free = part.root().as_name().is_none_or(|name| bound.find(name).is_none());
        let is_new = spans.len() < MOST && is_free && !spans.contains(&part.span);
        if is_new && frame.peek(part).is_some_and(|value| value.has_pending()) {
            spans.push(part.span);
            frame.follow(part, |frame, source| note_pending(frame, source, spans));
        }
        is_new
    });
}

/// The expression that has exactly this span.
pub(super) fn expression_at(source: &Source, span: Span) -> Option<&Expr> {
    Surroundings::of(source, span).expression().filter(|expr| expr.span == span)
}

/// What is left inside calls of these functions: `x` for `toset(distinct(x))`.
pub(super) fn without_calls<'a>(expr: &'a Expr, functions: &[&str]) -> &'a Expr {
    match expr.without_parens().as_call().map(|call| (call.plain_name(), call.args.as_slice(), call.expands_last)) {
        Some((name, [inner], false)) if functions.contains(&name) => without_calls(inner, functions),
        _ => expr,
    }
}

/// Puts other text in place of what stands around `inner` in `outer`.
pub(super) fn retarget(cx: &Context, outer: &Expr, inner: &Expr, open: &str, close: &str) -> Vec<Edit> {
    let mut edits =
        if outer.span == inner.span { Vec::new() } else { place::unwrap(cx.workspace(), outer.span, inner.span) };
    edits.extend(write::wrap(inner, open, close));
    edits
}

/// Each `ITERATOR.NAME` in a body, with the name.
pub(super) fn iterator_reads<'a>(body: &'a Body, iterator: &str) -> Vec<(&'a Expr, &'a str)> {
    let mut reads = Vec::new();
    body.values(&mut |value| {
        value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let read = expr.as_attr().filter(|it| it.base.as_name().is_some_and(|name| name == iterator));
            reads.extend(read.filter(|_| bound.find(iterator).is_none()).map(|it| (expr, it.name.name.as_str())));
            true
        });
    });
    reads
}

/// The name of a loop's key, with the edit that brings it in if the loop has none.
pub(super) fn key_variable(source: &Source, clause: &ForClause, suffix: &str) -> Option<(String, Vec<Edit>)> {
    let value = clause.value_variable()?;
    let fresh = || Names::at(source, clause.span).fresh(&[suffix, &format!("{}_{suffix}", value.name)]);
    Some(match clause.key_variable() {
        Some(key) if key.name != "_" => (key.name.to_string(), Vec::new()),
        Some(unused) => (fresh(), vec![Edit::replace(unused.span, fresh())]),
        None => (fresh(), vec![Edit::before(value.span, format!("{}, ", fresh()))]),
    })
}

pub(super) fn is_empty_literal(expr: &Expr) -> bool {
    match &expr.without_parens().kind {
        ExprKind::Tuple(items) => items.is_empty(),
        ExprKind::Object(items) => items.is_empty(),
        _ => false,
    }
}

/// Whether a reference can start with this word. The type of a resource has a `_` after its provider.
pub(super) fn is_namespace(word: &str) -> bool {
    matches!(word, "var" | "local" | "each" | "count" | "module" | "data") || word.contains('_')
}

pub(super) fn is_list(value: &Value) -> bool {
    value.kind().is_list()
}

/// Whether this is a list written with one element.
pub(super) fn is_single(list: &Expr) -> bool {
    matches!(&list.kind, ExprKind::Tuple(items) if items.len() == 1)
}

/// What stands between the items, if a text is a list of them.
pub(super) fn separator_in(text: &str) -> Option<&'static str> {
    [", ", ",", ";"].into_iter().find(|it| text.contains(it))
}

/// The literal for an empty collection of this kind.
pub(super) fn empty_of(kind: Kind) -> Option<&'static str> {
    kind.is_collection().then_some(if kind == Kind::Mapping { "{}" } else { "[]" })
}

/// The condition of `CONDITION ? 1 : 0` or its reverse, and the value of it that gives 1.
pub(super) fn switch_of(count: &Expr) -> Option<(&Expr, bool)> {
    let ExprKind::Conditional(it) = &count.without_parens().kind else { return None };
    let (ExprKind::Number(then), ExprKind::Number(otherwise)) = (&it.then.kind, &it.otherwise.kind) else {
        return None;
    };
    matches!((then.as_str(), otherwise.as_str()), ("1", "0") | ("0", "1")).then_some((&it.condition, then == "1"))
}

/// The `x` of `"${x}"`, which has the same value. Any other expression stays as it is.
pub(super) fn unquoted(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Template(it) if it.form == TemplateForm::Quoted => match &it.parts[..] {
            [Part::Interpolation { value, .. }] => value,
            _ => expr,
        },
        _ => expr,
    }
}

/// The `[*]` or `.*` of a splat.
pub(super) fn splat_marker(splat: &Splat) -> Option<Span> {
    let item = splat.each.steps().last()?;
    Some(splat.source.span.at_end().to(item.span))
}

/// Whether this is an instance of a resource, whose attributes are no collection.
pub(super) fn is_instance(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| matches!(it.shape, Shape::Record(_)))
        && access::names(value).iter().any(|name| name == "id")
}
