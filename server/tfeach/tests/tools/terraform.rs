//! Terraform as the judge of a project.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Output, Project};

pub fn attempt(project: &Project, arguments: &[&str]) -> Output {
    let mut command = Command::new("terraform");
    Output::of(command.args(arguments).current_dir(&project.root).env("CHECKPOINT_DISABLE", "1"), "")
}

/// Fails unless Terraform succeeds.
pub fn run(project: &Project, arguments: &[&str]) -> Output {
    let output = attempt(project, arguments);
    assert_eq!(output.status, 0, "terraform {arguments:?}: {}{}", output.stdout, output.stderr);
    output
}

/// Providers come only from `TF_MIRROR`.
pub fn init(project: &Project) {
    let mirror = std::env::var("TF_MIRROR").unwrap_or_else(|_| ".".into());
    run(project, &["init", "-no-color", "-backend=false", &format!("-plugin-dir={mirror}")]);
}

/// The addresses of the resource instances that Terraform plans, sorted.
pub fn planned_instances(project: &Project) -> Value {
    init(project);
    run(project, &["plan", "-no-color", "-input=false", "-out=../plan"]);
    let plan = run(project, &["show", "-json", "../plan"]).json();
    let managed = plan["resource_changes"].as_array().into_iter().flatten().filter(|it| it["mode"] == "managed");
    let mut addresses: Vec<&str> = managed.map(|change| change["address"].as_str().unwrap()).collect();
    addresses.sort_unstable();
    json!(addresses)
}
