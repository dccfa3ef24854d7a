//! Changes that are made outside the editor.

use std::fs;

use serde_json::json;

use crate::support::{CLEAN, Client, FAULT, FAULTY, NEEDS_WEB, Project};

#[test]
fn files_are_followed_without_the_editors_help() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let mut client = Client::start(&project);
    client.expect("main.tf", &[FAULT]);
    project.write("main.tf", CLEAN);
    client.expect("main.tf", &[]);
    project.write("main.tf.new", FAULTY);
    fs::rename(project.path("main.tf.new"), project.path("main.tf")).unwrap();
    client.expect("main.tf", &[FAULT]);
    fs::remove_file(project.path("main.tf")).unwrap();
    client.expect("main.tf", &[]);
}

#[test]
fn modules_come_move_and_go() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let mut client = Client::start(&project);
    client.expect("main.tf", &[FAULT]);
    for _ in 0..3 {
        project.write("a/deep/main.tf", FAULTY);
        client.expect("a/deep/main.tf", &[FAULT]);
        fs::rename(project.path("a"), project.path("b")).unwrap();
        client.expect("a/deep/main.tf", &[]);
        client.expect("b/deep/main.tf", &[FAULT]);
        project.write("b/deep/main.tf", CLEAN);
        client.expect("b/deep/main.tf", &[]);
        fs::remove_dir_all(project.path("b")).unwrap();
    }
}

#[test]
fn a_data_file_is_followed_into_an_ignored_folder_that_is_made_later() {
    let module = "locals {\n  size = yamldecode(file(\".cache/new/sizes.yaml\")).web\n}\n";
    let project = Project::new(&[("main.tf", module)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    for (text, count) in [("db: 1\n", 1), ("web: 1\n", 0)] {
        project.write(".cache/new/sizes.yaml", text);
        client.wait_for_diagnostics("main.tf", |shown| shown.len() == count);
    }
}

#[test]
fn a_change_to_gitignore_counts() {
    let project = Project::new(&[("old/main.tf", FAULTY), (".gitignore", "")]);
    let mut client = Client::start(&project);
    client.expect("old/main.tf", &[FAULT]);
    project.write(".gitignore", "old\n");
    client.expect("old/main.tf", &[]);
}

#[test]
fn the_editors_reports_count_too() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    // A write through a link elsewhere raises no event in the project's folder.
    fs::hard_link(project.path("main.tf"), project.path("../same.tf")).unwrap();
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = Client::start_with(&project, json!({ "capabilities": watching }));
    let registration = client.wait_for_message(|message| message["method"] == "client/registerCapability");
    assert_eq!(registration["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    client.expect("main.tf", &[FAULT]);
    project.write("../same.tf", CLEAN);
    let changes = json!([{ "uri": project.uri("main.tf"), "type": 2 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client.expect("main.tf", &[]);
}

#[test]
fn a_called_module_appears_and_is_deleted() {
    let project = Project::new(&[("main.tf", "module \"m\" {\n  source = \"./m\"\n  sizes = \"large\"\n}\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &["missing-module"]);
    project.write("m/main.tf", NEEDS_WEB);
    client.expect("main.tf", &["variable-type"]);
    fs::remove_dir_all(project.path("m")).unwrap();
    client.expect("main.tf", &["missing-module"]);
}

#[test]
fn a_checkout_replaces_many_files_at_once() {
    let names: Vec<String> = (0..40).map(|module| format!("m{module}/main.tf")).collect();
    let project = Project::new(&[(".git/HEAD", "")]);
    names.iter().for_each(|name| project.write(name, FAULTY));
    let mut client = Client::start(&project);
    names.iter().for_each(|name| drop(client.expect(name, &[FAULT])));
    for (text, expected) in [(CLEAN, &[][..]), (FAULTY, &[FAULT])] {
        // Git removes a file, and its folder if that is then empty, before it writes the new one.
        for name in &names {
            fs::remove_dir_all(project.path(name).parent().unwrap()).unwrap();
            project.write(name, text);
        }
        names.iter().for_each(|name| drop(client.expect(name, expected)));
    }
}

#[test]
fn a_file_with_no_folder_follows_its_neighbours() {
    let project = Project::new(&[("main.tf", NEEDS_WEB)]);
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": null }));
    client.open("main.tf");
    client.expect("main.tf", &[]);
    project.write("terraform.tfvars", "sizes = {}\n");
    client.expect("main.tf", &["missing-key"]);
}
