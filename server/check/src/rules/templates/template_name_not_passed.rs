use crate::prelude::*;

rule! {
    /// A template reads a name that its call does not pass.
    ///
    /// A template sees only the names in the call's second argument: no `var`, `local` or `each`, and no shell
    /// variables. Terraform checks every name, even in a branch that is not taken. Write `$${NAME}` to leave
    /// `${NAME}` in the output.
    ///
    /// ```diff fails
    ///  output "motd" {
    /// -  value = templatefile("${path.module}/motd.tftpl", { host_name = "edge" })
    /// +  value = templatefile("${path.module}/motd.tftpl", { host = "edge" })
    ///  }
    ///  --- motd.tftpl
    ///  Welcome to ${host}
    /// ```
    "template-name-not-passed",
    Fault(check),
}

fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::TemplateName { name, expr, call, variables } = fault else { return None };
    let passed = if variables.is_secret() { Vec::new() } else { access::names(variables) };
    let longer = || {
        passed.iter().find(|other| other.contains(name.as_str()) || name.contains(other.as_str()) && other.len() > 3)
    };
    let help = match nearest(name, &passed).or_else(longer) {
        _ if matches!(name.as_str(), "var" | "local" | "each" | "count" | "module" | "data" | "path") => {
            message!(
                "A template cannot see the module's `{name}`. Pass the value in the call, under a name of its own."
            )
        }
        Some(near) => message!("The call passes `{near}`. Use one name in both places."),
        None if !name.contains(char::is_lowercase) => message!("If it is a shell variable, write `$${{{name}}}`."),
        None => message!("The call passes {}.", describe::names(&passed, 6)),
    };
    let span = if expr.span.is_in_file() { expr.span } else { call.span };
    let finding = Finding::error(&RULE, span, message!("the template reads `{name}`, but the call does not pass it"));
    Some(finding.help(help).related(call.span, message!("this call lacks `{name}`")))
}
