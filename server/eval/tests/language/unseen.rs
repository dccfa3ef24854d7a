//! What tfeach keeps of values that it cannot see. Terraform has no such values, so these are not recorded.

use tfeach_values::Kind;

use crate::console::{self, Console};
use crate::printed::describe;

fn check(table: &str) {
    console::check(&open(), table);
}

fn open() -> Console {
    Console::new("").open()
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
fn a_step_that_may_fail_leaves_what_follows_in_doubt() {
    check(
        r#"
        can(unseen(any) && false) => unseen : bool
        try(unseen(string)[*].a, "a") => unseen : any
        try(try({for k in ["a"] : k => 1 if unseen(bool)}.b, [][0]), 2) => unseen : number
        true ? 1 : ["a"][unseen(number)] => ~1 : number
        true ? 1 : [2][unseen(number)] => 1 : number
        try(true ? [] : ["a"][unseen(number)], 1) == 1 => unseen : bool
        "#,
    );
}

#[test]
fn elements_keep_their_shape() {
    let sequences = [
        "flatten([[for _ in var.unset : [for _ in var.unset : E]]])",
        "flatten([[E], [for _ in var.unset : E]])",
        "concat([for _ in var.unset : E], [], [E])",
        "tolist(toset([for _ in var.unset : E]))",
        "distinct([for _ in var.unset : E])",
        "reverse(slice([for _ in var.unset : E], 0, 1))",
        "coalescelist([for _ in var.unset : E], [E])",
        "coalesce([for _ in var.unset : E], [])",
        "chunklist([for _ in var.unset : E], 2)[0]",
        "values(zipmap(unseen(any), [for _ in var.unset : E]))",
        "values(merge(zipmap(unseen(any), [for _ in var.unset : E]), {k = E}))",
        "[lookup(zipmap(unseen(any), [for _ in var.unset : E]), \"k\", null)]",
        "[element([for _ in var.unset : E], 3), one([for _ in var.unset : E])]",
        "setproduct(unseen(list(bool)), [for _ in var.unset : E])[0] != null ? [setproduct([1], [for _ in var.unset : E])[0][1]] : []",
        "tolist(setsubtract(setunion([for _ in var.unset : E], []), unseen(any)))",
        "nonsensitive(reverse(sensitive([for _ in var.unset : E])))",
        "unseen(bool) ? [for _ in var.unset : E] : []",
        "true ? [for _ in var.unset : E] : []",
        "convert([for _ in var.unset : E], list(any))",
    ];
    for sequence in sequences {
        let source = format!("({sequence})[0].port").replace('E', "{port = unseen(number), other = unseen(any)}");
        assert_eq!(describe(&open().evaluate(&source)).trim_start_matches('~'), "unseen : number", "{sequence}");
    }
}

#[test]
fn kinds_are_kept_where_they_are_certain() {
    let cases = [
        ("toset(unseen(any))", Kind::Set),
        ("keys(unseen(any))", Kind::Sequence),
        ("flatten(unseen(any))", Kind::Sequence),
        ("merge(unseen(any), {})", Kind::Mapping),
        ("unseen(bool) ? [for _ in var.unset : 1] : []", Kind::Sequence),
        ("setproduct(unseen(any), toset([1]))", Kind::Set),
        ("setproduct(unseen(any), [1])", Kind::Any),
    ];
    for (source, kind) in cases {
        let value = open().evaluate(source).unwrap();
        assert_eq!((value.kind(), value.is_loose()), (kind, false), "{source}");
    }
}

#[test]
fn only_the_kind_of_a_shape_can_fail() {
    check(
        r#"
        keys([for _ in var.unset : 1]) => error
        tomap([for _ in var.unset : 1]) => error
        convert([for _ in var.unset : {a = 1}], list(string)) => unseen : list(string)
        "#,
    );
}

/// Terraform knows the type of each `output` here, and so its length or its keys.
#[test]
fn a_pending_value_of_an_unseen_type_may_be_partly_known() {
    let resource = |name, input| format!("resource \"terraform_data\" \"{name}\" {{\ninput = {input}\n}}\n");
    let console = Console::new(&(resource("pair", "[var.unset, 1]") + &resource("named", "{a = [var.unset]}")));
    let forms = [
        "PAIR",
        "PAIR[*]",
        "NAMED[*]",
        "NAMED.a",
        "NAMED[\"a\"]",
        "true ? PAIR : PAIR",
        "true ? PAIR : null",
        "pending(bool) ? PAIR : PAIR",
        "[for it in [PAIR] : it][0]",
        "\"${PAIR}\"",
        "keys(NAMED)",
        "values(NAMED)",
        "merge(NAMED, {})",
        "concat(PAIR, [1])",
        "reverse(PAIR)",
        "lookup({a = PAIR}, \"a\")",
        "element([PAIR], 0)",
        "nonsensitive(sensitive(PAIR))",
    ];
    let is_called_pending = |form: &&str| {
        let source = form.replace("PAIR", "terraform_data.pair.output").replace("NAMED", "terraform_data.named.output");
        let length = console.evaluate(&format!("length({source}) + 1")).unwrap();
        length.is_pending() && !length.is_loose()
    };
    assert_eq!(forms.into_iter().filter(is_called_pending).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_resource_is_a_mapping() {
    console::check(
        &Console::new("resource \"acme_host\" \"a\" {\nname = \"a\"\nsize = 1\n}\n"),
        r#"
        length(flatten([acme_host.a, [acme_host.a]])) => 2 : number
        lookup(terraform_data.text, "id", "") => ? : string
        merge(acme_host.a, {port = 1}).name => "a" : string
        convert(acme_host.a, object({size = string, arn = string})) => {"arn" = unseen, "size" = "1"} : {arn = string, size = string}
        tolist(acme_host.a) => error
        "#,
    );
}
