//! Fixes for declared types.

use super::{assert_fix, assert_no_fix};

const WRAP: &str = "Wrap outer type in object()";
const VALUES: &str = "--- terraform.tfvars\ndb = { engine = \"pg\", ports = [5432] }\n";

fn variable(ty: &str, default: &str) -> String {
    let default = if default.is_empty() { String::new() } else { format!("\n  default = {default}\n") };
    format!("variable \"db\" {{\n  type = {ty}\n{default}}}\n")
}

#[test]
fn the_default_still_fits_the_object() {
    let object = "object({ engine = string, ports = list(number) })";
    let optional = "object({ engine = optional(string), ports = optional(list(number), []) })";
    let entry = "{ engine = \"my\", ports = [] }";
    for (default, ty, new_default) in [
        ("", object, ""),
        ("null", object, "null"),
        ("{}", optional, "{}"),
        (&format!("{{ main = {entry} }}"), object, entry),
    ] {
        assert_fix(&(variable(&format!("map({object})"), default) + VALUES), WRAP, &variable(ty, new_default));
    }
}

#[test]
fn a_default_with_several_entries_means_a_map() {
    let default = "{ a = { engine = \"my\", ports = [] }, b = { engine = \"pg\", ports = [] } }";
    for attributes in ["engine = string, ports = list(number)", "engine = optional(string), ports = optional(any)"] {
        assert_no_fix(
            &(variable(&format!("map(object({{ {attributes} }}))"), default) + VALUES),
            "wrap_type_in_object",
        );
    }
}

#[test]
fn an_old_terraform_gets_no_optional_attributes() {
    let values = "--- terraform.tfvars\ndb = { ports = [5432] }\n";
    for constraint in ["~> 1.2.0", ">= 0.13"] {
        let versions = format!("--- versions.tf\nterraform {{\n  required_version = \"{constraint}\"\n}}\n");
        let fixture = variable("map(object({ ports = list(number) }))", "{}") + values + &versions;
        assert_fix(&fixture, WRAP, &variable("object({ ports = list(number) })", "{ ports = [] }"));
    }
}

#[test]
fn comments_in_the_type_stay() {
    let fixture =
        variable("map( # one each\n    object({\n      engine = string # name\n      ports  = any\n    })\n  )", "");
    let expected =
        "variable \"db\" {\n  # one each\n  type = object({\n    engine = string # name\n    ports  = any\n  })\n}\n";
    assert_fix(&(fixture + VALUES), WRAP, expected);
}

fn two_callers(attribute: &str) -> String {
    format!(
        r#"module "one" {{
  source = "./db"
  db     = {{ engine = "pg" }}
}}
module "many" {{
  source = "./db"
  db     = {{ a = {{ engine = "pg" }} }}
}}
--- db/main.tf
{}"#,
        variable(&format!("map(object({{ engine = {attribute} }}))"), "{}")
    )
}

#[test]
fn another_caller_that_passes_a_map_keeps_the_type() {
    assert_no_fix(&two_callers("string"), "wrap_type_in_object");
    assert_no_fix(&two_callers("optional(string)"), "wrap_type_in_object");
    let fixture = two_callers("string");
    let expected = fixture.replacen("{ engine = \"pg\" }", "{ default = { engine = \"pg\" } }", 1);
    assert_fix(&fixture, "Put the object under the key `default`", &expected);
}

#[test]
fn another_environment_that_gives_a_map_keeps_the_type() {
    let fixture = variable("map(object({ engine = string, ports = list(number) }))", "{}")
        + VALUES
        + "--- prod.tfvars\ndb = { a = { engine = \"pg\", ports = [] } }\n";
    assert_no_fix(&fixture, "wrap_type_in_object");
}

#[test]
fn a_module_that_iterates_the_map_keeps_the_type() {
    let reader = "resource \"terraform_data\" \"db\" {\n  for_each = var.db\n  input    = each.value.engine\n}\n";
    let fixture = variable("map(object({ engine = string, ports = list(number) }))", "") + reader + VALUES;
    assert_no_fix(&fixture, "wrap_type_in_object");
}

#[test]
fn a_module_with_the_right_type_keeps_it() {
    let object = "object({ engine = string, ports = list(number) })";
    let call = "module \"db\" {\n  source = \"./db\"\n  db     = var.db\n}\n";
    let fixture = variable(&format!("map({object})"), "") + call + VALUES + "--- db/main.tf\n" + &variable(object, "");
    assert_no_fix(&fixture, "change_type");
    assert_fix(&fixture, WRAP, &(variable(object, "") + call));
}

fn with_values(attributes: &str, entries: &str) -> String {
    variable(&format!("map(object({{ {attributes} }}))"), "") + &values(entries)
}

fn values(entries: &str) -> String {
    format!("--- terraform.tfvars\ndb = {{ {entries} }}\n")
}

#[test]
fn a_mistake_in_several_entries_is_mended_in_all() {
    let fixture = with_values("ports = list(number)", "a = { ports = 1 }, b = { ports = [2] }, c = { ports = 3 }");
    let expected = values("a = { ports = [1] }, b = { ports = [2] }, c = { ports = [3] }");
    assert_fix(&fixture, "Put the value in a list, and likewise in 1 more place", &expected);
    let fixture = with_values("port = number", "a = { prot = 1 }, b = { prot = 2 }, c = { prot = 3 }");
    let expected = values("a = { port = 1 }, b = { port = 2 }, c = { port = 3 }");
    assert_fix(&fixture, "Change to `port`, and likewise in 2 more places", &expected);
}

#[test]
fn two_different_mistakes_in_one_value_are_mended_together() {
    let attributes = "ports = list(number), tags = map(string)";
    let fixture = with_values(attributes, "a = { ports = 1, tags = {} }, b = { ports = [2], tags = [] }");
    let expected = values("a = { ports = [1], tags = {} }, b = { ports = [2], tags = {} }");
    assert_fix(&fixture, "Put the value in a list; Use `{}`", &expected);
}

#[test]
fn a_type_is_not_changed_at_the_cost_of_the_entries_that_fit() {
    let fixture = with_values("ports = list(number)", "a = { ports = 1 }, b = { ports = [2] }");
    let titles: Vec<String> =
        super::offers(&tfeach_fixtures::Project::new(&fixture)).into_iter().map(|it| it.1.title).collect();
    assert_eq!(titles, ["Put the value in a list"]);
}

const SITE_MODULE: &str = r#"--- site/main.tf
variable "hosts" {
  type = map(object({ ports = list(number) }))
}

output "names" {
  value = keys(var.hosts)
}
"#;
const LOCAL_SOURCE: &str = "terraform {\n  source = \"../site\"\n}\n";
const REMOTE_SOURCE: &str = "terraform {\n  source = \"git::https://example.com/site.git?ref=v1\"\n}\n";
const INCLUDE: &str = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";

fn inputs(hosts: &str) -> String {
    format!("inputs = {{\n  hosts = {hosts}\n}}\n")
}

fn unit(hosts: &str) -> String {
    format!("--- dev/terragrunt.hcl\n{LOCAL_SOURCE}{}", inputs(hosts))
}

#[test]
fn an_input_of_a_terragrunt_unit_is_mended_where_it_is_written() {
    for (hosts, title, mended) in [
        ("{ web = { prots = [80] } }", "Change to `ports`", "{ web = { ports = [80] } }"),
        ("{ web = { ports = 80 } }", "Put the value in a list", "{ web = { ports = [80] } }"),
        ("({ web = { ports = 80 } })", "Put the value in a list", "({ web = { ports = [80] } })"),
        ("[]", "Use `{}`", "{}"),
    ] {
        assert_fix(&format!("{SITE_MODULE}{}", unit(hosts)), title, &unit(mended));
    }
}

#[test]
fn an_input_is_mended_for_a_unit_that_an_unseen_one_depends_on() {
    let reader =
        "dependency \"dev\" {\n  config_path = \"../dev\"\n}\n".to_owned() + &inputs("dependency.dev.outputs.names");
    let fixture = format!("{SITE_MODULE}{}--- app/terragrunt.hcl\n{REMOTE_SOURCE}{reader}", unit("[]"));
    assert_fix(&fixture, "Use `{}`", &unit("{}"));
}

#[test]
fn a_shared_input_is_left_alone_where_an_unseen_module_takes_it_too() {
    let shared = |hosts| format!("--- root.hcl\n{}", inputs(hosts));
    let fixture = format!("{SITE_MODULE}{}--- dev/terragrunt.hcl\n{INCLUDE}{LOCAL_SOURCE}", shared("[]"));
    assert_fix(&fixture, "Use `{}`", &shared("{}"));
    let unseen = format!("{fixture}--- app/terragrunt.hcl\n{INCLUDE}{REMOTE_SOURCE}");
    assert_no_fix(&unseen, "reshape_value");
    // Its own value takes the place of the shared one.
    assert_fix(&(unseen + &inputs("[\"web\"]")), "Use `{}`", &shared("{}"));
}

#[test]
fn a_unit_with_an_unseen_module_has_its_own_fault_mended() {
    let unit = |name| {
        let locals = "locals {\n  site = { hosts = [\"web\"] }\n}\n";
        format!("--- app/terragrunt.hcl\n{REMOTE_SOURCE}{locals}{}", inputs(&format!("local.site.{name}")))
    };
    assert_fix(&unit("hsots"), "Change to `hosts`", &unit("hosts"));
}
