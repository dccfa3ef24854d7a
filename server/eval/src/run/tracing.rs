//! What a traced run does differently: each unknown gets a [`Trace`] of how it was computed, and a [`Tracer`] says
//! what becomes of each object. Blocks and loops that cannot be expanded are evaluated once, on a stand-in.

use std::cell::RefCell;
use std::mem::discriminant;

use tfeach_syntax::{Call, Expr, ExprKind, Part, Template};
use tfeach_values::{Field, Reason, Trace, Value};

use super::frame::Repetition;
use super::{Event, Expansion, Frame, Run};
use crate::module::{Item, ModuleCall};

pub trait Tracer {
    /// Asked once the arguments of an instance have been told: of a resource, of a data source, or of a call whose
    /// source is not at hand.
    fn identify(&self, frame: &Frame) -> Identity;
}

pub struct Identity {
    pub trace: Trace,
    /// These take the place of what the evaluator makes of the attributes.
    pub attributes: Vec<Field>,
}

pub(super) struct Tracing<'a> {
    tracer: &'a dyn Tracer,
    /// What each expression under way has evaluated so far, outermost first.
    operands: RefCell<Vec<Value>>,
}

impl<'a> Run<'a> {
    /// Takes every object to exist already, unless the tracer says otherwise.
    pub fn tracing(self, tracer: &'a dyn Tracer) -> Run<'a> {
        Run { tracing: Some(Tracing { tracer, operands: RefCell::default() }), ..self }
    }

    pub(super) fn is_tracing(&self) -> bool {
        self.tracing.is_some()
    }
}

impl Frame<'_> {
    #[cold]
    pub(super) fn traced(&self, tracing: &Tracing, expr: &Expr, compute: impl FnOnce() -> Value) -> Value {
        let start = tracing.operands.borrow().len();
        let mut value = compute();
        let mut operands = tracing.operands.borrow_mut();
        if !value.is_wholly_known() {
            value = retraced(expr, &operands[start..], value);
        }
        operands.truncate(start);
        if self.run.nesting.get() > 1 {
            operands.push(value.clone());
        }
        value
    }

    /// What `.name` or `[key]` gave. A part of a known collection, by a known key, keeps its own trace.
    pub(super) fn traced_step(&self, base: &Value, key: impl FnOnce() -> Value, part: Value) -> Value {
        if !self.run.is_tracing() || part.is_wholly_known() {
            return part;
        }
        let key = key();
        match base.as_unknown() {
            Some(unknown) => part.following(unknown.cause.own_trace().with(Trace::of(&key))),
            None if key.is_known() => part,
            None => part.following(Trace::of(base).in_doubt().with(Trace::of(&key))),
        }
    }

    /// A value that stands for any key or element of a collection, or for all that a block makes of it.
    pub(super) fn traced_from(&self, collection: &Value, role: &str, value: Value) -> Value {
        if self.run.is_tracing() { value.following(Trace::named(role).with(Trace::of(collection))) } else { value }
    }

    pub(super) fn identity(&self) -> Option<Identity> {
        Some(self.run.tracing.as_ref()?.tracer.identify(self))
    }

    /// The value of a call whose source is not at hand. Its outputs follow from its arguments.
    pub(super) fn traced_call(&self, call: &ModuleCall, expansion: &Expansion, outputs: Value) -> Value {
        let instance = |repetition: Option<Repetition>| {
            let frame = Frame { repetition: repetition.as_ref(), ..*self };
            let version = ["source", "version"].into_iter().filter_map(|name| call.block.body.attribute(name));
            for argument in call.arguments().chain(version) {
                frame.tell(Event::Set { name: &argument.name.name, value: &frame.value(&argument.value) });
            }
            outputs.traced(frame.identity().map(|it| it.trace).unwrap_or_default())
        };
        let instances = expansion.repetitions().into_iter().map(instance).collect();
        self.gather(&call.block, expansion, instances, || instance(self.stand_in(&call.block, expansion)))
    }

    /// Evaluates every resource in every instance of a call, at any depth.
    pub fn evaluate_below(&self, call: usize) {
        for child in self.run.children(self.instance, call) {
            self.run.visit(child, &|_| true, &|frame| frame.evaluate_items(&|_, item| item.has_instances()));
        }
    }

    /// Whether the item is a call that a traced run takes for one object.
    pub(super) fn is_traced_whole(&self, item: Item) -> bool {
        self.run.is_tracing() && matches!(item, Item::Call(call) if self.callee(&self.module().calls[call]).is_none())
    }
}

/// The evaluator gives an unknown result the cause of its first unknown operand, which says too little.
fn retraced(expr: &Expr, operands: &[Value], value: Value) -> Value {
    let operation = match &expr.kind {
        ExprKind::Template(template) => return retraced_template(template, operands, value),
        ExprKind::Call(call) => return retraced_call(call, operands, value),
        ExprKind::Conditional(_) if operands.first().is_some_and(Value::is_known) => return value,
        ExprKind::Conditional(_) => Trace::named("?"),
        _ if value.is_known() => return value,
        ExprKind::Splat(_) => {
            let Some((source, each)) = operands.split_first() else { return value };
            let source = source.as_unknown().map_or_else(|| Trace::of(source), |it| it.cause.own_trace());
            return value.following(source.with_all(each));
        }
        ExprKind::Object(_) => Trace::named("{}"),
        ExprKind::For(it) => Trace::named((it.builds_object, it.grouped)),
        ExprKind::Unary(operator, _) => Trace::named(discriminant(operator)),
        ExprKind::Binary(binary) => Trace::named((discriminant(&binary.op), 0)),
        _ => return value,
    };
    following(&value, operation.with_all(operands))
}

fn following(value: &Value, source: Trace) -> Value {
    value.following(if value.is_pending() { source } else { source.in_doubt() })
}

fn retraced_template(template: &Template, operands: &[Value], value: Value) -> Value {
    if template.passes_through {
        return value;
    }
    let (mut pieces, mut inserted, mut has_directives) = (Vec::new(), operands.iter().cloned(), false);
    for part in template.all_parts() {
        match part {
            Part::Literal { text, .. } => pieces.push(Value::string(text.clone())),
            Part::Interpolation { .. } => pieces.extend(inserted.next()),
            Part::If(_) | Part::For(_) => has_directives = true,
        }
    }
    if has_directives {
        return following(&value, Trace::named("%{}").with_all(&pieces).with_all(operands));
    }
    value.traced(Trace::of_joined(&pieces))
}

fn retraced_call(call: &Call, operands: &[Value], value: Value) -> Value {
    let name = call.plain_name();
    let has_failed =
        |it: &Value| it.as_unknown().is_some_and(|it| matches!(it.cause.reason, Reason::Failed | Reason::Discarded));
    let picks_part = match (name, operands) {
        ("tostring" | "sensitive" | "nonsensitive", _) => true,
        ("try", _) => operands.iter().filter(|it| !has_failed(it)).count() == 1,
        ("lookup" | "element", [whole, key, ..]) => whole.is_known() && key.is_known(),
        ("one", [whole]) => whole.is_known(),
        // The last operand is then the template itself.
        ("templatefile" | "templatestring", [_, _, _, ..]) => true,
        // These two make new unknowns in a list of known length.
        ("formatlist" | "sort", _) => false,
        _ => value.is_known() && operands.iter().all(Value::is_known),
    };
    if picks_part {
        return value;
    }
    // `lookup(aws_vpc.main, "id", null)` stays when the other attributes change. The default counts, since the object
    // may lack the attribute.
    if let ("lookup", [whole, key, default @ ..]) = (name, operands)
        && let Some(object) = whole.as_unknown().filter(|it| it.as_record().is_some_and(|it| it.schema.is_some()))
        && whole.is_unseen()
        && key.is_known()
    {
        return value.following(object.cause.own_trace().with(Trace::of(key)).with_all(default));
    }
    if let Some(pieces) = joined_by(call, operands) {
        return value.traced(Trace::of_joined(&pieces));
    }
    let source = Trace::named(name).with_all(operands);
    let reads_all = matches!(name, "jsonencode" | "yamlencode" | "format" | "join")
        || operands.iter().all(|it| it.depth() == 0) && !matches!(name, "try" | "can" | "coalesce" | "lookup");
    if reads_all { value.following(source) } else { following(&value, source) }
}

/// The pieces of a text that `format` or `join` puts together as a template would.
fn joined_by(call: &Call, operands: &[Value]) -> Option<Vec<Value>> {
    let (first, rest) = operands.split_first().filter(|_| !call.expands_last)?;
    let text = first.as_str()?;
    let (between, items): (Vec<&str>, &[Value]) = match (call.plain_name(), rest) {
        ("format", _) if text.matches('%').count() == rest.len() && text.matches("%s").count() == rest.len() => {
            (text.split("%s").collect(), rest)
        }
        ("join", [list]) if list.kind() == tfeach_values::Kind::Sequence => {
            let items = list.as_items()?;
            ((0..items.len()).map(|position| if position == 0 { "" } else { text.as_str() }).collect(), items)
        }
        _ => return None,
    };
    let mut pieces = Vec::new();
    for (position, text) in between.into_iter().enumerate() {
        pieces.push(Value::string(text));
        pieces.extend(items.get(position).cloned());
    }
    Some(pieces)
}
