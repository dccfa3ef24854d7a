//! Copies of remote modules: a root's own, those of other roots, and those in the cache.

use serde_json::json;
use tfeach_eval::installed::{Remote, store};

use crate::support::{Client, Output, Project};

/// A module with one instance, whose key says which copy it is.
fn marked(mark: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n  for_each = toset([\"{mark}\"])\n}}\n")
}

fn call(constraint: &str) -> String {
    format!("module \"m\" {{\n  source  = \"acme/net/aws\"\n  version = \"{constraint}\"\n}}\n")
}

/// Makes a root as `terraform init` leaves it.
fn install(project: &Project, root: &str, source: &str, version: &str, code: &str) {
    let record = json!({ "Key": "other", "Source": source, "Version": version, "Dir": ".terraform/modules/other" });
    project.write(&format!("{root}/main.tf"), "");
    project.write(&format!("{root}/.terraform/modules/other/main.tf"), code);
    project.write(&format!("{root}/.terraform/modules/modules.json"), json!({ "Modules": [record] }).to_string());
}

/// Puts a package in the cache as `tfeach fetch` does, and returns its path.
fn cache(project: &Project, source: &str, version: &str, code: &str) -> String {
    let package = Remote::parse(source, None).unwrap().package;
    let entry = store::package_folder("../cache/tfeach".as_ref(), &package).join(version).display().to_string();
    project.write(&format!("{entry}/package/main.tf"), code);
    project.write(&format!("{entry}/top"), ".");
    project.write("../cache/tfeach/fetched", "now");
    format!("{entry}/package")
}

fn instances(project: &Project, root: &str) -> Vec<String> {
    let listed = project.run(&["instances", root, "--format", "json"]).json();
    listed["instances"].as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap().into()).collect()
}

#[test]
fn a_copy_of_another_version_gives_no_finding() {
    let output = Project::copy_of("tests/faults/installed-version-differs").run(&["check"]);
    assert!(output.status == 0 && output.stdout.contains("copy is out of date (`module.m`)"), "{output:?}");
}

#[test]
fn the_sources_that_terraform_rewrites_are_found() {
    let findings = Project::copy_of("tests/faults/installed-source-spellings").findings(&[]);
    let lines: Vec<_> = findings.iter().map(|it| it["line"].as_u64().unwrap()).collect();
    // The third call is not installed: what follows its `?` is all ref.
    assert_eq!(lines, [3, 7, 15, 19, 23]);
}

#[test]
fn tf_data_dir_says_where_copies_are() {
    let project = Project::copy_of("tests/faults/installed-in-data-dir");
    let check = |data: &str| Output::of(project.command(&["check"]).env("TF_DATA_DIR", data), "");
    assert_eq!((check("").status, check(".tfdata").status), (0, 1));
    for data in [project.path("data"), project.path("../data")].map(|it| it.display().to_string()) {
        let record = json!({ "Key": "m", "Source": "example/thing/null", "Dir": format!("{data}/modules/m") });
        project.write(&format!("{data}/modules/modules.json"), json!({ "Modules": [record] }).to_string());
        project.write(&format!("{data}/modules/m/main.tf"), project.read(".tfdata/modules/m/main.tf"));
        let output = check(&data);
        assert!(output.status == 1 && output.stdout.contains("Checked 1 module"), "{output:?}");
        std::fs::remove_dir_all(data).unwrap();
    }
}

#[test]
fn the_newest_copy_that_fits_is_used_wherever_it_is() {
    let project = Project::new(&[]);
    install(&project, "a", "registry.terraform.io/acme/net/aws", "1.9.0", &marked("1.9"));
    install(&project, "b", "registry.opentofu.org/acme/net/aws", "1.10.0", &marked("1.10"));
    cache(&project, "acme/net/aws", "2.0.0", &marked("2.0"));
    for (constraint, mark) in [("~> 1.0", "1.10"), ("1.9.0", "1.9"), (">= 1.0", "2.0")] {
        project.write("app/main.tf", call(constraint));
        assert_eq!(instances(&project, "app"), [format!("module.m.terraform_data.a[\"{mark}\"]")]);
    }
    project.write("app/main.tf", call("3.0.0"));
    assert_eq!(instances(&project, "app"), [""; 0]);
    project.write("a/main.tf", call(">= 1.0").replace("\"m\"", "\"other\""));
    assert_eq!(instances(&project, "a"), ["module.other.terraform_data.a[\"1.9\"]"], "a root's own copy comes first");
}

#[test]
fn a_copy_has_its_nested_calls_and_its_files() {
    let project = Project::new(&[("main.tf", &call("1.0.0"))]);
    cache(&project, "acme/net/aws", "1.0.0", "module \"n\" {\n  source = \"github.com/acme/all//a?ref=v1\"\n}\n");
    let package = cache(&project, "git::https://github.com/acme/all.git?ref=v1", "unversioned", "");
    project.write(&format!("{package}/a/main.tf"), marked("${file(\"${path.module}/../key\")}"));
    project.write(&format!("{package}/key"), "k");
    assert_eq!(instances(&project, "."), ["module.m.module.n.terraform_data.a[\"k\"]"]);
}

#[cfg(unix)]
#[test]
fn the_cache_is_no_way_to_other_files() {
    let project = Project::new(&[("../private/main.tf", &marked("outside")), ("../private/key", "outside")]);
    let package = cache(&project, "acme/net/aws", "1.0.0", &marked("${file(\"${path.module}/link/key\")}"));
    std::os::unix::fs::symlink(project.path("../private"), project.path(&format!("{package}/link"))).unwrap();
    let calls = call("1.0.0") + &call("1.0.0").replace("\"m\"", "\"n\"").replace("/aws", "/aws//link");
    project.write("main.tf", calls);
    project.write("read.tf", marked(&format!("${{file(\"{package}/main.tf\")}}")));
    project.write(
        "list.tf",
        "resource \"terraform_data\" \"b\" {\n  for_each = fileset(\"../cache/tfeach\", \"**\")\n}\n",
    );
    assert_eq!(instances(&project, "."), [""; 0]);
}

#[test]
fn no_fix_edits_a_copy() {
    let broken = "resource \"terraform_data\" \"a\" {\n  for_each = [\"a\"]\n}\n";
    let project = Project::new(&[("main.tf", &call("1.0.0"))]);
    let record = json!({ "Key": "m", "Source": "acme/net/aws", "Dir": "data/modules/m" });
    project.write("data/modules/modules.json", json!({ "Modules": [record] }).to_string());
    project.write("data/modules/m/main.tf", broken);
    let output = Output::of(project.command(&["check", "--fix", "--unsafe-fixes"]).env("TF_DATA_DIR", "data"), "");
    assert_eq!((output.status, &*project.read("data/modules/m/main.tf")), (1, broken));
    std::fs::remove_dir_all(project.path("data")).unwrap();

    // In CI, the cache is often inside the checkout.
    let package = cache(&project, "acme/net/aws", "1.0.0", broken);
    std::fs::rename(project.path("../cache"), project.path(".cache")).unwrap();
    let mut command = project.command(&["check", "--fix", "--unsafe-fixes"]);
    let output = Output::of(command.env("XDG_CACHE_HOME", project.path(".cache")), "");
    assert_eq!((output.status, &*project.read(&(package.replace("../", ".") + "/main.tf"))), (1, broken));
}

#[test]
fn moves_are_not_written_from_a_copy_that_may_be_another_version() {
    let block = "resource \"terraform_data\" \"a\" {\n  count = length(module.m.names)\n  input = module.m.names[count.index]\n}\n";
    for (constraint, status) in [("~> 1.0", 1), ("1.0.0", 0)] {
        let project = Project::new(&[("main.tf", block), ("call.tf", &call(constraint))]);
        cache(&project, "acme/net/aws", "1.0.0", "output \"names\" {\n  value = [\"a\", \"b\"]\n}\n");
        let output = project.run(&["refactor", "count-to-for-each", "main.tf:1"]);
        assert!(output.status == status && (status == 0 || output.stderr.contains("not pinned")), "{output:?}");
    }
}

#[test]
fn a_server_notices_copies_that_come_and_go() {
    let needs_list = "variable \"names\" {\n  type = list(string)\n}\n";
    let project = Project::new(&[("app/main.tf", &call("1.0.0").replace('}', "  names = { a = 1 }\n}"))]);
    let mut client = Client::start(&project);
    client.open("app/main.tf");
    client.expect("app/main.tf", &[]);
    install(&project, "other", "acme/net/aws", "1.0.0", needs_list);
    client.wait_for_diagnostics("app/main.tf", |shown| shown.len() == 1);
    std::fs::remove_dir_all(project.path("other/.terraform")).unwrap();
    client.expect("app/main.tf", &[]);
    cache(&project, "acme/net/aws", "1.0.0", needs_list);
    client.wait_for_diagnostics("app/main.tf", |shown| shown.len() == 1);
}

#[test]
fn fetch_needs_a_program_only_when_something_is_missing() {
    let project = Project::new(&[("main.tf", &call("1.0.0"))]);
    let fetch = || Output::of(project.command(&["fetch"]).env("PATH", ""), "");
    fetch().assert_refused("needs `terraform` or `tofu`");
    cache(&project, "acme/net/aws", "1.0.0", "");
    assert_eq!(fetch().stdout, "Nothing is missing.\n");
}
