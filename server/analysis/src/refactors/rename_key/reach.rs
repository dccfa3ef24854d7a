//! Which blocks a key reaches. It may pass through any function on its way, so the instances of all blocks are
//! compared before and after the edit.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tfeach_eval::{Cancel, Event, Expansion, Frame, InstanceKey, Item, Pass, Run, Scenario};
use tfeach_syntax::{FileId, Str};
use tfeach_values::Value;

use crate::Analysis;
use crate::edit::Draft;
use crate::edit::moved::{Move, Moves, Seen};
use crate::refactors::Reason;
use crate::refactors::plan::{self, Renames};

/// The keys that change, for each block by its module and its place there.
pub(super) type Reached = BTreeMap<(FileId, Item), BTreeMap<InstanceKey, InstanceKey>>;

struct Expanded {
    block: (FileId, Item),
    keys: BTreeSet<Str>,
    /// Where the keys are not known, the values that they depend on.
    inputs: Vec<Value>,
}

pub(super) fn of(draft: &Draft, old: &str, new: &str) -> Result<Reached, Reason> {
    let mut reached = Reached::new();
    for scenario in &plan::scenarios_using(draft.before, &draft.files()) {
        let after = expansions(draft.after(), scenario, &Renames::default(), draft.cancel);
        // The blocks in a module instance can be matched only once the move of that instance is known.
        loop {
            let known = reached.clone();
            for (address, was) in expansions(draft.before, scenario, &renames(draft.before, &known)?, draft.cancel) {
                let Some(is) = after.get(&address) else { continue };
                if !was.inputs.iter().zip(&is.inputs).all(|(a, b)| plan::same(a, b)) {
                    return Err(format!("the key may reach `{address}`, whose instances are not known"));
                }
                for (from, to) in paired(&was.keys, &is.keys, old, new).ok_or_else(|| unpaired(&address, &was, new))? {
                    reached.entry(was.block).or_default().entry(from).or_insert(to);
                }
            }
            if reached == known {
                break;
            }
        }
    }
    Ok(reached)
}

fn unpaired(address: &str, was: &Expanded, new: &str) -> Reason {
    match was.keys.contains(new) {
        true => format!("`{address}` has that key already"),
        false => format!("`{address}` would not keep its instances"),
    }
}

pub(super) fn renames(analysis: &Analysis, reached: &Reached) -> Result<Renames, Reason> {
    let rename = |((module, item), keys): (&(FileId, Item), &BTreeMap<InstanceKey, InstanceKey>)| {
        let value: Vec<Move> = keys.iter().map(|(from, to)| (Some(from.clone()), to.clone())).collect();
        let moves = Moves::agreed(&[Seen { context: "a caller".into(), value }])?;
        Ok(((*module, analysis.workspace().module(*module).address(*item)), moves))
    };
    reached.iter().map(rename).collect()
}

/// Each key that goes, with the one that takes its place. The renamed key may be a part of it.
fn paired(was: &BTreeSet<Str>, is: &BTreeSet<Str>, old: &str, new: &str) -> Option<Vec<(InstanceKey, InstanceKey)>> {
    let (gone, mut come): (Vec<&Str>, BTreeSet<&Str>) = (was.difference(is).collect(), is.difference(was).collect());
    if gone.len() != come.len() {
        return None;
    }
    let pair = |from: &&Str| {
        let once = from.match_indices(old).map(|(at, _)| format!("{}{new}{}", &from[..at], &from[at + old.len()..]));
        let mut guesses = once.chain([from.as_str().replace(old, new)]).map(Str::from);
        let to = if gone.len() == 1 { come.pop_first() } else { guesses.find_map(|guess| come.take(&guess)) }?;
        Some((InstanceKey::Key((*from).clone()), InstanceKey::Key(to.clone())))
    };
    gone.iter().map(pair).collect()
}

fn expansions(
    analysis: &Analysis,
    scenario: &Arc<Scenario>,
    renames: &Renames,
    cancel: &Cancel,
) -> BTreeMap<String, Expanded> {
    let found = RefCell::new(BTreeMap::new());
    let observer = |event: &Event, frame: &Frame| {
        let (Event::Expanded { expansion, .. }, Some(item)) = (event, frame.item()) else { return };
        let named = |key| if let Some(InstanceKey::Key(key)) = key { Some(key) } else { None };
        let keys = expansion.keys().into_iter().filter_map(named).collect();
        let inputs = if matches!(expansion, Expansion::Unknown(_)) { inputs(frame, item) } else { Vec::new() };
        let expanded = Expanded { block: (frame.module().directory, item), keys, inputs };
        found.borrow_mut().insert(plan::address(frame, None, renames), expanded);
    };
    let run = Run::new(analysis.workspace(), Pass::Scenario(scenario.clone()), &observer, cancel);
    run.evaluate_some(&|_| true, &|_, item| matches!(item, Item::Resource(_)));
    found.take()
}

/// The values of all that a block's `for_each` reads, directly or through locals.
fn inputs(frame: &Frame, block: Item) -> Vec<Value> {
    let module = frame.module();
    let (mut values, mut visited, mut waiting) = (Vec::new(), BTreeSet::new(), vec![block]);
    while let Some(item) = waiting.pop() {
        module.uses(item, &mut |used| {
            let counts = item != block || used.nesting.is_empty() && used.attribute.name.name == "for_each";
            if let Some(read) = module.resolve(&used.target).filter(|it| counts && visited.insert(*it)) {
                values.extend(frame.peek(used.expr));
                waiting.extend(matches!(read, Item::Local(_)).then_some(read));
            }
        });
    }
    values
}
