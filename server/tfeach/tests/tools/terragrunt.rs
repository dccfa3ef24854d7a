//! An edit to a module that two units have applied, judged by Terragrunt.

use std::process::Command;

use crate::support::{Output, Project};

fn terragrunt(project: &Project, unit: &str, arguments: &[&str]) {
    let mut command = Command::new("terragrunt");
    command.args(arguments).current_dir(project.path(unit)).env("TG_TF_PATH", "terraform");
    let output = Output::of(command.env("TF_VAR_owner", "unseen"), "");
    assert_eq!(output.status, 0, "{unit}: {output:?}");
}

#[test]
fn rekeying_a_source_keeps_the_instances_of_each_unit() {
    let module = "variable \"names\" {\n  type = list(string)\n}\nvariable \"owner\" {}\n\
        resource \"terraform_data\" \"user\" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n\
        resource \"terraform_data\" \"owner\" {\n  input = var.owner\n}\n";
    let shared = "terraform {\n  source = \"../app\"\n}\nremote_state {\n  backend = \"local\"\n  \
        generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\n  \
        config = { path = \"${get_terragrunt_dir()}/../${path_relative_to_include()}.tfstate\" }\n}\n";
    let unit = |names: &str| format!("include {{\n  path = \"../root.hcl\"\n}}\ninputs = {{ names = {names} }}\n");
    let project = Project::new(&[
        ("app/main.tf", module),
        ("root.hcl", shared),
        ("dev/terragrunt.hcl", &unit("[\"ann\"]")),
        ("prod/terragrunt.hcl", &unit("[\"ann\", \"bo\"]")),
    ]);
    ["dev", "prod"].iter().for_each(|unit| terragrunt(&project, unit, &["apply", "-auto-approve"]));
    let output = project.run(&["refactor", "count-to-for-each", "app/main.tf:5"]);
    assert!(project.read("app/main.tf").contains("for_each"), "{output:?}");
    for unit in ["dev", "prod"] {
        let ids = || {
            let state: serde_json::Value = serde_json::from_str(&project.read(&format!("{unit}.tfstate"))).unwrap();
            let instances =
                state["resources"].as_array().unwrap().iter().flat_map(|it| it["instances"].as_array().unwrap());
            instances.map(|it| it["attributes"]["id"].to_string()).collect::<Vec<_>>()
        };
        let before = ids();
        terragrunt(&project, unit, &["apply", "-auto-approve"]);
        assert_eq!(ids(), before);
        assert!(project.read(&format!("{unit}.tfstate")).replace(' ', "").contains("\"index_key\":\"ann\""));
    }
}
