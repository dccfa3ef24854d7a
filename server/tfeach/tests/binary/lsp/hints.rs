use serde_json::{Value, json};

use super::hover::ENVIRONMENTS;
use crate::support::{Client, Project};

const MAIN: &str = "resource \"x_vm\" \"a\" {\n  for_each = var.hosts\n}\n";
const REFRESH: &str = "workspace/inlayHint/refresh";

/// The lines of a file that have a hint, with the hint in its place.
fn hinted(client: &mut Client, project: &Project, name: &str) -> Vec<String> {
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
    let hints = client
        .request("textDocument/inlayHint", json!({ "textDocument": { "uri": project.uri(name) }, "range": range }));
    let line = |hint: &Value| {
        let [line, column] = ["line", "character"].map(|it| hint["position"][it].as_u64().unwrap() as usize);
        let units: Vec<u16> = project.read(name).lines().nth(line).unwrap().encode_utf16().collect();
        let [before, after] = [&units[..column], &units[column..]].map(|it| String::from_utf16(it).unwrap());
        format!("{}‹{}›{after}", before.trim_start(), hint["label"].as_str().unwrap())
    };
    hints.as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_hints(files: &[(&str, &str)], expected: &[&str]) {
    for line_end in ["\n", "\r\n"] {
        let project = Project::new(&[]);
        files.iter().for_each(|(name, text)| project.write(name, text.replace('\n', line_end)));
        assert_eq!(hinted(&mut Client::start(&project), &project, files[files.len() - 1].0), expected);
    }
}

fn with_environments(main: &str) -> Project {
    Project::new(&[&ENVIRONMENTS[..], &[("main.tf", main)]].concat())
}

#[test]
fn hints_count_instances_and_blocks_and_are_sparse() {
    let main = r#"
variable "unset" {}
resource "x_vm" "a" {
  for_each = toset(["😀"]) # one
  dynamic "rule" {
    for_each = [1, 2]
    content {}
  }
  dynamic "unknown" {
    for_each = var.unset
    content {
      dynamic "inner" {
        for_each = [1]
        content {}
      }
    }
  }
}
resource "x_vm" "literal" { count = 3 }
resource "x_vm" "unknown" { count = var.unset }
module "absent" {
  source = "a/b/c"
  count  = 2 * 3
"#;
    let expected =
        ["for_each = toset([\"😀\"])‹1 instance› # one", "dynamic \"rule\" {‹2 blocks›", "count  = 2 * 3‹6 instances›"];
    assert_hints(&[("main.tf", main)], &expected);
}

#[test]
fn a_repeated_module_shows_totals() {
    let inner = ("m/main.tf", "resource \"x_vm\" \"a\" {\n  count = 3\n}\n");
    assert_hints(
        &[("main.tf", "module \"m\" {\n  source = \"./m\"\n  count = 2\n}\n"), inner],
        &["count = 3‹6 instances in all›"],
    );
    let unknown = "variable \"n\" {}\nmodule \"m\" {\n  source = \"./m\"\n  count = var.n\n}\n";
    assert_hints(&[("main.tf", unknown), inner], &[]);
    let inner = ("m/main.tf", "resource \"x_vm\" \"a\" {\n  count = 1 + 2\n}\n");
    assert_hints(&[("main.tf", unknown), inner], &["count = 1 + 2‹3 instances each›"]);
}

#[test]
fn many_environments_are_cut() {
    let values: Vec<(String, String)> = (1..=6).map(|n| (format!("e{n}.tfvars"), format!("n = {}", n / 3))).collect();
    let mut files: Vec<(&str, &str)> = values.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    files.push(("main.tf", "variable \"n\" {}\nresource \"x_vm\" \"a\" {\n  count = var.n\n}\n"));
    assert_hints(&files, &["count = var.n‹e1 0 · e2 0 · e3 1 · e6 2 · …›"]);
}

#[test]
fn names_that_an_editor_would_cut_are_left_out() {
    let main = ("main.tf", "variable \"n\" {}\nresource \"x_vm\" \"a\" {\n  count = var.n\n}\n");
    let (staging, production) = ("staging-eu-central-1.tfvars", "production-eu-central-1.tfvars");
    assert_hints(&[(staging, "n = 2"), (production, "n = 6"), main], &["count = var.n‹2 to 6 instances›"]);
}

#[test]
fn the_environment_is_chosen_by_setting_or_command() {
    let project = with_environments(MAIN);
    let mut client = Client::start_with(&project, json!({ "initializationOptions": { "environment": "dev" } }));
    let select = |arguments: Value| json!({ "command": "tfeach.selectEnvironment", "arguments": arguments });
    assert_eq!(hinted(&mut client, &project, "main.tf"), ["for_each = var.hosts‹1 instance›"]);
    client.request("workspace/executeCommand", select(json!(["prod"])));
    assert_eq!(hinted(&mut client, &project, "main.tf"), ["for_each = var.hosts‹2 instances›"]);
    let listed = client.request("tfeach/environments", Value::Null);
    assert_eq!((&listed["names"], &listed["active"]), (&json!(["dev", "prod"]), &json!("prod")));
    assert_eq!(listed["environments"][1]["files"], json!(["envs/prod.tfvars"]));
    project.write("other/main.tf", "locals {}\n");
    client.open("other/main.tf");
    let uris = json!({ "uris": [project.uri("main.tf"), project.uri("other/main.tf")] });
    assert_eq!(client.request("tfeach/outsideEnvironment", uris), json!([project.uri("other/main.tf")]));
    let id = client.ask("workspace/executeCommand", select(json!(["staging"])));
    assert!(client.reply_to(id)["error"]["message"].as_str().unwrap().contains("`dev` and `prod`"));
    client.request("workspace/executeCommand", select(json!([""])));
    assert_eq!(hinted(&mut client, &project, "main.tf"), ["for_each = var.hosts‹dev 1 · prod 2›"]);
}

#[test]
fn without_a_name_the_user_is_asked() {
    let project = with_environments(MAIN);
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
    client.open("main.tf");
    client.expect("main.tf", &[]);
    client.replies = false;
    client.request("workspace/executeCommand", json!({ "command": "tfeach.selectEnvironment" }));
    let question = client.wait_for_message(|message| message["method"] == "window/showMessageRequest");
    client.send(json!({ "id": question["id"], "result": question["params"]["actions"][2] }));
    while hinted(&mut client, &project, "main.tf") != ["for_each = var.hosts‹2 instances›"] {
        client.wait_for_message(|message| message["method"] == REFRESH);
        client.received.clear();
    }
}

#[test]
fn an_edit_to_another_file_refreshes_the_hints() {
    let project = with_environments(MAIN);
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
    client.open("main.tf");
    client.open("envs/dev.tfvars");
    client.expect("envs/dev.tfvars", &[]);
    client.wait_for_message(|message| message["method"] == REFRESH);
    client.received.clear();
    client.replace("envs/dev.tfvars", "{ web", "{ db = { size = 1 }, web");
    client.wait_for_message(|message| message["method"] == REFRESH);
    assert_eq!(hinted(&mut client, &project, "main.tf"), ["for_each = var.hosts‹2 instances›"]);
}
