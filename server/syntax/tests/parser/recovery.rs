//! Half-typed code gives one error, and leaves the rest of the file as it was.

use tfeach_syntax::parse_file;

use crate::{FILE, outline};

/// Each is what has been typed after `x = `, and the tree that is kept of it.
const HALF_TYPED: &[(&str, &str)] = &[
    ("", "?()"),
    ("each.value.", "each.value."),
    ("a +", "Add(a, ?())"),
    ("a ? b", "?(a, b)"),
    ("\"abc", "?('abc')"),
    ("m[\"", "m[?('')]"),
    ("m[", "m[?()]"),
    ("(a", "?((a))"),
    ("f(a, ", "?(f(a))"),
    ("f(a.", "?(f(a.))"),
    ("f(a., b)", "f(a., b)"),
    ("f(g([1", "?(f(?(g(?([1])))))"),
    ("[", "?([])"),
    ("[1, 2", "?([1, 2])"),
    ("[1 2]", "?([1, 2])"),
    ("{", "?({})"),
    ("{ na }", "{'na'=?()}"),
    ("{ k = ", "?({'k'=?()})"),
    ("[for", "!(for  in ?(): ?())"),
    ("[for v in l : v.", "!(for v in l: v.)"),
    ("[for v in l : v.]", "(for v in l: v.)"),
    ("{ for k, v in m : k => ", "!(for k,v in m: k => ?())"),
    ("\"${", "!<$?()>"),
    ("\"${a.\"", "!<$?(a.)>"),
    ("\"${a.}-b\"", "!<$a.|-b>"),
    ("\"${f(\"a\"}\"", "!<$?(f('a'))>"),
    ("\"%{ for v in l }${v.}%{ endfor }\"", "!<for v in l<$v.>>"),
    ("<<EOT", "!<>"),
    ("'a'", "?()"),
    ("1 2", "?(1)"),
    ("1 /* note", "1"),
];

#[track_caller]
fn assert_recovers(text: &str, expected: &str) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let parsed = parse_file(FILE, &text);
        assert_eq!(outline::body(&parsed.tree).replace('\r', ""), expected, "{text}");
        assert_eq!(parsed.errors.len(), 1, "{text}\n{:#?}", parsed.errors);
    }
}

#[test]
fn an_argument_keeps_its_mistake_to_itself() {
    for (typed, kept) in HALF_TYPED {
        assert_recovers(&format!("a = 1\nx = {typed}\nb = 2\n"), &format!("a=1; x={kept}; b=2"));
        for (after, outline) in [("", ""), ("  b = [2]\n", "; b=[2]"), ("  n {\n    c = 3\n  }\n", "; n{c=3}")] {
            assert_recovers(
                &format!("data \"t\" \"n\" {{\n  a = 1\n  x = {typed}\n{after}}}\n\nlocals {{\n  z = \"z\"\n}}\n"),
                &format!("data.t.n{{a=1; x={kept}{outline}}}; locals{{z='z'}}"),
            );
        }
    }
}

#[test]
fn an_object_item_keeps_its_mistake_to_itself() {
    for (typed, kept) in HALF_TYPED.iter().filter(|(typed, _)| !matches!(*typed, "'a'" | "1 2")) {
        assert_recovers(
            &format!("locals {{\n  m = {{\n    x = {typed}\n    b = 2\n  }}\n  c = 3\n}}\nlocals {{\n}}\n"),
            &format!("locals{{m={{'x'={kept}, 'b'=2}}; c=3}}; locals{{}}"),
        );
    }
}

#[test]
fn later_blocks_survive() {
    for (broken, kept) in [
        ("a {\n  x = 1\n", "a{!x=1}"),
        ("a {\n  n {\n    x = 1\n  y = 2\n}\n", "a{y=2; n{!x=1}}"),
        ("a {\n  n {\n}\n", "a{n{!}}"),
        ("a {\nx = 1\n", "a{!x=1}"),
        ("a {\n  x = {\n  k = 1\n  }\n", "a{!x={'k'=1}}"),
        ("a {\n  for_ea\n  y = 2\n}\n", "a{!y=2}"),
        ("a {\n  x =\n    k = 1\n  }\n  y = 2\n}\n", "a{!x=?(); k=1; y=2}"),
        ("a {\n  x = f\n    k = 1\n  })\n  y = 2\n}\n", "a{!x=f; k=1; y=2}"),
        ("a {\n  x = b &&\n    c\n  y = 2\n}\n", "a{!x=And(b, ?()); y=2}"),
        ("a {\n  x = {\n    na\n    k = 1\n  }\n}\n", "a{x={'na'=?(), 'k'=1}}"),
        ("a {\n  x = [\n    \"b,\n    \"c\",\n  ]\n}\n", "a{x=?([?('b,'), 'c'])}"),
        ("a {\n  x = <<E\nk = ${\nE\n}\n", "a{x=!<k = |$?()|\n>}"),
        ("a {\n  x = <<E\n${v.\nk = 1\nE\n  y = 2\n}\n", "a{x=!<$?(v.)|\n|k = 1\n>; y=2}"),
        ("a {\n  x = <<-E\n    text\n  y = 2\n}\n", "a{x=!<text>; y=2}"),
        ("a \"b\"\n", "a.b{!}"),
        ("a \"b\"\n{\n  x = 1\n}\n", "a.b{x=1}"),
        ("a \"b {\n  x = 1\n}\n", "a.b {{x=1}"),
        ("a { x = 1\n  y = 2\n}\n", "a{!x=1; y=2}"),
        ("a { x = f( }\n", "a{x=?(f())}"),
        ("a {\n  x = 1\n  x = 2\n}\n", "a{!x=1}"),
    ] {
        assert_recovers(&format!("{broken}\noutput \"o\" {{\n  z = 1\n}}\n"), &format!("{kept}; output.o{{z=1}}"));
    }
}

#[test]
fn separate_mistakes_are_each_reported() {
    let parsed = parse_file(FILE, "a {\n  x = f(\n  y = [\n  z = 1\n}\nb {\n  x = v.\n}\n");
    assert_eq!(outline::body(&parsed.tree), "a{x=?(f()); y=?([]); z=1}; b{x=v.}");
    assert_eq!(parsed.errors.len(), 3);
}

#[test]
fn an_unclosed_loop_reaches_the_cursor() {
    let text = "a {\n  x = [for v in l : \n}\n";
    let file = parse_file(FILE, text).tree;
    assert_eq!(&text[file.blocks[0].body.attributes[0].value.span.range()], "[for v in l : ");
}
