//! Terragrunt units. `tests/layouts` holds those that Terragrunt itself has judged.

use tfeach_eval::paths::id_of;
use tfeach_eval::{Cancel, Change};
use tfeach_fixtures::{Project, assert_found, root};
use tfeach_syntax::Span;

const MODULE: &str = r#"
--- app/main.tf
variable "sizes" {
  type    = map(number)
  default = {}
}
resource "terraform_data" "disk" {
  count = var.sizes["disk"]
}
"#;

fn unit(rest: &str) -> String {
    format!("--- live/terragrunt.hcl\nterraform {{\n  source = \"../app\"\n}}\n{rest}{MODULE}")
}

/// Each as `SEVERITY RULE FILE:LINE`.
fn problems(project: &Project) -> Vec<String> {
    let summary = |finding: &tfeach_check::Finding| {
        let (file, line, _) = project.place(finding.span);
        format!("{:?} {} {file}:{line}", finding.severity, finding.rule.name)
    };
    project.problems().iter().map(summary).collect()
}

#[track_caller]
fn assert_problems(fixture: &str, expected: &[&str]) {
    assert_eq!(problems(&Project::new(fixture)), expected, "{fixture}");
}

fn hover(project: &Project, file: &str, before: &str) -> String {
    let source = project.analysis.workspace().source(id_of(&root().join(file))).unwrap();
    let offset = source.text.find(before).unwrap();
    tfeach_ide::hover(&project.analysis, Span::new(source.id, offset, offset), Default::default, &Cancel::default())
        .unwrap()
        .plain_text()
}

#[test]
fn a_fault_is_an_error_only_if_nothing_is_assumed() {
    assert_problems(&unit("inputs = { sizes = { disk = \"big\" } }"), &["Error variable-type live/terragrunt.hcl:4"]);
    for assumed in [
        "inputs = { sizes = { disk = get_env(\"DISK\", \"big\") } }",
        "inputs = { sizes = { disk = feature.disk.value } }\nfeature \"disk\" {\n  default = \"big\"\n}",
        "inputs = dependency.a.outputs\ndependency \"a\" {\n  config_path = \"../a\"\n  mock_outputs = { sizes = { disk = \"big\" } }\n}",
    ] {
        let found = problems(&Project::new(&unit(assumed)));
        assert!(
            matches!(&found[..], [only] if only.starts_with("Warning variable-type live/")),
            "{assumed}: {found:?}"
        );
    }
}

#[test]
fn unseen_inputs_do_not_leave_variables_at_their_defaults() {
    assert_problems(&unit(""), &["Warning missing-key app/main.tf:6"]);
    for unseen in [
        "inputs = jsondecode(run_cmd(\"./inputs.sh\"))",
        "inputs = merge({ sizes = {} }, yamldecode(sops_decrypt_file(\"a.yaml\")))",
        "inputs = { sizes = get_env(\"SIZES\") }",
        "include {\n  path = \"../root.hcl\"\n}\n--- root.hcl\nterraform {\n  extra_arguments \"a\" {\n    commands = [\"plan\"]\n    \
         optional_var_files = [\"envs/${get_env(\"STAGE\", \"\")}.tfvars\"]\n  }\n}",
        "generate \"a\" {\n  path = \"a.auto.tfvars\"\n  contents = run_cmd(\"a\")\n  if_exists = \"error\"\n}",
    ] {
        assert_problems(&unit(unseen), &[]);
    }
}

#[test]
fn faults_in_a_units_own_expressions_are_reported() {
    let faulty = "locals {\n  unused = { for it in [1, 1] : it => it }\n}\ninputs = { sizes = local.size }";
    assert_problems(
        &unit(faulty),
        &["Error duplicate-key live/terragrunt.hcl:5", "Error missing-attribute live/terragrunt.hcl:7"],
    );
}

#[test]
fn an_include_that_cannot_be_followed_is_named_and_the_rest_is_checked() {
    let including = |path: &str| format!("include {{\n  path = \"{path}\"\n}}\ninputs = {{ sizes = [1] }}\n");
    for (path, other, cause) in [
        ("../absent.hcl", "", "`absent.hcl` cannot be included: it does not exist"),
        ("terragrunt.hcl", "", "`live/terragrunt.hcl` includes itself"),
        (
            "../root.hcl",
            "--- root.hcl\ninclude {\n  path = \"terragrunt.hcl\"\n}\n",
            "`root.hcl` has an `include` of its own",
        ),
    ] {
        let found = Project::new(&unit(&(including(path) + other))).problems();
        assert!(found[0].title().starts_with(cause) && found[1].rule.name == "variable-type", "{found:?}");
    }
}

#[test]
fn files_that_read_each_other_are_reported() {
    let reads = |name: &str| format!("locals {{\n  other = read_terragrunt_config(\"{name}\")\n}}\n");
    let files = format!(
        "{}inputs = local.other.locals\n--- live/a.hcl\n{}--- live/b.hcl\n{}",
        reads("a.hcl"),
        reads("b.hcl"),
        reads("a.hcl")
    );
    let found = Project::new(&unit(&files)).problems();
    assert!(
        found.iter().any(|it| it.title().contains("in a cycle") && it.message.to_string().contains("a.hcl")),
        "{found:?}"
    );
}

#[test]
fn units_that_depend_on_each_other_end() {
    let side = |own: &str, other: &str| {
        format!(
            "--- {own}/terragrunt.hcl\ndependency \"it\" {{\n  config_path = \"../{other}\"\n}}\ninputs = {{ a = dependency.it.outputs.a }}\n\
             --- {own}/main.tf\nvariable \"a\" {{}}\noutput \"a\" {{\n  value = var.a\n}}\n"
        )
    };
    assert_found(&(side("x", "y") + &side("y", "x")), &[]);
}

#[test]
fn a_fault_in_generated_text_is_shown_at_its_block() {
    let generating = |text: &str| {
        unit(&format!(
            "generate \"a\" {{\n  path = \"a.tf\"\n  if_exists = \"error\"\n  contents = \"{text}\"\n}}\ninputs = {{ sizes = {{ disk = 1 }} }}"
        ))
    };
    assert_problems(&generating("locals { a = [1][2] }"), &["Error index-out-of-range live/terragrunt.hcl:4"]);
    assert_problems(&generating("locals { a = [1 2] }"), &["Error syntax-error live/terragrunt.hcl:4"]);
    assert_problems(
        &generating("locals { a = [1][${get_env(\"A\", 2)}] }"),
        &["Warning index-out-of-range live/terragrunt.hcl:4"],
    );
}

#[test]
fn a_generated_name_is_no_misspelling() {
    let reader = "--- app/more.tf\nlocals {\n  stage = var.stage\n}\n";
    let generate =
        "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"error\"\n  contents = \"variable \\\"stage\\\" {}\"\n}\n";
    let user = "--- app/user.tf\noutput \"a\" {\n  value = var.stage\n}\n";
    assert_problems(
        &unit(&format!("{generate}inputs = {{ stage = \"a\", sizes = {{ disk = 1 }} }}\n{reader}{user}")),
        &[],
    );
}

#[test]
fn an_edit_to_any_file_that_a_unit_reads_changes_its_findings() {
    let files = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n\
        --- root.hcl\ninputs = read_terragrunt_config(\"../common.hcl\").locals\n\
        generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"error\"\n  contents = file(\"a.txt\")\n}\n\
        --- common.hcl\nlocals {\n  sizes = yamldecode(file(\"sizes.yaml\"))\n}\n--- sizes.yaml\ndisk: 1\n--- a.txt\n";
    let stack = "unit \"a\" {\n  source = \"../live\"\n  path = \"a\"\n}\n";
    let project = Project::new(&unit(files));
    assert_eq!(problems(&project), [""; 0]);
    for (file, text) in [
        ("sizes.yaml", "other: 1"),
        ("common.hcl", "locals {}"),
        ("root.hcl", "inputs = {}"),
        ("a.txt", "locals { a = [][0] }"),
        ("app/new.tf", "output \"a\" { value = var.sizes[\"other\"] }"),
        ("live/main.tf", "output \"a\" { value = [][0] }"),
        ("live/terraform.tfvars", "sizes = {}"),
        ("other/terragrunt.hcl", "terraform { source = \"../app\" }"),
        ("stack/terragrunt.stack.hcl", stack),
    ] {
        let edited = Project { analysis: project.analysis.changed(&[Change::Text(root().join(file), text.into())]) };
        assert_ne!(problems(&edited), [""; 0], "{file}");
    }
}

#[test]
fn hover_shows_a_shared_file_in_each_unit() {
    let unit = |name: &str| format!("--- {name}/terragrunt.hcl\ninclude {{\n  path = \"../root.hcl\"\n}}\n");
    let shared = "--- root.hcl\nlocals {\n  stage = upper(path_relative_to_include())\n}\nterraform {\n  source = \"../app\"\n}\n";
    let project = Project::new(&format!("{}{}{shared}{MODULE}", unit("dev"), unit("prod")));
    let shown = hover(&project, "root.hcl", "stage");
    assert!(shown.contains("\"DEV\"") && shown.contains("\"PROD\""), "{shown}");
}

#[test]
fn secrets_in_inputs_are_hidden() {
    let project = Project::new(
        r#"--- terragrunt.hcl
locals {
  pin = "c4nary"
}
inputs = {
  pin      = local.pin
  settings = { password = "c4nary", port = 1 }
  copy     = [local.pin]
}
--- main.tf
variable "pin" {
  type      = number
  sensitive = true
}
variable "settings" {}
variable "copy" {}
output "a" {
  value = [var.settings.port, var.copy[0]]
}
"#,
    );
    let hovers = ["pin", "inputs", "local.pin", "settings"].map(|it| hover(&project, "terragrunt.hcl", it));
    let findings = project.problems();
    assert_eq!(findings.len(), 3);
    let shown = format!("{findings:?} {hovers:?}");
    assert!(!shown.contains("c4nary"), "{shown}");
    let source = project.analysis.workspace().source(id_of(&root().join("terragrunt.hcl"))).unwrap();
    assert!(
        source.text.match_indices("c4nary").all(|(at, _)| project.analysis.holds_secret(Span::new(source.id, at, at)))
    );
}

#[test]
fn a_units_blocks_are_held_to_terragrunts_own() {
    let count = |unit: &str| {
        let project = Project::new(&format!("--- live/main.tf\nlocals {{}}\n--- live/terragrunt.hcl\n{unit}\n"));
        project.problems().iter().filter(|it| it.rule.name == "invalid-unit").count()
    };
    for wrong in [
        "input = {}",
        "source = \"../app\"",
        "prevent_destroy = ture",
        "remote_state {\nbackend = \"local\"\n}",
        "remote_state {\nbackend = \"local\"\nconfg = {}\n}",
        "generate \"a\" {\npath = \"a.txt\"\nif_exists = \"replace\"\ncontents = \"\"\n}",
    ] {
        assert_eq!(count(wrong), 1, "{wrong}");
    }
    for right in
        ["of_a_later_release = 1", "generate = {}", "skip = local.off\nlocals {\noff = false\n}", "iam_role = null"]
    {
        assert_eq!(count(right), 0, "{right}");
    }
}

#[test]
fn a_file_that_units_generate_from_is_no_module_of_its_own() {
    let parent = "--- live/terragrunt.hcl\ngenerate \"common\" {\n  path = \"common.tf\"\n  if_exists = \"overwrite\"\n  \
                  contents = file(\"${get_parent_terragrunt_dir()}/variables.tf\")\n}\n\
                  --- live/variables.tf\nvariable \"region\" {}\nlocals {\n  both = [var.region, var.name]\n}\n";
    let child = "--- live/app/terragrunt.hcl\ninclude {\n  path = find_in_parent_folders()\n}\n\
                 inputs = { region = \"north\", name = \"app\" }\n--- live/app/main.tf\nvariable \"name\" {}\n";
    let project = Project::new(&format!("{parent}{child}"));
    assert_eq!(problems(&project), [""; 0]);
    let roots: Vec<_> = project.analysis.layout().scenarios.iter().map(|it| it.root).collect();
    assert_eq!(roots, [id_of(&root().join("live/app"))]);
}
