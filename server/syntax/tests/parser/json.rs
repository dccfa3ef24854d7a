//! JSON syntax gives the trees that native syntax would.

use tfeach_syntax::{parse_file, parse_json_file, parse_json_values};

use crate::{FILE, outline};

#[test]
fn matches_native_syntax() {
    for (json, native) in [
        (r#"{"//": "c", "locals": [{"a": -1.5, "//": "c"}, {"b": null}]}"#, "locals { a = -1.5 }\nlocals { b = null }"),
        (r#"{"locals": {"a": {"${k}": "x$${y}", "//": true}}}"#, r#"locals { a = {"${k}" = "x$${y}", "//" = true} }"#),
        (
            r#"{"variable": {"v": {"type": "list(string)", "default": ["${a}"], "validation": {"condition": "${c}"}}}}"#,
            "variable v {\ntype = list(string)\ndefault = [\"$${a}\"]\nvalidation { condition = \"${c}\" }\n}",
        ),
        (
            r#"{"module": {"m": {"source": "./m", "providers": {"aws": "aws.b"}, "depends_on": ["a.b"]}}}"#,
            "module m {\nsource = \"./m\"\nproviders = { aws = aws.b }\ndepends_on = [a.b]\n}",
        ),
        (
            r#"{"data": {"t": {"n": {"dynamic": {"d": {"iterator": "i", "content": {"type": "x"}}}}}}}"#,
            "data t n {\ndynamic d {\niterator = i\ncontent { type = \"x\" }\n}\n}",
        ),
        (
            r#"{"resource": {"t": {"n": {"lifecycle": {"ignore_changes": "all"}, "provisioner": [{"p": {"when": "destroy"}}]}}}}"#,
            "resource t n {\nlifecycle { ignore_changes = all }\nprovisioner p { when = destroy }\n}",
        ),
        (r#"{"moved": {"from": "a.b[\"k\"]"}}"#, "moved { from = a.b[\"k\"] }"),
    ] {
        let (json, native) = (parse_json_file(FILE, json), parse_file(FILE, native));
        assert_eq!((json.errors, native.errors), (vec![], vec![]));
        assert_eq!(outline::body(&json.tree), outline::body(&native.tree));
    }
}

#[test]
fn a_providers_blocks_may_repeat_and_hold_dynamic_blocks() {
    let text = r#"{"provider": {"p": {"r": {"a": 1}, "r": {"a": 2},
        "s": {"t": [{"dynamic": {"d": {"for_each": [], "content": {}}}}]}}}}"#;
    let parsed = parse_json_file(FILE, text);
    assert_eq!(parsed.errors, []);
    assert_eq!(
        outline::body(&parsed.tree),
        "provider.p{r={'a'=1}; r={'a'=2}; s{t{dynamic.d{for_each=[]; content{}}}}}"
    );
}

#[test]
fn values_are_literal() {
    let parsed = parse_json_values(FILE, r#"{"locals": {"${a}": "$${b}"}, "n": -2}"#);
    assert_eq!(outline::body(&parsed.tree), "locals={'${a}'='$${b}'}; n=Negate(2)");
}

#[test]
fn spans_allow_for_escapes() {
    let text = r#"{"locals": {"a": "\n\u00e9\ud83d\ude00é${m[\"k\"]}"}}"#;
    let mut written = Vec::new();
    parse_json_file(FILE, text)
        .tree
        .values(&mut |value| value.walk(&mut |expr| written.push(&text[expr.span.range()])));
    assert_eq!(written[1..], [r#"m[\"k\"]"#, "m", r#"\"k\""#]);
}

#[test]
fn rejects_what_terraform_rejects() {
    for text in [
        "",
        "\u{feff}{}",
        "{\"locals\": {},}",
        "{} // c",
        r#"{"locals": {"a": 1, "a": 2}}"#,
        r#"{"locals": {"a": "${"}}"#,
        r#"{"resource": {"//": "c"}}"#,
    ] {
        assert_eq!(parse_json_file(FILE, text).errors.len(), 1, "{text}");
    }
}
