//! Fixes for instance keys and iterators.

use tfeach_fixtures::{Fixture, cases, joined};

use super::{assert_fix, assert_no_fix, fully_fixed};

#[test]
fn the_founding_cases_become_their_recorded_repairs() {
    let (broken, fixed) = (cases(&["broken"]), cases(&["fixed"]));
    for name in ["founding-2-outer-type-is-an-object", "founding-5-count-times-for-each", "founding-5-two-for-clauses"]
    {
        let files = |cases: &[Fixture]| {
            let mut files = cases.iter().find(|case| case.name.starts_with(name)).unwrap().files.clone();
            files.retain(|(name, _)| name != "verdict.json");
            files
        };
        let mut result = fully_fixed(&files(&broken));
        // The recorded repairs have no `moved` blocks.
        for (_, text) in &mut result {
            while let Some(start) = text.find("\nmoved {\n") {
                text.replace_range(start..start + text[start..].find("}\n").unwrap() + 2, "");
            }
        }
        assert!(result == files(&fixed), "{name} becomes:\n{}", joined(&result));
    }
}

const COMPOSITE: &str = "Convert to composite-key for_each (changes addresses)";
const OF_LOOP: &str = "Convert to composite-key for_each";
const NODES: &str = "resource \"terraform_data\" \"node\" {\n  count = 2\n}\n";

/// A block over a set, beside its parent.
fn child(parent: &str, body: &str) -> String {
    format!("resource \"terraform_data\" \"ip\" {{\n  for_each = toset([\"a\"])\n\n{body}}}\n--- parent.tf\n{parent}")
}

fn converted(clause: &str, key: &str, element: &str, body: &str) -> String {
    let inner = format!("      for ip in toset([\"a\"]) :\n      \"{key}\" => {{ {element} }}\n");
    let for_each = format!("  for_each = merge([\n    for {clause} : {{\n{inner}    }}\n  ]...)\n");
    format!("resource \"terraform_data\" \"ip\" {{\n{for_each}\n{body}}}\n")
}

#[test]
fn the_whole_block_is_rewritten_but_for_what_is_shadowed_or_whole() {
    let body = r#"  input = <<-EOT
    ${each.key}  ${count.index + 1} %{for each in [{ key = 1 }]}${each.key}%{endfor}
    ${terraform_data.node.id} ${element(terraform_data.node[*].id, count.index)} ${terraform_data.twin.id}
  EOT

  depends_on = [terraform_data.node]
  provisioner "local-exec" {
    when    = destroy
    command = each.key # ours
  }
"#;
    let index = "each.value.node_index";
    let expected = body
        .replacen("${each.key}", "${each.value.ip}", 1)
        .replace("count.index", index)
        .replace("node.id", &format!("node[{index}].id"))
        .replace("twin.id", &format!("twin[{index}].id"))
        .replace("= each.key", "= regex(\"-(.*)\", each.key)[0]");
    let parents =
        format!("{NODES}resource \"terraform_data\" \"twin\" {{\n  count = length(terraform_data.node)\n}}\n");
    let element = "node_index = node_index, ip = ip";
    assert_fix(
        &child(&parents, body),
        COMPOSITE,
        &converted("node_index in range(2)", "${node_index}-${ip}", element, &expected),
    );
}

#[test]
fn the_separator_is_in_no_key_of_the_parent() {
    for (for_each, keys, separator) in [
        ("{ x = 1 }", "keys({ x = 1 })", "-"),
        ("toset([\"x\", \"x-a\"])", "toset([\"x\", \"x-a\"])", "/"),
        ("toset([\"x-1/2\"])", "toset([\"x-1/2\"])", ":"),
        ("var.any", "keys(terraform_data.nodes)", "/"),
        ("{\n    x = 1\n  }", "keys(terraform_data.nodes)", "-"),
    ] {
        let parent =
            format!("variable \"any\" {{}}\nresource \"terraform_data\" \"nodes\" {{\n  for_each = {for_each}\n}}\n");
        let (clause, key) = (format!("node_key in {keys}"), format!("${{node_key}}{separator}${{ip}}"));
        let expected =
            converted(&clause, &key, "node_key = node_key", "  input = terraform_data.nodes[each.value.node_key].id\n");
        assert_fix(&child(&parent, "  input = terraform_data.nodes.id\n"), COMPOSITE, &expected);
    }
}

#[test]
fn a_count_that_cannot_be_copied_is_taken_from_the_parent() {
    for (count, clause) in [
        ("sensitive(2)", "node_index in range(length(terraform_data.node))"),
        ("1025", "node_index, node in terraform_data.node"),
    ] {
        let body = "  input = terraform_data.node[each.value.node_index].id\n";
        let expected = converted(clause, "${node_index}-${ip}", "node_index = node_index", body);
        assert_fix(&child(&NODES.replace('2', count), "  input = terraform_data.node.id\n"), COMPOSITE, &expected);
    }
}

#[test]
fn no_composite_key_is_offered_where_it_would_be_wrong() {
    let reads = "  input = terraform_data.node.id\n";
    let same_keys = NODES.replace("count = 2", "for_each = toset([\"a\"])");
    let reader = format!(
        "{NODES}resource \"terraform_data\" \"a\" {{\n  lifecycle {{\n    replace_triggered_by = [terraform_data.ip[\"a\"]]\n  }}\n}}\n"
    );
    let trigger = format!("{reads}  lifecycle {{\n    replace_triggered_by = [terraform_data.x[each.key]]\n  }}\n");
    for fixture in [
        child(&same_keys, reads),
        child(&reader, reads),
        child(NODES, &trigger),
        child(NODES, "  input = count.index\n"),
        child(NODES, reads).replace("toset([\"a\"])", "[\"a\"]"),
    ] {
        assert_no_fix(&fixture, "composite_key");
    }
}

#[test]
fn loops_are_nested_without_losing_anything() {
    let output = |value: &str| format!("output \"a\" {{\n  value = {value}\n}}\n");
    let lists = "Nest the loops and join their lists";
    for (before, title, after) in [
        ("[for a in [1] for b in [2] : [a, b]]", lists, "concat([], [for a in [1] : [for b in [2] : [a, b]]]...)"),
        ("[for a in [[[1]]] for b in a : b]", lists, "concat([], [for a in [[[1]]] : [for b in a : b]]...)"),
        ("[for b in a : b if b > 1 for a in [[2]]]", lists, "flatten([for a in [[2]] : [for b in a : b if b > 1]])"),
        (
            "{ for a in [1, 2] for b in [3] : b => a... }",
            OF_LOOP,
            "{ for pair in flatten([for a in [1, 2] : [for b in [3] : { key = b, value = a }]]) : pair.key => pair.value... }",
        ),
        (
            "{\n    for a in [1] : # why\n    a => b for b in [2]\n  }",
            OF_LOOP,
            "merge([\n    # why\n    for a in [1] : {\n      for b in [2] :\n      a => b\n    }\n  ]...)",
        ),
    ] {
        assert_fix(&output(before), title, &output(after));
    }
    let repaired =
        super::fixed(&tfeach_fixtures::split_files(&output("{ for a in [1, 2] for b in [3] : b => a }")), COMPOSITE);
    assert!(repaired[0].1.contains("\"${a}/${b}\" => a"), "a repeated key must not lose an entry: {repaired:?}");
}
