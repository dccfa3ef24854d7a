//! Terragrunt units whose source is remote, with a copy installed and without.

use crate::support::Project;

const MODULE: &str = "variable \"users\" {\n  type    = map(object({ size = number }))\n  default = {}\n}\n\
                      resource \"terraform_data\" \"user\" {\n  for_each = var.users\n}\n";
const SOURCE: &str = "terraform {\n  source = \"tfr:///acme/app/aws?version=1.2.0\"\n}\n";
const USERS: &str = "{ ann = { size = 1 } }";

/// The unit `app` runs the remote module, and has these lines too.
fn project(unit: &str, more: &[(&str, &str)], is_installed: bool) -> Project {
    let project = Project::new(&[&[("app/terragrunt.hcl", &*format!("{SOURCE}{unit}"))], more].concat());
    if is_installed {
        let manifest = r#"{"Modules": [{"Key": "a", "Source": "registry.terraform.io/acme/app/aws", "Version": "1.2.0", "Dir": ".terraform/modules/a"}]}"#;
        project.write("other/main.tf", "");
        project.write("other/.terraform/modules/modules.json", manifest);
        project.write("other/.terraform/modules/a/main.tf", MODULE);
    }
    project.commit();
    project
}

fn with_users(is_installed: bool) -> Project {
    project(&format!("inputs = {{ users = {USERS} }}\n"), &[], is_installed)
}

/// `app` takes these inputs from the unit `net`.
fn with_dependency(inputs: &str, is_installed: bool) -> Project {
    let unit = format!("dependency \"net\" {{\n  config_path = \"../net\"\n}}\ninputs = {inputs}\n");
    let net = format!("locals {{\n  all = {USERS}\n}}\noutput \"users\" {{\n  value = local.all\n}}\n");
    project(&unit, &[("net/terragrunt.hcl", ""), ("net/main.tf", &net)], is_installed)
}

#[track_caller]
fn assert_undecided(project: &Project, reason: &str, may_lose: bool) {
    let report = project.run(&["impact", "--format", "json"]).json();
    let own = &report["environments"][0];
    assert_eq!(own["changes"].as_array().unwrap().len(), 0, "{report}");
    assert!(own["undecided"][0]["reason"].as_str().unwrap().contains(reason), "{report}");
    assert_eq!(project.run(&["impact"]).status, 0);
    assert_eq!(project.run(&["impact", "--fail-on", "destroy"]).status, i32::from(may_lose));
}

#[test]
fn a_repository_with_no_module_of_its_own_is_checked() {
    let project = with_users(false);
    let output = project.run(&["check"]);
    assert!(output.status == 0 && output.stdout.starts_with("Checked 1 Terragrunt unit: no problems."), "{output:?}");
    assert!(project.run(&["environments"]).stdout.contains("app/terragrunt.hcl"));
    assert!(project.run(&["fetch", "--dry-run"]).stdout.contains("acme/app/aws"));
    project.edit("app/terragrunt.hcl", "size = 1", "size = find_in_parent_folders()");
    let output = project.run(&["check"]);
    assert!(output.status == 1 && !output.stdout.contains("It is given"), "{output:?}");
}

#[test]
fn a_wrong_input_is_shown_where_it_is_written() {
    let project = with_users(true);
    project.edit("app/terragrunt.hcl", "size = 1", "size = \"big\"");
    let findings = project.run(&["check", "app", "--format", "json"]).json();
    assert_eq!((&findings[0]["rule"], &findings[0]["line"]), (&"variable-type".into(), &4.into()), "{findings}");
}

#[test]
fn an_edit_is_undecided_where_either_side_has_no_module() {
    let project = with_users(false);
    project.edit("app/terragrunt.hcl", "ann", "amy");
    assert_undecided(&project, "its module is not installed", true);

    let project = with_users(true);
    project.edit("app/terragrunt.hcl", "1.2.0", "2.0.0");
    assert_undecided(&project, "its module is not installed", true);
    project.commit();
    project.edit("app/terragrunt.hcl", "2.0.0", "1.2.0");
    assert_undecided(&project, "of the base is not installed", true);

    let project = with_users(false);
    project.write("added/terragrunt.hcl", SOURCE);
    assert_undecided(&project, "its module is not installed", false);

    let project = with_dependency("dependency.net.outputs", false);
    project.edit("net/main.tf", "ann", "amy");
    assert_undecided(&project, "its module is not installed", true);
}

#[test]
fn a_rename_that_reaches_a_remote_module_through_an_output_is_refused() {
    for (is_installed, reason) in [(true, "would be lost"), (false, "its module is not installed")] {
        let project = with_dependency("dependency.net.outputs", is_installed);
        for place in ["net/main.tf:2:11", "net/main.tf:4:9"] {
            let output = project.run(&["rename", place, "other"]);
            assert!(output.status == 1 && output.stderr.contains(reason), "{place}: {output:?}");
        }
        assert_eq!(project.run(&["rename", "net/main.tf:2:3", "other"]).status, 0);
    }
}

#[test]
fn an_output_is_renamed_in_the_unit_that_reads_it() {
    for is_installed in [true, false] {
        let project = with_dependency("{ users = dependency.net.outputs.users }", is_installed);
        assert_eq!(project.run(&["rename", "net/main.tf:4:9", "staff"]).status, 0);
        assert!(project.read("app/terragrunt.hcl").contains("{ users = dependency.net.outputs.staff }"));
    }
}

#[test]
fn a_file_that_a_unit_with_no_module_shares_keeps_its_names() {
    let include = "include \"all\" {\n  path = \"../all.hcl\"\n}\n";
    let local = format!("terraform {{\n  source = \"../module\"\n}}\n{include}");
    let passing = "terraform {\n  extra_arguments \"a\" {\n    commands           = [\"plan\", \"apply\"]\n    \
                   required_var_files = [\"${get_terragrunt_dir()}/../all.tfvars\"]\n  }\n}\n";
    for (shared, values) in
        [(format!("inputs = {{ users = {USERS} }}\n"), String::new()), (passing.into(), format!("users = {USERS}\n"))]
    {
        let files = [
            ("all.hcl", &*shared),
            ("all.tfvars", &values),
            ("dev/terragrunt.hcl", &local),
            ("module/main.tf", MODULE),
        ];
        let project = project(include, &files, false);
        for place in ["module/main.tf:1:11", "module/main.tf:2:26"] {
            let output = project.run(&["rename", place, "other"]);
            assert!(output.status == 1 && output.stderr.contains("`app` may be given other inputs"), "{output:?}");
        }
    }
}

#[test]
fn the_values_of_a_stacks_remote_unit_are_checked_and_kept() {
    let unit = |name: &str, source: &str| {
        format!("unit \"{name}\" {{\n  source = \"{source}\"\n  path   = \"{name}\"\n  values = local.all\n}}\n")
    };
    let locals = "locals {\n  all = { users = yamldecode(file(\"users.yaml\")) }\n}\n";
    let remote = unit("b", "git::https://example.invalid/units//b");
    let project = Project::new(&[
        ("module/main.tf", &MODULE.replace("  default = {}\n", "")),
        (
            "unit/terragrunt.hcl",
            "terraform {\n  source = \"${get_repo_root()}/module\"\n}\ninputs = { users = values.users }\n",
        ),
        ("live/terragrunt.stack.hcl", &format!("{locals}{}{remote}", unit("a", "../unit"))),
        ("live/users.yaml", "ann:\n  size: 1\n"),
    ]);
    project.commit();
    assert!(project.run(&["check", "--hints"]).stdout.starts_with("Checked 1 module: no problems."));
    let output = project.run(&["rename", "module/main.tf:2:26", "other"]);
    assert!(output.status == 1 && output.stderr.contains("/b` may be given other inputs"), "{output:?}");
    project.write("live/terragrunt.stack.hcl", format!("{locals}{}", remote.replacen("unit", "stack", 1)));
    project.commit();
    project.edit("live/users.yaml", "ann", "amy");
    assert_undecided(&project, "cannot be followed", true);
    project.edit("live/terragrunt.stack.hcl", "local.all", "local.al");
    assert!(project.run(&["check", "live"]).stdout.contains("has no attribute `al`"));
}

#[test]
fn a_unit_whose_include_is_missing_is_compared_by_its_own_files() {
    let unit = "include \"all\" {\n  path = \"../absent.hcl\"\n}\n";
    let project = Project::new(&[("app/terragrunt.hcl", unit), ("app/main.tf", "resource \"random_pet\" \"a\" {}\n")]);
    project.commit();
    project.edit("app/main.tf", "\"a\"", "\"b\"");
    let output = project.run(&["impact"]);
    assert!(output.status == 1 && output.stdout.contains("1 is destroyed"), "{output:?}");
}
