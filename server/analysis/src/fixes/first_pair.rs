//! Offering a composite key, alone and with `moved` blocks that make each old instance the first of its pairs.

use tfeach_eval::{InstanceKey, Item, Module, Workspace};
use tfeach_syntax::{ExprKind, FileId, Span};

use super::composite_key::TITLE;
use super::{Candidate, conditions, nest};
use crate::edit::moved::{self, Move, Moves, Seen};
use crate::edit::write::{self, Precedence};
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

/// Has the code that picks an instance by its old key pick the first pair, whose key starts with the template text
/// `first`. Returns nothing for `replace_triggered_by`, where a wrong guess would replace a live resource.
pub(super) fn readers(workspace: &Workspace, module: &Module, item: Item, first: &str) -> Option<Vec<Edit>> {
    // What also reads the whole block takes its keys from there, as in `for key in keys(block) : block[key]`.
    let mut followers = Vec::new();
    nest::readers(module, item, &mut |user, used| {
        followers.extend((used.step.is_none() && used.attribute.name.name != "depends_on").then_some(user));
    });
    let (mut edits, mut is_possible) = (Vec::new(), true);
    nest::readers(module, item, &mut |user, used| {
        let Some((step, ExprKind::Index(index))) = used.step.map(|step| (step, &step.kind)) else { return };
        match (used.attribute.name.name.as_str(), &index.key.kind) {
            _ if matches!(user, Item::Other(_)) && module.block(user).kind.name == "moved" => {}
            ("replace_triggered_by" | "to", _) => is_possible &= followers.contains(&user),
            ("depends_on", _) => edits.push(Edit::delete(used.expr.span.at_end().to(step.span))),
            (_, ExprKind::String(key)) => {
                edits.push(Edit::replace(index.key.span, format!("\"{first}{}\"", write::string_part(key))));
            }
            _ if followers.contains(&user) => {}
            _ => {
                let key = write::code(workspace, &index.key, Precedence::Conditional);
                edits.push(Edit::replace(index.key.span, format!("\"{first}${{{key}}}\"")));
            }
        }
    });
    is_possible.then_some(edits)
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
