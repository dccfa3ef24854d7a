//! Choosing, from the data, the attributes that tell documents apart.

use rustc_hash::FxHashSet;
use tfeach_syntax::Str;
use tfeach_values::{Kind, Value};

use super::{Meant, Rendering};
use crate::edit::write;

type Path = Vec<Str>;

/// The attributes by which authors name things, the likeliest first.
const IDENTITIES: &[&[&str]] = &[
    &["metadata.name"],
    &["kind", "metadata.name"],
    &["metadata.namespace", "metadata.name"],
    &["kind", "metadata.namespace", "metadata.name"],
    &["name"],
    &["id"],
    &["key"],
    &["kind", "name"],
    &["type", "name"],
];
const MOST_PATHS: usize = 24;
const DEEPEST_PATH: usize = 3;

/// The steps, such as `.metadata.name`, to each part of a key that is unique within every rendering.
pub(super) fn choose(meant: &Meant) -> Option<Vec<String>> {
    let has_data = meant.renderings.iter().any(|it| it.is_known && it.parts().len() > 1);
    let renderings = meant.renderings.iter().filter(|it| it.is_known || !has_data);
    let groups: Vec<(&Rendering, Vec<Value>)> =
        renderings.map(|it| Some((it, it.documents()?))).collect::<Option<_>>()?;
    let mut paths = Vec::new();
    scalar_paths(groups.iter().flat_map(|(_, documents)| documents).next()?, &Vec::new(), &mut paths);
    paths.sort_by_key(|(is_text, path)| (!is_text, !path.last().is_some_and(|it| it.ends_with("name")), path.len()));
    let paths: Vec<Path> = paths.into_iter().map(|(_, path)| path).take(MOST_PATHS).collect();

    let named = IDENTITIES.iter().map(|key| key.iter().map(|path| path.split('.').map(Str::from).collect()).collect());
    let single = paths.iter().map(|path| vec![path.clone()]);
    let pairs = paths.iter().enumerate().flat_map(|(at, a)| paths[at + 1..].iter().map(|b| vec![a.clone(), b.clone()]));
    let is_key = |key: &Vec<Path>| groups.iter().all(|(rendering, all)| is_unique(key, all, rendering));
    let key = named.chain(single).chain(pairs).find(is_key)?;
    Some(key.iter().map(|path| path.iter().map(|name| write::attribute(name)).collect()).collect())
}

/// Each path to a scalar, with whether that is text.
fn scalar_paths(value: &Value, path: &Path, paths: &mut Vec<(bool, Path)>) {
    match value.as_fields() {
        Some(fields) if path.len() < DEEPEST_PATH => {
            for (name, field) in fields.keys().zip(fields.values()) {
                // A key is shown in every plan.
                if !["password", "secret", "token", "data"].iter().any(|it| name.to_lowercase().ends_with(it))
                    || name == "metadata"
                {
                    scalar_paths(field, &[&path[..], std::slice::from_ref(name)].concat(), paths);
                }
            }
        }
        _ if !path.is_empty() && scalar(value).is_some() => paths.push((value.kind() == Kind::String, path.clone())),
        _ => {}
    }
}

fn scalar(value: &Value) -> Option<String> {
    let text = value.as_str().filter(|text| !text.contains('\n')).map(ToString::to_string);
    text.or_else(|| value.as_number().map(ToString::to_string))
}

fn is_unique(key: &[Path], documents: &[Value], rendering: &Rendering) -> bool {
    let (mut keys, mut repeated) = (FxHashSet::default(), FxHashSet::default());
    documents.iter().all(|document| {
        let read = |path: &Path| path.iter().try_fold(document, |value, name| value.as_fields()?.get(name));
        let Some(parts) = key.iter().map(read).collect::<Option<Vec<_>>>() else { return false };
        let Some(texts) = parts.iter().map(|part| scalar(part)).collect::<Option<Vec<_>>>() else { return false };
        // A sample gives each round of a loop the same placeholder, where real rounds would differ.
        let origins: Vec<_> = parts.iter().map(|part| part.origin()).collect();
        let mut holes = rendering.text.pieces.iter().filter(|piece| !piece.literal);
        let varies = !rendering.is_known && holes.any(|hole| origins.iter().any(|it| it.contains(hole.source)));
        varies && !repeated.insert(origins) || keys.insert(texts.join("/"))
    })
}
