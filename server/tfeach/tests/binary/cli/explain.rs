use crate::support::{FAULT, Project};

#[test]
fn lists_the_rules_and_explains_one() {
    let project = Project::new(&[]);
    assert_eq!(project.run(&["explain"]).stdout.lines().count(), tfeach_check::rules::all().len());
    let page = project.run(&["explain", FAULT]).stdout;
    assert!(page.starts_with(&format!("# {FAULT}\n")) && page.contains("count.index"), "{page}");
}

#[test]
fn suggests_the_rule_that_was_meant() {
    Project::new(&[]).run(&["explain", "syntax-eror"]).assert_refused("Did you mean `syntax-error`?");
}
