//! The edits of `tests/changes`, against Terraform's verdicts.

use serde_json::{Value, json};

use crate::support::{Project, cases_in, edited, repository};

fn cases() -> Vec<(String, Value)> {
    let verdict = |case: &str| std::fs::read(repository().join(case).join("verdict.json")).ok();
    let read = |case: String| Some((case.clone(), serde_json::from_slice(&verdict(&case)?).unwrap()));
    let cases: Vec<_> = cases_in("tests/changes").into_iter().filter_map(read).collect();
    assert!(!cases.is_empty());
    cases
}

/// The changes without their places, and whether all are certain.
fn changes(project: &Project, arguments: &[&str]) -> (Value, bool) {
    let report = project.run(&[&["impact", "--format", "json"], arguments].concat()).json();
    let all = report["environments"].as_array().unwrap().iter().flat_map(|it| it["changes"].as_array().unwrap());
    let change = |it: &Value| json!({ "address": it["address"], "previous_address": it["previous_address"], "action": it["action"] });
    (all.clone().map(change).collect(), all.into_iter().all(|it| it["certain"] == true))
}

fn assert_all_match(is_with_state: bool) {
    let mut wrong = Vec::new();
    for (case, verdict) in cases() {
        let state = repository().join(&case).join("before.tfstate");
        let found = match is_with_state {
            true => changes(&Project::copy_of(&format!("{case}/after")), &["--state", state.to_str().unwrap()]),
            false => changes(&edited(&case), &[]),
        };
        if found != (verdict["changes"].clone(), true) {
            wrong.push(format!("{case}: {found:#?}\nand not {}", verdict["changes"]).replace(['\n', ' '], ""));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn git_alone_gives_what_terraform_plans() {
    assert_all_match(false);
}

#[test]
fn a_state_gives_what_terraform_plans() {
    assert_all_match(true);
}

#[test]
fn the_fix_saves_what_an_expert_would() {
    let mut wrong = Vec::new();
    for (case, verdict) in cases().into_iter().filter(|(case, _)| !case.contains("count-")) {
        let project = edited(&case);
        let fixed = project.run(&["impact", "--fix", "--unsafe-fixes"]);
        let expected = Some(&verdict["with_moves"]).filter(|it| !it.is_null()).unwrap_or(&verdict["changes"]);
        let losses = |all: &Value| {
            all.as_array().unwrap().iter().filter(|it| it["action"] == "destroy" || it["action"] == "replace").count()
        };
        if losses(&changes(&project, &[]).0) != losses(expected) {
            wrong.push(format!("{case}: {}{}", fixed.stdout, fixed.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn reports_and_fixes_read_as_recorded() {
    for (case, _) in cases() {
        let project = edited(&case);
        let (report, fix) = (project.run(&["impact"]), project.run(&["impact", "--fix", "--unsafe-fixes", "--diff"]));
        let text = format!("status {}\n{}\n{}{}", report.status, report.stdout, fix.stdout, fix.stderr);
        tfeach_fixtures::assert_snapshot(case.trim_start_matches("tests/"), &text);
    }
}
