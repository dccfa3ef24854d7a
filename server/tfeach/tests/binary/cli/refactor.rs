use crate::support::{Case, Project};

const COUNTED: &str = "resource \"terraform_data\" \"user\" {\n  count = length([\"ann\"])\n}\n";

#[test]
fn each_case_gives_its_files_or_its_refusal() {
    for case in ["\n", "\r\n"].into_iter().flat_map(Case::all) {
        let project = case.project();
        let outcome = case.run(&project);
        let now = case.files.iter().map(|(name, _)| (name.clone(), project.read(name)));
        let changed: Vec<_> = now.filter(|file| !case.files.contains(file)).collect();
        assert!(outcome.is_ok() || changed.is_empty(), "{} changes files though it is refused", case.name);
        let shown: String = changed.iter().map(|(name, text)| format!("--- {name}\n{text}")).collect();
        assert!(outcome.clone().map(|()| changed) == case.expected, "{} gives {outcome:?}\n{shown}", case.name);
    }
}

#[test]
fn a_diff_writes_nothing() {
    let project = Project::new(&[("main.tf", COUNTED)]);
    let output = project.run(&["refactor", "count-to-for-each", "main.tf:3", "--diff"]);
    assert!(output.status == 0 && output.stdout.contains("\n+moved {\n"), "{output:?}");
    assert_eq!(project.read("main.tf"), COUNTED);
}

#[test]
fn bad_arguments_are_told_apart_from_refusals() {
    let project = Project::new(&[("main.tf", COUNTED), ("notes.txt", "")]);
    let run = |arguments: &[&str]| project.run(&[&["refactor"], arguments].concat());
    run(&["tidy", "main.tf:1"]).assert_refused("choose from: count-to-for-each, rekey");
    run(&["rekey", "main.tf"]).assert_refused("FILE:LINE");
    run(&["rekey", "main.tf:0"]).assert_refused("has no line 0");
    run(&["rekey", "main.tf:4"]).assert_refused("has no line 4");
    run(&["rekey", "notes.txt:1"]).assert_refused("not a Terraform configuration file");
    run(&["to-dynamic", "main.tf:1", "--key", "name"]).assert_refused("takes no `--key`");
    assert_eq!(run(&["rekey", "main.tf:1"]).status, 1);
}
