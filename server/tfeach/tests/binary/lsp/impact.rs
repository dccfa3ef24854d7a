//! The impact of an edit while it is typed.

use serde_json::{Value, json};

use crate::support::{Client, Project};

const MAIN: &str = "locals {\n  services = yamldecode(file(\"services.yaml\"))\n}\n\
                    resource \"random_integer\" \"port\" {\n  for_each = local.services\n  min = each.value.min\n  max = 9000\n}\n";
const SERVICES: &str = "db:\n  min: 5000\nimg:\n  min: 8000\nweb:\n  min: 80\n";
const LOSS: &str = "avoidable-loss";

fn committed() -> Project {
    let project = Project::new(&[("main.tf", MAIN), ("services.yaml", SERVICES)]);
    project.commit();
    project
}

fn ask(client: &mut Client, project: &Project, method: &str, mut params: Value) -> String {
    params["textDocument"] = json!({ "uri": project.uri("main.tf") });
    client.request(method, params).to_string()
}

#[test]
fn a_renamed_key_is_a_warning_on_its_line_with_a_fix() {
    let project = committed();
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.open("services.yaml");
    client.replace("services.yaml", "img", "images");
    let shown = client.expect("services.yaml", &[LOSS]);
    assert_eq!((&shown[0]["range"]["start"]["line"], &shown[0]["severity"]), (&json!(2), &json!(2)));
    let actions = client.code_actions("services.yaml", &shown[0]["range"], json!({ "diagnostics": shown }));
    assert_eq!(actions[0]["title"], "Keep the existing instances (in main.tf)");
    client.apply(&actions[0]["edit"]);
    client.expect("services.yaml", &[]);
    client.save_all();
    assert!(project.read("main.tf").contains("from = random_integer.port[\"img\"]"));
}

#[test]
fn a_loss_that_is_meant_is_only_shown() {
    let project = committed();
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.open_with("services.yaml", "db:\n  min: 5001\nimg:\n  min: 8000\n");
    client.expect("services.yaml", &[]);
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = ask(&mut client, &project, "textDocument/inlayHint", json!({ "range": range }));
    assert!(hints.contains("2 instances (−1, 1 replaced)"), "{hints}");
    let hover = ask(&mut client, &project, "textDocument/hover", json!({ "position": { "line": 3, "character": 2 } }));
    assert!(hover.contains(r#"destroy random_integer.port[\"web\"]"#) && hover.contains("forced by min"), "{hover}");
    let tree = client.request("tfeach/instances", json!({ "uri": project.uri("main.tf") }));
    let marks: Vec<&Value> = tree["nodes"][0]["children"].as_array().unwrap().iter().map(|it| &it["change"]).collect();
    assert_eq!(json!(marks), json!(["replace", null, "destroy"]));
    let report = client.request("workspace/executeCommand", json!({ "command": "tfeach.showImpact" }));
    let report = std::fs::read_to_string(report.as_str().unwrap().trim_start_matches("file://")).unwrap();
    assert!(report.starts_with("removing `\"web\"` from `local.services`"), "{report}");
}

#[test]
fn half_typed_code_causes_no_alarm() {
    let project = committed();
    let mut client = Client::start(&project);
    client.open("main.tf");
    let renamed = MAIN.replace("\"port\"", "\"listener\"");
    client.set_text("main.tf", &renamed);
    client.expect("main.tf", &[LOSS]);
    client.set_text("main.tf", &renamed.replace("local.services", "toset([\"a"));
    client.wait_for_diagnostics("main.tf", |shown| !shown.is_empty() && shown.iter().all(|it| it["code"] != LOSS));
}

#[test]
fn a_commit_moves_the_base() {
    let project = committed();
    project.edit("main.tf", "\"port\"", "\"listener\"");
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[LOSS]);
    project.commit();
    client.expect("main.tf", &[]);
    project.git(&["reset", "--quiet", "HEAD^"]);
    client.expect("main.tf", &[LOSS]);
}
