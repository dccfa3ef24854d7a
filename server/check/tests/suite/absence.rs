//! What is not declared is an error, unless there is a sign that Terraform has more files than tfeach.

use tfeach_check::Severity;
use tfeach_eval::{Cancel, Inputs};
use tfeach_fixtures::{Project, assert_found, root};

const READER: &str = "--- app/main.tf\noutput \"o\" { value = local.region }\n";
const CALLER: &str = "--- app/main.tf\nmodule \"m\" { source = \"../vendor/m\" }\n";
const USUAL_IGNORES: &str =
    "--- .gitignore\n*.tfstate\n*.tfvars\nbackend.tf\noverride.tf\n*_override.tf\n.terraform/\n";

#[test]
fn a_sign_of_further_files_keeps_a_name_quiet() {
    for sign in [
        "--- .gitignore\n*.gen.tf\n",
        "--- .gitignore\ngenerated_*\n",
        "--- app/.gitignore\n/locals.tf\n",
        "--- app/locals.tf.j2\n",
        "--- Makefile\nplan:\n\tcp shared/locals.tf app/\n",
        "--- scripts/plan.sh\nenvsubst < locals.in > $1/locals.tf\n",
        "--- .github/workflows/plan.yml\n- run: ln -s ../locals.tf .\n",
        "--- stack.tm.hcl\ngenerate_hcl \"_locals.tf\" {}\n",
        "--- live/terragrunt.hcl\nterraform { source = get_env(\"SOURCE\") }\n",
        "--- live/terragrunt.hcl\nterraform { source = \"git::https://example.com/infra.git//app?ref=v1\" }\n",
        "--- live/terragrunt.hcl\nterraform { source = \"../app\" }\n--- tfeach.toml\nexclude = [\"live\"]\n",
    ] {
        assert_found(&format!("{READER}{sign}"), &[]);
    }
    for no_sign in [
        USUAL_IGNORES,
        "--- .gitignore\n/other/*.tf\n",
        "--- notes.txt\ncp locals.tf app\n",
        "--- Makefile\ncp main.tf /tmp\n",
        "--- live/terragrunt.hcl\nterraform { source = \"../other\" }\n--- other/main.tf\nlocals {}\n",
        "--- live/terragrunt.hcl\nterraform { source = \"git::https://example.com/infra.git//other?ref=v1\" }\n",
    ] {
        assert_found(&format!("{READER}{no_sign}"), &["undeclared-reference app/main.tf:1"]);
    }
}

#[test]
fn a_sign_of_a_download_keeps_a_module_quiet() {
    for sign in
        ["--- .gitignore\nvendor/\n", "--- .gitmodules\npath = vendor\n", "--- get.sh\ngit clone \"$URL\" vendor\n"]
    {
        assert_found(&format!("{CALLER}{sign}"), &[]);
    }
    assert_found(
        &format!("{CALLER}{USUAL_IGNORES}--- LICENSE\nNo vendor is liable.\n"),
        &["missing-module app/main.tf:1"],
    );
}

#[test]
fn a_folder_holds_fragments_only_if_another_has_what_they_lack() {
    let fragment = "--- docs/main.tf\noutput \"o\" { value = [var.a, var.b, local.c] }\n";
    assert_found(fragment, &["undeclared-reference docs/main.tf:1"; 3]);
    assert_found(&format!("{fragment}--- main.tf\nvariable \"a\" {{}}\nlocals {{ c = 1 }}\n"), &[]);
}

#[test]
fn a_module_may_read_what_its_units_generate() {
    let unit = r#"--- live/terragrunt.hcl
terraform { source = "../app" }
generate "more" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = "locals { region = 1 }\nprovider \"random\" { alias = \"west\" }"
}
"#;
    let project = Project::new(&format!("{READER}resource \"random_pet\" \"a\" {{ provider = random.west }}\n{unit}"));
    assert_eq!(project.describe(&project.findings()), "");
    let alone = project.analysis.with_directories(vec![root().join("app")]);
    assert_eq!(project.describe(&alone.check(&Cancel::default()).unwrap()), "");
}

#[test]
fn a_moves_key_may_be_in_an_environment_that_is_not_checked() {
    let moving = |key: &str| {
        format!(
            r#"variable "names" {{ type = set(string) }}
resource "terraform_data" "a" {{ for_each = var.names }}
moved {{
  from = terraform_data.old
  to   = terraform_data.a["{key}"]
}}
--- dev.tfvars
names = ["web"]
--- prod.tfvars
names = ["web", "cache"]
"#
        )
    };
    assert_found(&moving("queue"), &["move-target main.tf:5"]);
    let (project, never) = (Project::new(&moving("cache")), Cancel::default());
    let dev = project.analysis.with_inputs(Inputs { environment: Some("dev".into()), ..Inputs::default() });
    let file = tfeach_eval::paths::id_of(&root().join("dev.tfvars"));
    for findings in [project.analysis.check(&never), dev.check(&never), project.analysis.check_files(&[file], &never)] {
        assert_eq!(project.describe(&findings.unwrap()), "");
    }
}

#[test]
fn an_environment_lacks_what_its_siblings_set_unless_it_has_only_shared_files() {
    let root = "variable \"region\" {}\nvariable \"size\" {}\n";
    let files =
        "--- dev.tfvars\nregion = 1\n--- prod.tfvars\nregion = 1\nsize = 2\n--- test.tfvars\nregion = 1\nsize = 1\n";
    assert_found(&format!("{root}{files}"), &["missing-input main.tf:2"]);
    let roots = format!("--- app/main.tf\n{root}--- dns/main.tf\nvariable \"region\" {{}}\n");
    let shared = "--- vars/dev/common.tfvars\nregion = 1\n--- vars/prod/common.tfvars\nregion = 2\n";
    assert_found(&format!("{roots}{shared}--- vars/prod/app.tfvars\nsize = 2\n"), &[]);
}

#[test]
fn a_check_that_asks_for_a_file_is_a_hint() {
    let code = r#"locals { is_built = fileexists("app.zip") }
output "o" {
  value = 1
  precondition {
    condition     = local.is_built
    error_message = "Build it first."
  }
}
"#;
    assert!(matches!(&Project::new(code).findings()[..], [only] if only.severity == Severity::Hint));
}
