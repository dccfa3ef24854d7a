//! What a scenario plans, as far as tfeach sees it, and whether an edit leaves that as it was.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tfeach_eval::{Cancel, Event, Expansion, Frame, InstanceKey, Item, Pass, Run, Scenario};
use tfeach_syntax::{FileId, Str};
use tfeach_values::{Data, Marks, Value};

use super::Reason;
use crate::Analysis;
use crate::edit::Draft;
use crate::edit::moved::Moves;
use crate::fixes::Refusal;

/// The moves of each block, by its module and its address there.
pub(super) type Renames = FxHashMap<(FileId, Str), Moves>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compared {
    Everything,
    /// Not what passes between local modules, which Terraform does not keep.
    WhatIsKept,
    /// What was not wholly known before is compared only with made-up values, since the edit makes parts of it known.
    WhatWasKnown,
}

/// The bodies of each instance and output, by address.
type Plan = BTreeMap<String, Vec<Body>>;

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
    let plan = RefCell::new(Plan::new());
    let in_body = |address: String, change: &dyn Fn(&mut Vec<Body>)| {
        change(plan.borrow_mut().entry(address).or_insert_with(|| vec![Body::default()]));
    };
    let set = |frame: &Frame, name: &str, value: &Value| {
        let is_inner = match frame.item() {
            Some(Item::Call(position)) => frame.module().calls[position].directory.is_some(),
            Some(Item::Output(_)) => frame.in_caller(|_, _| ()).is_some(),
            _ => false,
        };
        // An argument that is null is one that is not set.
        if !value.is_null() && (compared != Compared::WhatIsKept || !is_inner) {
            in_body(address(frame, frame.instance_key(), renames), &|bodies| {
                bodies.last_mut().map(|body| body.arguments.insert(name.into(), value.clone()));
            });
        }
    };
    let observer = |event: &Event, frame: &Frame| match *event {
        Event::Expanded { expansion: Expansion::Unknown(_), .. } => {
            in_body(address(frame, None, renames) + "[*]", &|_| {});
        }
        Event::Expanded { expansion, .. } => {
            expansion.keys().iter().for_each(|key| in_body(address(frame, key.as_ref(), renames), &|_| {}));
        }
        Event::Entered { kind } => in_body(address(frame, frame.instance_key(), renames), &|bodies| {
            bodies.push(Body { kind: kind.into(), ..Body::default() });
        }),
        Event::Set { name, value } => set(frame, name, value),
        _ => {}
    };
    let address_of = |frame: &Frame| address(frame, frame.instance_key(), renames);
    let run = Run::new(analysis.workspace(), Pass::Scenario(scenario.clone()), &observer, cancel);
    match truth {
        Some(truth) => run.inventing(truth, &address_of).evaluate_all(),
        None => run.evaluate_all(),
    }
    plan.take()
}

/// The address that an instance of the frame's block has after the moves.
pub(super) fn address(frame: &Frame, key: Option<&InstanceKey>, renames: &Renames) -> String {
    let above = frame.in_caller(|caller, _| address(caller, caller.instance_key(), renames) + ".").unwrap_or_default();
    let own = frame.item().map(|item| frame.module().address(item)).unwrap_or_default();
    let moves = renames.get(&(frame.module().directory, own.clone()));
    let key = moves.and_then(|moves| moves.destination_in(frame, key)).or(key);
    format!("{above}{own}{}", key.map(InstanceKey::to_string).unwrap_or_default())
}

fn difference(old: Plan, mut new: Plan, compared: Compared) -> Option<Reason> {
    for (address, mut before) in old {
        let Some(mut after) = new.remove(&address) else { return Some(format!("`{address}` would be lost")) };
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
