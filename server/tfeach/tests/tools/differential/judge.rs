//! Terraform's answers to many cases at once.

use std::process::Command;

use tfeach_syntax::Span;
use tfeach_values::{Cause, Marks, Reason, Type, Value, access, decode, show};

use super::{Case, FAILS, INFINITE, files, outline};
use crate::support::{Output, Project};

/// There is no answer where Terraform crashes or objects only in validation, or where the plan cannot be read back.
pub fn answers(cases: &[Case]) -> Vec<Option<String>> {
    let project = Project::new(&files(cases).collect::<Vec<_>>());
    let mut answers = vec![None; cases.len()];
    let accepted = without_rejected_variables(&project, cases, &mut answers);
    // A panic inside `can` is an error of that call, which `try` absorbs.
    let works = |text: &str| format!("try(can({text}), false)");
    let trial = |at: usize| {
        let text = &cases[at].expression;
        format!("[{}, {}]", works(&format!("[{text}]")), works(&format!("jsonencode([{text}])")))
    };
    let (mut known, mut pending) = (Vec::new(), Vec::new());
    for (at, verdict, _) in evaluate(&project, &accepted, &trial) {
        match verdict.parts().map(Value::as_bool).collect::<Vec<_>>()[..] {
            [Some(false), _] => answers[at] = Some(FAILS.into()),
            [Some(true), Some(false)] => answers[at] = Some(INFINITE.into()),
            [Some(true), _] => known.push(at),
            _ => pending.push(at),
        }
    }
    // `try` keeps out what only validation objects to, but would blur a result that is partly pending.
    let guarded = evaluate(&project, &known, &|at| format!("try([{}], [])[0]", cases[at].expression));
    for (at, value, ty) in guarded.into_iter().chain(evaluate(&project, &pending, &|at| cases[at].expression.clone())) {
        answers[at] = Some(outline(&value) + &ty.map(|ty| format!(" : {ty}")).unwrap_or_default());
    }
    answers
}

/// No `try` can guard a variable, so those that errors point at are taken away until the rest plan.
fn without_rejected_variables(project: &Project, cases: &[Case], answers: &mut [Option<String>]) -> Vec<usize> {
    let mut accepted: Vec<usize> = (0..cases.len()).collect();
    while accepted.iter().any(|at| !cases[*at].files.is_empty()) {
        let plan = terraform(project, &["plan", "-json"]);
        if plan.status == 0 {
            break;
        }
        let before = accepted.len();
        accepted.retain(|at| {
            let files = &cases[*at].files;
            let is_rejected = files.iter().any(|(name, _)| plan.stdout.contains(&format!("\"filename\":\"{name}\"")));
            if is_rejected {
                files.iter().for_each(|(name, _)| project.write(name, ""));
                answers[*at] = Some(FAILS.into());
            }
            !is_rejected
        });
        assert!(accepted.len() < before, "{}{}", plan.stdout, plan.stderr);
    }
    accepted
}

/// The value of each case's expression, and its type if all of them are known. Halves the cases if the plan fails.
fn evaluate(project: &Project, cases: &[usize], text: &dyn Fn(usize) -> String) -> Vec<(usize, Value, Option<String>)> {
    if cases.is_empty() {
        return Vec::new();
    }
    let items: String = cases.iter().map(|at| text(*at) + ",\n").collect();
    let readers = "resource \"terraform_data\" \"all\" {\ninput = local.all\n}\n\
                   output \"all\" {\nvalue = local.all\nsensitive = true\n}\n\
                   output \"exact\" {\nvalue = [for it in local.all : try(jsonencode(it), \"\")]\nsensitive = true\n}\n";
    project.write("main.tf", format!("locals {{\nall = [\n{items}]\n}}\n{readers}"));
    let plan = terraform(project, &["plan", "-json", "-out=../plan"]);
    let shown = if plan.status == 0 { terraform(project, &["show", "-json", "../plan"]) } else { plan };
    // serde_json would round the numbers.
    let Some(plan) = decode::json(&Value::string(shown.stdout)).ok().filter(|_| shown.status == 0) else {
        let (first, second) = cases.split_at(cases.len() / 2);
        let halves = if first.is_empty() { Vec::new() } else { vec![first, second] };
        return halves.into_iter().flat_map(|half| evaluate(project, half, text)).collect();
    };
    let plan = plan.value;
    let is_ours = |change: &&Value| part(change, &["name"]).as_str().is_some_and(|name| name == "all");
    let change = part(part(&plan, &["resource_changes"]).parts().find(is_ours).unwrap(), &["change"]);
    let [value, unknown, sensitive] =
        ["after", "after_unknown", "after_sensitive"].map(|it| part(&change, &[it, "input"]));
    let types = part(&plan, &["planned_values", "outputs", "all", "type", "1"]);
    // A plan file drops the sign of zero and the precision of a number, which `jsonencode` keeps. But its text is no
    // use where Terraform has composed the letter of an escape with an accent that follows.
    let texts = part(&plan, &["planned_values", "outputs", "exact", "value"]);
    let exact = |(position, stored): (usize, &Value)| {
        let decoded = texts.as_items().and_then(|texts| decode::json(&texts[position]).ok());
        decoded.map_or_else(|| stored.clone(), |decoded| decoded.value)
    };
    let value = Value::tuple(value.parts().enumerate().map(exact).collect());
    let values = restored(&value, &unknown, &sensitive);
    let ty = |position: usize| types.as_items().and_then(|types| show::json(&types[position]));
    values.parts().enumerate().map(|(position, value)| (cases[position], value.clone(), ty(position))).collect()
}

fn terraform(project: &Project, arguments: &[&str]) -> Output {
    Output::of(Command::new("terraform").args(arguments).current_dir(&project.root).env("CHECKPOINT_DISABLE", "1"), "")
}

/// Null if it is not there.
fn part(whole: &Value, path: &[&str]) -> Value {
    let found = path.iter().try_fold(whole.clone(), |whole, key| access::index(&whole, &Value::string(*key)));
    found.unwrap_or(Value::null(Type::Dynamic))
}

/// A plan writes a value as three trees: what is known, where it is unknown, and where it is sensitive.
fn restored(value: &Value, unknown: &Value, sensitive: &Value) -> Value {
    let inner = |key: &str| restored(&part(value, &[key]), &part(unknown, &[key]), &part(sensitive, &[key]));
    let whole = if unknown.as_bool() == Some(true) {
        Value::unknown(Type::Dynamic, Cause::new(Reason::Computed, "", Span::NONE))
    } else if let Some(items) = value.as_items() {
        Value::tuple((0..items.len()).map(|position| inner(&position.to_string())).collect())
    } else if value.as_fields().is_some() {
        let names = access::names(value).into_iter().chain(access::names(unknown));
        Value::object(names.map(|name| (name.clone(), inner(&name))).collect())
    } else {
        value.clone()
    };
    if sensitive.as_bool() == Some(true) { whole.marked(Marks::SENSITIVE) } else { whole }
}
