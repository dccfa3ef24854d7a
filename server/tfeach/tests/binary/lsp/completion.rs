use serde_json::{Value, json};

use super::marker::{Cursor, at_cursor, with_editor};

const TYPES: (&str, &str) = (
    "variables.tf",
    r#"variable "sites" {
  type = map(object({ size = string, rules = list(object({ name = string, port = number, tls = optional(bool, true) })) }))
}
variable "hosts" {
  type    = list(object({ name = string, zone = string }))
  default = []
}
"#,
);
const SNIPPET: u64 = 15;
const FUNCTION: u64 = 3;
const KEYWORD: u64 = 14;

fn items(cursor: &mut Cursor, are_snippets: bool) -> Vec<Value> {
    let mut items = cursor.list("completion", json!({}));
    items.retain(|item| (item["kind"] == SNIPPET) == are_snippets);
    // What any expression may start with is tested in `everyday_completion`.
    items.retain(|item| item["kind"] != FUNCTION && item["kind"] != KEYWORD);
    items.retain(|item| are_snippets || !item["label"].as_str().unwrap().contains('.'));
    items.sort_by_key(|item| item["sortText"].to_string());
    items
}

fn in_sites(body: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n  for_each = var.sites\n  {body}\n}}\n")
}

/// Snippets are left out.
#[track_caller]
fn assert_offers(files: &[(&str, &str)], expected: &[&str]) {
    at_cursor(files, |cursor| {
        let labels: Vec<Value> = items(cursor, false).iter().map(|item| item["label"].clone()).collect();
        assert_eq!(labels, expected, "{files:#?}");
    });
}

#[track_caller]
fn assert_described(files: &[(&str, &str)], expected: Value) {
    at_cursor(files, |cursor| {
        let describe = |item: &Value| json!([item["label"], item["detail"], item["documentation"]]);
        assert_eq!(items(cursor, false).iter().map(describe).collect::<Value>(), expected, "{files:#?}");
    });
}

#[track_caller]
pub fn assert_writes(files: &[(&str, &str)], label: &str, expected: &str) {
    at_cursor(files, |cursor| {
        let items = cursor.list("completion", json!({}));
        let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{files:#?} {items:#?}"));
        let text = cursor.edited(json!([item["textEdit"]]));
        assert!(text.contains(expected), "{text}");
    });
}

#[test]
fn each_value_has_its_attributes_in_half_typed_code() {
    for typed in [
        "input = each.value.‸",
        "input = /* 😀é */ each.value.si‸",
        "input = \"😀-${each.value.‸",
        "input = upper(each.value.‸",
        "input = [\n    each.value.‸\n    each.key,\n  ]",
        "input = try(1, each.value.‸)",
        "input = false ? each.value.‸ : 1",
        "input = <<-E\n    😀 ${each.value.‸}\n  E",
    ] {
        assert_offers(&[TYPES, ("main.tf", &in_sites(typed))], &["rules", "size"]);
    }
    let unclosed = "resource \"a\" \"b\" {\n  for_each = var.sites\n  x = each.value.‸";
    assert_offers(&[TYPES, ("main.tf", unclosed)], &["rules", "size"]);
}

#[test]
fn iterators_and_loop_variables_have_theirs_at_any_depth() {
    for typed in [
        "dynamic \"rule\" {\n for_each = each.value.rules\n content {\n x = rule.value.‸\n }\n }",
        "dynamic \"rule\" {\n for_each = each.value.rules\n iterator = it\n labels = [it.value.‸]\n content {}\n }",
        "input = [for s in var.sites : [for r in s.rules : r.‸",
        "input = \"%{ for r in each.value.rules }${r.‸}\"",
        "input = each.value.rules[*].‸",
        "input = each.value.rules[0].‸",
    ] {
        assert_offers(&[TYPES, ("main.tf", &in_sites(typed))], &["name", "port", "tls"]);
    }
}

#[test]
fn shapes_pass_through_functions_locals_and_modules() {
    let child = "variable \"x\" {\n  type = list(string)\n}\noutput \"all\" {\n  value = { for x in var.x : x => { name = x, zone = 1 } }\n}\n";
    for collection in [
        "{ for it in flatten([for s in var.sites : [for r in s.rules : { name = r.name, zone = s.size }]]) : it.name => it }",
        "merge([for k, s in var.sites : { for h in var.hosts : k => h }]...)",
        "{ for h in var.hosts : h.name => merge({ zone = 1 }, { name = h.name }) }",
        "{ for p in setproduct(var.hosts, [1, 2]) : p[0].name => p[0] }",
        "try({ for h in var.hosts : h.name => h }, {})",
        "false ? { a = { name = 1, zone = 2 } } : {}",
        "{ for k, v in { a = { name = 1, zone = 2 } } : k => v if false }",
        "merge(yamldecode(data.a.b.text), { for h in var.hosts : h.name => h })",
        "try(data.a.b.hosts, { for h in var.hosts : h.name => h })",
        "data.a.b.flag ? data.a.b.hosts : { for h in var.hosts : h.name => h }",
        "module.child.all",
    ] {
        let main = format!(
            "locals {{\n  all = {collection}\n}}\nmodule \"child\" {{\n  source = \"./child\"\n  x = keys(var.sites)\n}}\n{}",
            in_sites("input = each.value.‸").replace("var.sites", "local.all")
        );
        assert_offers(&[TYPES, ("main.tf", &main), ("child/main.tf", child)], &["name", "zone"]);
    }
}

#[test]
fn data_of_every_environment_gives_types_and_values() {
    let main = format!("variable \"sites\" {{}}\n{}", in_sites("input = each.value.‸"));
    let dev = ("dev.tfvars", "sites = { a = { size = \"s\" } }\n");
    let prod = ("prod.tfvars", "sites = { a = { size = \"l\", spares = 2 } }\n");
    assert_described(
        &[("main.tf", &main), dev, prod],
        json!([["size", "string", "\"s\", \"l\""], ["spares", "number", "2"]]),
    );
}

#[test]
fn the_one_environment_among_many_that_has_the_data_is_found() {
    let main = format!(
        "variable \"sites\" {{\n  default = {{}}\n}}\nvariable \"n\" {{}}\n{}",
        in_sites("input = each.value.‸")
    );
    let names: Vec<String> = (0..60).map(|number| format!("envs/{number}.tfvars")).collect();
    let mut files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "n = 1\n")).collect();
    files.extend([("main.tf", &*main), ("envs/last.tfvars", "sites = { a = { size = 1 } }\n")]);
    assert_offers(&files, &["size"]);
}

#[test]
fn secrets_give_no_values_and_no_keys() {
    let main = "variable \"login\" {\n  type = object({ user = string, tokens = map(string) })\n  sensitive = true\n  \
                default = { user = \"root\", tokens = { hidden = \"t\" } }\n}\nlocals {\n  x = ";
    let typed = |code: &str| format!("{main}{code}\n}}\n");
    assert_described(
        &[("main.tf", &typed("var.login.‸"))],
        json!([["tokens", "map(string)", null], ["user", "string", null]]),
    );
    assert_described(&[("main.tf", &typed("{ a = var.login.user }.‸"))], json!([["a", "string", null]]));
    for code in ["var.login.tokens[\"‸\"]", "var.login.tokens.‸", "[for v in sensitive([{ hidden = 1 }]) : v.‸]"]
    {
        assert_offers(&[("main.tf", &typed(code))], &[]);
    }
}

#[test]
fn a_literal_that_becomes_a_secret_is_not_shown() {
    let main = "locals {\n  x = local.db.‸\n  db = { port = 1, word = \"w\" }\n}\n\
                output \"o\" {\n  value = local.db.word\n  sensitive = true\n}\n";
    assert_described(&[("main.tf", main)], json!([["port", "number", "1"], ["word", "string", null]]));
}

#[test]
fn names_in_scope_and_their_own_attributes() {
    let dynamic =
        |code: &str| in_sites(&format!("dynamic \"rule\" {{\n for_each = [1]\n content {{\n x = {code}\n }}\n }}"));
    for (code, expected) in [
        ("each.‸", &["key", "value"][..]),
        ("rule.‸", &["key", "value"]),
        ("‸", &["each", "rule"]),
        ("max(1, ‸)", &["each", "rule"]),
        ("\"${‸}\"", &["each", "rule"]),
        ("[for i, v in [1] : ‸]", &["each", "i", "rule", "v"]),
        ("[for i, v in ru‸ : 1]", &["each", "rule"]),
    ] {
        assert_offers(&[TYPES, ("main.tf", &dynamic(code))], expected);
    }
    assert_offers(&[("main.tf", "resource \"a\" \"b\" {\n  count = 0\n  x = count.‸\n}\n")], &["index"]);
}

#[test]
fn a_template_of_any_name_has_the_names_of_all_its_callers() {
    let call = "templatefile(\"${path.module}/conf.yaml\", { site = each.value })";
    let main = in_sites(&format!("input = {call}"))
        + "output \"o\" {\n  value = templatefile(\"conf.yaml\", { other = 1 })\n}\n";
    for (template, expected) in [
        ("😀: ${‸}\n", &["other", "site"][..]),
        ("a: 1\n😀: ${site.‸\nb: 2\n", &["rules", "size"]),
        ("%{ for r in site.rules ~}\n- ${r.‸}\n", &["name", "port", "tls"]),
        ("site.‸\n", &[]),
    ] {
        assert_offers(&[TYPES, ("main.tf", &main), ("conf.yaml", template)], expected);
    }
    assert_offers(&[TYPES, ("main.tf", &main), ("other.yaml", "${site.‸}")], &[]);
}

#[test]
fn keys_are_written_in_brackets_and_escaped() {
    let main = "resource \"terraform_data\" \"a\" {\n  for_each = { \"a \\\"b$${c}\" = 1, web = 2 }\n}\nlocals {\n  \
                m = { \"😀 x\" = 1, y = 2 }\n  x = /* 😀 */ ";
    for (typed, label, expected) in [
        ("terraform_data.a[\"‸\"].id", "web", "a[\"web\"].id\n"),
        ("terraform_data.a[\"w‸x\"]", "web", "a[\"web\"]\n"),
        ("terraform_data.a[\"‸", "a \"b${c}", "a[\"a \\\"b$${c}\"]\n"),
        ("terraform_data.a[‸]", "web", "a[\"web\"]\n"),
        ("terraform_data.a.‸", "web", "a[\"web\"]\n"),
        ("\"${local.m[\"‸\"]}\"", "y", "m[\"y\"]}\"\n"),
        ("local.m.‸", "😀 x", "local.m[\"😀 x\"]\n"),
        ("local.m.z‸z", "y", "local.m.y\n"),
    ] {
        assert_writes(&[("main.tf", &format!("{main}{typed}\n}}\n"))], label, expected);
    }
}

#[test]
fn missing_attributes_come_required_first() {
    for values in [
        "sites = {\n  a = {\n    rules = [{ port = 1, ‸ }]\n  }\n}\n",
        "sites = {\n  a = {\n    rules = [{\n      port = 1\n      n‸\n    }]\n  }\n}\n",
        "sites = {\n  a = {\n    rules = [{\n      port = 1\n      ‸",
    ] {
        let expected = json!([["name", "string (required)", null], ["tls", "bool (optional)", "true"]]);
        assert_described(&[TYPES, ("envs/new.tfvars", values)], expected);
    }
    let default =
        "variable \"v\" {\n  type = object({ a = optional(string), b = number })\n  default = {\n    ‸\n  }\n}\n";
    assert_offers(&[("main.tf", default)], &["b", "a"]);
    let call = "module \"m\" {\n  source = \"./m\"\n  hosts = [for n in [1] : { name = \"😀\", ‸ }]\n}\n";
    assert_writes(&[("m/main.tf", TYPES.1), ("main.tf", call)], "zone", "\"😀\", zone =  }");
}

#[test]
fn a_values_file_is_offered_its_unset_variables() {
    assert_offers(&[TYPES, ("new.tfvars", "‸")], &["sites", "hosts"]);
    assert_offers(&[TYPES, ("terraform.tfvars", "sites = {}\nho‸\n")], &["hosts"]);
    assert_offers(&[("infra/main.tf", TYPES.1), ("envs/dev.tfvars", "hosts = []\n‸")], &["sites"]);
    assert_offers(&[TYPES, ("terraform.tfvars", "sites = {\n  ‸\n}\n")], &[]);
}

#[test]
fn snippets_are_filled_in_with_names_in_scope() {
    let bare = "resource \"a\" \"b\" {\n  for‸\n}\n";
    let keyed = "  for_each = { for ${1:host} in var.hosts : $1.${2:name} => $1 }\n";
    assert_writes(&[TYPES, ("main.tf", bare)], "for_each var.hosts", keyed);
    let composite =
        "for rule in site.rules :\n\t\t\"\\${site_key}/\\${rule.${2:name}}\" => { site = site, rule = rule }";
    assert_writes(&[TYPES, ("main.tf", bare)], "for_each composite key var.sites", composite);
    let dynamic = "dynamic \"${1:rule}\" {\n\tfor_each = each.value.rules\n";
    assert_writes(&[TYPES, ("main.tf", &in_sites("‸"))], "dynamic each.value.rules", dynamic);
    let list = "x = [for ${1:rule} in each.value.rules : ${2:$1}]";
    assert_writes(&[TYPES, ("main.tf", &in_sites("x = fo‸"))], "for each.value.rules", list);
    let main = ("main.tf", "locals {\n  x = templatefile(\"a.tpl\", { hosts = var.hosts, debug = true })\n}\n");
    let template = ("a.tpl", "a\n%{‸}\nb\n");
    assert_writes(&[TYPES, main, template], "for hosts", "a\n%{ for ${1:host} in hosts ~}\n$0\n%{ endfor ~}\nb");
    assert_writes(&[TYPES, main, ("a.tpl", "😀 %{ i‸")], "if debug", "😀 %{ if debug }$0%{ endif }");
}

#[test]
fn snippets_need_support_and_a_fitting_place() {
    with_editor(&[TYPES, ("main.tf", &in_sites("‸"))], "\n", json!({}), |cursor| {
        assert!(items(cursor, true).is_empty())
    });
    at_cursor(&[TYPES, ("main.tf", &in_sites("‸"))], |cursor| {
        assert!(items(cursor, true).iter().all(|item| item["label"].as_str().unwrap().starts_with("dynamic")));
    });
    at_cursor(&[TYPES, ("main.tf", &in_sites("x = [‸]"))], |cursor| {
        let context = json!({ "context": { "triggerKind": 2, "triggerCharacter": "[" } });
        assert_eq!(cursor.list("completion", context), [] as [Value; 0]);
    });
}

#[test]
fn nothing_is_offered_in_comments_or_text() {
    for typed in [
        "# each.value.‸",
        "x = [ // a, ‸\n  ]",
        "/*\n ‸\n */",
        "x = \"each.value.‸\"",
        "x = \"a, ‸\"",
        "x = <<E\n‸\nE",
        "x = 1.‸",
    ] {
        at_cursor(&[TYPES, ("main.tf", &in_sites(typed))], |cursor| {
            assert_eq!(cursor.list("completion", json!({})), [] as [Value; 0], "{typed}");
        });
    }
}

#[test]
fn a_validation_that_is_still_open_knows_its_variable() {
    let main = "variable \"w\" {\n  type = list(object({ a = string }))\n  validation {\n    condition = alltrue([for e in var.w : e.‸";
    for end in ["", "\n", "\n  }\n"] {
        assert_offers(&[("main.tf", &format!("{main}{end}"))], &["a"]);
    }
}
