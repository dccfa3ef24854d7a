//! `import` and `moved` blocks, and other places that take addresses.

use tfeach_fixtures::assert_found;

const NODES: &str = "resource \"terraform_data\" \"a\" {\n  for_each = toset([\"x\", \"y\"])\n}\n";

#[test]
fn an_import_needs_a_known_id() {
    let importing = |id: &str| {
        format!(
            "import {{\n  to = terraform_data.a[\"x\"]\n  id = {id}\n}}\n{NODES}resource \"terraform_data\" \"b\" {{}}\n"
        )
    };
    for id in ["null", "\"\"", "[\"a\"]", "terraform_data.b.id"] {
        assert_found(&importing(id), &["import-id main.tf:3"]);
    }
    for id in ["5", "sensitive(\"a\")", "terraform.workspace"] {
        assert_found(&importing(id), &[]);
    }
}

#[test]
fn a_move_is_fixed_and_has_one_start_and_one_end() {
    let moving = |ends: &[(&str, &str)]| {
        let block = |(from, to): &(&str, &str)| {
            format!("moved {{\n  from = terraform_data.a{from}\n  to = terraform_data.a{to}\n}}\n")
        };
        ends.iter().map(block).collect::<String>() + NODES
    };
    for key in ["[each.key]", "[x]", "[*]"] {
        assert_found(&moving(&[("[0]", key)]), &["computed-reference main.tf:3"]);
    }
    assert_found(&moving(&[("[0]", "[\"x\"]"), ("[1]", "[\"x\"]")]), &["ambiguous-move main.tf:5"]);
    assert_found(&moving(&[("[0]", "[\"x\"]"), (".0", "[\"x\"]")]), &[]);
    assert_found(&moving(&[("_old", ""), ("[0]", "")]), &["move-target main.tf:7"]);
}

#[test]
fn a_replacement_trigger_takes_no_splat() {
    let block = "resource \"terraform_data\" \"b\" {\n  lifecycle {\n    replace_triggered_by = [terraform_data.c[*].id]\n  }\n}\n";
    assert_found(
        &format!("{block}resource \"terraform_data\" \"c\" {{\n  count = 2\n}}\n"),
        &["computed-reference main.tf:3"],
    );
}

#[test]
fn count_and_for_each_name_nothing_else() {
    assert_found("variable \"count\" {}\nvariable \"counts\" {}\n", &["misplaced-for-each main.tf:1"]);
    assert_found("resource \"terraform_data\" \"a\" {\n  for_each {\n  }\n}\n", &["misplaced-for-each main.tf:2"]);
}
