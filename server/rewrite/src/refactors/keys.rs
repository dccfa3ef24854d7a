//! The new instance keys of a refactoring, from the real data.

use tfeach_check::secrets::Secrets;

use crate::prelude::*;
use crate::rekey::{KeyMove, needs_blocks, written_key};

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
    elements(all).all(|element| is_string(element, key))
}

pub(super) fn is_string(element: &Value, key: &Key) -> bool {
    let [path] = &key.parts[..] else { return true };
    keys::part(element, path).is_some_and(|it| it.kind() == Kind::String)
}

/// Where no instance is in sight and none needs a move, the collection as it is anywhere stands for the elements.
pub(super) fn stand_in(site: &Site, collection: &Expr, all: &[Seen<Vec<Element>>]) -> Result<Option<Value>, Reason> {
    if elements(all).next().is_some() {
        return Ok(None);
    }
    // No moves would be written for the instances that exist where tfeach cannot see.
    if needs_blocks(site.analysis, &site.module, site.item) {
        return Err(format!(
            "`{}` has no instance in any scenario, so its keys are not known; give the real inputs with `--var-file`, \
             or use `--no-moves` if nothing is deployed",
            site.address()
        ));
    }
    let mut values = site.analysis.probe(collection.span, site.cancel).read_all(|reached| Some(reached.value.clone()));
    values.sort_by_key(|value| value.parts().next().is_none() && (value.is_known() || value.kind() == Kind::Any));
    Ok(Some(values.into_iter().next().ok_or("the collection cannot be evaluated")?))
}

pub(super) fn any_element(collection: &Value) -> Value {
    collection.parts().next().cloned().unwrap_or_else(|| shape::element(collection))
}

/// The key that the names suggest for such a collection, or else its data.
pub(super) fn for_stand_in(site: &Site, collection: &Value) -> Option<Key> {
    let by_data = || chooser(site).for_groups(&[collection.parts().cloned().collect()], None).into_iter().next();
    chooser(site).by_name(&any_element(collection)).or_else(by_data)
}

/// The elements as the scenario's state has them, as far as arguments hold them or their attributes unchanged.
pub(super) fn stored(site: &Site, frame: &Frame, is_element: &dyn Fn(&Expr) -> bool) -> Option<Vec<Element>> {
    let (state, block) = (frame.workspace().state(frame.scenario()?.state?).ok()?, frame.address());
    let mut holders = Vec::new();
    for argument in &site.block().body.attributes {
        let value = argument.value.unquoted();
        let attribute = value.base().filter(|it| is_element(it)).and_then(|_| written_key(value));
        match attribute {
            Some(InstanceKey::Key(name)) => holders.push((&argument.name.name, Some(name))),
            _ if is_element(value) => holders.push((&argument.name.name, None)),
            _ => {}
        }
    }
    let element = |(address, object): (&Address, &tfeach_eval::Object)| {
        let attributes = object.attributes(None, |name| holders.iter().any(|it| it.0 == name));
        let held = |argument: &Str| Some(attributes.iter().find(|it| it.0 == *argument)?.1.clone());
        let fields = holders.iter().filter_map(|(argument, name)| Some((name.clone()?, held(argument)?)));
        let whole = holders.iter().filter(|it| it.1.is_none()).find_map(|it| held(it.0));
        Element { old: address.key().cloned(), value: whole.unwrap_or_else(|| Value::object(fields.collect())) }
    };
    let own = state.objects.range(&block..).take_while(|(address, _)| address.block() == block);
    Some(own.map(element).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}
