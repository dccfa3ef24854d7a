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

/// `items` are the blocks that get the new keys, and `for_each` is the expression that the edits make a `merge` of.
pub(super) fn candidates(
    module: &Module,
    items: &[Item],
    for_each: Span,
    edits: Vec<Edit>,
    old: OldKey,
) -> Vec<Candidate> {
    // With no key lost, there is an instance for every pair.
    let candidate =
        |title| Candidate::new(title, edits.clone()).provided(move |it| conditions::merges_lose_nothing(it, for_each));
    let directory = module.directory;
    let kept = items.iter().copied().filter(|item| moved::has_state(module, *item));
    let steps: Vec<_> = kept.map(|item| move |draft: &Draft| moves(draft, directory, item, old)).collect();
    let moving = (!steps.is_empty()).then(|| steps.into_iter().fold(candidate(MOVING_TITLE), Candidate::then));
    [candidate(TITLE)].into_iter().chain(moving).collect()
}

/// Has the code that picks an instance by its old key pick a pair, whose key starts with the template text that `start`
/// gives for the code's declaration. The blocks in `family` get the new keys themselves, and are left alone.
/// Returns nothing for `replace_triggered_by`, where a wrong guess would replace a live resource.
pub(super) fn readers(
    workspace: &Workspace,
    module: &Module,
    item: Item,
    family: &[Item],
    start: &dyn Fn(Item) -> Option<String>,
) -> Option<Vec<Edit>> {
    // What also reads the whole block takes its keys from there, as in `for key in keys(block) : block[key]`.
    let mut followers = Vec::new();
    nest::readers(module, item, &mut |user, used| {
        followers.extend((used.step.is_none() && used.attribute.name.name != "depends_on").then_some(user));
    });
    let (mut edits, mut is_possible) = (Vec::new(), true);
    nest::readers(module, item, &mut |user, used| {
        let Some((step, ExprKind::Index(index))) = used.step.map(|step| (step, &step.kind)) else { return };
        match (used.attribute.name.name.as_str(), &index.key.kind) {
            _ if family.contains(&user) => {}
            _ if matches!(user, Item::Other(_)) && module.block(user).kind.name == "moved" => {}
            ("replace_triggered_by" | "to", _) => is_possible &= followers.contains(&user),
            ("depends_on", _) => edits.push(Edit::delete(used.expr.span.at_end().to(step.span))),
            (_, key) if followers.contains(&user) && !matches!(key, ExprKind::String(_)) => {}
            (_, key) => {
                let rest = match key {
                    ExprKind::String(key) => write::string_part(key),
                    _ => format!("${{{}}}", write::code(workspace, &index.key, Precedence::Conditional)),
                };
                match start(user) {
                    Some(start) => edits.push(Edit::replace(index.key.span, format!("\"{start}{rest}\""))),
                    None => is_possible = false,
                }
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
