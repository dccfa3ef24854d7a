use std::io::{BufRead, BufReader, Write};

use crate::support::{DEADLINE, Output, Project};

const MODULE: &str = r#"
variable "unset" { type = string }
variable "token" {
  default   = "hunter2"
  sensitive = true
}
locals { zones = ["a", "b"] }
resource "terraform_data" "new" {}
"#;

fn project() -> Project {
    Project::new(&[("main.tf", MODULE)])
}

#[test]
fn json_tells_known_pending_unseen_and_secret_apart() {
    let answers = [
        ("toset(local.zones)", r#"{"value":["a","b"],"type":["set","string"]}"#),
        ("1e30 + 1", r#"{"value":1000000000000000000000000000001,"type":"number"}"#),
        ("[terraform_data.new.id]", r#"{"unknown":"pending","type":["tuple",["string"]]}"#),
        ("[terraform_data.new.id, var.unset]", r#"{"unknown":"unseen","type":["tuple",["string","string"]]}"#),
        ("true ? 1 : provider::acme::f()", r#"{"unknown":"unseen","type":"dynamic"}"#),
        ("var.token", r#"{"sensitive":true,"type":"string"}"#),
        ("{ (var.token) = 1 }", r#"{"sensitive":true,"type":"dynamic"}"#),
    ];
    let input = answers.map(|(expression, _)| expression).join("\r\n");
    let output = Output::of(&mut project().command(&["eval", "--format", "json"]), &input);
    assert_eq!(output.stdout.lines().collect::<Vec<_>>(), answers.map(|(_, answer)| answer));
    assert_eq!(output.status, 0);
}

#[test]
fn each_line_gets_one_line_even_after_an_error() {
    let output = Output::of(&mut project().command(&["eval"]), "local.zones[9]\n\n{ a = { b = 1 } }\n[var.token]\n");
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert!(lines[0].starts_with("error: ") && lines[1].starts_with("error: "), "{lines:?}");
    assert_eq!(lines[2..], ["{ a = { b = 1 } }", "[(sensitive value)]"]);
    assert_eq!(output.status, 1);
    assert!(project().run(&["eval", "--format", "json", "local.zones[9]"]).json()["error"].is_string());
}

#[test]
fn an_expression_may_start_with_a_minus() {
    assert_eq!(project().run(&["eval", "-length(local.zones)"]).stdout, "-2\n");
    assert_eq!(project().run(&["eval", "-1", "--format", "json"]).json()["value"], -1);
}

#[test]
fn a_line_is_answered_before_the_next_arrives() {
    let project = project();
    let mut console = project.command(&["eval"]).spawn().unwrap();
    let mut answers = BufReader::new(console.stdout.take().unwrap()).lines();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || answers.try_for_each(|line| sender.send(line.unwrap())));
    for number in 1..3 {
        writeln!(console.stdin.as_mut().unwrap(), "{number} * 2").unwrap();
        assert_eq!(receiver.recv_timeout(DEADLINE).unwrap(), (number * 2).to_string());
    }
    assert!(console.wait().unwrap().success());
}
