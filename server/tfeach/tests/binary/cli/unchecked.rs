//! The summary of what could not be checked.

use crate::support::Project;

const OVER_NAMES: &str = r#"
variable "names" { type = set(string) }
resource "terraform_data" "a" { for_each = var.names }
"#;

const OTHER_GAPS: &str = r#"
module "vpc" { source = "example/vpc/aws" }
module "off" {
  source = "example/vpc/aws"
  count  = 0
}
data "aws_availability_zones" "all" {}
resource "terraform_data" "b" { for_each = toset(data.aws_availability_zones.all.names) }
resource "terraform_data" "c" { count = length(module.vpc.subnets) }
resource "aws_security_group" "d" {
  dynamic "ingress" {
    for_each = var.names
    content {}
  }
}
locals {
  text = [file("${path.module}/built.txt"), templatefile("built.tftpl", {}), file(sensitive("hunter2"))]
}
"#;

#[test]
fn each_kind_of_gap_has_a_line() {
    let output = Project::new(&[("app/main.tf", OVER_NAMES), ("app/more.tf", OTHER_GAPS)]).run(&["check"]);
    let expected = "\
Checked 1 module: no problems.
Not fully checked:
  2 blocks repeated over a variable with no value (`var.names`); use --var-file or --var
  1 call to a module that is not installed (`module.vpc`); run `tfeach fetch`
  3 reads of a file that is missing or outside the workspace (`app/built.txt` and `app/built.tftpl`)
  1 block repeated over a data source (`data.aws_availability_zones.all.names`); use --state, or [stubs] in tfeach.toml
  1 block repeated over some other value that tfeach cannot see (`module.vpc.subnets`)
";
    assert_eq!((output.status, &*output.stdout), (0, expected));
}

#[test]
fn a_secret_path_is_never_named() {
    let module = r#"resource "terraform_data" "a" { count = templatefile(sensitive("hunter2"), {}) }"#;
    for command in ["check", "instances"] {
        let output = Project::new(&[("main.tf", module)]).run(&[command]).stdout;
        assert!(output.contains("is missing") && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_value_from_any_environment_closes_the_gap() {
    let project = Project::new(&[("main.tf", OVER_NAMES)]);
    assert_eq!(project.run(&["check", "--var", "names=[]"]).stdout, "Checked 1 module: no problems.\n");
    project.write("envs/prod.tfvars", "names = [\"a\"]\n");
    assert_eq!(project.run(&["check"]).stdout, "Checked 1 module: no problems.\n");
}

#[test]
fn providers_with_no_table_are_named() {
    let code = r#"
terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 3.0" }
    fastly = { source = "fastly/fastly" }
  }
}
resource "aws_vpc" "a" {}
resource "fastly_service_vcl" "b" {}
resource "random_pet" "c" {}
"#;
    let output = Project::new(&[("main.tf", code)]).run(&["check"]);
    let line = "2 resources of a provider or version that is not bundled (`hashicorp/aws` and `fastly/fastly`)";
    assert!(output.stdout.contains(line), "{}", output.stdout);
}

#[test]
fn every_format_tells_of_a_gap_and_a_flag_fails_on_it() {
    let project = Project::new(&[("main.tf", OVER_NAMES)]);
    for format in ["text", "json", "sarif", "github"] {
        let lenient = project.run(&["check", "--format", format]);
        assert!(lenient.status == 0 && (lenient.stdout + &lenient.stderr).contains("var.names"), "{format}");
        let strict = project.run(&["check", "--format", format, "--fail-on-unchecked"]);
        assert!(strict.status == 1 && strict.stdout.contains("var.names"), "{strict:?}");
    }
    assert_eq!(project.findings(&["--fail-on-unchecked"])[0]["rule"], "unchecked");
    assert_eq!(project.run(&["check", "--fail-on-unchecked", "--var", "names=[]"]).status, 0);
}

#[test]
fn a_name_that_an_ignored_file_may_declare_is_a_gap() {
    let project = Project::new(&[("main.tf", "output \"o\" { value = local.key }\n"), (".gitignore", "secrets.tf\n")]);
    let output = project.run(&["check"]);
    assert!(output.status == 0 && output.stdout.contains("git-ignored file could declare (`local.key`)"), "{output:?}");
}
