//! Every table in `tables/` holds Terraform's answers, as `tables/record.py` wrote them down.

use std::fs;

use crate::support;

#[test]
fn answers_equal_those_of_terraform() {
    let directory = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables")).unwrap();
    let paths =
        directory.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "txt"));
    let tables: String = paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    let difference = |(source, wanted)| {
        let got = support::describe(&support::evaluate(source));
        (got != wanted).then(|| format!("{source}\n  Terraform: {wanted}\n  tfeach:    {got}"))
    };
    let differences: Vec<String> = support::rows(&tables).filter_map(difference).collect();
    let count = support::rows(&tables).count();
    assert!(count > 0 && differences.is_empty(), "{}\n{} of {count} differ", differences.join("\n"), differences.len());
}
