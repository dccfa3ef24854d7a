//! The repairs of the founding problems, on variations of them.

use tfeach_fixtures::{cases, fixtures, joined, split_files};

use super::{assert_no_fix, fixed, fully_fixed};
use crate::fixes::assert_no_fix_where;

const COMPOSITE: &str = "Convert to composite-key for_each (changes addresses)";

const INDEX: &str = "Loop over one list and index the others";

/// The configuration of a variation.
fn variation(name: &str) -> String {
    let fixture = fixtures("founding").into_iter().find(|it| it.name == format!("founding/{name}")).unwrap();
    joined(&fixture.files).replacen("--- main.tf\n", "", 1)
}

#[test]
fn the_lookup_and_the_lists_become_their_recorded_repairs() {
    let lookup = "Look up each distinct value once (changes addresses)";
    for (name, title) in
        [("founding-1-lookup-per-nested-value", Some(lookup)), ("founding-3-template-over-parallel-lists", None)]
    {
        let files = |variant| cases(&[variant]).into_iter().find(|case| case.name.starts_with(name)).unwrap().files;
        let result = title.map_or_else(|| fully_fixed(&files("broken")), |title| fixed(&files("broken"), title));
        assert!(result == files("fixed"), "{name} becomes:\n{}", joined(&result));
    }
}

#[test]
fn distinct_values_are_not_offered_where_meaning_or_a_reader_would_be_lost() {
    let lookup = variation("lookup-vsphere-list");
    let argument = "  name     = each.value.networks\n";
    let unrepeated = lookup.replace("  for_each = var.vms\n  name     = each.key\n", "");
    for fixture in [
        lookup.replace(argument, &format!("{argument}  site     = each.key\n")),
        lookup.replace("  type =", "  sensitive = true\n  type ="),
        lookup.replace("networks", "passwords"),
        lookup.replace("  for_each = var.vms\n  name     = each.key\n", "  count = 2\n"),
        format!("{lookup}output \"one\" {{\n  value = data.vsphere_network.network[\"edge\"].id\n}}\n"),
        format!("{unrepeated}resource \"terraform_data\" \"dns\" {{\n  input = vsphere_virtual_machine.vm.id\n}}\n"),
        variation("nested-secret-list"),
    ] {
        assert_no_fix(&fixture, "distinct_lookup");
    }
}

#[test]
fn a_data_source_is_looked_up_once_for_each_value_by_preference() {
    let project = tfeach_fixtures::Project::of_files(&split_files(&variation("lookup-vsphere-list")));
    assert_eq!(super::offers(&project)[0].1.title, "Look up each distinct value once");
}

#[test]
fn an_object_is_not_taken_for_a_collection_of_values() {
    let fixture = "resource \"random_pet\" \"a\" {\n  for_each = { x = { prefix = \"p\", zone = \"z\" } }\n  prefix = each.value\n}\n";
    assert_no_fix(fixture, "distinct_lookup");
    assert_no_fix(fixture, "composite_key");
}

#[test]
fn lists_stay_apart_where_merging_would_lose_or_change_something() {
    let (object, variables) = (variation("lists-in-a-passed-object"), variation("lists-separate-variables"));
    for fixture in [
        object.replace("output \"ports\" {", "output \"all\" {\n  value = var.balancers\n}\noutput \"ports\" {"),
        object.replace("balancer.backend_ports", "lookup(balancer, \"backend_ports\", [])"),
        object.replace("{ mode = \"off\" }", "{ mode = \"off\", backend_ports = [1] }"),
        variables.replace("[22, 80]", "[22, 80, 443]"),
        variables.replace("= var.rule_ports", "= reverse(var.rule_ports)"),
        variables
            .replace("type = list(number)", "type = list(number)\n  sensitive = true")
            .replace("output \"text\" {", "output \"text\" {\n  sensitive = true"),
    ] {
        assert_no_fix_where(&fixture, "parallel_lists", |fix| fix.title != INDEX);
        assert!(joined(&fixed(&split_files(&fixture), INDEX)).contains("%{ for i"));
    }
}

const MOVING: &str = "Convert to composite-key for_each, and move the existing instances";

/// The `from` and `to` of the moves that the second action writes.
fn moves(fixture: &str) -> Vec<String> {
    let text = joined(&fixed(&split_files(fixture), MOVING));
    let ends = text.lines().filter_map(|line| line.strip_prefix("  from = ").or(line.strip_prefix("  to   = ")));
    ends.map(Into::into).collect()
}

#[test]
fn existing_instances_move_under_the_first_parent() {
    let grant = |key: &str| format!("terraform_data.grant[\"{key}\"]");
    let parent = ["terraform_data.bucket", "terraform_data.bucket[\"logs\"]"].map(String::from);
    let children = ["ann", "logs-ann", "bob", "logs-bob"].map(grant);
    assert_eq!(moves(&variation("product-of-two-maps")), [&parent[..], &children[..]].concat());
    let file = |key: &str| format!("local_file.config[\"{key}\"]");
    let by_default = variation("product-counted-by-variable");
    assert_no_fix_where(&by_default, "composite_key", |fix| fix.title == MOVING);
    let name = by_default.split('"').nth(1).unwrap();
    let given = format!("{by_default}--- terraform.tfvars\n{name} = 2\n");
    assert_eq!(moves(&given), ["app", "0-app", "log", "0-log"].map(file));
    let rule = |key: &str| format!("random_pet.rule[\"{key}\"]");
    assert_eq!(moves(&variation("nested-set-of-keys")), ["db", "db-sql", "web", "web-http"].map(rule));
}

#[test]
fn no_moves_are_written_that_could_be_wrong() {
    let product = variation("product-of-two-maps");
    let by_variable = product.replace("toset([\"logs\", \"media\"])", "var.buckets")
        + "variable \"buckets\" {\n  type = set(string)\n}\n";
    for fixture in [
        format!("{product}terraform {{\n  required_version = \"~> 1.0.0\"\n}}\n"),
        format!("{by_variable}--- a.tfvars\nbuckets = [\"x\"]\n--- b.tfvars\nbuckets = [\"y\"]\n"),
        by_variable,
    ] {
        assert_no_fix_where(&fixture, "composite_key", |fix| fix.title != COMPOSITE);
        assert!(joined(&fixed(&split_files(&fixture), COMPOSITE)).contains("merge(["));
    }
}
