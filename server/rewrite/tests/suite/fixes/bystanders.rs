//! A fix leaves alone what works without it.

use tfeach_fixtures::Project;

use super::{assert_fix, offers};
use crate::fixes::assert_no_fix;

fn titles(fixture: &str) -> Vec<String> {
    let project = Project::new(fixture);
    assert!(!project.problems().is_empty(), "the fixture has no finding");
    offers(&project).into_iter().map(|(_, fix)| fix.title).collect()
}

const SECOND_ZONE: &str = r#"variable "zones" {
  type = list(string)
}
resource "terraform_data" "nat" {
  input = var.zones[1]
}
"#;

#[test]
fn not_in_another_environment() {
    let alone = format!("{SECOND_ZONE}--- dev.tfvars\nzones = [\"a\"]\n");
    assert!(titles(&alone).iter().any(|title| title.starts_with("Count from 0")));
    let beside = format!("{alone}--- prod.tfvars\nzones = [\"a\", \"b\"]\n");
    assert_no_fix(&beside, "guard_index");
}

#[test]
fn not_for_another_caller() {
    let call = |name: &str, zones: &str| format!("module \"{name}\" {{\n  source = \"./m\"\n  zones  = {zones}\n}}\n");
    let fixture = call("dev", "[\"a\"]") + &call("prod", "[\"a\", \"b\"]") + "--- m/main.tf\n" + SECOND_ZONE;
    assert_no_fix(&fixture, "guard_index");
}

#[test]
fn one_that_changes_a_sibling_instance_says_so_and_comes_last() {
    let fixture = r#"resource "terraform_data" "app" {
  for_each = { web = { port = 80, ports = [80] }, api = { ports = [8080] } }
  input    = each.value.port
}
"#;
    let titles = titles(fixture);
    assert!(titles.len() > 1);
    assert_eq!(titles.last().unwrap(), "Change to `ports` (also changes `terraform_data.app`)");
}

#[test]
fn one_that_gives_working_code_other_addresses_says_so() {
    let fixture =
        "resource \"terraform_data\" \"a\" {\n  for_each = yamldecode(file(\"a.yaml\"))\n}\n--- a.yaml\nse: 1\nno: 2\n";
    assert_eq!(titles(fixture), ["Write the key as `\"no\"` (changes addresses)"]);
}

#[test]
fn standing_in_for_null_converts_no_other_entry() {
    let output = |members: &str| {
        format!(
            "output \"o\" {{\n  value = [for team in yamldecode(file(\"a.yaml\")) : [for it in {members} : it]]\n}}\n"
        )
    };
    let fixture = |members: &str| output("team.members") + &format!("--- a.yaml\n- members: {members}\n- members:\n");
    let title = "Use `[]` when it is null";
    assert_fix(&fixture("[a, b]"), title, &output("coalesce(team.members, [])"));
    for members in ["[a, 1]", "[{roles: [admin]}, {roles: null}]"] {
        assert_fix(&fixture(members), title, &output("try(concat(team.members), [])"));
    }
    assert_fix(&fixture("{a: x, b: 1}"), "Use `{}` when it is null", &output("merge({}, team.members)"));
}
