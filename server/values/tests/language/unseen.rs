//! What tfeach keeps of values that it cannot see. Terraform has no such values, so these are not recorded.

use tfeach_values::Kind;

use crate::support::{describe, evaluate, rows};

fn check(table: &str) {
    let answers: Vec<_> = rows(table).map(|(source, _)| (source, describe(&evaluate(source)))).collect();
    let wrong: Vec<_> = answers.iter().zip(rows(table)).filter(|((_, got), (_, wanted))| got != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn known_parts_survive_unification_with_an_unseen_type() {
    check(
        r#"
        true ? {a = {x = unseen(any)}} : {} => {"a" = {"x" = unseen}} : map({x = any})
        true ? {a = 1, b = unseen(any)} : {} => {"a" = ~1, "b" = unseen} : map(any)
        false ? [unseen(any)] : [] => ~[] : list(any)
        true ? [] : unseen(any) => ~[] : []
        true ? 1 : unseen(any) => ~1 : number
        true ? "a" : unseen(any) => "a" : string
        true ? 1 : unseen(string) => "1" : string
        true ? 1 : one([1, 2]) => 1 : number
        true ? [unseen(any)] : {} => error
        tolist([1, "a", unseen(any)]) => ["1", "a", unseen] : list(string)
        tolist([{a = 1}, unseen(any)]) => [~{"a" = 1}, unseen] : list(any)
        tolist([[], {}, unseen(any)]) => error
        coalesce(1, unseen(any)) => ~1 : number
        concat([1], true ? [2] : unseen(any)) => [1, ~2] : [number, number]
        merge({a = 1}, true ? {b = 2} : unseen(any)) => {"a" = 1, "b" = ~2} : {a = number, b = number}
        "#,
    );
}

#[test]
fn nothing_is_concluded_from_a_loose_type() {
    check(
        r#"
        (true ? 1 : unseen(any)) == 1 => unseen : bool
        (true ? 1 : unseen(any)) == 2 => false : bool
        (true ? 1 : unseen(any)) == null => false : bool
        (true ? [] : unseen(any)) == [] => unseen : bool
        (true ? 1 : unseen(any)) + 1 => 2 : number
        [unseen(any), 1] == [1, unseen(any)] => unseen : bool
        keys(unseen(any)) == ["a"] => unseen : bool
        length(true ? [1] : unseen(any)) => 1 : number
        length(true ? 1 : unseen(any)) => unseen : number
        keys(true ? [] : unseen(any)) => error
        tobool(true ? 1 : unseen(any)) => true : bool
        convert(true ? [1] : unseen(any), list(string)) => ["1"] : list(string)
        issensitive(unseen(string)) => unseen : bool
        issensitive(true ? 1 : unseen(any)) => unseen : bool
        "#,
    );
}

#[test]
fn a_result_is_pending_only_if_it_is_so_whatever_is_unseen() {
    check(
        r#"
        unseen(bool) ? pending(string) : "a" => unseen : string
        pending(bool) ? unseen(number) : 1 => unseen : number
        pending(bool) && unseen(bool) => unseen : bool
        contains([pending(string), unseen(string)], "a") => unseen : bool
        coalesce(unseen(string), pending(string)) => unseen : string
        coalesce(pending(string), unseen(string)) => ? : string
        compact([unseen(string), pending(string)]) => ? : list(string)
        flatten([unseen(any), pending(list(string))]) => ? : any
        merge(unseen(any), {a = pending(string)}).a => ? : string
        merge({a = pending(string)}, unseen(any)).a => unseen : any
        "#,
    );
}

#[test]
fn elements_keep_their_shape() {
    let sequences = [
        "flatten([each(each(E))])",
        "flatten([[E], each(E)])",
        "concat(each(E), [], [E])",
        "tolist(toset(each(E)))",
        "distinct(each(E))",
        "reverse(slice(each(E), 0, 1))",
        "coalescelist(each(E), [E])",
        "coalesce(each(E), [])",
        "chunklist(each(E), 2)[0]",
        "values(zipmap(unseen(any), each(E)))",
        "values(merge(zipmap(unseen(any), each(E)), {k = E}))",
        "[lookup(zipmap(unseen(any), each(E)), \"k\", null)]",
        "[element(each(E), 3), one(each(E))]",
        "setproduct(unseen(list(bool)), each(E))[0] != null ? [setproduct([1], each(E))[0][1]] : []",
        "tolist(setsubtract(setunion(each(E), []), unseen(any)))",
        "nonsensitive(reverse(sensitive(each(E))))",
        "unseen(bool) ? each(E) : []",
        "true ? each(E) : []",
        "convert(each(E), list(any))",
    ];
    for sequence in sequences {
        let source = format!("({sequence})[0].port").replace('E', "{port = unseen(number), other = unseen(any)}");
        assert_eq!(describe(&evaluate(&source)).trim_start_matches('~'), "unseen : number", "{sequence}");
    }
}

#[test]
fn kinds_are_kept_where_they_are_certain() {
    let cases = [
        ("toset(unseen(any))", Kind::Set),
        ("keys(unseen(any))", Kind::Sequence),
        ("flatten(unseen(any))", Kind::Sequence),
        ("merge(unseen(any), {})", Kind::Mapping),
        ("unseen(bool) ? each(1) : []", Kind::Sequence),
        ("setproduct(unseen(any), toset([1]))", Kind::Set),
        ("setproduct(unseen(any), [1])", Kind::Any),
    ];
    for (source, kind) in cases {
        let value = evaluate(source).unwrap();
        assert_eq!((value.kind(), value.is_loose()), (kind, false), "{source}");
    }
}

#[test]
fn only_the_kind_of_a_shape_can_fail() {
    check(
        r#"
        keys(each(1)) => error
        tomap(each(1)) => error
        convert(each({a = 1}), list(string)) => unseen : list(string)
        "#,
    );
}

#[test]
fn a_resource_is_a_mapping() {
    check(
        r#"
        length(flatten([instance({}), [instance({})]])) => 2 : number
        lookup(instance({id = pending(string)}), "id", "") => ? : string
        merge(instance({name = "a"}), {port = 1}).name => "a" : string
        convert(instance({name = 1}), object({name = string, arn = string})) => {"arn" = unseen, "name" = "1"} : {arn = string, name = string}
        assign(instance({name = null}), object({name = optional(string, "x")})) => {"name" = "x"} : {name = string}
        tolist(instance({})) => error
        "#,
    );
}
