//! Terraform as the judge of a project.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Output, Project};

/// The addresses of the resource instances that Terraform plans, sorted. Providers come only from `TF_MIRROR`.
pub fn planned_instances(project: &Project) -> Value {
    let run = |arguments: &[&str]| {
        let mut command = Command::new("terraform");
        let output = Output::of(command.args(arguments).current_dir(&project.root).env("CHECKPOINT_DISABLE", "1"), "");
        assert_eq!(output.status, 0, "terraform {arguments:?}: {}{}", output.stdout, output.stderr);
        output
    };
    let mirror = std::env::var("TF_MIRROR").unwrap_or_else(|_| ".".into());
    run(&["init", "-no-color", "-backend=false", &format!("-plugin-dir={mirror}")]);
    run(&["plan", "-no-color", "-input=false", "-out=../plan"]);
    let plan = run(&["show", "-json", "../plan"]).json();
    let managed = plan["resource_changes"].as_array().into_iter().flatten().filter(|it| it["mode"] == "managed");
    let mut addresses: Vec<&str> = managed.map(|change| change["address"].as_str().unwrap()).collect();
    addresses.sort_unstable();
    json!(addresses)
}
