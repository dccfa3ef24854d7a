//! The mistakes that have a kind of their own: where each is reported, and what is kept.

use tfeach_syntax::SyntaxErrorKind::{self, *};
use tfeach_syntax::{Expr, Parsed, Span, parse_expression, parse_file, parse_template};

use crate::{FILE, outline};

/// The text, the kind of its one error, what that underlines, and the tree.
type Case = (&'static str, SyntaxErrorKind, &'static str, &'static str);

fn check(parse: impl Fn(&str) -> Parsed<Expr>, cases: &[Case]) {
    for (text, kind, underlined, tree) in cases {
        let parsed = parse(text);
        let errors: Vec<_> = parsed.errors.iter().map(|error| (&error.kind, &text[error.span.range()])).collect();
        assert_eq!(errors, [(kind, *underlined)], "{text}");
        assert_eq!(outline::expr(&parsed.tree), *tree, "{text}");
    }
}

#[test]
fn in_for_expressions() {
    let both = "!(for a in x for b in y: b)";
    let cases = [
        ("[for a in x for b in y : b]", SecondForClause, "for b in y", both),
        ("[for a in x : for b in y : b]", SecondForClause, "for b in y", both),
        ("[for a in x, for b in y : b]", SecondForClause, "for b in y", both),
        ("[for a in x, b in y : b]", SecondForClause, "b in y", both),
        ("[for a in x : b for b in y]", SecondForClause, "for b in y", both),
        ("[b for a in x for b in y]", SecondForClause, "for b in y", both),
        (
            "{for a in x : a => b if c for b in y}",
            SecondForClause,
            "for b in y",
            "!(for a in x for b in y: a => b if c)",
        ),
        ("[for a, b, c in x : a]", TooManyLoopVariables, "c", "!(for a,b,c in x: a)"),
        ("{for a in x : a.b}", ForWithoutKey, "a.b", "!(for a in x: a.b)"),
        ("[for a in x : k => a]", ForKeyInBrackets, "k", "!(for a in x: k => a)"),
        ("{for a in x : k = a}", Other, "=", "!(for a in x: k => a)"),
        ("[for a in x if c : a]", Other, "if", "!(for a in x: a if c)"),
        ("[a for a in x]", Other, "for a in x", "!(for a in x: a)"),
    ];
    check(|text| parse_expression(FILE, text), &cases);
}

#[test]
fn in_templates() {
    let cases = [
        ("%{ for a, b, c in x }t%{ endfor }", TooManyLoopVariables, "c", "!<for a,b,c in x<t>>"),
        ("%{ for a, b, c in x, y, z }t%{ endfor }", TooManyLoopVariables, "c", "!<for a,b,c in ?(x, y, z)<t>>"),
        ("%{ for a in x : ~} t%{ endfor }", Directive, ":", "!<for a in x<t>>"),
        ("%{ for a in x if c }t%{ endfor }", Directive, "if", "!<for a in x<t>>"),
        ("%{ for a in x }t%{ end }", Directive, "end", "!<for a in x<t>>"),
        ("%{ for a in x }t%{ end for }", Directive, "end for", "!<for a in x<t>>"),
        ("%{ for a in x\nt%{ endfor }", Directive, "%{", "!<for a in x<\n|t>>"),
        ("%{if a}1%{elif b}2%{else}3%{endif}", Directive, "elif", "!<if a<1|$?(b)|2><3>>"),
        ("%{if a}1%{else if b}2%{endif}%{endif}", Directive, "else if", "!<if a<1|$?(b)|2><>>"),
        ("%{for a in x}%{if a}t%{endfor}%{endif}", Directive, "%{endfor}", "!<for a in x<if a<t><>>>"),
        ("%{if a}t", Directive, "%{if a}", "!<if a<t><>>"),
        ("t%{endif}", Directive, "%{endif}", "!<t>"),
        ("%{Referer}i ${a}", UnknownDirective, "%{Referer}", "!<i |$a>"),
        ("${arr[@]} ${a}", Interpolation, "${arr[@]}", "!<$?(arr[?()])| |$a>"),
        ("${VAR:-x} ${a}", Interpolation, "${VAR:-x}", "!<$?(VAR)| |$a>"),
        ("${#x}\n${a}", Interpolation, "${#x}", "!<$?()|\n|$a>"),
        ("${x%.*} ${a}", Interpolation, "${x%.*}", "!<$?(Remainder(x, ?()))| |$a>"),
        ("${x//a/b} ${a}", Interpolation, "${x//a/b}", "!<$?(x)| |$a>"),
        ("${A:-${B}} ${a}", Interpolation, "${A:-${B}}", "!<$?(A)| |$a>"),
        ("${upper(a} ${b}", Other, "(", "!<$?(upper(a))| |$b>"),
    ];
    check(|text| parse_template(FILE, text), &cases);
}

#[test]
fn each_shell_expansion_is_reported() {
    let errors = parse_file(FILE, "a = <<E\n${#x} ${y[@]}\n${z:-1}\nE\n").errors;
    assert_eq!(errors.into_iter().map(|error| error.kind).collect::<Vec<_>>(), [const { Interpolation }; 3]);
}

#[test]
fn an_unclosed_directive_is_marked_where_it_opens() {
    let text = "a = <<E\n\n%{ if c }\nE\n";
    let [error] = &parse_file(FILE, text).errors[..] else { panic!("not one error") };
    assert_eq!(error.message, "This `%{ if }` is never closed. Add `%{ endif }` where it should end.");
    assert_eq!(&text[error.span.range()], "%{ if c }");
}

#[test]
fn a_repeated_argument_points_at_the_first() {
    let [error] = &parse_file(FILE, "a = 1\nb = 2\na = 3\n").errors[..] else { panic!("not one error") };
    assert_eq!((error.span.range(), &error.kind), (12..13, &RepeatedArgument { first: Span::new(FILE, 0, 1) }));
}
