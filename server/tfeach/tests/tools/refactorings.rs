//! Terraform applies a case, tfeach refactors it, and Terraform must then have nothing to do.

use rayon::prelude::*;
use serde_json::json;
use tfeach_fixtures::{Fixture, fixtures};

use crate::support::{Project, project_of, refactor};
use crate::terraform;

/// The arguments that choose each environment and its state.
fn environments(case: &Fixture) -> Vec<Vec<String>> {
    let files = case.files.iter().map(|(name, _)| name).filter(|name| name.starts_with("envs/"));
    let chosen: Vec<_> = files.map(|it| vec![format!("-var-file={it}"), format!("-state={it}.tfstate")]).collect();
    let mut chosen = if chosen.is_empty() { vec![Vec::new()] } else { chosen };
    // Only Terraform is given this value.
    chosen.iter_mut().for_each(|it| it.extend(case.setting("unseen").map(|value| format!("-var={value}"))));
    chosen
}

fn run_in(project: &Project, command: &[&str], environment: &[String]) {
    let arguments = command.iter().copied().chain(["-no-color", "-input=false"]);
    terraform::run(project, &arguments.chain(environment.iter().map(String::as_str)).collect::<Vec<_>>());
}

fn assert_nothing_to_do(case: &Fixture, ending: &str) {
    let project = project_of(&case.files_with(ending));
    terraform::init(&project);
    environments(case).iter().for_each(|it| run_in(&project, &["apply", "-auto-approve"], it));
    assert_eq!(refactor(case, &project), Ok(()), "{}", case.name);
    terraform::run(&project, &["fmt", "-check", "-diff", "-recursive"]);
    terraform::init(&project);
    if case.files.iter().any(|(name, _)| name.starts_with("tests/")) {
        terraform::run(&project, &["test", "-no-color"]);
    }
    for environment in environments(case) {
        run_in(&project, &["plan", "-out=../plan"], &environment);
        let plan = terraform::run(&project, &["show", "-json", "../plan"]).json();
        let resources = plan["resource_changes"].as_array().into_iter().flatten().map(|it| &it["change"]);
        let outputs = plan["output_changes"].as_object().filter(|_| case.setting("outputs").is_none());
        for change in resources.chain(outputs.into_iter().flat_map(|it| it.values())) {
            let is_idle = change["actions"] == json!(["no-op"]) && change["importing"].is_null();
            assert!(is_idle, "{} in {environment:?} plans {change:#}", case.name);
        }
    }
}

#[test]
fn no_refactoring_changes_anything_that_is_live() {
    let mut cases = fixtures("refactorings");
    cases.retain(|it| it.setting("refused").is_none());
    for ending in ["\n", "\r\n"] {
        cases.par_iter().for_each(|case| assert_nothing_to_do(case, ending));
    }
}
