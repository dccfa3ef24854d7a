//! An error is what Terraform rejects whatever tfeach cannot see. Anything less certain is a warning, or nothing.

use tfeach_check::Severity::{self, Error, Warning};
use tfeach_fixtures::Project;

#[track_caller]
fn assert_severities(fixture: &str, expected: &[Severity]) {
    let project = Project::new(fixture);
    let problems = project.problems();
    let found: Vec<Severity> = problems.iter().map(|finding| finding.severity).collect();
    assert_eq!(found, expected, "{}", project.describe(&problems));
}

const FIRST_ZONE: &str = r#"
variable "zones" {
  type    = list(string)
  default = []
}
output "first" {
  value = var.zones[0]
}
"#;

#[test]
fn a_default_or_a_picked_file_can_be_overridden() {
    assert_severities(FIRST_ZONE, &[Warning]);
    assert_severities(&format!("{FIRST_ZONE}--- dev.tfvars\nzones = []\n"), &[Warning]);
    assert_severities(&format!("{FIRST_ZONE}--- terraform.tfvars\nzones = []\n"), &[Error]);
    assert_severities(
        &format!("{FIRST_ZONE}--- terraform.tfvars\nzones = []\n--- dev.tfvars\nzones = [\"a\"]\n"),
        &[Warning],
    );
}

#[test]
fn a_called_modules_default_cannot() {
    assert_severities(&format!("module \"m\" {{\n  source = \"./m\"\n}}\n--- m/main.tf\n{FIRST_ZONE}"), &[Error]);
}

#[test]
fn a_fault_behind_a_default_is_a_warning() {
    let fixture = r#"
variable "on" {
  default = true
}
output "first" {
  value = var.on ? [][0] : "none"
}
"#;
    assert_severities(fixture, &[Warning]);
    assert_severities(&fixture.replace("default = true", "type = bool"), &[]);
}

#[test]
fn a_resource_may_exist_already_but_a_uuid_never_does() {
    let keyed_by = |key: &str| {
        format!(
            "resource \"terraform_data\" \"a\" {{}}\nresource \"terraform_data\" \"b\" {{\n  for_each = toset([{key}])\n}}\n"
        )
    };
    assert_severities(&keyed_by("terraform_data.a.id"), &[Warning]);
    assert_severities(&keyed_by("uuid()"), &[Error]);
    assert_severities(&(keyed_by("terraform_data.a.id") + "import {\n  to = terraform_data.a\n  id = \"1\"\n}\n"), &[]);
}

#[test]
fn a_reference_in_dynamic_content_fails_only_once_there_is_an_element() {
    let over = |collection: &str| {
        format!(
            r#"
variable "parts" {{
  type = list(string)
}}
data "cloudinit_config" "boot" {{
  dynamic "part" {{
    for_each = {collection}
    content {{
      content = each.value
    }}
  }}
}}
"#
        )
    };
    assert_severities(&over("var.parts"), &[Warning]);
    assert_severities(&over(r#"["a"]"#), &[Error]);
}

#[test]
fn a_misspelt_read_is_excused_only_by_the_right_spelling_on_the_same_object() {
    let falling_back_on = |fallback: &str| {
        let declaration = "{\n  type = object({ timeout = number })\n}";
        format!(
            "variable \"a\" {declaration}\nvariable \"b\" {declaration}\n\
             output \"timeout\" {{\n  value = try(var.a.timoeut, {fallback})\n}}\n"
        )
    };
    assert_severities(&falling_back_on("var.a.timeout"), &[]);
    assert_severities(&falling_back_on("var.b.timeout"), &[Warning]);
}

#[test]
fn what_is_missing_is_unseen() {
    let fixture = r#"
module "away" {
  source = "./not-checked-out"
}
resource "terraform_data" "a" {
  for_each = yamldecode(file("${path.module}/generated.yaml")).things
  input    = [each.value.x, module.away.y[0], var.elsewhere.z, local.generated[1], provider::acme::f(1).w]
}
--- .gitignore
not-checked-out/
generated.tf
"#;
    assert_severities(fixture, &[]);
}

#[test]
fn an_unseen_branch_may_change_the_type_of_the_other() {
    let fixture = r#"
variable "names" {}
resource "terraform_data" "a" {
  for_each = true ? ["x"] : var.names
}
"#;
    assert_severities(fixture, &[]);
}

#[test]
fn a_loop_over_a_secret_marks_only_its_result() {
    let fixture = r#"
variable "tokens" {
  sensitive = true
  default   = { deploy = "placeholder" }
}
resource "terraform_data" "a" {
  for_each = toset(nonsensitive([for name, token in var.tokens : name]))
}
"#;
    assert_severities(fixture, &[]);
}

#[test]
fn an_empty_default_is_a_placeholder_where_inputs_must_come_from_elsewhere() {
    let unrelated = format!("variable \"name\" {{}}\n{FIRST_ZONE}");
    assert_severities(&unrelated, &[Warning]);
    assert_severities(&format!("--- modules/a/main.tf\n{unrelated}"), &[]);
    assert_severities(&format!("{FIRST_ZONE}--- schema.yaml\nvariables:\n  zones:\n    required: true\n"), &[]);
    let needs_input = format!("{unrelated}resource \"aws_vpc\" \"a\" {{}}\n");
    assert_severities(&format!("{needs_input}provider \"aws\" {{ region = \"a\" }}\n"), &[Warning]);
    assert_severities(&needs_input, &[]);
    let project = Project::new(&needs_input);
    assert!(
        matches!(&project.findings()[..], [hint] if hint.message.to_string().contains("only with the empty defaults"))
    );
    assert_severities(&format!("{needs_input}--- dev.tfvars\nname = \"a\"\n"), &[Warning]);
    assert_severities(&needs_input.replace("= []", "= [\"a\"]").replace("[0]", "[1]"), &[Warning]);
    let null_for_each =
        "variable \"all\" {\n  default = null\n}\nresource \"terraform_data\" \"a\" {\n  for_each = var.all\n}\n";
    assert_severities(&format!("{needs_input}{null_for_each}"), &[Warning]);
}

#[test]
fn code_for_an_old_terraform_is_not_held_to_later_changes() {
    let pinned = |constraint: &str, value: &str| {
        format!("terraform {{\n  required_version = \"{constraint}\"\n}}\noutput \"a\" {{\n  value = {value}\n}}\n")
    };
    assert_severities(&pinned("~> 0.12.0", "list(\"a\")"), &[]);
    assert_severities(&pinned(">= 0.12", "list(\"a\")"), &[Error]);
    assert_severities(&pinned("~> 0.11.2", "compact([[\"a\"]])"), &[]);
    assert_severities(&pinned("~> 0.12.0", "compact([[\"a\"]])"), &[Error]);
}

#[test]
fn a_later_release_of_a_large_provider_may_have_an_attribute_that_is_no_slip() {
    let read = |kind: &str, name: &str| {
        format!("resource \"{kind}\" \"a\" {{}}\noutput \"a\" {{\n  value = {kind}.a.{name}\n}}\n")
    };
    assert_severities(&read("aws_vpc", "added_since"), &[]);
    assert_severities(&read("aws_vpc", "cidr_blocks"), &[Warning]);
    assert_severities(&read("random_pet", "added_since"), &[Warning]);
}

#[test]
fn a_long_values_file_is_used_despite_some_undeclared_names() {
    let declared: String = (0..24).map(|it| format!("variable \"v{it}\" {{}}\n")).collect();
    let with_leftovers = |count: usize| {
        let entries: String =
            (0..24).map(|it| format!("v{it} = 1\n")).chain((0..count).map(|it| format!("old{it} = 1\n"))).collect();
        format!("{declared}{FIRST_ZONE}--- dev.tfvars\nzones = []\n{entries}")
    };
    assert_severities(&with_leftovers(4), &[Warning]);
    assert_severities(&with_leftovers(12), &[]);
}

#[test]
fn a_template_file_fails_only_where_it_has_an_instance() {
    let data = |count: &str| {
        format!(
            "variable \"pages\" {{}}\ndata \"template_file\" \"page\" {{\n  count = {count}\n  \
             template = file(\"${{path.module}}/page.tpl\")\n}}\n--- page.tpl\n${{title}}\n"
        )
    };
    assert_severities(&data("1"), &[Error]);
    assert_severities(&data("var.pages"), &[Warning]);
}

#[test]
fn an_empty_default_is_a_placeholder_where_more_inputs_must_come() {
    let demand = "variable \"stage\" {\n  default = \"\"\n  validation {\n    condition = var.stage != \"\"\n    \
                  error_message = \"Give it.\"\n  }\n}\nvariable \"size\" {}\n";
    assert_severities(&format!("{FIRST_ZONE}{demand}"), &[]);
    // The file lacks `stage`, which is the one finding.
    assert_severities(&format!("{FIRST_ZONE}{demand}--- dev.tfvars\nsize = 1\n"), &[Warning]);
    assert_severities(&format!("{FIRST_ZONE}{demand}--- dev.tfvars\nstage = \"\"\n"), &[Warning, Warning]);
    assert_severities(&format!("{FIRST_ZONE}--- examples/small.tfvars\nzones = [\"a\"]\n"), &[]);

    let component = format!("{FIRST_ZONE}variable \"region\" {{}}\nprovider \"aws\" {{\n  region = var.region\n}}\n");
    assert_severities(&format!("--- modules/dns/main.tf\n{component}"), &[]);
    assert_severities(&format!("--- live/dns/main.tf\n{component}"), &[Warning]);
}
