use tfeach_eval::terragrunt::Unit;

use crate::prelude::*;

rule! {
    /// A Terragrunt unit gives no value to a variable that has no default.
    ///
    /// A pipeline may supply the value through `TF_VAR_`, so this is a hint. It is a warning where the unit seems to set the
    /// variable: an input has almost its name, or an include that is not merged has it.
    ///
    /// ```diff fails
    ///  --- main.tf
    ///  variable "regions" {
    ///    type = set(string)
    ///  }
    ///  --- terragrunt.hcl
    ///  inputs = {
    /// -  regoins = ["north"]
    /// +  regions = ["north"]
    ///  }
    /// ```
    "missing-input",
    Terragrunt(check),
}

fn check(workspace: &Workspace, unit: &Unit, scenario: &Scenario, findings: &mut Vec<Finding>) {
    let (Some(inputs), place) = (&unit.inputs, unit.place) else { return };
    let module = workspace.module(unit.folder);
    let is_required = |it: &&Variable| it.declared().default.is_none() && it.declared().is_sound();
    let missing = module.variables.values().filter(is_required).filter(|it| !scenario.is_set(workspace, &it.name));
    let mut unexplained = Vec::new();
    for Variable { name, block } in missing {
        let spare = inputs.keys().filter(|it| !module.variables.contains_key(*it));
        let misspelt = nearest(name, spare).filter(|it| inputs[*it].file == unit.file);
        let message = message!("this unit gives no value to `var.{name}`, which has no default");
        let finding = match (unit.unmerged_inputs.iter().find(|it| it.0 == *name), misspelt) {
            (Some((_, unmerged)), _) => Finding::warning(&RULE, place, message)
                .related(*unmerged, "this include sets it, but has `merge_strategy = \"no_merge\"`"),
            (_, Some(input)) => Finding::warning(&RULE, inputs[input], message)
                .help(message!("It sets `{input}`, which the module lacks.")),
            // Secrets are seldom written into inputs.
            _ if words::is_secret(name) || !module.variables[name].declared().marks.is_empty() => continue,
            _ => {
                unexplained.push(name.clone());
                continue;
            }
        };
        findings.push(finding.related(block.header(), "the variable is declared here"));
    }
    if !unexplained.is_empty() {
        let message = message!("this unit gives no value to the required {}", describe::names(&unexplained, 8));
        findings
            .push(Finding::hint(&RULE, place, message).help("The plan fails unless `TF_VAR_` or a flag supplies it."));
    }
}
