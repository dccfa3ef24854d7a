use crate::prelude::*;
use crate::rules::misspelt_function::meant;
use crate::rules::support::language::unless_newer;

rule! {
    /// A function does not exist, or belongs to a provider that the module does not require.
    ///
    /// A later release of Terraform may have it, so this is an error only where `required_version` rules those out, and a
    /// hint where it asks for one.
    ///
    /// ```diff fails
    ///  output "first" {
    /// -  value = head(["a", "b"])
    /// +  value = element(["a", "b"], 0)
    ///  }
    /// ```
    "unknown-function",
    Event(check, [Unrecognised]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Unrecognised { expr, call } = *event else { return };
    let (name, module) = (call.plain_name(), frame.module());
    // Terragrunt's files and tests have functions of their own.
    if !module.exists() || module.is_damaged() || frame.is_guarded() || functions::lookup(name).is_some() {
        return;
    }
    let finding = match name.strip_prefix("provider::").and_then(|it| it.split_once("::")) {
        Some((provider, _)) if module.requirements.get(provider).is_some_and(|it| it.is_listed) => return,
        // Only a scenario has what Terragrunt generates.
        Some(_) if frame.scenario().is_none() || frame.template_calls().next().is_some() => return,
        Some((provider, _)) => {
            let message = message!("`{name}()` needs `{provider}` in the module's `required_providers`");
            Finding::warning(&RULE, call.name.span, message).unless_added_to(module)
        }
        None if meant(&call.name.name).is_some() => return,
        None => unless_newer(Finding::error(&RULE, call.name.span, message!("there is no function `{name}`")), module),
    };
    let finding = finding.failing_at(expr.span);
    findings.push(if frame.reach() == Reach::Certain { finding } else { finding.into_warning() });
}
