//! No path or link leads out of the workspace, to read or to write.

use std::os::unix::fs::symlink;

use crate::support::{CLEAN, Client, FAULTY, NEEDS_WEB, Project};

const OUTSIDE: &[(&str, &str)] = &[
    ("../out/main.tf", NEEDS_WEB),
    ("../out/faulty.tf", FAULTY),
    ("../out/page.tftpl", "${absent}"),
    ("../out/sizes.tfvars", "sizes = {}\n"),
    ("../out/tfeach.toml", "not = [toml"),
];

fn beside_outside(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[OUTSIDE, files].concat());
    symlink("../out", project.path("link")).unwrap();
    project
}

#[test]
fn file_functions_see_nothing_there() {
    let project = beside_outside(&[("main.tf", CLEAN)]);
    let absolute = project.path("../out");
    for folder in ["../out", "link", absolute.to_str().unwrap(), "absent/../../out", "~"] {
        let reads = ["file", "filebase64", "fileexists", "filemd5", "filesha256", "filebase64sha512"];
        let calls = reads.map(|function| format!("{function}(\"{folder}/page.tftpl\")"));
        let more = [format!("templatefile(\"{folder}/page.tftpl\", {{}})"), format!("fileset(\"{folder}\", \"**\")")];
        for call in calls.iter().chain(&more) {
            assert_eq!(project.run(&["eval", "--format", "json", call]).json()["unknown"], "unseen", "{call}");
        }
    }
    for pattern in ["../out/*", "link/*", "**"] {
        let output = project.run(&["eval", &format!("fileset(\".\", \"{pattern}\")")]);
        assert!(!output.stdout.contains("page.tftpl"), "{pattern}: {output:?}");
    }
}

#[test]
fn modules_there_are_not_loaded() {
    let call =
        |name: &str, source: &str| format!("module \"{name}\" {{\n  source = \"{source}\"\n  sizes = {{}}\n}}\n");
    let calls = [call("up", "../out"), call("linked", "./link"), call("a", "acme/a/aws"), call("b", "acme/b/aws")];
    let project = beside_outside(&[("main.tf", &calls.concat())]);
    let installed = serde_json::json!({ "Modules": [
        { "Key": "a", "Source": "acme/a/aws", "Dir": "../out" },
        { "Key": "b", "Source": "acme/b/aws", "Dir": project.path("../out") },
    ] });
    project.write(".terraform/modules/modules.json", installed.to_string());
    assert_eq!(project.faulty_files(&[]), Vec::<String>::new());
    assert_eq!(project.run(&["instances", "--format", "json"]).json()["instances"], serde_json::json!([]));
}

#[test]
fn links_to_values_templates_and_settings_are_not_followed() {
    let project = beside_outside(&[("main.tf", NEEDS_WEB)]);
    for (name, target) in [("terraform.tfvars", "sizes.tfvars"), ("a.tftpl", "page.tftpl"), ("b.tf", "faulty.tf")] {
        symlink(format!("../out/{target}"), project.path(name)).unwrap();
    }
    assert_eq!(project.faulty_files(&[]), Vec::<String>::new());
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    symlink("../out/tfeach.toml", project.path("tfeach.toml")).unwrap();
    assert!(!project.run(&["check"]).stdout.contains("[toml"));
}

#[test]
fn settings_cannot_name_files_there() {
    let settings = "[environments.prod]\nvar-files = [\"../out/sizes.tfvars\", \"link/sizes.tfvars\"]\n";
    let project = beside_outside(&[("main.tf", NEEDS_WEB), ("tfeach.toml", settings)]);
    assert!(project.findings(&[]).iter().all(|finding| finding["rule"] != "missing-key"));
    let sizes = project.run(&["eval", "--env", "prod", "--format", "json", "var.sizes"]);
    assert_eq!(sizes.json()["unknown"], "unseen");
}

#[test]
fn a_fix_writes_nothing_there() {
    let broken = Project::copy_of("tests/cases/founding-3-indented-directive-breaks-yaml/broken");
    let template = broken.read("templates/gateway.yaml.tpl");
    std::fs::rename(broken.path("templates"), broken.path("../templates")).unwrap();
    symlink("../templates", broken.path("templates")).unwrap();
    broken.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(broken.read("../templates/gateway.yaml.tpl"), template);
}

#[test]
fn a_link_does_not_tell_which_files_are_missing_there() {
    let output =
        beside_outside(&[("main.tf", CLEAN)]).run(&["eval", "--format", "json", "fileexists(\"link/absent\")"]);
    assert_eq!(output.json()["unknown"], "unseen");
}

#[test]
fn opening_a_link_does_not_make_a_workspace_of_its_target() {
    let project = beside_outside(&[("main.tf", FAULTY)]);
    symlink("../out/sizes.tfvars", project.path("terraform.tfvars")).unwrap();
    let mut client = Client::start(&project);
    client.open("terraform.tfvars");
    client.expect("terraform.tfvars", &[]);
    client.open("main.tf");
    client.wait_for_diagnostics("main.tf", |found| !found.is_empty());
    assert!(client.received.iter().all(|message| !message.to_string().contains("faulty.tf")));
}
