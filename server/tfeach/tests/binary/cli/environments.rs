//! Which environments are found, and what `tfeach environments` says of them.

use crate::support::Project;

const SERVERS: &str = "variable \"env\" {}\nvariable \"size\" {\n  default = 1\n}\n\
                       resource \"terraform_data\" \"server\" {\n  count = var.size\n  input = var.env\n}\n";
const BY_WORKSPACE: &str = "locals {\n  sizes = { common = { n = 1 }, dev = { n = 1 }, prod = { n = 2 } }\n  \
                            own = merge(local.sizes.common, local.sizes[terraform.workspace])\n}\n\
                            resource \"terraform_data\" \"server\" {\n  count = local.own.n\n}\n";

/// Each as `root name kind workspace: files`.
fn listed(project: &Project) -> Vec<String> {
    let listing = project.run(&["environments", "--format", "json"]).json();
    let line = |it: &serde_json::Value| {
        let words = ["root", "name", "kind", "workspace"].map(|key| it[key].as_str().unwrap_or("-"));
        let files: Vec<&str> = it["files"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()).collect();
        format!("{}: {}", words.join(" "), files.join(" "))
    };
    listing["environments"].as_array().unwrap().iter().map(line).collect()
}

fn loose_ends(project: &Project) -> Vec<String> {
    let listing = project.run(&["environments", "--format", "json"]).json();
    listing["loose_ends"].as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap().into()).collect()
}

#[test]
fn siblings_are_whole_environments_and_use_the_defaults() {
    let project = Project::new(&[
        ("main.tf", SERVERS),
        ("dev.tfvars", "env = \"dev\"\n"),
        ("prod.tfvars", "env = \"prod\"\nsize = 3\n"),
        ("backend.tfvars", "bucket = \"states\"\nkey = \"app\"\nenv = \"x\"\n"),
        ("example.tfvars", "env = \"<name>\"\n"),
    ]);
    assert_eq!(listed(&project), [". dev deployment -: dev.tfvars", ". prod deployment -: prod.tfvars"]);
    assert_eq!(loose_ends(&project), [""; 0]);
    assert!(!project.run(&["check"]).stdout.contains("Not fully checked"));
}

#[test]
fn a_file_that_others_need_is_layered_beneath_them() {
    let root = format!("{SERVERS}variable \"owner\" {{}}\n");
    let siblings = [("main.tf", &*root), ("dev.tfvars", "env = \"dev\"\n"), ("prod.tfvars", "env = \"prod\"\n")];
    let project = Project::new(&siblings);
    project.write("team.tfvars", "owner = \"web\"\n");
    assert_eq!(
        listed(&project),
        [". dev deployment -: team.tfvars dev.tfvars", ". prod deployment -: team.tfvars prod.tfvars"]
    );
    let project = Project::new(&[
        ("app/main.tf", &root),
        ("config/team.tfvars", "owner = \"web\"\n"),
        ("config/envs/dev.tfvars", "env = \"dev\"\n"),
        ("config/envs/prod.tfvars", "env = \"prod\"\n"),
    ]);
    assert_eq!(listed(&project)[1], "app prod deployment -: config/team.tfvars config/envs/prod.tfvars");
    assert_eq!(listed(&project).len(), 2);
}

#[test]
fn a_shared_file_reaches_every_root_that_it_fits() {
    let project = Project::copy_of("tests/faults/shared-values-file");
    assert_eq!(project.faulty_files(&[]), ["components/a/main.tf", "components/b/main.tf"]);
}

#[cfg(unix)]
#[test]
fn variables_may_be_shared_through_links() {
    let project = Project::new(&[
        ("shared/variables.tf", "variable \"zones\" {}\n"),
        ("shared/prod.tfvars", "zones = [\"a\"]\n"),
        ("net/main.tf", "resource \"terraform_data\" \"zone\" {\n  for_each = toset(var.zones)\n}\n"),
    ]);
    std::os::unix::fs::symlink("../shared/variables.tf", project.path("net/variables.tf")).unwrap();
    assert_eq!(listed(&project), ["net prod deployment -: shared/prod.tfvars"]);
}

#[test]
fn workspaces_come_from_the_keys_of_a_map() {
    let project = Project::new(&[("main.tf", BY_WORKSPACE)]);
    assert_eq!(listed(&project), [". dev deployment dev: ", ". prod deployment prod: "]);
    assert_eq!(project.instances(&["--env", "prod"]).len(), 2);
    project.write("more.tf", "output \"o\" {\n  value = { dev = 1 }[terraform.workspace]\n}\n");
    let findings = project.findings(&[]);
    assert!(findings.len() == 1 && findings[0]["severity"] == "warning", "{findings:?}");
}

#[test]
fn an_inferred_workspace_is_not_enough_for_a_move() {
    let code = "locals {\n  all = { dev = [\"a\"], prod = [\"a\"] }\n  names = lookup(local.all, terraform.workspace, [])\n}\n\
                resource \"terraform_data\" \"user\" {\n  count = length(local.names)\n  input = local.names[count.index]\n}\n";
    let project = Project::new(&[("main.tf", code)]);
    let refused = project.run(&["refactor", "count-to-for-each", "main.tf:5"]);
    assert!(refused.status == 1 && refused.stderr.contains("only inferred"), "{refused:?}");
    project.write("tfeach.toml", "workspaces = [\"dev\", \"prod\"]\n");
    assert_eq!(project.run(&["refactor", "count-to-for-each", "main.tf:5"]).status, 0);
}

#[test]
fn one_entry_of_the_settings_covers_many_roots_and_workspaces() {
    let settings =
        "[environments.tenants]\nroot = \"roots/*\"\nvar-files = [\"vars/{workspace}.tfvars\"]\nvars = { size = 2 }\n";
    let project = Project::new(&[
        ("tfeach.toml", settings),
        ("roots/a/main.tf", SERVERS),
        ("roots/b/main.tf", SERVERS),
        ("vars/blue.tfvars", "env = \"blue\"\n"),
        ("vars/green.tfvars", "env = \"green\"\nsize = 5\n"),
    ]);
    assert_eq!(listed(&project).len(), 4);
    assert_eq!(listed(&project)[3], "roots/b green deployment green: vars/green.tfvars tfeach.toml");
    assert_eq!(project.instances(&["roots/b", "--env", "green"]).len(), 2);
}

#[test]
fn a_test_gives_a_library_values_and_overrides() {
    let code = "variable \"sites\" {}\ndata \"aws_availability_zones\" \"all\" {}\n\
                module \"net\" {\n  source = \"./net\"\n}\n\
                resource \"terraform_data\" \"site\" {\n  for_each = { for site in var.sites : site.name => site }\n}\n\
                resource \"terraform_data\" \"zone\" {\n  for_each = toset(concat(data.aws_availability_zones.all.names, module.net.zones))\n}\n";
    let test = "override_data {\n  target = data.aws_availability_zones.all\n  values = { names = [\"a\"] }\n}\n\
                override_module {\n  target = module.net\n  outputs = { zones = [\"b\"] }\n}\n\
                run \"good\" {\n  variables {\n    sites = [{ name = lower(\"ONE\") }]\n  }\n}\n\
                run \"bad\" {\n  variables {\n    sites = [{ nmae = \"two\" }]\n  }\n}\n";
    let net = "resource \"terraform_data\" \"net\" {}\noutput \"zones\" {\n  value = [\"z\"]\n}\n";
    let project = Project::new(&[("main.tf", code), ("net/main.tf", net), ("tests/main.tftest.hcl", test)]);
    let made = ["terraform_data.site[\"one\"]", "terraform_data.zone[\"a\"]", "terraform_data.zone[\"b\"]"];
    assert_eq!(project.instances(&["--env", "good"]), made);
    let findings = project.findings(&[]);
    assert!(findings.len() == 1 && findings[0]["severity"] == "error", "{findings:?}");
    project.write(
        "tests/main.tftest.hcl",
        test.replace("run \"bad\" {", "run \"bad\" {\n  expect_failures = [var.sites]"),
    );
    assert_eq!(project.faulty_files(&[]), [""; 0]);
}

#[test]
fn what_is_not_evaluated_is_named() {
    let project = Project::new(&[
        ("app/main.tf", &format!("{SERVERS}output \"o\" {{\n  value = terraform.workspace\n}}\n")),
        ("odd.tfvars", "env = \"a\"\nb = 1\nc = 1\nd = 1\ne = 1\n"),
        (".hidden/main.tf", "module \"app\" {\n  source = \"../app\"\n  env = \"a\"\n}\n"),
    ]);
    assert_eq!(loose_ends(&project), [".hidden/main.tf", "app", "odd.tfvars"]);
    assert!(project.run(&["check"]).stdout.contains("1 values file in no environment (`odd.tfvars`)"));
}

#[test]
fn a_script_that_passes_a_file_out_of_sight_is_a_loose_end() {
    let with_script = |line: &str| {
        Project::new(&[("main.tf", SERVERS), ("envs/dev.tfvars", "env = \"dev\"\n"), ("scripts/deploy.sh", line)])
    };
    for absent in [
        "terraform apply -var-file=prod.tfvars",
        "terraform apply -var-file envs/dev.tfvars -var-file \"$HOME/private/$STAGE.tfvars\"",
        "run([\"terraform\", \"apply\", \"-var-file\", \"../../dev/prod.json\"])",
        "cd packer-hosts && terraform apply -var-file=../prod.tfvars",
        "packer build image.json; $TF -chdir=packer apply -var-file=prod.tfvars",
        "terraform apply \\\r\n  -var-file \\\r\n  prod.tfvars\r\n",
        "args:\n  - -var-file\n  - \"prod.tfvars\"\n",
    ] {
        let project = with_script(absent);
        assert_eq!(loose_ends(&project), ["scripts/deploy.sh"], "{absent}");
        project.write("tfeach.toml", "[environments.dev]\nvar-files = [\"envs/dev.tfvars\"]\n");
        assert_eq!(loose_ends(&project), [""; 0], "{absent}");
    }
    for present in [
        "terraform apply -var-file='./envs/dev.tfvars'; echo done",
        "terraform apply -var-file=${{ github.workspace }}/envs/${{ matrix.stage }}.tfvars -auto-approve",
        "terraform apply -var-file=$(VALUES)",
        "# terraform apply -var-file=prod.tfvars",
        "packer build -var-file=image.json",
        "cd terraform && $(PACKER) build \\\n  -var-file=image.json",
        "terraform apply -var-file \\\n  envs/dev.tfvars",
    ] {
        assert_eq!(loose_ends(&with_script(present)), [""; 0], "{present}");
    }
}

#[test]
fn a_script_counts_in_any_folder_that_leads_to_no_other_module() {
    let passes = "terraform apply -var-file=prod.tfvars";
    for script in ["deploy/run.sh", ".circleci/config.yml", ".github/actions/apply/action.yml", "live/ops/Jenkinsfile"]
    {
        assert_eq!(loose_ends(&Project::new(&[("live/main.tf", SERVERS), (script, passes)])), [script]);
    }
    let named = ("other/tfeach.toml", "[environments.dev]\nroot = \"root\"\n");
    let files = [("live/main.tf", SERVERS), ("other/root/main.tf", SERVERS), ("other/deploy/run.sh", passes), named];
    assert_eq!(loose_ends(&Project::new(&files)), [""; 0]);
}

#[test]
fn an_example_reaches_the_module_that_it_lies_in() {
    let call = "module \"a\" {\n  source = \"acme/net/aws//modules/a\"\n  env = \"x\"\n}\n";
    let project = Project::new(&[("modules/a/main.tf", SERVERS), ("modules/a/examples/one/main.tf", call)]);
    assert_eq!(project.instances(&["modules/a/examples/one"]), ["module.a.terraform_data.server[0]"]);
}

#[test]
fn a_default_entry_that_another_map_lacks_is_no_workspace() {
    let code =
        "locals {\n  a = { default = 0, dev = 1 }[terraform.workspace]\n  b = { dev = 2 }[terraform.workspace]\n}\n";
    let project = Project::new(&[("main.tf", code)]);
    assert_eq!(listed(&project), [". dev deployment dev: "]);
    assert!(project.findings(&[]).is_empty());
}

#[test]
fn a_fault_that_only_a_sample_brings_about_is_a_hint() {
    let code = "variable \"sizes\" {}\noutput \"o\" {\n  value = var.sizes[\"web\"]\n}\n";
    for (folder, severity) in [("examples", "hint"), ("live", "warning")] {
        let (main, values) = (format!("{folder}/main.tf"), format!("{folder}/db/sizes.tfvars"));
        let project = Project::new(&[(&main, code), (&values, "sizes = { db = 1 }\n")]);
        assert_eq!(project.findings(&["--hints"])[0]["severity"], severity);
    }
}

#[test]
fn a_rename_heeds_each_kind_of_script_that_sets_the_variable() {
    let code = "variable \"size\" {\n  default = 1\n}\nresource \"terraform_data\" \"db\" {\n  count = var.size\n}\n";
    let (exports, tells) = ("export TF_VAR_size=3\n", "# terraform apply -var-file=prod.vars\n");
    for (name, text, sign) in
        [("prod.envrc", exports, "prod.envrc"), ("DEPLOY", exports, "DEPLOY"), ("run.sh", tells, "prod.vars")]
    {
        let project = Project::new(&[("main.tf", code), (name, text), ("prod.vars", "size = 3\n")]);
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_tfeach"))
            .args(["rename", "main.tf:1", "replicas"])
            .current_dir(&project.root)
            .output()
            .unwrap();
        let refusal = String::from_utf8_lossy(&output.stderr);
        assert!(refusal.contains(&format!("`{sign}` sets `size`")), "{name}: {refusal}");
        assert_eq!(std::fs::read_to_string(project.path("main.tf")).unwrap(), code);
    }
}

#[test]
fn a_unit_that_is_locked_or_includes_what_is_has_unseen_inputs() {
    let code = "variable \"zones\" {\n  default = []\n}\noutput \"first\" {\n  value = var.zones[0]\n}\n";
    let (locked, include) = ("\0GITCRYPT\0", "include {\n  path = \"../keys.hcl\"\n}\n");
    let files = [("a/main.tf", code), ("a/terragrunt.hcl", locked), ("b/main.tf", code), ("b/terragrunt.hcl", include)];
    let project = Project::new(&files);
    project.write("keys.hcl", locked);
    assert_eq!(project.faulty_files(&[]), [""; 0]);
    assert_eq!(loose_ends(&project), ["a/terragrunt.hcl", "b/terragrunt.hcl"]);
}

#[test]
fn files_that_git_crypt_has_locked_are_unseen() {
    let code = "variable \"zones\" {\n  default = []\n}\noutput \"first\" {\n  \
                value = [var.zones[0], var.token, yamldecode(file(\"keys.yaml\")).a]\n}\n";
    let project = Project::new(&[("main.tf", code)]);
    for name in ["terraform.tfvars", "prod.tfvars", "secrets.tf", "keys.yaml"] {
        std::fs::write(project.path(name), b"\0GITCRYPT\0\x3f\xd0\x3c\x06\x90").unwrap();
    }
    assert_eq!(project.faulty_files(&[]), [""; 0]);
    assert_eq!(
        listed(&project),
        [". - deployment -: terraform.tfvars", ". prod deployment -: terraform.tfvars prod.tfvars"]
    );
    assert_eq!(loose_ends(&project), ["secrets.tf"]);
}

#[test]
fn a_root_that_is_checked_by_itself_keeps_its_shared_files() {
    let code = "variable \"names\" {}\nresource \"terraform_data\" \"a\" {\n  for_each = toset(var.names)\n}\n";
    let project = Project::new(&[
        ("stacks/app/main.tf", code),
        ("stacks/db/main.tf", code),
        ("stacks/db/own.tfvars", "names = [\"db\"]\n"),
        ("envs/prod.tfvars", "names = [\"ann\"]\n"),
        ("envs/db.tfvars", "names = [\"db\"]\n"),
    ]);
    project.commit();
    let listed = project.run(&["environments", "stacks/app", "--format", "json"]).stdout;
    assert!(listed.contains("envs/prod.tfvars") && !listed.contains("db"), "{listed}");
    project.edit("envs/prod.tfvars", "ann", "amy");
    let output = project.run(&["impact", "stacks/app"]);
    assert!(output.status == 1 && output.stdout.contains("In 1 environment: 1 is destroyed"), "{output:?}");
    project.edit("envs/prod.tfvars", "\"amy\"", "null");
    assert_eq!(project.run(&["check", "stacks/app", "--env", "prod"]).status, 1);
}

#[test]
fn a_file_for_other_roots_is_no_second_environment_of_its_name() {
    let declaring = |names: &[&str]| {
        String::from_iter(names.iter().map(|it| format!("variable \"{it}\" {{}}\n"))) + "locals {\n  a = 1\n}\n"
    };
    let project = Project::new(&[
        ("account/main.tf", &declaring(&["id", "stage", "region"])),
        ("account/tfvars/dev.tfvars", "id = 1\nstage = \"dev\"\n"),
        ("account/tfvars/regions/dev.tfvars", "region = \"north\"\n"),
        ("app/main.tf", &declaring(&["stage", "size"])),
        ("tfvars/dev.tfvars", "stage = \"dev\"\nsize = 1\n"),
    ]);
    let own = "account dev deployment -: account/tfvars/regions/dev.tfvars account/tfvars/dev.tfvars";
    assert_eq!(listed(&project), [own, "app dev deployment -: tfvars/dev.tfvars"]);
}
