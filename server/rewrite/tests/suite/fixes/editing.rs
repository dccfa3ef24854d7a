//! Layout, placing and writing.

use tfeach_check::Analysis;
use tfeach_eval::paths::id_of;
use tfeach_eval::{Cancel, Source, constant};
use tfeach_fixtures::{Project, root};
use tfeach_rewrite::edit::names::{Names, element_noun, singular};
use tfeach_rewrite::edit::{self, Draft, Edit, Feature, place, write};
use tfeach_syntax::{Block, Expr, FileId, Span, parse_expression};
use tfeach_values::operators::identical;
use tfeach_values::{Marks, Value};

/// The first place in a file that has this text.
pub fn find(analysis: &Analysis, file: &str, text: &str) -> Span {
    let source = analysis.workspace().source(id_of(&root().join(file))).unwrap();
    let start = source.text.find(text).unwrap();
    Span::new(source.id, start, start + text.len())
}

/// Checks the text after the edits, with either line ending, and that the composed edits give the same.
#[track_caller]
fn assert_edits(text: &str, make: impl Fn(&Source) -> Vec<Edit>, expected: &str) {
    for ending in ["\n", "\r\n"] {
        let (project, cancel) = (Project::new(&text.replace('\n', ending)), Cancel::default());
        let source = project.analysis.workspace().source(id_of(&root().join("main.tf"))).unwrap();
        let mut draft = Draft::new(&project.analysis, &cancel);
        draft.apply(make(&source)).unwrap();
        let result = draft.after().workspace().source(source.id).unwrap().text.to_string();
        assert_eq!(result, expected.replace('\n', ending));
        assert_eq!(edit::apply(&source.text, &draft.edits()), Some(result));
    }
}

#[track_caller]
fn assert_replaced(text: &str, old: &str, new: &str, expected: &str) {
    let span = |source: &Source| source.text.find(old).map(|at| Span::new(source.id, at, at + old.len())).unwrap();
    assert_edits(text, |source| vec![Edit::replace(span(source), new)], expected);
}

fn first_block(source: &Source) -> &Block {
    &source.body().tree.blocks[0]
}

fn expression(text: &str) -> Expr {
    let parsed = parse_expression(FileId::NONE, text);
    assert!(parsed.errors.is_empty(), "{text}: {:?}", parsed.errors);
    parsed.tree
}

/// As `terraform fmt` leaves it.
const FORMATTED: &str = r#"locals {
  a       = [for x in [1, -2] : x - 1e-3 if !(x > -1)] # one
  größe   = { b = {}, c = var.d[0].e[*].f }            # two
  heredoc = <<-EOT
      kept   =   ${join(",", [1])} $${as  is}
    %{~if true}x%{endif~}
  EOT
  z       = provider::p::f("${1}${2}\"", [1]...)
  nested = merge([
    for k in var.ks : {
      "k" = k /* inline */
    }
  ]...)

  # alone
  odd = f(
    [
      1,
  ])
}
"#;

#[test]
fn blanks_are_those_of_terraform_fmt() {
    assert_eq!(tfeach_syntax::format::formatted(FORMATTED), FORMATTED);
    let squeeze = |line: &str| match line {
        _ if line.contains("kept") || line.contains("%{") || line == "  EOT" => format!("{line}\n"),
        _ => format!(
            "\t{}\n",
            line.split_whitespace().collect::<Vec<_>>().join(if line.contains(['#', '/']) { " " } else { "   " })
        ),
    };
    assert_eq!(tfeach_syntax::format::formatted(&FORMATTED.lines().map(squeeze).collect::<String>()), FORMATTED);
}

#[test]
fn any_text_can_be_laid_out() {
    let without_blanks = |text: &str| text.replace([' ', '\t'], "");
    for (at, _) in FORMATTED.char_indices() {
        for half in [&FORMATTED[..at], &FORMATTED[at..]] {
            assert_eq!(without_blanks(&tfeach_syntax::format::formatted(half)), without_blanks(half));
        }
    }
}

#[test]
fn runs_of_lines_are_split_and_joined() {
    let joined = "locals {\n  a      = 1 # x\n  longer = 2 # y\n  bb     = 3\n}\n";
    let split = "locals {\n  a = 1      # x\n  longer = [ # y\n  ]\n  bb = 3\n}\n";
    assert_replaced(joined, "2 # y", "[ # y\n]", split);
    let removal = |source: &Source| vec![Edit::replace(first_block(source).body.attributes[1].value.span, "2")];
    assert_edits(split, removal, "locals {\n  a      = 1 # x\n  longer = 2\n  bb     = 3\n}\n");
}

#[test]
fn an_unformatted_file_keeps_its_own_blanks() {
    let text = "locals {\n\ta=1  \n\tlonger   =  f( 2 )\n   odd = 3\n}\n";
    assert_replaced(text, "2", "g(4,5)", "locals {\n\ta=1  \n\tlonger   =  f( g(4, 5) )\n   odd = 3\n}\n");
    assert_replaced(text, "1", "[\n1,\n]", "locals {\n\ta=[\n\t\t1,\n\t]  \n\tlonger   =  f( 2 )\n   odd = 3\n}\n");
}

#[test]
fn a_heredoc_is_wrapped_whole() {
    let wrap = |source: &Source| write::wrap(&first_block(source).body.attributes[0].value, "yamldecode(", ")").into();
    assert_edits("locals {\n  a = <<E\n b:  1\nE\n}\n", wrap, "locals {\n  a = yamldecode(<<E\n b:  1\nE\n  )\n}\n");
}

#[test]
fn an_argument_goes_with_its_line() {
    for (text, expected) in [
        ("b {\n  gone = 1\n  a    = 2\n}\n", "b {\n  a = 2\n}\n"),
        ("b {\n  gone = 1\n\n  a = 2\n}\n", "b {\n  a = 2\n}\n"),
        ("b {\n  a = 2\n\n  gone = 1\n}\n", "b {\n  a = 2\n}\n"),
        ("b {\n  a = 2\n\n  gone = 1\n\n  c = 3\n}\n", "b {\n  a = 2\n\n  c = 3\n}\n"),
        ("b {\n  gone = 1 # why\n}\n", "b {\n  # why\n}\n"),
        ("b { gone = 1 }\n", "b {}\n"),
    ] {
        let remove = |it: &Source| vec![place::remove(it, first_block(it).body.attribute("gone").unwrap().span())];
        assert_edits(text, remove, expected);
    }
}

#[test]
fn an_argument_is_added_on_a_line_of_its_own() {
    for (text, last, first) in [
        ("b {}\n", "b {\n  new = 0\n}\n", "b {\n  new = 0\n}\n"),
        ("b { a = 1 }\n", "b {\n  a   = 1\n  new = 0\n}\n", "b {\n  new = 0\n  a   = 1\n}\n"),
        (
            "b { # x\n  a = 1 # y\n}\n",
            "b {       # x\n  a   = 1 # y\n  new = 0\n}\n",
            "b { # x\n  new = 0\n  a   = 1 # y\n}\n",
        ),
        ("b {\n  c {}\n}\n", "b {\n  new = 0\n\n  c {}\n}\n", "b {\n  new = 0\n\n  c {}\n}\n"),
    ] {
        let (text, last, first) = (
            tfeach_syntax::format::formatted(text),
            tfeach_syntax::format::formatted(last),
            tfeach_syntax::format::formatted(first),
        );
        assert_edits(&text, |it| place::add_argument(it, &first_block(it).body, "new", "0"), &last);
        assert_edits(&text, |it| place::add_first_argument(it, &first_block(it).body, "new", "0"), &first);
    }
}

#[test]
fn an_item_is_added_in_the_style_of_the_others() {
    for (value, name, expected) in [
        ("{}", Some("a b"), "{ \"a b\" = 0 }"),
        ("{ a = 1 }", Some("b"), "{ a = 1, b = 0 }"),
        ("{\n  a = 1, # x\n}", Some("b"), "{\n  a = 1, # x\n  b = 0,\n}"),
        ("[\n  1 # x\n]", None, "[\n  1, # x\n  0\n]"),
    ] {
        let add = |it: &Source| place::add_item(it, &it.body().tree.attributes[0].value, name, "0").unwrap();
        assert_edits(&format!("v = {value}\n"), add, &format!("v = {expected}\n"));
    }
}

#[test]
fn a_local_goes_above_its_user() {
    let user = "# About b.\nb {\n  a = 1\n}\n";
    let add = |source: &Source| {
        let last = source.body().tree.blocks.last().unwrap().body.attributes.last().unwrap();
        place::add_local(source, last.value.span, "n", "0").unwrap()
    };
    assert_edits(&format!("# File.\n\n{user}"), add, &format!("# File.\n\nlocals {{\n  n = 0\n}}\n\n{user}"));
    assert_edits(&format!("locals {{\n  m = 1\n}}\n{user}"), add, &format!("locals {{\n  m = 1\n  n = 0\n}}\n{user}"));
    assert_edits("locals {\n  m = 1\n  o = 2\n}\n", add, "locals {\n  m = 1\n  n = 0\n  o = 2\n}\n");
    let after = |source: &Source| vec![place::add_block_after(source, first_block(source), "c {\nd = 1\n}")];
    assert_edits("b {\n} # end\n", after, "b {\n} # end\n\nc {\n  d = 1\n}\n");
}

#[test]
fn written_values_read_back_the_same() {
    let text = r#"{ "for" = "$${a} %%{b} $$${c} %$${d} \"\\\n\u0001", "a b" = [0.1, -12345678901234567890123, null], "null" = {} }"#;
    let value = constant(&expression(text)).unwrap();
    let written = write::value(&value).unwrap();
    assert!(identical(&constant(&expression(&written)).unwrap(), &value), "{written}");
    assert_eq!(write::value(&Value::tuple(vec![Value::string("x").marked(Marks::SENSITIVE)])), None);
    for part in ["a$", "%", "${x}", "\"$$"] {
        let template = expression(&format!("\"{}${{1}}\"", write::string_part(part)));
        assert_eq!(constant(&template).unwrap().as_str().unwrap().as_str(), format!("{part}1"));
    }
    assert_eq!([write::attribute("a-b"), write::attribute("1")], [".a-b", "[\"1\"]"]);
}

#[test]
fn steps_go_after_the_whole_expression() {
    for (value, expected) in [("a.b", "a.b[0]"), ("a[*].b", "(a[*].b)[0]"), ("a ? b : c", "(a ? b : c)[0]")] {
        let append = |source: &Source| write::append(&source.body().tree.attributes[0].value, "[0]");
        assert_edits(&format!("v = {value}\n"), append, &format!("v = {expected}\n"));
    }
}

#[test]
fn names_come_from_the_code_and_shadow_nothing() {
    let words = ["policies", "addresses", "aliases", "status", "caches", "branches", "ips", "dns", "s", "größen"];
    let ones = ["policy", "address", "alias", "status", "cache", "branch", "ip", "dns", "s", "größen"];
    assert_eq!(words.map(singular), ones);
    for collection in ["var.disks", "toset(local.disk_list)", "each.value[\"disks_by_name\"]", "disks.value"] {
        assert_eq!(element_noun(&expression(collection)).as_deref(), Some("disk"), "{collection}");
    }
    let project = Project::new("b {\n  dynamic \"rule\" {\n    for_each = [for disk in var.modules : 1]\n  }\n}\n");
    let span = find(&project.analysis, "main.tf", "1");
    let mut names = Names::at(&project.analysis.workspace().source(span.file).unwrap(), span);
    let taken = ["var.disks", "var.rules", "var.modules", "var.disks"].map(|it| names.element_of(&expression(it)));
    assert_eq!(taken, ["disk_item", "rule_item", "module_item", "disk_2"]);
}

#[test]
fn features_follow_the_required_version() {
    let with_optional = "variable \"a\" {\n  type = object({ b = optional(string) })\n}\n";
    for (constraint, more, is_allowed, is_assured) in [
        (">= 1.3", "", true, true),
        (">= 1.0", "", true, false),
        ("~> 1.2.0", "", false, false),
        ("~> 1.2.0", with_optional, true, true),
    ] {
        let project = Project::new(&format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n{more}"));
        let module = project.analysis.workspace().module(id_of(&root()));
        assert_eq!(
            Feature::Optional.is_allowed(project.analysis.workspace(), project.analysis.layout(), &module),
            is_allowed,
            "{constraint}"
        );
        assert_eq!(Feature::Optional.is_assured(&module), is_assured, "{constraint}");
    }
}
