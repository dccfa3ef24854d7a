//! The cases of `tests/faults`, and the guard's refusals.

use crate::support::Project;

fn case(name: &str) -> Project {
    Project::copy_of(&format!("tests/faults/{name}"))
}

fn problems(project: &Project) -> Vec<String> {
    let findings = project.findings(&[]).into_iter().filter(|it| it["severity"] != "hint");
    findings.map(|it| it["message"].as_str().unwrap().into()).collect()
}

#[test]
fn code_that_plans_is_quiet() {
    let names = [
        "child-of-old-root",
        "escape-block",
        "escaped-for-dashboard",
        "example-values-file",
        "import-beside-existing",
        "locked-older-provider",
        "newer-contains-null",
        "newer-store-attribute",
        "object-named-filter",
        "override-replaces-dynamic",
        "path-module-relative",
        "root-pins-older-provider",
        "tofu-yaml-merge",
        "typed-output-defaults",
    ];
    for name in names {
        assert_eq!(problems(&case(name)), [""; 0], "{name}");
    }
}

#[test]
fn a_version_that_rules_out_the_newer_meaning_keeps_the_error() {
    let read = "locals {\n  pool = null\n  large = local.pool != null && local.pool.size > 1\n}\n";
    for code in ["output \"o\" {\n  value = contains([\"a\"], null)\n}\n", read] {
        let project =
            Project::new(&[("main.tf", code), ("version.tf", "terraform {\n  required_version = \"~> 1.9.0\"\n}\n")]);
        assert_eq!(problems(&project).len(), 1, "{code}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_module_is_where_its_target_is() {
    let project = case("path-module-of-link");
    std::os::unix::fs::symlink("shared/deep/m", project.path("link")).unwrap();
    assert_eq!(problems(&project), [""; 0]);
    assert!(project.run(&["instances"]).stdout.contains("[\"m\"]"));
}

#[test]
fn a_finding_names_its_cause() {
    let wanted = [
        ("name-is-no-secret", 1, "\"dbb\""),
        ("map-read-as-object", 1, "`v.ips` is a map of objects"),
        ("shared-values-file", 2, "has no attribute `name`"),
    ];
    for (name, count, text) in wanted {
        let found = problems(&case(name));
        assert!(found.len() == count && found.iter().all(|it| it.contains(text)), "{name}: {found:?}");
    }
}

#[test]
fn instances_gives_the_reason() {
    for (name, reason) in [("reason-names-workspace", "`terraform.workspace`"), ("reason-not-shown", "`var.env`")] {
        let listing = case(name).run(&["instances"]).stdout;
        assert!(listing.contains(reason), "{listing}");
    }
}

#[test]
fn a_fix_for_an_old_release_does_not_count_on_a_short_circuit() {
    let project = case("short-circuit-fix");
    project.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(
        project.read("main.tf").contains("if var.cfg != null ? v == var.cfg.tier : false"),
        "{}",
        project.read("main.tf")
    );
}

#[test]
fn a_values_file_that_terraform_rejects_is_an_error() {
    for content in [&b"\xff\xfea\0 \0=\0 \x001\0"[..], b"size = [\n"] {
        let project = Project::new(&[("main.tf", "variable \"size\" {}\n")]);
        project.write("envs/prod.tfvars", content);
        let findings = project.findings(&[]);
        assert!(findings[0]["severity"] == "error" && findings[0]["file"] == "envs/prod.tfvars", "{findings:?}");
    }
}

#[test]
fn a_refusal_names_the_ways_on_and_they_work() {
    let block =
        "resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  input = var.users[count.index]\n}\n";
    let ways = [("default = [\"ann\"]", "--assume-defaults", true), ("type = list(string)", "--no-moves", false)];
    for (argument, flag, has_moves) in ways {
        let project = Project::new(&[("main.tf", &format!("{block}variable \"users\" {{\n  {argument}\n}}\n"))]);
        let refused = project.run(&["refactor", "count-to-for-each", "main.tf:1"]);
        assert!(refused.status == 1 && refused.stderr.contains(flag), "{refused:?}");
        let output = project.run(&["refactor", "count-to-for-each", "main.tf:1", flag]);
        let text = project.read("main.tf");
        assert!(text.contains("toset(var.users)") && text.contains("moved") == has_moves, "{output:?}");
    }
}

#[test]
fn another_worktree_is_not_written_to() {
    let faulty = "resource \"terraform_data\" \"a\" {\n  for_each = [\"x\"]\n}\n";
    let files = [
        (".git/HEAD", ""),
        ("main.tf", "module \"m\" {\n  source = \"./other\"\n}\n"),
        ("other/.git", "gitdir: ../.git/worktrees/other\n"),
        ("other/main.tf", faulty),
    ];
    let project = Project::new(&files);
    project.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(project.read("other/main.tf"), faulty);
}

#[test]
fn no_fix_is_safe_that_changes_what_a_module_out_of_sight_is_given() {
    let call =
        "module \"api\" {\n  source = \"./vendor/api\"\n  body = templatefile(\"api.json.tpl\", { host = \"a\" })\n}\n";
    let template = "{\n  \"host\": \"${host}\",\n}\n";
    let project = Project::new(&[("main.tf", call), ("api.json.tpl", template), (".gitignore", "vendor\n")]);
    assert!(project.run(&["check"]).stdout.contains("fix (needs review): Remove the last comma"));
    project.run(&["check", "--fix"]);
    assert_eq!(project.read("api.json.tpl"), template);
}

#[test]
fn a_fix_of_working_code_says_what_it_may_cost() {
    let on = "variable \"tags\" {\n  type = map(string)\n}\nlocals {\n  on = var.tags != {}\n}\n";
    let counted = "variable \"on\" {}\nresource \"terraform_data\" \"x\" {\n  count = var.on ? 1 : 0\n}\n";
    let call = |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n  on = local.on\n}}\n");
    let data = |name: &str| format!("resource \"terraform_data\" \"x\" {{\n  {name} = local.on\n}}\n");
    let checked = "resource \"terraform_data\" \"x\" {\n  count = local.on ? 1 : 0\n}\n";
    for (reader, values, ending) in [
        (data("input"), "", "\n"),
        (data("triggers_replace"), "tags = { a = \"b\" }\n", "\n"),
        (data("triggers_replace"), "tags = {}\n", " (replaces existing instances)"),
        (data("triggers_replace"), "", " (may replace existing instances)"),
        (call("acme/m/aws"), "tags = {}\n", " (may replace existing instances)"),
        (call("./m"), "tags = { a = \"b\" }\n", "\n"),
        (call("./m"), "", " (changes addresses)"),
        (checked.into(), "", " (changes addresses)"),
        ("\0GITCRYPT\0".into(), "tags = {}\n", " (may replace existing instances)"),
    ] {
        let files = [("main.tf", on), ("read.tf", &reader), ("m/main.tf", counted), ("terraform.tfvars", values)];
        let project = Project::new(&files);
        let shown = project.run(&["check"]).stdout;
        assert!(shown.contains(&format!("Test its length(){ending}")), "{reader}{values}{shown}");
        project.run(&["check", "--fix", "--unsafe-fixes"]);
        assert_eq!(project.read("main.tf") != on, ending == "\n", "{reader}{values}");
    }
}
