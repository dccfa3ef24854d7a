use tfeach_eval::WrittenStep;

use crate::prelude::*;

rule! {
    /// An `import` block names an instance that the configuration does not make.
    ///
    /// The target needs a string key for each `for_each` on the way to it, a number for each `count`, and no other. A target
    /// that is not declared at all is a warning, since `plan -generate-config-out` can write it.
    ///
    /// ```diff fails
    ///  import {
    /// -  to = terraform_data.account
    /// +  to = terraform_data.account["billing"]
    ///    id = "id-1001"
    ///  }
    ///
    ///  resource "terraform_data" "account" {
    ///    for_each = toset(["billing"])
    ///  }
    /// ```
    "import-target",
    Event(check, [Imported]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Imported { block, target } = *event else { return };
    let Some(finding) = of_target(frame, target).filter(|_| !block.body.damaged) else { return };
    findings.push(in_import(finding.failing_at(target.span), block, frame));
}

pub(crate) fn in_import(finding: Finding, block: &Block, frame: &Frame) -> Finding {
    // Only the open pass shows what holds whatever the inputs, and an import with no rounds is not checked.
    let has_round = |for_each| frame.peek(for_each).is_some_and(|it| it.parts().next().is_some());
    let is_certain = frame.scenario().is_none() && block.body.value("for_each").is_none_or(has_round);
    let finding = finding.related(block.header(), "in this import");
    if is_certain { finding } else { finding.into_warning() }
}

fn of_target(frame: &Frame, target: &Expr) -> Option<Finding> {
    let mut module: Arc<Module> = frame.module().clone();
    for step in WrittenStep::all(target)? {
        if !module.exists() || module.may_have_lost_declaration() {
            return None;
        }
        let Some(item) = step.item_in(&module) else {
            let finding = Finding::warning(&RULE, step.reference.span, message!("`{}` is not declared", step.name));
            return Some(finding.help("Declare it, or plan with `-generate-config-out`.").unless_added_to(&module));
        };
        let (reference, keyed) = (step.reference, step.indexed);
        let names_nothing = |part: &&Expr| match Target::of(part) {
            Some(Target::Each(name)) => !matches!(name.name.as_str(), "key" | "value"),
            Some(target @ (Target::Variable(_) | Target::Local(_))) => frame.module().resolve(&target).is_none(),
            _ => false,
        };
        if let Some(part) = keyed.and_then(|it| it.index_key()?.descendants().into_iter().find(names_nothing)) {
            let message = message!("the key reads `{}`, which does not exist", frame.workspace().text(part.span));
            return Some(Finding::error(&RULE, part.span, message).unless_added_to(frame.module()));
        }
        let key = keyed.and_then(|step| frame.peek(step.index_key()?));
        let problem = wrong_form(Repeat::of(module.block(item)), keyed.is_some(), key.as_ref())
            .or_else(|| no_instance(frame, reference, keyed?, key.as_ref()?));
        if let Some((problem, help)) = problem {
            let address = module.address(item);
            let finding =
                Finding::error(&RULE, keyed.unwrap_or(reference).span, message!("`{address}` {problem}")).help(help);
            return Some(finding.related(module.header(item), message!("`{address}` is declared here")));
        }
        let Item::Call(position) = item else { return None };
        module = frame.workspace().module(module.calls[position].directory?);
    }
    None
}

fn wrong_form(repeat: Option<Repeat>, has_key: bool, key: Option<&Value>) -> Option<(Message, Message)> {
    let kind = key.filter(|key| !key.marks().contains(Marks::LOOSE)).map(Value::kind);
    let (problem, help) = match (repeat, has_key, kind) {
        (None, true, _) => ("is not repeated, so the import must not give it a key", "Remove the brackets."),
        (Some(Repeat::Count(_)), false, _) => {
            ("has `count`, so the import must say which instance", "Add its number, as in `[0]`.")
        }
        (Some(Repeat::ForEach(_)), false, _) => {
            ("has `for_each`, so the import must say which instance", "Add its key, as in `[each.key]`.")
        }
        (Some(Repeat::Count(_)), _, Some(Kind::String)) => {
            ("has `count`, but the import gives it a string key", "Use a number.")
        }
        (Some(Repeat::ForEach(_)), _, Some(Kind::Number)) => (
            "has `for_each`, but the import gives it a number",
            "Use the instance's key. Over a list, `each.key` is the position.",
        ),
        _ => return None,
    };
    Some((problem.into(), help.into()))
}

/// Only the root's own blocks can be read from here, so a key inside a module is not checked.
fn no_instance(frame: &Frame, reference: &Expr, keyed: &Expr, key: &Value) -> Option<(Message, Message)> {
    let instances =
        Target::of(reference).and_then(|_| frame.peek(reference)).filter(|it| it.is_known() && key.is_known())?;
    frame.peek(keyed).is_none().then(|| {
        let help = match instances.as_items() {
            Some(items) => message!("It has {}.", describe::counted(items.len(), "instance", "instances")),
            None => describe::key_list(&instances),
        };
        (message!("has no instance {} to import into", Message::value(key)), help.text(" Import only into those."))
    })
}
