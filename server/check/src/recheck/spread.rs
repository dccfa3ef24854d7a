//! How far an edit spreads in one unit. It stops at each declaration whose value is as it was.
//!
//! No values are kept from one check to the next, which would take many times the memory. The earlier snapshot is
//! evaluated beside the new one instead, only as far as the comparison needs.

use std::sync::atomic::{AtomicBool, Ordering};

use tfeach_eval::{Observer, open_outputs};

use super::readers::{Declaration, Flow, Readers};
use super::{Affected, Overtaken};
use crate::prelude::*;

/// Each round walks the module instances again, so a longer chain is followed by its references alone.
const MOST_ROUNDS: usize = 32;

/// A declaration's value in each instance of its module. It goes by directory and address, which an edit leaves alone.
type Values = FxHashMap<(FileId, Str), (Declaration, Vec<Value>)>;

pub(super) struct Spread<'a> {
    readers: Readers<'a>,
    edited: Vec<Declaration>,
    /// The calls of modules with an edited variable.
    converting: Affected<'a>,
    /// The edited modules, and all that call them.
    above: FxHashSet<FileId>,
    /// Whether a module has other outputs whatever its inputs, than in the snapshot at this address.
    has_other_outputs: Cache<(FileId, usize), bool>,
    reaches_root_output: AtomicBool,
    cancel: &'a Cancel,
}

/// What an early answer has evaluated in one unit.
pub(super) struct Reached<'a> {
    pub declarations: Affected<'a>,
    /// Whether every other declaration reads what it did before.
    pub is_all_that_changed: bool,
}

/// What the next round takes up.
#[derive(Default)]
struct Front {
    /// To evaluate, and to follow to their readers.
    changed: Vec<Declaration>,
    /// To evaluate, and to follow if their values differ.
    suspects: Vec<Declaration>,
    /// Only to evaluate.
    ends: Vec<Declaration>,
}

/// Hears nothing, and so lets instances share their locals.
struct Unheard;

impl Observer for Unheard {
    fn observe(&self, _: &Event, _: &Frame) {}

    fn count_notes(&self) -> Option<usize> {
        Some(0)
    }
}

impl<'a> Spread<'a> {
    pub fn of(analysis: &'a Analysis, edited: Vec<Declaration>, cancel: &'a Cancel) -> Spread<'a> {
        let readers = Readers::new(analysis.workspace(), analysis.layout());
        let above = readers.layout.with_callers(edited.iter().map(|(directory, _)| *directory));
        let converting = Affected::calls_setting(readers.workspace, readers.layout, &edited);
        let (has_other_outputs, reaches_root_output) = Default::default();
        Spread { readers, edited, converting, above, has_other_outputs, reaches_root_output, cancel }
    }

    /// Evaluates the edited declarations and each that reads a changed value, and returns them.
    pub fn follow(&self, run: &Run, earlier: Option<&Overtaken>) -> Reached<'a> {
        let Readers { workspace, layout, .. } = self.readers;
        let (mut reached, mut has_failure) = (Affected::only(layout, []), false);
        let Some(earlier) = earlier else { return Reached { declarations: reached, is_all_that_changed: false } };
        let (pass, mut front) = self.start(earlier, &mut reached);
        let before = Run::new(&earlier.workspace, pass, &Unheard, self.cancel);
        let (mut followed, mut compared) = (FxHashSet::default(), FxHashSet::default());
        for round in 0.. {
            let Front { mut changed, mut suspects, ends } = front;
            // Past half of a whole run, comparing costs more than it can save.
            if round == MOST_ROUNDS || before.steps() > earlier.outcome.steps / 2 {
                reached.extend(ends);
                reached.take_readers(&self.readers, [changed, suspects].concat());
                reached.evaluate(run);
                break;
            }
            suspects.retain(|it| compared.insert(*it));
            let mut due = Affected::only(layout, ends.into_iter().chain(suspects.iter().copied()));
            due.evaluate(run);
            let mut now = values_in(run, &self.read_among(suspects));
            // No finding follows from a failure, so its readers have nothing new to show.
            has_failure |= now.extract_if(|_, (_, values)| values.iter().all(has_failed)).count() > 0;
            changed.extend(self.differing(now, &before, earlier));
            changed.retain(|it| followed.insert(*it));
            reached.absorb(&due);
            if changed.is_empty() {
                break;
            }
            due = Affected::only(layout, []);
            changed.iter().for_each(|it| due.take_changed(workspace, *it));
            due.evaluate(run);
            reached.absorb(&due);
            front = self.readers_of(&changed, earlier.outcome.unit.scenario().is_none(), &mut reached);
        }
        if earlier.outcome.unit.scenario().is_some_and(|it| reached.has_output_of(it.root)) {
            self.reaches_root_output.store(true, Ordering::Relaxed);
        }
        Reached {
            declarations: reached,
            is_all_that_changed: !has_failure && self.goes_by_references(&earlier.outcome),
        }
    }

    fn start(&self, earlier: &Overtaken, reached: &mut Affected) -> (Pass, Front) {
        match &earlier.outcome.unit {
            // What the text of a reader shows may change with no value, so an edit here always counts.
            Unit::Open(module) => {
                let changed = self.edited.iter().filter(|(home, _)| *home == module.directory).copied().collect();
                let suspects = self.calls_to_look_at(module, earlier);
                (Pass::Open(module.clone()), Front { changed, suspects, ends: Vec::new() })
            }
            Unit::Scenario(scenario) => {
                reached.absorb(&self.converting);
                let (changed, suspects) = self.edited.iter().partition(|(_, item)| matches!(item, Item::Call(_)));
                (Pass::Scenario(scenario.clone()), Front { changed, suspects, ends: Vec::new() })
            }
            Unit::Template(_) | Unit::Settings(_) => unreachable!("these units are not evaluated"),
        }
    }

    fn readers_of(&self, changed: &[Declaration], is_open: bool, reached: &mut Affected) -> Front {
        let mut next = Front::default();
        for read in changed {
            for reading in self.readers.of(*read).iter() {
                match (reading.flow, reading.reader.1) {
                    (Flow::Nowhere, _) => next.ends.push(reading.reader),
                    // The open pass takes a call's outputs whatever its arguments.
                    (Flow::Input(_), _) if is_open => next.ends.push(reading.reader),
                    // The variable evaluates that one argument, whose findings are the call's.
                    (Flow::Input(variable), _) => {
                        next.suspects.push(variable);
                        reached.extend([reading.reader]);
                    }
                    (Flow::Value, Item::Call(_)) if !is_open => next.changed.push(reading.reader),
                    (Flow::Value | Flow::Instances, _) => next.suspects.push(reading.reader),
                }
            }
        }
        next
    }

    /// An `import` or a provider acts on code that does not refer to it, and so do the outputs of another root.
    fn goes_by_references(&self, outcome: &Outcome) -> bool {
        !self.edited.iter().any(|(_, item)| matches!(item, Item::Other(_))) && !may_read_other_roots(outcome)
    }

    /// Once the edit has been followed in all units: whether it may reach this one through another root's outputs.
    pub fn may_come_from_afar(&self, outcome: &Outcome) -> bool {
        self.reaches_root_output.load(Ordering::Relaxed)
            && may_read_other_roots(outcome)
            && outcome.unit.scenario().is_some_and(|it| !self.above.contains(&it.root))
    }

    /// The calls that an open pass must evaluate again for edits in the modules below.
    fn calls_to_look_at(&self, module: &Module, earlier: &Overtaken) -> Vec<Declaration> {
        let module = module.renewed(self.readers.workspace);
        let mut calls = Vec::new();
        for (position, call) in module.calls.values().enumerate() {
            let has_other_outputs = || call.directory.is_some_and(|it| self.has_other_outputs(it, earlier, 0));
            if self.converting.covers(&module, Item::Call(position)) || has_other_outputs() {
                calls.push((module.directory, Item::Call(position)));
            }
        }
        calls
    }

    fn has_other_outputs(&self, directory: FileId, earlier: &Overtaken, depth: usize) -> bool {
        if !self.above.contains(&directory) || depth > limits::MODULE_DEPTH {
            return false;
        }
        self.has_other_outputs.get_or(&(directory, Arc::as_ptr(&earlier.workspace).addr()), || {
            let module = self.readers.workspace.module(directory);
            let mut callees = module.calls.values().filter_map(|call| call.directory);
            let is_edited = self.edited.iter().any(|(home, _)| *home == directory);
            let outputs = |workspace: &Workspace| open_outputs(workspace, &workspace.module(directory), self.cancel);
            let are_alike = || Some(shape::alike(&outputs(&earlier.workspace)?, &outputs(self.readers.workspace)?));
            (is_edited || callees.any(|it| self.has_other_outputs(it, earlier, depth + 1))) && are_alike() != Some(true)
        })
    }

    /// The values of the others are not worth comparing. A call's module reads it too.
    fn read_among(&self, mut declarations: Vec<Declaration>) -> Affected<'a> {
        declarations.retain(|it| matches!(it.1, Item::Call(_)) || !self.readers.of(*it).is_empty());
        Affected::only(self.readers.layout, declarations)
    }

    /// Those that had another value in some instance of their module.
    fn differing(&self, now: Values, before: &Run, earlier: &Overtaken) -> Vec<Declaration> {
        let declarations = Affected::only(self.readers.layout, now.values().map(|(declaration, _)| *declaration));
        let then = values_in(before, &declarations.carried(self.readers.workspace, &earlier.workspace));
        let mut differing = Vec::new();
        for (name, (declaration, new)) in now {
            let old = then.get(&name).map_or(&[][..], |(_, values)| values);
            if old.len() != new.len() || !old.iter().zip(&new).all(|(old, new)| shape::alike(old, new)) {
                differing.push(declaration);
            }
        }
        differing
    }
}

fn may_read_other_roots(outcome: &Outcome) -> bool {
    outcome.dependencies.contains(&Dependency::Backends) || outcome.unit.scenario().is_some_and(|it| it.is_unit())
}

fn has_failed(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| it.cause.reason == Reason::Failed)
}

/// In a scenario, a call's value here is what it repeats over.
fn values_in(run: &Run, declarations: &Affected) -> Values {
    let found = RefCell::new(Values::default());
    declarations.visit(run, &|frame, item| {
        let value = match item {
            Item::Call(_) if frame.scenario().is_some() => match frame.peek_expansion(item) {
                Expansion::Each(value) | Expansion::Unknown(value) => value,
                known => Value::number(known.count().unwrap_or_default()),
            },
            _ => frame.value_of(item),
        };
        let module = frame.module();
        let mut found = found.borrow_mut();
        let entry = found.entry((module.directory, module.address(item)));
        entry.or_insert(((module.directory, item), Vec::new())).1.push(value);
    });
    found.into_inner()
}
