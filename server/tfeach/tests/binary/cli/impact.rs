//! `tfeach impact` on repositories with several environments, unseen values and odd histories.

use serde_json::Value;

use crate::support::Project;

const USERS: &str = r#"variable "users" {
  type = list(string)
}
resource "random_id" "user" {
  count       = length(var.users)
  byte_length = 4
  prefix      = var.users[count.index]
}
resource "random_password" "user" {
  count  = length(var.users)
  length = 16
}
"#;
const SERVICES: &str = r#"variable "services" {}
resource "random_integer" "port" {
  for_each = var.services
  min      = each.value
  max      = 9000
}
"#;
const PET: &str = "resource \"random_pet\" \"a\" {\n  length = 3\n}\n";

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.commit();
    project
}

/// Each as `environment: action address`, with `?` after an action that is not certain.
fn changes(project: &Project, arguments: &[&str]) -> Vec<String> {
    let report = project.run(&[&["impact", "--format", "json"], arguments].concat()).json();
    let mut lines = Vec::new();
    for environment in report["environments"].as_array().unwrap() {
        let text = |value: &Value| value.as_str().unwrap().to_string();
        let name = environment["name"].as_str().map_or(text(&environment["root"]), String::from);
        let changes = environment["changes"].as_array().unwrap();
        for change in changes {
            let mark = if change["certain"] == true { "" } else { "?" };
            lines.push(format!("{name}: {}{mark} {}", text(&change["action"]), text(&change["address"])));
        }
        let undecided = environment["undecided"].as_array().unwrap().iter();
        let unlisted = undecided.filter(|it| changes.iter().all(|change| change["address"] != it["address"]));
        lines.extend(unlisted.map(|it| format!("{name}: undecided {}", text(&it["address"]))));
    }
    lines
}

fn after_edit(code: &str, old: &str, new: &str) -> Vec<String> {
    let project = committed(&[("main.tf", code)]);
    project.edit("main.tf", old, new);
    changes(&project, &[])
}

#[test]
fn nothing_to_compare_with_is_said_plainly() {
    let project = Project::new(&[("main.tf", PET)]);
    project.run(&["impact"]).assert_refused("not in a git repository");
    project.git(&["init", "--quiet"]);
    project.run(&["impact"]).assert_refused("no commit yet");
    project.commit().run(&["impact", "--base", "nowhere"]).assert_refused("no revision `nowhere`");
    assert_eq!(project.run(&["impact"]).stdout, "The edit reaches no environment.\n");
}

#[test]
fn a_side_that_does_not_parse_leaves_the_other_roots_compared() {
    let project = committed(&[("a/main.tf", "resource \"x\" {{"), ("b/main.tf", PET)]);
    project.write("a/main.tf", PET);
    project.edit("b/main.tf", "3", "4");
    assert_eq!(changes(&project, &[]), ["a: undecided ", "b: replace random_pet.a"]);
    let output = project.run(&["impact"]);
    assert!(output.status == 2 && output.stderr.contains("`a/main.tf` does not parse in the base"), "{output:?}");
}

#[test]
fn the_base_of_a_branch_is_where_it_left_the_other() {
    let project = committed(&[("main.tf", PET)]);
    project.git(&["branch", "topic"]);
    project.write("later.tf", PET.replace("\"a\"", "\"later\""));
    project.commit().git(&["checkout", "--quiet", "topic"]);
    project.edit("main.tf", "3", "4");
    assert_eq!(changes(project.commit(), &["--base", "main"]), [".: replace random_pet.a"]);
    assert_eq!(project.run(&["impact", "--base", "main"]).status, 0);
    assert_eq!(project.run(&["impact", "--base", "main", "--fail-on", "destroy"]).status, 1);
}

#[test]
fn the_merge_commit_of_a_shallow_clone_is_compared_with_its_first_parent() {
    let project = committed(&[("main.tf", PET)]);
    project.commit().git(&["checkout", "--quiet", "-b", "topic"]);
    project.edit("main.tf", "3", "4");
    project.commit().git(&["checkout", "--quiet", "main"]);
    project.commit().git(&["merge", "--quiet", "--no-ff", "--no-edit", "topic"]);
    let clone = Project::new(&[]);
    clone.git(&["clone", "--quiet", "--no-local", "--depth=2", project.root.to_str().unwrap(), "."]);
    assert_eq!(changes(&clone, &["--base", "HEAD^1"]), [".: replace random_pet.a"]);
    clone.run(&["impact", "--base", "HEAD~2"]).assert_refused("this clone is shallow");
}

#[test]
fn only_what_the_edit_reaches_is_listed_and_ignored_files_are_on_both_sides() {
    let project = committed(&[
        ("main.tf", SERVICES),
        (".gitignore", "local.tfvars\n"),
        ("local.tfvars", "services = { a = 1 }\n"),
        ("dev.tfvars", "services = { a = 1 }\n"),
        ("old.tfvars", "services = { a = 1 }\n"),
        ("prod.tfvars", "services = { a = 1 }\n"),
    ]);
    project.edit("prod.tfvars", "1", "2");
    project.write("new.tfvars", "services = { b = 1 }\n");
    std::fs::remove_file(project.path("old.tfvars")).unwrap();
    let expected = [
        "new: create random_integer.port[\"b\"]",
        "old: destroy? random_integer.port[\"a\"]",
        "prod: replace random_integer.port[\"a\"]",
    ];
    assert_eq!(changes(&project, &[]), expected);
}

#[test]
fn line_ends_that_git_changed_are_no_edit() {
    let code = "resource \"terraform_data\" \"a\" {\n  triggers_replace = filemd5(\"run.sh\")\n}\n";
    let project = committed(&[("main.tf", code), ("run.sh", "one\ntwo\n")]);
    project.write("run.sh", "one\r\ntwo\r\n");
    project.write("main.tf", format!("\u{feff}{code}").replace('\n', "\r\n"));
    assert_eq!(changes(&project, &[]), [""; 0]);
    project.write("run.sh", b"\xff\xfe");
    assert_eq!(changes(&project, &[]), [".: replace terraform_data.a"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_is_removed_takes_its_resources_with_it() {
    let project = Project::new(&[("shared/pet.hcl", PET), ("app/main.tf", "locals {}\n")]);
    std::os::unix::fs::symlink("../shared/pet.hcl", project.path("app/pet.tf")).unwrap();
    std::fs::remove_file(project.commit().path("app/pet.tf")).unwrap();
    assert_eq!(changes(&project, &[]), ["app: destroy random_pet.a"]);
}

#[test]
fn an_unseen_value_is_the_same_if_it_is_computed_alike() {
    let code = r#"variable "env" {}
data "aws_vpc" "main" {
  id = "vpc-1"
}
resource "aws_subnet" "a" {
  vpc_id     = data.aws_vpc.main.id
  cidr_block = "10.0.0.0/24"
}
resource "aws_sqs_queue" "a" {
  name = "${var.env}-jobs"
}
"#;
    assert_eq!(after_edit(code, "\"${var.env}-jobs\"", "format(\"%s-%s\", var.env, \"jobs\")"), [""; 0]);
    assert_eq!(after_edit(code, "main", "chosen"), [""; 0]);
    assert_eq!(after_edit(code, "-jobs", "-work"), [".: replace? aws_sqs_queue.a"]);
    assert_eq!(after_edit(code, "vpc-1", "vpc-2"), [".: replace? aws_subnet.a"]);
    assert_eq!(after_edit(code, "\"${var.env}-jobs", "\"${upper(var.env)}-jobs"), [".: replace? aws_sqs_queue.a"]);
}

#[test]
fn an_object_that_is_read_whole_changes_its_readers_only_by_what_they_take() {
    let reading = |reader: &str| {
        format!(
            r#"resource "aws_instance" "a" {{
  monitoring             = false
  vpc_security_group_ids = ["sg-1"]
  lifecycle {{
    ignore_changes = [vpc_security_group_ids]
  }}
}}
resource "terraform_data" "b" {{
  triggers_replace = {reader}
}}
locals {{
  unused = 1
}}
"#
        )
    };
    let whole = reading("jsonencode(aws_instance.a)");
    assert_eq!(after_edit(&whole, "unused = 1", "unused = 2"), [""; 0]);
    let id = reading(r#"lookup(aws_instance.a, "id", null)"#);
    assert_eq!(after_edit(&id, "= false", "= true"), [".: update aws_instance.a"]);
    assert_eq!(after_edit(&id, r#""id""#, r#""arn""#), [".: replace? terraform_data.b"]);
    let zone = reading(r#"lookup(acme_thing.a, "zone", "one")"#) + "resource \"acme_thing\" \"a\" {}\n";
    assert_eq!(after_edit(&zone, r#""one""#, r#""two""#), [".: replace? terraform_data.b"]);
    let pet = format!(
        "{PET}resource \"terraform_data\" \"b\" {{\n  triggers_replace = lookup(random_pet.a, \"id\", null)\n}}\n"
    );
    assert_eq!(after_edit(&pet, "3", "4"), [".: replace random_pet.a", ".: replace terraform_data.b"]);
}

#[test]
fn what_cannot_be_expanded_or_read_is_undecided() {
    assert_eq!(after_edit(SERVICES, "9000", "9001"), [".: undecided random_integer.port"]);
    assert_eq!(
        after_edit(SERVICES, "= var.services", "= merge(var.services, {})"),
        [".: undecided random_integer.port"]
    );
    assert_eq!(after_edit(SERVICES, "variable", "# The ports.\nvariable"), [""; 0]);
    let call = "module \"vpc\" {\n  source = \"acme/vpc/aws\"\n  cidr = \"10.0.0.0/16\"\n}\n\
                resource \"aws_subnet\" \"a\" {\n  vpc_id = module.vpc.id\n}\n";
    assert_eq!(after_edit(call, "/16", "/8"), [".: replace? aws_subnet.a", ".: undecided module.vpc"]);
    assert_eq!(after_edit("resource \"x_vm\" \"a\" {\n  size = 1\n}\n", "1", "2"), [".: update? x_vm.a"]);
    assert_eq!(
        after_edit("provider \"aws\" {\n  region = \"a\"\n}\n", "\"a\"", "\"b\""),
        [".: undecided provider.aws"]
    );
}

#[test]
fn a_block_or_a_call_is_moved_whole_with_no_instances_known() {
    let code = format!(
        "{SERVICES}module \"vpc\" {{\n  source = \"acme/vpc/aws\"\n  count = 0\n}}\nmodule \"dns\" {{\n  source = \"acme/dns/aws\"\n}}\n"
    );
    let project = committed(&[("main.tf", &code)]);
    project.edit("main.tf", "\"port\"", "\"listener\"");
    project.edit("main.tf", "\"dns\"", "\"zone\"");
    assert_eq!(project.run(&["impact"]).status, 1);
    assert_eq!(project.run(&["impact", "--fix"]).status, 0);
    let written = project.read("main.tf");
    assert!(written.contains("from = random_integer.port\n  to   = random_integer.listener\n"), "{written}");
    assert!(written.contains("from = module.dns\n  to   = module.zone\n"), "{written}");
}

#[test]
fn a_library_gets_the_move_of_a_block_that_no_example_turns_on() {
    let library =
        "variable \"on\" {\n  default = false\n}\nresource \"random_pet\" \"a\" {\n  count = var.on ? 1 : 0\n}\n";
    let project =
        committed(&[("main.tf", library), ("examples/one/main.tf", "module \"m\" {\n  source = \"../..\"\n}\n")]);
    project.edit("main.tf", "\"a\"", "\"b\"");
    assert_eq!(project.run(&["impact"]).status, 1);
    project.run(&["impact", "--fix"]);
    assert!(project.read("main.tf").contains("from = random_pet.a\n  to   = random_pet.b\n"));
}

#[test]
fn a_key_that_another_environment_keeps_is_moved_by_hand() {
    let values = "services = { img = 8000, db = 5000 }\n";
    let project = committed(&[("main.tf", SERVICES), ("dev.tfvars", values), ("prod.tfvars", values)]);
    project.edit("dev.tfvars", "img", "images");
    let output = project.run(&["impact", "--fix", "--unsafe-fixes"]);
    assert!(
        output.stdout.contains("terraform state mv 'random_integer.port[\"img\"]' 'random_integer.port[\"images\"]'"),
        "{output:?}"
    );
    assert_eq!(project.read("main.tf"), SERVICES);
    project.edit("prod.tfvars", "img", "images");
    assert_eq!(project.run(&["impact", "--fix"]).status, 0);
    assert_eq!(changes(&project, &[]), ["dev", "prod"].map(|it| format!("{it}: move random_integer.port[\"images\"]")));
}

#[test]
fn a_key_in_a_default_is_moved_only_on_request() {
    let code = SERVICES.replacen("{}", "{\n  default = { img = 8000, db = 5000 }\n}", 1);
    let project = committed(&[("main.tf", &code)]);
    project.edit("main.tf", "img", "images");
    assert!(project.run(&["impact", "--fix"]).stdout.contains("1 likely move left for review"));
    assert_eq!(project.run(&["impact", "--fix", "--assume-defaults"]).status, 0);
}

#[test]
fn a_shift_converts_every_block_over_the_list() {
    let project =
        committed(&[("main.tf", USERS), ("terraform.tfvars", "users = [\n  \"ann\",\n  \"bob\",\n  \"cyd\",\n]\n")]);
    project.edit("terraform.tfvars", "  \"bob\",\n", "");
    let report = project.run(&["impact"]);
    assert!(report.stdout.starts_with("removing `\"bob\"` from `var.users` shifts 3 instances"), "{report:?}");
    assert!(report.stdout.contains("at `terraform.tfvars:3`") && report.status == 1, "{report:?}");
    assert_eq!(project.run(&["impact", "--fix", "--unsafe-fixes"]).status, 0);
    let expected = ["random_id", "random_password"].map(|kind| {
        [
            format!(".: move {kind}.user[\"ann\"]"),
            format!(".: move {kind}.user[\"cyd\"]"),
            format!(".: destroy {kind}.user[1]"),
        ]
    });
    assert_eq!(changes(&project, &[]), expected.concat());
}

#[test]
fn a_shift_is_not_converted_where_that_would_cost_another_deployment() {
    let project = committed(&[
        ("main.tf", USERS),
        ("dev.tfvars", "users = [\"ann\", \"bob\"]\n"),
        ("prod.tfvars", "users = [\"cyd\", \"dan\"]\n"),
    ]);
    project.edit("dev.tfvars", "\"ann\", ", "");
    assert!(project.run(&["impact", "--fix", "--unsafe-fixes"]).stdout.contains("refused"));
    assert_eq!(project.read("main.tf"), USERS);

    let code = USERS.replace("type = list(string)", "default = [\"ann\", \"bob\"]");
    let project = committed(&[("main.tf", &code)]);
    project.edit("main.tf", "\"ann\", ", "");
    assert!(project.run(&["impact", "--fix", "--unsafe-fixes"]).stdout.contains("--assume-defaults"));
    assert!(!project.read("main.tf").contains("for_each"));
}

#[test]
fn a_joiner_does_not_get_the_password_of_a_leaver() {
    let code = "locals {\n  staff = { kofi = { team = \"a\" }, lena = { team = \"b\" } }\n}\n\
                resource \"aws_iam_user\" \"u\" {\n  for_each = local.staff\n  name = each.key\n}\n\
                resource \"random_password\" \"u\" {\n  for_each = local.staff\n  length = 16\n}\n";
    let project = committed(&[("main.tf", code)]);
    project.edit("main.tf", "kofi", "noor");
    assert_eq!(project.run(&["impact", "--fix", "--unsafe-fixes"]).status, 0);
    assert!(!project.read("main.tf").contains("moved"));
}

#[test]
fn an_ignored_argument_still_tells_objects_apart() {
    let block = |label: &str, prefix: &str| {
        format!(
            "resource \"random_id\" \"{label}\" {{\n  byte_length = 4\n  prefix      = \"{prefix}\"\n  \
             lifecycle {{\n    ignore_changes = [prefix]\n  }}\n}}\n"
        )
    };
    let project = committed(&[("main.tf", &(block("a", "web") + &block("b", "db")))]);
    project.write("main.tf", &(block("a2", "db") + &block("b2", "web")));
    project.run(&["impact", "--fix"]);
    let fixed = project.read("main.tf");
    assert!(
        fixed.contains("random_id.a\n  to   = random_id.b2") && fixed.contains("random_id.b\n  to   = random_id.a2")
    );
}

#[test]
fn keys_that_were_not_known_are_no_avoidable_loss() {
    let code = "variable \"names\" {}\nresource \"random_pet\" \"a\" {\n  for_each = toset(var.names)\n}\n";
    let project = committed(&[("main.tf", code)]);
    project.edit("main.tf", "var.names", "[\"web\"]");
    let output = project.run(&["impact"]);
    assert!(output.status == 0 && output.stdout.contains("undecided"), "{}", output.stdout);
}

#[test]
fn twins_are_told_apart_by_who_reads_them() {
    let code = "resource \"random_uuid\" \"a\" {}\nresource \"random_uuid\" \"b\" {}\n\
                resource \"terraform_data\" \"one\" {\n  input = random_uuid.a.id\n}\n\
                resource \"terraform_data\" \"two\" {\n  input = random_uuid.b.id\n}\n";
    let project = committed(&[("main.tf", code)]);
    project.write(
        "main.tf",
        code.replace("\"a\"", "\"y\"").replace(".a.", ".y.").replace("\"b\"", "\"x\"").replace(".b.", ".x."),
    );
    project.run(&["impact", "--fix", "--unsafe-fixes"]);
    assert_eq!(changes(&project, &[]), [".: move random_uuid.x", ".: move random_uuid.y"]);
}

#[test]
fn no_format_shows_a_secret_or_lets_a_key_out_of_its_quotes() {
    let code = "variable \"keys\" {}\nresource \"aws_ssm_parameter\" \"p\" {\n  count = length(var.keys)\n  \
                name = \"p${md5(var.keys[count.index])}\"\n  type = \"SecureString\"\n  value = var.keys[count.index]\n}\n\
                resource \"terraform_data\" \"t\" {\n  for_each = toset([\"`<b>\\n::error::x\"])\n}\n";
    let project = committed(&[("main.tf", code), ("terraform.tfvars", "keys = [\"ZQXS3CR3T\", \"other\"]\n")]);
    project.edit("terraform.tfvars", "\"ZQXS3CR3T\", ", "");
    project.edit("main.tf", "[\"`<b>\\n::error::x\"]", "[]");
    for format in ["text", "json", "markdown", "github", "sarif"] {
        let output = project.run(&["impact", "--format", format]);
        assert!(output.status == 1 && output.stdout.contains("aws_ssm_parameter.p[1]"), "{output:?}");
        assert!(!output.stdout.contains("ZQXS3CR3T") && !output.stdout.contains("\n::error::x"), "{output:?}");
        assert!(format == "json" || !output.stdout.contains("`<b>"), "{output:?}");
    }
}

#[test]
fn the_report_stays_short_with_many_environments() {
    let names: Vec<String> = (0..300).map(|it| format!("\"w{it}\"")).collect();
    let settings = format!("workspaces = [{}]\n", names.join(", "));
    let code = "resource \"random_pet\" \"a\" {\n  prefix = terraform.workspace\n}\n";
    let project = committed(&[("main.tf", code), ("tfeach.toml", &settings)]);
    project.edit("main.tf", "\"a\"", "\"b\"");
    let report = project.run(&["impact", "--format", "markdown"]).stdout;
    assert!(report.lines().count() < 20 && report.contains("In 300 environments: 300 are destroyed"), "{report}");
}

#[test]
fn an_ignore_comment_accepts_a_loss() {
    let project = committed(&[("main.tf", PET)]);
    project.write("main.tf", PET.replace("\"a\" {", "\"b\" { # tfeach: ignore avoidable-loss"));
    assert_eq!(project.run(&["impact"]).status, 0);
}

#[test]
fn a_terragrunt_unit_is_compared_by_its_inputs() {
    let unit = "terraform {\n  source = \"../module\"\n}\ninputs = {\n  services = { img = 8000, db = 5000 }\n}\n";
    let module = SERVICES.replacen("{}", "{\n  type = map(number)\n}", 1);
    let project = committed(&[("module/main.tf", &module), ("prod/terragrunt.hcl", unit)]);
    project.edit("prod/terragrunt.hcl", "img", "images");
    assert!(project.run(&["impact"]).stdout.contains("at `prod/terragrunt.hcl:5`"));
    project.run(&["impact", "--fix", "--unsafe-fixes"]);
    assert_eq!(changes(&project, &[]), ["prod: move random_integer.port[\"images\"]"]);
}

#[test]
fn instances_that_are_no_longer_known_may_be_lost() {
    let code =
        |count: &str| format!("variable \"n\" {{}}\nresource \"terraform_data\" \"x\" {{\n  count = {count}\n}}\n");
    let project = committed(&[("main.tf", &code("2"))]);
    project.write("main.tf", code("var.n"));
    let report = project.run(&["impact"]).stdout;
    assert!(report.contains("may be changed or lost"), "{report}");
}

#[test]
fn an_edit_in_a_directory_is_followed_to_the_roots_outside_it() {
    let call = "variable \"services\" {}\nmodule \"m\" {\n  source   = \"../../ports\"\n  services = var.services\n}\n";
    let project = committed(&[
        ("ports/main.tf", SERVICES),
        ("stacks/app/main.tf", call),
        ("stacks/other/main.tf", PET),
        ("envs/prod.tfvars", "services = { web = 80 }\n"),
    ]);
    project.edit("stacks/other/main.tf", "3", "4");
    let replaced = ["prod: replace module.m.random_integer.port[\"web\"]"];
    project.edit("envs/prod.tfvars", "80", "81");
    assert_eq!(changes(&project, &["envs"]), replaced);
    assert!(changes(&project, &["ports"]).is_empty());
    project.edit("envs/prod.tfvars", "81", "80");
    project.edit("ports/main.tf", "9000", "9001");
    assert_eq!(changes(&project, &["ports"]), replaced);
}
