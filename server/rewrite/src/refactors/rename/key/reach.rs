//! Which blocks a key reaches. It may pass through any function on its way, so the instances of all blocks are
//! compared before and after the edit.

use std::collections::{BTreeMap, BTreeSet};

use tfeach_plan::Block;

use crate::engine::guard::deployments_reached;
use crate::prelude::*;

/// The keys that change, for each block by its module and its place there.
pub(super) type Reached = BTreeMap<(FileId, Item), BTreeMap<InstanceKey, InstanceKey>>;

pub(super) fn of(draft: &Draft, old: &str, new: &str) -> Result<Reached, Reason> {
    let mut reached = Reached::new();
    for scenario in &deployments_reached(draft) {
        let [before, after] =
            [draft.before, draft.after()].map(|it| Plan::of(it.workspace(), scenario, Detail::Keys, draft.cancel));
        // A module call comes before its blocks, so its moves are known by the time that they are matched.
        let mut moves = Moves::default();
        for (address, was) in before.blocks {
            let address = moves.destination(address);
            let Some(is) = after.blocks.get(&address) else { continue };
            let Some(pairs) = paired(&keys(&was), &keys(is), old, new) else {
                let problem =
                    if keys(&was).contains(new) { "has that key already" } else { "would not keep its instances" };
                return Err(format!("`{address}` {problem}"));
            };
            for (from, to) in pairs {
                moves.add(address.clone().with_key(Some(from.clone())), address.clone().with_key(Some(to.clone())));
                reached.entry((was.module.directory, was.item)).or_default().entry(from).or_insert(to);
            }
        }
    }
    Ok(reached)
}

fn keys(block: &Block) -> BTreeSet<Str> {
    let named = |key| if let Some(InstanceKey::Key(key)) = key { Some(key) } else { None };
    block.expansion.keys().into_iter().filter_map(named).collect()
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
