use serde_json::{Value, json};

use crate::support::{CLEAN, Client, FAULT, FAULTY, Project};

#[test]
fn the_exit_status_says_whether_shutdown_came_first() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    for (shuts_down, says_exit, expected) in [(true, true, 0), (true, false, 0), (false, true, 1), (false, false, 1)] {
        // The server is left waiting for the reply to its registration.
        let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
        let mut client = Client::start_with(&project, json!({ "capabilities": watching }));
        client.replies = false;
        client.wait_for_message(|message| message["method"] == "client/registerCapability");
        if shuts_down {
            client.ask("shutdown", Value::Null);
        }
        if says_exit {
            client.notify("exit", Value::Null)
        } else {
            client.close_input()
        }
        assert_eq!(client.exit_status(), expected, "shutdown: {shuts_down}, exit: {says_exit}");
    }
}

#[test]
fn a_request_before_initialize_is_an_error() {
    let project = Project::new(&[]);
    let mut client = Client::spawn(&project);
    let id = client.ask("shutdown", Value::Null);
    assert_eq!(client.reply_to(id)["error"]["code"], -32002);
}

#[test]
fn unknown_documents_and_wild_positions_are_harmless() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let wild = json!({ "start": { "line": 900, "character": 900 }, "end": { "line": u32::MAX, "character": 0 } });
    for name in ["absent.tf", "../outside.tf", "main.tf"] {
        let document = json!({ "uri": project.uri(name), "version": 1 });
        let changes = json!([{ "range": wild, "text": "" }]);
        client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        assert!(client.code_actions(name, &wild, json!({ "diagnostics": [] })).is_empty());
    }
    client.close("absent.tf");
    client.replace("main.tf", "1", "each.key");
    client.expect("main.tf", &[FAULT]);
}

#[test]
fn a_burst_of_edits_and_cancelled_requests_ends_with_the_right_answer() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let range = client.range_of("main.tf", "each");
    let document = json!({ "uri": project.uri("main.tf") });
    let params = json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
    let mut requests = Vec::new();
    for round in 0..2500 {
        client.replace("main.tf", "each.key", "17");
        if round % 25 == 0 {
            requests.push(client.ask("textDocument/codeAction", params.clone()));
            client.notify("$/cancelRequest", json!({ "id": requests.last() }));
        }
        client.replace("main.tf", "17", "each.key");
    }
    assert_eq!(client.expect("main.tf", &[FAULT])[0]["range"], client.range_of("main.tf", "each.key"));
    for id in requests {
        let reply = client.reply_to(id);
        assert!(reply.get("result").is_some() || reply["error"]["code"] == -32800, "{reply}");
    }
    let versions: Vec<_> = client.published("main.tf").map(|params| params["version"].as_i64()).collect();
    assert!(versions.iter().rev().is_sorted(), "{versions:?}");
}

#[test]
fn a_long_first_analysis_shows_progress() {
    let project = Project::new(&[]);
    (0..200).for_each(|module| project.write(&format!("m{module}/main.tf"), CLEAN));
    let mut client =
        Client::start_with(&project, json!({ "capabilities": { "window": { "workDoneProgress": true } } }));
    let created = client.wait_for_message(|message| message["method"] == "window/workDoneProgress/create");
    for kind in ["begin", "end"] {
        let progress = client.wait_for_message(|message| message["params"]["value"]["kind"] == kind);
        assert_eq!(progress["params"]["token"], created["params"]["token"]);
    }
}
