//! The examples in each rule's manual page are tests.

use tfeach_check::rules;
use tfeach_check::rules::example::Example;
use tfeach_fixtures::Project;
use tfeach_rewrite::manual;

#[test]
fn each_rule_finds_its_own_example_and_passes_the_repair() {
    for rule in rules::all() {
        let page = rule.explanation();
        let examples = Example::all(&page);
        assert!(!examples.is_empty(), "{} needs an example", rule.name);
        for Example { before, after, verdict } in examples {
            if verdict == "loses" {
                let (before, after) = (Project::new(&before), Project::new(&after));
                assert!(after.impact_since(before).findings(&after.analysis).iter().any(|it| it.rule == *rule));
                continue;
            }
            let (before, after) = (Project::new(&before), Project::new(&after));
            let is_found = |project: &Project| project.findings().iter().any(|finding| finding.rule == *rule);
            assert!(is_found(&before), "the example of {} gives:\n{}", rule.name, before.describe(&before.findings()));
            let works = !is_found(&after) && after.problems().is_empty();
            assert!(works, "the repair of {} gives:\n{}", rule.name, after.describe(&after.findings()));
        }
    }
}

#[test]
fn the_manual_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, manual::manual()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap().lines().eq(manual::manual().lines());
    assert!(is_current, "docs/rules.md is out of date; run `UPDATE_DOCS=1 cargo test -p tfeach-rewrite manual`");
}

#[test]
fn a_page_shows_each_file_of_an_example_by_itself() {
    let page = manual::page(rules::named("misspelt-variable").unwrap());
    assert!(page.contains("This plans, and misleads:\n\n```hcl\nvariable"), "{page}");
    assert!(page.contains("```\n\n`terraform.tfvars`:\n\n```hcl\nreplcias = 3\n```\n"), "{page}");
}
