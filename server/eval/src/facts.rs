//! What a scenario says of each root variable, and how far that can be trusted. The evaluator only reads this.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::{Fields, Value};

use crate::module::Variable;
use crate::{Dependency, Input, Run, Scenario, State, from_command_line};

/// From the least trusted to the most. A run leaves unseen each fact that is trusted less than it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// It must fit the variable's type, but is only a blank to fill in.
    Overridden,
    /// A default that holds nothing, such as `null`, `""` or `{}`.
    Placeholder,
    /// Any other default, or a value from a file that tfeach itself paired with the root.
    Assumed,
    /// Terraform loads it unasked, or the user named it.
    Given,
}

pub(crate) struct Fact {
    /// Absent if it is not a constant.
    pub value: Option<Value>,
    /// Where it is set. Absent for a default.
    pub origin: Option<Span>,
    pub trust: Trust,
}

/// The entries of a scenario's inputs, in one snapshot of its files.
#[derive(Default)]
pub(crate) struct Facts {
    entries: FxHashMap<Str, (Option<Value>, Span, Trust)>,
    /// Something that cannot be read may set any variable.
    is_incomplete: bool,
    pub state: Option<Arc<State>>,
    /// What a test puts in the place of objects and module calls, by address.
    pub overrides: FxHashMap<Str, Value>,
    /// Any resource may have its computed attributes already, so none is certainly pending.
    pub may_exist: bool,
}

impl Facts {
    /// Each input is read only now, so that the run depends on what it reads.
    pub fn of(scenario: &Scenario, run: &Run) -> Facts {
        let mut facts = Facts { is_incomplete: scenario.driven, ..Facts::default() };
        let root = run.workspace().module(scenario.root);
        if let Some(file) = scenario.state {
            run.depend_on(Dependency::File(file));
            facts.state = run.workspace().state(file).ok();
            for (name, value) in facts.state.clone().iter().flat_map(|state| &state.variables) {
                let Some(header) = root.variables.get(name).map(|it| it.block.header()) else { continue };
                facts.set(name, Some(written_at(value, header)), header, Trust::Assumed);
            }
        }
        for (input, trust) in &scenario.inputs {
            match input {
                Input::Unit(_) => crate::terragrunt::supply(&mut facts, run),
                Input::Text { name, text } => {
                    let Some(variable) = root.variables.get(name) else { continue };
                    let header = variable.block.header();
                    facts.set(
                        name,
                        from_command_line(variable, text).map(|it| written_at(&it, header)),
                        header,
                        *trust,
                    );
                }
                Input::File(file) => facts.load(run, *file, *trust),
                Input::Inline(it) => facts.set(&it.name, Some(it.value.clone()), it.span, *trust),
                Input::Test(test) => test.add_facts(&mut facts, run),
            }
        }
        facts
    }

    /// The value is absent if it has failed. It wins over all that was set before.
    pub fn set(&mut self, name: &Str, value: Option<Value>, place: Span, trust: Trust) {
        self.entries.insert(name.clone(), (value, place, trust));
    }

    /// The same for a given value that all before it wins over.
    pub fn set_beneath(&mut self, name: &Str, value: Option<Value>, place: Span) {
        if !self.is_incomplete {
            self.entries.entry(name.clone()).or_insert((value, place, Trust::Given));
        }
    }

    /// Something that cannot be read may set any variable that is not set yet.
    pub fn lose_sight_beneath(&mut self) {
        self.is_incomplete = true;
    }

    pub fn place_of(&self, name: &str) -> Option<Span> {
        Some(self.entries.get(name)?.1)
    }

    /// Something that cannot be read comes next, and may set any variable.
    pub fn lose_sight(&mut self) {
        self.entries.clear();
        self.is_incomplete = true;
    }

    pub fn load(&mut self, run: &Run, file: FileId, trust: Trust) {
        run.depend_on(Dependency::File(file));
        let source = run.workspace().source(file).ok();
        if source.as_ref().is_none_or(|source| source.body().tree.damaged) {
            self.lose_sight();
        }
        for it in source.iter().flat_map(|source| source.assignments()) {
            self.set(&it.name.name, it.value.clone().ok(), it.span, trust);
        }
    }

    /// The values that are set so far.
    pub fn as_fields(&self) -> Arc<Fields> {
        Fields::new(self.entries.iter().filter_map(|(name, it)| Some((name.clone(), it.0.clone()?))).collect())
    }

    /// Nothing if the variable has no value, or may have one from elsewhere.
    pub fn about(&self, scenario: &Scenario, variable: &Variable) -> Option<Fact> {
        if scenario.unseen.contains(&variable.name) {
            return None;
        }
        let is_contested = scenario.contested.contains(&variable.name);
        let Some((value, origin, trust)) = self.entries.get(&variable.name) else {
            if is_contested || self.is_incomplete {
                return None;
            }
            let default = variable.declared().default.clone()?;
            let trust = if is_placeholder(&default) { Trust::Placeholder } else { Trust::Assumed };
            return Some(Fact { value: Some(default), origin: None, trust });
        };
        let trust = match trust {
            // Picked files are often layered, so another of them may set it too.
            Trust::Given if is_contested && scenario.picked().next().is_some() => return None,
            Trust::Given if is_contested => Trust::Assumed,
            Trust::Assumed if scenario.overridden.contains(&variable.name) => Trust::Overridden,
            other => *other,
        };
        Some(Fact { value: value.clone(), origin: Some(*origin), trust })
    }
}

pub(crate) fn is_placeholder(default: &Value) -> bool {
    let is_hollow = || default.kind().is_collection() && default.parts().all(is_placeholder);
    default.is_null() || default.as_str().is_some_and(|text| text.is_empty()) || is_hollow()
}

/// Text from the command line has no place of its own, by which it could be known for a secret.
pub(crate) fn written_at(value: &Value, place: Span) -> Value {
    value.map_parts(|part| written_at(part, place)).at(place)
}
