//! `--write-baseline`, `--baseline`, and the baseline that an editor finds by itself.

use crate::support::{CLEAN, Client, FAULT, FAULTY, Project};

const ANOTHER: &str = "output \"late\" {\n  value = each.key\n}\n";

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let project = Project::new(&[("b/main.tf", FAULTY), ("a/main.tf", FAULTY)]);
    assert_eq!(project.run(&["check", "--write-baseline", "known.txt"]).status, 0);
    let expected =
        format!("tfeach-baseline 1\na/main.tf\t{FAULT}\tlocals.zone\t1\nb/main.tf\t{FAULT}\tlocals.zone\t1\n");
    assert_eq!(project.read("known.txt"), expected);
    project.write("known.txt", expected.replace('\n', "\r\n"));
    project.write("a/main.tf", format!("\n\n{FAULTY}"));
    let output = project.run(&["check", "--baseline", "known.txt"]);
    assert!(output.status == 0 && output.stdout.contains("2 in the baseline"), "{output:?}");
    project.write("a/main.tf", format!("{ANOTHER}{FAULTY}"));
    project.edit("b/main.tf", "each.key", "[each.key, each.key]");
    assert_eq!(project.faulty_files(&["--baseline", "known.txt"]), ["a/main.tf", "b/main.tf"]);
    assert_eq!(project.findings(&[]).len(), 4);
}

#[test]
fn a_baseline_holds_no_value() {
    let variable = "variable \"keys\" {\n  type      = map(number)\n  sensitive = true\n}\n";
    let project = Project::new(&[("main.tf", variable), ("terraform.tfvars", "keys = { hunter1 = \"hunter2\" }\n")]);
    project.run(&["check", "--write-baseline", "known.txt"]);
    assert_eq!(project.read("known.txt"), "tfeach-baseline 1\nterraform.tfvars\tvariable-type\tkeys\t1\n");
}

#[test]
fn another_file_is_neither_read_nor_overwritten() {
    let project = Project::new(&[("main.tf", FAULTY), ("later.txt", "tfeach-baseline 2\n")]);
    project.run(&["check", "--write-baseline", "main.tf"]).assert_refused("not overwritten");
    project.run(&["check", "--baseline", "main.tf"]).assert_refused("not a baseline");
    project.run(&["check", "--baseline", "later.txt"]).assert_refused("another version");
    project.run(&["check", "--baseline", "gone.txt"]).assert_refused("gone.txt");
    assert_eq!(project.read("main.tf"), FAULTY);
    project.write("tfeach.baseline", "<<<<<<< HEAD\n");
    let output = project.run(&["check"]);
    assert!(output.status == 1 && output.stderr.contains("is not used"), "{output:?}");
}

#[test]
fn the_command_and_the_editor_find_a_baseline_by_its_name_or_a_setting() {
    for (name, settings) in [("tfeach.baseline", ""), ("known.txt", "baseline = \"known.txt\"\n")] {
        let project = Project::new(&[("app/main.tf", FAULTY), ("tfeach.toml", settings)]);
        let mut client = Client::start(&project);
        client.open("app/main.tf");
        client.expect("app/main.tf", &[FAULT]);
        project.run(&["check", "--write-baseline", name]);
        client.expect("app/main.tf", &[]);
        assert_eq!(project.run(&["check", "app"]).status, 0);
        client.replace("app/main.tf", "locals", &format!("{ANOTHER}locals"));
        assert_eq!(client.expect("app/main.tf", &[FAULT])[0]["range"]["start"]["line"], 1);
        project.write("app/main.tf", CLEAN);
        project.run(&["check", "--write-baseline", name]);
        client.expect("app/main.tf", &[FAULT, FAULT]);
    }
}

#[cfg(unix)]
#[test]
fn a_baseline_is_not_written_through_a_link() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    std::os::unix::fs::symlink(project.path("../outside"), project.path("tfeach.baseline")).unwrap();
    project.run(&["check", "--write-baseline", "tfeach.baseline"]).assert_refused("is a link");
    assert!(!project.path("../outside").exists());
}
