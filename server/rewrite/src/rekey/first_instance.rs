//! Keeping the one instance of a block that a fix gives a `for_each`.

use super::keys_in_deployments;
use crate::prelude::*;

/// The `moved` blocks that make it the first of the new instances, for each such block of the edited modules.
pub(crate) fn moves_to_first(draft: &Draft) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut modules: Vec<_> =
        draft.files().into_iter().flat_map(|file| draft.before.layout().modules_with(file)).collect();
    modules.dedup_by_key(|module| module.directory);
    for before in modules {
        let after = draft.after().workspace().module(before.directory);
        for item in
            before.items().filter(|it| it.has_instances() && before.has_state(*it) && before.repeat(*it).is_none())
        {
            let is_kept = after.items().any(|it| it == item) && after.address(item) == before.address(item);
            if !is_kept || !matches!(after.repeat(item), Some(Repeat::ForEach(_))) {
                continue;
            }
            edits.extend(move_to_first(draft, &after, item)?);
        }
    }
    Some(edits).filter(|it| !it.is_empty())
}

/// The same for one block, in the module as it is after the edits.
pub(crate) fn move_to_first(draft: &Draft, module: &Module, item: Item) -> Option<Vec<Edit>> {
    let all = keys_in_deployments(draft.after(), (module, item), draft.cancel).ok()?;
    let first = |seen: &Seen<Vec<Option<InstanceKey>>>| Some(seen.with(vec![(None, seen.value.first()?.clone()?)]));
    let moves: Vec<_> = all.iter().map(first).collect::<Option<_>>()?;
    KeyMoves::of(draft.after(), module, item, &moves).ok()?.write(draft.after(), module, item).ok()
}
