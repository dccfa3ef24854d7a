//! `tfeach fetch` with real Terraform, from git repositories on disk and a registry on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::{Output, Project};

const ONE_INSTANCE: &str = "resource \"terraform_data\" \"a\" {}\n";

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

/// Commits files outside the project, with the tag `v1`, and returns the source.
fn repository(project: &Project, name: &str, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(file, text)| project.write(&format!("../{name}/{file}"), text));
    let folder = project.path(&format!("../{name}"));
    for step in ["init", "add .", "-c user.name=a -c user.email=a@example.invalid commit -m a", "tag v1"] {
        assert_eq!(Output::of(Command::new("git").arg("-C").arg(&folder).args(step.split(' ')), "").status, 0);
    }
    format!("git::file://{}", folder.display())
}

/// Serves `modules.invalid/acme/net/aws` from these locations, by version. Returns the address and the paths asked for.
fn registry(project: &Project, versions: Vec<(&'static str, String)>) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let services = format!("services = {{ \"modules.v1\" = \"http://{address}/\" }}");
    project.write("../terraform.rc", format!("host \"modules.invalid\" {{\n  {services}\n}}\n"));
    let asked = Arc::new(Mutex::new(Vec::new()));
    let noted = asked.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            noted.lock().unwrap().push(path.to_owned());
            let listed: Vec<_> = versions.iter().map(|(version, _)| json!({ "version": version })).collect();
            let found = versions.iter().find(|(version, _)| path == format!("/acme/net/aws/{version}/download"));
            let (status, body) = match found {
                Some((_, location)) => (format!("204 No Content\r\nX-Terraform-Get: {location}"), String::new()),
                None if path == "/acme/net/aws/versions" => {
                    ("200 OK".into(), json!({ "modules": [{ "versions": listed }] }).to_string())
                }
                None => ("404 Not Found".into(), String::new()),
            };
            let length = body.len();
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}").unwrap();
        }
    });
    (address, asked)
}

fn fetch(project: &Project, arguments: &[&str]) -> Output {
    let mut command = project.command(&[&["fetch"], arguments].concat());
    command.env("TF_CLI_CONFIG_FILE", "../terraform.rc").env("TF_DATA_DIR", project.path("data"));
    Output::of(&mut command, "")
}

fn instances(project: &Project, root: &str) -> Vec<String> {
    let listed = project.run(&["instances", root, "--format", "json"]).json();
    listed["instances"].as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap().into()).collect()
}

fn files_below(project: &Project, folder: &str) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(project.path(folder)).standard_filters(false).build().flatten();
    walk.filter(|it| it.path().is_file()).map(|it| it.path().display().to_string()).collect()
}

#[test]
fn a_git_repository_comes_once_with_what_it_calls() {
    let project = Project::new(&[("../terraform.rc", "")]);
    let inner = repository(&project, "inner", &[("main.tf", ONE_INSTANCE)]);
    let files = [("a/main.tf", &*call("b", "../b")), ("b/main.tf", ONE_INSTANCE), ("c/main.tf", &call("n", &inner))];
    let outer = repository(&project, "outer", &files);
    project.write("one/main.tf", call("m", &format!("{outer}//a?ref=v1")));
    project.write("two/main.tf", call("m", &format!("{outer}//c/?ref=v1")));
    let listed = fetch(&project, &["--dry-run"]).stdout;
    assert!(listed.ends_with(&format!("  `terraform get` for `{outer}//a?ref=v1` (one/main.tf:1)\n")), "{listed}");
    assert!(!project.path("../cache").exists());
    let output = fetch(&project, &[]);
    assert!(output.status == 0 && output.stdout.ends_with("Finished 2 downloads.\n"), "{output:?}");
    assert_eq!(instances(&project, "one"), ["module.m.module.b.terraform_data.a"]);
    assert_eq!(instances(&project, "two"), ["module.m.module.n.terraform_data.a"]);
    assert_eq!(fetch(&project, &[]).stdout, "Nothing is missing.\n");
    assert_eq!(files_below(&project, "").len(), 2, "nothing is written in the project");
    assert!(files_below(&project, "../cache").iter().all(|it| !it.contains("/.git/") && !it.contains("scratch")));
}

#[test]
fn each_version_comes_once_from_a_registry_with_either_program() {
    for (file, program) in [("main.tf", "`terraform get`"), ("main.tofu", "`tofu get`")] {
        let project = Project::new(&[]);
        // Terraform downloads this one, and then refuses it.
        let version = "terraform {\n  required_version = \"~> 0.13.0\"\n}\n";
        let old = repository(&project, "old", &[("main.tf", ONE_INSTANCE), ("version.tf", version)]);
        let new = repository(&project, "new", &[("net/main.tf", &call("c", "../c")), ("c/main.tf", ONE_INSTANCE)]);
        let (_, asked) = registry(&project, vec![("1.0.0", old), ("2.1.0", format!("{new}//net"))]);
        for (root, version) in [("a", "1.0.0"), ("b", "1.0.0"), ("c", "~> 2.0")] {
            let pinned = format!("  version = \"{version}\"\n}}");
            project.write(&format!("{root}/{file}"), call("m", "modules.invalid/acme/net/aws").replace('}', &pinned));
        }
        let output = fetch(&project, &[]);
        assert!(output.status == 0 && output.stdout.contains(program), "{output:?}");
        assert_eq!(asked.lock().unwrap().iter().filter(|path| path.ends_with("/download")).count(), 2);
        assert_eq!(instances(&project, "b"), ["module.m.terraform_data.a"]);
        assert_eq!(instances(&project, "c"), ["module.m.module.c.terraform_data.a"]);
    }
}

#[test]
fn a_failed_download_names_its_place_and_no_credentials_and_the_rest_goes_on() {
    let project = Project::new(&[]);
    let (address, _) = registry(&project, Vec::new());
    let absent = format!("git::file://{}", project.path("../absent").display());
    let good = repository(&project, "good", &[("main.tf", &(ONE_INSTANCE.to_owned() + &call("n", &absent)))]);
    let calls = [
        call("a", &format!("git::http://me:ZQXS3CR3T@{address}/a.git")),
        call("b", &format!("http://{address}/b.zip?token=ZQXS3CR3T")),
        call("c", &format!("{absent}\\\"\\n}}\\nmodule \\\"x\\\" {{ source = \\\"$${{a}}")),
        call("d", &good),
    ];
    project.write("main.tf", calls.concat());
    let output = fetch(&project, &[]);
    assert!(output.status == 1 && output.stdout.ends_with("Finished 1 download; 4 failed.\n"), "{output:?}");
    for expected in ["main.tf:1: cannot fetch", "main.tf:4: ", "404", "main.tf:7: ", "main.tf:10: "] {
        assert!(output.stderr.contains(expected), "{expected}: {output:?}");
    }
    assert!(!format!("{output:?}").contains("ZQXS3CR3T"), "{output:?}");
    assert_eq!(instances(&project, "."), ["module.d.terraform_data.a"]);
    assert_eq!(files_below(&project, "../cache/tfeach/modules").len(), 2);
}

#[test]
fn schemas_come_at_the_version_that_the_lock_file_allows() {
    // A provider from the mirror, under a name that is not bundled, as two versions.
    let project = Project::new(&[]);
    let real = std::path::Path::new(&std::env::var("TF_MIRROR").unwrap()).join("registry.terraform.io/hashicorp/null");
    let real = std::fs::read_dir(real).unwrap().next().unwrap().unwrap().path();
    let provider = project.path("../mirror/providers.invalid/acme/null");
    for version in ["1.0.0", "2.0.0"] {
        std::fs::create_dir_all(&provider).unwrap();
        assert_eq!(Output::of(Command::new("cp").arg("-RL").arg(&real).arg(provider.join(version)), "").status, 0);
    }
    let mirror = format!("filesystem_mirror {{\n path = {:?}\n}}", project.path("../mirror"));
    project.write("../terraform.rc", format!("provider_installation {{\n{mirror}\n}}\n"));
    let code = r#"
terraform {
  required_providers {
    null = { source = "providers.invalid/acme/null" }
  }
}
resource "null_resource" "a" { triggers = ["a"] }
"#;
    let lock = |version| format!("provider \"providers.invalid/acme/null\" {{\n  version = \"{version}\"\n}}\n");
    for (root, version) in [("old", "1.0.0"), ("new", "2.0.0"), ("gone", "3.0.0")] {
        project.write(&format!("{root}/main.tf"), code);
        project.write(&format!("{root}/.terraform.lock.hcl"), lock(version));
    }
    assert_eq!(project.faulty_files(&[]), [""; 0]);
    let output = fetch(&project, &["old"]);
    assert!(output.status == 0 && output.stdout.contains("acme/null` 1.0.0 (old/main.tf:7)"), "{output:?}");
    assert_eq!(project.faulty_files(&[]), ["old/main.tf"]);
    let output = fetch(&project, &[]);
    assert!(
        output.stdout.ends_with("1 download; 1 failed.\n") && output.stderr.contains("gone/main.tf:7"),
        "{output:?}"
    );
    assert_eq!(project.faulty_files(&[]), ["new/main.tf", "old/main.tf"]);
}

#[test]
fn a_repository_of_units_alone_gets_its_modules() {
    let project = Project::new(&[("../terraform.rc", "")]);
    let modules = repository(&project, "modules", &[("app/main.tf", ONE_INSTANCE)]);
    project.write("prod/terragrunt.hcl", format!("terraform {{\n  source = \"{modules}//app?ref=v1\"\n}}\n"));
    let output = fetch(&project, &[]);
    assert!(output.status == 0 && output.stdout.ends_with("Finished 1 download.\n"), "{output:?}");
    assert_eq!(instances(&project, "prod"), ["terraform_data.a"]);
    assert_eq!(project.run(&["check"]).stdout, "Checked 1 Terragrunt unit: no problems.\n");
}
