//! What an inventing run does differently: it makes up a value for whatever is not known.
//!
//! The value follows from how the unknown was computed, so two versions of a configuration get equal values where they
//! compute the same thing. Where no type is known it is a word, and an operation that fails on one gives another word.

use std::cell::RefCell;
use std::mem::discriminant;

use tfeach_syntax::{Conditional, Expr, ExprKind, Span};
use tfeach_values::convert::convert;
use tfeach_values::{Cause, Data, Marks, Reason, Type, Unknown, Value, hash};

use super::frame::Heed;
use super::{Event, Frame, Tally};
use crate::constant;
use crate::module::{Item, Target};

/// A word is this and eight hexadecimal digits, which YAML reads as a string and JSON need not escape.
const WORD_START: &str = "zq";
/// Provider schemas nest far deeper than any code reads them.
const DEEPEST: usize = 6;

/// How an inventing run settles what it cannot compute.
#[derive(Clone, Copy)]
pub struct Guesses<'a> {
    /// What a test of a made-up value gives.
    pub truth: bool,
    /// What the condition at a place is to give instead, as far as the code allows.
    pub outcome: &'a dyn Fn(Span) -> Option<bool>,
    /// Tells resource instances apart.
    pub address_of: &'a dyn Fn(&Frame) -> String,
}

pub(super) struct Invention<'a> {
    guesses: Guesses<'a>,
    operands: RefCell<Operands>,
}

/// What the expression in hand has evaluated so far.
#[derive(Default)]
struct Operands {
    /// Other declarations are evaluated on the way, whenever they are first needed, and must not count.
    within: Option<Span>,
    is_peeking: bool,
    values: Vec<Value>,
}

impl<'a> Invention<'a> {
    pub fn new(guesses: Guesses<'a>) -> Invention<'a> {
        Invention { guesses, operands: RefCell::new(Operands::within(Some(Span::NONE), false)) }
    }

    fn with_operands(&self, operands: Operands, work: impl FnOnce() -> Value) -> (Value, Vec<Value>) {
        let outer = self.operands.replace(operands);
        let value = work();
        (value, self.operands.replace(outer).values)
    }

    /// The value with each unknown in it made up, other than resource instances.
    fn filled(&self, value: &Value, seed: u64) -> Value {
        let filled = match value.data() {
            _ if value.is_wholly_known() || value.has_schema() => return value.clone(),
            Data::Unknown(unknown) => self.of_type(&unknown.ty, hash((seed, &unknown.cause.subject)), 0),
            // The parts of an unknown have no position in their seed, since a refactoring may give them other keys.
            Data::Object(fields) => {
                Value::object(fields.iter().map(|(name, part)| (name.clone(), self.filled(part, seed))).collect())
            }
            Data::Tuple(items) => Value::tuple(items.iter().map(|part| self.filled(part, seed)).collect()),
            _ => return value.clone(),
        };
        filled.part_of(value).without_own(Marks::LOOSE)
    }

    fn of_type(&self, ty: &Type, seed: u64, depth: usize) -> Value {
        let part = |ty: &Type, position: usize| self.of_type(ty, hash((seed, position)), depth + 1);
        // Two elements show their order. Two at every level would grow too fast.
        let positions = 0..if depth == 0 { 2 } else { 1 };
        let value = match ty {
            Type::Dynamic | Type::String => Value::string(word(seed)),
            Type::Bool => Value::bool(self.guesses.truth),
            // It may become a `count`.
            Type::Number => Value::number(1 + seed as usize % 16),
            _ if depth == DEEPEST => Value::null(Type::Dynamic),
            Type::List(element) | Type::Set(element) => Value::tuple(positions.map(|at| part(element, at)).collect()),
            Type::Map(element) => {
                Value::object(positions.map(|at| (word(hash((at, seed))).into(), part(element, at))).collect())
            }
            Type::Tuple(types) => Value::tuple(types.iter().enumerate().map(|(at, ty)| part(ty, at)).collect()),
            Type::Object(object) => {
                let attributes = object.attributes().iter().enumerate();
                Value::object(attributes.map(|(at, it)| (it.name.clone(), part(&it.ty, at))).collect())
            }
        };
        convert(&value, ty).unwrap_or(value)
    }
}

impl Operands {
    fn within(within: Option<Span>, is_peeking: bool) -> Operands {
        Operands { within, is_peeking, values: Vec::new() }
    }
}

impl Frame<'_> {
    #[cold]
    pub(super) fn invented(&self, invention: &Invention, expr: &Expr, compute: impl FnOnce() -> Value) -> Value {
        let (before, is_peeking) = (self.run.tally.get(), self.heed == Heed::Peek);
        let (value, operands) = invention.with_operands(Operands::within(Some(expr.span), is_peeking), compute);
        let (has_failed, reads_word) = (self.failures() != before.failures, operands.iter().any(is_word));
        let value = match value.data() {
            // A word in a branch that is not taken would change the type of the other.
            _ if self.heed == Heed::Discard => return self.without_word(value),
            // `try` must still see what really fails.
            _ if has_failed && self.heed != Heed::Report && !reads_word => value,
            Data::Unknown(_) if has_failed => {
                self.run.tally.set(Tally { doubts: before.doubts.saturating_add(1), ..before });
                invention.of_type(&Type::Dynamic, self.seed(expr, &operands), 0)
            }
            Data::Unknown(_) => invention.filled(&value, self.seed(expr, &operands)),
            // A word equals nothing, so the code behind `var.stage == "prod"` would never be reached.
            Data::Bool(_) if reads_word && matches!(expr.kind, ExprKind::Binary(_) | ExprKind::Call(_)) => {
                Value::bool(invention.guesses.truth).part_of(&value)
            }
            _ => value,
        };
        let mut outer = invention.operands.borrow_mut();
        if outer.within.is_none_or(|span| span.contains(expr.span)) && outer.is_peeking == is_peeking {
            outer.values.push(value.clone());
        }
        value
    }

    /// The value of a declaration. That of a variable follows from its argument, which may not fit its type.
    pub(super) fn invented_item(&self, evaluate: impl FnOnce() -> Value) -> Value {
        let Some(invention) = &self.run.invention else { return evaluate() };
        let within = if matches!(self.item, Some(Item::Variable(_))) { None } else { Some(Span::NONE) };
        let (value, operands) = invention.with_operands(Operands::within(within, false), evaluate);
        if value.is_wholly_known() { value } else { invention.filled(&value, digest(&operands)) }
    }

    /// The value that a condition is taken to have. `adjust` is given the outcome that is asked for, and may decline it.
    pub(super) fn steered(&self, condition: &Expr, value: Value, adjust: impl FnOnce(bool) -> Option<bool>) -> Value {
        if !value.is_known() {
            self.tell(Event::Undecided { condition });
        }
        let Some(invention) = &self.run.invention else { return value };
        match (invention.guesses.outcome)(condition.span).and_then(adjust) {
            Some(outcome) => Value::bool(outcome).part_of(&value),
            None => value,
        }
    }

    /// The branch to take where one is asked for. An empty one, as in `count = var.enabled ? 1 : 0`, leads to no more
    /// code. One that fails is what the condition guards against in this instance.
    pub(super) fn telling_branch(&self, conditional: &Conditional, asked: bool) -> Option<bool> {
        let branch = |outcome: bool| if outcome { &conditional.then } else { &conditional.otherwise };
        let outcome = if is_empty(branch(asked)) { !asked } else { asked };
        self.peek(branch(outcome))?;
        Some(outcome)
    }

    /// Gives a resource instance its own address, so that its attributes differ from those of the others.
    pub(super) fn told_apart(&self, instance: Value) -> Value {
        let Some((invention, unknown)) = self.run.invention.as_ref().zip(instance.as_unknown()) else {
            return instance;
        };
        let cause = Cause::new(unknown.cause.reason, (invention.guesses.address_of)(self), unknown.cause.span);
        Value::from(Unknown { cause, ..unknown.clone() }).part_of(&instance)
    }

    /// What a word stands for where this type is needed.
    pub(super) fn word_as(&self, value: &Value, ty: &Type) -> Option<Value> {
        let invention = self.run.invention.as_ref().filter(|_| is_word(value))?;
        Some(invention.of_type(ty, hash(value.as_str()), 0))
    }

    /// Turns a word back into an unknown of any type.
    pub(super) fn without_word(&self, value: Value) -> Value {
        match value.as_str().filter(|_| self.run.invention.is_some() && is_word(&value)) {
            Some(word) => Value::unknown(Type::Dynamic, Cause::new(Reason::Varies, word.clone(), Span::NONE)),
            None => value,
        }
    }

    fn seed(&self, expr: &Expr, operands: &[Value]) -> u64 {
        let names_block = |base: &Expr| {
            let item = Target::of(base).and_then(|target| self.module().resolve(&target));
            matches!(item, Some(Item::Resource(_) | Item::Call(_))) && operands.first().is_some_and(|it| !is_word(it))
        };
        let operation = match &expr.kind {
            // A made-up key finds no instance, whether or not it is first translated to the new keys.
            ExprKind::Index(index) if names_block(&index.base) => return 0,
            ExprKind::Attr(attr) => hash(&attr.name.name),
            ExprKind::Call(call) => hash(&call.name.name),
            ExprKind::Binary(binary) => hash(discriminant(&binary.op)),
            other => hash(discriminant(other)),
        };
        hash((operation, digest(operands)))
    }
}

fn is_empty(expr: &Expr) -> bool {
    let Ok(value) = constant(expr) else { return false };
    value.is_null() || value.known_length() == Some(0) || value.as_number().is_some_and(|it| it.to_usize() == Some(0))
}

fn word(seed: u64) -> String {
    format!("{WORD_START}{:08x}", seed as u32)
}

fn is_word(value: &Value) -> bool {
    let digits = value.as_str().and_then(|text| text.strip_prefix(WORD_START));
    digits.is_some_and(|it| it.len() == 8 && it.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn digest<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    let of = |value: &Value| match value.data() {
        Data::Bool(truth) => hash(truth),
        Data::Number(number) => hash((number.to_string(), 0)),
        Data::String(_) | Data::Text(_) => hash(value.as_str()),
        Data::Unknown(unknown) => hash(&unknown.cause.subject),
        data => {
            let names: Vec<_> = value.as_fields().into_iter().flat_map(|it| it.keys()).collect();
            hash((discriminant(data), names, digest(value.parts().collect::<Vec<_>>())))
        }
    };
    values.into_iter().fold(0, |earlier, value| hash((earlier, of(value))))
}
