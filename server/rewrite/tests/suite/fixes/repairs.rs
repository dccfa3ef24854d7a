//! The quick fixes: the recorded cases, and variations that those lack.

use tfeach_eval::BlockKind;
use tfeach_fixtures::{Project, case_verdict, cases, fixtures, joined, split_files};

use super::{offers, trials};
use crate::fixes::{fix_all, fully_fixed};

/// Their repair needs data or a decision that only the author has.
const LEFT_TO_THE_AUTHOR: &[&str] = &[
    "dynamic-iterator-outside-content",
    "dynamic-nested-as-inner-loop",
    "dynamic-provisioner",
    "dynamic-without-content",
    // Its recorded repair would lose the instances of a resource, so one that keeps them is preferred.
    "founding-1-lookup-per-nested-value",
    "one-with-several-matches",
    "parallel-lists-one-shorter",
    "parallel-zipmap-lengths",
    "provider-chosen-per-instance",
    "repeated-module-configures-provider",
    "self-reference-previous-instance",
    "tfvars-map-replaced-not-merged",
];

/// Goes on with the first fixes that are never applied in bulk, as a user who accepts them would.
fn with_new_addresses(mut files: tfeach_fixtures::Files) -> tfeach_fixtures::Files {
    loop {
        let project = Project::of_files(&files);
        let first = |it: &tfeach_check::Finding| {
            tfeach_rewrite::fixes(&project.analysis, it, &Default::default()).into_iter().next()
        };
        let Some(fix) = project.problems().iter().find_map(first) else { return files };
        assert!(!fix.keeps_instances(), "`{}` was left out", fix.title);
        files = fix_all(&super::edited(&files, &fix.edits));
    }
}

#[test]
fn broken_cases_get_the_instances_of_their_repair() {
    let repairs = cases(&["fixed"]);
    let mut left = Vec::new();
    for case in cases(&["broken"]) {
        let name = case.name.trim_end_matches("/broken");
        let once = fix_all(&case.files);
        assert!(fix_all(&once) == once, "a second run changes {name}");
        let project = Project::of_files(&with_new_addresses(once));
        let plan = super::plan(&project);
        let managed = plan.blocks.iter().filter(|(address, _)| address.kind() == BlockKind::Managed);
        // Instances that come from a data source cannot be counted without Terraform.
        let count: Option<usize> = managed.map(|(_, block)| block.expansion.count()).sum();
        let repair = repairs.iter().find(|it| it.name == format!("{name}/fixed")).unwrap();
        let wanted = case_verdict(&repair.name)["instances"].as_array().unwrap().len();
        if !project.problems().is_empty() || count.is_some_and(|count| count != wanted) {
            left.push(name.to_string());
        }
    }
    assert_eq!(left, LEFT_TO_THE_AUTHOR);
}

#[test]
fn the_preferred_fixes_leave_no_problem() {
    for fixture in ["repairs", "founding", "templates"].into_iter().flat_map(fixtures) {
        let project = Project::of_files(&with_new_addresses(fix_all(&fixture.files)));
        assert!(project.problems().is_empty(), "{} is left with:\n{}", fixture.name, trials(&project));
    }
}

#[test]
fn line_endings_make_no_difference() {
    for fixture in ["founding", "templates"].into_iter().flat_map(fixtures) {
        let plain = joined(&fully_fixed(&fixture.files));
        let result = fully_fixed(&fixture.files_with("\r\n"));
        assert_eq!(result, split_files(&plain.replace('\n', "\r\n")), "{}", fixture.name);
    }
}

#[test]
fn what_only_the_author_can_decide_gets_no_fix() {
    for fixture in fixtures("unfixable") {
        let project = Project::of_files(&fixture.files);
        assert!(
            !project.problems().is_empty() && offers(&project).is_empty(),
            "{}:\n{}",
            fixture.name,
            trials(&project)
        );
    }
}

#[test]
fn a_fix_that_replaces_a_fallback_needs_review() {
    let grades = |value: &str| {
        let fixture = format!(
            "resource \"terraform_data\" \"a\" {{\n  for_each = {{ x = 1 }}\n}}\noutput \"ids\" {{\n  value = {value}\n}}\n"
        );
        offers(&Project::of_files(&split_files(&fixture))).into_iter().map(|(_, fix)| fix.is_safe()).collect::<Vec<_>>()
    };
    assert_eq!(grades("terraform_data.a[*].id"), [true]);
    assert_eq!(grades("try(terraform_data.a[*].id, [])"), [false]);
}

#[test]
fn values_is_safe_only_where_order_cannot_matter() {
    for (for_each, value, is_safe) in [
        ("toset([\"web\", \"db\"])", "toset(terraform_data.a[*].id)", true),
        ("toset([\"web\", \"db\"])", "terraform_data.a[*].id", false),
        ("{ web = 1, db = 2 }", "zipmap([\"web\", \"db\"], terraform_data.a[*].id)", false),
    ] {
        let fixture = format!(
            "resource \"terraform_data\" \"a\" {{\n  for_each = {for_each}\n}}\noutput \"ids\" {{\n  value = {value}\n}}\n"
        );
        let offers = offers(&Project::of_files(&split_files(&fixture)));
        assert!(
            !offers.is_empty() && offers.iter().any(|(_, fix)| fix.is_safe()) == is_safe,
            "{value} over {for_each}"
        );
    }
}

#[test]
fn a_value_from_a_faulty_splat_gets_no_fix_of_its_own() {
    let fixture = "variable \"names\" {\n  type = set(string)\n}\n\
        resource \"terraform_data\" \"a\" {\n  for_each = var.names\n}\n\
        resource \"terraform_data\" \"b\" {\n  for_each = toset(terraform_data.a[*].id)\n}\n";
    let offers = offers(&Project::of_files(&split_files(fixture)));
    assert_eq!(offers.iter().map(|(finding, _)| finding.rule.name).collect::<Vec<_>>(), ["splat-on-map"]);
}
