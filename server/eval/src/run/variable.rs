//! The values of input variables and outputs.

use rustc_hash::FxHashMap;
use tfeach_syntax::{Block, FileId, Span, Str};
use tfeach_values::convert::{assign, convert, mismatch_of_elements};
use tfeach_values::operators::are_interchangeable;
use tfeach_values::{Marks, Reason, Type, Unknown, Value};

use super::{Event, Fault, Frame, Run};
use crate::cache::Dependency;
use crate::constant::constant;
use crate::module::{Declared, Variable};
use crate::paths::FileKind;
use crate::scenario::{Input, Scenario};

/// A lighter value is converted again sooner than it is remembered.
const WORTH_SHARING: usize = 64;

/// What a scenario's inputs give each root variable, and where.
#[derive(Default)]
pub(super) struct Given {
    entries: FxHashMap<Str, Entry>,
    /// A values file could not be read in full, so any variable might have been set there.
    incomplete: bool,
}

struct Entry {
    /// Absent if it is not a constant.
    value: Option<Value>,
    span: Span,
    is_picked: bool,
}

impl Run<'_> {
    fn given(&self, scenario: &Scenario) -> &Given {
        self.given.get_or_init(|| {
            let mut given = Given::default();
            let picked = scenario.picked.filter(|_| !self.firm).map(Input::File);
            // What the user gives with `--var` wins even over a picked file.
            let last_file = scenario.inputs.iter().rposition(|input| matches!(input, Input::File(_)));
            let (before, after) = scenario.inputs.split_at(last_file.map_or(0, |position| position + 1));
            for input in before.iter().chain(&picked).chain(after) {
                match input {
                    Input::File(file) => self.load(*file, Some(*file) == scenario.picked, &mut given),
                    Input::Text { name, text } => {
                        let value = self.root.module.variables.get(name).and_then(|it| from_command_line(it, text));
                        given.entries.insert(name.clone(), Entry { value, span: Span::NONE, is_picked: false });
                    }
                }
            }
            given
        })
    }

    fn load(&self, file: FileId, is_picked: bool, given: &mut Given) {
        self.depend_on(Dependency::File(file));
        let source = self.workspace.source(file).ok();
        if source.as_ref().is_none_or(|source| source.body().tree.damaged) {
            *given = Given { incomplete: true, ..Given::default() };
        }
        for assignment in source.iter().flat_map(|source| source.assignments()) {
            let entry = Entry { value: assignment.value.clone().ok(), span: assignment.span, is_picked };
            given.entries.insert(assignment.name.name.clone(), entry);
        }
    }
}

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
        let from_call = self.in_caller(|frame, call| match call.arguments().find(|it| it.name.name == variable.name) {
            Some(argument) => {
                let value = frame.value(&argument.value);
                frame.tell(Event::Set { name: &variable.name, value: &value });
                frame.assigned(variable, argument.span(), value)
            }
            None => {
                declared.default.clone().filter(|_| !call.block.body.damaged).unwrap_or_else(|| declared.unseen.clone())
            }
        });
        let value = from_call.unwrap_or_else(|| self.root_variable(scenario, variable));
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
        let given = self.run.given(scenario);
        let is_contested = scenario.contested.contains(&variable.name);
        let value = match given.entries.get(&variable.name) {
            // Picked files are often layered, so another of them may set it too.
            Some(entry) if is_contested && !entry.is_picked && (self.run.firm || scenario.picked.is_some()) => None,
            // Its type is checked all the same.
            Some(Entry { value: Some(value), span, is_picked: true })
                if scenario.replaced.contains(&variable.name) || is_blank_to_fill_in(value) =>
            {
                self.assigned(variable, *span, value.clone());
                None
            }
            Some(Entry { value: Some(value), span, .. }) => Some(self.assigned(
                variable,
                if span.is_in_file() { *span } else { variable.block.header() },
                value.clone(),
            )),
            Some(entry) => Some(self.failed(Type::Dynamic, entry.span).marked(declared.marks)),
            None if is_contested || given.incomplete || scenario.driven || self.run.firm => None,
            None => declared.default.clone().filter(|it| !(self.run.doubts_placeholders && is_placeholder(it))),
        };
        value.unwrap_or_else(|| declared.unseen.clone())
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
        if cost > 0 && !declared.ty.is_dynamic() && given.ty() != declared.ty && self.afford(cost, span).is_err() {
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
        let Some(expr) = block.body.value("value") else { return self.failed(Type::Dynamic, block.header()) };
        self.conditions(&block.body);
        let mut value = self.value(expr);
        if block.body.attribute("type").is_some() {
            let declared = Declared::read(block);
            value = convert(&value, &declared.ty).unwrap_or_else(|_| self.failed(Type::Dynamic, expr.span));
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

/// As in `cidr = "<your range>"`, in a file that is there to be copied.
fn is_blank_to_fill_in(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('<') && text.find('>') == Some(text.len() - 1))
}

fn is_placeholder(default: &Value) -> bool {
    let is_hollow = || default.kind().is_collection() && default.parts().all(is_placeholder);
    default.is_null() || default.as_str().is_some_and(|text| text.is_empty()) || is_hollow()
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
