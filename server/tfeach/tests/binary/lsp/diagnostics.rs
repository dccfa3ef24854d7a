use serde_json::{Value, json};

use crate::support::{CLEAN, Client, FAULT, FAULTY, NEEDS_WEB, Project, WRAP_IN_OBJECT, rules};

#[test]
fn unsaved_text_counts_until_the_file_is_closed() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    client.replace("main.tf", "1", "each.key");
    let shown = client.expect("main.tf", &[FAULT]).remove(0);
    assert_eq!((&shown["source"], &shown["severity"]), (&json!("tfeach"), &json!(1)));
    client.close("main.tf");
    client.expect("main.tf", &[]);
}

#[test]
fn every_version_and_every_opening_is_answered() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    client.received.clear();
    client.close("main.tf");
    client.open("main.tf");
    client.expect("main.tf", &[]);
    client.replace("main.tf", "1", "2");
    client.expect("main.tf", &[]);
}

#[test]
fn a_change_may_replace_the_whole_text() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let document = json!({ "uri": project.uri("main.tf"), "version": 1 });
    client
        .notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [{ "text": FAULTY }] }));
    client.expect("main.tf", &[FAULT]);
}

#[test]
fn findings_appear_and_clear_in_files_that_are_not_open() {
    let call = "output \"motd\" {\n  value = templatefile(\"motd.txt\", { host = 1 })\n}\n";
    let project = Project::new(&[("main.tf", call), ("motd.txt", "Welcome to ${host}\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.replace("main.tf", "host", "name");
    client.expect("motd.txt", &["template-name-not-passed"]);
    client.replace("main.tf", "name", "host");
    client.expect("motd.txt", &[]);
}

#[test]
fn related_places_are_in_their_own_files() {
    let project = WRAP_IN_OBJECT.broken();
    let shown = Client::start(&project).expect("main.tf", &["single-object-for-map"]);
    let declaration = &shown[0]["relatedInformation"][0]["location"];
    assert_eq!(declaration["uri"], project.uri("modules/cluster/variables.tf"));
    assert_eq!(declaration["range"]["start"], json!({ "line": 1, "character": 9 }));
}

#[test]
fn positions_follow_the_agreed_encoding() {
    let project = Project::new(&[("main.tf", "# \u{2028}\r\nlocals { a = [\"é😀\", 7] }\r\n")]);
    for (offered, agreed, column) in [(json!(["utf-32", "utf-8"]), "utf-8", 24), (Value::Null, "utf-16", 21)] {
        let capabilities = json!({ "general": { "positionEncodings": offered } });
        let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
        assert_eq!(client.offered["positionEncoding"], agreed);
        client.open("main.tf");
        client.replace("main.tf", "7", "each.key");
        assert_eq!(client.expect("main.tf", &[FAULT])[0]["range"]["start"], json!({ "line": 1, "character": column }));
    }
}

#[test]
fn a_byte_order_mark_takes_a_column_only_in_a_buffer_that_has_it() {
    let text = "\u{feff}locals { a = each.key }\n";
    let project = Project::new(&[("main.tf", text)]);
    let mut client = Client::start(&project);
    let column = |client: &mut Client| client.expect("main.tf", &[FAULT])[0]["range"]["start"]["character"].take();
    assert_eq!(column(&mut client), 13);
    client.open("main.tf");
    assert_eq!(column(&mut client), 13);
    client.replace("main.tf", "locals", "\u{feff}locals");
    assert_eq!(column(&mut client), 14);
}

#[test]
fn opening_a_data_file_does_not_lose_its_byte_order_mark() {
    let module = "locals {\n  a = csvdecode(file(\"hosts.csv\"))[0].name\n}\n";
    let project = Project::new(&[("main.tf", module), ("hosts.csv", "\u{feff}name\nweb\n")]);
    let mut client = Client::start(&project);
    client.open("hosts.csv");
    client.expect("hosts.csv", &[]);
    client.open("main.tf");
    client.wait_for_diagnostics("main.tf", |shown| shown.len() == 1);
}

#[test]
fn only_file_uris_count() {
    let project = Project::new(&[("main.tf", CLEAN), ("other.tf", "")]);
    let mut client = Client::start(&project);
    client.open_uri(&project.uri("main.tf").replacen("file:", "git:", 1), FAULTY);
    client.open("other.tf");
    client.expect("other.tf", &[]);
    assert_eq!(client.received.iter().filter(|message| message.to_string().contains("main.tf")).count(), 0);
}

#[test]
fn a_large_workspace_answers_for_open_and_closed_files() {
    let project = Project::new(&[]);
    (0..100).for_each(|module| project.write(&format!("m{module}/main.tf"), FAULTY));
    let mut client = Client::start(&project);
    client.open("m7/main.tf");
    client.expect("m7/main.tf", &[FAULT]);
    client.expect("m99/main.tf", &[FAULT]);
    client.replace("m7/main.tf", "each.key", "1");
    client.expect("m7/main.tf", &[]);
}

#[test]
fn syntax_errors_can_be_left_to_another_server() {
    let project = Project::new(&[("main.tf", &format!("{FAULTY}locals {{\n  a = [1 2]\n}}\n"))]);
    let mut client = Client::start_with(&project, json!({ "initializationOptions": { "syntaxErrors": false } }));
    assert_eq!(rules(&client.wait_for_diagnostics("main.tf", |_| true)), [FAULT]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tfeach": { "syntaxErrors": true } } }));
    client.expect("main.tf", &[FAULT, "syntax-error"]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "syntaxErrors": "no" } }));
    client.wait_for_message(|message| message["method"] == "window/showMessage");
}

#[test]
fn the_environment_can_be_chosen() {
    let project = Project::new(&[("main.tf", NEEDS_WEB), ("a.tfvars", "sizes={web=1}"), ("b.tfvars", "sizes={}")]);
    let mut client = Client::start(&project);
    for (environment, count) in [(json!("b"), 1), (json!("a"), 0), (Value::Null, 1)] {
        client.notify("workspace/didChangeConfiguration", json!({ "settings": { "environment": environment } }));
        client.wait_for_diagnostics("main.tf", |shown| shown.len() == count);
    }
}

#[test]
fn keys_that_collide_are_marked_in_their_data_file() {
    let main = "locals {\n  users = { for it in yamldecode(file(\"users.yaml\")) : it.name => it }\n}\n";
    let project = Project::new(&[("main.tf", main), ("users.yaml", "- name: ann\n- name: bob\n- name: ann\n")]);
    let mut client = Client::start(&project);
    client.open("users.yaml");
    let shown = client.expect("users.yaml", &["duplicate-key"; 2]);
    assert_eq!([0, 1].map(|it| shown[it]["range"]["start"]["line"].clone()), [0, 2]);
    assert_eq!(shown[0]["relatedInformation"][0]["location"]["uri"], project.uri("main.tf"));
    client.replace("users.yaml", "ann", "amy");
    client.expect("users.yaml", &[]);
}
