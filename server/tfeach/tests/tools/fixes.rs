//! Terraform plans what `check --fix --unsafe-fixes` makes of the broken cases.

use std::collections::BTreeSet;

use serde_json::Value;
use tfeach_fixtures::case_verdict;

use crate::support::{Project, repository};
use crate::terraform::{attempt, init};

const FIX: &[&str] = &["check", "--fix", "--unsafe-fixes"];
/// The share of the cases that must plan, in per cent. A fix that changes addresses is not applied in bulk.
const FLOOR: usize = 80;
/// This case also leaves out a required argument, which Terraform reports only once the block has its `content`.
const SECOND_FAULT: (&str, &str) = ("dynamic-without-content", "Missing required argument");

#[test]
fn broken_cases_plan_once_fixed() {
    let entries = std::fs::read_dir(repository().join("tests/cases")).unwrap().map(|entry| entry.unwrap());
    let broken = entries.filter(|entry| entry.path().join("broken").is_dir());
    let cases: BTreeSet<String> = broken.map(|entry| entry.file_name().into_string().unwrap()).collect();
    let mut faults = Vec::new();
    let left: Vec<&String> = cases.iter().filter(|case| !is_repaired(case, &mut faults)).collect();
    let repaired = cases.len() - left.len();
    println!("{repaired} of {} cases plan with the instances of `fixed`. These do not: {left:#?}", cases.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(repaired * 100 >= cases.len() * FLOOR);
}

fn is_repaired(case: &str, faults: &mut Vec<String>) -> bool {
    let copy = || Project::copy_of(&format!("tests/cases/{case}/broken"));
    let (original, project) = (copy(), copy());
    project.run(FIX);
    let once = files(&project);
    // Its verdict stands.
    if once == files(&original) {
        return false;
    }
    project.run(FIX);
    if files(&project) != once {
        faults.push(format!("{case}: a second run changes it"));
    }
    let misformatted = unformatted(&project).unwrap_or_default();
    if !misformatted.is_empty() && unformatted(&original).is_some_and(|before| !misformatted.is_subset(&before)) {
        faults.push(format!("{case}: {misformatted:?} fail `terraform fmt -check`"));
    }
    init(&project);
    let plan = attempt(&project, &["plan", "-json", "-input=false"]);
    let messages: Vec<Value> = plan.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let known = case_verdict(&format!("{case}/broken"))["errors"].take();
    for error in messages.iter().map(|it| &it["diagnostic"]).filter(|it| it["severity"] == "error") {
        let summary = error["summary"].as_str().unwrap();
        if known.as_array().unwrap().iter().all(|it| it["summary"] != summary) && (case, summary) != SECOND_FAULT {
            faults.push(format!("{case}: a new kind of error: {summary}: {}", error["detail"]));
        }
    }
    let is_instance = |it: &&Value| it["type"] == "planned_change" && it["change"]["action"] != "read";
    let wanted = case_verdict(&format!("{case}/fixed"))["instances"].as_array().unwrap().len();
    plan.status == 0 && messages.iter().filter(is_instance).count() == wanted
}

/// The content of every file, in order of path.
fn files(project: &Project) -> Vec<Vec<u8>> {
    let walk = ignore::WalkBuilder::new(&project.root).standard_filters(false).sort_by_file_path(Ord::cmp).build();
    let paths = walk.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).map(|path| std::fs::read(path).unwrap()).collect()
}

/// Returns nothing if a file does not parse, since that one is neither listed nor passed.
fn unformatted(project: &Project) -> Option<BTreeSet<String>> {
    let output = attempt(project, &["fmt", "-check", "-recursive"]);
    (output.status != 2).then(|| output.stdout.lines().map(String::from).collect())
}
