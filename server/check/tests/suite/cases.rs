//! The recorded cases: tfeach must agree with Terraform's verdict on each.

use serde_json::Value as Json;
use tfeach_check::{Finding, Severity};
use tfeach_eval::BlockKind;
use tfeach_fixtures::{Fixture, Project, case_verdict, cases};
use tfeach_values::show;

/// Fails with every complaint at once.
pub fn assert_each(folders: &[&str], complain: impl Fn(&Fixture, &Project) -> Option<String>) {
    let complaint =
        |case: &Fixture| Some(format!("{}: {}", case.name, complain(case, &Project::of_files(&case.files))?));
    let complaints: Vec<String> = cases(folders).iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{} cases disagree:\n{}", complaints.len(), complaints.join("\n"));
}

#[test]
fn broken_cases_are_reported_where_terraform_fails() {
    assert_each(&["broken"], |case, project| {
        let overlaps = |error: &Json, finding: &Finding| {
            let mut places =
                finding.related.iter().map(|it| it.span).chain([finding.span]).map(|span| project.place(span));
            let line = |key: &str| error[key].as_u64().unwrap() as usize;
            error["file"].is_null()
                || places.any(|(file, first, last)| {
                    error["file"] == file && first <= line("end_line") && line("line") <= last
                })
        };
        let (problems, verdict) = (project.problems(), case_verdict(&case.name));
        let errors = verdict["errors"].as_array().unwrap();
        let is_found = problems.iter().any(|finding| errors.iter().any(|error| overlaps(error, finding)));
        (!is_found).then(|| format!("missed; found:\n{}", project.describe(&problems)))
    });
}

#[test]
fn each_mistake_is_reported_by_the_rule_that_its_case_names() {
    assert_each(&["broken", "silent"], |case, project| {
        let (named, findings) = (case.setting("rule").unwrap_or("no rule"), project.findings());
        let is_found = |rule: &str| findings.iter().any(|it| it.rule.name == rule);
        (!named.split(", ").all(is_found)).then(|| format!("names {named}; found:\n{}", project.describe(&findings)))
    });
}

#[test]
fn cases_that_plan_are_clean() {
    assert_each(&["fixed", "valid"], |_, project| {
        Some(project.describe(&project.problems())).filter(|it| !it.is_empty())
    });
}

#[test]
fn instances_are_those_that_terraform_plans() {
    assert_each(&["fixed", "valid", "silent"], |case, project| {
        let instances = tfeach_ide::instances(&project.analysis, &project.scenario());
        let unexpanded: Vec<_> = instances.unexpanded().into_iter().collect();
        if let Some((address, reason)) = unexpanded.iter().find(|(_, reason)| !reason.contains("data source")) {
            return Some(format!("{address} is not expanded: {reason}"));
        }
        let mut ours: Vec<String> =
            instances.plan.instances(BlockKind::Managed).iter().map(ToString::to_string).collect();
        ours.sort();
        let mut planned: Vec<String> = serde_json::from_value(case_verdict(&case.name)["instances"].clone()).unwrap();
        planned.retain(|address| !unexpanded.iter().any(|(block, _)| address.starts_with(&format!("{block}["))));
        (ours != planned).then(|| format!("{ours:?} is not {planned:?}"))
    });
}

#[test]
fn outputs_are_those_that_terraform_plans() {
    assert_each(&["fixed", "valid", "silent"], |case, project| {
        let (workspace, scenario) = (project.analysis.workspace(), project.scenario());
        let module = workspace.module(scenario.root);
        case_verdict(&case.name)["outputs"].as_object().unwrap().iter().find_map(|(name, planned)| {
            let text = workspace.text(module.outputs[name.as_str()].body.value("value").unwrap().span);
            let value = match project.analysis.evaluate(&scenario, &[&text]).remove(0) {
                Ok(value) => value.unmarked(tfeach_values::Marks::SECRET),
                Err(error) => return Some(format!("output {name} fails: {error}")),
            };
            let from_data =
                value.first_unknown().is_some_and(|it| it.cause.reason == tfeach_values::Reason::DataSource);
            let ours = show::json(&value).map(|json| serde_json::from_str::<Json>(&json).unwrap());
            (ours.as_ref() != Some(planned) && !from_data)
                .then(|| format!("output {name} is {}, not {planned}", show::brief(&value)))
        })
    });
}

#[test]
fn each_module_that_terraform_refuses_has_one_finding() {
    let mut wrong = String::new();
    for (verdict, files) in tfeach_fixtures::loader_cases() {
        let project = Project::of_files(&files);
        let problems = project.problems();
        let expected = verdict.rsplit(' ').next().filter(|it| *it != "plans");
        let cries_wolf = verdict.starts_with("misleads") && problems.iter().any(|it| it.severity == Severity::Error);
        if cries_wolf || !problems.iter().map(|it| it.rule.name).eq(expected) {
            wrong += &format!("=== {verdict}\n{}{}\n", tfeach_fixtures::joined(&files), project.describe(&problems));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
