//! Instances of a module share a local only where nothing could tell the difference.

use tfeach_fixtures::{Project, assert_found};

fn called_for_each(keys: &str, module: &str) -> String {
    let call = format!("module \"m\" {{\n  source = \"./m\"\n  for_each = {keys}\n  v = each.value\n}}\n");
    format!("{call}--- m/main.tf\nvariable \"v\" {{}}\n{module}")
}

#[test]
fn costly_work_that_all_instances_share_is_done_once() {
    let module = "locals {\n  all = [for x in range(200) : [for y in range(200) : x + y]]\n}\n";
    assert_found(&called_for_each("{ for it in range(500) : it => it }", module), &[]);
}

#[test]
fn a_local_follows_each_instances_own_inputs() {
    let module = "locals {\n  a = var.v\n  b = [1, 2][local.a]\n}\n";
    let project = Project::new(&called_for_each("{ a = 0, b = 0, c = 2, d = 1 }", module));
    let [only] = &project.problems()[..] else { panic!("there is not one finding") };
    assert!(only.message.to_string().ends_with("This affects `module.m[\"c\"].local.b`."), "{}", only.message);
}

#[test]
fn a_fault_that_all_instances_share_names_them_all() {
    let project = Project::new(&called_for_each("{ a = 0, b = 0 }", "locals {\n  a = [][0]\n}\n"));
    let [only] = &project.problems()[..] else { panic!("there is not one finding") };
    assert!(
        only.message.to_string().contains("`module.m[\"a\"].local.a` and `module.m[\"b\"].local.a`"),
        "{}",
        only.message
    );
}

#[test]
fn a_local_that_reads_a_resource_is_its_instances_own() {
    let module = "resource \"terraform_data\" \"a\" {\n  count = var.v\n}\nlocals {\n  a = terraform_data.a[0]\n}\n";
    assert_found(&called_for_each("{ a = 1, b = 0 }", module), &["index-into-empty m/main.tf:6"]);
}

#[test]
fn a_template_is_rendered_with_each_instances_own_values() {
    let module = "locals {\n  a = jsondecode(templatefile(\"${path.module}/t.tftpl\", { v = var.v, unused = 1 }))\n}\n";
    let values = "{ a = \"1\", b = \"1\", c = \"x\", d = \"1\", e = \"x\" }";
    let project = Project::new(&called_for_each(values, &format!("{module}--- m/t.tftpl\n[${{v}}]\n")));
    let [only] = &project.problems()[..] else { panic!("there is not one finding") };
    assert!(
        only.message.to_string().ends_with("`module.m[\"c\"].local.a` and `module.m[\"e\"].local.a`."),
        "{}",
        only.message
    );
}

#[test]
fn a_large_map_that_every_instance_is_given_is_converted_once() {
    let fixture = r#"locals {
  all = { for it in setproduct(range(50), range(50)) : join("-", it) => { size = it[0] } }
}
module "m" {
  source   = "./m"
  for_each = local.all
  all      = local.all
}
--- m/main.tf
variable "all" {
  type = map(object({ size = number, zone = optional(string, "a") }))
}
"#;
    assert_found(fixture, &[]);
}
