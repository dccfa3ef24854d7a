//! The examples in each rule's manual page are tests.

use tfeach_analysis::rules;

use tfeach_fixtures::Project;

/// The fenced examples, each with the word after `hcl`.
pub fn examples(page: &str) -> Vec<(&str, &str)> {
    page.split("```hcl ").skip(1).map(|rest| rest.split("```").next().unwrap().split_once('\n').unwrap()).collect()
}

#[test]
fn each_rule_finds_its_own_example_and_passes_the_repair() {
    for rule in rules::all() {
        let page = rule.explanation();
        let examples = examples(&page);
        let count = |wanted: bool| examples.iter().filter(|(verdict, _)| (*verdict == "works") == wanted).count();
        assert!(count(true) > 0 && count(false) > 0, "{} needs an example of each sort", rule.name);
        for (verdict, fixture) in examples {
            let project = Project::new(fixture);
            let findings = project.findings();
            let is_found = findings.iter().any(|finding| finding.rule.name == rule.name);
            let is_right = if verdict == "works" { !is_found && project.problems().is_empty() } else { is_found };
            assert!(is_right, "the `{verdict}` example of {} gives:\n{}", rule.name, project.describe(&findings));
        }
    }
}

#[test]
fn the_manual_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, rules::manual()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap().lines().eq(rules::manual().lines());
    assert!(is_current, "docs/rules.md is out of date; run `UPDATE_DOCS=1 cargo test -p tfeach-analysis manual`");
}

#[test]
fn a_page_shows_each_file_of_an_example_by_itself() {
    let page = rules::named("misspelt-variable").unwrap().page();
    assert!(page.contains("This plans, and misleads:\n\n```hcl\nvariable"), "{page}");
    assert!(page.contains("```\n\n`terraform.tfvars`:\n\n```hcl\nreplcias = 3\n```\n"), "{page}");
}
