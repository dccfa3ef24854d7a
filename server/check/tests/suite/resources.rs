//! Variations on the mistakes in a resource's blocks, settings and attributes, each beside its near miss.

use tfeach_check::Severity;
use tfeach_fixtures::{Project, assert_found};

/// The body starts on line 3, and `terraform_data.a` has the same keys.
#[track_caller]
fn assert_body(body: &str, expected: &[&str]) {
    let block = |name: &str, body: &str| {
        format!("resource \"terraform_data\" \"{name}\" {{\n  for_each = {{ x = \"x\" }}\n{body}\n}}\n")
    };
    assert_found(&(block("b", body) + &block("a", "")), expected);
}

fn severities(fixture: &str) -> Vec<Severity> {
    Project::new(fixture).findings().iter().map(|finding| finding.severity).collect()
}

#[test]
fn an_instance_has_only_the_attributes_of_its_schema() {
    let expected = ["missing-attribute main.tf:3"];
    assert_body("input = terraform_data.a[each.key].name", &expected);
    assert_body("input = values(terraform_data.a)[*].ids", &expected);
    assert_body("input = [for a in terraform_data.a : a.key]", &expected);
    assert_body("input = [for a in terraform_data.a : [a.id, a.output, a.triggers_replace]]", &[]);
    assert_body("input = [for a in terraform_data.a : can(a.name) ? a.name : lookup(a, \"other\", 1)]", &[]);
    assert_body("input = [for a in terraform_data.a : merge(a, { name = 1 }).name]", &[]);
}

#[test]
fn a_missing_attribute_is_as_certain_as_the_schema() {
    let read = |kind: &str| {
        severities(&format!("resource \"{kind}\" \"a\" {{}}\noutput \"o\" {{\n  value = {kind}.a.name\n}}\n"))
    };
    assert_eq!(read("terraform_data"), [Severity::Error]);
    assert_eq!(read("random_pet"), [Severity::Warning]);
    assert_eq!(read("other_thing"), []);
}

#[test]
fn lifecycle_settings_cannot_be_computed() {
    let assert_setting = |setting: &str, expected| assert_body(&format!("lifecycle {{\n{setting}\n}}"), expected);
    let expected = ["computed-reference main.tf:4"];
    assert_setting("prevent_destroy = each.value == \"x\"", &expected);
    assert_setting("ignore_changes = [for name in [\"input\"] : name]", &expected);
    assert_setting("ignore_changes = [input[each.key]]", &expected);
    assert_setting("replace_triggered_by = [terraform_data.a[each.value].id]", &expected);
    assert_setting("prevent_destroy = true", &[]);
    assert_setting("ignore_changes = all", &[]);
    assert_setting("ignore_changes = [input[\"k\"], \"triggers_replace\"]", &[]);
    assert_setting("replace_triggered_by = [terraform_data.a[each.key].id]", &[]);
}

#[test]
fn a_modules_source_cannot_vary() {
    let fixture = "module \"m\" {\n  for_each = { a = 1 }\n  source = \"./${each.key}\"\n}\n";
    assert_found(fixture, &["computed-reference main.tf:3"]);
}

#[test]
fn a_provisioner_has_no_blocks_to_generate() {
    let body =
        "provisioner \"local-exec\" {\ncommand = \"x\"\ndynamic \"environment\" {\nfor_each = [1]\ncontent {}\n}\n}";
    assert_body(body, &["cannot-be-dynamic main.tf:5"]);
}

#[test]
fn a_dynamic_label_is_a_slip_or_unknown() {
    let fixture = |label: &str| {
        format!("data \"cloudinit_config\" \"c\" {{\ndynamic \"{label}\" {{\nfor_each = [1]\ncontent {{}}\n}}\n}}\n")
    };
    assert_found(&fixture("parts"), &["misnamed-block main.tf:2"]);
    assert_found(&fixture("attachment"), &["unknown-argument main.tf:2"]);
}

#[test]
fn only_a_required_argument_rejects_null() {
    let fixture = |arguments: &str| {
        format!("resource \"local_file\" \"f\" {{\nfor_each = {{ a = null }}\ncontent = \"x\"\n{arguments}\n}}\n")
    };
    assert_found(&fixture("filename = each.value"), &["argument-type main.tf:4"]);
    assert_found(&fixture("filename = each.key\nfile_permission = each.value"), &[]);
}

#[test]
fn a_bad_key_after_a_pending_one_fails_only_at_apply() {
    let keyed_by = |keys: &str| {
        let output = format!("output \"o\" {{\n  value = {{ for key in [{keys}] : key => 1 }}\n}}\n");
        severities(&format!("resource \"terraform_data\" \"a\" {{}}\n{output}"))
    };
    assert_eq!(keyed_by("terraform_data.a.id, [1]"), [Severity::Warning]);
    assert_eq!(keyed_by("[1], terraform_data.a.id"), [Severity::Error]);
}
