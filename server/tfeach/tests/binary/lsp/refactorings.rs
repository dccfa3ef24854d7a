use serde_json::{Value, json};

use crate::support::{Client, Project};

const COUNTED: &str = "resource \"terraform_data\" \"user\" {\n  count = length([\"ann\", \"bob\"])\n}\n";
const INVOKED: u8 = 1;
const AUTOMATIC: u8 = 2;

fn capable_client(project: &Project) -> Client<'_> {
    let actions = json!({ "dataSupport": true, "disabledSupport": true, "resolveSupport": { "properties": ["edit"] } });
    Client::start_with(project, json!({ "capabilities": { "textDocument": { "codeAction": actions } } }))
}

fn actions(client: &mut Client, trigger: u8) -> Vec<Value> {
    let context = json!({ "diagnostics": [], "only": ["refactor"], "triggerKind": trigger });
    client.code_actions("main.tf", &client.range_of("main.tf", "resource"), context)
}

#[test]
fn an_action_is_worked_out_only_when_it_is_picked() {
    let project = Project::new(&[("main.tf", COUNTED)]);
    let mut client = capable_client(&project);
    client.open("main.tf");
    let action = actions(&mut client, AUTOMATIC).remove(0);
    assert_eq!((&action["kind"], &action["edit"]), (&json!("refactor.rewrite"), &Value::Null));
    let resolved = client.request("codeAction/resolve", action.clone());
    assert_eq!(resolved["edit"], actions(&mut client, INVOKED)[0]["edit"]);
    client.apply(&resolved["edit"]);
    client.save_all();
    assert!(project.read("main.tf").contains("to   = terraform_data.user[\"bob\"]"));
    let late = client.ask("codeAction/resolve", action);
    assert_eq!(client.reply_to(late)["error"]["code"], -32801);
}

#[test]
fn a_refusal_is_shown_only_to_an_editor_that_can_show_it() {
    let project = Project::new(&[("main.tf", &COUNTED.replace("bob", "ann"))]);
    let mut client = capable_client(&project);
    client.open("main.tf");
    assert!(actions(&mut client, INVOKED)[0]["disabled"]["reason"].as_str().unwrap().starts_with("keys repeat"));
    assert!(actions(&mut client, INVOKED)[0]["title"].as_str().unwrap().contains("(refused: keys repeat"));
    let mut plain = Client::start(&project);
    plain.open("main.tf");
    assert!(actions(&mut plain, INVOKED).is_empty());
}

#[test]
fn each_key_is_an_action() {
    let sites = "{ a = { port = 80, name = \"web\", zone = 1 }, b = { port = 22, name = \"ssh\", zone = 1 } }";
    let project =
        Project::new(&[("main.tf", &format!("resource \"terraform_data\" \"site\" {{\n  for_each = {sites}\n}}\n"))]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let titles: Vec<Value> = actions(&mut client, INVOKED).iter().map(|action| action["title"].clone()).collect();
    assert_eq!(titles, ["Key instances by `name`", "Key instances by `port`", "Extract for_each to a local"]);
}

#[test]
fn only_a_string_that_is_a_key_can_be_renamed() {
    let text = "resource \"terraform_data\" \"user\" {\n  for_each = toset([\"ann\"])\n  input = \"other\"\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let key = client.range_of("main.tf", "ann");
    let mut prepared = |text| {
        let position = client.range_of("main.tf", text)["start"].take();
        let params = json!({ "textDocument": { "uri": project.uri("main.tf") }, "position": position });
        client.request("textDocument/prepareRename", params)
    };
    assert_eq!(prepared("ann"), json!({ "range": key, "placeholder": "ann" }));
    assert_eq!(prepared("other"), Value::Null);
}

#[test]
fn an_action_that_assumes_the_defaults_says_so() {
    let text = COUNTED.replace("[\"ann\", \"bob\"]", "var.users") + "variable \"users\" {\n  default = [\"ann\"]\n}\n";
    let project = Project::new(&[("main.tf", &text)]);
    let mut client = capable_client(&project);
    client.open("main.tf");
    let asked = actions(&mut client, INVOKED);
    assert!(asked[0]["disabled"]["reason"].as_str().unwrap().starts_with("a default may not be the live value"));
    assert_eq!(asked[1]["title"], "Convert count to for_each, assuming that the defaults are the live values");
    let deferred = actions(&mut client, AUTOMATIC);
    assert_eq!(client.request("codeAction/resolve", deferred[1].clone())["edit"], asked[1]["edit"]);
    let without_moves = client.request("codeAction/resolve", deferred[2].clone());
    assert!(without_moves["title"].as_str().unwrap().contains("no moved blocks"));
    assert!(without_moves["edit"].is_object() && !without_moves["edit"].to_string().contains("moved"));
}

fn warning(client: &mut Client) -> Value {
    client.wait_for_message(|message| message["method"] == "window/showMessage")["params"]["message"].take()
}

#[test]
fn a_refusal_after_the_pick_is_a_message_and_no_error() {
    let project = Project::new(&[("main.tf", &COUNTED.replace("\"ann\", \"bob\"", "\"[a](b)\", \"[a](b)\""))]);
    let mut client = capable_client(&project);
    client.open("main.tf");
    let action = actions(&mut client, AUTOMATIC).remove(0);
    assert_eq!(client.request("codeAction/resolve", action)["edit"], Value::Null);
    let message = warning(&mut client).to_string();
    assert!(message.contains("Refused: keys repeat") && message.contains("[a] (b)"), "{message}");
}

#[test]
fn a_rename_tells_its_notes() {
    let project = Project::new(&[("main.tf", "output \"o\" {\n  value = { web = 1 }\n}\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let position = client.range_of("main.tf", "web")["start"].take();
    let params = json!({ "textDocument": { "uri": project.uri("main.tf") }, "position": position, "newName": "www" });
    assert!(client.request("textDocument/rename", params).is_object());
    assert_eq!(warning(&mut client), "With this rename, note: the value of `output.o` changes.");
}

#[test]
fn a_rename_that_needs_the_defaults_asks_before_it_assumes_them() {
    let text =
        "variable \"m\" {\n  default = { web = 1 }\n}\nresource \"terraform_data\" \"a\" {\n  for_each = var.m\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    let mut client = Client::start_with(&project, json!({ "capabilities": { "workspace": { "applyEdit": true } } }));
    client.replies = false;
    client.open("main.tf");
    let position = client.range_of("main.tf", "web")["start"].take();
    let params = json!({ "textDocument": { "uri": project.uri("main.tf") }, "position": position, "newName": "www" });
    let id = client.ask("textDocument/rename", params);
    assert!(client.reply_to(id)["error"]["message"].as_str().unwrap().contains("a default may not be the live value"));
    let question = client.wait_for_message(|message| message["method"] == "window/showMessageRequest");
    client.send(json!({ "id": question["id"], "result": question["params"]["actions"][0] }));
    let request = client.wait_for_message(|message| message["method"] == "workspace/applyEdit");
    client.apply(&request["params"]["edit"]);
    client.save_all();
    assert!(project.read("main.tf").contains("to   = terraform_data.a[\"www\"]"));
}
