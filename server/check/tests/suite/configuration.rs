//! `tfeach.toml` and ignore comments.

use tfeach_check::Severity;
use tfeach_fixtures::{Project, assert_found};

const REPEAT: &str = "locals {\n  a = { k = 1, k = 2 }\n}\n";

#[test]
fn settings_change_severities_and_leave_paths_out() {
    let project = Project::new(&format!("{REPEAT}--- tfeach.toml\n[rules]\nrepeated-key = \"error\"\n"));
    assert_eq!(project.findings()[0].severity, Severity::Error);
    assert_found(&format!("{REPEAT}--- tfeach.toml\n[rules]\nrepeated-key = \"off\"\n"), &[]);
    assert_found(&format!("--- old/main.tf\n{REPEAT}--- tfeach.toml\nexclude = [\"old\"]\n"), &[]);
}

#[test]
fn a_mistake_in_the_settings_is_reported_once_at_its_line() {
    let modules = "--- a/main.tf\nlocals {}\n--- b/main.tf\nlocals {}\n--- tfeach.toml\n";
    for mistake in ["\nexlude = []", "[rules]\nrepeated-kye = \"off\"", "[environments.a]\nvar-files = [\"x\"]", "\n["]
    {
        assert_found(&format!("{modules}{mistake}"), &["invalid-setting tfeach.toml:2"]);
    }
}

#[test]
fn a_comment_silences_its_line_or_what_starts_below_it() {
    let fixture = r##"
locals {
  a = { k = 1, k = 2 } # tfeach: ignore repeated-key
  b = { k = 1, k = 2 }
  // tfeach: ignore missing-key, repeated-key since the last is meant
  c = {
    k = 1
    k = 2
  }
  d = { k = 1, k = "# tfeach: ignore repeated-key " }
  e = { k = 1, k = 2 } # tfeach: ignore repeated-keys
}
# tfeach: ignore repeated-key
locals {
  f = { k = 1, k = 2 }
}
"##;
    let expected =
        ["repeated-key main.tf:3", "repeated-key main.tf:9", "repeated-key main.tf:10", "invalid-setting main.tf:10"];
    assert_found(fixture, &expected);
    assert_found(&fixture.trim_start().replace('\n', "\r\n"), &expected);
}

#[test]
fn comments_work_in_values_files_and_data() {
    assert_found(
        "variable \"a\" {}\n--- terraform.tfvars\n# tfeach: ignore repeated-key\na = {\nk = 1\nk = 2\n}\n",
        &[],
    );
    let yaml = "# tfeach: ignore repeated-key\na:\n  k: 1\n  k: 2\nb:\n  k: 1\n  k: 2\n";
    assert_found(
        &format!("locals {{\n  a = yamldecode(file(\"a.yaml\"))\n}}\n--- a.yaml\n{yaml}"),
        &["repeated-key a.yaml:7"],
    );
}

#[test]
fn a_comment_at_a_call_silences_the_template_for_that_call_only() {
    let call = |name: &str, comment: &str| {
        format!("locals {{\n  {name} = templatefile(\"t.tpl\", {{ host = 1 }}) {comment}\n}}\n")
    };
    let silenced = call("a", "# tfeach: ignore foreign-template-syntax");
    let template = "--- t.tpl\n{{ host }}\n";
    assert_found(&format!("{silenced}{template}"), &[]);
    assert_found(&format!("{silenced}{}{template}", call("b", "")), &["foreign-template-syntax t.tpl:1"]);
}
