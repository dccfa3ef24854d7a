//! What editors send that is not quite to the letter of the protocol, and editors that can do little.

use serde_json::json;

use crate::support::{Client, FAULTY, Project};

#[test]
fn a_folder_may_have_brackets_in_its_uri() {
    let project = Project::new(&[("a[1]/main.tf", FAULTY)]);
    let folder = json!({ "uri": format!("{}/a[1]", project.uri("").trim_end_matches('/')), "name": "a" });
    let mut client = Client::start_with(&project, json!({ "rootUri": folder["uri"], "workspaceFolders": [folder] }));
    let published = client.wait_for_message(|it| it["params"]["diagnostics"][0].is_object());
    assert!(published["params"]["uri"].as_str().unwrap().ends_with("a%5B1%5D/main.tf"));
}

#[test]
fn an_editor_without_capabilities_gets_none_of_their_fields() {
    let project = Project::new(&[("main.tf", "locals {\n  a = { b = 1 }\n  c = local.a.d\n}\n")]);
    let mut client = Client::start_with(&project, json!({ "capabilities": {} }));
    client.open("main.tf");
    let shown = client.wait_for_diagnostics("main.tf", |shown| shown.len() == 1);
    assert!(shown[0]["relatedInformation"].is_null());
    assert!(client.offered["codeActionProvider"].is_null() && client.offered["renameProvider"] == true);
}
