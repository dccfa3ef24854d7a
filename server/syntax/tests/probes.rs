//! Agreement with what Terraform said about the probes in `tests/syntax.jsonl`.

use serde_json::Value;
use tfeach_syntax::{FileId, parse_expression, parse_file};

fn probes(field: &str) -> Vec<(String, Value)> {
    let all = include_str!("../../../tests/syntax.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let found: Vec<_> = all.filter_map(|probe: Value| Some((probe[field].as_str()?.to_owned(), probe))).collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn accepts_the_files_that_terraform_accepts() {
    for (text, probe) in probes("file") {
        let errors = parse_file(FileId(0), &text).errors;
        assert_eq!(errors.is_empty(), probe["parses"], "{text:?}: {errors:?}");
    }
}

#[test]
fn accepts_every_expression() {
    for (text, _) in probes("expression") {
        assert_eq!(parse_expression(FileId(0), &text).errors, [], "{text:?}");
    }
}
