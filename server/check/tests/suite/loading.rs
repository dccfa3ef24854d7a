//! Which files count, and what each root is evaluated with.

use std::collections::BTreeMap;

use tfeach_eval::paths::{id_of, path_of, relative};
use tfeach_eval::{BlockKind, Input, Inputs, Scenario};
use tfeach_fixtures::{Project, root};

const ZONES: &str = r#"
variable "zones" {
  type    = set(string)
  default = ["default"]
}
resource "terraform_data" "zone" {
  for_each = var.zones
}
"#;

fn listed(project: &Project, scenario: &Scenario) -> Vec<String> {
    let instances = tfeach_ide::instances(&project.analysis, scenario);
    let unexpanded: BTreeMap<_, _> = instances.unexpanded().into_iter().collect();
    let lines = instances.plan.blocks.iter().flat_map(|(address, block)| match unexpanded.get(address) {
        Some(reason) => vec![format!("{address}: {reason}")],
        None if matches!(address.kind(), BlockKind::Module | BlockKind::Output) => Vec::new(),
        None => block.instances(address).iter().map(ToString::to_string).collect(),
    });
    lines.map(|line| line.replace("terraform_data.", "").replace('"', "")).collect()
}

fn planned(fixture: &str) -> Vec<String> {
    let project = Project::new(fixture);
    assert_eq!(project.describe(&project.problems()), "");
    listed(&project, &project.scenario())
}

/// Each scenario as `root:environment`.
fn scenarios(project: &Project) -> Vec<String> {
    let name = |scenario: &Scenario| format!("{}:{}", relative(&path_of(scenario.root), &root()), scenario.name);
    project.analysis.layout().scenarios.iter().map(|scenario| name(scenario)).collect()
}

#[test]
fn a_tofu_file_shadows_the_tf_file_of_its_name() {
    let files = "resource \"terraform_data\" \"old\" {}\n--- main.tofu\nresource \"terraform_data\" \"new\" {}\n";
    assert_eq!(planned(files), ["new"]);
    assert_eq!(planned(&format!("{files}--- tfeach.toml\ndialect = \"terraform\"\n")), ["old"]);
}

#[test]
fn opentofu_can_disable_a_block_and_repeat_a_provider() {
    let fixture = r#"--- main.tofu
provider "aws" {
  alias    = "by_region"
  for_each = toset(["a", "b"])
  region   = each.key
}
resource "terraform_data" "off" {
  lifecycle {
    enabled = false
  }
}
resource "terraform_data" "on" {
  count = terraform_data.off == null ? length(urldecode("a%20b")) - 2 : 0
}
"#;
    assert_eq!(planned(fixture), ["on[0]"]);
}

#[test]
fn templates_may_recur_unless_the_dialect_is_terraform() {
    let fixture = r#"
resource "terraform_data" "a" {
  for_each = toset([trimspace(templatefile("down.tftpl", { n = 2 }))])
}
--- down.tftpl
%{ if n > 0 }${n}${trimspace(templatefile("down.tftpl", { n = n - 1 }))}%{ endif }
"#;
    assert_eq!(planned(fixture), ["a[21]"]);
    assert_eq!(Project::new(&format!("{fixture}--- tfeach.toml\ndialect = \"terraform\"\n")).problems().len(), 1);
}

#[test]
fn overrides_replace_arguments_and_locals() {
    let fixture = r#"
locals {
  n = 1
}
resource "terraform_data" "a" {
  count = 5
}
--- z_override.tf.json
{ "locals": { "n": 2 }, "resource": { "terraform_data": { "a": { "count": "${local.n}" } } } }
"#;
    assert_eq!(planned(fixture), ["a[0]", "a[1]"]);
}

#[test]
fn blocks_that_make_no_instances_are_passed_over() {
    let fixture = r#"
terraform {
  required_version = ">= 1.99"
}
from_a_newer_release "x" {
  anything = goes.here
}
moved {
  from = terraform_data.gone[0]
  to   = terraform_data.a
}
removed {
  from = terraform_data.other
  lifecycle {
    destroy = false
  }
}
ephemeral "random_password" "p" {
  length = 8
}
action "local_command" "ping" {
  for_each = toset(["x"])
  config {
    command = each.key
  }
}
check "alive" {
  data "http" "home" {
    url = "http://localhost"
  }
  assert {
    condition     = data.http.home.status_code == 200
    error_message = "down"
  }
}
resource "terraform_data" "a" {
  lifecycle {
    ignore_changes = [input]
    action_trigger {
      events  = [after_create]
      actions = [action.local_command.ping["x"]]
    }
  }
}
"#;
    assert_eq!(planned(fixture), ["a", "data.http.home"]);
}

#[test]
fn two_modules_may_feed_each_other() {
    let fixture = r#"
module "a" {
  source = "./m"
  n      = module.b["k"].fixed
}
module "b" {
  source   = "./m"
  for_each = toset(["k"])
  n        = module.a.fixed + 1
}
--- m/main.tf
variable "n" {}
resource "terraform_data" "r" {
  count = var.n
}
output "fixed" {
  value = 1
}
output "echo" {
  value = var.n
}
"#;
    assert_eq!(planned(fixture), ["module.a.r[0]", "module.b[k].r[0]", "module.b[k].r[1]"]);
}

fn with_installed(argument: &str, recorded_source: &str) -> String {
    format!(
        r#"
module "net" {{
  source = "acme/net/aws"
  zones  = {argument}
}}
--- .terraform/modules/modules.json
{{ "Modules": [{{ "Key": "net", "Source": "{recorded_source}", "Dir": ".terraform/modules/net" }}] }}
--- .terraform/modules/net/main.tf
{ZONES}"#
    )
}

#[test]
fn installed_modules_are_expanded_while_their_source_is_current() {
    assert_eq!(planned(&with_installed(r#"["a"]"#, "registry.terraform.io/acme/net/aws")), ["module.net.zone[a]"]);
    let stale = planned(&with_installed(r#"["a"]"#, "example.com/other/net/aws"));
    assert!(stale[0].starts_with("module.net: ") && stale[0].contains("terraform init"), "{stale:?}");
}

#[test]
fn a_fault_in_an_installed_module_is_shown_at_the_call() {
    let project = Project::new(&with_installed("null", "registry.terraform.io/acme/net/aws"));
    let places: Vec<_> = project.problems().iter().map(|finding| project.place(finding.span)).collect();
    assert_eq!(places, [("main.tf".to_string(), 2, 2)]);
}

#[test]
fn each_values_file_that_is_plainly_a_roots_own_is_an_environment() {
    let project = Project::new(&format!(
        "{ZONES}--- envs/dev.tfvars\nzones = [\"d\"]\n--- envs/prod/terraform.tfvars\nzones = [\"p\"]\n\
         --- backend.tfvars\nbucket = \"state\"\n--- other/main.tf\n{ZONES}--- other/test.tfvars\nzones = []\n"
    ));
    assert_eq!(scenarios(&project), [".:", ".:dev", ".:prod", "other:", "other:test"]);
    let inputs = Inputs { environment: Some("prod".into()), ..Inputs::default() };
    let prod = Scenario::as_planned(project.analysis.workspace(), &root(), &inputs).unwrap();
    assert_eq!(listed(&project, &prod), ["zone[p]"]);
    assert_eq!(listed(&project, &project.scenario()), ["zone[default]"]);
}

#[test]
fn a_values_file_beside_the_roots_goes_to_the_one_it_fits() {
    let project = Project::new(&format!(
        "--- app/main.tf\n{ZONES}--- db/main.tf\nvariable \"size\" {{}}\n--- values/live.tfvars\nzones = [\"a\"]\n"
    ));
    assert_eq!(scenarios(&project), ["app:", "app:live", "db:"]);
}

#[test]
fn a_variable_that_only_a_sibling_file_sets_is_unseen() {
    let fixture = r#"
variable "region" {}
variable "zones" {
  type    = set(string)
  default = null
}
resource "terraform_data" "zone" {
  for_each = var.zones
}
--- common.tfvars
zones = ["a"]
--- prod.tfvars
region = "north"
"#;
    assert_eq!(Project::new(fixture).problems(), []);
}

#[test]
fn settings_name_environments_outright() {
    let project = Project::new(
        r#"
variable "zones" {}
resource "terraform_data" "zone" {
  for_each = toset([for zone in var.zones : "${terraform.workspace}-${zone}"])
}
--- a.tfvars
zones = ["a"]
--- b.tfvars
zones = ["b"]
--- tfeach.toml
[environments.live]
var-files = ["a.tfvars", "b.tfvars"]
workspace = "blue"
"#,
    );
    assert_eq!(scenarios(&project), [".:live"]);
    assert_eq!(listed(&project, &project.analysis.layout().scenarios[0]), ["zone[blue-b]"]);
}

#[test]
fn explicit_inputs_win_in_order_over_values_files_which_win_over_the_environment() {
    let project =
        Project::new(&format!("{ZONES}--- terraform.tfvars\nzones = [\"auto\"]\n--- x.tfvars\nzones = [\"x\"]\n"));
    let text = |text: &str| Input::Text { name: "zones".into(), text: text.into() };
    let file = Input::File(id_of(&root().join("x.tfvars")));
    let with = |explicit: Vec<Input>| {
        let inputs = Inputs { ambient: vec![text(r#"["ambient"]"#)], explicit, ..Inputs::default() };
        listed(&project, &Scenario::as_planned(project.analysis.workspace(), &root(), &inputs).unwrap())
    };
    assert_eq!(with(vec![]), ["zone[auto]"]);
    assert_eq!(with(vec![file.clone(), text(r#"["v"]"#)]), ["zone[v]"]);
    assert_eq!(with(vec![text(r#"["v"]"#), file]), ["zone[x]"]);
}

#[test]
fn the_defaults_of_a_module_that_an_unfollowed_unit_may_run_are_not_its_inputs() {
    let module = format!("--- modules/net/main.tf\n{}", ZONES.replace(r#"["default"]"#, "null"));
    assert_eq!(Project::new(&module).problems().len(), 1);
    for source in ["${run_cmd(\"pwd\")}/modules//net", "git::https://example.com/x.git//modules/net?ref=v1"] {
        let driver = format!("--- live/prod/terragrunt.hcl\nterraform {{\n  source = \"{source}\"\n}}\n");
        assert_eq!(Project::new(&format!("{module}{driver}")).problems(), [], "{source}");
    }
}

#[test]
fn a_panic_while_a_module_loads_costs_that_module_alone() {
    use std::path::{Path, PathBuf};

    use tfeach_eval::{Change, EmptyHost, Entry, Host, Inputs, ReadError, Workspace};

    struct Panics;
    impl Host for Panics {
        fn resolve(&self, path: &Path) -> Option<PathBuf> {
            EmptyHost.resolve(path)
        }
        fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
            static HAS_PANICKED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
            assert!(!path.ends_with("m/main.tf") || HAS_PANICKED.swap(true, std::sync::atomic::Ordering::Relaxed));
            EmptyHost.read(path)
        }
        fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
            let entry = Entry { name: "main.tf".into(), path: directory.join("main.tf"), is_directory: false };
            Ok(Vec::from_iter(directory.ends_with("m").then_some(entry)))
        }
        fn discover(&self, _: &Path, _: tfeach_eval::Scope) -> Vec<PathBuf> {
            Vec::new()
        }
    }
    let root = tfeach_fixtures::root();
    let text = "module \"m\" {\n  source = \"./m\"\n}\nlocals {\n  a = module.m.any\n  b = [for x in 1 : x]\n}\n";
    let changes = [Change::Text(root.join("main.tf"), text.into())];
    let (workspace, _) = Workspace::new(std::sync::Arc::new(Panics), &root).changed(&changes);
    let project = Project { analysis: tfeach_check::Analysis::new(workspace, vec![root], Inputs::default()) };
    let findings = project.findings();
    assert_eq!(findings.iter().map(|it| it.rule.name).collect::<Vec<_>>(), ["limit", "not-a-collection"]);
    assert!(findings[0].message.to_string().contains("internal error"));
}

#[test]
fn values_that_are_never_planned_as_they_stand_give_no_finding() {
    let main = "variable \"range\" {\n  type = string\n}\noutput \"o\" {\n  value = cidrsubnet(var.range, 8, 1)\n}\n";
    let with = |file: &str, range: &str| {
        format!("{main}--- prod.tfvars\nrange = \"10.0.0.0/16\"\n--- {file}\nrange = \"{range}\"\n")
    };
    for peer in ["dev.tfvars", "default.tfvars", "shared-services.tfvars", "fail-over.tfvars"] {
        assert_eq!(Project::new(&with(peer, "")).problems().len(), 1, "{peer}");
    }
    for (file, range) in [("common.tfvars", ""), ("tests/invalid.tfvars", ""), ("dev.tfvars", "<your range>")] {
        assert_eq!(Project::new(&with(file, range)).problems(), [], "{file}");
    }
}

#[test]
fn a_finding_tells_what_is_wrong_in_each_environment_and_names_only_the_instances_that_share_it() {
    let main = "variable \"k\" {}\noutput \"o\" {\n  value = { a = 1 }[var.k]\n}\n";
    let problems = Project::new(&format!("{main}--- dev.tfvars\nk = \"yy\"\n--- prod.tfvars\nk = \"zz\"\n")).problems();
    assert!(
        problems[0].title().contains("yy") && problems[0].message.to_string().contains("In `prod`, "),
        "{problems:?}"
    );
    let block = "resource \"terraform_data\" \"a\" {\n  for_each = { a = null, b = 1 }\n  input = [for it in each.value : it]\n}\n";
    let problems = Project::new(block).problems();
    assert!(problems[0].message.to_string().ends_with("This affects `terraform_data.a[\"a\"]`."), "{problems:?}");
}
