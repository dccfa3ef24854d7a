//! Rules about values.

use tfeach_check::Severity::{Error, Warning};

use super::{block, clean, only, output, resource};

#[test]
fn what_for_each_is_given_decides_the_repair() {
    for (value, rule, words) in [
        (r#"["a", "b", "a"]"#, "for-each-list", r#"holds "a" more than once"#),
        ("[]", "for-each-list", "write `{}`"),
        (r#"[{ name = "a" }]"#, "for-each-without-keys", "item.name => item"),
        (r#"setproduct(["a"], ["b"])"#, "for-each-without-keys", "a list of lists"),
        ("toset([1, 2])", "for-each-non-strings", "a set of numbers"),
        ("true ? [1] : []", "for-each-non-strings", "count = CONDITION ? 1 : 0"),
        (r#"toset(["a", null])"#, "for-each-null-element", "compact()"),
        ("null", "null-collection", "is null"),
        ("3", "not-a-collection", "a number: 3"),
        ("toset([uuid()])", "pending-for-each", "`uuid()`"),
    ] {
        only(&resource("a", &format!("for_each = {value}; input = each.value")), rule, Error, value).says(words);
    }
}

#[test]
fn a_bad_count_shows_its_value() {
    for (value, words) in
        [("3 / 2", "1.5"), ("-1", "-1"), ("true", "? 1 : 0"), ("[1]", "length("), ("null", "coalesce(")]
    {
        only(&resource("a", &format!("count = {value}")), "invalid-count", Error, value).says(words);
    }
    clean(&resource("a", r#"count = "2""#));
}

#[test]
fn a_declared_list_is_wrong_whatever_it_holds() {
    let fixture = block("variable \"names\"", "type = list(string)") + &resource("a", "for_each = var.names");
    only(&fixture, "for-each-list", Error, "var.names").says("`toset(var.names)`").points_at(&["list(string)"]);
}

#[test]
fn a_duplicate_key_points_at_both_entries_in_the_data() {
    let fixture = output(r#"{ for row in jsondecode(file("rows.json")) : row.name => row }"#)
        + "--- rows.json\n[{\"name\": \"a\", \"zone\": 1},\n {\"name\": \"a\", \"zone\": 2}]\n";
    only(&fixture, "duplicate-key", Error, "row.name")
        .says(r#"differ in "zone""#)
        .points_at(&[r#"{"name": "a", "zone": 1}"#, r#"{"name": "a", "zone": 2}"#]);
}

#[test]
fn composite_keys_collide_only_if_their_parts_differ() {
    let keyed = |rows: &str| output(&format!(r#"{{ for row in {rows} : join("-", row) => row }}"#));
    let key = r#"join("-", row)"#;
    only(&keyed(r#"[["a-b", "c"], ["a", "b-c"]]"#), "colliding-keys", Error, key)
        .says(r#""a-b" + "c" and "a" + "b-c""#);
    only(&keyed(r#"[["a", "b"], ["a", "b"]]"#), "duplicate-key", Error, key).says("distinct()");
}

#[test]
fn the_chain_of_a_pending_key_leads_through_modules_to_its_source() {
    let fixture = [
        block("module \"net\"", r#"source = "./net""#),
        block("locals", "ids = [module.net.id]"),
        block("module \"app\"", r#"source = "./app"; subnets = local.ids"#),
        "--- net/main.tf\n".into(),
        resource("subnet", ""),
        block("output \"id\"", "value = terraform_data.subnet.id"),
        "--- app/main.tf\nvariable \"subnets\" {}\n".into(),
        resource("node", "for_each = toset(var.subnets)"),
    ];
    only(&fixture.concat(), "pending-for-each", Warning, "toset(var.subnets)")
        .says("`terraform_data.subnet.id` is known only after apply")
        .points_at(&[
            "local.ids",
            "[module.net.id]",
            "terraform_data.subnet.id",
            r#"resource "terraform_data" "subnet""#,
        ]);
}

#[test]
fn a_null_is_traced_to_its_optional_attribute() {
    let fixture =
        block("variable \"sites\"", "type = map(object({ aliases = optional(list(string)), port = number }))")
            + &output("[for site in var.sites : [for alias in try(site.aliases, []) : alias]]")
            + "--- terraform.tfvars\nsites = { shop = { port = 80 } }\n";
    only(&fixture, "null-collection", Error, "try(site.aliases, [])")
        .says("null is not one")
        .says("`aliases` is `optional()` with no default")
        .points_at(&["aliases", "{ port = 80 }"]);
}

#[test]
fn the_shorter_of_two_parallel_lists_is_named() {
    let lists = block("locals", r#"hosts = ["a", "b", "c"]; ports = [80, 81]"#);
    for value in
        ["[for at, host in local.hosts : local.ports[at]]", "[for at in range(length(local.hosts)) : local.ports[at]]"]
    {
        only(&(lists.clone() + &output(value)), "parallel-lists", Error, "local.ports[at]")
            .says("`local.ports` has 2 elements, but is paired with `local.hosts`, which has 3")
            .points_at(&["[80, 81]", r#""c""#]);
    }
    only(&(lists + &output("[for at in [0, 7] : local.ports[at]]")), "index-out-of-range", Error, "at").says("index 7");
}

#[test]
fn a_missing_attribute_says_where_it_may_be() {
    let each = |elements: &str| resource("a", &format!("for_each = {elements}; input = each.value.port"));
    only(&each("{ a = { prot = 1 } }"), "missing-attribute", Error, "port").says(r#"It has "prot""#);
    only(&each("{ a = { port = 1 }, b = {} }"), "missing-attribute", Error, "port").points_at(&["{}", "{ port = 1 }"]);
    only(&each("{ a = { web = { port = 1 } } }"), "missing-attribute", Error, "port")
        .says(r#"one level down, in "web""#);
}

#[test]
fn one_object_given_to_a_loop_is_one_finding_however_many_reads_fail() {
    let object = r#"{ host = "a", port = 80 }"#;
    let fixture = resource("a", &format!("for_each = {object}; input = [each.value.host, each.value.port]"));
    only(&fixture, "iterated-single-object", Error, object).points_at(&["each.value.host"]);
}

#[test]
fn a_placeholder_is_found_while_the_switch_is_unseen() {
    let part = block("dynamic \"part\"", "for_each = var.on ? [1] : []; content { content = part.value.text }");
    let fixture = "variable \"on\" {}\n".to_string() + &block("data \"cloudinit_config\" \"a\"", &part);
    only(&fixture, "placeholder-element", Warning, "1").says("placeholder 1").points_at(&["part.value.text"]);
}

#[test]
fn functions_given_the_wrong_collection_say_how_to_convert_it() {
    let locals = block("locals", r#"map = { a = [1] }; set = toset(["a"]); maps = [{ a = 1 }]; deep = [[{ a = 1 }]]"#);
    for (call, rule, argument, words) in [
        ("flatten(local.map)", "wrong-collection", "local.map", "`values(local.map)`"),
        ("concat(local.set, [])", "wrong-collection", "local.set", "`tolist(local.set)`"),
        ("merge(local.maps)", "merge-of-list", "local.maps", "`merge(local.maps...)`"),
        ("merge(local.deep...)", "merge-of-list", "local.deep", "`merge(flatten(local.deep)...)`"),
    ] {
        only(&(locals.clone() + &output(call)), rule, Error, argument).says(words);
    }
}

#[test]
fn merging_an_unseen_list_is_a_warning() {
    let merging = |value: &str| "variable \"all\" {}\n".to_string() + &output(value);
    let list = "[for it in var.all : it.tags]";
    only(&merging(&format!("merge({list})")), "merge-of-list", Warning, list).says("only while the list is empty");
    clean(&merging(&format!("merge({list}...)")));
    clean(&merging("merge({}, try(var.all.tags, []))"));
}

#[test]
fn no_message_shows_a_secret_value_or_key() {
    let secrets = block(
        "locals",
        r#"map = sensitive({ hunter2 = { hunter2 = 1 } }); text = sensitive("hunter2"); list = sensitive(["hunter2", "hunter2"])"#,
    );
    for (body, rule, place) in [
        ("for_each = local.map", "sensitive-for-each", "local.map"),
        ("for_each = local.list", "for-each-list", "local.list"),
        ("for_each = local.text", "not-a-collection", "local.text"),
        ("count = local.text", "invalid-count", "local.text"),
        ("input = local.map.hunter", "missing-attribute", "hunter"),
        (r#"input = local.map["x"]"#, "missing-key", r#""x""#),
        ("input = local.map[0]", "wrong-access", "0"),
        ("input = { a = 1 }[local.text]", "missing-key", "local.text"),
        ("input = [for it in local.map : it.other]", "missing-attribute", "other"),
        ("input = [for key, it in local.map : { a = 1 }[key]]", "mismatched-keys", "key"),
        ("input = { for it in local.list : it => 1 }", "duplicate-key", "it"),
        ("input = { for it in local.map : it => 1 }", "non-string-key", "it"),
        ("input = one(local.list)", "evaluation-failure", "one(local.list)"),
    ] {
        only(&(secrets.clone() + &resource("a", body)), rule, Error, place).hides("hunter2");
    }
}
