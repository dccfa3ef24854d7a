//! Edits to a module that Terragrunt units run.

use crate::support::{Output, Project};

const MODULE: &str = "variable \"names\" {\n  type = list(string)\n}\n\
    resource \"terraform_data\" \"user\" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n\
    output \"names\" {\n  value = var.names\n}\n";
const SOURCE: &str = "terraform {\n  source = \"../app\"\n}\n";

/// Rekeys the module of `dev`, which has two names, and of one more unit.
fn rekey_with(unit: &str, more: &[(&str, &str)]) -> (Project, Output) {
    let dev = format!("{SOURCE}inputs = {{ names = [\"a\", \"b\"] }}\n");
    let files = [("app/main.tf", MODULE), ("dev/terragrunt.hcl", &dev), ("prod/terragrunt.hcl", unit)];
    let project = Project::new(&[&files, more].concat());
    let output = project.run(&["refactor", "count-to-for-each", "app/main.tf:4"]);
    (project, output)
}

#[track_caller]
fn assert_refused(unit: &str, more: &[(&str, &str)], reason: &str) {
    let (project, output) = rekey_with(unit, more);
    assert!(output.status != 0 && output.stderr.contains(reason), "{unit}: {output:?}");
    assert_eq!(project.read("app/main.tf"), MODULE);
}

#[test]
fn the_moves_cover_every_unit() {
    let (project, output) = rekey_with(&format!("{SOURCE}inputs = {{ names = [\"a\", \"b\", \"c\"] }}"), &[]);
    assert_eq!(project.read("app/main.tf").matches("moved {").count(), 3, "{output:?}");
}

#[test]
fn units_that_need_other_moves_refuse_them() {
    for rest in ["", "exclude {\n  if = true\n  no_run = true\n  actions = [\"all\"]\n}\n"] {
        assert_refused(&format!("{SOURCE}{rest}inputs = {{ names = [\"b\", \"a\"] }}"), &[], "prod");
    }
}

#[test]
fn what_is_assumed_or_unseen_refuses_a_move() {
    for (rest, reason) in [
        ("inputs = { names = [get_env(\"FIRST\", \"a\")] }", "get_env"),
        ("inputs = jsondecode(run_cmd(\"./inputs.sh\"))", "var.names"),
        ("dependency \"dev\" {\n  config_path = \"../dev\"\n}\ninputs = dependency.dev.outputs", "dependencies"),
        ("include {\n  path = \"../absent.hcl\"\n}\ninputs = { names = [\"a\"] }", "prod/terragrunt.hcl"),
        ("inputs = { names = values.names }", "var.names"),
    ] {
        assert_refused(&format!("{SOURCE}{rest}"), &[], reason);
    }
}

#[test]
fn a_unit_whose_module_is_not_known_refuses_a_move() {
    for (source, reason) in
        [("run_cmd(\"./source.sh\")", "prod/terragrunt.hcl"), ("\"git::https://example.com/x.git//app\"", "var.names")]
    {
        assert_refused(&format!("terraform {{\n  source = {source}\n}}\n"), &[], reason);
    }
}

#[test]
fn a_units_own_or_generated_reader_refuses_a_move() {
    let (unit, reader) = (format!("{SOURCE}inputs = {{ names = [\"a\"] }}\n"), "locals { a = terraform_data.user[0] }");
    assert_refused(&unit, &[("prod/more.tf", reader)], "prod/more.tf");
    let generating = format!("{unit}generate \"a\" {{\n  path = \"a.tf\"\n  contents = \"{reader}\"\n}}\n");
    assert_refused(&generating, &[], "prod/terragrunt.hcl");
}

#[test]
fn a_remote_source_is_run_from_an_installed_copy() {
    let manifest = r#"{"Modules": [{"Key": "a", "Source": "registry.terraform.io/acme/app/aws", "Version": "1.2.0", "Dir": ".terraform/modules/a"}]}"#;
    let unit = "terraform {\n  source = \"tfr:///acme/app/aws?version=1.2.0\"\n}\ninputs = { names = [\"a\"] }\n";
    let project = Project::new(&[("prod/terragrunt.hcl", unit), ("other/main.tf", "")]);
    project.run(&["instances", "prod"]).assert_refused("tfeach fetch");
    project.write("other/.terraform/modules/modules.json", manifest);
    project.write("other/.terraform/modules/a/main.tf", MODULE);
    assert_eq!(project.instances(&["prod"]), ["terraform_data.user[0]"]);
}
