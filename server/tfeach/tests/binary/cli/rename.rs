use crate::support::Project;

const MAIN: &str = "variable \"size\" {\n  default = 1\n}\nlocals {\n  größe = var.size\n}\noutput \"o\" {\n  value = local.größe\n}\n";

fn read_after(files: &[(&str, &str)], arguments: &[&str]) -> Vec<String> {
    let project = Project::new(files);
    let output = project.run(&[&["rename"], arguments].concat());
    assert_eq!(output.status, 0, "{output:?}");
    files.iter().map(|(name, _)| project.read(name)).collect()
}

#[track_caller]
fn assert_renames_everywhere(files: &[(&str, &str)], place: &str, old: &str) {
    let expected: Vec<String> = files.iter().map(|(_, text)| text.replace(old, "fresh")).collect();
    assert_eq!(read_after(files, &[place, "fresh"]), expected);
}

#[test]
fn a_line_means_its_first_name_and_columns_count_characters() {
    for (place, old) in
        [("main.tf:1", "size"), ("main.tf:5", "größe"), ("main.tf:5:15", "size"), ("main.tf:8", "größe")]
    {
        assert_renames_everywhere(&[("main.tf", MAIN)], place, old);
    }
}

#[test]
fn a_diff_writes_nothing_and_notes_go_to_standard_error() {
    let project = Project::new(&[("main.tf", MAIN)]);
    let output = project.run(&["rename", "main.tf:1", "width", "--diff"]);
    assert!(
        output.stdout.contains("+variable \"width\" {") && output.stderr.contains("outside the repository"),
        "{output:?}"
    );
    assert_eq!(project.read("main.tf"), MAIN);
}

#[test]
fn a_key_that_changes_an_output_says_so() {
    let project = Project::new(&[
        ("main.tf", "output \"o\" {\n  value = yamldecode(file(\"a.yaml\"))\n}\n"),
        ("a.yaml", "web: 1\n"),
    ]);
    let output = project.run(&["rename", "a.yaml:1", "www"]);
    assert_eq!(
        (output.stderr.as_str(), project.read("a.yaml").as_str()),
        ("note: the value of `output.o` changes\n", "www: 1\n")
    );
}

#[test]
fn bad_arguments_are_told_apart_from_refusals() {
    let project = Project::new(&[("main.tf", MAIN)]);
    project.run(&["rename", "main.tf", "x"]).assert_refused("FILE:LINE[:COLUMN]");
    project.run(&["rename", "main.tf:1:99", "x"]).assert_refused("has no column 99");
    project.run(&["rename", "main.tf:99", "x"]).assert_refused("has no line 99");
    for [place, new] in [["main.tf:3", "x"], ["main.tf:1", "a b"], ["main.tf:1", "count"]] {
        assert_eq!(project.run(&["rename", place, new]).status, 1, "{place} {new}");
    }
    assert_eq!(project.read("main.tf"), MAIN);
}

#[test]
fn a_variable_is_renamed_in_settings_and_in_terragrunt_inputs() {
    let main = "variable \"size\" {}\nresource \"terraform_data\" \"a\" {\n  count = var.size\n}\n";
    let settings = "[environments.a]\nvars = { size = 1 }\n[environments.b.vars]\nsize = 2\n";
    assert_renames_everywhere(&[("main.tf", main), ("tfeach.toml", settings)], "tfeach.toml:4", "size");
    let unit = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\nterraform {\n  source = \"../../m\"\n}\n";
    let own = format!("{unit}inputs = merge({{ size = 2 }}, {{}})\n");
    let files = [
        ("m/main.tf", main),
        ("live/root.hcl", "inputs = {\n  size = 1\n}\n"),
        ("live/a/terragrunt.hcl", unit),
        ("live/b/terragrunt.hcl", &own),
    ];
    assert_renames_everywhere(&files, "m/main.tf:1", "size");
    assert_renames_everywhere(&files, "live/root.hcl:2", "size");
}

#[test]
fn an_output_is_renamed_in_the_roots_and_units_that_read_it() {
    let net = "output \"vpc\" {\n  value = \"a\"\n}\n";
    let app = "data \"terraform_remote_state\" \"net\" {\n  backend = \"local\"\n  config = { path = \"../net/terraform.tfstate\" }\n}\n\
               resource \"terraform_data\" \"a\" {\n  input = data.terraform_remote_state.net.outputs.vpc\n}\n";
    assert_renames_everywhere(&[("net/main.tf", net), ("app/main.tf", app)], "net/main.tf:1", "vpc");
    let unit = "dependency \"net\" {\n  config_path = \"../net\"\n  mock_outputs = { vpc = \"x\" }\n}\ninputs = { id = dependency.net.outputs.vpc }\n";
    let files = [
        ("net/main.tf", net),
        ("net/terragrunt.hcl", ""),
        ("app/main.tf", "variable \"id\" {}\n"),
        ("app/terragrunt.hcl", unit),
    ];
    assert_renames_everywhere(&files, "net/main.tf:1", "vpc");
}

#[test]
fn a_values_file_that_serves_two_roots_renames_the_variable_in_both() {
    let main = "variable \"size\" {}\n";
    let files = [("a/main.tf", main), ("b/main.tf", main), ("envs/dev.tfvars", "size = 1\n")];
    assert_renames_everywhere(&files, "a/main.tf:1", "size");
}

#[test]
fn state_mv_prints_the_move_of_a_renamed_block() {
    let project = Project::new(&[("main.tf", "resource \"terraform_data\" \"a\" {}\n")]);
    let output = project.run(&["rename", "main.tf:1", "b", "--state-mv"]);
    assert!(output.stdout.contains("terraform state mv 'terraform_data.a' 'terraform_data.b'"), "{output:?}");
    assert_eq!(project.read("main.tf"), "resource \"terraform_data\" \"b\" {}\n");
}

#[test]
fn a_key_of_two_units_gets_one_move() {
    let main =
        "variable \"m\" {\n  type = map(number)\n}\nresource \"terraform_data\" \"a\" {\n  for_each = var.m\n}\n";
    let unit = "terraform {\n  source = \"../m\"\n}\ninputs = { m = { web = 1 } }\n";
    let files = [("m/main.tf", main), ("a/terragrunt.hcl", unit), ("b/terragrunt.hcl", unit)];
    let after = read_after(&files, &["a/terragrunt.hcl:4:18", "www"]);
    assert_eq!((after[0].matches("moved").count(), &after[2]), (1, &unit.replace("web", "www")));
}

#[test]
fn a_key_that_may_reach_what_is_out_of_sight_keeps_its_name() {
    let own = "locals {\n  apps = { alpha = 1 }\n}\nvariable \"n\" {}\n\
               resource \"terraform_data\" \"own\" {\n  for_each = local.apps\n}\n";
    let callee = "variable \"names\" {}\nresource \"terraform_data\" \"x\" {\n  for_each = var.names\n}\n";
    let call = |source: &str, rest: &str| format!("module \"m\" {{\n  source = \"{source}\"\n  {rest}\n}}\n");
    let is_renamed = |other: (&str, &str)| {
        let project = Project::new(&[("main.tf", own), ("m/main.tf", callee), other]);
        project.run(&["rename", "main.tf:2:12", "gamma"]);
        project.read("main.tf") != own
    };
    assert!(is_renamed(("b.tf", &call("./m", "names = local.apps"))));
    assert!(is_renamed(("b.tf", &call("./m", "count = var.n\n  names = { a = 1 }"))));
    assert!(is_renamed((".gitignore", "*secret*\n")));
    for other in [
        ("b.tf", &*call("./absent", "names = local.apps")),
        ("b.tf", &call("./m", "count = var.n\n  names = local.apps")),
        ("b.tf", &call("./m", "names = var.n > 0 && !(var.n > 5) ? local.apps : {}")),
        ("b.tf", &call("./m", "names = { for name, it in local.apps : \"${name}${var.n}\" => it }")),
        ("b.tf", "\0GITCRYPT\0"),
        (".gitignore", "generated.tf\n"),
    ] {
        assert!(!is_renamed(other), "{other:?}");
    }
}

#[test]
fn an_attribute_that_may_be_a_key_keeps_its_name() {
    let code = "variable \"sizes\" {\n  type = object({ web = number })\n}\nvariable \"enabled\" {}\n\
                resource \"terraform_data\" \"x\" {\n  for_each = var.enabled == \"yes\" ? var.sizes : {}\n}\n";
    let project = Project::new(&[("main.tf", code), ("terraform.tfvars", "sizes = { web = 1 }\n")]);
    let output = project.run(&["rename", "main.tf:2:19", "site"]);
    assert!(output.stderr.contains("would be lost"), "{output:?}");
}

#[test]
fn an_attribute_behind_opposite_tests_of_unseen_values_keeps_its_name() {
    let variables =
        "variable \"sizes\" {\n  type = object({ web = number })\n}\nvariable \"a\" {}\nvariable \"b\" {}\n";
    let is_renamed = |body: &str| {
        let code = format!("{variables}resource \"terraform_data\" \"x\" {{\n  {body}\n}}\n");
        let project = Project::new(&[("main.tf", &code), ("terraform.tfvars", "sizes = { web = 1 }\n")]);
        project.run(&["rename", "main.tf:2:19", "site"]);
        project.read("main.tf") != code
    };
    for body in [
        "input = var.a == 1 && !(var.b == 1) ? READ : \"none\"",
        "input = var.a == 1 ? (var.b == 1 ? \"both\" : READ) : \"none\"",
        "count = var.a > 100 ? 1 : 0\n  input = var.b == 1 ? \"b\" : READ",
        "input = [for it in [1] : READ if var.a == 1 && !(var.b == 1)]",
        "input = \"%{ if var.a == 1 }%{ if var.b == 1 }b%{ else }${READ}%{ endif }%{ endif }\"",
    ] {
        assert!(is_renamed(&body.replace("READ", "var.sizes.web")), "{body}");
        assert!(!is_renamed(&body.replace("READ", "jsonencode(var.sizes)")), "{body}");
    }
}

#[test]
fn a_file_that_a_folder_is_said_to_get_stops_edits_that_it_could_read() {
    let code = "variable \"sizes\" {\n  type = object({ web = number })\n}\nvariable \"ports\" {}\n\
                resource \"terraform_data\" \"x\" {\n  count = length([\"a\"])\n  input = [\"a\"][count.index]\n}\n\
                resource \"terraform_data\" \"y\" {\n}\n";
    let edits: [&[&str]; 4] = [
        &["rename", "app/main.tf:2:19", "site"],
        &["refactor", "infer-type", "app/main.tf:4"],
        &["refactor", "count-to-for-each", "app/main.tf:5"],
        &["refactor", "repeat-with-count", "app/main.tf:9"],
    ];
    for (sign, is_of_folder) in [
        (("app/.gitignore", "made.tf\n"), true),
        ((".gitignore", "/app/made.tf\n"), true),
        (("app/made.tf.j2", ""), true),
        (("build.sh", "cp shared/x app/made.tf\n"), true),
        (("build.sh", "cp shared/x other/made.tf\n"), false),
        ((".gitignore", "made.tf\n"), false),
    ] {
        for edit in edits {
            let values = ("app/terraform.tfvars", "sizes = { web = 1 }\nports = 1\n");
            let project = Project::new(&[("app/main.tf", code), values, sign]);
            let output = project.run(edit);
            assert_eq!(project.read("app/main.tf") == code, is_of_folder, "{sign:?} {edit:?} {output:?}");
            assert_eq!(output.stderr.contains("made.tf` may be added to `app`"), is_of_folder, "{output:?}");
        }
    }
}
