//! Choosing instance keys from the real data.

use rustc_hash::FxHashSet;
use tfeach_eval::InstanceKey;
use tfeach_syntax::Str;
use tfeach_values::convert::convert;
use tfeach_values::{Kind, Marks, Type, Value, access};

use super::Reason;
use crate::describe;
use crate::edit::moved::{Move, Seen};
use crate::edit::write;
use crate::secret_names::is_secret_name;

/// What stands between the attributes of a key that has several.
const SEPARATOR: &str = "/";
/// How many of the best attributes are tried in pairs.
const PAIRED: usize = 5;

/// An instance as it is now, and the value that its new key is taken from.
pub(super) struct Element {
    pub old: InstanceKey,
    pub value: Value,
}

/// What a value is as an instance key.
pub(super) fn key_of(value: &Value) -> Result<InstanceKey, Reason> {
    if value.all_marks().intersects(Marks::SECRET) {
        return Err("a key would be a secret, and addresses are shown to everyone".into());
    }
    if let Some(unknown) = value.as_unknown() {
        return Err(format!("a key is not known: {}", describe::cause(&unknown.cause)));
    }
    let text = convert(value, &Type::String).ok().and_then(|it| it.as_str().cloned());
    text.map(InstanceKey::Key).ok_or_else(|| format!("a key would be {}", describe::a_value(value)))
}

/// The moves to keys that are the elements themselves, or one of their attributes.
pub(super) fn moves_to(all: &[Seen<Vec<Element>>], attribute: Option<&str>) -> Result<Vec<Seen<Vec<Move>>>, Reason> {
    let moves_in = |Seen { context, value }: &Seen<Vec<Element>>| {
        let mut taken = FxHashSet::default();
        let move_of = |element: &Element| {
            let key = key_of(&part(&element.value, attribute)?)?;
            match taken.insert(key.clone()) {
                true => Ok((Some(element.old.clone()), key)),
                false => Err(format!("keys repeat: two instances would be `{key}` for {context}")),
            }
        };
        Ok(Seen { value: value.iter().map(move_of).collect::<Result<_, Reason>>()?, context: context.clone() })
    };
    all.iter().map(moves_in).collect()
}

fn part(value: &Value, attribute: Option<&str>) -> Result<Value, Reason> {
    let Some(name) = attribute else { return Ok(value.clone()) };
    let read = |name: &str| {
        let item = || Some(value.as_items()?.get(name.parse::<usize>().ok()?)?.clone().marked(value.marks()));
        let found = access::attribute(value, name).ok().or_else(item);
        found.ok_or_else(|| format!("not every element has the attribute `{name}`"))
    };
    if !is_joined(attribute) {
        return read(name);
    }
    let text = |name| match key_of(&read(name)?)? {
        InstanceKey::Key(key) => Ok(key.to_string()),
        InstanceKey::Index(index) => Ok(index.to_string()),
    };
    let parts: Vec<String> = name.split(',').map(text).collect::<Result<_, Reason>>()?;
    Ok(Value::string(parts.join(SEPARATOR)))
}

/// Whether the key joins several attributes, which are then named as in `team,user`.
pub(super) fn is_joined(attribute: Option<&str>) -> bool {
    attribute.is_some_and(|names| names.contains(','))
}

/// The code for the key of an element.
pub(super) fn code(element: &str, attribute: Option<&str>) -> String {
    let read = |name: &str| match name.parse::<usize>() {
        Ok(position) if position.to_string() == name => format!("{element}[{position}]"),
        _ => format!("{element}{}", write::attribute(name)),
    };
    match attribute {
        Some(names) if is_joined(attribute) => {
            let parts: Vec<String> = names.split(',').map(|name| format!("${{{}}}", read(name))).collect();
            format!("\"{}\"", parts.join(SEPARATOR))
        }
        _ => attribute.map_or_else(|| element.into(), read),
    }
}

/// The key of `each.value` in an `import` address, where a number would be taken for a position.
pub(super) fn address_code(attribute: Option<&str>, is_string: bool) -> Option<String> {
    is_string.then(|| code("each.value", attribute))
}

/// The code for the keys of a list's elements, in its order.
pub(super) fn list_code(list: &str, attribute: Option<&str>) -> String {
    match attribute {
        Some(_) if is_joined(attribute) => format!("[for item in {list} : {}]", code("item", attribute)),
        Some(_) => code(&format!("{list}[*]"), attribute),
        None => list.into(),
    }
}

/// The best two attributes that tell the elements apart together, for where none does alone. Of short lists, such as
/// `setproduct` gives, it is all the positions.
pub(super) fn naming_pair(all: &[Seen<Vec<Element>>]) -> Option<Str> {
    if let Some(items) = elements(all).next()?.as_items().filter(|it| (2..=PAIRED).contains(&it.len())) {
        let positions = (0..items.len()).map(|it| it.to_string()).collect::<Vec<_>>().join(",");
        return moves_to(all, Some(&positions)).is_ok().then(|| positions.into());
    }
    let mut names = naming_attributes(all);
    names.truncate(PAIRED);
    let with_earlier = |(at, second): (usize, &Str)| -> Vec<Str> {
        names[..at].iter().map(|first| format!("{first},{second}").into()).collect()
    };
    names.iter().enumerate().flat_map(with_earlier).find(|pair| moves_to(all, Some(pair)).is_ok())
}

pub(super) fn elements(all: &[Seen<Vec<Element>>]) -> impl Iterator<Item = &Value> {
    all.iter().flat_map(|seen| &seen.value).map(|element| &element.value)
}

/// Whether every key is a string before it is converted to one.
pub(super) fn are_strings(all: &[Seen<Vec<Element>>], attribute: Option<&str>) -> bool {
    elements(all).all(|value| part(value, attribute).is_ok_and(|key| key.kind() == Kind::String))
}

/// The attributes that could name the elements, those that are least likely to change first.
pub(super) fn naming_attributes(all: &[Seen<Vec<Element>>]) -> Vec<Str> {
    let Some(first) = elements(all).next() else { return Vec::new() };
    let kind_of = |name: &str| access::attribute(first, name).map_or(Kind::Any, |value| value.kind());
    let mut names = access::names(first);
    names.retain(|name| matches!(kind_of(name), Kind::String | Kind::Number) && !is_secret_name(name));
    names.sort_by_key(|name| {
        let ending = naming_rank(name);
        (ending.unwrap_or(usize::MAX), kind_of(name) != Kind::String, ending.map(|_| name.len()))
    });
    names
}

/// How much an attribute is called like something that names its object, from 0 for `name`.
pub(super) fn naming_rank(attribute: &str) -> Option<usize> {
    let last_word = attribute.rsplit(['_', '-']).next()?.to_lowercase();
    ["name", "hostname", "username", "key", "id", "email"].iter().position(|word| *word == last_word)
}

/// With no instance to go by, no moves would be written for those that exist where tfeach cannot see.
pub(super) fn require_some(all: &[Seen<Vec<Element>>], address: &str) -> Result<(), Reason> {
    let advice = "give the real inputs with `--var-file`";
    let reason = || format!("`{address}` has no instance in any scenario, so its keys are not known; {advice}");
    elements(all).next().map(drop).ok_or_else(reason)
}
