//! Variations on code that plans and does not do what it says, each beside the harmless idiom that looks like it.

use tfeach_fixtures::{Project, assert_found};

/// `var.v` has this type and no value.
fn output_of(ty: &str, value: &str) -> String {
    format!("output \"o\" {{\n  value = {value}\n}}\nvariable \"v\" {{\n  type = {ty}\n}}\n")
}

#[track_caller]
fn assert_rule(ty: &str, value: &str, rule: Option<&str>) {
    assert_found(&output_of(ty, value), rule.map(|rule| format!("{rule} main.tf:2")).as_deref().as_slice());
}

/// Whether such code is a mistake depends on what the author means, so it earns a hint at most.
#[track_caller]
fn assert_no_warning(ty: &str, value: &str) {
    let project = Project::new(&output_of(ty, value));
    assert!(project.problems().is_empty(), "{value}\n{}", project.describe(&project.problems()));
}

#[test]
fn comparisons_of_different_types() {
    let rule = Some("comparison-of-different-types");
    assert_rule("string", "var.v != true", rule);
    assert_rule("map(string)", "[for k, _ in var.v : k if 80 == k]", rule);
    assert_rule("bool", "var.v == \"true\"", rule);
    assert_rule("list(string)", "var.v == [\"a\"]", rule);
    assert_rule("string", "var.v == true || var.v == \"true\"", None);
    assert_rule("any", "var.v == true", None);
    assert_rule("any", "[for size in [1, \"auto\"] : size == \"auto\"]", None);
}

#[test]
fn searches_of_different_types() {
    let rule = Some("search-of-different-type");
    assert_rule("list(number)", "contains(var.v, \"443\")", rule);
    assert_rule("string", "contains([80, 443], var.v)", rule);
    assert_rule("any", "index([80, 443], \"443\")", rule);
    assert_rule("string", "contains([true, \"true\"], var.v)", None);
}

#[test]
fn an_empty_literal_counts_only_where_the_branches_differ() {
    let rule = Some("comparison-with-empty-literal");
    assert_rule("list(string)", "var.v == [] ? [\"default\"] : var.v", rule);
    assert_rule("map(string)", "var.v != null && var.v != {} ? [var.v] : []", rule);
    assert_rule("list(string)", "var.v != [] ? var.v : []", None);
    assert_rule("map(string)", "var.v == {} ? {} : { for k, v in var.v : v => k }", None);
    assert_rule("any", "var.v != {} ? 1 : 0", None);
}

#[test]
fn a_fallback_counts_only_if_something_is_misspelt_or_lost() {
    let (ty, rule) =
        ("object({ cidrs = list(string), rules = list(object({ port = number })) })", Some("always-falls-back"));
    assert_rule(ty, "lookup(var.v, \"cidr\", [])", rule);
    assert_rule(ty, "try(var.v.rules.port, 0)", rule);
    assert_rule(ty, "try(var.v.cidr, var.v.cidrs)", None);
    assert_rule(ty, "try(var.v.legacy, 0)", None);
}

const CHILD: &str = "--- m/main.tf\nvariable \"v\" {\n  type = map(object({ size = optional(number) }))\n}\n";

#[test]
fn attributes_that_a_modules_type_drops() {
    let call =
        |value: &str| format!("module \"m\" {{\n  source = \"./m\"\n  v = {value}\n}}\nvariable \"xs\" {{}}\n{CHILD}");
    assert_found(&call("{ for x in var.xs : x => { szie = 1 } }"), &["misspelt-optional-attribute main.tf:3"]);
    assert_found(&call("{ a = { size = 1, sizes = 2, zone = 3 } }"), &[]);
    let read = "output \"o\" {\n  value = [for it in var.v : lookup(it, \"zone\", 0)]\n}\n";
    assert_found(&(call("{ a = { zone = 3 } }") + read), &["attribute-dropped-by-type m/main.tf:5"]);
    assert_found(&(call("{ a = { size = 3 } }") + read), &[]);
    let data = call("yamldecode(file(\"a.yaml\"))") + "--- a.yaml\na:\n  szie: 1\n";
    assert_found(&data, &["misspelt-optional-attribute a.yaml:2"]);
}

#[test]
fn repeated_keys_count_only_if_a_value_is_lost() {
    assert_rule("string", "{ (var.v) = 1, (var.v) = 2 }", Some("repeated-key"));
    assert_rule("any", "{ a = 1, \"a\" = 1 }", None);
    let json = |text: &str, expected| {
        assert_found(&format!("locals {{\n  a = jsondecode(file(\"a.json\"))\n}}\n--- a.json\n{text}"), expected)
    };
    json("{ \"a\": 1,\n\"a\": 2 }", &["repeated-key a.json:2"]);
    json("{ \"a\": 1, \"a\": 1, \"//\": \"x\", \"//\": \"y\" }", &[]);
}

#[test]
fn a_secret_key_is_not_named() {
    let project =
        Project::new("variable \"v\" {\n  sensitive = true\n}\n--- terraform.tfvars\nv = { hush = 1, hush = 2 }\n");
    let text = project.describe(&project.findings());
    assert!(text.contains("repeated-key") && !text.contains("hush"), "{text}");
}

#[test]
fn merge_may_lay_maps_over_one_another() {
    assert_rule("any", "merge([for n in [1, 2] : { (\"k\") = n }]...)", Some("merge-loses-entries"));
    assert_rule("any", "merge([for layer in [{ a = 1 }, { a = 2 }] : { for k, v in layer : k => v }]...)", None);
    assert_rule("any", "merge([{ a = 1 }, { a = 2 }]...)", None);
}

#[test]
fn element_may_spread_over_zones() {
    let paired =
        |name: &str| format!("[for {name} in [[1, 2]] : [for i, _ in [\"a\", \"b\", \"c\"] : element({name}, i)]]");
    assert_rule("any", &paired("ports"), Some("element-wraps-around"));
    assert_no_warning("any", &paired("ports"));
    assert_no_warning("any", &paired("zones"));
}

#[test]
fn numbered_keys_count_only_where_order_matters() {
    assert_rule("any", "[for k, v in { stage2 = 1, stage10 = 2 } : v]", Some("numbered-keys-out-of-order"));
    assert_rule("any", "{ for k, v in { stage2 = 1, stage10 = 2 } : v => k }", None);
    assert_no_warning("any", "[for k, v in { stage2 = 1, stage10 = 2 } : v]");
}

#[test]
fn count_earns_a_hint_only_if_the_elements_have_names() {
    let counted = |element: &str| {
        format!(
            "resource \"terraform_data\" \"a\" {{\n  count = length(var.v)\n  input = var.v[count.index]\n}}\nvariable \"v\" {{\n  type = list({element})\n}}\n"
        )
    };
    assert_found(&counted("object({ name = string })"), &["count-over-named-list main.tf:2"]);
    assert_found(&counted("map(string)"), &[]);
}

#[test]
fn a_declared_collection_never_equals_a_single_value() {
    assert_rule("list(string)", "var.v == \"prod\"", Some("comparison-of-different-types"));
    assert_rule("list(object({ name = string }))", "contains(var.v, \"a\")", Some("search-of-different-type"));
    assert_rule("list(string)", "contains([\"a\", \"b\"], var.v)", Some("search-of-different-type"));
    assert_rule("list(string)", "var.v != null && var.v != \"\"", None);
    assert_rule("any", "[for zones in [\"all\", [\"a\"]] : zones == \"all\"]", None);
}

#[test]
fn a_bare_word_in_yaml_never_equals_its_text() {
    let fixture = |written: &str| {
        format!(
            "output \"o\" {{\n  value = yamldecode(file(\"d.yaml\")).paged == \"yes\"\n}}\n--- d.yaml\npaged: {written}\n"
        )
    };
    assert_found(&fixture("yes"), &["comparison-of-different-types main.tf:2"]);
    assert_found(&fixture("\"yes\""), &[]);
}

#[test]
fn zipmap_and_positions_lose_entries_too() {
    assert_rule("any", "zipmap([\"a\", \"a\"], [1, 2])", Some("repeated-key"));
    assert_rule("any", "zipmap([\"a\", \"a\"], [1, 1])", None);
    let rule = Some("merge-loses-entries");
    assert_rule("any", "merge([for team in [\"a\", \"b\"] : zipmap([\"bo\"], [team])]...)", rule);
    assert_rule("any", "merge({ for i, n in [\"a\"] : i => [n] }, { for i, n in [\"b\"] : i => [n] })", rule);
    assert_rule("any", "merge({ for k, n in { a = 1 } : k => [n] }, { for k, n in { a = 2 } : k => [n] })", None);
}

#[test]
fn a_position_among_numbered_keys() {
    let nodes = "values({ for i in range(12) : \"node-${i}\" => i })";
    assert_rule("any", &format!("{nodes}[2]"), Some("numbered-keys-out-of-order"));
    assert_rule("any", &format!("{nodes}[0]"), None);
}

#[test]
fn a_fallback_that_hides_a_key_of_the_wrong_sort() {
    let rule = Some("always-falls-back");
    assert_rule("set(string)", "try(var.v[0], null)", rule);
    assert_rule("object({ a = string })", "try(var.v[0].a, null)", rule);
    assert_rule("object({ a = string })", "try(var.v[0].a, var.v.a)", None);
    assert_rule("any", "try(var.v[0], null)", None);
    let reading = |repeat: &str, key: &str| {
        format!(
            "output \"o\" {{\n  value = try(terraform_data.a[{key}].id, null)\n}}\nresource \"terraform_data\" \"a\" {{\n  {repeat}\n}}\n"
        )
    };
    assert_found(&reading("for_each = { a = 1 }", "0"), &["always-falls-back main.tf:2"]);
    assert_found(&reading("count = 1", "\"a\""), &["always-falls-back main.tf:2"]);
    assert_found(&reading("for_each = { 1 = 1 }", "0"), &[]);
    assert_found(&reading("for_each = {}", "0"), &[]);
}

#[test]
fn a_fallback_that_hides_a_duplicate_key() {
    let keyed = "{ for it in [1, 2] : \"a\" => it }";
    assert_rule("any", &format!("try({keyed}, {{}})"), Some("duplicate-key"));
    assert_rule("any", &format!("can({keyed})"), None);
    assert_rule("any", &format!("try({keyed}, {{ for it in [1, 2] : \"a\" => it... }})"), None);
}

#[test]
fn a_search_with_brackets_too_many() {
    assert_rule("list(string)", "contains([var.v], \"a\")", Some("search-of-different-type"));
    assert_rule("list(string)", "contains(var.v, [\"a\"])", Some("search-of-different-type"));
    assert_rule("list(list(string))", "contains(var.v, [\"a\"])", None);
}

#[test]
fn a_loop_variable_as_a_bare_key() {
    assert_rule("any", "merge([for name in [\"a\", \"b\"] : { name = upper(name) }]...)", Some("merge-loses-entries"));
}

#[test]
fn idioms_that_do_what_they_say() {
    for value in [
        "[for it in [1, \"2\"] : it == tostring(it)]",
        "merge([for tags in [{ A = 1 }, { a = 2 }] : { for k, it in tags : lower(k) => it }]...)",
        "keys(merge([for team in [\"a\", \"b\"] : { for user in [\"c\"] : user => team }]...))",
        "merge([for layer in [\"defaults\", \"prod\"] : { for name in [\"c\"] : name => layer }]...)",
        "zipmap(concat(keys({ a = 1 }), keys({ a = 2 })), [1, 2])",
        "\"provider \\\"aws\\\" { region = \\\"$${var.v}\\\" }\"",
        "[for host in [\"a\"] : { command = \"ping $${host}\", environment = { host = host } }]",
        "values({ 80 = \"a\", 443 = \"b\", 8080 = \"c\" })[1]",
    ] {
        assert_no_warning("string", value);
    }
    let replaced = "output \"o\" {\n  value = replace(templatefile(\"a.txt\", { name = 1 }), \"{{name}}\", \"b\")\n}\n";
    assert_found(&format!("{replaced}--- a.txt\n{{{{name}}}}\n"), &[]);
}

#[test]
fn a_name_with_a_use_of_its_own_is_no_slip_for_an_optional_attribute() {
    let child = "--- m/main.tf\nvariable \"o\" {\n  type = object({ tag = optional(string) })\n}\n";
    let main = "locals {\n  o = { tags = 1 }\n}\nmodule \"m\" {\n  source = \"./m\"\n  o = local.o\n}\n";
    assert_found(&format!("{main}{child}"), &["misspelt-optional-attribute main.tf:2"]);
    assert_found(&format!("{main}output \"a\" {{\n  value = local.o.tags\n}}\n{child}"), &[]);
    assert_found(&format!("{main}variable \"a\" {{\n  type = object({{ tags = number }})\n}}\n{child}"), &[]);
}

#[test]
fn an_attribute_one_level_too_high() {
    let variable = "variable \"v\" {\n  type = object({ disk = optional(object({ size = optional(number) })) })\n}\n";
    assert_found(
        &format!("{variable}--- terraform.tfvars\nv = {{ size = 1 }}\n"),
        &["misspelt-optional-attribute terraform.tfvars:1"],
    );
    assert_found(&format!("{variable}--- terraform.tfvars\nv = {{ disk = {{ size = 1 }} }}\n"), &[]);
}

#[test]
fn a_glob_in_another_dialect() {
    for pattern in ["a/*.{yaml, json}", "**.json", "a/.*.json"] {
        let main = format!("output \"o\" {{\n  value = fileset(path.module, \"{pattern}\")\n}}\n--- a/b.json\n{{}}\n");
        assert_found(&main, &["fileset-narrowly-misses main.tf:2"]);
    }
}

#[test]
fn deliberate_code_that_looks_like_a_mistake() {
    for value in [
        r#"contains(["22"], 22) || contains(["22"], "22")"#,
        r#"var.v == [] || alltrue([for port in var.v : port > 0])"#,
        r#"[for i, it in [1, 2, 3] : { zone = element(["a", "b"], i) }]"#,
        r#"[for i, it in [1, 2, 3] : element(["eu-west-1a", "us-central1-b"], i)]"#,
        r#"[for i, it in [1, 2, 3] : element(["0.0.0.0/0"], i)]"#,
        r#"[for i, it in [1, 2, 3] : cidrhost(element(["10.0.0.0/24", "10.0.1.0/24"], i), 10 + i)]"#,
        r#"[for k, it in { step1 = 1, step2 = 2, step10 = 3 } : tonumber(substr(k, 4, -1))]"#,
        r#"[for task_sizes in [{ cpu512 = 1, cpu1024 = 2 }] : values(task_sizes)]"#,
    ] {
        assert_no_warning("list(number)", value);
    }
}

#[test]
fn a_spreadsheets_true_is_no_bool_either() {
    assert_rule("any", "csvdecode(\"on\\nTRUE\")[0].on == true", Some("comparison-of-different-types"));
}

#[test]
fn a_folder_may_be_empty_but_for_what_is_set_aside() {
    let fixture = |file: &str| {
        format!("output \"o\" {{\n  value = fileset(\"${{path.module}}/r\", \"*.yaml\")\n}}\n--- r/{file}\n")
    };
    assert_found(&fixture("web/a.yaml"), &["fileset-narrowly-misses main.tf:2"]);
    assert!(Project::new(&fixture("archive/a.yaml")).problems().is_empty());
    assert!(Project::new(&fixture("_any/a.yaml")).problems().is_empty());
}
