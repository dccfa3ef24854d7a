//! Opening a stranger's repository is safe.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{CLEAN, FAULTY, Output, Project};

#[test]
fn nothing_outside_the_workspace_is_read() {
    let project = Project::new(&[("main.tf", CLEAN), ("in.txt", "in"), ("../out/a.txt", ""), ("../out/a.tf", FAULTY)]);
    symlink("in.txt", project.path("inward")).unwrap();
    symlink("../out", project.path("outward")).unwrap();
    symlink("../out/a.tf", project.path("linked.tf")).unwrap();
    let eval = |expression: &str| project.run(&["eval", "--format", "json", expression]).json();
    assert_eq!(eval(r#"file("inward")"#)["value"], "in");
    for outside in [r#"file("../out/a.txt")"#, r#"file("outward/a.txt")"#, r#"fileexists("../absent")"#] {
        assert_eq!(eval(outside)["unknown"], "unseen", "{outside}");
    }
    assert_eq!(eval(r#"fileset("outward", "*")"#)["unknown"], "unseen");
    assert!(!project.run(&["check"]).stdout.contains("each.key"));
}

#[test]
fn the_git_repository_is_the_workspace() {
    let project = Project::new(&[("../shared.txt", "shared"), ("../.git/HEAD", "")]);
    assert_eq!(project.run(&["eval", r#"file("../shared.txt")"#]).stdout, "\"shared\"\n");
}

#[test]
fn pipes_loops_and_huge_files_hold_nothing_up() {
    let reads = "locals {\n  a = [file(\"pipe.tf\"), file(\"loop.tf\"), file(\"huge\")]\n}\n";
    let project = Project::new(&[("odd/main.tf", reads), ("plain/main.tf", FAULTY)]);
    let pipes = ["odd/pipe.tf", "odd/terraform.tfvars", ".gitignore"];
    assert_eq!(Output::of(Command::new("mkfifo").args(pipes).current_dir(&project.root), "").status, 0);
    symlink("loop.tf", project.path("odd/loop.tf")).unwrap();
    symlink("..", project.path("odd/up")).unwrap();
    std::fs::File::create(project.path("odd/huge")).unwrap().set_len(tfeach_eval::MAX_FILE_BYTES + 1).unwrap();
    assert!(project.faulty_files(&[]).contains(&"plain/main.tf".into()));
    project.run(&["check", "odd/pipe.tf"]).assert_refused("neither a regular file nor a directory");
    project.run(&["check", "--var-file", "odd/pipe.tf"]).assert_refused("not a regular file");
    project.run(&["check", "--var-file", "odd/huge"]).assert_refused("larger than 32 MiB");
}

#[test]
fn a_line_with_a_secret_is_not_shown() {
    let variable = "variable \"keys\" {\n  type      = map(number)\n  sensitive = true\n}\n";
    let project = Project::new(&[("main.tf", variable), ("terraform.tfvars", "keys = { db = \"hunter2\" }\n")]);
    for format in ["text", "json"] {
        let output = project.run(&["check", "--format", format]);
        assert!(output.stdout.contains("terraform.tfvars") && !output.stdout.contains("hunter2"), "{output:?}");
    }
    assert!(!project.run(&["check", "--var", "hunter2"]).stderr.contains("hunter2"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = Project::new(&[("a\u{1b}[2J\u{9b}.tf", "locals {\n  a = each.key # \u{1b}[2J\u{9b}\u{7}\n}\n")]);
    for format in ["text", "json"] {
        let output = project.run(&["check", "--format", format]);
        assert!(output.status == 1 && !output.stdout.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    }
}
