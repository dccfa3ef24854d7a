//! The examples in `docs/patterns.md` are tests.

use tfeach_fixtures::Project;

#[test]
fn each_problem_is_found_by_the_rule_that_it_names_and_each_repair_is_clean() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/patterns.md")).unwrap();
    let sections: Vec<&str> = page.split("\n## ").skip(1).collect();
    assert!(!sections.is_empty());
    let mut complaints = Vec::new();
    for section in sections {
        let title = section.lines().next().unwrap();
        let [(_, problem), ("works", repair)] = examples(section)[..] else {
            panic!("`{title}` needs a problem and then its repair");
        };
        let (problem, repair) = (Project::new(problem), Project::new(repair));
        let (found, left) = (problem.findings(), repair.findings());
        if found.is_empty() || found.iter().any(|it| !section.contains(&format!("(rules.md#{})", it.rule.name))) {
            complaints.push(format!("the problem of `{title}` gives:\n{}", problem.describe(&found)));
        }
        if !left.is_empty() {
            complaints.push(format!("the repair of `{title}` gives:\n{}", repair.describe(&left)));
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

/// The fenced examples, each with the word after `hcl`.
fn examples(page: &str) -> Vec<(&str, &str)> {
    page.split("```hcl ").skip(1).map(|rest| rest.split("```").next().unwrap().split_once('\n').unwrap()).collect()
}
