//! The new instance keys of a refactoring, from the real data.

use tfeach_check::secrets::Secrets;

use crate::prelude::*;
use crate::rekey::KeyMove;

/// The menu of actions has room for this many keys. `--key` takes any.
pub(super) const OFFERS: usize = 3;

/// An instance as it is now, and the value that its new key is taken from.
pub(super) struct Element {
    /// Absent for an element that stands for those of an unknown collection.
    pub old: Option<InstanceKey>,
    pub value: Value,
}

/// The key that `--key` names, as in `name` or `team,user`.
pub(super) fn parse(names: &str) -> Key {
    Key { parts: names.split(',').map(|name| vec![name.into()]).collect() }
}

/// The reverse of [`parse`].
pub(super) fn spelling(key: &Key) -> Option<String> {
    Some(key.parts.concat().join(",")).filter(|names| !names.is_empty())
}

/// What a value is as an instance key.
pub(super) fn text_of(value: &Value) -> Result<Str, Reason> {
    if value.has_secret() {
        return Err("a key would be a secret, and addresses are shown to everyone".into());
    }
    if let Some(unknown) = value.as_unknown() {
        return Err(format!("a key is not known: {}", describe::cause(&unknown.cause)));
    }
    keys::text(value).ok_or_else(|| format!("a key would be {}", describe::a_value(value)))
}

/// A `moved` block puts a key into a file, so the key must be secret nowhere.
pub(super) fn moves_to<'a>(
    secrets: &Secrets,
    all: impl IntoIterator<Item = &'a Seen<Vec<Element>>>,
    key: &Key,
) -> Result<Vec<Seen<Vec<KeyMove>>>, Reason> {
    let mut moves = Vec::new();
    for seen in all {
        let (mut taken, mut own) = (FxHashSet::default(), Vec::new());
        for Element { old, value } in &seen.value {
            let Some(old) = old else { continue };
            let value = secrets.mask(value);
            let part = |path: &Vec<Str>| {
                let missing = || format!("not every element has the attribute `{}`", path.join("."));
                text_of(&keys::part(&value, path).ok_or_else(missing)?)
            };
            let parts: Vec<Str> =
                key.parts.iter().map(part).collect::<Result<_, _>>().map_err(|it| seen.refusal(it))?;
            let new = InstanceKey::Key(parts.join(keys::SEPARATOR).into());
            if !taken.insert(new.clone()) {
                return Err(format!("keys repeat: two instances would be `{new}` for {}", seen.context));
            }
            own.push((Some(old.clone()), new));
        }
        moves.push(seen.with(own));
    }
    Ok(moves)
}

/// The code for the keys of a list's elements, in its order.
pub(super) fn list_code(list: &str, key: &Key) -> String {
    match key.parts.len() {
        _ if key.is_element() => list.into(),
        1 => write::key_of(&format!("{list}[*]"), key),
        _ => format!("[for item in {list} : {}]", write::key_of("item", key)),
    }
}

pub(super) fn chooser<'a>(site: &'a Site) -> Chooser<'a> {
    Chooser { workspace: site.workspace(), module: Some(&site.module), depth: 1, most: OFFERS }
}

/// The keys that tell the elements apart everywhere, best first.
pub(super) fn choices(site: &Site, all: &[Seen<Vec<Element>>]) -> Vec<Key> {
    let groups: Vec<Vec<Value>> = all
        .iter()
        .filter(|seen| seen.is_in_sight())
        .map(|seen| seen.value.iter().filter(|it| it.old.is_some()).map(|it| it.value.clone()).collect())
        .collect();
    chooser(site).for_groups(&groups, None)
}

pub(super) fn elements(all: &[Seen<Vec<Element>>]) -> impl Iterator<Item = &Value> {
    all.iter().flat_map(|seen| &seen.value).map(|element| &element.value)
}

/// Whether every key is a string before it is converted to one.
pub(super) fn are_strings(all: &[Seen<Vec<Element>>], key: &Key) -> bool {
    let [path] = &key.parts[..] else { return true };
    elements(all).all(|value| keys::part(value, path).is_some_and(|it| it.kind() == Kind::String))
}

/// With no instance to go by, no moves would be written for those that exist where tfeach cannot see.
pub(super) fn first_element<'a>(all: &'a [Seen<Vec<Element>>], address: &str) -> Result<&'a Value, Reason> {
    let advice = "give the real inputs with `--var-file`";
    elements(all)
        .next()
        .ok_or_else(|| format!("`{address}` has no instance in any scenario, so its keys are not known; {advice}"))
}
