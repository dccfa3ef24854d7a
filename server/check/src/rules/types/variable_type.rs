use crate::prelude::*;

rule! {
    /// A value does not fit the type of the variable that it is given to.
    ///
    /// The message gives the path to the innermost entry at fault. The same goes for a variable's default and for the
    /// default of an `optional()` attribute.
    ///
    /// ```diff fails
    ///  variable "rules" {
    ///    type    = map(object({ sources = list(string) }))
    /// -  default = { web = { sources = "192.0.2.0/24" } }
    /// +  default = { web = { sources = ["192.0.2.0/24"] } }
    ///  }
    /// ```
    "variable-type",
    Fault(of_given_value),
    Module(of_defaults),
}

fn of_given_value(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::Assignment { variable, span, mismatch, .. } = fault else { return None };
    let name = format!("var.{}", variable.name);
    Some(match mismatch {
        Some(mismatch) => report(variable, *span, "", &name, mismatch),
        None => Finding::error(
            &RULE,
            *span,
            message!("`{name}` is given null, but it has `nullable = false` and no default"),
        )
        .related(variable.block.header(), "the variable is declared here"),
    })
}

fn of_defaults(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for variable in module.variables.values() {
        for problem in &variable.declared().problems {
            let DeclarationProblem::Default { span, attribute, mismatch } = problem else { continue };
            let name = attribute.as_ref().map_or_else(|| format!("var.{}", variable.name), |name| name.to_string());
            let cause = Cause::Mismatch {
                given: mismatch.found.clone(),
                mismatch: mismatch.clone(),
                declaration: Some(variable.declaration()),
            };
            findings.push(report(variable, *span, "the default for ", &name, mismatch).caused_by(cause));
        }
    }
}

fn report(variable: &Variable, span: Span, lead: &str, name: &str, mismatch: &Mismatch) -> Finding {
    let message = message!("{lead}`{}` {}", describe::path(name, mismatch), describe::mismatch(mismatch));
    Finding::error(&RULE, span, message)
        .related(mismatch.found.origin(), "this is the value at fault")
        .related(variable.declaration(), "the type is declared here")
}
