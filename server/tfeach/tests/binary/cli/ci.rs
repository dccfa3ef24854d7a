//! The formats that CI services read.

use serde_json::{Value, json};

use crate::support::{CLEAN, FAULT, FAULTY, NEEDS_WEB, Output, Project, WRAP_IN_OBJECT};

fn sarif_run(project: &Project) -> Value {
    project.run(&["check", "--format", "sarif"]).json()["runs"][0].take()
}

fn fingerprints(project: &Project) -> Vec<Value> {
    sarif_run(project)["results"].as_array().unwrap().iter().map(|it| it["partialFingerprints"].clone()).collect()
}

fn run_in(project: &Project, folder: &str, arguments: &[&str]) -> Output {
    Output::of(project.command(arguments).current_dir(project.path(folder)), "")
}

#[test]
fn sarif_has_the_rule_its_help_and_the_related_places() {
    let run = sarif_run(&WRAP_IN_OBJECT.broken());
    let result = &run["results"][0];
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!((&rule["id"], &result["level"]), (&result["ruleId"], &json!("error")));
    assert!(rule["help"]["text"].as_str().unwrap().contains("tfeach explain single-object-for-map"), "{rule}");
    assert!(result["message"]["text"].as_str().unwrap().contains(WRAP_IN_OBJECT.title), "{result}");
    let related = &result["relatedLocations"][0]["physicalLocation"];
    assert_eq!(related["artifactLocation"]["uri"], "modules/cluster/variables.tf");
    // GitHub reads only this fingerprint, and shows only the related places that the message links to.
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string(), "{result}");
    let link = format!("]({})", result["relatedLocations"][0]["id"]);
    assert!(result["message"]["text"].as_str().unwrap().contains(&link), "{result}");
}

#[test]
fn sarif_places_are_escaped_and_start_at_the_repository() {
    let project = Project::new(&[(".git/HEAD", ""), ("a b/é#1%.tf", "locals { a = [\"😀\", each.key] }\n")]);
    let run = run_in(&project, "a b", &["check", "--format", "sarif"]).json()["runs"][0].take();
    let expected = json!({
        "artifactLocation": { "uri": "a%20b/%C3%A9%231%25.tf", "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": 1, "startColumn": 20, "endLine": 1, "endColumn": 28 },
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], expected);
    assert_eq!(run["columnKind"], "unicodeCodePoints");
}

#[test]
fn fingerprints_tell_findings_apart_and_survive_moves() {
    let twice = "output \"a\" {\n  value = [each.key, each.key]\n}\n";
    let project = Project::new(&[("main.tf", twice)]);
    let before = fingerprints(&project);
    assert!(before.len() == 2 && before[0] != before[1], "{before:?}");
    project.write("main.tf", format!("{FAULTY}\n{}", twice.replace("  value", "\r\n\tvalue")));
    assert_eq!(fingerprints(&project)[1..], before);
}

#[test]
fn a_secret_is_in_no_format_and_no_fingerprint() {
    let variable = "variable \"keys\" {\n  type      = map(number)\n  sensitive = true\n}\n";
    let project = Project::new(&[("main.tf", variable), ("terraform.tfvars", "keys = { db = \"hunter2\" }\n")]);
    for format in ["sarif", "github"] {
        let output = project.run(&["check", "--format", format]);
        assert!(output.stdout.contains("terraform.tfvars") && !output.stdout.contains("hunter2"), "{output:?}");
    }
    let before = fingerprints(&project);
    project.write("terraform.tfvars", "keys = { db = \"another\" }\n");
    assert_eq!(fingerprints(&project), before);
}

#[test]
fn an_annotation_is_one_escaped_line_with_a_path_from_the_repository() {
    let module = NEEDS_WEB.replace("\"web\"]", "\"100%\\n::error::\"]");
    let project = Project::new(&[(".git/HEAD", ""), ("a,b%/main.tf", &module), ("a,b%/terraform.tfvars", "sizes={}")]);
    let output = run_in(&project, "a,b%", &["check", "--format", "github"]);
    assert_eq!((output.status, output.stdout.lines().count()), (1, 2), "{output:?}");
    assert!(
        output.stdout.contains("::a,b%25/main.tf:5: ") && output.stdout.ends_with("\nChecked 1 module: 1 error.\n")
    );
    for part in [" file=a%2Cb%25/main.tf,line=5,endLine=5,col=", ",title=tfeach%3A missing-key::", "100%25", "%0A"] {
        assert!(output.stdout.contains(part), "no `{part}` in {output:?}");
    }
}

#[test]
fn paths_start_at_the_repository_around_a_submodule_and_not_above_a_checkout() {
    let project = Project::new(&[("checkout/.git/HEAD", ""), ("checkout/sub/.git", ""), ("checkout/sub/a.tf", FAULTY)]);
    for (folder, path) in [("checkout", "sub"), ("", "checkout")] {
        let output = run_in(&project, folder, &["check", "--format", "github", path]);
        let start = format!("::error file=sub/a.tf,line=2,endLine=2,col=10,endColumn=18,title=tfeach%3A {FAULT}::");
        assert!(output.stdout.starts_with(&start), "{output:?}");
    }
}

#[test]
fn clean_code_gives_no_results() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    assert_eq!(sarif_run(&project)["results"], json!([]));
    assert_eq!(project.run(&["check", "--format", "github"]).stdout, "");
}

#[test]
fn the_files_of_a_commit_bring_their_readers_and_no_others() {
    let reads = "locals {\n  a = yamldecode(file(\"a.yaml\")).web\n  b = templatefile(\"b.sh\", {})\n}\n";
    let project = Project::new(&[("app/main.tf", reads), ("app/a.yaml", "db: 1"), ("app/b.sh", "${host}")]);
    project.write("other/main.tf", FAULTY);
    project.write("README.md", "${");
    assert_eq!(project.run(&["check", "README.md"]).status, 0);
    for changed in ["app/a.yaml", "app/b.sh"] {
        let files = project.faulty_files(&[changed, "README.md"]);
        assert!(files.len() == 2 && files.iter().all(|file| file.starts_with("app/")), "{files:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_hook_takes_a_file_whose_name_starts_with_a_dash() {
    let project = Project::new(&[("-x", ""), ("-y.tf", FAULTY), ("../clone/.tools/hook/bin/other", "")]);
    let script = "scripts/pre-commit-hook.sh";
    project.write(&format!("../clone/{script}"), std::fs::read(crate::support::repository().join(script)).unwrap());
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tfeach"), project.path("../clone/.tools/hook/bin/tfeach")).unwrap();
    let mut hook = std::process::Command::new("bash");
    hook.arg(project.path(&format!("../clone/{script}"))).args(["--fail-on", "error", "-x", "-y.tf"]);
    let output = Output::of(hook.current_dir(&project.root), "");
    assert!(output.status == 1 && output.stdout.contains(FAULT), "{output:?}");
    assert_eq!(project.run(&["check", "--", "-x", "-y.tf"]).status, 1);
}
