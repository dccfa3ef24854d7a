use tfeach_eval::Purpose;
use tfeach_eval::terragrunt::Unit;

use crate::findings::absence::Absence;
use crate::prelude::*;

rule! {
    /// An environment or a Terragrunt unit gives no value to a variable that has no default.
    ///
    /// A pipeline may supply the value through `TF_VAR_`. So this is a warning only where the value seems to belong in the
    /// files: the root's other environments set it, one entry has a name that the module lacks, or an include that is not merged has it.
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
    Environment(of_environment),
}

fn is_required(variable: &&Variable) -> bool {
    variable.declared().default.is_none() && variable.declared().is_sound()
}

/// Secrets are seldom written into files.
fn is_secret(variable: &Variable) -> bool {
    words::is_secret(&variable.name) || !variable.declared().marks.is_empty()
}

fn of_environment(workspace: &Workspace, scenario: &Scenario, findings: &mut Vec<Finding>) {
    let root = workspace.module(scenario.root);
    let sources: Vec<_> = scenario.files().filter_map(|file| workspace.source(file).ok()).collect();
    let is_legible = sources.len() == scenario.files().count() && sources.iter().all(|it| it.body().errors.is_empty());
    if scenario.kind != Purpose::Deployment || scenario.driven || !is_legible || root.is_damaged() {
        return;
    }
    let named: Vec<_> = root.settings.environments_of(root.directory).flat_map(|it| &it.values_files).collect();
    let is_set_by_sibling = |name: &Str| {
        let sets = |file: &&FileId| workspace.source(**file).is_ok_and(|it| it.body().tree.attribute(name).is_some());
        !scenario.name.is_empty() && (scenario.contested.contains(name) || named.iter().any(sets))
    };
    let entries = || sources.iter().flat_map(|it| it.assignments()).map(|it| &it.name);
    let spare: Vec<_> = entries().filter(|it| !root.variables.contains_key(&it.name)).collect();
    let missing: Vec<&Variable> =
        root.variables.values().filter(is_required).filter(|it| !scenario.is_set(workspace, &it.name)).collect();
    // Files that set less than they leave out are laid over others, or go with a pipeline's variables.
    let Some(last) = sources.last().filter(|_| missing.len() <= entries().count().max(1)) else { return };
    // `misspelt-variable` reports a slip.
    for variable in missing.iter().filter(|it| nearest(&it.name, spare.iter().map(|it| &it.name)).is_none()) {
        let message = message!("`var.{}` has no default, and gets no value", variable.name);
        let finding = Finding::warning(&RULE, variable.block.header(), message);
        let finding = match spare[..] {
            _ if is_set_by_sibling(&variable.name) => finding.help("The root's other environments set it."),
            [only] if missing.len() == 1 => finding.related(only.span, "this sets a name that the module lacks"),
            _ => continue,
        };
        let absence = Absence::Value { root: scenario.root, files: sources.len(), last: last.id };
        let finding = finding.related(last.span().at_start(), "this file does not set it").if_absent(absence);
        findings.push(finding.hint_unless(!is_secret(variable)));
    }
}

fn check(workspace: &Workspace, unit: &Unit, scenario: &Scenario, findings: &mut Vec<Finding>) {
    let (Some(inputs), place) = (&unit.inputs, unit.place) else { return };
    let module = workspace.module(unit.folder);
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
            _ if is_secret(&module.variables[name]) => continue,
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
