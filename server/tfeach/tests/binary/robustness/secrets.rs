//! A secret appears in no output, however it comes in. The analysis crate's tests do the same for every rule.

use serde_json::json;

use crate::support::{Client, Output, Project};

const CANARY: &str = "c4nary";
const SECRET: &str = r#"{ c4nary_key = "c4nary_value", c4nary_other = "c4nary_value" }"#;
const SECRET_JSON: &str = r#"{ "c4nary_key": "c4nary_value", "c4nary_other": "c4nary_value" }"#;

/// Uses `local.secret` in ways that fail, or that have a fix.
const USES: &str = r#"
locals {
  twice  = { for key, value in local.secret : value => key }
  absent = local.secret["absent"]
  number = tonumber(values(local.secret)[0])
  text   = "${local.secret} and more"
  picked = { a = 1 }[keys(local.secret)[0]]
  read   = file(keys(local.secret)[0])
  parsed = jsondecode(values(local.secret)[0])
  merged = [for key, value in local.secret : { (key) = value }]
}
resource "terraform_data" "keyed" {
  for_each = local.secret
  input    = each.value
}
resource "terraform_data" "listed" {
  for_each = keys(local.secret)
}
resource "terraform_data" "counted" {
  count = length(local.secret)
  input = keys(local.secret)[count.index]
}
"#;

fn variable(lines: &str) -> String {
    format!("variable \"secret\" {{\n  {lines}\n}}\nlocals {{\n  secret = var.secret\n}}\n")
}

#[track_caller]
fn assert_hidden(what: &str, printed: &str) {
    assert!(!printed.contains(CANARY) && !printed.contains("internal error"), "{what} shows a secret:\n{printed}");
}

#[track_caller]
fn assert_hidden_by_commands(project: &Project, inputs: &[&str], ambient: &str) {
    let checks = ["text", "json", "sarif", "github"].map(|format| format!("check --hints --format {format}"));
    let others = [
        "check --fix --unsafe-fixes --diff",
        "instances",
        "instances --format json",
        "eval",
        "eval --format json",
        "refactor count-to-for-each uses.tf:20 --diff",
    ];
    let expressions = "local.secret\nlocal.merged\nlocal.twice\nlocal.picked\n[local.secret]\nterraform_data.counted\n\
                       keys(local.secret)\n\"${keys(local.secret)[0]}${uuid()}\"\n{ (keys(local.secret)[0]) = 1 }\n";
    for line in checks.iter().map(String::as_str).chain(others) {
        let mut command = project.command(&line.split(' ').chain(inputs.iter().copied()).collect::<Vec<_>>());
        command.envs(Some(("TF_VAR_secret", ambient)).filter(|_| !ambient.is_empty()));
        let output = Output::of(&mut command, if line.starts_with("eval") { expressions } else { "" });
        assert!(!line.starts_with("check") || output.status == 1, "`{line}` finds nothing: {output:?}");
        assert_hidden(line, &(output.stdout + &output.stderr));
    }
}

/// Asks everything that an editor may, at each word of the file.
#[track_caller]
fn assert_hidden_by_server(project: &Project, name: &str) {
    let mut client = Client::start(project);
    client.open(name);
    client.wait_for_diagnostics(name, |_| true);
    let (text, document) = (project.read(name), json!({ "uri": project.uri(name) }));
    let whole =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": text.lines().count(), "character": 0 } });
    let mut asked = Vec::new();
    for method in ["inlayHint", "codeLens", "codeAction"] {
        let params = json!({ "textDocument": document, "range": whole, "context": { "diagnostics": [] } });
        asked.push(client.ask(&format!("textDocument/{method}"), params));
    }
    for (line, text) in text.lines().enumerate() {
        for (column, _) in text.match_indices(['.', '[', '=']) {
            let params = json!({ "textDocument": document, "position": { "line": line, "character": column + 1 } });
            asked.extend(["hover", "completion"].map(|it| client.ask(&format!("textDocument/{it}"), params.clone())));
        }
    }
    asked.into_iter().for_each(|id| assert_ne!(client.reply_to(id)["error"]["code"], -32603));
    client.received.iter().for_each(|message| assert_hidden("the server", &message.to_string()));
}

#[track_caller]
fn assert_hidden_everywhere(files: &[(&str, &str)]) {
    let project = Project::new(&[files, &[("uses.tf", USES)]].concat());
    assert_hidden_by_commands(&project, &[], "");
    assert_hidden_by_server(&project, "uses.tf");
}

#[test]
fn from_a_default() {
    for mark in ["sensitive", "ephemeral"] {
        assert_hidden_everywhere(&[("main.tf", &variable(&format!("{mark} = true\n  default = {SECRET}")))]);
    }
    let mistyped = variable(&format!("sensitive = true\n  type = map(number)\n  default = {SECRET}"));
    assert_hidden_everywhere(&[("main.tf", &mistyped)]);
}

#[test]
fn from_a_values_file() {
    let declared = variable("sensitive = true\n  type = map(string)");
    let (native, json) = (format!("secret = {SECRET}\n"), format!("{{ \"secret\": {SECRET_JSON} }}"));
    for file in [("terraform.tfvars", &*native), ("terraform.tfvars.json", &json), ("envs/prod.tfvars", &native)] {
        assert_hidden_everywhere(&[("main.tf", &declared), file]);
    }
}

#[test]
fn from_the_command_line() {
    let (declared, given) = (variable("sensitive = true\n  type = map(string)"), format!("secret = {SECRET}\n"));
    let project = Project::new(&[("main.tf", &declared), ("uses.tf", USES), ("../private.txt", &given)]);
    assert_hidden_by_commands(&project, &["--var", &format!("secret={SECRET}")], "");
    assert_hidden_by_commands(&project, &["--var-file", "../private.txt"], "");
    assert_hidden_by_commands(&project, &[], SECRET);
}

#[test]
fn from_a_call_of_sensitive() {
    let marked = |value: &str| format!("locals {{\n  secret = sensitive({value})\n}}\n");
    assert_hidden_everywhere(&[("main.tf", &marked(SECRET))]);
    let data = "c4nary_key: c4nary_value\nc4nary_key: c4nary_again\nc4nary_other: c4nary_again\n";
    assert_hidden_everywhere(&[("main.tf", &marked("yamldecode(file(\"data.yaml\"))")), ("data.yaml", data)]);
}

#[test]
fn passed_to_a_secret_variable() {
    let data = "c4nary_key: c4nary_value\nc4nary_key: c4nary_again\nc4nary_other: c4nary_again\n";
    for ty in ["map(string)", "map(number)"] {
        for given in [SECRET, "local.plain", "yamldecode(file(\"data.yaml\"))", "[\"c4nary\", each.key]"] {
            let call = format!("module \"m\" {{\n  source = \"./m\"\n  secret = {given}\n}}\n");
            let plain =
                if given == "local.plain" { format!("locals {{\n  plain = {SECRET}\n}}\n") } else { String::new() };
            let declared = variable(&format!("sensitive = true\n  type = {ty}"));
            let project = Project::new(&[
                ("main.tf", &(call + &plain)),
                ("data.yaml", data),
                ("m/main.tf", &declared),
                ("m/uses.tf", USES),
            ]);
            for format in ["text", "sarif"] {
                let output = project.run(&["check", "--format", format]);
                assert_eq!(output.status, 1, "{output:?}");
                assert_hidden(given, &output.stdout);
            }
        }
    }
}

#[test]
fn beside_a_syntax_error() {
    let declared = variable("sensitive = true");
    let broken_values =
        ["\"c4nary", "c4nary c4nary", "\"c4nary\\q\"", "[\n\"c4nary\"\n\"c4nary\"\n]", "<<END\nc4nary\n"];
    for value in broken_values.into_iter().chain(["\"c4nary${\"", "{ c4nary }", "'c4nary'", "\"%{c4nary}\"", "c4nary"])
    {
        let (given, default) =
            (format!("secret = {value}\n"), variable(&format!("sensitive = true\n  default = {value}")));
        let (marked, late) = (
            format!("locals {{\n  a = sensitive({value}) b\n}}\n"),
            variable(&format!("default = {value}\n  sensitive = true")),
        );
        let in_values = [("main.tf", &*declared), ("terraform.tfvars", &given)];
        for files in [&in_values[..], &[("main.tf", &default)], &[("main.tf", &marked)], &[("main.tf", &late)]] {
            let output = Project::new(files).run(&["check"]);
            assert_eq!(output.status, 1, "{files:?}: {output:?}");
            assert_hidden(&format!("{files:?}"), &output.stdout);
        }
    }
}

#[test]
fn in_a_values_file_that_lies_elsewhere() {
    let declared = variable("sensitive = true") + "variable \"size\" {}\nvariable \"zone\" {}\n";
    let given = r#"{ "secret": "c4nary", "size": 1, "zonne": "a" }"#;
    let project = Project::new(&[("live/main.tf", &declared), ("values/live.tfvars.json", given)]);
    let output = project.run(&["check"]);
    assert!(output.stdout.contains("live.tfvars.json"), "{output:?}");
    assert_hidden("check", &output.stdout);
}

/// Each way to make the value of an expression secret, for a project that has `SECRET_TAKER`.
fn concealments(value: &str) -> [String; 6] {
    [
        format!("locals {{\n  a = sensitive({value})\n}}\n"),
        format!("locals {{\n  a = sensitive(base64encode(jsonencode({value})))\n}}\n"),
        format!("locals {{\n  a = {value}\n  b = sensitive(local.a)\n}}\n"),
        format!("output \"a\" {{\n  value = {value}\n  sensitive = true\n}}\n"),
        format!("module \"m\" {{\n  source = \"./m\"\n  secret = {value}\n}}\n"),
        format!("resource \"aws_db_instance\" \"a\" {{\n  password = {value}\n}}\n"),
    ]
}

const SECRET_TAKER: (&str, &str) = ("m/main.tf", "variable \"secret\" {\n  sensitive = true\n}\n");

/// Asks for a hover just inside the text.
fn hover_at(client: &mut Client, project: &Project, name: &str, text: &str) -> String {
    client.open(name);
    let place =
        json!({ "textDocument": { "uri": project.uri(name) }, "position": client.range_of(name, text)["start"] });
    client.request("textDocument/hover", place).to_string()
}

#[test]
fn in_a_rendering_that_becomes_secret() {
    let call = r#"templatefile("t.tftpl", { k = file("key.pem"), more = ["c4nary1", "c4nary2"] })"#;
    for template in ["key=${k}\n%{ for it in more }${upper(it)}%{ endfor }", "${uuid()}${k}${upper(more[0])}"] {
        for main in concealments(call) {
            let project = Project::new(&[("main.tf", &main), ("t.tftpl", template), ("key.pem", CANARY), SECRET_TAKER]);
            let mut client = Client::start(&project);
            for (name, text) in [("t.tftpl", "k}"), ("t.tftpl", "upper"), ("main.tf", "file(\"key")] {
                assert_hidden(&main, &hover_at(&mut client, &project, name, text).to_lowercase());
            }
            let start = json!({ "line": 0, "character": 0 });
            let place = json!({ "textDocument": { "uri": project.uri("t.tftpl") }, "position": start });
            let rendering = client.request("tfeach/renderings", place)[0].take();
            assert_eq!(client.request("tfeach/render", rendering), "(sensitive value)", "{main}");
        }
    }
}

#[test]
fn in_a_file_that_is_decoded() {
    for (format, sound, broken) in [
        ("yaml", "pass: c4nary\n", "pass: c4nary: x\n"),
        ("json", r#"{"pass": "c4nary"}"#, r#"{"pass": "c4nary",}"#),
        ("csv", "pass\nc4nary\n", "pass\nc4nary,x\n"),
    ] {
        for main in concealments(&format!("{format}decode(file(\"data\"))")) {
            let project = Project::new(&[("main.tf", &main), ("data", sound), SECRET_TAKER]);
            assert_hidden(&main, &hover_at(&mut Client::start(&project), &project, "main.tf", "file("));
            let output = Project::new(&[("main.tf", &main), ("data", broken), SECRET_TAKER]).run(&["check"]);
            assert_eq!(output.status, 1, "{output:?}");
            assert_hidden(&main, &output.stdout);
        }
    }
}

#[test]
fn that_a_fault_keeps_from_reaching_what_is_sensitive() {
    let main = r#"variable "users" {}
resource "aws_db_instance" "keyed" {
  for_each = { for user in var.users : user.name => user }
  password = coalesce(each.value.password, "c4nary_fallback")
}
locals {
  settings = yamldecode(file("settings.yaml"))
  host     = local.settings.hots
}
"#;
    let values =
        "users = [\n  { name = \"a\", password = \"c4nary1\" },\n  { name = \"a\", password = \"c4nary2\" },\n]\n";
    let settings = "db_pw: c4nary3\nhost: a\ndb_pw: c4nary4\n";
    let project = Project::new(&[("main.tf", main), ("terraform.tfvars", values), ("settings.yaml", settings)]);
    assert_hidden_by_commands(&project, &[], "");
    assert_hidden_by_server(&project, "main.tf");
}

#[test]
fn that_would_make_a_unique_key() {
    let main = r#"resource "aws_db_instance" "counted" {
  count    = length(local.phrases)
  password = local.phrases[count.index]
}
locals {
  phrases = ["c4nary1", "c4nary2"]
}
"#;
    let output = Project::new(&[("main.tf", main)]).run(&["refactor", "count-to-for-each", "main.tf:1", "--diff"]);
    assert!(output.stderr.contains("a key would be a secret"), "{output:?}");
    assert_hidden("the refactoring", &(output.stdout + &output.stderr));
}
