//! Rules about blocks and references.

use tfeach_check::Severity::{Error, Warning};

use super::{block, clean, only, output, resource};

#[test]
fn an_instance_key_must_suit_the_block() {
    let blocks = resource("one", "") + &resource("list", "count = 2") + &resource("map", "for_each = { a = 1 }");
    for (value, rule, place, words) in [
        ("try(terraform_data.one[0].id, null)", "needless-instance-key", "terraform_data.one[0]", "neither"),
        (r#"terraform_data.list["a"]"#, "wrong-instance-key", r#""a""#, "go by number"),
        ("terraform_data.list[2]", "index-out-of-range", "2", "has 2 instances"),
        ("terraform_data.map[0]", "wrong-instance-key", "0", r#"It has "a""#),
        (r#"terraform_data.map["b"]"#, "missing-key", r#""b""#, "no instance"),
        ("terraform_data.map[*].id", "splat-on-map", "terraform_data.map[*].id", "values(terraform_data.map)[*].id"),
    ] {
        only(&(blocks.clone() + &output(value)), rule, Error, place).says(words);
    }
}

#[test]
fn a_splat_on_unseen_instances_is_a_warning() {
    let blocks = "variable \"all\" {}\n".to_string() + &resource("a", "for_each = var.all");
    only(&(blocks.clone() + &output("terraform_data.a[*].id")), "splat-on-map", Warning, "terraform_data.a[*].id");
    clean(&(blocks + &output("terraform_data.a[*].primary")));
}

#[test]
fn keys_used_on_another_block_point_at_both() {
    let fixture = resource("net", "for_each = { core = 1 }")
        + &resource(
            "subnet",
            r#"for_each = { "core/app" = 1, "core/db" = 2 }; input = terraform_data.net[each.key].id"#,
        );
    only(&fixture, "mismatched-keys", Error, "each.key")
        .says("Only the start of this key")
        .points_at(&["for_each = { core = 1 }", r#"{ "core/app" = 1, "core/db" = 2 }"#]);
}

#[test]
fn iterators_are_checked_inside_try_and_without_instances() {
    for (body, rule, place, words) in [
        ("for_each = {}; input = try(each.size, 1)", "iterator-without-value", "each.size", "`each.value.size`"),
        ("for_each = {}; input = each.valeu", "iterator-without-value", "each.valeu", "`each.value`."),
        ("for_each = {}; input = each", "iterator-without-value", "each", "`.key` or `.value`"),
        ("count = 0; input = count.key", "iterator-without-value", "count.key", "only `index`"),
        ("count = 0; input = each.size", "iterator-out-of-scope", "each.size", "uses `count`"),
        ("input = [for subnet in [] : subent.id]", "name-out-of-scope", "subent", "in scope is `subnet`"),
        ("input = [for it in it : 1]", "name-out-of-scope", "it", "the body of its `for`"),
        ("input = try(web, 1)", "name-out-of-scope", "web", "put it in quotes"),
    ] {
        only(&resource("a", body), rule, Error, place).says(words);
    }
}

#[test]
fn an_undeclared_name_points_at_a_near_one() {
    let declared = block("locals", "subnets = []") + &block("data \"aws_ami\" \"base\"", "");
    only(&(declared.clone() + &output("local.subents")), "misspelt-reference", Error, "local.subents")
        .points_at(&["subnets"]);
    only(&(declared.clone() + &output("aws_ami.base.id")), "misspelt-reference", Error, "aws_ami.base")
        .says("`data.aws_ami.base`");
    let ignored = "--- .gitignore\ngenerated.tf\n";
    only(&(declared.clone() + &output("local.subents") + ignored), "misspelt-reference", Warning, "local.subents");
    clean(&(declared + &output("[local.generated, var.injected, aws_kms_key.key.arn]") + ignored));
}

fn parts(body: &str) -> String {
    block("data \"cloudinit_config\" \"a\"", body)
}

#[test]
fn a_malformed_dynamic_block_gives_its_first_mistake() {
    for (body, place, words) in [
        ("count = 2; content {}", "count", "range(N)"),
        ("for_each = [1]", r#"dynamic "part""#, "no `content`"),
        ("for_each = [1]; content = {}", "content", "no `=`"),
        ("for_each = [1]; content {}; content {}", "content", "more than one"),
        (r#"for_each = [1]; iterator = "it"; content { content = it.value }"#, r#""it""#, "without quotes"),
    ] {
        only(&parts(&block("dynamic \"part\"", body)), "malformed-dynamic", Error, place).says(words);
    }
}

#[test]
fn a_fallback_hides_a_missing_value_step() {
    let part = |value: &str| {
        parts(&block("dynamic \"part\"", &format!("for_each = [{{ a = 1 }}]; content {{ content = {value} }}")))
    };
    only(&part("try(part.a, 2)"), "iterator-without-value", Warning, "part.a").says("fallback is always used");
    only(&part(r#"lookup(part, "a", 2)"#), "iterator-without-value", Warning, r#"lookup(part, "a", 2)"#);
    clean(&part(r#"lookup(part, "key", 2)"#));
}

#[test]
fn a_provider_may_use_reserved_words_in_its_own_blocks() {
    let lifecycle = block("dynamic \"lifecycle\"", "for_each = [1]; content {}");
    only(&resource("a", &lifecycle), "cannot-be-dynamic", Error, r#"dynamic "lifecycle""#);
    let unknown = |body: &str| block("resource \"acme_pod\" \"a\"", &block("container", body));
    clean(&unknown(&lifecycle));
    clean(&unknown(r#"count = 2; for_each = "request""#));
    only(&unknown("for_each = [1]; port = container.value"), "misplaced-for-each", Warning, "for_each");
    let rules = block("dynamic \"ingress\"", "for_each = [80]; content { from_port = ingress.value }");
    clean(&block("resource \"aws_security_group\" \"a\"", &rules));
}

#[test]
fn only_opentofu_repeats_a_provider() {
    let provider = block("provider \"aws\"", r#"alias = "by"; for_each = { a = 1 }"#);
    let user = block("resource \"aws_vpc\" \"a\"", r#"for_each = { a = 1 }; provider = aws.by[each.key]"#);
    clean(&(provider.clone() + &user));
    let terraform = "--- tfeach.toml\ndialect = \"terraform\"\n";
    only(&(provider + terraform), "misplaced-for-each", Error, "for_each");
    only(&(user + terraform), "computed-reference", Error, "aws.by[each.key]");
}

#[test]
fn depends_on_takes_whole_fixed_addresses() {
    for (list, place) in [
        ("concat([], [])", "concat([], [])"),
        ("[terraform_data.a[0].id]", "terraform_data.a[0].id"),
        ("[terraform_data.a[*]]", "terraform_data.a[*]"),
    ] {
        only(
            &(resource("a", "count = 1") + &resource("b", &format!("depends_on = {list}"))),
            "computed-reference",
            Error,
            place,
        );
    }
}

#[test]
fn a_connection_is_held_to_the_rules_of_a_destroy_provisioner() {
    let host = |when: &str| {
        let provisioner = block("provisioner \"local-exec\"", &format!("{when}; command = self.id"));
        resource("a", &format!("for_each = {{ a = 1 }}; connection {{ host = each.value }}; {provisioner}"))
    };
    only(&host("when = destroy"), "destroy-provisioner-reference", Error, "each.value").points_at(&["when = destroy"]);
    clean(&host(""));
}

#[test]
fn a_provider_is_found_at_any_depth_of_a_repeated_module() {
    let below = "--- a/main.tf\nmodule \"b\" {\n  source = \"../b\"\n}\n--- b/main.tf\nprovider \"aws\" {\n  region = \"x\"\n}\n";
    let call = |more: &str| block("module \"a\"", &format!("source = \"./a\"; {more}")) + below;
    only(&call("count = 0"), "repeated-module-provider", Error, "count").points_at(&[r#"provider "aws""#]);
    clean(&call("depends_on = []"));
}

#[test]
fn an_import_needs_a_key_for_each_repeated_step() {
    let import = |target: &str| {
        block("import", &format!("to = {target}; id = \"x\""))
            + &block("module \"m\"", r#"source = "./m"; for_each = { a = 1 }"#)
            + "--- m/main.tf\n"
            + &resource("b", "count = 1")
    };
    only(&import("module.m.terraform_data.b[0]"), "import-target", Error, "module.m").says("which instance");
    only(&import(r#"module.m["z"].terraform_data.b[0]"#), "import-target", Error, r#"module.m["z"]"#)
        .says(r#"It has "a""#);
    let target = r#"module.m["a"].terraform_data.b["0"]"#;
    only(&import(target), "import-target", Error, target).says("string key");
    clean(&import(r#"module.m["a"].terraform_data.b[0]"#));
    only(&import("terraform_data.new"), "import-target", Warning, "terraform_data.new").says("-generate-config-out");
}

#[test]
fn a_cycle_is_followed_through_a_modules_inputs_and_outputs() {
    let inner =
        "--- m/main.tf\nvariable \"a\" {}\nvariable \"b\" {}\n".to_string() + &block("output \"a\"", "value = var.a");
    let call = |arguments: &str| block("module \"m\"", &format!("source = \"./m\"; {arguments}")) + &inner;
    only(&call("a = module.m.a; b = 1"), "cycle", Error, "module.m").says("`module.m.output.a`").points_at(&["var.a"]);
    clean(&call("a = 1; b = module.m.a"));
    clean(&call("count = 1; a = 1; b = module.m[0].a"));
    only(&call("count = 1; a = 1; b = module.m[count.index].a"), "cycle", Error, "module.m");
    clean(&block("module \"m\"", r#"source = "acme/remote/aws"; b = module.m.a"#));
}

#[test]
fn a_very_long_cycle_is_one_short_finding() {
    const LENGTH: usize = 50_000;
    let chain: String = (0..LENGTH).map(|at| format!("l{at} = local.l{}\n", (at + 1) % LENGTH)).collect();
    let project = tfeach_fixtures::Project::new(&block("locals", &chain));
    let cycles: Vec<_> = project.problems().into_iter().filter(|it| it.rule.name == "cycle").collect();
    assert_eq!(cycles.len(), 1);
    assert!(cycles[0].title().ends_with("`local.l10` → 49989 more"), "{}", cycles[0].title());
}

#[test]
fn a_self_reference_fails_only_once_there_is_an_instance() {
    let node = |count: &str| {
        "variable \"n\" {}\n".to_string() + &resource("a", &format!("count = {count}; input = terraform_data.a[0].id"))
    };
    only(&node("2"), "self-reference", Error, "terraform_data.a");
    only(&node("var.n"), "self-reference", Warning, "terraform_data.a");
}

#[test]
fn a_name_declared_twice_points_at_the_first() {
    only(&(block("locals", "a = 1") + &block("locals", "a = 2")), "evaluation-failure", Error, "a")
        .says("twice")
        .points_at(&["a"]);
}
