//! `--format sarif` against the official schema, which `SARIF_SCHEMA` names.

use std::process::Command;

use crate::support::{CLEAN, FAULTY, Output, Project};

#[test]
fn reports_follow_the_schema() {
    let schema = std::env::var("SARIF_SCHEMA").expect("SARIF_SCHEMA must name the schema");
    let cases = Project::copy_of("tests/cases");
    cases.write("a b/é#[1].tf", FAULTY);
    for (project, least) in [(cases, 100), (Project::new(&[("main.tf", CLEAN)]), 0)] {
        let report = project.run(&["check", "--hints", "--format", "sarif"]);
        assert!(report.json()["runs"][0]["results"].as_array().unwrap().len() >= least);
        // One of the schema's own patterns has a stray `]`, which the Unicode variant rejects.
        let arguments = ["--regex-variant", "nonunicode", "--schemafile", &schema, "-"];
        let output = Output::of(Command::new("check-jsonschema").args(arguments), &report.stdout);
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    }
}
