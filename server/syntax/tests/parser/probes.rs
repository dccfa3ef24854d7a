//! Agreement with what Terraform said about the probes in `tests/syntax.jsonl`.

use serde_json::Value;
use tfeach_syntax::{Expr, ExprKind, Parsed, Part, parse_expression, parse_file, parse_template};

use crate::FILE;

fn probes(field: &str) -> Vec<(String, Value)> {
    let all = include_str!("../../../../tests/syntax.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let found: Vec<_> = all.filter_map(|probe: Value| Some((probe[field].as_str()?.to_owned(), probe))).collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn accepts_the_files_that_terraform_accepts() {
    for (text, probe) in probes("file") {
        let errors = parse_file(FILE, &text).errors;
        assert_eq!(errors.is_empty(), probe["parses"], "{text:?}: {errors:?}");
    }
}

#[test]
fn accepts_every_expression() {
    for (text, _) in probes("expression") {
        assert_eq!(parse_expression(FILE, &text).errors, [], "{text:?}");
    }
}

/// Renders the little that the template probes use, with `item` as the value of any name.
fn render(parts: &[Part], item: &str) -> String {
    let value = |expr: &Expr| match &expr.kind {
        ExprKind::String(text) | ExprKind::Number(text) => text.to_string(),
        _ => item.to_owned(),
    };
    let part = |part: &Part| match part {
        Part::Literal { text, .. } => text.to_string(),
        Part::Interpolation { value: expr, .. } => value(expr),
        Part::If(it) => render(&it.then, item),
        Part::For(it) => match &it.clause.collection.kind {
            ExprKind::Tuple(items) => items.iter().map(|item| render(&it.body, &value(item))).collect(),
            other => panic!("cannot loop over {other:?}"),
        },
    };
    parts.iter().map(part).collect()
}

fn rendered(parsed: Parsed<Expr>) -> String {
    assert_eq!(parsed.errors, []);
    match parsed.tree.kind {
        ExprKind::Template(template) => render(&template.parts, "X"),
        ExprKind::String(text) => text.to_string(),
        other => panic!("not a string: {other:?}"),
    }
}

#[test]
fn strings_and_heredocs_render_as_in_terraform() {
    let mut checked = 0;
    for (text, probe) in probes("expression") {
        // How a number is written out is not the parser's business.
        if text.starts_with(['<', '"']) && probe["type"] == "string" && !text.contains("1.50") {
            let expected = probe["value"].as_str().unwrap();
            assert_eq!(rendered(parse_expression(FILE, &text)), expected, "{text:?}");
            if text.starts_with('<') {
                let crlf = text.replace('\n', "\r\n");
                assert_eq!(rendered(parse_expression(FILE, &crlf)), expected.replace('\n', "\r\n"), "{crlf:?}");
            }
            checked += 1;
        }
    }
    assert!(checked >= 15);
}

/// The results are those of `templatefile` in Terraform 1.15.
#[test]
fn template_files_render_as_in_terraform() {
    for (text, expected) in [
        ("\u{feff}a${x}", "aX"),
        ("a\rb${x}c\n", "a\rb${x}c\n"),
        ("a$ \n${~x}", "a$ X"),
        ("a$ \r\n${~x}", "a$ X"),
        ("a%\r\n${~x}", "a%\rX"),
        ("a$b \n${~x}|${x~} \n b", "a$bX|X b"),
        ("a\n\n${~x}$\n$$${x}%%%{x}$%{if true}y%{endif}$", "a\nX$\n$${x}%%{x}$y$"),
        ("a\r\n%{~if true~}\r\n b\r\n%{endif}", "a b\r\n"),
        ("$${~ x} ${x~}\n$${a}\n  ${~x}", "${~ x} X${a}\nX"),
    ] {
        assert_eq!(rendered(parse_template(FILE, text)), expected, "{text:?}");
    }
}
