//! Which provider table applies, and what is checked with it.

use tfeach_check::Severity;
use tfeach_eval::Change;
use tfeach_fixtures::{Project, assert_found, root};

/// `address_space` is a list in azurerm 3 and a set in 4.
const INDEXES_SPACE: &str = r#"resource "azurerm_virtual_network" "v" {
  name                = "v"
  location            = "westeurope"
  resource_group_name = "net"
  address_space       = split(",", var.ranges)
}
variable "ranges" { default = "10.0.0.0/16" }
output "first" { value = azurerm_virtual_network.v.address_space[0] }
output "space" { value = azurerm_virtual_network.v.address_space }
"#;
const CALL: &str = "module \"net\" { source = \"../net\" }\n";

fn requiring(constraint: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    azurerm = {{ version = \"{constraint}\" }}\n  }}\n}}\n")
}

fn locking(version: &str) -> String {
    format!("provider \"registry.terraform.io/hashicorp/azurerm\" {{\n  version = \"{version}\"\n}}\n")
}

fn count_problems(fixture: &str) -> usize {
    Project::new(fixture).problems().len()
}

#[test]
fn the_lock_file_chooses_and_then_the_constraints() {
    let with = |constraint, lock: &str| {
        count_problems(&format!("{INDEXES_SPACE}{}--- .terraform.lock.hcl\n{lock}", requiring(constraint)))
    };
    assert_eq!(with(">= 3", ""), 1);
    assert_eq!(with("~> 3.100", ""), 0);
    assert_eq!(with(">= 3", &locking("3.117.1")), 0);
    assert_eq!(with(">= 3", &locking("4.1.0")), 1);
    assert_eq!(with(">= 2", &locking("2.99.0")), 0);
    assert_eq!(with("~> 3.100", "provider \"half"), 0);
}

#[test]
fn a_module_has_the_table_of_its_roots() {
    let tree = |live: &str| format!("--- net/main.tf\n{INDEXES_SPACE}--- mid/main.tf\n{CALL}--- live/main.tf\n{live}");
    let call = "module \"mid\" { source = \"../mid\" }\n";
    assert_eq!(count_problems(&tree(call)), 1);
    assert_eq!(count_problems(&tree(&format!("{call}{}", requiring("~> 3.0")))), 0);
    assert_eq!(count_problems(&tree(&format!("{call}--- live/.terraform.lock.hcl\n{}", locking("3.1.0")))), 0);
    // A lock file that was left in a called module counts for nothing.
    assert_eq!(count_problems(&tree(&format!("{call}--- net/.terraform.lock.hcl\n{}", locking("3.1.0")))), 1);
    let other = format!("{call}{}--- next/main.tf\n{CALL}{}", requiring("~> 3.0"), requiring("~> 4.0"));
    assert_eq!(count_problems(&tree(&other)), 1);
}

#[test]
fn outputs_have_the_types_of_the_callers_table() {
    let net = INDEXES_SPACE.replace("[0]", "");
    let tree = |constraint| {
        let read = "output \"o\" { value = module.net.space[0] }\n";
        format!("--- net/main.tf\n{net}--- live/main.tf\n{CALL}{read}{}", requiring(constraint))
    };
    assert_eq!(["~> 3.0", "~> 4.0"].map(|it| count_problems(&tree(it))), [0, 1]);
}

#[test]
fn findings_follow_edits_to_the_lock_file_and_the_constraints() {
    let mut project = Project::new(&format!("--- net/main.tf\n{INDEXES_SPACE}--- live/main.tf\n{CALL}"));
    let edits = [
        ("live/main.tf", format!("{CALL}{}", requiring("< 4")), 0),
        ("live/main.tf", CALL.into(), 1),
        ("live/.terraform.lock.hcl", locking("3.1.0"), 0),
        ("live/.terraform.lock.hcl", locking("4.1.0"), 1),
    ];
    assert_eq!(project.problems().len(), 1);
    for (file, text, count) in edits {
        project.analysis = project.analysis.changed(&[Change::Text(root().join(file), text.as_str().into())]);
        assert_eq!(project.problems().len(), count, "{text}");
    }
}

#[test]
fn types_are_checked_inside_nested_blocks() {
    let code = r#"
resource "aws_instance" "a" {
  root_block_device {
    volume_size = [8]
  }
}
resource "aws_security_group" "b" {
  ingress {
    cidr_blocks = "10.0.0.0/8"
    description = null
  }
  dynamic "egress" {
    for_each = [[80, 443]]
    content {
      from_port = egress.value
    }
  }
}
"#;
    let single = |line| format!("collection-for-single-value main.tf:{line}");
    assert_found(code, &[&single(3), "argument-type main.tf:8", &single(14)]);
}

#[test]
fn an_attribute_is_missing_only_from_the_very_release_in_use() {
    let reading = |constraint| {
        let code = "data \"azurerm_client_config\" \"s\" {}\noutput \"o\" { value = data.azurerm_client_config.s.quantum_zone }\n";
        count_problems(&format!("{code}{}", requiring(constraint)))
    };
    assert_eq!([">= 4", "4.70.0", "4.74.0"].map(reading), [0, 0, 1]);
}

#[test]
fn arguments_count_as_far_as_the_table_is_the_users() {
    let severities = |body: &str| {
        [">= 3", "~> 4.80", "~> 4.0", "4.70.0", "4.74.0"].map(|constraint| {
            let code = format!("resource \"azurerm_resource_group\" \"g\" {{\nname = \"g\"\n{body}\n}}\n");
            Project::new(&(code + &requiring(constraint))).findings().first().map(|it| it.severity)
        })
    };
    let [hint, warning, error] = [Severity::Hint, Severity::Warning, Severity::Error].map(Some);
    assert_eq!(severities(""), [hint, hint, warning, warning, error]);
    assert_eq!(severities("location = \"a\"\nquantum_zone = 1"), [None, None, None, warning, error]);
    assert_eq!(severities("location = \"a\"\nmanagd_by = 1"), [warning, warning, warning, warning, error]);
}
