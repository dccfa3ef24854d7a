//! Any text goes through each parser and decoder with no panic, and with spans that lie on its characters.

#![no_main]

use tfeach_syntax::{Body, Expr, FileId, Parsed, Span};
use tfeach_values::{Piece, Text, Value, decode, show};

const FILE: FileId = FileId(0);

libfuzzer_sys::fuzz_target!(|text: &str| {
    for parse in [tfeach_syntax::parse_file, tfeach_syntax::parse_json_file, tfeach_syntax::parse_json_values] {
        check(text, &parse(FILE, text), check_body);
    }
    for parse in [tfeach_syntax::parse_expression, tfeach_syntax::parse_template] {
        check(text, &parse(FILE, text), check_expression);
    }
    tfeach_syntax::comments(FILE, text).into_iter().for_each(|span| check_span(text, span));

    let piece = Piece { offset: 0, source: Span::new(FILE, 0, text.len()), literal: true };
    let file = Value::text(Text::new(tfeach_syntax::nfc(text).as_ref().into(), vec![piece]));
    for decoded in [decode::yaml, decode::json, decode::csv].into_iter().filter_map(|decode| decode(&file).ok()) {
        show::brief(&decoded.value);
    }
});

fn check<T>(text: &str, parsed: &Parsed<T>, check_tree: fn(&str, &T)) {
    parsed.errors.iter().for_each(|error| check_span(text, error.span));
    check_tree(text, &parsed.tree);
}

fn check_body(text: &str, body: &Body) {
    for attribute in &body.attributes {
        check_span(text, attribute.name.span);
        check_expression(text, &attribute.value);
    }
    for block in &body.blocks {
        check_span(text, block.span());
        check_body(text, &block.body);
    }
}

fn check_expression(text: &str, expr: &Expr) {
    expr.walk(&mut |inner| check_span(text, inner.span));
}

fn check_span(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} is not in the text");
}
