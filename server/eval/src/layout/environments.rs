//! The scenarios of one root: those that `tfeach.toml` names, or else those that its values files and workspaces make.

use std::collections::BTreeSet;
use std::sync::Arc;

use tfeach_syntax::Str;
use tfeach_values::Value;

use super::fit::Pairing;
use super::layers::{self, Stack};
use super::{is_example, workspaces};
use crate::module::Module;
use crate::paths::path_of;
use crate::scenario::{Input, Scenario};
use crate::workspace::Workspace;
use crate::{Purpose, Trust};

pub(super) fn deployments(workspace: &Workspace, root: &Module, plain: &Scenario, files: &[Pairing]) -> Vec<Scenario> {
    let named: Vec<Scenario> =
        root.settings.environments_of(root.directory).map(|it| plain.in_environment(it)).collect();
    if !named.is_empty() {
        return named;
    }
    let stacks = layers::stacks(workspace, root, plain, files);
    let set_by = |stacks: &mut dyn Iterator<Item = &Stack>| {
        let sources: Vec<_> = stacks.flat_map(|it| &it.files).filter_map(|file| workspace.source(*file).ok()).collect();
        Arc::new(sources.iter().flat_map(|it| it.assignments()).map(|it| it.name.name.clone()).collect::<BTreeSet<_>>())
    };
    let contested = set_by(&mut stacks.iter());
    let mut all: Vec<Scenario> = stacks.iter().map(|it| with_stack(workspace, root, plain, it, &contested)).collect();
    let mut deployed = stacks.iter().zip(&all).filter(|(_, it)| it.kind == plain.kind).map(|(stack, _)| stack);
    let base = Arc::new(Scenario { contested: set_by(&mut deployed), ..plain.clone() });
    let has_workspaces = plain.workspace.is_none() && in_workspaces(workspace, root, &base, &mut all);
    if !has_workspaces && base.deployed(workspace).is_some() {
        all.insert(0, Arc::unwrap_or_clone(base));
    }
    all
}

fn with_stack(
    workspace: &Workspace,
    root: &Module,
    plain: &Scenario,
    stack: &Stack,
    contested: &Arc<BTreeSet<Str>>,
) -> Scenario {
    let mut scenario = Scenario { name: stack.name.clone(), ..plain.clone() };
    if !stack.is_whole {
        scenario.contested = contested.clone();
    }
    for file in &stack.files {
        scenario.inputs.push((Input::File(*file), Trust::Assumed));
        let path = path_of(*file);
        if path.starts_with(&root.path) && path.parent().is_some_and(|folder| is_example(folder, &root.path, false)) {
            scenario.kind = Purpose::Example;
        }
        for entry in workspace.source(*file).iter().flat_map(|source| source.assignments()) {
            scenario.overridden.remove(&entry.name.name);
            if entry.value.as_ref().is_ok_and(is_blank_to_fill_in) {
                scenario.overridden.insert(entry.name.name.clone());
            }
        }
    }
    scenario
}

/// As in `cidr = "<your range>"`, in a file that is there to be copied.
fn is_blank_to_fill_in(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('<') && text.find('>') == Some(text.len() - 1))
}

/// Gives each scenario the workspace of its name, and adds one for each other workspace. Returns whether any is known.
fn in_workspaces(workspace: &Workspace, root: &Module, base: &Scenario, all: &mut Vec<Scenario>) -> bool {
    let inferred = workspaces::inferred(workspace, root);
    let Some(inferred) = &inferred.0 else { return false };
    let infers_workspace = root.settings.workspaces.is_empty();
    let names = if infers_workspace { inferred } else { &root.settings.workspaces };
    let mut unused: BTreeSet<&Str> = names.iter().collect();
    for scenario in all.iter_mut().filter(|it| it.kind == base.kind) {
        if unused.remove(&scenario.name) || names.is_empty() && !scenario.name.contains("/") {
            scenario.workspace = Some(scenario.name.clone());
            scenario.infers_workspace = infers_workspace;
        }
    }
    let in_workspace =
        |name: &Str| Scenario { name: name.clone(), workspace: Some(name.clone()), infers_workspace, ..base.clone() };
    all.extend(unused.into_iter().map(in_workspace));
    !names.is_empty()
}

/// Narrows a root's scenarios to the active one, and adds what the user gives outright.
pub(super) fn chosen(
    mut all: Vec<Scenario>,
    plain: Scenario,
    explicit: &[Input],
    active: Option<&Str>,
) -> Vec<Scenario> {
    // An environment, a test run and a workspace may all be called `prod`.
    let mut taken = BTreeSet::new();
    for scenario in &mut all {
        let own = scenario.name.clone();
        let mut numbered = (2..).map(|number| ecow::eco_format!("{own}-{number}"));
        while !taken.insert(scenario.name.clone()) {
            scenario.name = numbered.next().unwrap_or_default();
        }
    }
    if all.iter().any(|scenario| Some(&scenario.name) == active) {
        all.retain(|scenario| Some(&scenario.name) == active);
    } else if explicit.iter().any(|input| matches!(input, Input::File(_))) {
        all = vec![plain];
    }
    for scenario in all.iter_mut().filter(|_| !explicit.is_empty()) {
        // What the user gives outright wins over a picked file, and is not contested.
        let is_given =
            |name: &Str| explicit.iter().any(|it| matches!(it, Input::Text { name: given, .. } if given == name));
        scenario.contested = Arc::new(scenario.contested.iter().filter(|name| !is_given(name)).cloned().collect());
        scenario.give(explicit);
    }
    all
}
