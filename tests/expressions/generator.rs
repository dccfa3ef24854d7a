//! Seeded, nested HCL, drawn from the grammars beside this file.
//!
//! A line of a grammar is `KIND: FORM | FORM`. In a form, `@KIND` is any form of that kind and `¶` is a line break.
//! `^name` says that from there on a loop variable of that name is in scope, whose kind is `NAME`. The forms of `*`
//! suit every kind of value, which they call `@K`. Kinds in lower case are plain lists of words.

use std::collections::HashMap;

/// The files that the grammars refer to.
pub const FILES: [(&str, &str); 5] = [
    ("operands.tf", include_str!("operands.tf")),
    ("tfeach.toml", "dialect = \"terraform\"\n"),
    ("list.tftpl", "${name}:\n%{ for i, item in items ~}\n  - ${i} ${item}\n%{ endfor ~}\n"),
    ("data/a.txt", "é\r\n"),
    ("data/b.yaml", "a: [1, two]\n"),
];

pub fn grammar(names: &[&str]) -> String {
    let read =
        |name| std::fs::read_to_string(format!("{}/../../tests/expressions/{name}.txt", env!("CARGO_MANIFEST_DIR")));
    names.iter().map(|name| read(name).unwrap()).collect()
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

pub struct Generator<'a> {
    forms: HashMap<String, Vec<&'a str>>,
    state: u64,
    variables: Vec<char>,
}

impl<'a> Generator<'a> {
    pub fn new(grammar: &'a str, seed: u64) -> Generator<'a> {
        let mut forms: HashMap<String, Vec<&str>> = HashMap::new();
        for line in grammar.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (kind, choices) = line.split_once(": ").unwrap();
            forms.entry(kind.into()).or_default().extend(choices.split(" | "));
        }
        Generator { forms, state: seed, variables: Vec::new() }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    /// Something of this kind, nested at least `least` levels deep and at most two more.
    pub fn draw(&mut self, kind: &str, least: usize) -> String {
        let depth = least + self.below(3);
        let form = self.form(kind, depth);
        self.fill(form, kind, depth)
    }

    fn operand(&mut self, kind: &str, depth: usize) -> String {
        let variable = self.variables.iter().copied().find(|name| name.to_uppercase().eq(kind.chars()));
        if let Some(name) = variable.filter(|_| self.below(3) > 0) {
            return name.into();
        }
        // Now and then an operand is of any kind, to see what fails.
        let kind = if self.is_value(kind) && self.below(40) == 0 { "A" } else { kind };
        let depth = if self.below(6) == 0 { 0 } else { depth };
        let form = self.form(kind, depth);
        self.fill(form, kind, depth)
    }

    fn is_value(&self, kind: &str) -> bool {
        self.forms.contains_key("*") && kind.len() <= 2 && kind == kind.to_uppercase()
    }

    fn form(&mut self, kind: &str, depth: usize) -> &'a str {
        let favoured = format!("{kind}!");
        let kind = match self.below(6) {
            0 if depth > 0 && self.is_value(kind) => "*",
            1 | 2 if depth == 0 && self.forms.contains_key(&favoured) => &favoured,
            _ => kind,
        };
        let all = self.forms.get(kind).unwrap_or_else(|| panic!("the grammar has no `{kind}`"));
        let is_wanted = |form: &&str| is_alias(form) || form.contains('@') == (depth > 0);
        let wanted: Vec<&str> = all.iter().copied().filter(is_wanted).collect();
        let choices = if wanted.is_empty() { all.clone() } else { wanted };
        choices[self.below(choices.len())]
    }

    fn fill(&mut self, form: &str, own_kind: &str, depth: usize) -> String {
        let depth = if is_alias(form) { depth } else { depth.saturating_sub(1) };
        let (mut text, mut rest, outer) = (String::new(), form, self.variables.len());
        while let Some(start) = rest.find(['@', '^']) {
            let (before, sign, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
            let (word, after) = after.split_at(after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len()));
            text += before;
            match (sign, word) {
                ("^", "") => text += sign,
                ("^", name) => self.variables.extend(name.chars()),
                (_, kind) => text += &self.operand(if kind == "K" { own_kind } else { kind }, depth),
            }
            rest = after;
        }
        self.variables.truncate(outer);
        (text + rest).replace('¶', "\n")
    }
}

fn is_alias(form: &str) -> bool {
    form.strip_prefix('@').is_some_and(|kind| kind.chars().all(|c| c.is_ascii_alphabetic()))
}
