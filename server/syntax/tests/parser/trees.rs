//! The trees and spans of valid code, and the small text helpers.

use tfeach_syntax::{ExprKind, LineIndex, Part, comments, is_identifier, nfc, parse_expression, parse_file};

use crate::{FILE, outline};

#[test]
fn groups_as_terraform_does() {
    for (text, expected) in [
        ("10 - 3 - 2", "Subtract(Subtract(10, 3), 2)"),
        ("!a && b || c", "Or(And(Not(a), b), c)"),
        ("-{b=1}.b", "Negate({'b'=1}.b)"),
        ("a ? 1 : b ? 2 : 3", "if(a, 1, if(b, 2, 3))"),
        ("1 + 2 * 3 == 7 ? x : y", "if(Equal(Add(1, Multiply(2, 3)), 7), x, y)"),
        ("1 < 2 == true", "Equal(Less(1, 2), true)"),
        ("a[*].b[0]", "splat(a, *.b[0])"),
        ("a.*.b[0]", "splat(a, *.b)[0]"),
        ("a.*.b.0", "splat(a, *.b[0])"),
        ("a[*].b[*].c", "splat(a, splat(*.b, *.c))"),
        ("a.0.endpoint", "a[0].endpoint"),
        ("a-b - 1", "Subtract(a-b, 1)"),
        ("{true=1, null: 2, (k)=3}", "{'true'=1, 'null'=2, (k)=3}"),
        ("provider::aws::f(a, 1...)", "provider::aws::f(a, 1...)"),
        ("{for k, v in m : k => 1... if v}", "(for k,v in m: k => 1... if v)"),
        ("[for x in c ? a : b : x]", "(for x in if(c, a, b): x)"),
        (r#""e\u0301\t\U0001F600""#, "'\u{e9}\t😀'"),
        (r#""a%{if c}b%{else}${d}%{endif}""#, "<a|if c<b><$d>>"),
    ] {
        let parsed = parse_expression(FILE, text);
        assert_eq!((outline::expr(&parsed.tree).as_str(), parsed.errors), (expected, vec![]), "{text}");
    }
}

#[test]
fn spans_cover_what_was_written() {
    let text = "\u{feff}b \"l\" {\n  a = f( x[*].y , -1 ) # c\n}\n";
    let file = parse_file(FILE, text).tree;
    let block = &file.blocks[0];
    assert_eq!(&text[block.header().range()], "b \"l\"");
    assert_eq!(&text[block.body.span.range()], "{\n  a = f( x[*].y , -1 ) # c\n}");
    let mut written = Vec::new();
    block.body.attributes[0].value.walk(&mut |expr| written.push(&text[expr.span.range()]));
    assert_eq!(written, ["f( x[*].y , -1 )", "x[*].y", "x", "[*].y", "[*]", "-1", "1"]);
}

#[test]
fn a_literal_spans_the_bytes_that_stay() {
    let text = "<<-E\n    a ${~x}\n      b\n    E";
    let ExprKind::Template(template) = parse_expression(FILE, text).tree.kind else { panic!("not a template") };
    let literal = |part: &Part| if let Part::Literal { span, .. } = part { Some(&text[span.range()]) } else { None };
    assert_eq!(template.parts.iter().filter_map(literal).collect::<Vec<_>>(), ["a", "\n", "  b\n"]);
}

#[test]
fn only_a_lone_interpolation_passes_through() {
    for (text, expected) in [("\"${x}\"", true), ("\" ${~x}\"", false), ("<<E\n${x~}\nE", false)] {
        let ExprKind::Template(template) = parse_expression(FILE, text).tree.kind else { panic!("not a template") };
        assert_eq!(template.passes_through, expected, "{text}");
    }
}

#[test]
fn finds_comments_but_not_in_strings() {
    let text = "# a\r\nx = \"# no ${1 /* b */}\" // c\ny = <<E\n# no\nE\nz = [for a in b /* d */ : /* e */ a\n";
    let found: Vec<_> = comments(FILE, text).iter().map(|span| &text[span.range()]).collect();
    assert_eq!(found, ["# a", "/* b */", "// c", "/* d */", "/* e */"]);
}

#[test]
fn knows_identifiers_and_normal_form() {
    assert!(["a", "_a-1", "é日本", "for"].into_iter().all(is_identifier));
    assert!(!["", "1a", "-a", "a.b", "a b", "a😀"].into_iter().any(is_identifier));
    assert_eq!(nfc("e\u{301}"), "\u{e9}");
}

#[test]
fn lines_end_as_in_lsp() {
    let lines = LineIndex::new("ab\r\nc\rd\n");
    assert_eq!(lines.line_count(), 4);
    assert_eq!([0, 1, 2, 3, 9].map(|line| lines.line_range(line)), [0..2, 4..5, 6..7, 8..8, 8..8]);
    assert_eq!([1, 3, 4, 6, 99].map(|offset| lines.position(offset)), [(0, 1), (0, 2), (1, 0), (2, 0), (3, 0)]);
    assert_eq!([lines.offset(1, 1), lines.offset(0, 50), lines.offset(50, 0)], [5, 2, 8]);
}
