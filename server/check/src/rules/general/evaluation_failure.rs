use tfeach_eval::module::Declared;
use tfeach_eval::{ConstantError, ConstantErrorKind};
use tfeach_values::functions::CallError;

use crate::prelude::*;

rule! {
    /// An expression fails, in a way that no other rule names.
    ///
    /// The message gives the reason and the values that it fails with.
    ///
    /// ```diff fails
    ///  output "subnet" {
    /// -  value = cidrsubnet("10.0.0.0/16", 2, 7)
    /// +  value = cidrsubnet("10.0.0.0/16", 3, 7)
    ///  }
    /// ```
    "evaluation-failure",
    Fault(of_fault),
    Module(of_declarations),
    File(of_values_file),
}

fn of_fault(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let subject = |expr| describe::subject(frame.workspace(), expr);
    let (message, culprit): (Message, Option<&Value>) = match fault {
        Fault::Call { call, args, error, .. } => {
            (of_call(call, args, error), error.argument.and_then(|it| args.get(it)))
        }
        Fault::Operator { operands, error: OperatorError::Operand { position, wanted }, .. } => {
            let operand = operands.get(*position)?;
            (
                message!("this operator needs {}, but is given {}", describe::a_type(wanted), describe::value(operand)),
                Some(operand),
            )
        }
        Fault::Operator { .. } => ("the result of this arithmetic is not a number".into(), None),
        Fault::Condition { expr, value } => (
            message!("a condition must be true or false, but {} is {}", subject(expr), describe::value(value)),
            Some(value),
        ),
        Fault::Spread { expr, value } => {
            (message!("`...` expands a list or set, but {} is {}", subject(expr), describe::value(value)), Some(value))
        }
        // `failed-condition` reports those that count.
        Fault::Unmet { .. } => return None,
        Fault::Interpolation { expr, value } => (
            message!("{} cannot be put into text, because it is {}", subject(expr), describe::value(value)),
            Some(value),
        ),
        Fault::OutOfScope { expr } => (message!("{} has no meaning here", subject(expr)), None),
        Fault::Access { expr, base, key, .. } => {
            (message!("{} has no part {}", subject(expr.base()?), Message::value(key)), Some(base))
        }
        // Other rules answer for every fault of these kinds, given what they expect of the tree.
        Fault::Branches { .. }
        | Fault::NullSplat { .. }
        | Fault::AmbiguousKey { .. }
        | Fault::NotIterable { .. }
        | Fault::Key { .. }
        | Fault::DuplicateKey { .. }
        | Fault::Repeat { .. }
        | Fault::Assignment { .. }
        | Fault::Argument { .. }
        | Fault::TemplateName { .. }
        | Fault::TemplateSyntax { .. }
        | Fault::Limit { .. } => ("this expression fails".into(), None),
    };
    let finding = Finding::error(&RULE, fault.span(), message);
    Some(
        culprit
            .into_iter()
            .fold(finding, |finding, value| finding.related(value.origin(), "the value comes from here")),
    )
}

fn of_call(call: &Call, args: &[Value], error: &CallError) -> Message {
    let name = &call.name.name;
    let which =
        error.argument.filter(|_| args.len() > 1).map_or("the argument".into(), |it| message!("argument {}", it + 1));
    let given = error.argument.and_then(|position| args.get(position));
    match &error.problem {
        CallProblem::ArgumentCount { min, max } => {
            let wanted = match max {
                Some(max) if max == min => describe::counted(*min, "argument", "arguments").into(),
                Some(max) => message!("{min} to {max} arguments"),
                None => message!("at least {}", describe::counted(*min, "argument", "arguments")),
            };
            message!("`{name}()` takes {wanted}")
        }
        CallProblem::Null => message!("{which} of `{name}()` is null"),
        CallProblem::Mismatch(mismatch) if mismatch.path.is_empty() => {
            message!("{which} of `{name}()` {}", describe::mismatch(mismatch))
        }
        CallProblem::Mismatch(mismatch) => {
            message!("in {which} of `{name}()`, `{}` {}", describe::path("", mismatch), describe::mismatch(mismatch))
        }
        CallProblem::WrongKind { wanted } => {
            let given = given.map(|given| message!(", but it is {}", describe::value(given)));
            message!("{which} of `{name}()` must be {wanted}{}", given.unwrap_or_default())
        }
        CallProblem::BadValue(why) if args.is_empty() => message!("`{name}()` fails: {why}"),
        CallProblem::BadValue(why) => {
            let shown = Message::joined(args.iter().take(4).map(Message::value), ", ");
            let hint = if name == "index" {
                "\nA number never equals a string, so convert one to the other's type."
            } else {
                ""
            };
            let differs = matches!(args, [list, item] if list.parts().any(|it| it.kind() != item.kind()));
            message!("`{name}()` fails: {why}\nIt is given {}.{}", shown, if differs { hint } else { "" })
        }
        CallProblem::Decode(error) => message!("`{name}()` cannot read its text: {}", error.message),
        CallProblem::Limit(what) => message!("tfeach stops at {what}"),
    }
}

fn of_declarations(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    findings.extend(module.repeats.iter().map(|(first, second)| {
        let message = message!("`{}` is declared twice in this module", show::printable(&workspace.text(*second)));
        Finding::error(&RULE, *second, message).help("Rename one, or remove it.").related(*first, "the first is here")
    }));
    // Terraform reads a type even if an override file replaces it.
    let written = module.written_blocks().filter(|it| it.kind.name == "variable" && !module.overrides.is_empty());
    for problem in written.flat_map(|block| Declared::read(block).problems) {
        if let DeclarationProblem::Type(span, message) = problem {
            findings.push(Finding::error(&RULE, span, &message));
        }
    }
    for problem in module.variables.values().flat_map(|variable| &variable.declared().problems) {
        match problem {
            DeclarationProblem::Type(span, message) => findings.push(Finding::error(&RULE, *span, message)),
            DeclarationProblem::NotConstant(error) => findings.push(of_constant(error, "a default")),
            DeclarationProblem::NullDefault(span) => {
                findings.push(Finding::error(&RULE, *span, "the default cannot be null, since `nullable` is false"));
            }
            DeclarationProblem::Default { .. } => {}
        }
    }
}

fn of_values_file(source: &Source, role: Role, findings: &mut Vec<Finding>) {
    let Role::Values(root) = role else { return };
    let declared = source.assignments().iter().filter(|entry| root.variables.contains_key(&entry.name.name));
    findings.extend(
        declared.filter_map(|entry| entry.value.as_ref().err()).map(|error| of_constant(error, "a values file")),
    );
}

fn of_constant(error: &ConstantError, place: &str) -> Finding {
    let message = match error.kind {
        ConstantErrorKind::Call => message!("{place} cannot call functions; the declared type converts a plain value"),
        ConstantErrorKind::Reference => {
            message!("{place} cannot refer to other values; if this is text, put it in quotes")
        }
        ConstantErrorKind::Fails => message!("this expression in {place} fails"),
    };
    Finding::error(&RULE, error.span, message)
}
