//! Every finding and fix of every case and fixture, as recorded in `tests/snapshots`.

use std::collections::BTreeMap;

use tfeach_eval::Cancel;
use tfeach_fixtures::{Files, Project, assert_snapshot, cases, differences, fixtures};

use super::{edited, fix_all};

fn report(files: &Files) -> String {
    let project = Project::of_files(files);
    let mut text = String::new();
    let mut first_result = None;
    for finding in project.findings() {
        text += &format!("{:?} {} at {}\n", finding.severity, finding.rule.name, project.range(finding.span));
        text.extend(finding.message.to_string().lines().map(|line| format!("  {line}\n")));
        for fix in tfeach_rewrite::fixes(&project.analysis, &finding, &Cancel::default()) {
            let result = edited(files, &fix.edits);
            text += &format!("\n{}: {}\n", if fix.is_safe() { "safe fix" } else { "fix" }, fix.title);
            text += &differences(files, &result);
            first_result.get_or_insert(result);
        }
        text += "\n";
    }
    let repaired = fix_all(files);
    if repaired != *first_result.as_ref().unwrap_or(files) {
        text += &format!("all preferred fixes:\n{}", differences(files, &repaired));
    }
    text
}

#[test]
fn cases_are_as_recorded() {
    let mut reports = BTreeMap::<String, String>::new();
    for case in cases(&["broken", "silent", "fixed", "valid"]) {
        let (name, variant) = case.name.split_once('/').unwrap();
        *reports.entry(format!("cases/{name}")).or_default() += &format!("=== {variant}\n{}", report(&case.files));
    }
    reports.iter().for_each(|(name, text)| assert_snapshot(name, text));
}

#[test]
fn fixtures_are_as_recorded() {
    for fixture in ["repairs", "unfixable", "founding", "templates"].into_iter().flat_map(fixtures) {
        assert_snapshot(&fixture.name, &report(&fixture.files));
    }
}
