//! Offering a composite key, alone and with `moved` blocks that make each old instance the first of its pairs.

use tfeach_eval::{InstanceKey, Item, Module};
use tfeach_syntax::{FileId, Span};

use super::composite_key::TITLE;
use super::{Candidate, conditions};
use crate::edit::moved::{self, Move, Moves, Seen};
use crate::edit::{Draft, Edit};

const MOVING_TITLE: &str = "Convert to composite-key for_each, and move the existing instances";

/// Where the old key is in the new one. What stands before the first separator never holds one.
#[derive(Clone, Copy)]
pub(super) enum OldKey {
    Before(&'static str),
    After(&'static str),
}

/// `for_each` is the expression that the edits make a `merge` of.
pub(super) fn candidates(module: &Module, item: Item, for_each: Span, edits: Vec<Edit>, old: OldKey) -> Vec<Candidate> {
    // With no key lost, there is an instance for every pair.
    let candidate =
        |title| Candidate::new(title, edits.clone()).provided(move |it| conditions::merges_lose_nothing(it, for_each));
    let directory = module.directory;
    let moving =
        moved::has_state(module, item).then(|| candidate(MOVING_TITLE).then(move |it| moves(it, directory, item, old)));
    [candidate(TITLE)].into_iter().chain(moving).collect()
}

/// Returns nothing unless there are instances to keep, and one set of moves suits every caller and environment.
fn moves(draft: &Draft, directory: FileId, item: Item, place: OldKey) -> Option<Vec<Edit>> {
    let (before, after) = (draft.before.workspace().module(directory), draft.after().workspace().module(directory));
    let old = moved::keys(draft.before, &before, item, draft.cancel).ok()?;
    let new = moved::keys(draft.after(), &after, item, draft.cancel).ok().filter(|new| new.len() == old.len())?;
    let first_pairs = |Seen { context, value }: Seen<Vec<Option<InstanceKey>>>| {
        let mut firsts = std::collections::BTreeMap::new();
        for key in value.into_iter().flatten() {
            firsts.entry(place.part_of(&key)).or_insert(key);
        }
        Seen { context, value: firsts.into_iter().filter(|(old, _)| old.is_some()).collect::<Vec<Move>>() }
    };
    let moves = Moves::agreed(&new.into_iter().map(first_pairs).collect::<Vec<_>>()).ok()?;
    // An instance that is in no pair would be destroyed, whatever the title says.
    let keeps_all = old.iter().flat_map(|seen| &seen.value).all(|key| moves.destination(key.as_ref()).is_some());
    moves.write(draft.after(), &after, item).ok().filter(|edits| keeps_all && !edits.is_empty())
}

impl OldKey {
    fn part_of(self, key: &InstanceKey) -> Option<InstanceKey> {
        let InstanceKey::Key(key) = key else { return None };
        Some(InstanceKey::Key(match self {
            OldKey::Before(separator) => key.split_once(separator)?.0.into(),
            OldKey::After(separator) => key.split_once(separator)?.1.into(),
        }))
    }
}
