use serde_json::json;

use super::marker::at_cursor;

const DYNAMIC: &str = r#"resource "a" "b" {
  dynamic "rule" {
    for_each = var.rules
    content {
      name = "😀${rule.key}"
      all  = [for rule in rule.value : rule]
    }
  }
}
"#;
const CALLS: &str = r#"locals {
  a = templatefile("${path.module}/t.txt", { /* 😀 */ host = 1, port = 2 })
  b = templatefile("t.txt", merge(var.more, { "host" = 3 }))
}
"#;
const TEMPLATE: &str = "😀 ${host}:${port}\n%{ for host in [host] }${host}%{ endfor }\n";

/// Puts the cursor into a text: `place` is a part of it with a `‸`.
fn marked(text: &str, place: &str) -> String {
    assert!(text.contains(&place.replace('‸', "")), "{place}");
    text.replacen(&place.replace('‸', ""), place, 1)
}

#[track_caller]
fn assert_leads(files: &[(&str, &str)], expected: &[&str]) {
    at_cursor(files, |cursor| assert_eq!(cursor.places("definition", json!({})), expected, "{files:#?}"));
}

#[track_caller]
fn assert_renames(files: &[(&str, &str)], name: &str, expected: &[(&str, &str)]) {
    at_cursor(files, |cursor| {
        let reply = cursor.ask("rename", json!({ "newName": name }));
        cursor.client.apply(reply.get("result").unwrap_or_else(|| panic!("{reply}")));
        expected.iter().for_each(|(file, text)| assert_eq!(cursor.text(file), *text));
    });
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], name: &str, reason: &str) {
    at_cursor(files, |cursor| {
        let reply = cursor.ask("rename", json!({ "newName": name }));
        assert!(reply["error"]["message"].as_str().is_some_and(|it| it.contains(reason)), "{reply}");
    });
}

#[test]
fn iterators_and_loop_variables_keep_to_their_scopes() {
    assert_leads(&[("main.tf", &marked(DYNAMIC, "in ru‸le"))], &["main.tf: dynamic \"‸rule\" {"]);
    assert_leads(&[("main.tf", &marked(DYNAMIC, ": rule‸]"))], &["main.tf: all  = [for ‸rule in rule.value : rule]"]);
    at_cursor(&[("main.tf", &marked(DYNAMIC, "${r‸ule"))], |cursor| {
        let uses = ["main.tf: name = \"😀${‸rule.key}\"", "main.tf: all  = [for rule in ‸rule.value : rule]"];
        assert_eq!(cursor.places("references", json!({ "context": { "includeDeclaration": false } })), uses);
        assert_eq!(cursor.places("documentHighlight", json!({}))[1..], uses);
        let prepared = cursor.ask("prepareRename", json!({}))["result"].take();
        assert_eq!(prepared["placeholder"], "rule");
        assert!(cursor.edited(json!([{ "range": prepared["range"], "newText": "x" }])).contains("😀${x.key}"));
    });
}

#[test]
fn a_template_name_is_followed_across_all_callers() {
    let keys = [
        "main.tf: a = templatefile(\"${path.module}/t.txt\", { /* 😀 */ ‸host = 1, port = 2 })",
        "main.tf: b = templatefile(\"t.txt\", merge(var.more, { \"‸host\" = 3 }))",
    ];
    let uses = ["t.txt: 😀 ${‸host}:${port}", "t.txt: %{ for host in [‸host] }${host}%{ endfor }"];
    let (calls, template) = (marked(CALLS, "ho‸st"), marked(TEMPLATE, "ho‸st"));
    let (from_call, from_template) =
        ([("main.tf", &*calls), ("t.txt", TEMPLATE)], [("main.tf", CALLS), ("t.txt", &*template)]);
    assert_leads(&from_template, &keys);
    assert_leads(&from_call, &uses);
    for files in [from_call, from_template] {
        at_cursor(&files, |cursor| {
            assert_eq!(
                cursor.places("references", json!({ "context": { "includeDeclaration": true } })),
                [keys, uses].concat()
            );
        });
        let renamed = "😀 ${server}:${port}\n%{ for host in [server] }${host}%{ endfor }\n";
        assert_renames(&files, "server", &[("main.tf", &CALLS.replace("host", "server")), ("t.txt", renamed)]);
    }
}

#[test]
fn a_rename_reaches_every_template_of_a_call() {
    let main =
        "locals {\n  x = [for n in [\"a\", \"b\"] : templatefile(\"${path.module}/${n}.tftpl\", { v = n })]\n}\n";
    let files = [("main.tf", main), ("a.tftpl", "${v‸}"), ("b.tftpl", "b${v}")];
    assert_renames(&files, "w", &[("main.tf", &main.replace("v =", "w =")), ("a.tftpl", "${w}"), ("b.tftpl", "b${w}")]);
}

#[test]
fn renaming_a_default_iterator_names_it() {
    let named = DYNAMIC.replace("rules\n", "rules\n    iterator = it\n").replace("rule.", "it.");
    assert_renames(&[("main.tf", &marked(DYNAMIC, "${r‸ule"))], "it", &[("main.tf", &named)]);
    let again = named.replace("= it", "= one").replace("it.", "one.");
    assert_renames(&[("main.tf", &marked(&named, "= i‸t"))], "one", &[("main.tf", &again)]);
    let inner = DYNAMIC.replace("for rule in rule.value : rule", "for r in rule.value : r");
    assert_renames(&[("main.tf", &marked(DYNAMIC, "for ‸rule"))], "r", &[("main.tf", &inner)]);
}

#[test]
fn a_rename_that_would_change_meaning_is_refused() {
    let main = "locals {\n  x = [for k, a‸ in var.m : [for b in a : [a, b, aws_vpc.c]]]\n}\n";
    for (name, reason) in [
        ("b", "confused with the `b` at main.tf:2"),
        ("k", "confused with the `k`"),
        ("aws_vpc", "confused with the `aws_vpc`"),
        ("var", "would hide"),
        ("null", "keyword"),
        ("a b", "not a valid name"),
    ] {
        assert_refused(&[("main.tf", main)], name, reason);
    }
    assert_refused(&[("main.tf", &main.replace("]]]", "]]"))], "c", "syntax error");
    assert_refused(&[("main.tf", CALLS), ("t.txt", &marked(TEMPLATE, "ho‸st"))], "port", "already passes `port`");
    let shared = "locals {\n  names = { v = 1 }\n  x = templatefile(\"t.txt\", local.names)\n}\n";
    assert_refused(&[("main.tf", shared), ("t.txt", "${v‸}")], "w", "other code may read");
    assert_leads(&[("main.tf", shared), ("t.txt", "${v‸}")], &["main.tf: names = { ‸v = 1 }"]);
    at_cursor(&[("main.tf", shared), ("other.txt", "${v‸}")], |cursor| {
        assert_eq!(cursor.ask("prepareRename", json!({})).get("result"), Some(&json!(null)));
    });
}

#[test]
fn an_attribute_leads_to_its_type_and_its_data() {
    let main =
        |collection: &str| format!("resource \"a\" \"b\" {{\n  for_each = {collection}\n  x = each.value.si‸ze\n}}\n");
    let typed = ("variables.tf", "variable \"v\" {\n  type = map(object({ size = string }))\n}\n");
    let values = ("terraform.tfvars", "v = { \"😀\" = { size = \"s\" } }\n");
    let expected = [
        "variables.tf: type = map(object({ ‸size = string }))",
        "terraform.tfvars: v = { \"😀\" = { ‸size = \"s\" } }",
    ];
    assert_leads(&[("main.tf", &main("var.v")), typed, values], &expected);
    let yaml = [("main.tf", &*main("yamldecode(file(\"d.yaml\"))")), ("d.yaml", "a:\n  size: 1\n")];
    assert_leads(&yaml, &["d.yaml: ‸size: 1"]);
    let json = [("main.tf", &*main("jsondecode(file(\"d.json\"))")), ("d.json", "{\"😀\": {\"size\": 1}}")];
    assert_leads(&json, &["d.json: {\"😀\": {‸\"size\": 1}}"]);
    let csv = [("main.tf", &*main("{ for r in csvdecode(file(\"d.csv\")) : r.id => r }")), ("d.csv", "id,size\na,1\n")];
    assert_leads(&csv, &["d.csv: id,‸size", "d.csv: a,‸1"]);
}

#[test]
fn references_arguments_and_paths_lead_to_what_they_name() {
    let main = r#"variable "v" {}
locals {
  l = file("${path.module}/note.txt")
}
data "a" "b" {}
module "m" {
  source   = "./m"
  for_each = var.v
  site     = { size = [local.l, data.a.b.id, each.key] }
}
output "o" {
  value = module.m["a"].out
}
"#;
    let child =
        ("m/main.tf", "variable \"site\" {\n  type = object({ size = any })\n}\noutput \"out\" {\n  value = 1\n}\n");
    for (place, expected) in [
        ("var.‸v", "main.tf: ‸variable \"v\" {}"),
        ("lo‸cal.l", "main.tf: ‸l = file(\"${path.module}/note.txt\")"),
        ("data.‸a.b", "main.tf: ‸data \"a\" \"b\" {}"),
        ("ea‸ch.key", "main.tf: ‸for_each = var.v"),
        ("module.‸m[", "main.tf: ‸module \"m\" {"),
        ("].o‸ut", "m/main.tf: ‸output \"out\" {"),
        ("si‸te", "m/main.tf: ‸variable \"site\" {"),
        ("si‸ze", "m/main.tf: type = object({ ‸size = any })"),
        ("./‸m", "m/main.tf: ‸variable \"site\" {"),
        ("no‸te", "note.txt: ‸text"),
    ] {
        assert_leads(&[("main.tf", &marked(main, place)), child, ("note.txt", "text")], &[expected]);
    }
    assert_leads(&[("main.tf", main), ("dev.tfvars", "‸v = {}\n")], &["main.tf: ‸variable \"v\" {}"]);
}

#[test]
fn a_rename_edits_every_branch_or_none() {
    let main = |names: &str| {
        format!(
            "variable \"c\" {{\n  default = true\n}}\nlocals {{\n  v = {{ aa = 1 }}\n  t = templatefile(\"t.txt\", {names})\n}}\n"
        )
    };
    for names in [
        "var.c ? local.v : { aa = 2 }",
        "var.c ? { aa = 2 } : local.v",
        "var.c ? { (\"aa\") = 1 } : { aa = 2 }",
        "merge(local.v, var.c ? {} : { aa = 2 })",
    ] {
        assert_refused(&[("main.tf", &main(names)), ("t.txt", "${a‸a}")], "bb", "other code may read");
    }
    let (before, after) = (main("var.c ? { aa = 1 } : { aa = 2 }"), main("var.c ? { bb = 1 } : { bb = 2 }"));
    assert_renames(&[("main.tf", &before), ("t.txt", "${a‸a}")], "bb", &[("main.tf", &after)]);
}

#[test]
fn an_attribute_that_is_passed_on_leads_first_to_its_key() {
    let variables = "variable \"t\" {}\nvariable \"w\" {\n  type = list(object({ a = string }))\n}\n";
    let child = ("m/main.tf", "variable \"t\" {}\noutput \"o\" {\n  value = { nm = var.t }\n}\n");
    for main in [
        "locals {\n  o = { nm = var.t }\n  p = local.o.n‸m\n}\n",
        "locals {\n  o = merge({ b = 1 }, { nm = var.t })\n  p = local.o.n‸m\n}\n",
        "resource \"a\" \"b\" {\n  for_each = { for i, x in var.w : i => { nm = x.a } }\n  p = each.value.n‸m\n}\n",
        "locals {\n  l = [for x in var.w : { nm = x.a }]\n}\nresource \"a\" \"b\" {\n  for_each = { for i, x in local.l : i => x }\n  p = each.value.n‸m\n}\n",
        "module \"m\" {\n  source = \"./m\"\n  t = var.t\n}\nlocals {\n  p = module.m.o.n‸m\n}\n",
    ] {
        at_cursor(&[("main.tf", main), ("variables.tf", variables), child], |cursor| {
            let places = cursor.places("definition", json!({}));
            assert!(places.first().is_some_and(|first| first.contains("{ ‸nm = ")), "{main}{places:?}");
        });
    }
}

/// Every `«name»` in the files is an occurrence, and each must lead to all.
#[track_caller]
fn assert_occurrences(files: &[(&str, &str)]) {
    let plain = |text: &str| text.replace(['«', '»'], "");
    let mut expected = Vec::new();
    let mut cursors = Vec::new();
    for (position, (name, text)) in files.iter().enumerate() {
        for (at, _) in text.match_indices('«') {
            let marked = plain(&format!("{}‸{}", &text[..at], &text[at..]));
            expected.push(format!("{name}: {}", marked.lines().find(|it| it.contains('‸')).unwrap().trim()));
            cursors.push((position, marked));
        }
    }
    expected.sort();
    for (position, marked) in cursors {
        let mut texts: Vec<String> = files.iter().map(|(_, text)| plain(text)).collect();
        texts[position] = marked;
        let files: Vec<(&str, &str)> =
            files.iter().zip(&texts).map(|((name, _), text)| (*name, text.as_str())).collect();
        super::marker::with_editor(&files, "\r\n", json!({}), |cursor| {
            let mut found = cursor.places("references", json!({ "context": { "includeDeclaration": true } }));
            found.sort();
            assert_eq!(found, expected, "from {}", texts[position]);
            let here = expected.iter().filter(|it| it.starts_with(files[position].0)).count();
            assert_eq!(cursor.places("documentHighlight", json!({})).len(), here);
        });
    }
}

#[test]
fn a_variable_is_found_in_callers_values_files_and_tests() {
    assert_occurrences(&[
        ("main.tf", "variable \"n\" {}\nmodule \"m\" {\n  source = \"./m\"\n  «n» = var.n\n}\n"),
        ("m/main.tf", "variable \"«n»\" {}\nlocals {\n  n = [var.«n», [for var in [] : var.n]]\n}\n"),
        ("m/terraform.tfvars", "«n» = 1\n"),
        ("m/a.tftest.hcl", "run \"r\" {\n  variables {\n    «n» = 2\n  }\n  expect_failures = [var.«n»]\n}\n"),
    ]);
}

#[test]
fn a_resource_is_found_in_the_addresses_of_its_callers() {
    assert_occurrences(&[
        ("main.tf", "module \"m\" {\n  source = \"./m\"\n}\nmoved {\n  from = a.b\n  to = module.m.a.«b»\n}\n"),
        (
            "m/main.tf",
            "resource \"a\" \"«b»\" {}\ndata \"a\" \"b\" {\n  x = a.«b».id\n}\nlocals {\n  l = data.a.b\n}\n",
        ),
    ]);
}

#[test]
fn an_output_is_found_wherever_its_module_is_passed() {
    let main = "module \"m\" {\n  source = \"./m\"\n  count = 1\n}\n\
                locals {\n  a = module.m[0].«o»\n  b = [for m in module.m : m.«o»]\n  c = module.m[*].«o»\n  d = { o = 1 }.o\n}\n";
    assert_occurrences(&[("main.tf", main), ("m/main.tf", "output \"«o»\" {\n  value = 1\n}\n")]);
}

#[test]
fn an_attribute_is_found_in_data_readers_and_templates() {
    let main = "variable \"v\" {\n  type = map(object({ «size» = number }))\n}\n\
                resource \"a\" \"b\" {\n  for_each = var.v\n  size = each.value.«size»\n  t = templatefile(\"t.tftpl\", { d = each.value })\n}\n";
    assert_occurrences(&[
        ("main.tf", main),
        ("dev.tfvars", "v = { size = { «size» = 1 } }\n"),
        ("t.tftpl", "${d.«size»}\n"),
    ]);
}
