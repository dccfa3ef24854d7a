//! What a scenario plans, as far as tfeach sees it, and whether an edit leaves that as it was.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tfeach_eval::{Cancel, Event, Expansion, Frame, InstanceKey, Item, Observer, Pass, Run, Scenario};
use tfeach_syntax::{FileId, Str};
use tfeach_values::{Data, Marks, Value};

use super::Reason;
use crate::Analysis;
use crate::edit::Draft;
use crate::edit::moved::Moves;
use crate::fixes::Refusal;

/// The moves of each block, by its module and its address there.
pub(crate) type Renames = FxHashMap<(FileId, Str), Moves>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compared {
    Everything,
    /// Not what passes between local modules, which Terraform does not keep.
    WhatIsKept,
    /// What was not wholly known before is compared only with made-up values, since the edit makes parts of it known.
    WhatWasKnown,
}

/// Each instance and output, by address.
type Plan = BTreeMap<String, Planned>;

/// Ends the address of a block whose instances are not known.
const UNEXPANDED: &str = "[*]";

struct Planned {
    address_of_block: String,
    module: String,
    directory: FileId,
    block: Str,
    bodies: Vec<Body>,
}

#[derive(Default)]
struct Body {
    /// Empty for the top.
    kind: Str,
    arguments: BTreeMap<Str, Value>,
}

/// The scenarios that lead to any of these configuration files, or that load any of these values files.
pub(super) fn scenarios_using(analysis: &Analysis, files: &[FileId]) -> Vec<Arc<Scenario>> {
    let layout = analysis.layout();
    let homes = |file: &FileId| layout.modules_with(*file).map(|module| module.directory).collect::<Vec<_>>();
    let above = layout.with_callers(files.iter().flat_map(homes));
    let is_loaded = |file: &FileId| layout.scenarios.iter().any(|it| it.files().any(|own| own == *file));
    // Any scenario may read a data file.
    let has_data = files.iter().any(|file| homes(file).is_empty() && !is_loaded(file));
    let uses = |it: &Arc<Scenario>| has_data || above.contains(&it.root) || it.files().any(|it| files.contains(&it));
    analysis.deployments().into_iter().filter(uses).collect()
}

/// Fails with the first difference, in any scenario that uses an edited file.
pub(super) fn require_same(draft: &Draft, renames: &Renames, compared: Compared) -> Result<(), Reason> {
    let (before, after, cancel) = (draft.before, draft.after(), draft.cancel);
    let difference_in = |scenario: &Arc<Scenario>| {
        let plans = |truth| {
            let of =
                |analysis: &Analysis, renames: &Renames| plan(analysis, scenario, renames, compared, truth, cancel);
            (of(before, renames), of(after, &Renames::default()))
        };
        let (old, new) = plans(None);
        // Any two unknowns pass for equal, so the plans are compared again with values made up for them.
        let with_invention = |truth| {
            let (mut old, mut new) = plans(Some(truth));
            // Which instances there are has been compared with the real values.
            old.retain(|address, _| new.contains_key(address));
            new.retain(|address, _| old.contains_key(address));
            Some(difference(old, new, Compared::Everything)? + " with values that are not known yet")
        };
        let found = difference(old, new, compared).or_else(|| [true, false].into_iter().find_map(with_invention))?;
        Some(if scenario.name.is_empty() { found } else { format!("{found} in `{}`", scenario.name) })
    };
    match scenarios_using(before, &draft.files()).par_iter().find_map_first(difference_in) {
        _ if cancel.is_cancelled() => Err(Refusal::Cancelled.to_string()),
        found => found.map_or(Ok(()), Err),
    }
}

/// With a `truth`, the run is one that invents.
fn plan(
    analysis: &Analysis,
    scenario: &Arc<Scenario>,
    renames: &Renames,
    compared: Compared,
    truth: Option<bool>,
    cancel: &Cancel,
) -> Plan {
    let recorder = Recorder::new(Some(renames), compared);
    let address_of = |frame: &Frame| address(frame, frame.instance_key(), renames);
    let run = Run::new(analysis.workspace(), Pass::Scenario(scenario.clone()), &recorder, cancel);
    match truth {
        Some(truth) => run.inventing(truth, &address_of).evaluate_all(),
        None => run.evaluate_all(),
    }
    recorder.plan.take()
}

/// Builds a plan from the events of a run.
pub(crate) struct Recorder<'a> {
    plan: RefCell<Plan>,
    renames: Option<&'a Renames>,
    compared: Compared,
}

/// An instance that another plan lacks, or has with another value for something that was known.
pub(crate) struct Upset {
    pub address: String,
    /// The address of the module instance.
    pub module: String,
    pub directory: FileId,
    pub block: Str,
    pub address_of_block: String,
    pub is_lost: bool,
}

impl Observer for Recorder<'_> {
    fn observe(&self, event: &Event, frame: &Frame) {
        match *event {
            Event::Expanded { expansion: Expansion::Unknown(_), .. } => self.update(frame, None, UNEXPANDED, |_| {}),
            Event::Expanded { expansion, .. } => {
                expansion.keys().iter().for_each(|key| self.update(frame, key.as_ref(), "", |_| {}));
            }
            Event::Entered { kind } => self.update(frame, frame.instance_key(), "", |bodies| {
                bodies.push(Body { kind: kind.into(), ..Body::default() });
            }),
            // An argument that is null is one that is not set.
            Event::Set { name, value } if !value.is_null() && self.keeps(frame) => {
                self.update(frame, frame.instance_key(), "", |bodies| {
                    bodies.last_mut().map(|body| body.arguments.insert(name.into(), value.clone()));
                });
            }
            _ => {}
        }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(renames: Option<&'a Renames>, compared: Compared) -> Recorder<'a> {
        Recorder { plan: RefCell::default(), renames, compared }
    }

    fn keeps(&self, frame: &Frame) -> bool {
        let is_inner = match frame.item() {
            Some(Item::Call(position)) => frame.module().calls[position].directory.is_some(),
            Some(Item::Output(_)) => frame.in_caller(|_, _| ()).is_some(),
            _ => false,
        };
        self.compared != Compared::WhatIsKept || !is_inner
    }

    fn update(&self, frame: &Frame, key: Option<&InstanceKey>, suffix: &str, change: impl FnOnce(&mut Vec<Body>)) {
        let none = Renames::default();
        let address_with = |key| address(frame, key, self.renames.unwrap_or(&none));
        let new = || Planned {
            address_of_block: address_with(None),
            directory: frame.module().directory,
            module: frame.module_address(),
            block: frame.item().map(|item| frame.module().address(item)).unwrap_or_default(),
            bodies: vec![Body::default()],
        };
        change(&mut self.plan.borrow_mut().entry(address_with(key) + suffix).or_insert_with(new).bodies);
    }

    /// What is unknown on either side counts as the same, and so does a tuple that becomes a list.
    pub fn upset_by(self, other: Recorder) -> Vec<Upset> {
        let other = other.plan.into_inner();
        let differs = |(old, new): (&Body, &Body)| {
            let is_changed = |(name, old): (&Str, &Value)| {
                let is_changed = |new: &Value| new.is_wholly_known() && !has_same_contents(old, new);
                old.is_wholly_known() && new.arguments.get(name).is_none_or(is_changed)
            };
            old.arguments.iter().any(is_changed)
        };
        let upset = |(address, old): (String, Planned)| {
            let address_of_block = old.address_of_block;
            // An output is not there while it is null.
            let nothing = old.block.starts_with("output.").then(|| [Body::default()]);
            let new = other.get(&address).map(|it| &it.bodies[..]).or(nothing.as_ref().map(|it| &it[..]));
            let is_changed = new.is_none_or(|new| {
                // A `dynamic` block that failed had no rounds, and those that it has now are in among the others.
                let is_aligned = old.bodies.iter().map(|it| &it.kind).eq(new.iter().map(|it| &it.kind));
                let compared = if is_aligned { usize::MAX } else { 1 };
                old.bodies.len() > new.len() || old.bodies.iter().zip(new).take(compared).any(differs)
            });
            let is_unexpanded = || other.contains_key(&format!("{address_of_block}{UNEXPANDED}"));
            let is_lost = new.is_none();
            (is_changed && !address.ends_with(UNEXPANDED) && !is_unexpanded()).then_some(Upset {
                address,
                module: old.module,
                directory: old.directory,
                block: old.block,
                address_of_block,
                is_lost,
            })
        };
        self.plan.into_inner().into_iter().filter_map(upset).collect()
    }
}

/// The address that an instance of the frame's block has after the moves.
pub(crate) fn address(frame: &Frame, key: Option<&InstanceKey>, renames: &Renames) -> String {
    let above = frame.in_caller(|caller, _| address(caller, caller.instance_key(), renames) + ".").unwrap_or_default();
    let own = frame.item().map(|item| frame.module().address(item)).unwrap_or_default();
    let moves = renames.get(&(frame.module().directory, own.clone()));
    let key = moves.and_then(|moves| moves.destination_in(frame, key)).or(key);
    format!("{above}{own}{}", key.map(InstanceKey::to_string).unwrap_or_default())
}

fn difference(old: Plan, mut new: Plan, compared: Compared) -> Option<Reason> {
    for (address, Planned { bodies: mut before, .. }) in old {
        let Some(mut after) = new.remove(&address).map(|it| it.bodies) else {
            return Some(format!("`{address}` would be lost"));
        };
        // Only blocks of one kind have an order.
        [&mut before, &mut after].into_iter().for_each(|bodies| bodies.sort_by(|a, b| a.kind.cmp(&b.kind)));
        if !before.iter().map(|body| &body.kind).eq(after.iter().map(|body| &body.kind)) {
            return Some(format!("the nested blocks of `{address}` would change"));
        }
        for (one, other) in before.iter().zip(&after) {
            let is_kept = |name| {
                one.arguments
                    .get(name)
                    .zip(other.arguments.get(name))
                    .is_some_and(|(a, b)| same(a, b) || compared == Compared::WhatWasKnown && !a.is_wholly_known())
            };
            if let Some(name) = one.arguments.keys().chain(other.arguments.keys()).find(|name| !is_kept(*name)) {
                let dot = if one.kind.is_empty() { "" } else { "." };
                return Some(format!("`{}{dot}{name}` of `{address}` would change", one.kind));
            }
        }
    }
    new.into_keys().next().map(|address| format!("`{address}` would be added"))
}

/// Terraform plans a change even for a tuple that becomes a list, unless a provider converts both.
pub(super) fn same(old: &Value, new: &Value) -> bool {
    is_equal(old, new, false)
}

/// As [`same`], where it does not matter whether a collection is a tuple or a list, an object or a map.
pub(crate) fn has_same_contents(old: &Value, new: &Value) -> bool {
    is_equal(old, new, true)
}

fn is_equal(old: &Value, new: &Value, is_converted: bool) -> bool {
    let is_converted = is_converted || (old.marks() | new.marks()).contains(Marks::LOOSE);
    let all_equal = |a: &tfeach_values::Fields, b: &tfeach_values::Fields| {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_equal(a, b, is_converted))
    };
    match (old.data(), new.data()) {
        (Data::Unknown(a), Data::Unknown(b)) => {
            a.as_record().zip(b.as_record()).is_none_or(|(a, b)| all_equal(&a.fields, &b.fields))
        }
        (Data::Null(_), Data::Null(_)) => true,
        (Data::Bool(a), Data::Bool(b)) => a == b,
        (Data::Number(a), Data::Number(b)) => a == b,
        (Data::String(_) | Data::Text(_), _) => old.as_str() == new.as_str(),
        (a, b) if !is_converted && std::mem::discriminant(a) != std::mem::discriminant(b) => false,
        _ => match (old.as_items().zip(new.as_items()), old.as_fields().zip(new.as_fields())) {
            (Some((a, b)), _) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b, is_converted)),
            (_, fields) => fields.is_some_and(|(a, b)| all_equal(a, b)),
        },
    }
}
