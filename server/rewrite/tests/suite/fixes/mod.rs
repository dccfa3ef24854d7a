//! Tests of the fixes, and what they share. Whenever a fix is applied here, it must settle and break nothing.

mod bystanders;
mod editing;
mod engine;
mod founding;
mod instances;
mod repairs;
mod snapshots;
mod templates;
mod types;

use tfeach_check::Finding;
use tfeach_check::rules::example::Example;
use tfeach_eval::Cancel;
use tfeach_eval::paths::id_of;
use tfeach_fixtures::{Files, Project, cases, joined, root, split_files};
use tfeach_rewrite::edit::{self, Edit};
use tfeach_rewrite::{Fix, FixLevel, fixes};

/// Applies the first fix with this title, and compares the result. `expected` need only have the files that change.
/// The same must hold with CRLF line endings.
#[track_caller]
pub fn assert_fix(fixture: &str, title: &str, expected: &str) {
    for ending in ["\n", "\r\n"] {
        let files = split_files(&fixture.replace('\n', ending));
        let mut wanted = files.clone();
        for (name, text) in split_files(&expected.replace('\n', ending)) {
            wanted.iter_mut().find(|file| file.0 == name).expect("the fixture has no such file").1 = text;
        }
        let result = fixed(&files, title);
        assert!(result == wanted, "with {ending:?}, `{title}` gives:\n{}", joined(&result));
    }
}

/// The fixture must have a finding, and this fixer must offer nothing for any of its findings.
#[track_caller]
pub fn assert_no_fix(fixture: &str, fixer: &str) {
    assert_no_fix_where(fixture, fixer, |_| true);
}

/// The same for only some of the fixer's offers.
#[track_caller]
pub fn assert_no_fix_where(fixture: &str, fixer: &str, is_meant: impl Fn(&Fix) -> bool) {
    assert!(fixes::all().iter().any(|it| it.name() == fixer), "there is no fixer `{fixer}`");
    let files = split_files(fixture);
    let project = Project::of_files(&files);
    assert!(!project.findings().is_empty(), "the fixture has no finding");
    if let Some((_, fix)) = offers(&project).into_iter().find(|(_, fix)| fix.fixer == Some(fixer) && is_meant(fix)) {
        panic!("`{}` is offered, and gives:\n{}", fix.title, joined(&edited(&files, &fix.edits)));
    }
}

/// The files after `check --fix --unsafe-fixes`.
pub fn fix_all(files: &Files) -> Files {
    edited(
        files,
        &tfeach_rewrite::fix_all(&Project::of_files(files).analysis, None, FixLevel::Preferred, &Cancel::default())
            .edits,
    )
}

/// Every fix of every finding, in order.
pub fn offers(project: &Project) -> Vec<(Finding, Fix)> {
    let of_finding = |finding: Finding| {
        let fixes = tfeach_rewrite::fixes(&project.analysis, &finding, &Cancel::default());
        fixes.into_iter().map(move |fix| (finding.clone(), fix))
    };
    project.findings().into_iter().flat_map(of_finding).collect()
}

/// The files after the first fix with this title.
#[track_caller]
pub fn fixed(files: &Files, title: &str) -> Files {
    let project = Project::of_files(files);
    match offers(&project).into_iter().find(|(_, fix)| fix.title == title) {
        Some((finding, fix)) => applied(files, &finding, &fix),
        None => panic!("`{title}` is not offered:\n{}", trials(&project)),
    }
}

/// The files after preferred fixes, one at a time, until there are none.
#[track_caller]
pub fn fully_fixed(files: &Files) -> Files {
    let mut files = files.clone();
    for _ in 0..50 {
        let Some((finding, fix)) = offers(&Project::of_files(&files)).into_iter().next() else { return files };
        files = applied(&files, &finding, &fix);
    }
    panic!("the fixes never settle:\n{}", joined(&files));
}

/// Applies a fix to the text, and checks it in a project that shares nothing with the one that verified it.
#[track_caller]
pub fn applied(files: &Files, finding: &Finding, fix: &Fix) -> Files {
    let result = edited(files, &fix.edits);
    let shown = format!("`{}` gives:\n{}", fix.title, joined(&result));
    assert!(result != *files, "nothing changes: {shown}");
    for ((name, old), (_, new)) in files.iter().zip(&result) {
        let is_native = name.ends_with(".tf") || name.ends_with(".tfvars");
        assert!(
            !is_native
                || tfeach_syntax::format::formatted(old) != *old
                || tfeach_syntax::format::formatted(new) == *new,
            "unformatted: {shown}"
        );
    }
    let (before, after) = (Project::of_files(files), Project::of_files(&result));
    let count = |project: &Project, is_counted: &dyn Fn(&Finding) -> bool| {
        project.findings().iter().filter(|it| is_counted(it)).count()
    };
    let is_same = |it: &Finding| it.rule.name == finding.rule.name && it.title() == finding.title();
    let is_syntax = |it: &Finding| it.rule.name == "syntax-error";
    let left = after.describe(&after.findings());
    assert!(count(&after, &is_same) < count(&before, &is_same), "the finding stays: {shown}\n{left}");
    assert!(count(&after, &is_syntax) <= count(&before, &is_syntax), "the syntax breaks: {shown}\n{left}");
    result
}

/// Fails unless the edits are in order and apart.
pub fn edited(files: &Files, edits: &[Edit]) -> Files {
    let edit_file = |(name, text): &(String, String)| {
        let own = edits.iter().filter(|edit| edit.span.file == id_of(&root().join(name)));
        (name.clone(), edit::apply(text, own).expect("the edits overlap"))
    };
    files.iter().map(edit_file).collect()
}

/// Each finding, with what became of each of its candidates.
pub fn trials(project: &Project) -> String {
    let mut report = String::new();
    for finding in project.findings() {
        report += &project.describe(std::slice::from_ref(&finding));
        for (title, verdict) in tfeach_rewrite::trials(&project.analysis, &finding, &Cancel::default()) {
            report += &format!("  * {title}: {}\n", verdict.map_or_else(|it| it.to_string(), |_| "works".into()));
        }
    }
    report
}

#[test]
fn each_fix_makes_its_own_example() {
    for fixer in fixes::all() {
        let page = fixer.explanation();
        let examples = Example::all(&page);
        assert!(!examples.is_empty(), "{} needs an example", fixer.name());
        for example in examples {
            let (files, wanted) = (split_files(&example.before), split_files(&example.after));
            let project = Project::of_files(&files);
            let results: Vec<Files> = offers(&project).iter().map(|(it, fix)| applied(&files, it, fix)).collect();
            let shown: String = results.iter().map(joined).collect();
            assert!(results.contains(&wanted), "{} gives:\n{shown}\n{}", fixer.name(), trials(&project));
            let result = Project::of_files(&wanted);
            assert!(result.problems().is_empty(), "{} leaves:\n{}", fixer.name(), result.describe(&result.problems()));
        }
    }
}

#[test]
fn every_fix_of_a_recorded_case_settles() {
    for case in cases(&["broken", "silent"]) {
        for (finding, fix) in offers(&Project::of_files(&case.files)) {
            fully_fixed(&applied(&case.files, &finding, &fix));
        }
    }
}

fn plan(project: &Project) -> tfeach_plan::Plan {
    let scenario = std::sync::Arc::new(project.scenario());
    tfeach_plan::Plan::of(project.analysis.workspace(), &scenario, tfeach_plan::Detail::Keys, &Cancel::default())
}
