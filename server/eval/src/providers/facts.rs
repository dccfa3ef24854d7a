//! Reads `facts.txt`, which holds what provider schemas do not say.

use std::sync::LazyLock;

use super::{BlockSchema, data_lines};

/// The facts about one managed resource type: for each, the attributes that it is true of.
#[derive(Debug, Default)]
pub(super) struct Facts {
    pub planned: Vec<&'static str>,
    pub not_null: Vec<&'static str>,
}

impl Facts {
    pub fn of(type_name: &str) -> Facts {
        let mut facts = Facts::default();
        for (fact, _, attributes) in lines().filter(|(_, pattern, _)| matches(pattern, type_name)) {
            let names = match fact {
                "planned" => &mut facts.planned,
                "not-null" => &mut facts.not_null,
                _ => continue,
            };
            names.extend(attributes.split(' '));
        }
        facts
    }
}

/// Adds the bounds on nested blocks that the provider checks in its code.
pub(super) fn bound_blocks(type_name: &str, body: &mut BlockSchema) {
    for (fact, _, names) in lines().filter(|(_, pattern, _)| matches(pattern, type_name)) {
        for block in body.blocks.iter_mut().filter(|block| names.split(' ').any(|name| block.name == name)) {
            match fact {
                "single" => block.max_items = 1,
                "required" => block.min_items = 1,
                _ => {}
            }
        }
    }
}

/// Whether an argument that is declared dynamic takes only an object. This holds in every version of its provider.
pub fn must_be_object(type_name: &str, attribute: &str) -> bool {
    static OBJECTS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let objects = lines().filter(|(fact, ..)| *fact == "object");
        objects.flat_map(|(_, pattern, names)| names.split(' ').map(move |name| (pattern, name))).collect()
    });
    OBJECTS.iter().any(|(pattern, name)| *name == attribute && matches(pattern, type_name))
}

/// The fact, the type pattern and the attribute names of each line.
pub(super) fn lines() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    data_lines(include_str!("facts.txt")).filter_map(|line| {
        let mut words = line.splitn(3, ' ');
        Some((words.next()?, words.next()?, words.next()?))
    })
}

fn matches(pattern: &str, type_name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == type_name, |prefix| type_name.starts_with(prefix))
}
