//! Reads `facts.txt`, which holds what provider schemas do not say.

use super::data_lines;

/// The facts about one managed resource type: for each, the attributes that it is true of.
#[derive(Debug, Default)]
pub(super) struct Facts {
    pub object: Vec<&'static str>,
    pub planned: Vec<&'static str>,
    pub not_null: Vec<&'static str>,
}

impl Facts {
    pub fn of(type_name: &str) -> Facts {
        let mut facts = Facts::default();
        for (fact, _, attributes) in lines().filter(|(_, pattern, _)| matches(pattern, type_name)) {
            let names = match fact {
                "object" => &mut facts.object,
                "planned" => &mut facts.planned,
                "not-null" => &mut facts.not_null,
                _ => continue,
            };
            names.extend(attributes.split(' '));
        }
        facts
    }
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
