//! Generated expressions and variables, answered by both Terraform and tfeach.
//!
//! `TFEACH_SEED` and `TFEACH_CASES` choose what is generated. docs/accuracy.md has the method.

#[path = "../../../../../tests/expressions/generator.rs"]
mod generator;
mod judge;

use std::path::Path;
use std::sync::Arc;

use generator::{FILES, Generator, grammar, setting};
use tfeach_check::Analysis;
use tfeach_eval::{Change, EmptyHost, Inputs, Scenario, Workspace};
use tfeach_values::{Marks, Value, functions, show};

const FAILS: &str = "error";
const INFINITE: &str = "infinite";
/// One plan answers this many cases.
const BATCH: usize = 1_000;

struct Case {
    expression: String,
    /// A `variable` block and the line that gives it a value, each in a file of its own.
    files: Vec<(String, String)>,
}

#[test]
fn known_expressions_agree() {
    compare(&["known"], 999, |generator, _| Case { expression: generator.draw("EXPRESSION", 1), files: Vec::new() });
}

#[test]
fn pending_and_sensitive_operands_agree() {
    compare(&["known", "pending"], 995, |generator, _| Case {
        expression: generator.draw("PROBE", 1),
        files: Vec::new(),
    });
}

#[test]
fn type_constraints_agree() {
    compare(&["variables"], 995, |generator, number| {
        let text = generator.draw("CASE", 3);
        let (body, value) = text.split_once(" <- ").unwrap();
        let files = vec![
            (format!("v{number}.tf"), format!("variable \"v{number}\" {{\n{body}\n}}\n")),
            (format!("v{number}.auto.tfvars"), format!("v{number} = {value}\n")),
        ];
        Case { expression: format!("var.v{number}"), files }
    });
}

#[test]
fn the_grammars_call_every_function_that_tfeach_runs() {
    let text = grammar(&["known", "pending"]);
    let names = functions::all().filter(|function| !function.only_in_opentofu).map(|function| function.name);
    let mut missing: Vec<&str> = names.filter(|name| !text.contains(&format!("{name}("))).collect();
    missing.sort_unstable();
    assert_eq!(missing, ["base64gzip", "rsadecrypt"]);
}

/// `per_mille` is the least agreement that passes.
fn compare(grammars: &[&str], per_mille: usize, draw: impl Fn(&mut Generator, usize) -> Case) {
    let text = grammar(grammars);
    let mut generator = Generator::new(&text, setting("TFEACH_SEED", 1));
    let cases: Vec<Case> = (0..setting("TFEACH_CASES", 1_000) as usize).map(|at| draw(&mut generator, at)).collect();
    let (mut differences, mut answered) = (Vec::new(), Vec::new());
    for batch in cases.chunks(BATCH) {
        for ((case, theirs), ours) in batch.iter().zip(judge::answers(batch)).zip(answers(batch)) {
            let shown: String = case.files.iter().map(|file| file.1.as_str()).chain([&*case.expression]).collect();
            match &theirs {
                None => println!("Terraform gives no answer to {shown}"),
                Some(theirs) if *theirs == ours => {}
                Some(theirs) => differences.push(format!("{shown}\n  Terraform: {theirs}\n  tfeach:    {ours}")),
            }
            answered.extend(theirs);
        }
    }
    differences.sort_by_key(String::len);
    let (count, failing) = (answered.len(), answered.iter().filter(|answer| *answer == FAILS).count());
    let agreed = count - differences.len();
    println!("{}\n{grammars:?}: {agreed} of {count} agree; {failing} fail in Terraform", differences.join("\n"));
    assert!(count * 100 >= cases.len() * 99 && failing * 2 < count, "too few cases have a value");
    assert!(agreed * 1_000 >= count * per_mille);
}

fn files(cases: &[Case]) -> impl Iterator<Item = (&str, &str)> {
    // Later releases accept more than the judge does.
    let pin = ("version.tf", "terraform {\n  required_version = \"< 1.16\"\n}\n");
    FILES
        .into_iter()
        .chain([pin])
        .chain(cases.iter().flat_map(|case| &case.files).map(|(name, text)| (&**name, &**text)))
}

fn answers(cases: &[Case]) -> Vec<String> {
    let root = std::path::absolute(Path::new("/project")).unwrap();
    let changes: Vec<Change> = files(cases).map(|(name, text)| Change::Text(root.join(name), text.into())).collect();
    let (workspace, _) = Workspace::new(Arc::new(EmptyHost), &root).changed(&changes);
    let scenario = Scenario::as_planned(&workspace, &root, &Inputs::default()).unwrap();
    let expressions: Vec<&str> = cases.iter().map(|case| case.expression.as_str()).collect();
    let answer = |value: Value| match show::json(&value.unmarked(Marks::SECRET)) {
        _ if !value.is_wholly_known() => outline(&value),
        Some(_) => format!("{} : {}", outline(&value), show::type_json(&value.ty())),
        None => INFINITE.into(),
    };
    let module = workspace.module(scenario.root);
    let is_misdeclared = |text: &str| {
        let variable = text.strip_prefix("var.").and_then(|name| module.variables.get(name));
        variable.is_some_and(|it| !it.declared().problems.is_empty())
    };
    let results = Analysis::new(workspace, vec![root], Inputs::default()).evaluate(&scenario, &expressions);
    let results =
        results.into_iter().zip(expressions).map(|(result, text)| result.ok().filter(|_| !is_misdeclared(text)));
    results.map(|result| result.map_or(FAILS.into(), answer)).collect()
}

/// The value without its type. A pending part is `?`, and a sensitive one is wrapped in `sensitive(…)`.
fn outline(value: &Value) -> String {
    if value.marks().intersects(Marks::SECRET) {
        return format!("sensitive({})", outline(&value.unmarked(Marks::SECRET)));
    }
    let joined = |parts: Vec<String>| parts.join(", ");
    match (value.as_items(), value.as_fields()) {
        _ if value.is_unseen() || value.is_loose() => "unseen".into(),
        _ if value.is_pending() => "?".into(),
        (Some(items), _) => format!("[{}]", joined(items.iter().map(outline).collect())),
        (_, Some(fields)) => {
            format!("{{{}}}", joined(fields.iter().map(|(key, part)| format!("{key:?} = {}", outline(part))).collect()))
        }
        _ => show::one_line(value),
    }
}
