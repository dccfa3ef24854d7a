use serde_json::json;

use crate::support::Project;

const ROOT: &str = r#"
variable "replicas" { type = number }
resource "terraform_data" "replica" { count = var.replicas }
data "terraform_remote_state" "base" { backend = "local" }
module "site" {
  source = "./site"
  count  = 2
}
"#;

fn project() -> Project {
    let site = "resource \"terraform_data\" \"page\" { for_each = toset([\"home\"]) }\n";
    Project::new(&[("app/main.tf", ROOT), ("app/site/main.tf", site)])
}

#[test]
fn json_lists_instances_and_what_cannot_be_expanded() {
    let listing = project().run(&["instances", "app", "--format", "json"]).json();
    let expected = json!([
        { "address": "data.terraform_remote_state.base", "mode": "data" },
        { "address": "module.site[0].terraform_data.page[\"home\"]", "mode": "managed" },
        { "address": "module.site[1].terraform_data.page[\"home\"]", "mode": "managed" },
    ]);
    assert_eq!(listing["instances"], expected);
    assert_eq!(listing["unexpanded"][0]["address"], "terraform_data.replica");
    assert!(listing["unexpanded"][0]["reason"].as_str().unwrap().contains("--var replicas="));
}

#[test]
fn text_is_a_tree_with_totals() {
    let expected = r#"data.terraform_remote_state.base
module.site  (2 instances)
  [0]
    terraform_data.page  (1 instance)
      ["home"]
  [1]
    terraform_data.page  (1 instance)
      ["home"]
no instances: terraform_data.replica

2 resource instances, 1 data source instance, 2 module instances.
"#;
    assert_eq!(project().run(&["instances", "app", "--var", "replicas=0"]).stdout, expected);
    assert!(project().run(&["instances", "app"]).stdout.ends_with("; 1 block not expanded.\n"));
}

#[test]
fn needs_a_module() {
    project().run(&["instances"]).assert_refused("no Terraform configuration in `.`");
    project().run(&["instances", "app/main.tf"]).assert_refused("is not a directory");
}
