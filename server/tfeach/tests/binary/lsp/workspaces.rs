use serde_json::json;

use crate::support::{CLEAN, Client, FAULT, FAULTY, NEEDS_WEB, Project};

#[test]
fn folders_are_added_and_removed() {
    let project = Project::new(&[("a/main.tf", FAULTY), ("b/main.tf", FAULTY), ("c/main.tf", FAULTY)]);
    let folders = json!({ "workspaceFolders": [project.folder("a"), project.folder("b")] });
    let mut client = Client::start_with(&project, folders);
    client.expect("a/main.tf", &[FAULT]);
    client.expect("b/main.tf", &[FAULT]);
    assert_eq!(client.published("c/main.tf").count(), 0);
    let event = json!({ "added": [project.folder("c")], "removed": [project.folder("a")] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    client.expect("a/main.tf", &[]);
    client.expect("c/main.tf", &[FAULT]);
}

#[test]
fn folders_of_one_repository_see_each_other() {
    let call = "module \"m\" {\n  source = \"../m\"\n  sizes = { web = 1 }\n}\n";
    let project = Project::new(&[(".git/HEAD", ""), ("live/main.tf", call), ("m/main.tf", NEEDS_WEB)]);
    let folders = json!({ "workspaceFolders": [project.folder("live"), project.folder("m")] });
    let mut client = Client::start_with(&project, folders);
    client.open("live/main.tf");
    client.replace("live/main.tf", "web", "db");
    client.wait_for_diagnostics("m/main.tf", |shown| shown.len() == 1);
}

#[test]
fn the_root_uri_serves_as_a_folder() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let root = json!({ "workspaceFolders": null, "rootUri": project.uri("") });
    Client::start_with(&project, root).expect("main.tf", &[FAULT]);
}

#[test]
fn a_file_outside_every_folder_brings_its_module_while_it_is_open() {
    let project = Project::new(&[("../loose/main.tf", ""), ("../loose/other.tf", FAULTY)]);
    for folders in [json!(null), json!([project.folder("")])] {
        let mut client = Client::start_with(&project, json!({ "workspaceFolders": folders }));
        client.open("../loose/main.tf");
        client.expect("../loose/other.tf", &[FAULT]);
        client.close("../loose/main.tf");
        client.expect("../loose/other.tf", &[]);
    }
}

#[test]
fn a_lone_values_file_finds_the_module_above_it() {
    let project = Project::new(&[("main.tf", NEEDS_WEB), ("envs/prod.tfvars", "sizes = {}\n")]);
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": null }));
    client.open("envs/prod.tfvars");
    client.wait_for_diagnostics("main.tf", |shown| shown.len() == 1);
}

#[test]
fn a_file_that_is_not_saved_yet_is_checked() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let mut client = Client::start(&project);
    client.open_with("new folder/né.tf", FAULTY);
    client.expect("new folder/né.tf", &[FAULT]);
}

#[test]
fn a_file_that_is_not_terraforms_gets_no_findings() {
    let project = Project::new(&[("page.tpl", "${ {{ %{"), ("job.hcl", "job {")]);
    let mut client = Client::start(&project);
    for name in ["page.tpl", "job.hcl"] {
        client.open(name);
        assert!(client.wait_for_diagnostics(name, |_| true).is_empty());
    }
}

#[cfg(unix)]
#[test]
fn uris_are_spelt_as_the_editor_spells_them() {
    let project = Project::new(&[("closed.tf", FAULTY), ("open.tf", "")]);
    std::os::unix::fs::symlink(&project.root, project.path("../link")).unwrap();
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": [project.folder("../link")] }));
    client.expect("../link/closed.tf", &[FAULT]);
    let spelt = project.uri("../link/open.tf").replace("open.tf", "%6Fpen.tf");
    client.open_uri(&spelt, &FAULTY.replace("zone", "other"));
    client.wait_for_message(|it| it["params"]["uri"] == spelt && it["params"]["diagnostics"][0]["code"] == FAULT);
    assert_eq!(client.published("open.tf").count(), 0);
}
