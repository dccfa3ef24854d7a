//! The repositories of `tests/layouts`, with no settings.

use serde_json::{Value, json};

use crate::support::{Project, cases_in, repository};

fn trees(name: &str) -> Vec<String> {
    let layouts = cases_in("tests/layouts").into_iter();
    let trees: Vec<String> =
        layouts.map(|it| format!("{it}/{name}")).filter(|it| repository().join(it).is_dir()).collect();
    assert!(!trees.is_empty());
    trees
}

fn is_environment_of(environment: &Value, run: &Value) -> bool {
    let files = environment["files"].as_array().unwrap();
    environment["root"] == run["dir"]
        && (run["run"].is_null() || environment["name"] == run["run"] && environment["kind"] == "test")
        && (run["workspace"].is_null() || environment["workspace"] == run["workspace"])
        && files.ends_with(run["var_files"].as_array().unwrap())
}

#[test]
fn every_run_is_an_environment_with_the_recorded_instances() {
    for tree in trees("valid") {
        let project = Project::copy_of(&tree);
        let listing = project.run(&["environments", "--format", "json"]).json();
        let verdict: Value = serde_json::from_str(&project.read("verdict.json")).unwrap();
        for run in verdict["runs"].as_array().unwrap().iter().filter(|run| !run["instances"].is_null()) {
            let found = listing["environments"].as_array().unwrap().iter().find(|it| is_environment_of(it, run));
            let environment = found.unwrap_or_else(|| panic!("{tree}: {run} is not among {listing}"));
            let mut arguments = vec![run["dir"].as_str().unwrap()];
            arguments.extend(environment["name"].as_str().into_iter().flat_map(|name| ["--env", name]));
            assert_eq!(json!(project.instances(&arguments)), run["instances"], "{tree}: {environment}");
        }
    }
}

#[test]
fn valid_trees_are_quiet() {
    for tree in trees("valid") {
        let rules: Vec<Value> = Project::copy_of(&tree).findings(&[]).iter().map(|it| it["rule"].clone()).collect();
        // This one plans, but compares `true` with the text that Terragrunt makes of it, as its `about.txt` says.
        let misleads = tree.contains("tg-untyped-inputs").then_some("comparison-of-different-types");
        assert_eq!(rules, Vec::from_iter(misleads), "{tree}");
    }
}

#[test]
fn broken_trees_are_reported() {
    for tree in trees("broken") {
        assert!(!Project::copy_of(&tree).findings(&[]).is_empty(), "{tree}");
    }
}
