use serde_json::{Value, json};

use crate::support::{ALIGN_DIRECTIVES, COMPOSITE_KEY, Client, WRAP_IN_OBJECT};

const DECLARATION: &str = "modules/cluster/variables.tf";

/// Asks for the actions at the first `text` of a file.
fn actions_at(client: &mut Client, name: &str, text: &str, only: Value) -> Vec<Value> {
    client.code_actions(name, &client.range_of(name, text), json!({ "diagnostics": [], "only": only }))
}

#[test]
fn the_headline_actions_repair_their_cases() {
    for headline in [COMPOSITE_KEY, WRAP_IN_OBJECT, ALIGN_DIRECTIVES] {
        let project = headline.repaired_over_lsp();
        assert_eq!(project.findings(&[]), [] as [Value; 0]);
        let listing = project.run(&["instances", "--format", "json"]).json();
        let mut addresses: Vec<_> = listing["instances"].as_array().unwrap().iter().map(|it| &it["address"]).collect();
        addresses.sort_by_key(|address| address.as_str());
        assert_eq!(json!(addresses), headline.expected_instances());
    }
}

#[test]
fn an_action_is_a_preferred_quick_fix_with_its_diagnostic() {
    let project = WRAP_IN_OBJECT.broken();
    let mut client = Client::start(&project);
    client.open("main.tf");
    let shown = client.expect("main.tf", &["single-object-for-map"]);
    let action = actions_at(&mut client, "main.tf", "var.cluster", json!(["quickfix"])).remove(0);
    assert_eq!((&action["kind"], &action["isPreferred"]), (&json!("quickfix"), &json!(true)));
    assert_eq!(action["diagnostics"], json!(shown));
    assert!(action["edit"]["changes"][project.uri(DECLARATION)].is_array(), "{action}");
    assert!(actions_at(&mut client, "main.tf", "var.cluster", json!(["source", "quick"])).is_empty());
    assert!(actions_at(&mut client, "main.tf", "variable", json!(["quickfix"])).is_empty());
    let line_start = json!({ "line": 6, "character": 0 });
    let cursor = json!({ "start": line_start, "end": line_start });
    assert_eq!(client.code_actions("main.tf", &cursor, json!({ "diagnostics": shown }))[0], action);
}

#[test]
fn an_action_is_offered_at_a_related_place_and_sees_the_latest_edit() {
    let project = WRAP_IN_OBJECT.broken();
    let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
    let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
    client.open(DECLARATION);
    client.replace(DECLARATION, "  type", "\n\n  /* é😀 */ type");
    let action = actions_at(&mut client, DECLARATION, "map(object", Value::Null).remove(0);
    assert_eq!(action["title"], WRAP_IN_OBJECT.title);
    let document = json!({ "uri": project.uri(DECLARATION), "version": 2 });
    assert_eq!(action["edit"]["documentChanges"][0]["textDocument"], document);
    client.expect("main.tf", &["single-object-for-map"]);
    client.apply(&action["edit"]);
    client.expect("main.tf", &[]);
    client.expect(DECLARATION, &[]);
}

#[test]
fn a_fix_names_the_file_that_it_changes_out_of_sight() {
    let project = WRAP_IN_OBJECT.broken();
    let mut client = Client::start(&project);
    client.open("main.tf");
    let shown = client.expect("main.tf", &["single-object-for-map"]);
    let actions = client.code_actions("main.tf", &shown[0]["range"], json!({ "diagnostics": [] }));
    assert_eq!(actions[0]["title"], format!("{} (in {DECLARATION})", WRAP_IN_OBJECT.title));
}
