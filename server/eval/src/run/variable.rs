//! The values of input variables and outputs.

use tfeach_syntax::{Block, FileId, Span};
use tfeach_values::convert::{assign, has_type, mismatch_of_elements};
use tfeach_values::operators::are_interchangeable;
use tfeach_values::{Marks, Reason, Trace, Type, Unknown, Value};

use super::{ArgumentRule, Event, Fault, Frame};
use crate::Trust;
use crate::constant::constant;
use crate::facts::Fact;
use crate::module::{Declared, Variable};
use crate::paths::FileKind;
use crate::providers::Authority;
use crate::scenario::Scenario;

/// A lighter value is converted again sooner than it is remembered.
const WORTH_SHARING: usize = 64;

pub fn from_command_line(variable: &Variable, text: &str) -> Option<Value> {
    if variable.type_expression().is_none() || variable.declared().ty.is_primitive() {
        return Some(Value::string(tfeach_syntax::nfc(text).as_ref()));
    }
    let parsed = tfeach_syntax::parse_expression(FileId::NONE, text);
    constant(&parsed.tree).ok().filter(|_| parsed.errors.is_empty())
}

impl Frame<'_> {
    pub(super) fn variable(&self, variable: &Variable) -> Value {
        let declared = variable.declared();
        let Some(scenario) = self.scenario() else { return declared.unseen.clone() };
        let from_call = self.in_caller(|frame, call| match call.argument(&variable.name) {
            Some(argument) => {
                let value = frame.value(&argument.value);
                frame.tell(Event::Set { name: &variable.name, value: &value });
                frame.assigned(variable, argument.span(), value)
            }
            None => {
                declared.default.clone().filter(|_| !call.block.body.damaged).unwrap_or_else(|| declared.unseen.clone())
            }
        });
        let mut value = from_call.unwrap_or_else(|| self.root_variable(scenario, variable));
        // What an unseen value turns into depends on the type, with the defaults of its optional attributes.
        if let Some(ty) = variable.type_expression().filter(|_| self.run.is_tracing() && value.is_unseen()) {
            let written: String = self.workspace().text(ty.span).split_whitespace().collect();
            if written.contains("optional(") {
                value = value.following(Trace::named(written));
            }
        }
        // Defaults and values files are read outside any run, so a limit that they met is told here.
        if let Some(cause) = value.first_unknown().map(|it| &it.cause).filter(|it| it.reason == Reason::Limit)
            && self.workspace().source(cause.span.file).is_ok_and(|source| {
                source.kind() == Some(FileKind::Values) || variable.block.span().contains(cause.span)
            })
        {
            self.stop_at(cause.span, &cause.subject);
        }
        value
    }

    fn root_variable(&self, scenario: &Scenario, variable: &Variable) -> Value {
        let declared = variable.declared();
        let Some(Fact { value, origin, trust }) = self.run.facts(scenario).about(scenario, variable) else {
            return declared.unseen.clone();
        };
        let is_used = trust >= self.run.least_trust;
        // An overridden value must still fit its type, unless the run is to assume nothing.
        if !is_used && (trust != Trust::Overridden || self.run.strict) {
            return declared.unseen.clone();
        }
        let value = match (value, origin) {
            (Some(value), Some(span)) => self.assigned(variable, span, value),
            (Some(default), None) => default,
            (None, span) => return self.failed(Type::Dynamic, span.unwrap_or(Span::NONE)).marked(declared.marks),
        };
        if is_used { value } else { declared.unseen.clone() }
    }

    /// The variable's value when it is given this one at `span`.
    pub(super) fn assigned(&self, variable: &Variable, span: Span, given: Value) -> Value {
        let declared = variable.declared();
        let given = given.marked(declared.marks);
        if !declared.marks.is_empty() {
            self.tell(Event::Concealed(&given));
        }
        let reject =
            |mismatch| self.fail(Fault::Assignment { variable, span, given: &given, mismatch }).marked(declared.marks);
        if !declared.is_sound() {
            return declared.unseen.clone();
        }
        let place = (span, variable.block.span());
        let earlier =
            self.run.assignments.borrow().get(&place).filter(|it| are_interchangeable(&it.0, &given)).cloned();
        if let Some((_, value)) = earlier {
            return value;
        }
        let (cost, notes) = (super::budget::cost_of_converting(&given), self.run.observer.count_notes());
        if cost > 0 && !declared.ty.is_dynamic() && !has_type(&given, &declared.ty) && self.afford(cost, span).is_err()
        {
            return declared.unseen.clone();
        }
        let value = match assign(&given, &declared.ty) {
            Ok(value) => value,
            Err(mismatch) => return reject(Some(&mismatch)),
        };
        if let Some(mismatch) = self.run.is_open().then(|| mismatch_of_elements(&given, &declared.ty)).flatten() {
            self.perhaps(|frame| {
                frame.fail(Fault::Assignment { variable, span, given: &given, mismatch: Some(&mismatch) })
            });
        }
        // The instance keeps what conversion has copied until the run ends.
        self.run.charge(value.parts_apart_from(&given));
        self.tell(Event::Assigned { variable, span, given: &given });
        // Each instance of a module is often given the same large map.
        if value.is_not_null() && value.weight() > WORTH_SHARING && self.run.observer.count_notes() == notes {
            self.run.assignments.borrow_mut().insert(place, (given.clone(), value.clone()));
        }
        match value.as_unknown() {
            _ if declared.nullable || value.is_not_null() => value,
            None => declared.default.clone().unwrap_or_else(|| reject(None)),
            Some(unknown) => never_null(unknown, declared).part_of(&value),
        }
    }

    pub(super) fn output(&self, block: &Block) -> Value {
        let Some(attribute) = block.body.attribute("value") else { return self.failed(Type::Dynamic, block.header()) };
        let expr = &attribute.value;
        self.conditions(&block.body, "precondition");
        let mut value = self.value(expr);
        if block.body.attribute("type").is_some() {
            let declared = Declared::read(block);
            value = assign(&value, &declared.ty).unwrap_or_else(|mismatch| {
                let rule = ArgumentRule::Schema(Authority::BuiltIn);
                self.fail(Fault::Argument { attribute, value: &value, mismatch: &mismatch, rule })
            });
        }
        let is_set =
            |flag| block.body.value(flag).is_some_and(|it| constant(it).ok().and_then(|it| it.as_bool()) == Some(true));
        let mut marks = Marks::empty();
        marks.set(Marks::SENSITIVE, is_set("sensitive"));
        marks.set(Marks::EPHEMERAL, is_set("ephemeral"));
        let value = value.marked(marks);
        self.tell(Event::Set { name: "value", value: &value });
        if !marks.is_empty() {
            self.tell(Event::Concealed(&value));
            self.conceal_alternatives(expr);
        }
        value
    }
}

/// An unknown given to a variable that may not be null.
fn never_null(unknown: &Unknown, declared: &Declared) -> Value {
    if unknown.is_pending() {
        return unknown.clone().never_null().into();
    }
    // If it turns out null the default takes its place, so only the declared type is certain.
    let cause = unknown.cause.clone();
    let ty = if cause.reason == Reason::Failed { Type::Dynamic } else { declared.ty.plain() };
    Unknown::new(ty, cause).never_null().into()
}
