//! The changes from one configuration to another. The expected ones are those that Terraform 1.15.5 plans.

use std::sync::Arc;

use tfeach_eval::{BlockKind, Cancel};
use tfeach_fixtures::Project;
use tfeach_plan::{Action, Change, Detail, Difference, Plan, diff};

fn plan(fixture: &str) -> Plan {
    let project = Project::new(fixture);
    Plan::of(project.analysis.workspace(), &Arc::new(project.scenario()), Detail::Arguments, &Cancel::default())
}

fn describe(change: &Change) -> String {
    let action = match &change.action {
        Action::Create => "create".into(),
        Action::Import => "import".into(),
        Action::Move => "move".into(),
        Action::Destroy => "destroy".into(),
        Action::Forget => "forget".into(),
        Action::Undecided => "undecided".into(),
        Action::Update(differences) => {
            let paths = differences
                .iter()
                .map(|(Difference::Argument { path, .. } | Difference::Blocks { path, .. })| path.as_str());
            format!("update {} of", paths.collect::<Vec<_>>().join(", "))
        }
    };
    let from = change.previous.as_ref().map(|it| format!(" from {it}")).unwrap_or_default();
    format!("{action} {}{from}", change.address).replace("terraform_data.", "").replace('"', "")
}

#[track_caller]
fn assert_changes(before: &str, after: &str, expected: &[&str]) {
    let (before, after) = (plan(before), plan(after));
    let changes = diff(&before, &after);
    let managed = changes.iter().filter(|it| it.address.kind() == BlockKind::Managed);
    assert_eq!(managed.map(describe).collect::<Vec<_>>(), expected);
}

fn resource(name: &str, body: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n{body}\n}}\n")
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to = {to}\n}}\n")
}

#[test]
fn other_keys_destroy_and_create() {
    let keyed = |keys: &str| resource("a", &format!("for_each = toset([{keys}])"));
    assert_changes(&keyed("\"x\", \"y\""), &keyed("\"y\", \"z\""), &["destroy a[x]", "create a[z]"]);
}

#[test]
fn moves_are_followed_along_a_chain() {
    let moves =
        moved("terraform_data.a", "terraform_data.b") + &moved("terraform_data.b[0]", "terraform_data.b[\"x\"]");
    let after = resource("b", "for_each = toset([\"x\"])") + &moves;
    assert_changes(&resource("a", "count = 2"), &after, &["move b[x] from a[0]", "destroy b[1] from a[1]"]);
}

#[test]
fn a_module_moves_with_all_that_is_in_it() {
    let child = format!("--- m/main.tf\n{}", resource("a", ""));
    let call = |name: &str| format!("module \"{name}\" {{\n  source = \"./m\"\n  count = 1\n}}\n");
    let after = call("new") + &moved("module.old", "module.new") + &child;
    assert_changes(&(call("old") + &child), &after, &["move module.new[0].a from module.old[0].a"]);
}

#[test]
fn only_count_implies_a_move() {
    assert_changes(&resource("a", ""), &resource("a", "count = 1"), &["move a[0] from a"]);
    assert_changes(&resource("a", "count = 1"), &resource("a", ""), &["move a from a[0]"]);
    assert_changes(&resource("a", ""), &resource("a", "for_each = toset([\"x\"])"), &["destroy a", "create a[x]"]);
}

#[test]
fn removed_and_import_blocks_spare_the_objects() {
    let removed = |destroy: bool| {
        format!("removed {{\n  from = terraform_data.a\n  lifecycle {{\n    destroy = {destroy}\n  }}\n}}\n")
    };
    let other = resource("b", "");
    assert_changes(&(resource("a", "count = 1") + &other), &(removed(false) + &other), &["forget a[0]"]);
    assert_changes(&(resource("a", "") + &other), &(removed(true) + &other), &["destroy a"]);
    let imported = resource("c", "") + "import {\n  to = terraform_data.c\n  id = \"1\"\n}\n";
    assert_changes(&other, &(imported + &other), &["import c"]);
}

#[test]
fn nested_blocks_are_compared_by_path() {
    let group = |port: u32| {
        format!(
            "resource \"some_group\" \"a\" {{\n  rule {{\n    port = 1\n  }}\n  rule {{\n    port = {port}\n  }}\n}}\n"
        )
    };
    assert_changes(&group(2), &group(3), &["update rule[1].port of some_group.a"]);
}

#[test]
fn instances_that_are_not_known_are_not_taken_for_lost() {
    let unseen = "variable \"n\" {}\n".to_string() + &resource("a", "count = var.n");
    assert_changes(&resource("a", "count = 1"), &unseen, &["undecided a[0]", "undecided a"]);
}
