//! The rules' pages as people read them, in `tfeach explain` and `docs/rules.md`.

use tfeach_check::rules::example::Example;

use crate::prelude::*;

const INTRODUCTION: &str = "\
# Rules

<!-- Generated from server/check/src/rules by `UPDATE_DOCS=1 cargo test -p tfeach-rewrite manual`. -->

Each rule is one kind of mistake. `tfeach explain RULE` prints its page, and [Configuration](configuration.md) says
how to change its severity or silence it. The examples run as tests.
";

/// The text of `docs/rules.md`.
pub fn manual() -> String {
    let (mut contents, mut pages) = (String::from("\n| Kind | Rules |\n|---|---|\n"), String::new());
    for (heading, rules) in rules::FAMILIES {
        let heading = heading.trim_matches([' ', '.']);
        let links: Vec<String> = rules.iter().map(|rule| format!("[{0}](#{0})", rule.name)).collect();
        contents += &format!("| {heading} | {} |\n", links.join(", "));
        pages += &format!("\n## {heading}\n");
        pages.extend(rules.iter().map(|rule| format!("\n### {}\n\n{}", rule.name, page(rule))));
    }
    format!("{INTRODUCTION}{contents}{pages}")
}

/// The manual page in Markdown, with a line to introduce each example and a fence for each of its files.
pub fn page(rule: &Rule) -> String {
    let explanation = rule.explanation();
    let shown = |(position, part): (usize, &str)| if position % 2 == 0 { part.to_string() } else { example(part) };
    let page: String = explanation.split("```").enumerate().map(shown).collect();
    let serving = crate::fixes::all().iter().filter(|fixer| fixer.serves(rule));
    let fixes: String = serving.map(|fixer| format!("- {}\n", fixer.summary().replace('\n', "\n  "))).collect();
    if fixes.is_empty() { page } else { format!("{page}\nFixes, each offered only where it works:\n\n{fixes}") }
}

fn example(fenced: &str) -> String {
    let Some(example) = Example::parse(fenced) else { return format!("```{fenced}```") };
    if example.verdict == "loses" {
        return format!(
            "An edit from this:{}\n\nto this loses the object:{}",
            files(&example.before),
            files(&example.after)
        );
    }
    let introduction = match example.verdict {
        "misleads" => "This plans, and misleads:",
        "fragile" => "This works, and could be better:",
        _ => "This fails:",
    };
    format!("{introduction}{}\n\nThis works:{}", files(&example.before), files(&example.after))
}

fn files(fixture: &str) -> String {
    let mut shown = String::new();
    for (position, file) in format!("\n{}", fixture.trim_end()).split("\n--- ").enumerate() {
        let Some((name, text)) = file.split_once('\n') else { continue };
        let language = match name.rsplit('.').next() {
            Some("" | "tf" | "tfvars") => "hcl",
            Some("yaml" | "yml") => "yaml",
            Some(known @ ("json" | "toml")) => known,
            _ => "text",
        };
        if position > 0 {
            shown += &format!("\n\n`{name}`:");
        }
        shown += &format!("\n\n```{language}\n{text}\n```");
    }
    shown
}
