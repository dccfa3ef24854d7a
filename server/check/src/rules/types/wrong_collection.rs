use crate::prelude::*;

rule! {
    /// A function is given the wrong sort of collection.
    ///
    /// Terraform turns neither a map into a list nor a list into a map, and some functions refuse a set because it has no
    /// order. `values`, `keys`, `tolist` and `for` expressions convert.
    ///
    /// ```diff fails
    ///  output "ports" {
    /// -  value = flatten({ web = [80, 443], db = [5432] })
    /// +  value = flatten(values({ web = [80, 443], db = [5432] }))
    ///  }
    /// ```
    "wrong-collection",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { call, args, error, .. } = *fault else { return None };
    let position = error.argument?;
    let value = args.get(position).filter(|it| it.kind().is_collection())?;
    let expr = call.args.get(position).filter(|_| !call.expands_last || position + 1 < call.args.len())?;
    let (workspace, name) = (frame.workspace(), &call.name.name);
    let (subject, code) = (describe::subject(workspace, expr), describe::inline(workspace, expr));
    let wanted = match &error.problem {
        CallProblem::WrongKind { wanted } => wanted.to_string(),
        CallProblem::Mismatch(it)
            if it.path.is_empty() && it.wanted.kind() != value.kind() && matches!(it.problem, Problem::WrongType) =>
        {
            describe::a_type(&it.wanted)
        }
        CallProblem::Mismatch(it) => {
            let message = message!("for `{name}()`, `{}` {}", describe::path(&code, it), describe::mismatch(it));
            return Some(
                Finding::error(&RULE, expr.span, message).related(it.found.origin(), "this is the value at fault"),
            );
        }
        _ => return None,
    };
    let wants = |words: &[&str]| words.iter().any(|word| wanted.contains(word));
    let help = match value.kind() {
        Kind::Mapping if wants(&["list", "set", "tuple"]) => message!("Give it `values({code})` or `keys({code})`."),
        Kind::Set if wants(&["list", "tuple"]) => message!("A set has no order. Give it `tolist({code})`."),
        Kind::Sequence | Kind::Set if matches!(name.as_str(), "max" | "min") => {
            message!("Make its elements the arguments: `{name}({code}...)`.")
        }
        Kind::Sequence | Kind::Set if wants(&["map", "object"]) => {
            "Pick one element, or make a map with a `for` expression that gives each element a key.".into()
        }
        _ => "Pick one element, or call the function for each in a `for` expression.".into(),
    };
    let message = message!("`{name}()` needs {wanted}, but {subject} is {}", describe::a_value(value));
    let finding = Finding::error(&RULE, expr.span, message).help(help).related(call.name.span, "in this call");
    Some(trail::with_source(finding, frame, expr, value))
}
