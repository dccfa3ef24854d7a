//! Answers that Terraform gave.

use std::fs;

use tfeach_values::{Value, access, decode, show};

use crate::console::{Console, check, evaluate};

/// `tables/record.py` writes the tables.
#[test]
fn the_tables_agree() {
    let directory = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables")).unwrap();
    let paths =
        directory.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "txt"));
    check(&Console::new(""), &paths.map(|path| fs::read_to_string(path).unwrap()).collect::<String>());
}

#[test]
fn the_expression_probes_agree() {
    let probes = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/syntax.jsonl")).unwrap();
    let mut count = 0;
    for line in probes.lines() {
        // serde_json would round the numbers, and this decoder would normalise the expression's text.
        let exact = decode::json(&Value::string(line)).unwrap().value;
        let probe: serde_json::Value = serde_json::from_str(line).unwrap();
        let Some(source) = probe["expression"].as_str() else { continue };
        let field = |name| show::json(&access::attribute(&exact, name).ok()?);
        let got = evaluate(source).ok().map(|value| (show::json(&value).unwrap(), show::type_json(&value.ty())));
        assert_eq!(got, field("value").zip(field("type")), "{source}");
        count += 1;
    }
    assert_eq!(count, 48);
}
