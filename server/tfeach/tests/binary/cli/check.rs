use std::process::Stdio;

use serde_json::json;

use crate::support::{CLEAN, FAULT, FAULTY, NEEDS_WEB, Output, Project, WRAP_IN_OBJECT};

#[test]
fn clean_code_exits_with_0() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let output = project.run(&["check"]);
    assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, "Checked 1 module: no problems.\n", ""));
    assert_eq!(project.run(&["check", "--format", "json"]).stdout, "[]\n");
}

#[test]
fn json_counts_characters_from_1_and_leaves_out_a_byte_order_mark() {
    let project = Project::new(&[("app/main.tf", "\u{feff}locals { a = [\"é😀\", each.key] }\r\n")]);
    let mut finding = project.findings(&[]).remove(0);
    for worded in ["message", "related", "fixes"] {
        assert!(finding.as_object_mut().unwrap().remove(worded).is_some());
    }
    let expected = json!({ "rule": FAULT, "severity": "error", "file": "app/main.tf",
                           "line": 1, "column": 21, "end_line": 1, "end_column": 29 });
    assert_eq!(finding, expected);
}

#[test]
fn related_places_and_fixes_are_listed() {
    let project = WRAP_IN_OBJECT.broken();
    let finding = project.findings(&[]).remove(0);
    let declaration = &finding["related"][0];
    assert_eq!((&declaration["file"], &declaration["line"]), (&json!("modules/cluster/variables.tf"), &json!(2)));
    assert_eq!(finding["fixes"][0]["title"], WRAP_IN_OBJECT.title);
    assert!(finding["fixes"][0]["safe"].is_boolean());
    let text = project.run(&["check"]).stdout;
    for part in ["--> main.tf:7:3", "cluster = var.cluster", "variables.tf:2:10", WRAP_IN_OBJECT.title] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
    assert!(text.ends_with("Checked 2 modules: 1 error.\n"), "{text}");
}

#[test]
fn warnings_fail_unless_only_errors_are_to() {
    let project = Project::new(&[("main.tf", NEEDS_WEB), ("envs/prod.tfvars", "sizes = { db = 1 }\n")]);
    assert_eq!(project.findings(&[])[0]["severity"], "warning");
    assert_eq!(project.run(&["check"]).status, 1);
    assert_eq!(project.run(&["check", "--fail-on", "error"]).status, 0);
    project.write("other.tf", FAULTY);
    assert_eq!(project.run(&["check", "--fail-on", "error"]).status, 1);
}

#[test]
fn hints_are_hidden_unless_asked_for_and_never_fail() {
    let project = Project::new(&[("main.tf", FAULTY), ("tfeach.toml", &format!("[rules]\n{FAULT} = \"hint\"\n"))]);
    assert!(project.findings(&[]).is_empty());
    assert_eq!(project.run(&["check"]).stdout, "Checked 1 module: no problems. Add --hints to see 1 hint.\n");
    assert_eq!(project.findings(&["--hints"])[0]["severity"], "hint");
    assert_eq!(project.run(&["check", "--hints"]).status, 0);
}

#[test]
fn paths_choose_what_is_checked() {
    let call = "module \"b\" {\n  source = \"../b\"\n}\n";
    let project = Project::new(&[("a/main.tf", call), ("b/main.tf", FAULTY), ("c/main.tf", FAULTY)]);
    assert_eq!(project.faulty_files(&["a"]), ["b/main.tf"]);
    assert_eq!(project.faulty_files(&["c/main.tf"]), ["c/main.tf"]);
    assert_eq!(project.faulty_files(&["c", "b/main.tf", "a", "b"]), ["b/main.tf", "c/main.tf"]);
}

#[test]
fn a_file_is_checked_through_its_users() {
    let call = "module \"m\" {\n  source = \"../m\"\n  sizes = {}\n}\n";
    let project = Project::new(&[(".git/HEAD", ""), ("live/main.tf", call), ("m/main.tf", NEEDS_WEB)]);
    let output = Output::of(project.command(&["check", "main.tf"]).current_dir(project.path("m")), "");
    assert_eq!(output.status, 1, "{output:?}");
}

#[test]
fn ignored_folders_are_skipped_unless_named() {
    let skipped = ["built/a", ".terraform/modules/a", ".terragrunt-cache/a", "node_modules/a", ".hidden", "target"];
    let project = Project::new(&[(".gitignore", "built/**\nout*\n!outer\n"), ("target/CACHEDIR.TAG", "")]);
    for folder in skipped.iter().chain(&["outer", "app/out", "app/kept"]) {
        project.write(&format!("{folder}/main.tf"), FAULTY);
    }
    assert_eq!(project.faulty_files(&[]), ["app/kept/main.tf", "outer/main.tf"]);
    assert_eq!(project.faulty_files(&["app"]), ["app/kept/main.tf"]);
    assert_eq!(project.faulty_files(&["built/a"]), ["built/a/main.tf"]);
    assert_eq!(project.faulty_files(&[".hidden/main.tf"]), [".hidden/main.tf"]);
}

#[test]
fn an_ignored_values_file_still_loads() {
    let project = Project::new(&[(".gitignore", "*.tfvars"), ("main.tf", NEEDS_WEB), ("terraform.tfvars", "sizes={}")]);
    assert_eq!(project.run(&["check"]).status, 1);
}

#[test]
fn a_bad_path_and_an_empty_folder_are_refused() {
    let project = Project::new(&[]);
    project.run(&["check", "absent"]).assert_refused("cannot open `absent`");
    let output = project.run(&["check"]);
    assert_eq!((output.status, &*output.stderr), (2, "error: found no Terraform configuration to check\n"));
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let is_coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Output::of(project.command(&["check"]).envs(variables), "").stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_leaves_the_status_as_it_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new(&[("main.tf", FAULTY)]);
    let output = project.command(&["check"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn findings_at_the_edges_of_a_file_are_shown() {
    for text in ["locals {", "locals {\r\n  a = \r\n", "\u{feff}}", "a = <<X\n", "locals {\r a = \"é\r"] {
        let output = Project::new(&[("main.tf", text)]).run(&["check"]);
        assert!(output.status == 1 && output.stdout.contains("main.tf:"), "{text:?}: {output:?}");
    }
}

#[test]
fn the_example_has_the_problems_that_it_describes() {
    let findings = Project::copy_of("tests/examples").findings(&[]);
    let rules: Vec<&str> = findings.iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    assert_eq!(rules, ["missing-instance-key", "template-name-not-passed", "single-object-for-map"]);
}
