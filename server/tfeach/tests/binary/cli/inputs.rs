use crate::support::{NEEDS_WEB, Output, Project};

fn project() -> Project {
    Project::new(&[
        ("main.tf", "variable \"region\" {\n  default = \"default\"\n}\n"),
        ("envs/dev.tfvars", "region = \"dev\"\n"),
        ("envs/prod.tfvars.json", "{\"region\": \"prod\"}\n"),
        ("../outside.tfvars", "region = \"outside\"\n"),
    ])
}

fn region(project: &Project, flags: &[&str]) -> String {
    let mut command = project.command(&[&["eval", "var.region"], flags].concat());
    Output::of(command.env("TF_VAR_region", "ambient"), "").stdout.trim().trim_matches('"').into()
}

#[test]
fn the_last_input_wins() {
    let project = project();
    assert_eq!(region(&project, &[]), "ambient");
    assert_eq!(region(&project, &["--var", "region=a=b", "--var-file", "envs/dev.tfvars"]), "dev");
    assert_eq!(region(&project, &["--var-file", "envs/dev.tfvars", "--var", "region=a=b"]), "a=b");
    assert_eq!(region(&project, &["--env", "prod"]), "prod");
    project.write("terraform.tfvars", "region = \"auto\"\n");
    assert_eq!(region(&project, &[]), "auto");
}

#[test]
fn a_named_values_file_may_be_anywhere() {
    assert_eq!(region(&project(), &["--var-file", "../outside.tfvars"]), "outside");
}

#[test]
fn the_workspace_comes_from_the_environment() {
    let output = Output::of(project().command(&["eval", "terraform.workspace"]).env("TF_WORKSPACE", "blue"), "");
    assert_eq!(output.stdout, "\"blue\"\n");
}

#[test]
fn check_takes_inputs_too() {
    let project = Project::new(&[("main.tf", NEEDS_WEB), ("a.tfvars", "sizes={web=1}"), ("b.tfvars", "sizes={}")]);
    let status = |flags: &[&str]| project.run(&[&["check"], flags].concat()).status;
    assert_eq!([status(&["--env", "a"]), status(&["--env", "b"])], [0, 1]);
    assert_eq!([status(&["--var-file", "a.tfvars"]), status(&["--var-file", "b.tfvars"])], [0, 1]);
    assert_eq!([status(&["--var", "sizes={web=1}"]), status(&["--var", "sizes={}"])], [0, 1]);
}

#[test]
fn bad_inputs_are_refused_by_every_command() {
    let project = project();
    project.write("typed.tf", NEEDS_WEB);
    project.write("../broken.tfvars", "\nregion = \n");
    project.write("../reference.tfvars", "region = var.other\n");
    project.write("../latin.tfvars", b"region = \"\xe9\"\n");
    let refusals = [
        (["--env", "stage"], "no environment `stage`; choose from: dev, prod"),
        (["--var", "region"], "NAME=VALUE"),
        (["--var", "regoin=a"], "did you mean `region`?"),
        (["--var", "sizes={a="], "`--var sizes` must be a constant"),
        (["--var-file", "absent.tfvars"], "cannot open `absent.tfvars`"),
        (["--var-file", "envs"], "it is a directory"),
        (["--var-file", "../broken.tfvars"], "../broken.tfvars:2:"),
        (["--var-file", "../reference.tfvars"], "no references"),
        (["--var-file", "../latin.tfvars"], "not UTF-8"),
    ];
    for command in ["check", "instances", "eval"] {
        for ([flag, value], reason) in refusals {
            project.run(&[command, flag, value]).assert_refused(reason);
        }
    }
}
