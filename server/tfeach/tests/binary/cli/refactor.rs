use tfeach_fixtures::{Files, assert_snapshot, differences, fixtures, joined, split_files};

use crate::support::{Project, project_of, refactor};

const COUNTED: &str = "resource \"terraform_data\" \"user\" {\n  count = length([\"ann\"])\n}\n";

#[test]
fn each_fixture_gives_its_recorded_files_or_refusal() {
    for fixture in fixtures("refactorings") {
        let [plain, windows] = ["\n", "\r\n"].map(|ending| {
            let before = fixture.files_with(ending);
            let project = project_of(&before);
            let outcome = refactor(&fixture, &project);
            let after: Files = before.iter().map(|(name, _)| (name.clone(), project.read(name))).collect();
            assert_eq!(outcome.is_err(), fixture.setting("refused").is_some(), "{}: {outcome:?}", fixture.name);
            assert_eq!(outcome.is_err(), after == before, "{}", fixture.name);
            let report = outcome.err().unwrap_or_else(|| differences(&before, &after));
            (report, after)
        });
        assert_snapshot(&fixture.name, &plain.0);
        assert_eq!(windows.1, split_files(&joined(&plain.1).replace('\n', "\r\n")), "{}", fixture.name);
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
