//! Evaluating only what reads an edit must give what a full check does.

use tfeach_check::{Analysis, Finding};
use tfeach_eval::paths::id_of;
use tfeach_eval::{Cancel, Change};
use tfeach_fixtures::{Fixture, Project, cases, root};

fn edited(project: &Project, files: &[(String, String)]) -> Analysis {
    project.findings();
    let changes: Vec<Change> = files.iter().map(|(name, text)| Change::Text(root().join(name), text.into())).collect();
    project.analysis.changed(&changes)
}

/// The early answer and the full one, after replacing text in one file.
fn answers(fixture: &str, file: &str, old: &str, new: &str) -> (Vec<Finding>, Vec<Finding>) {
    let project = Project::new(fixture);
    let text = project.analysis.workspace().source(id_of(&root().join(file))).unwrap().text.to_string();
    let analysis = edited(&project, &[(file.into(), text.replacen(old, new, 1))]);
    (analysis.check_readers(&Cancel::default()).unwrap(), analysis.check(&Cancel::default()).unwrap())
}

#[test]
fn breaking_and_mending_each_case() {
    let (fixed, mut compared, mut differing) = (cases(&["fixed"]), 0, Vec::new());
    for broken in cases(&["broken", "silent"]) {
        let folder = |case: &Fixture| case.name.split('/').next().map(String::from);
        let Some(fixed) = fixed.iter().find(|it| folder(it) == folder(&broken)) else { continue };
        if !fixed.files.iter().map(|it| &it.0).eq(broken.files.iter().map(|it| &it.0)) {
            continue;
        }
        for (from, to) in [(fixed, &broken), (&broken, fixed)] {
            let analysis = edited(&Project::of_files(&from.files), &to.files);
            let Some(early) = analysis.check_readers(&Cancel::default()) else { continue };
            compared += 1;
            let full = analysis.check(&Cancel::default()).unwrap();
            if early != full {
                differing.push(format!("{}: {early:#?} against {full:#?}", to.name));
            }
        }
    }
    assert!(compared > 200 && differing.is_empty(), "of {compared}:\n{}", differing.join("\n"));
}

const THROUGH_MODULES: &str = r#"locals {
  key = "web"
}
module "a" {
  source = "./pass"
  key    = local.key
}
module "b" {
  source = "./read"
  key    = module.a.key
}
--- pass/main.tf
variable "key" {}
output "key" {
  value = var.key
}
--- read/main.tf
variable "key" {}
output "size" {
  value = { web = 1 }[var.key]
}
"#;

#[test]
fn an_edit_is_followed_into_and_out_of_modules() {
    for (file, old, new) in [("main.tf", "\"web\"", "\"db\""), ("pass/main.tf", "= var.key", "= upper(var.key)")] {
        let (early, full) = answers(THROUGH_MODULES, file, old, new);
        assert_eq!(Vec::from_iter(early.iter().map(|it| it.rule.name)), ["missing-key"]);
        assert_eq!(early, full);
    }
}

#[test]
fn a_secret_stays_hidden_where_an_edit_moves_it() {
    let fixture = "locals {\n  word = \"ZQXS3CR3T\"\n  size = { a = 1 }[local.word]\n}\n\
                   output \"o\" {\n  value = local.word\n  sensitive = true\n}\n";
    let (early, full) = answers(fixture, "main.tf", "locals", "# A comment.\n\nlocals");
    assert!(early.len() == 1 && !early[0].message.to_string().contains("ZQXS3CR3T"));
    assert_eq!(early, full);
}

const TWO_READERS: &str = r#"locals {
  key   = "web"
  first = substr(local.key, 0, 1)
}
--- readers.tf
output "by_key" {
  value = { web = 1, www = 2, db = 3 }[local.key]
}
output "by_first" {
  value = { d = 1 }[local.first]
}
"#;

#[test]
fn a_finding_stays_unless_what_it_reads_has_changed() {
    for (new, expected) in [("\"www\"", 1), ("\"wrong\"", 2), ("\"db\"", 0), ("[][0]", 1)] {
        let (early, full) = answers(TWO_READERS, "main.tf", "\"web\"", new);
        assert_eq!(early.len(), expected, "{new}");
        assert_eq!(early, full, "{new}");
    }
}

#[test]
fn a_secret_stays_hidden_in_a_finding_that_the_edit_does_not_reach() {
    let fixture = "locals {\n  other = 1\n\n  word = \"ZQXS3CR3T\"\n}\n--- readers.tf\n\
                   locals {\n  size = { a = 1 }[local.word]\n}\n\
                   output \"o\" {\n  value = local.word\n  sensitive = true\n}\n";
    let (early, full) = answers(fixture, "main.tf", "= 1", "= 1000");
    assert!(early.len() == 1 && !early[0].message.to_string().contains("ZQXS3CR3T"));
    assert_eq!(early, full);
}

#[test]
fn an_edit_is_followed_down_a_long_chain() {
    let links: String = (1..100).map(|it| format!("  link{it} = local.link{}\n", it - 1)).collect();
    let fixture = format!("locals {{\n  link0 = \"a\"\n{links}  end = {{ a = 1 }}[local.link99]\n}}\n");
    let (early, full) = answers(&fixture, "main.tf", "\"a\"", "\"b\"");
    assert!(early.len() == 1 && early == full);
}

#[test]
fn a_caller_notices_that_an_output_is_gone() {
    let (early, full) = answers(THROUGH_MODULES, "pass/main.tf", "output \"key\" {\n  value = var.key\n}\n", "");
    assert!(early.len() == 1 && early == full);
}

#[test]
fn an_edited_move_may_be_the_first_to_ask_for_its_target() {
    let fixture = "locals {\n  names = toset([\"a\"])\n}\nresource \"terraform_data\" \"new\" {\n  for_each = local.names\n}\n\
                   moved {\n  from = terraform_data.old\n  to = terraform_data.new[\"b\"]\n}\n";
    let (early, full) = answers(fixture, "main.tf", "[\"b\"]", "[\"a\"]");
    assert!(early.is_empty() && full.is_empty(), "{early:?}");
}

#[test]
fn a_finding_in_an_argument_goes_once_what_it_reads_is_mended() {
    let fixture = "variable \"key\" {\n  default = \"db\"\n}\n--- calls.tf\n\
                   module \"a\" {\n  source = \"./a\"\n  size = { web = 1 }[var.key]\n}\n\
                   --- a/main.tf\nvariable \"size\" {}\n";
    assert_eq!(Project::new(fixture).findings().len(), 1);
    assert_eq!(answers(fixture, "main.tf", "db", "web"), (Vec::new(), Vec::new()));
}

#[test]
fn an_edit_is_followed_into_a_root_that_reads_its_outputs() {
    let fixture = r#"--- network/main.tf
terraform {
  backend "local" {}
}
output "zone" {
  value = "a"
}
--- app/main.tf
data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "../network/terraform.tfstate" }
}
output "size" {
  value = { a = 1 }[data.terraform_remote_state.network.outputs.zone]
}
"#;
    let (early, full) = answers(fixture, "network/main.tf", "\"a\"", "\"b\"");
    assert!(early.len() == 1 && early == full, "{early:?} against {full:?}");
}
