//! Defaults, the details of errors, origins and limits.

use std::sync::Arc;

use tfeach_values::convert::convert;
use tfeach_values::{Data, Number, NumberError, Type, functions};

use crate::console::{Console, evaluate};
use crate::printed::describe;

#[test]
fn defaults_fill_absent_and_null_attributes_from_the_outside_in() {
    let ty = "map(object({a = optional(number, 1), b = optional(object({c = optional(string, \"x\")}), {})}))";
    let given = "{p = {}, q = {a = null, b = {c = 2}}, r = null}";
    let value = Console::new(&format!("variable \"v\" {{\ntype = {ty}\ndefault = {given}\n}}\n")).evaluate("var.v");
    let wanted = r#"{"p" = {"a" = 1, "b" = {"c" = "x"}}, "q" = {"a" = 1, "b" = {"c" = "2"}}, "r" = null}"#;
    assert_eq!(describe(&value), format!("{wanted} : map({{a = number, b = {{c = string}}}})"));
}

#[test]
fn a_pending_attribute_with_a_default_is_not_null() {
    let compared = evaluate(r#"convert({a = pending(string)}, object({a = optional(string, "x")})).a == null"#);
    assert_eq!(describe(&compared), "false : bool");
}

#[test]
fn declarations_that_terraform_rejects_have_a_problem() {
    let problems = |body: &str| Console::new(&format!("variable \"v\" {{\n{body}\n}}\n")).problems("v");
    for body in
        ["type = \"string\"", "type = \"list\"", "type = \"map\"", "type = set", "nullable = false\ndefault = null"]
    {
        assert_eq!(problems(body), 1, "{body}");
    }
    for body in ["type = string", "type = list", "type = map", "default = null"] {
        assert_eq!(problems(body), 0, "{body}");
    }
}

#[test]
fn a_mismatch_leads_to_the_innermost_entry() {
    let cases = [
        (
            r#"{k = [{a = "x"}]}, map(list(object({a = number})))"#,
            r#"[Key("k"), Index(0), Attribute("a")]"#,
            "WrongText",
        ),
        ("[{b = []}], list(object({a = bool, b = bool}))", "[Index(0)]", r#"MissingAttributes(["a"])"#),
        ("unseen(list(list(bool))), list(string)", "[Element]", "WrongType"),
        ("{a = [1]}, object({a = tuple([])})", r#"[Attribute("a")]"#, "WrongLength"),
        ("{a = [1, {}]}, map(list(any))", r#"[Key("a")]"#, "MixedElements"),
    ];
    for (arguments, path, problem) in cases {
        let error = evaluate(&format!("convert({arguments})")).unwrap_err();
        assert!(error.contains(&format!("path: {path}")) && error.contains(&format!("problem: {problem}")), "{error}");
    }
}

#[test]
fn items_keep_their_origins() {
    let forms = ["tolist([X, \"z\"])", "distinct([X])", "sort([X])", "flatten([[X]])", "values(merge({a = X}, {}))"];
    for form in forms {
        let source = form.replace('X', "1234");
        let origin = evaluate(&source).unwrap().parts().next().unwrap().origin();
        assert_eq!(&source[origin.range()], "1234", "{form}");
    }
}

#[test]
fn a_value_of_the_wanted_type_is_shared() {
    let list = evaluate(r#"tolist(["a"])"#).unwrap();
    let converted = convert(&list, &Type::list(Type::String)).unwrap();
    assert!(matches!((list.data(), converted.data()), (Data::List(a), Data::List(b)) if Arc::ptr_eq(a, b)));
}

#[test]
fn huge_results_are_refused() {
    for text in ["1e999999999", "1e-999999999", "1e20000", &"9".repeat(1_000_000)] {
        assert_eq!(Number::parse(text), Err(NumberError::Limit));
    }
    for source in ["1e9000 * 1e9000", "setproduct(range(1000), range(1000), range(1000))"] {
        assert!(evaluate(source).unwrap_err().contains("Limit"), "{source}");
    }
}

#[test]
fn each_function_has_a_name_of_its_own() {
    for function in functions::all() {
        assert!(std::ptr::eq(functions::lookup(function.name).unwrap(), function), "{}", function.name);
    }
    assert!(functions::lookup("core::merge").is_some());
}
