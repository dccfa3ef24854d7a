//! The examples in each rule's manual page are tests.

use tfeach_analysis::rules;

use crate::project::Project;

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
