//! The repairs of templates and data files, and their translation into HCL.

use tfeach_eval::paths::id_of;
use tfeach_eval::{BlockKind, Cancel};
use tfeach_fixtures::{Files, Project, assert_snapshot, cases, fixtures, root, split_files};
use tfeach_rewrite::refactors;
use tfeach_syntax::Span;
use tfeach_values::show;

use super::{assert_fix, assert_no_fix, edited, fixed, fully_fixed};
use crate::fixes::assert_no_fix_where;

const NATIVE: &str = "Replace template with native HCL";

/// The managed instances, and the values of the named outputs. Nothing if a problem is left or an output is missing.
fn meaning(files: &Files, outputs: &[String]) -> Option<(Vec<String>, Vec<Option<String>>)> {
    let project = Project::of_files(files);
    if !project.problems().is_empty() {
        return None;
    }
    let (workspace, scenario) = (project.analysis.workspace(), project.scenario());
    let module = workspace.module(scenario.root);
    let value = |name: &String| {
        let code = workspace.text(module.outputs.get(name.as_str())?.body.value("value")?.span);
        Some(show::json(&project.analysis.evaluate(&scenario, &[&code]).remove(0).ok()?))
    };
    let managed = super::plan(&project).instances(BlockKind::Managed);
    Some((managed.iter().map(ToString::to_string).collect(), outputs.iter().map(value).collect::<Option<_>>()?))
}

#[test]
fn cases_get_the_meaning_of_their_repairs_but_for_those_recorded() {
    let repairs = cases(&["fixed"]);
    let mut others = String::new();
    for case in cases(&["broken", "silent"]) {
        let name = format!("{}/fixed", case.name.split('/').next().unwrap());
        let repair = repairs.iter().find(|it| it.name == name).unwrap();
        let project = Project::of_files(&case.files);
        let module = project.analysis.workspace().module(project.scenario().root);
        let outputs: Vec<String> = module.outputs.keys().map(ToString::to_string).collect();
        let wanted = meaning(&repair.files, &outputs);
        if wanted.is_none() || meaning(&fully_fixed(&case.files), &outputs) != wanted {
            others += &format!("{}\n", case.name);
        }
        if case.name.starts_with("founding-4") || case.name.starts_with("founding-3-indented") {
            let (finding, fix) = super::offers(&project).into_iter().find(|it| it.1.title.starts_with(NATIVE)).unwrap();
            assert_eq!(meaning(&super::applied(&case.files, &finding, &fix), &outputs), wanted, "{} as HCL", case.name);
        }
    }
    assert_snapshot("summaries/cases-repaired-otherwise", &others);
}

#[test]
fn decoding_splitting_and_aligning_are_one_action() {
    let files = fixtures("templates").into_iter().find(|it| it.name.contains("decode-split")).unwrap().files;
    assert!(
        fixed(
            &files,
            "One instance per YAML document, and move the existing instances, assuming that the defaults are the live values"
        ) == fully_fixed(&files)
    );
}

fn rendering(variables: &str) -> String {
    format!(
        "output \"o\" {{\n  value = yamldecode(templatefile(\"${{path.module}}/t.tpl\", {variables}))\n}}\n--- t.tpl\n"
    )
}

#[test]
fn a_name_that_another_call_passes_is_changed_in_the_call() {
    let calls = |name: &str| {
        let call = |name| format!("templatefile(\"${{path.module}}/t.tpl\", {{ {name} = 1 }})");
        format!("locals {{\n  a = {}\n  b = {}\n}}\n", call("ports"), call(name))
    };
    assert_fix(
        &format!("{}--- t.tpl\nn${{ports}}\n", calls("port")),
        "Pass `port` under the name `ports`",
        &calls("ports"),
    );
}

#[test]
fn a_name_that_is_read_is_not_passed_empty() {
    assert_no_fix(&(rendering("{}") + "a: ${size}\n"), "pass_template_name");
}

#[test]
fn secret_documents_give_no_keys() {
    let fixture =
        "resource \"terraform_data\" \"a\" {\n  input = yamldecode(sensitive(\"name: a\\n---\\nname: b\"))\n}\n";
    assert_no_fix_where(fixture, "decode_documents", |fix| fix.edits.iter().any(|it| it.text.contains("for_each")));
}

fn translated(files: &Files) -> Result<Files, String> {
    let at = files[0].1.find("decode(").unwrap();
    let place = Span::new(id_of(&root().join("main.tf")), at, at);
    let refactoring = refactors::named("template-to-hcl").unwrap();
    let fix =
        tfeach_rewrite::refactor(&Project::of_files(files).analysis, refactoring, place, None, &Cancel::default())?;
    Ok(edited(files, &fix.edits))
}

#[test]
fn what_cannot_be_translated_exactly_is_refused_with_the_reason() {
    let refusals = [
        ("{ n = 1 }", "a: &x ${n}\nb: *x\n", "anchor"),
        ("{ n = \"x\\nc: 1\" }", "a: v${n}\n", "of its own"),
        ("{ n = \"c: 1\" }", "a: 1\n${n}\n", "no key"),
        ("{ n = true }", "a:\n  b: 1\n%{ if n ~}\n  c: 1\nd: 1\n%{ endif ~}\n", "part of an entry"),
        ("{ n = path.module }", "a:\n%{ for path in [1] ~}\n  - x${n}\n%{ endfor ~}\n", "loop variables"),
    ];
    for (variables, template, reason) in refusals {
        let refusal = translated(&split_files(&(rendering(variables) + template))).unwrap_err();
        assert!(refusal.contains(reason), "{template} is refused with: {refusal}");
    }
}

#[test]
fn a_file_that_the_inputs_choose_is_not_translated() {
    let with_name = |name: &str| {
        let main = rendering("{}").replace("/t.tpl\"", "/${local.name}\"");
        split_files(&format!(
            "variable \"name\" {{\n  default = \"t.tpl\"\n}}\nlocals {{\n  name = {name}\n}}\n{main}a: 1\n"
        ))
    };
    assert!(translated(&with_name("var.name")).unwrap_err().contains("the inputs choose"));
    assert!(translated(&with_name("\"t.tpl\"")).unwrap()[0].1.contains("value = { a = 1 }"));
}

#[test]
fn a_list_as_the_only_yaml_item_of_a_heredoc_becomes_the_whole_sequence() {
    let output = |lines: &str| {
        format!("output \"o\" {{\n  value = yamldecode(<<-EOT\n    hosts:{lines}\n    port: 1\n  EOT\n  )\n}}\n")
    };
    let title = "Write it once for each element";
    assert_fix(&output("\n      - ${[\"a\", \"b\"]}"), title, &output(" ${jsonencode([\"a\", \"b\"])}"));
    assert_no_fix_where(&output("\n      - ${[\"a\", \"b\"]}\n      - c"), "write_collection", |fix| {
        fix.edits.len() > 2
    });
}
