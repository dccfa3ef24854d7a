//! A Terragrunt unit whose module is not at hand has no plan to compare, so it must be given what it was given.

use tfeach_check::unit::Outcome;
use tfeach_eval::{Dependency, paths, terragrunt};
use tfeach_plan::is_same;

use crate::prelude::*;

/// `was` and `is` are the scenario before the edit and after it.
pub(super) fn require_same_inputs(
    draft: &Draft,
    was: &Arc<Scenario>,
    is: &Arc<Scenario>,
    compared: Compared,
) -> Result<(), Reason> {
    let workspace = draft.before.workspace();
    let Some(unit) = workspace.unit_without_code(was.root) else { return Ok(()) };
    // A name may also reach it through a values file, a flag, generated code or a value that is not known.
    let renames_in = |span: &Span| !is_of_dependency(draft.after().workspace(), *span);
    if keeps_inputs(draft, was, is)
        && !(compared.is_of_rename() && edits_read_by(draft, &unit, was).iter().any(renames_in))
    {
        return Ok(());
    }
    let folder = paths::relative(&paths::path_of(unit.folder), workspace.root());
    let why =
        if unit.is_remote { "module is not installed. Run `tfeach fetch` first" } else { "source cannot be followed" };
    Err(format!("`{folder}` may be given other inputs, and its {why}"))
}

/// An input that fails in one unit may come from a file that others share, whose modules take it as it is.
pub(super) fn spare_bystander(draft: &Draft, outcome: &Outcome, targets: &[&Finding]) -> Result<(), Refusal> {
    let workspace = draft.before.workspace();
    let Some(scenario) = outcome.unit.scenario() else { return Ok(()) };
    let Some(unit) = workspace.unit_without_code(scenario.root) else { return Ok(()) };
    let has_fault = outcome.findings.iter().any(|it| targets.iter().any(|target| target.site == it.finding.site));
    let is_edited = !edits_read_by(draft, &unit, scenario).is_empty();
    if has_fault || !is_edited || keeps_inputs(draft, scenario, scenario) {
        return Ok(());
    }
    Err(Refusal::Changes(paths::relative(&paths::path_of(unit.folder), workspace.root()).into()))
}

fn keeps_inputs(draft: &Draft, was: &Arc<Scenario>, is: &Arc<Scenario>) -> bool {
    let inputs = |workspace: &Workspace, scenario: &Arc<Scenario>| {
        Run::new(workspace, Pass::Scenario(scenario.clone()), &|_: &Event, _: &Frame| {}, draft.cancel).unit_inputs()
    };
    match (inputs(draft.before.workspace(), was), inputs(draft.after().workspace(), is)) {
        (Some(before), Some(after)) => is_same(&before, &after),
        (before, after) => before.is_none() && after.is_none(),
    }
}

fn edits_read_by(draft: &Draft, unit: &terragrunt::Unit, scenario: &Scenario) -> Vec<Span> {
    let sources = scenario.sources();
    let is_read = |file: FileId| sources.contains(&file) || unit.dependencies.contains(&Dependency::File(file));
    draft.written().iter().copied().filter(|span| is_read(span.file)).collect()
}

/// An output is renamed together with what reads or mocks it, which keeps the value.
fn is_of_dependency(workspace: &Workspace, span: Span) -> bool {
    let Ok(source) = workspace.source(span.file) else { return false };
    let around = source.around(span);
    around.expression().is_some_and(|it| it.root().as_name().is_some_and(|name| name == "dependency"))
        || around.blocks.iter().any(|it| it.kind.name == "dependency")
}
