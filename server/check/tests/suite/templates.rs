//! Variations on the mistakes in templates and data files, each beside the near miss that must stay quiet.

use tfeach_fixtures::assert_found;

/// `expression` may use `TEXT`, the rendered template, and `var.xs`, a list that has no value.
#[track_caller]
fn assert_template(expression: &str, variables: &str, template: &str, expected: &[&str]) {
    let value = expression.replace("TEXT", &format!("templatefile(\"${{path.module}}/t.tpl\", {variables})"));
    let main = format!("output \"o\" {{\n  value = {value}\n}}\nvariable \"xs\" {{\n  type = list(string)\n}}\n");
    assert_found(&format!("{main}--- t.tpl\n{template}"), expected);
}

#[test]
fn every_independent_syntax_error_is_reported() {
    let expected =
        ["unescaped-percent-brace t.tpl:1", "unescaped-shell-variable t.tpl:2", "malformed-directive t.tpl:3"];
    assert_template("TEXT", "{}", "%{Referer}i\n${A:-b}\n%{ endfro }\n", &expected);
}

#[test]
fn other_languages_count_only_for_names_that_nothing_reads() {
    for tag in ["{% for x in xs %}", "{{ .xs }}", "#{xs}", "<%= @xs %>", "{{- range $x := .xs }}"] {
        assert_template("TEXT", "{ xs = 1 }", tag, &["foreign-template-syntax t.tpl:1"]);
        assert_template("TEXT", "{ xs = 1 }", &format!("${{xs}} {tag}"), &[]);
        assert_template("TEXT", "{ other = 1 }", tag, &[]);
    }
    assert_template("\"{{ var.xs }}\"", "", "", &["foreign-template-syntax main.tf:2"]);
    assert_template("\"{{ var.other }}\"", "", "", &[]);
}

#[test]
fn shell_variables_are_told_from_names_that_were_not_passed() {
    assert_template("TEXT", "{}", "for f in *; do echo ${f}; done", &["unescaped-shell-variable t.tpl:1"]);
    assert_template("TEXT", "{}", "port=${port}", &["template-name-not-passed t.tpl:1"]);
    assert_template("TEXT", "{}", "#!/bin/sh\necho ${1}", &["unescaped-shell-variable t.tpl:2"]);
    assert_template("<<EOT\ncd ${HOME}/x\nEOT", "", "", &["unescaped-shell-variable main.tf:3"]);
}

#[test]
fn an_escape_counts_only_where_the_value_was_meant() {
    assert_template(
        "TEXT",
        "{ price = 5 }",
        "%{ if price > 0 }$${price}%{ endif }",
        &["escaped-interpolation t.tpl:1"],
    );
    assert_template("TEXT", "{ price = 5 }", "price=${price}\necho $${price} $${other}", &[]);
    assert_template("\"costs $${var.xs}\"", "", "", &["escaped-interpolation main.tf:2"]);
}

#[test]
fn flaws_in_loops_are_found_with_and_without_inputs() {
    for variables in ["{ xs = [\"a\", \"b\"] }", "{ xs = var.xs }"] {
        let yaml = |template, expected| assert_template("yamldecode(TEXT)", variables, template, expected);
        yaml("a:\n%{~ for x in xs ~}\n  - ${x}\n%{~ endfor ~}\n", &["strip-marker-joins-lines t.tpl:2"]);
        yaml("a:\n  %{~ for x in xs ~}\n  - ${x}\n  %{~ endfor ~}\nb: 1\n", &[]);
        yaml("a:\n  b:\n    %{ for x in xs ~}\n- c: ${x}\n    %{ endfor ~}\n  d: 1\n", &["indented-directive t.tpl:5"]);
        yaml("a:\n  %{ for x in xs ~}\n- ${x}\n  %{ endfor ~}\n", &[]);
        let json = |template, expected| assert_template("jsondecode(TEXT)", variables, template, expected);
        json("[%{ for x in xs }\"${x}\",%{ endfor }]", &["json-trailing-comma t.tpl:1"]);
        json("[%{ for i, x in xs }\"${x}\"%{ if i < length(xs) - 1 },%{ endif }%{ endfor }]", &[]);
    }
}

#[test]
fn values_that_break_out_of_their_place_are_blamed() {
    let labels = "{ m = { a = 1, b = 2 } }";
    assert_template("yamldecode(TEXT)", labels, "labels:\n  ${yamlencode(m)}\n", &["unindented-value t.tpl:2"]);
    assert_template("yamldecode(TEXT)", labels, "labels:\n  ${indent(2, yamlencode(m))}\n", &[]);
    assert_template("jsondecode(TEXT)", "{ v = \"a\\nb\" }", "{\n\"k\": \"${v}\" }", &["unquoted-value t.tpl:2"]);
}

#[test]
fn rewritten_keys_count_only_where_they_are_used() {
    let data = "on: 1\noff: 2\n";
    assert_template("yamlencode(yamldecode(TEXT))", "{}", data, &[]);
    assert_template("[for v in yamldecode(TEXT) : v]", "{}", data, &[]);
    assert_template("keys(yamldecode(TEXT))", "{}", data, &["rewritten-key t.tpl:1", "rewritten-key t.tpl:2"]);
    assert_template("try(yamldecode(TEXT).on, 0)", "{}", data, &["rewritten-key main.tf:2"]);
    assert_template("yamldecode(TEXT)", "{}", "1.1: a\n1.10: b\n", &["rewritten-key t.tpl:2"]);
}

#[test]
fn a_missing_file_counts_only_beside_a_near_match() {
    assert_template("file(\"t.tftpl\")", "", "", &["misspelt-file-name main.tf:2"]);
    assert_template("file(\"t.key\")", "", "", &[]);
    assert_template("try(file(\"t.tftpl\"), \"\")", "", "", &[]);
}

#[test]
fn a_fileset_counts_only_if_a_near_search_finds_more() {
    let search =
        |value: &str, expected| assert_found(&format!("locals {{\n  a = {value}\n}}\n--- rules/x/a.yml\n"), expected);
    for miss in ["fileset(\"rules\", \"*.yml\")", "fileset(\"rule/x\", \"*.yml\")", "fileset(\"rules\", \"**/*.yaml\")"]
    {
        search(miss, &["fileset-narrowly-misses main.tf:2"]);
    }
    search("fileset(\"rules\", \"*.json\")", &[]);
    search("setunion(fileset(\"rules/x\", \"*.yaml\"), fileset(\"rules/x\", \"*.yml\"))", &[]);
    search("[for f in fileset(\"rules/x\", \"*\") : file(\"./${f}\")]", &["fileset-name-without-folder main.tf:2"]);
}

#[test]
fn a_folder_that_a_caller_chooses_may_be_empty() {
    let module = "--- m/main.tf\nvariable \"library\" {}\nlocals {\n  a = fileset(trimspace(var.library), \"*.json\")\n}\n--- m/lib/a.json\n";
    assert_found(
        &format!("module \"m\" {{\n  source = \"./m\"\n  library = \"${{path.root}}/lib\"\n}}\n{module}"),
        &[],
    );
    assert_found("locals {\n  a = fileset(\"egress-rules\", \"*.json\")\n}\n--- ingress-rules/a.json\n", &[]);
}

#[test]
fn a_template_that_names_its_language_is_checked_though_nothing_decodes_it() {
    let assert_named = |name: &str, template: &str, expected: &[&str]| {
        let main = format!("output \"o\" {{\n  value = templatefile(\"{name}\", {{ xs = [1, 2] }})\n}}\n");
        assert_found(&format!("{main}--- {name}\n{template}"), expected);
    };
    let yaml = "users:\n  %{ for x in xs ~}\n  - id: ${x}\n    shell: sh\n  %{ endfor ~}\n";
    assert_named("t.yaml.tftpl", yaml, &["indented-directive t.yaml.tftpl:2"]);
    assert_named("t.tpl", &format!("#cloud-config\n{yaml}"), &["indented-directive t.tpl:3"]);
    assert_named("t.tpl", yaml, &[]);
    assert_named("t.yaml.tftpl", &yaml.replace("  %{", "%{"), &[]);
    let json = "[%{ for x in xs }${x},%{ endfor }]";
    assert_named("t.json.tftpl", json, &["json-trailing-comma t.json.tftpl:1"]);
    assert_named("t.js.tftpl", json, &[]);
}

#[test]
fn a_strip_marker_keeps_the_margin_of_a_heredoc() {
    let heredoc =
        "yamldecode(<<-EOT\n    %{ for x in [1, 2] ~}\n    - id: ${x}\n      shell: sh\n    %{ endfor ~}\n  EOT\n)";
    assert_template(heredoc, "", "", &["indented-directive main.tf:3"]);
    assert_template(&heredoc.replace('~', ""), "", "", &[]);
}

#[test]
fn yaml_that_comes_out_as_it_is_meant() {
    let hosts = "{ hosts = [\"a\", \"b\"] }";
    assert_template("yamldecode(TEXT)", hosts, "hosts:\n  - ${join(\"\\n  - \", hosts)}\n", &[]);
    let shifted_alike = "spec:\n  hosts:\n  %{ for it in hosts ~}\n  - ${it}\n  %{ endfor }\n  port: 1\n";
    assert_template("yamldecode(TEXT)", hosts, shifted_alike, &[]);
}

#[test]
fn a_placeholder_may_be_for_the_program_that_is_handed_the_value() {
    assert_template("TEXT", "{ bucket = 1 }", "- bucket: ${jsonencode(bucket)}\n- use: $${bucket}\n", &[]);
    assert_template("TEXT", "{ bucket = 1 }", "${upper(bucket)} $${bucket}\n", &["escaped-interpolation t.tpl:1"]);
}

#[test]
fn a_folder_of_templates_shares_its_variables() {
    let main = "output \"o\" {\n  value = [for it in [\"a\", \"b\"] : templatefile(it, { namespace = 1 })]\n}\n";
    assert_found(&format!("{main}--- a\n${{namespace}}\n--- b\n{{{{namespace}}}}\n"), &[]);
}
