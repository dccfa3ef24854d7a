//! Mistakes that follow from declared types or from the text, in code whose inputs are not at hand.

use tfeach_fixtures::assert_found;

const CHILD: &str = "--- m/main.tf\noutput \"vpc_id\" {\n  value = \"a\"\n}\n";

fn variable(ty: &str) -> String {
    format!("variable \"v\" {{\n  type = {ty}\n}}\n")
}

#[track_caller]
fn assert_resource(ty: &str, body: &str, expected: &[&str]) {
    assert_found(&format!("resource \"terraform_data\" \"a\" {{\n  {body}\n}}\n{}", variable(ty)), expected);
}

#[test]
fn a_set_of_non_strings_fails_once_it_has_an_element() {
    assert_resource("set(object({ a = string }))", "for_each = var.v", &["for-each-without-keys main.tf:2"]);
    assert_resource("list(number)", "for_each = toset(var.v)", &["for-each-non-strings main.tf:2"]);
    let product = "for_each = toset(setproduct(var.v, var.v))";
    assert_resource("list(string)", product, &["for-each-without-keys main.tf:2"]);
    assert_resource("list(number)", "for_each = toset([for it in var.v : tostring(it)])", &[]);
    assert_resource("list(number)", "for_each = toset(concat(var.v, [\"a\"]))", &[]);
    assert_resource("set(any)", "for_each = var.v", &[]);
}

#[test]
fn a_null_branch_fails_once_it_is_taken() {
    assert_resource("bool", "count = var.v ? 1 : null", &["invalid-count main.tf:2"]);
    assert_resource("bool", "for_each = var.v ? { a = 1 } : null", &["null-collection main.tf:2"]);
    assert_resource("bool", "count = false ? 1 : null", &["invalid-count main.tf:2"]);
    assert_resource("bool", "input = var.v ? 1 : null", &[]);
}

#[test]
fn a_merge_of_declared_objects_has_no_other_attributes() {
    let reading = |name: &str| format!("input = [for k, it in var.v : merge(it, {{ key = k }}).{name}]");
    assert_resource("map(object({ name = string }))", &reading("nmae"), &["missing-attribute main.tf:2"]);
    assert_resource("map(object({ name = string }))", &reading("key"), &[]);
    assert_resource("map(map(string))", &reading("nmae"), &[]);
}

#[test]
fn the_elements_that_a_loop_builds_must_fit() {
    let passing = |element: &str| {
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  v = [for it in var.v : {element}]\n}}\n");
        format!(
            "{call}{}--- m/main.tf\n{}",
            variable("list(string)"),
            variable("list(object({ a = string, b = string }))")
        )
    };
    assert_found(&passing("{ a = it }"), &["variable-type main.tf:3"]);
    assert_found(&passing("{ a = it, b = 1 }"), &[]);
}

#[test]
fn the_outputs_of_a_repeated_module_are_known_without_its_keys() {
    let reading = |value: &str| {
        let call = "module \"m\" {\n  source = \"./m\"\n  for_each = var.v\n}\n";
        format!("output \"o\" {{\n  value = {value}\n}}\n{call}{}{CHILD}", variable("map(string)"))
    };
    assert_found(&reading("module.m.vpc_id"), &["missing-instance-key main.tf:2"]);
    assert_found(&reading("[for it in module.m : it.vpc]"), &["missing-attribute main.tf:2"]);
    assert_found(&reading("try(module.m[\"a\"].vpcid, null)"), &["always-falls-back main.tf:2"]);
    for sound in ["module.m.main.vpc_id", "module.m.vpc_id.vpc_id", "[for it in module.m : it.vpc_id]"] {
        assert_found(&reading(sound), &[]);
    }
}

#[test]
fn a_set_of_ids_is_pending_however_many_there_are() {
    let keyed_by =
        |keys: &str| format!("for_each = toset({keys})\n}}\nresource \"terraform_data\" \"b\" {{\n  for_each = var.v");
    for keys in ["[for it in terraform_data.b : it.id]", "values(terraform_data.b)[*].id"] {
        assert_resource("map(string)", &keyed_by(keys), &["pending-for-each main.tf:2"]);
    }
    assert_resource("map(string)", &keyed_by("keys(terraform_data.b)"), &[]);
}

#[test]
fn flattened_objects_make_no_keys() {
    let pairs = "for_each = toset(flatten([for k, all in var.v : [for it in all : { k = k, it = it }]]))";
    assert_resource("map(list(string))", pairs, &["for-each-without-keys main.tf:2"]);
    assert_resource("map(list(string))\n  default = {}", pairs, &[]);
}

#[test]
fn try_does_not_cover_an_attribute_that_a_resource_lacks() {
    let reading =
        |read: &str| format!("input = try({read}, null)\n}}\nresource \"terraform_data\" \"b\" {{\n  count = var.v");
    assert_resource("number", &reading("terraform_data.b[0].idd"), &["missing-attribute main.tf:2"]);
    assert_resource("number", &reading("one(terraform_data.b).other"), &[]);
}

#[test]
fn only_an_object_forgets_that_its_key_was_secret() {
    let secret = "string\n  sensitive = true\n  default = \"a\"";
    assert_resource(secret, "for_each = toset({ a = [\"b\"] }[var.v])", &[]);
    assert_resource(secret, "for_each = toset(tomap({ a = [\"b\"] })[var.v])", &["sensitive-for-each main.tf:2"]);
}

#[test]
fn a_position_is_no_key_of_a_block_that_is_keyed_by_name() {
    let reading = |key: &str, read: &str| {
        let block =
            format!("resource \"terraform_data\" \"a\" {{\n  for_each = {{ for i, it in var.v : {key} => it }}\n}}\n");
        format!("output \"o\" {{\n  value = {read}\n}}\n{block}{}", variable("list(object({ name = string }))"))
    };
    assert_found(&reading("it.name", "terraform_data.a[0]"), &["wrong-instance-key main.tf:2"]);
    assert_found(&reading("it.name", "try(terraform_data.a[0], null)"), &[]);
    assert_eq!(tfeach_fixtures::Project::new(&reading("i", "terraform_data.a[0]")).problems(), []);
}

#[test]
fn a_map_keyed_by_the_ids_of_unseen_instances_is_pending() {
    let source = "}\nresource \"terraform_data\" \"b\" {\n  for_each = var.v";
    let keyed = |key: &str| format!("for_each = {{ for k, it in terraform_data.b : {key} => it }}\n{source}");
    assert_resource("set(string)", &keyed("it.id"), &["pending-for-each main.tf:2"]);
    assert_resource("set(string)", &keyed("k"), &[]);
}

#[test]
fn a_key_with_steps_needs_parentheses_unless_a_step_is_computed() {
    let ty = "object({ name = string, names = list(string), at = number })";
    assert_resource(ty, "input = { var.v.name = 1 }", &["ambiguous-key main.tf:2"]);
    assert_resource(ty, "input = { var.v.names[0] = 1 }", &["ambiguous-key main.tf:2"]);
    assert_resource(ty, "input = { (var.v.name) = 1, \"${var.v.name}s\" = 2, var.v.names[var.v.at] = 3 }", &[]);
}

#[test]
fn only_a_function_that_is_nearly_known_is_misspelt() {
    assert_resource("list(string)", "count = lenght(var.v)", &["misspelt-function main.tf:2"]);
    assert_resource("list(string)", "count = brandnew(var.v)", &["unknown-function main.tf:2"]);
    assert_resource("list(string)", "count = provider::a::lenght(var.v)", &["unknown-function main.tf:2"]);
}

#[test]
fn keys_that_are_seen_to_be_numbers_may_be_read_by_number() {
    let fixture = r#"variable "names" {}
resource "terraform_data" "a" {
  for_each = toset(var.names)
}
output "o" {
  value = terraform_data.a[0]
}
"#;
    assert_found(fixture, &["wrong-instance-key main.tf:6"]);
    assert_found(&format!("{fixture}--- terraform.tfvars\nnames = [\"0\"]\n"), &[]);
}

#[test]
fn a_provisioner_takes_only_its_own_types() {
    let running = |arguments: &str| format!("provisioner \"local-exec\" {{\n{arguments}\n}}");
    assert_resource("list(string)", &running("command = var.v"), &["collection-for-single-value main.tf:3"]);
    assert_resource(
        "list(string)",
        &running("environment = { HOSTS = var.v }\ncommand = \"x\""),
        &["argument-type main.tf:3"],
    );
    let sound = "command = var.v[0]\ninterpreter = var.v\nenvironment = { COUNT = length(var.v), NONE = null }";
    assert_resource("list(string)", &running(sound), &[]);
}

#[test]
fn one_resource_is_no_map_of_instances() {
    let over = |repeat: &str| {
        format!(
            "for_each = terraform_data.b\ninput = each.value.id\n}}\nresource \"terraform_data\" \"b\" {{\n{repeat}"
        )
    };
    assert_resource("set(string)", &over(""), &["iterated-single-object main.tf:2"]);
    assert_resource("set(string)", &over("for_each = var.v"), &[]);
}

#[test]
fn a_dynamic_block_is_known_by_its_content() {
    let fixture = |content: &str| {
        format!(
            "data \"cloudinit_config\" \"a\" {{\n  dynamic \"scripts\" {{\n    for_each = [1]\n    content {{\n{content}\n}}\n}}\n}}\n"
        )
    };
    assert_found(&fixture("content = scripts.value"), &["misnamed-block main.tf:2"]);
    assert_found(&fixture("part {\ncontent = scripts.value\n}"), &["misnamed-block main.tf:2"]);
    assert_found(&fixture("novelty = scripts.value"), &["unknown-argument main.tf:2"]);
}
