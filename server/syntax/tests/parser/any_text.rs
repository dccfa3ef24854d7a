//! Any text parses without a panic, into spans that can slice it.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use tfeach_syntax::*;

use crate::FILE;

const NATIVE: &str = "\u{feff}resource \"t\" \"é\" {\r\n  for_each = { for k, v in var.m : k => v... if !v.off } # c
  a = f([1.5e3, x[*].y, z.*.0], { \"k\" = a ? -b : c }...)\n  n { b = \"\\u00e9${m[\"日\"]}%{if c~} $${ %{endif}\" }
  h = <<-E\n    %{ for i, x in l ~}\n    - ${p::q::f({\n  k = x\n})}\n    %{ endfor }\n  E\n  /* d\n */\n}\n";
const JSON: &str =
    r#"{"variable": {"v": {"type": "map(é)"}}, "locals": [{"a": "\n\ud83d\ude00${m[\"é\"]}", "b": [-1]}]}"#;
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "{", "}", "[", "]", "(", ")", "\"", "${", "%{", "~", "$", "%", "\\", "\n", "\r", "\r\n", "  ", "=", "=>", ":",
    "::", ",", ".", "...", "*", "?", "-", "#", "/*", "*/", "<<E\n", "<<-E\n", "E\n", " for ", " in ", " if ",
    "else", "endif", "endfor", "a", "1", "é", "😀", "\u{a0}", "\u{feff}", "locals {\n", "\n  a = ",
];

fn check_span(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}");
}

fn check_expr(text: &str, root: &Expr) {
    root.walk(&mut |expr| {
        check_span(text, expr.span);
        assert!(root.span.contains(expr.span), "{:?} is outside {:?} in {text:?}", expr.span, root.span);
        let ExprKind::Template(template) = &expr.kind else { return };
        for part in &template.parts {
            part.walk(&mut |part| match part {
                Part::Literal { span, .. } => check_span(text, *span),
                Part::Interpolation { marker, .. } => check_span(text, marker.span),
                Part::If(it) => check_span(text, it.open.span),
                Part::For(it) => check_span(text, it.clause.span),
            });
        }
    });
}

fn check_body(text: &str, body: &Body) {
    check_span(text, body.span);
    for attribute in &body.attributes {
        check_span(text, attribute.span());
        check_expr(text, &attribute.value);
    }
    for block in &body.blocks {
        check_span(text, block.span());
        check_body(text, &block.body);
    }
}

fn check(text: &str) {
    let mut errors = Vec::new();
    for parsed in [parse_file, parse_json_file, parse_json_values].map(|parse| parse(FILE, text)) {
        check_body(text, &parsed.tree);
        assert!(!parsed.errors.is_empty() || !format!("{:?}", parsed.tree).contains("damaged: true"), "{text:?}");
        errors.extend(parsed.errors);
    }
    for parsed in [parse_expression, parse_template].map(|parse| parse(FILE, text)) {
        check_expr(text, &parsed.tree);
        errors.extend(parsed.errors);
    }
    errors.iter().map(|error| error.span).chain(comments(FILE, text)).for_each(|span| check_span(text, span));
}

#[test]
fn every_start_of_valid_text() {
    assert_eq!((parse_file(FILE, NATIVE).errors, parse_json_file(FILE, JSON).errors), (vec![], vec![]));
    for text in [NATIVE, JSON] {
        text.char_indices().for_each(|(end, _)| check(&text[..end]));
    }
}

fn seeded() -> Config {
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_characters(text in any::<String>()) {
        check(&text);
    }

    #[test]
    fn any_run_of_tokens(tokens in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..30)) {
        check(&tokens.concat());
        check(&format!("b {{\n  a = {}", tokens.concat()));
    }

    #[test]
    fn edits_of_valid_text(
        valid in prop::sample::select(&[NATIVE, NATIVE, JSON][..]),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, prop::sample::select(FRAGMENTS)), 1..4),
    ) {
        let mut text = valid.to_owned();
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), inserted);
        }
        check(&text);
    }
}
