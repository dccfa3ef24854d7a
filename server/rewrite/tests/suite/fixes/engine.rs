//! What verification lets through.

use tfeach_check::rules;
use tfeach_eval::Cancel;
use tfeach_fixtures::{Project, joined, split_files};
use tfeach_rewrite::edit::Edit;
use tfeach_rewrite::{Candidate, Fix, Refusal};

use super::edited;
use super::editing::find;

/// Tries replacements in `main.tf` as a fix of the first finding, or as a refactoring if there is none.
fn trial(fixture: &str, changes: &[(&str, &str)], more: impl Fn(Candidate) -> Candidate) -> Result<Fix, Refusal> {
    let project = Project::new(fixture);
    let edits = changes.iter().map(|(old, new)| Edit::replace(find(&project.analysis, "main.tf", old), *new));
    more(Candidate::new("Try", edits)).verify(&project.analysis, project.problems().first(), &Cancel::default())
}

fn verdict(fixture: &str, changes: &[(&str, &str)]) -> &'static str {
    match trial(fixture, changes, |it| it) {
        Ok(_) => "works",
        Err(Refusal::StillFails(_)) => "still fails",
        Err(Refusal::Breaks(_)) => "breaks",
        Err(Refusal::Undeclared(_)) => "undeclared",
        Err(Refusal::Malformed) => "malformed",
        Err(other) => panic!("{other}"),
    }
}

const LOCALS: &str = "locals {\n  size = [1][4]\n  rest = [\"a\"]\n  first = local.rest[0]\n}\n";

#[test]
fn the_finding_must_go_and_the_new_code_must_work() {
    assert_eq!(verdict(LOCALS, &[("4", "0")]), "works");
    assert_eq!(verdict(LOCALS, &[("4", "5")]), "still fails");
    assert_eq!(verdict(LOCALS, &[("[1][4]", "upper([])")]), "still fails");
    assert_eq!(verdict(LOCALS, &[("[1][4]", "[1")]), "breaks");
    assert_eq!(verdict(LOCALS, &[("first", "second")]), "still fails");
    assert_eq!(verdict(LOCALS, &[("[1][4]", "local.missing")]), "undeclared");
    assert_eq!(verdict(LOCALS, &[("[1][4]", "1"), ("4", "0")]), "malformed");
}

#[test]
fn code_that_worked_must_still_work() {
    assert_eq!(verdict(LOCALS, &[("4", "0"), ("[\"a\"]", "[]")]), "breaks");
    assert_eq!(verdict(LOCALS, &[("4", "0"), ("rest", "others")]), "undeclared");
    let sound = LOCALS.replace('4', "0");
    assert_eq!(verdict(&sound, &[("[\"a\"]", "[\"b\"]")]), "works");
    assert_eq!(verdict(&sound, &[("[\"a\"]", "[]")]), "breaks");
    assert_eq!(verdict(&sound, &[("size", "size")]), "malformed");
}

#[test]
fn other_findings_may_stay_or_be_moved() {
    let fixture = "locals {\n  a = [1][4]\n  b = upper([])\n}\n";
    assert_eq!(verdict(fixture, &[("[1][4]", "[\n1,\n][0]")]), "works");
    assert_eq!(verdict(fixture, &[("[1][4]", "1\nc = upper([])"), ("upper([])", "local.c")]), "works");
    assert_eq!(verdict(fixture, &[("[1][4]", "upper([])")]), "still fails");
}

#[test]
fn a_fault_that_was_hidden_may_show() {
    let spoiled = "locals {\n  a = [[]][4]\n  b = upper(local.a)\n}\n";
    assert_eq!(verdict(spoiled, &[("4", "0")]), "works");
    let unreached = r#"module "a" {
  count  = [1][4]
  source = "./a"
  list   = []
}
--- a/main.tf
variable "list" {}
locals {
  first = var.list[0]
}
"#;
    assert_eq!(verdict(unreached, &[("4", "0")]), "works");
}

#[test]
fn a_default_is_never_hidden() {
    let fixture = "variable \"a\" {\n  type    = list(string)\n  default = []\n}\n--- terraform.tfvars\na = \"x\"\n";
    assert_eq!(verdict(fixture, &[("list(string)", "string")]), "breaks");
}

#[test]
fn a_fault_in_one_environment_does_not_excuse_one_in_another() {
    let fixture = r#"variable "list" {}
locals {
  a     = [1][4]
  at    = 0
  entry = var.list[local.at]
}
--- envs/dev.tfvars
list = []
--- envs/prod.tfvars
list = [1]
"#;
    assert_eq!(verdict(fixture, &[("4", "0")]), "works");
    assert_eq!(verdict(fixture, &[("4", "0"), ("= 0", "= 1")]), "breaks");
}

#[test]
fn conditions_and_steps_see_the_result() {
    assert!(matches!(trial(LOCALS, &[("4", "0")], |it| it.provided(|_| false)), Err(Refusal::Unmet)));
    let step = |it: Candidate| {
        it.safe().then(|draft| Some(Edit::wrap(find(draft.after(), "main.tf", "7"), "(", " - 7)").into()))
    };
    let fix = trial(LOCALS, &[("4", "7")], step).unwrap();
    assert!(fix.is_safe());
    assert_eq!(fix.edits.iter().map(|edit| edit.text.as_str()).collect::<Vec<_>>(), ["(7 - 7)"]);
}

#[test]
fn a_follow_up_fix_joins_the_action() {
    let fixture = "locals {\n  a = [1][4]\n}\n";
    let changes = [("[1][4]", "[for x in [[1]] for y in x : y]")];
    assert_eq!(verdict(fixture, &changes), "still fails");
    let fix = trial(fixture, &changes, |it| it.safe().then_fixing(rules::named("second-for-clause").unwrap())).unwrap();
    let result = joined(&edited(&split_files(fixture), &fix.edits));
    assert_eq!(result, "--- main.tf\nlocals {\n  a = flatten([for x in [[1]] : [for y in x : y]])\n}\n");
    assert!(!fix.is_safe());
}

#[test]
fn json_syntax_and_installed_modules_are_left_alone() {
    let json = "{\"locals\": {\"a\": 1}}";
    let project =
        Project::new(&format!("--- a.tf.json\n{json}\n--- .terraform/modules/a/main.tf\nlocals {{ a = 1 }}\n"));
    let verify = |file, more: fn(Candidate) -> Candidate| {
        let candidate = Candidate::new("Try", [Edit::replace(find(&project.analysis, file, "1"), "2")]);
        more(candidate).verify(&project.analysis, None, &Cancel::default())
    };
    assert!(matches!(verify("a.tf.json", |it| it), Err(Refusal::OffLimits(_))));
    assert!(verify("a.tf.json", Candidate::writing_json).is_ok());
    assert!(matches!(verify(".terraform/modules/a/main.tf", |it| it), Err(Refusal::OffLimits(_))));
}

#[test]
fn a_change_is_followed_through_calls_outputs_and_templates() {
    let fixture = r#"locals {
  down = ["down"]
  up   = module.a.up[0]
  text = jsondecode(templatefile("t.tftpl", {})).key
}
module "a" {
  source = "./a"
  list   = local.down
}
--- t.tftpl
{"key": 1}
--- a/main.tf
variable "list" {
  type = list(string)
}
locals {
  first = var.list[0]
  own   = ["own"]
}
output "up" {
  value = local.own
}
"#;
    let project = Project::new(fixture);
    for (file, old, harmless, harmful) in [
        ("main.tf", "[\"down\"]", "[1]", "[]"),
        ("a/main.tf", "[\"own\"]", "[1]", "[]"),
        ("a/main.tf", "list(string)", "any", "list(number)"),
        ("a/main.tf", "output \"up\"", "output up", "output \"other\""),
        ("t.tftpl", "\"key\": 1", "\"key\": 2", "\"other\": 1"),
    ] {
        let verify = |new: &str| {
            let candidate = Candidate::new("Try", [Edit::replace(find(&project.analysis, file, old), new)]);
            candidate.verify(&project.analysis, None, &Cancel::default())
        };
        assert!(verify(harmless).is_ok(), "{harmless}");
        assert!(matches!(verify(harmful), Err(Refusal::Breaks(_))), "{harmful} in {file}");
    }
}
