use serde_json::json;

use super::marker::{Cursor, at_cursor, with_editor};

const HOSTS: &str = r#"
variable "hosts" {
  type = map(object({ size = string, ports = optional(list(number), []) }))
}
"#;
pub const ENVIRONMENTS: [(&str, &str); 3] = [
    ("variables.tf", HOSTS),
    ("envs/dev.tfvars", r#"hosts = { web = { size = "s" } }"#),
    ("envs/prod.tfvars", r#"hosts = { web = { size = "s", ports = [80, 443] }, db = { size = "xl" } }"#),
];

fn text(cursor: &mut Cursor) -> String {
    let reply = cursor.ask("hover", json!({}));
    reply.get("result").unwrap_or_else(|| panic!("{reply}"))["contents"]["value"].as_str().unwrap_or_default().into()
}

#[track_caller]
fn assert_hover(files: &[(&str, &str)], expected: &str) {
    at_cursor(files, |cursor| assert_eq!(text(cursor), expected, "in {files:#?}"));
}

#[track_caller]
fn assert_in_environments(main: &str, expected: &str) {
    assert_hover(&[&ENVIRONMENTS[..], &[("main.tf", main)]].concat(), expected);
}

#[test]
fn a_block_lists_its_instances_in_each_environment() {
    let expected = "1 instance in `dev`\n\nx_vm.a[\"web\"]\n\n2 instances in `prod`\n\nx_vm.a[\"db\"]\nx_vm.a[\"web\"]";
    assert_in_environments("resource \"x_vm\" \"a\" {\n  /* 😀 */ for_‸each = var.hosts\n}\n", expected);
    assert_in_environments("resource \"x_vm\" \"‸a\" {\n  for_each = var.hosts\n}\n", expected);
    assert_in_environments("resource \"x_vm\" \"a\" {\n  ‸count = 2\n}\n", "2 instances\n\nx_vm.a[0]\nx_vm.a[1]");
}

#[test]
fn instances_are_counted_through_modules_and_cut() {
    let main = "module \"m\" {\n  source = \"./m\"\n  count  = 3\n}\n";
    at_cursor(&[("main.tf", main), ("m/main.tf", "resource \"x_vm\" \"a\" {\n  co‸unt = 10\n}\n")], |cursor| {
        let text = text(cursor);
        assert!(text.starts_with("30 instances\n\nmodule.m[0].x_vm.a[0]\n"), "{text}");
        assert!(text.ends_with("module.m[1].x_vm.a[5]\n# … 14 more"), "{text}");
    });
}

#[test]
fn instances_that_are_not_known_say_why() {
    let expected = "The instances are not known: `var.hosts` has no value here (`variables.tf:2`); \
                    set `hosts = …` in a values file, or give it with `--var hosts=…`.";
    assert_hover(
        &[("variables.tf", HOSTS), ("main.tf", "data \"x_vm\" \"a\" {\n  ‸for_each = var.hosts\n}\n")],
        expected,
    );
}

#[test]
fn a_dynamic_block_shows_what_it_makes() {
    let main = "resource \"x_vm\" \"a\" {\n  dyn‸amic \"rule\" {\n    for_each = { a = 1, b = 2 }\n    content {\n      \
                port = rule.value\n      rule { port = 0 }\n    }\n  }\n}\n";
    assert_hover(
        &[("main.tf", main)],
        "2 blocks\n\n# rule[\"a\"]\nrule {\n  port = 1\n}\n# rule[\"b\"]\nrule {\n  port = 2\n}",
    );
}

#[test]
fn equal_values_are_grouped() {
    assert_in_environments(
        "resource \"x_vm\" \"a\" {\n  for_each = var.hosts\n  name = \"😀 ${each.value.si‸ze}\"\n}\n",
        "`string`\n\n# dev: x_vm.a[\"web\"], prod: x_vm.a[\"web\"]\n\"s\"\n# prod: x_vm.a[\"db\"]\n\"xl\"",
    );
    assert_in_environments(
        "locals {\n  n‸ames = keys(var.hosts)\n}\n",
        "`list(string)`\n\n# dev\n[\"web\"]\n# prod\n[\"db\", \"web\"]",
    );
}

#[test]
fn a_loop_variable_shows_each_round() {
    let expected = "`number`\n\n# k = \"a\", k = \"c\"\n1\n# k = \"b\"\n2";
    assert_hover(&[("main.tf", "locals {\n  a = [for k, ‸v in { a = 1, b = 2, c = 1 } : v]\n}\n")], expected);
    assert_hover(&[("main.tf", "locals {\n  a = [for k, v in { a = 1, b = 2, c = 1 } : ‸v]\n}\n")], expected);
    let heredoc = "locals {\n  a = <<-EOT\n    %{ for n in [1, 2] }😀${n ‸* 2}\n    %{ endfor }\n  EOT\n}\n";
    assert_hover(&[("main.tf", heredoc)], "`number`\n\n# n = 1\n2\n# n = 2\n4");
}

#[test]
fn half_typed_code_has_values() {
    assert_hover(&[("main.tf", "locals {\n  a = 1\n  b = \"${upper(‸local.a\n")], "`number`\n\n1");
    let main = "resource \"x_vm\" \"a\" {\n  for_each = { k = \"v\" }\n  name = each.value.‸\n";
    assert_hover(&[("main.tf", main)], "`string`\n\n\"v\"");
}

#[test]
fn what_is_not_known_says_why_and_where() {
    let main =
        "resource \"terraform_data\" \"a\" {}\nlocals {\n  id = terraform_data.a.id\n  b  = \"x-${local.‸id}\"\n}\n";
    let pending =
        "`string`\n\n(known after apply)\n\nPending: `terraform_data.a.id` is known only after apply (`main.tf:1`).";
    assert_hover(&[("main.tf", main)], pending);
    let main = "locals {\n  ‸a = [for name, host in var.hosts : { name = name, size = host.size }]\n}\n";
    let unseen =
        "`list(object({ name = string, size = string }))`\n\nUnseen: `var.hosts` has no value here (`variables.tf:2`).";
    assert_hover(&[("variables.tf", HOSTS), ("main.tf", main)], unseen);
}

#[test]
fn a_body_without_instances_shows_the_declared_type() {
    let main = "resource \"x_vm\" \"a\" {\n  for_each = var.hosts\n  ports = each.value.‸ports\n}\n";
    at_cursor(&[("variables.tf", HOSTS), ("terraform.tfvars", "hosts = {}"), ("main.tf", main)], |cursor| {
        let text = text(cursor);
        assert!(text.starts_with("`list(number)`") && text.contains("no instance, round or branch"), "{text}");
    });
}

#[test]
fn a_template_of_any_name_has_the_values_of_its_callers() {
    let main = "locals {\n  a = templatefile(\"${path.module}/run.sh\", { hosts = var.hosts })\n}\n";
    let files = [("main.tf", main), ("run.sh", "%{ for name, host in hosts }\n😀 ${host.‸size}\n%{ endfor }\n")];
    let expected = "`string`\n\n# dev: name = \"web\", prod: name = \"web\"\n\"s\"\n# prod: name = \"db\"\n\"xl\"";
    assert_hover(&[&ENVIRONMENTS[..], &files].concat(), expected);
    assert_hover(&[("main.tf", main), ("other.sh", "echo ${‸hosts}\n")], "");
}

#[test]
fn a_values_file_shows_what_the_variable_makes_of_an_entry() {
    let files = [("variables.tf", HOSTS), ("terraform.tfvars", "ho‸sts = { a = { size = 1 } }\n")];
    assert_hover(&files, "`map(object)`\n\n{\n  a = {\n    ports = []\n    size  = \"1\"\n  }\n}");
}

#[test]
fn secrets_are_masked_and_the_rest_is_shown() {
    let variable = "variable \"key\" {\n  sensitive = true\n}\n";
    let masked = "`string`\n\n(sensitive value)";
    let main = "locals {\n  ‸a = { key = var.key, user = \"ann\" }\n}\n";
    let files = [("variables.tf", variable), ("terraform.tfvars", "key = \"hunter2\""), ("main.tf", main)];
    assert_hover(&files, "`object`\n\n{\n  key  = (sensitive value)\n  user = \"ann\"\n}");
    assert_hover(&[("variables.tf", variable), ("terraform.tfvars", "key = \"hun‸ter2\"")], masked);
    assert_hover(&[("variables.tf", variable), ("loose.tfvars", "a = 1\nb = 2\nc = 3\nkey = \"hun‸ter2\"")], masked);
    assert_hover(&[("main.tf", "variable \"key\" {\n  default = \"hun‸ter2\"\n  sensitive = true\n}\n")], masked);
    for main in [
        "module \"m\" {\n  source = \"./m\"\n  key = \"hun‸ter2\"\n}\n",
        "module \"m\" {\n  source = \"./m\"\n  key = lower(\"HUN‸TER2\")\n}\n",
        "locals {\n  ‸key = \"hunter2\"\n}\nmodule \"m\" {\n  source = \"./m\"\n  key = local.key\n}\n",
        "locals {\n  ‸key = \"hunter2\"\n  b = sensitive(local.key)\n}\n",
        "locals {\n  ‸key = \"hunter2\"\n}\noutput \"a\" {\n  value = local.key\n  sensitive = true\n}\n",
        "locals {\n  ‸key = \"hunter2\"\n}\nresource \"aws_db_instance\" \"a\" {\n  password = local.key\n}\n",
        "locals {\n  a = [for word in sensitive([\"hunter2\", \"swordfish\"]) : ‸word]\n}\n",
    ] {
        assert_hover(&[("m/main.tf", variable), ("main.tf", main)], masked);
    }
}

#[test]
fn markdown_keeps_text_as_text() {
    let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["markdown", "plaintext"] } } });
    with_editor(&[("main.tf", "locals {\n  ‸a = \"````\\n[x](y)\\u001b\"\n}\n")], "\n", capabilities, |cursor| {
        assert_eq!(text(cursor), "`string`\n\n`````terraform\n<<EOT\n````\n[x](y)\\u{1b}\nEOT\n`````");
    });
}

#[test]
fn the_work_is_bounded_and_says_so() {
    let names: Vec<String> = (0..600).map(|n| format!("envs/e{n:03}.tfvars")).collect();
    let mut files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "n = 1")).collect();
    files.push(("main.tf", "variable \"n\" {}\nlocals {\n  a = var.‸n\n}\n"));
    assert_hover(&files[500..], "`number`\n\n1");
    at_cursor(&files, |cursor| assert!(text(cursor).ends_with("more roots or environments are not shown.")));
    at_cursor(&[("main.tf", "resource \"x_vm\" \"a\" {\n  count = 9000\n  n = count.‸index\n}\n")], |cursor| {
        let text = text(cursor);
        assert!(text.lines().count() < 25 && text.contains("stopped early"), "{text}");
    });
}

#[test]
fn the_index_of_no_instance_is_not_called_unseen() {
    let main = "resource \"x_vm\" \"a\" {\n  count = 0\n  name  = count.in‸dex\n}\n";
    assert_hover(&[("main.tf", main)], "`number`\n\nWith the current inputs, no instance, round or branch uses this.");
}
