//! Text past a limit is refused, and text within it is read, on the small stack of a worker thread.

use tfeach_syntax::{Body, MAX_DEPTH, Parsed, SyntaxErrorKind, parse_file, parse_json_file};

use crate::FILE;

/// Text that repeats `before` and `after` around `core`, to go one level deeper each time.
const NESTINGS: &[(&str, &str, &str)] = &[
    ("[", "1", "]"),
    ("(", "1", ")"),
    ("f(", "1", ")"),
    ("{a=", "1", "}"),
    ("a[", "1", "]"),
    ("!", "a", ""),
    ("1+", "1", ""),
    ("a?1:", "1", ""),
    ("", "a", ".a"),
    ("", "a", "[0]"),
    ("\"${", "a", "}\""),
    ("[for a in b:", "a", "]"),
];

/// Parses, walks, copies and drops on a 2 MiB stack. Returns the kinds of the errors.
fn errors_of(parse: impl Fn() -> Parsed<Body> + Send + 'static) -> Vec<SyntaxErrorKind> {
    let run = move || {
        let Parsed { tree, errors } = parse();
        tree.values(&mut |value| value.walk(&mut |_| {}));
        drop(tree.clone());
        errors.into_iter().map(|error| error.kind).collect()
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

fn native_errors(text: String) -> Vec<SyntaxErrorKind> {
    errors_of(move || parse_file(FILE, &text))
}

fn nest((before, core, after): (&str, &str, &str), times: usize) -> String {
    format!("{}{core}{}", before.repeat(times), after.repeat(times))
}

#[test]
fn nesting_has_a_limit() {
    for (times, expected) in [(MAX_DEPTH - 2, vec![]), (200_000, vec![SyntaxErrorKind::Limit])] {
        for &nesting in NESTINGS {
            assert_eq!(native_errors(format!("a = {}\n", nest(nesting, times))), expected, "{nesting:?}");
        }
        assert_eq!(native_errors(nest(("b {\n", "", "}\n"), times)), expected);
        assert_eq!(native_errors(format!("a = \"{}\"", nest(("%{if a}", "", "%{endif}"), times))), expected);
        assert_eq!(native_errors(format!("a = {}", nest(("", "a", "[*]"), times / 2))), expected);
        let json = format!("{{\"locals\": {{\"a\": {}}}}}", nest(("[", "1", "]"), times));
        assert_eq!(errors_of(move || parse_json_file(FILE, &json)), expected);
    }
}

#[test]
fn chains_and_brackets_count_together() {
    let chain = ".a".repeat(100);
    assert_eq!(native_errors(format!("a = {}", nest(("(", "a", &format!("){chain}")), 100))), [SyntaxErrorKind::Limit]);
}

#[test]
fn unclosed_nesting_is_one_mistake_and_at_most_a_limit() {
    for &(before, ..) in NESTINGS.iter().filter(|(before, ..)| !before.is_empty()) {
        for times in [MAX_DEPTH - 2, 200_000] {
            let errors = native_errors(format!("a = {}", before.repeat(times)));
            assert!(
                matches!(errors[..], [_] | [SyntaxErrorKind::Limit, _] | [_, SyntaxErrorKind::Limit]),
                "{before} {times}"
            );
        }
    }
}

#[test]
fn the_next_argument_is_read_after_a_limit() {
    let parsed = parse_file(FILE, &format!("a = {}\nb = 1\n", "[".repeat(1000)));
    assert_eq!(crate::outline::body(&parsed.tree), "a=?(); b=1");
}

#[test]
fn many_mistakes_are_all_reported_up_to_the_limit() {
    let count = 9_000;
    assert_eq!(native_errors("a = 1\n".repeat(count + 1)).len(), count);
    assert_eq!(native_errors((0..count).map(|n| format!("a{n} = f(\n")).collect()).len(), count);
    assert_eq!(native_errors("a = 1\n".repeat(20_000)).len(), 10_000);
}

#[test]
fn recovery_that_would_be_quadratic_is_refused() {
    for line in ["a = <<E\n", "a = 1 /*\n"] {
        assert!(native_errors(line.repeat(20_000)).contains(&SyntaxErrorKind::Limit), "{line}");
    }
}

#[test]
fn a_tree_stops_growing_at_its_limit() {
    let text = format!("a = 1\nb = [{}]\nc = 1\n", "[[[]]],".repeat(420_000));
    let Parsed { tree, errors } = parse_file(FILE, &text);
    assert!(matches!(&errors[..], [only] if only.message.contains("5000000 parts")), "{errors:?}");
    assert!(tree.damaged && tree.attribute("a").is_some() && tree.attribute("c").is_none());
    let json = format!(r#"{{"locals": {{"a": [{}{{}}]}}}}"#, "{},".repeat(700_000));
    assert_eq!(errors_of(move || parse_json_file(FILE, &json)), [SyntaxErrorKind::Limit]);
    let template = tfeach_syntax::parse_template(FILE, &"\n".repeat(1_700_000));
    assert!(matches!(&template.errors[..], [only] if only.kind == SyntaxErrorKind::Limit));
}

#[test]
fn errors_stop_at_their_limit() {
    let kinds = errors_of(|| parse_file(FILE, &"b {\n  a = ;\n}\n".repeat(20_000)));
    assert_eq!((kinds.len(), kinds.last()), (10_001, Some(&SyntaxErrorKind::Limit)));
}
