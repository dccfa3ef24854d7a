//! Values and types as text.

use tfeach_syntax::Span;
use tfeach_values::{AttributeType, Cause, Marks, Reason, Type, Value, decode, show};

fn value(yaml: &str) -> Value {
    decode::yaml(&Value::string(yaml)).unwrap().value
}

fn unknown(reason: Reason) -> Value {
    Value::unknown(Type::String, Cause::new(reason, "", Span::NONE))
}

#[test]
fn json_is_exact_and_withheld_from_secrets_and_unknowns() {
    let shown = value(r#"{b: [12345678901234567890.5, ~], a: "<\x7f\e"}"#);
    assert_eq!(show::json(&shown).unwrap(), r#"{"a":"\u003c\u007f\u001b","b":[12345678901234567890.5,null]}"#);
    let ty = Type::map(shown.ty());
    assert_eq!(show::type_json(&ty), r#"["map",["object",{"a":"string","b":["tuple",["number","dynamic"]]}]]"#);
    for hidden in [value("a").marked(Marks::SENSITIVE), value("a").marked(Marks::EPHEMERAL), unknown(Reason::File)] {
        assert_eq!(show::json(&Value::tuple(vec![hidden])), None);
    }
}

#[test]
fn keys_are_quoted_as_in_a_plan() {
    for (key, wanted) in [
        ("a${b}%{c}$", r#""a$${b}%%{c}$""#),
        ("q\"\\\n\r\t'", r#""q\"\\\n\r\t'""#),
        ("\u{7}\u{7f}\u{a0}\u{200b}\u{2028}é👍\u{e0001}", r#""\u0007\u007f\u00a0\u200b\u2028é👍\U000e0001""#),
        ("\u{301}<&>", "\"\u{301}<&>\""),
    ] {
        assert_eq!(show::quoted(key), wanted);
    }
}

#[test]
fn only_the_secret_parts_are_masked() {
    let parts = vec![
        ("a".into(), value("{key: 1}").marked(Marks::SENSITIVE)),
        ("bb".into(), value("token").marked(Marks::EPHEMERAL)),
        ("c".into(), Value::tuple(vec![unknown(Reason::Computed), unknown(Reason::Variable), value("1")])),
    ];
    let wanted = "{\n  a  = (sensitive value)\n  bb = (ephemeral value)\n  c  = [(known after apply), (unseen), 1]\n}";
    assert_eq!(show::pretty(&Value::object(parts.clone()), None), wanted);
    assert_eq!(show::brief(&Value::object(parts)), "{ a = (sensitive value), bb = (ephemeral value), … }");
}

#[test]
fn a_brief_value_is_one_short_line() {
    let numbers = Value::tuple((100..200_i64).map(Value::number).collect());
    assert_eq!(show::brief(&numbers), "[100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, …]");
    assert_eq!(show::brief(&value(r#"{"a b": [], for: {}, x: "\n"}"#)), r#"{ "a b" = [], "for" = {}, x = "\n" }"#);
    assert_eq!(show::brief(&Value::string("é".repeat(99))), format!("\"{}…\"", "é".repeat(57)));
    assert_eq!(show::brief(&Value::set(Type::set(Type::String), vec![value("a")])), r#"toset(["a"])"#);
    let escapes = Value::string("\u{1b}".repeat(99));
    let deep = value(&format!("{}{}", "[".repeat(200), "]".repeat(200)));
    for long in [escapes, deep, value("1e300")] {
        assert!((40..70).contains(&show::brief(&long).chars().count()), "{}", show::brief(&long));
    }
}

#[test]
fn a_pretty_value_is_laid_out_as_fmt_leaves_it() {
    let wanted = r#"{
  a       = 1
  "b c é" = []
  hosts = [
    {
      name  = "web"
      ports = [80, 443]
    },
  ]
  z = null
}"#;
    assert_eq!(show::pretty(&value("{a: 1, b c é: [], hosts: [{name: web, ports: [80, 443]}], z: ~}"), None), wanted);
}

#[test]
fn a_budget_limits_the_lines() {
    let rows = Value::tuple(vec![value("{a: 1, b: {c: [{d: 2}]}}"); 50]);
    for budget in 1..100 {
        assert!(show::pretty(&rows, Some(budget)).lines().count() <= budget, "{budget}");
    }
    assert_eq!(show::pretty(&value("{a: 1, b: 2, c: 3, d: 4}"), Some(5)), "{\n  a = 1\n  b = 2\n  # … 2 more\n}");
}

#[test]
fn a_constraint_is_broken_into_lines_when_long() {
    let short = Type::map(value("{a: x, b: [1]}").ty());
    assert_eq!(show::constraint(&short, None), "map(object({ a = string, b = tuple([number]) }))");
    let tags = Value::set(Type::set(Type::String), vec![value("a")]);
    let optional = |name: &str, ty, default: Option<Value>| AttributeType {
        optional: true,
        default: default.map(Box::new),
        ..AttributeType::required(name.into(), ty)
    };
    let long = Type::list(Type::object(vec![optional("inner", short, None), optional("tags", tags.ty(), Some(tags))]));
    let wanted = r#"list(object({
  inner = optional(map(object({ a = string, b = tuple([number]) })))
  tags  = optional(set(string), ["a"])
}))"#;
    assert_eq!(show::constraint(&long, None), wanted);
}
