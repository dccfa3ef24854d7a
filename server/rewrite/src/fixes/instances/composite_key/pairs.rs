//! Writing a map of pairs, and offering it alone and with `moved` blocks that make each old instance its first pair.

use crate::fixes::support::code::COMPOSITE_KEY;
use crate::prelude::*;
use crate::rekey::first_instance::move_to_first;
use crate::rekey::keys_in_deployments;

const WIDEST_ELEMENT: usize = 80;

/// Where the old key is in the new one. What stands before the first separator never holds one.
#[derive(Clone, Copy)]
pub(super) enum OldKey {
    Before(&'static str),
    After(&'static str),
}

/// `once_single` is a parent whose one old instance becomes its first.
/// `items` are the blocks that get the new keys, and `for_each` is the expression that the edits make a `merge` of.
pub(super) fn candidates(
    module: &Module,
    items: &[Item],
    once_single: Option<Item>,
    for_each: Span,
    edits: Vec<Edit>,
    old: OldKey,
) -> Vec<Candidate> {
    // With no key lost, there is an instance for every pair.
    let candidate = || {
        Candidate::new(COMPOSITE_KEY, edits.clone()).provided(move |it| conditions::merges_lose_nothing(it, for_each))
    };
    let directory = module.directory;
    let kept = items.iter().copied().filter(|item| module.has_state(*item));
    let steps: Vec<_> = kept.map(|item| move |draft: &Draft| moves(draft, directory, item, old)).collect();
    let moving =
        (!steps.is_empty()).then(|| steps.into_iter().fold(candidate().with_effect(Effect::Moves), Candidate::then));
    let keep_parent = move |draft: &Draft| match once_single {
        Some(parent) => move_to_first(draft, &draft.after().workspace().module(directory), parent),
        None => Some(Vec::new()),
    };
    let moving = moving.map(|it| it.then(keep_parent));
    let effect = if moving.is_some() { Effect::Addresses } else { Effect::Values };
    moving.into_iter().chain([candidate().with_effect(effect)]).collect()
}

/// Has code that picks an instance by its old key pick a pair, whose key starts with the template text of `start`.
pub(super) fn in_reader(cx: &Context, module: &Module, used: &Use, start: Option<String>) -> Option<Vec<Edit>> {
    let Some(key) = used.key() else { return Some(Vec::new()) };
    // What also reads the whole block takes its keys from there, as in `for key in keys(block) : block[key]`.
    let reads_whole = |other: &Use| other.step.is_none() && !other.is_in("depends_on") && other.expr.is_same(used.expr);
    let rest = match key.as_string() {
        Some(key) => write::string_part(key),
        None if module.references(used.user).iter().any(reads_whole) => return Some(Vec::new()),
        None => format!("${{{}}}", cx.code(key)),
    };
    Some(vec![Edit::replace(key.span, format!("\"{}{rest}\"", start?))])
}

/// An object that holds these loop variables under their own names.
pub(super) fn element<'n>(variables: impl IntoIterator<Item = &'n String>) -> String {
    let mut names: Vec<&str> = variables.into_iter().map(String::as_str).collect();
    names.dedup();
    write::object(names.into_iter().map(|name| (name, name)), WIDEST_ELEMENT)
}

/// The text before and after a collection that is to stand in a loop's head.
pub(super) fn around(collection: &Expr, head: &str, tail: &str) -> (String, String) {
    let (open, close) = if Precedence::of(collection) == Precedence::Conditional { ("(", ")") } else { ("", "") };
    (format!("merge([\n{head} {open}"), format!("{close} :{tail}\n]...)"))
}

/// The keys of the maps and sets that are known.
pub(super) fn known_keys(collections: &[Value]) -> Vec<Str> {
    let entries = collections.iter().filter_map(access::entries).flatten();
    entries.filter_map(|(key, _)| key.as_str().cloned()).collect()
}

/// A hyphen is common in names, so it is used only where some keys are known and none has one.
pub(super) fn separator_for(keys: &[Str]) -> Option<&'static str> {
    let is_free = |separator: &&str| keys.iter().all(|key| !key.contains(separator));
    ["-", "/", ":", "@", "#", "~", ";"].into_iter().skip(usize::from(keys.is_empty())).find(is_free)
}

/// As in `name = "disk-${each.key}"`.
pub(super) fn names_instance(used: &Use) -> bool {
    let value = &used.attribute.value;
    // A bare `name = each.key` may as well name what the instances belong to, as a DNS record's does.
    let Some(template) = value.as_template() else {
        return used.argument() == "filename" && value.span == used.expr.span;
    };
    let is_inserted = template.interpolation_at(used.expr.span).is_some();
    used.nesting.is_empty() && words::names_instance(used.argument()) && is_inserted
}

/// Returns nothing unless there are instances to keep, and one set of moves suits every caller and environment.
fn moves(draft: &Draft, directory: FileId, item: Item, place: OldKey) -> Option<Vec<Edit>> {
    let (before, after) = (draft.before.workspace().module(directory), draft.after().workspace().module(directory));
    let old = keys_in_deployments(draft.before, (&before, item), draft.cancel).ok()?;
    let new =
        keys_in_deployments(draft.after(), (&after, item), draft.cancel).ok().filter(|new| new.len() == old.len())?;
    let first_pairs = |seen: &Seen<Vec<Option<InstanceKey>>>| {
        let mut firsts = std::collections::BTreeMap::new();
        for key in seen.value.iter().flatten() {
            firsts.entry(place.part_of(key)).or_insert(key.clone());
        }
        seen.with(firsts.into_iter().filter(|(old, _)| old.is_some()).collect())
    };
    let moves = KeyMoves::of(draft.after(), &after, item, &new.iter().map(first_pairs).collect::<Vec<_>>()).ok()?;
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
