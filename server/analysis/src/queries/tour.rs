//! Evaluating one place in each environment and instance, as far as a fixed amount of work allows. Work is counted,
//! not timed, so the same question gets the same answer.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfeach_eval::paths::{name_of, path_of, relative};
use tfeach_eval::{Binder, Binding, Cancel, Event, Frame, Item, Module, Pass, Run, Scenario};
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::operators::identical;
use tfeach_values::{Value, show};

use super::masks::Masks;
use crate::analysis::Analysis;
use crate::secrets;

/// Work is counted in events of the evaluator. Past this, even a scenario that has begun is given up.
const MOST_WORK: usize = 30_000;
/// Past this, no further scenario begins, once the few that most projects have are done.
const EASY_WORK: usize = 2_000;
const FEW_SCENARIOS: usize = 4;
const MOST_SCENARIOS: usize = 16;
const WORK_OF_MODULE: usize = 8;

pub(super) struct Tour<'a> {
    pub analysis: &'a Analysis,
    cancel: &'a Cancel,
    /// The expression whose evaluations are told, if any.
    pub focus: Span,
    /// The place itself, or the calls of the template that it is in.
    anchors: Vec<Span>,
    /// The modules that hold the anchors.
    pub homes: Vec<Arc<Module>>,
    /// The homes and all that call them.
    pub above: FxHashSet<FileId>,
    pub scenarios: Vec<Arc<Scenario>>,
    /// For work that the user asked for outright.
    pub is_unbounded: bool,
    work: Cell<usize>,
    /// Stops the current run.
    stop: RefCell<Cancel>,
    concealed: RefCell<secrets::Origins>,
}

/// What was made of each scenario that there was time for.
pub(super) struct Visited<T> {
    pub scenarios: Vec<(Arc<Scenario>, T)>,
    pub left_out: usize,
}

impl<'a> Tour<'a> {
    /// `place` is in a configuration file or a template.
    pub fn of(analysis: &'a Analysis, place: Span, cancel: &'a Cancel) -> Tour<'a> {
        let probe = analysis.probe(place, cancel);
        let (mut homes, mut scenarios) = (Vec::<Arc<Module>>::new(), Vec::new());
        for pass in probe.passes {
            match pass {
                Pass::Open(module) if homes.iter().any(|home| home.directory == module.directory) => {}
                Pass::Open(module) => homes.push(module),
                Pass::Scenario(scenario) => scenarios.push(scenario),
            }
        }
        // A root that has environments, and no values of its own, is never run without one.
        scenarios.retain(|it| !it.name.is_empty() || !it.inputs.is_empty() || it.contested.is_empty());
        scenarios.sort_by_key(|scenario| homes.iter().all(|home| home.directory != scenario.root));
        let (anchors, above) = (probe.anchors, probe.above);
        let (work, stop, concealed) = Default::default();
        Tour {
            analysis,
            cancel,
            focus: place,
            anchors,
            homes,
            above,
            scenarios,
            is_unbounded: false,
            work,
            stop,
            concealed,
        }
    }

    pub fn each_scenario<T>(&self, mut visit: impl FnMut(Pass) -> T) -> Visited<T> {
        let mut scenarios = Vec::new();
        for scenario in &self.scenarios {
            let allowed = if scenarios.len() < FEW_SCENARIOS { MOST_WORK / 2 } else { EASY_WORK };
            if !self.is_unbounded && (scenarios.len() == MOST_SCENARIOS || self.work.get() > allowed) {
                break;
            }
            scenarios.push((scenario.clone(), visit(Pass::Scenario(scenario.clone()))));
        }
        Visited { left_out: self.scenarios.len() - scenarios.len(), scenarios }
    }

    /// The modules of the place, with no inputs. They have work of their own to spend.
    pub fn open_passes(&self) -> impl Iterator<Item = Pass> {
        self.work.set(0);
        self.homes.iter().take(FEW_SCENARIOS).cloned().map(Pass::Open)
    }

    /// Calls `visit` in each instance of the place's modules. Returns whether the work sufficed.
    pub fn run(&self, pass: Pass, observe: &dyn Fn(&Event, &Frame), visit: &dyn Fn(&Frame)) -> bool {
        let stop = Cancel::default();
        self.stop.replace(stop.clone());
        let observer = |event: &Event, frame: &Frame| {
            // What a run makes after it is stopped is cut short.
            if !stop.is_cancelled() {
                observe(event, frame);
            }
            self.concealed.borrow_mut().observe(event);
            self.spend(1);
        };
        let run = Run::new(self.analysis.workspace(), pass, &observer, &stop).focused(self.focus);
        run.walk(&|module| self.above.contains(&module), &|frame| {
            self.spend(WORK_OF_MODULE);
            if self.homes.iter().any(|home| home.directory == frame.module().directory) {
                visit(frame);
            }
        });
        !stop.is_cancelled()
    }

    /// Evaluates the declarations that hold the place.
    pub fn evaluate(&self, frame: &Frame) {
        frame.evaluate_items(&|module, item| self.anchors.iter().any(|anchor| module.touches(item, *anchor)));
    }

    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work);
        if self.work.get() > MOST_WORK && !self.is_unbounded || self.cancel.is_cancelled() {
            self.stop();
        }
    }

    /// Ends the current run.
    pub fn stop(&self) {
        self.stop.borrow().cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.borrow().is_cancelled()
    }

    /// Whether the frame is that of a module call on the way to the place.
    pub fn leads_here(&self, frame: &Frame) -> bool {
        let Some(Item::Call(position)) = frame.item() else { return false };
        frame.module().calls[position].directory.is_some_and(|callee| self.above.contains(&callee))
    }

    /// What must not be shown, from the runs so far and from all else that is quick to learn.
    pub fn masks(&self) -> Masks {
        Masks::at_hand(self.analysis, &self.homes, self.concealed.take(), self.cancel)
            .seen_from(self.analysis, self.focus.file)
    }

    /// The shortest name that tells a scenario from the others here. It is empty if there is nothing to tell.
    pub fn name(&self, scenario: &Scenario) -> String {
        let path = path_of(scenario.root);
        let others = || self.scenarios.iter().take(MOST_SCENARIOS).filter(|other| other.root != scenario.root);
        let root = if others().next().is_none() {
            String::new()
        } else if others().any(|other| path_of(other.root).file_name() == path.file_name()) {
            relative(&path, self.analysis.workspace().root())
        } else {
            name_of(&path).into()
        };
        show::printable(&match (root.as_str(), scenario.name.as_str()) {
            ("", "") if self.scenarios.len() > 1 => "default".into(),
            (name, "") | ("", name) => name.into(),
            (root, name) => format!("{root}/{name}"),
        })
    }
}

/// The instance and the rounds of loops that an evaluation was in.
pub(super) struct Whereabouts {
    instance: String,
    /// Outermost first.
    rounds: Vec<Round>,
}

struct Round {
    variable: Str,
    /// What tells this round from the others.
    value: Value,
    /// Whether `value` is the element, as opposed to its key.
    is_element: bool,
    /// Whether `value` is what the variable holds.
    is_bound: bool,
}

impl Whereabouts {
    pub fn of(frame: &Frame) -> Whereabouts {
        let instance = if frame.instance_key().is_some() { frame.address() } else { frame.module_address() };
        let mut rounds: Vec<Round> = frame.bindings().filter(|it| !it.stand_in).filter_map(Round::of).collect();
        rounds.reverse();
        Whereabouts { instance, rounds }
    }

    /// Also names a declaration that is not repeated.
    pub fn in_declaration(self, frame: &Frame) -> Whereabouts {
        Whereabouts { instance: frame.address(), ..self }
    }

    /// Such as `aws_vpc.a["x"] zone = "b"`. It is empty where there can be only one evaluation.
    pub fn text(&self, masks: &Masks) -> String {
        let round = |Round { variable, value, is_element, is_bound }: &Round| {
            // A map's key has the origin of its value, and is no secret for that.
            let value = if *is_element { show::brief(&masks.apply(value)) } else { show::brief(value) };
            if *is_bound { format!("{variable} = {value}") } else { format!("{variable}[{value}]") }
        };
        let instance = Some(self.instance.clone()).filter(|it| !it.is_empty());
        show::printable(&instance.into_iter().chain(self.rounds.iter().map(round)).collect::<Vec<_>>().join(" "))
    }
}

impl Round {
    fn of(Binding { binder, key, value, .. }: &Binding) -> Option<Round> {
        let is_of_set = key.depth() > 0 || identical(key, value);
        let by_key = |variable: &Str, is_bound| Round {
            variable: variable.clone(),
            value: key.clone(),
            is_element: is_of_set,
            is_bound,
        };
        match binder {
            Binder::Dynamic { iterator, .. } => Some(by_key(iterator, false)),
            Binder::For(clause) => Some(match (clause.key_variable(), clause.value_variable()?) {
                (Some(variable), _) => by_key(&variable.name, true),
                (None, variable) if value.depth() == 0 && value.is_known() => {
                    Round { value: value.clone(), is_element: true, ..by_key(&variable.name, true) }
                }
                (None, variable) => by_key(&variable.name, is_of_set),
            }),
            Binder::Splat | Binder::Template { .. } => None,
        }
    }
}
