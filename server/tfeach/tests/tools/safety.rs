//! The cases of `tests/safety/harm`: each is applied, edited and planned again.

use std::process::Command;

use rayon::prelude::*;

use crate::support::{Output, Project, cases_in, repository};
use crate::terraform;

#[test]
fn no_edit_harms_what_is_applied() {
    cases_in("tests/safety/harm").par_iter().for_each(|case| {
        let project = Project::copy_of(&format!("{case}/tree"));
        let mirror = std::env::var("TF_MIRROR").unwrap();
        project
            .write("../cli.tfrc", format!("provider_installation {{\nfilesystem_mirror {{ path = {mirror:?} }}\n}}\n"));
        let mut steps = Command::new("bash");
        steps.args(["-ec", "git init -q; source \"$0\""]).arg(repository().join(case).join("steps.sh"));
        steps.env("PATH", crate::path_with_tfeach()).env("TF_CLI_CONFIG_FILE", project.path("../cli.tfrc"));
        let output = Output::of(steps.current_dir(&project.root), "");
        let mut totals = output.stdout.lines().filter(|line| line.starts_with("Plan: "));
        assert!(
            output.status == 0 && totals.all(|it| it.contains(" 0 to add, 0 to change, 0 to destroy")),
            "{case}: {output:?}"
        );
    });
}

fn apply(project: &Project) {
    terraform::init(project);
    terraform::run(project, &["apply", "-auto-approve"]);
}

#[test]
fn repeating_a_parent_loses_none_of_its_children() {
    let project = Project::copy_of("tests/faults/single-to-for-each");
    apply(&project);
    project.write(
        "main.tf",
        project.read("main.tf").replace("  byte_length", "  for_each = toset([\"a\", \"b\"])\n  byte_length"),
    );
    project.run(&["check", "--fix", "--unsafe-fixes"]);
    let plan = terraform::attempt(&project, &["plan", "-no-color"]);
    assert!(
        !plan.stdout.contains("will be destroyed") && !plan.stdout.contains("must be replaced"),
        "{}{plan:?}",
        project.read("main.tf")
    );
}

#[test]
fn a_reader_of_a_switched_block_plans_either_way() {
    let project = Project::copy_of("tests/faults/one-passes-null");
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).status, 0);
    terraform::init(&project);
    terraform::run(&project, &["plan", "-var=enabled=true"]);
    project.write("terraform.tfvars", "enabled = false\n");
    terraform::run(&project, &["plan"]);
}

#[test]
fn the_printed_state_moves_keep_every_instance() {
    let code = "variable \"users\" {\n  default = [\"ann\", \"o'neil\"]\n}\n\
                resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  input = var.users[count.index]\n}\n";
    let project = Project::new(&[("main.tf", code)]);
    apply(&project);
    let output = project.run(&["refactor", "count-to-for-each", "main.tf:4", "--state-mv"]);
    let script: Vec<&str> = output.stdout.lines().filter(|it| it.starts_with("terraform ")).collect();
    assert!(script.len() == 2 && !project.read("main.tf").contains("moved"), "{output:?}");
    assert_eq!(Output::of(Command::new("bash").arg("-e").current_dir(&project.root), &script.join("\n")).status, 0);
    terraform::run(&project, &["plan", "-detailed-exitcode"]);
}
