//! What a fix of code that plans may cost. Its objects may be live, and with inputs that tfeach does not see.

use rayon::prelude::*;
use tfeach_eval::paths::path_of;
use tfeach_plan::impact::{Action, Change, Doubt, Impact, Prior};

use super::affected::Affected;
use super::guard::{counterpart, with_doubts, without_state};
use crate::prelude::*;

/// Each scenario counts with the size of its modules. Comparing more would take longer than checking a large repository.
const MOST_BYTES: usize = 2_000_000;

/// The first loss that the edits may bring, in any deployment or doubt. With `has_same_values`, the plans are known to
/// be equal as far as they can be compared, so only the keys that are not known are in question.
pub(super) fn first(draft: &Draft, has_same_values: bool) -> Option<Effect> {
    let deployments = deployments(draft);
    let workspace = draft.before.workspace();
    let modules = workspace.modules_from(deployments.iter().map(|it| it.root));
    let hides_code = |it: &Arc<Module>| {
        !it.is_read_in_full(workspace) || workspace.absent_configuration(it.directory, Sign::OfPath).is_some()
    };
    if !has_same_values && modules.iter().any(hides_code) {
        return Some(Effect::MayReplace);
    }
    if draft.before.only_updates_follow(draft.after().workspace(), draft.written()) {
        return None;
    }
    let is_too_much = |scenarios: &[Arc<Scenario>]| !has_same_values && is_past_limit(draft, scenarios);
    if is_too_much(&deployments) {
        return Some(Effect::MayReplace);
    }
    let scenarios = loading_edited_values(draft, with_doubts(draft.before, deployments));
    if is_too_much(&scenarios) {
        return Some(Effect::MayReplace);
    }
    let effect_of = |change: &Change| {
        let may_have_other_keys = matches!(change.doubt, Some(Doubt::Instances(_)))
            && (change.differences.is_empty() || change.differences.iter().any(|it| it.path == "for_each"));
        match change.action {
            Action::Destroy => Some(Effect::Addresses),
            Action::Update | Action::Replace if may_have_other_keys => Some(Effect::Addresses),
            _ if has_same_values || !change.may_be_loss() => None,
            Action::Replace if change.doubt.is_none() => Some(Effect::Replaces),
            _ => Some(Effect::MayReplace),
        }
    };
    let loss_in = |scenario: &Arc<Scenario>| {
        let effects: Vec<Effect> = impact(draft, scenario, scenario).changes.iter().filter_map(effect_of).collect();
        [Effect::Addresses, Effect::Replaces, Effect::MayReplace].into_iter().find(|it| effects.contains(it))
    };
    scenarios.par_iter().find_map_first(loss_in)
}

/// What the edits of a rename do to a scenario that has been applied.
pub(crate) fn impact_of_rename(draft: &Draft, scenario: &Arc<Scenario>) -> Impact {
    impact(draft, scenario, &counterpart(draft, scenario))
}

fn impact(draft: &Draft, before: &Scenario, after: &Scenario) -> Impact {
    let prior = Prior::applied(draft.before.workspace(), &without_state(before), draft.cancel);
    Impact::of(&prior, draft.after().workspace(), &without_state(after), draft.cancel)
}

/// The modules of the deployments that the edits reach.
pub(crate) fn modules(draft: &Draft) -> Vec<Arc<Module>> {
    draft.before.workspace().modules_from(deployments(draft).iter().map(|it| it.root))
}

/// Those of them in which a value may change.
pub(crate) fn affected_modules(draft: &Draft) -> Vec<Arc<Module>> {
    let mut modules = modules(draft);
    if let Some(affected) = Affected::of(draft, draft.written()).map(|it| it.in_original()) {
        modules.retain(|module| module.items().any(|item| affected.covers(module, item)));
    }
    modules
}

/// Those that lead to an edited file, or to a module that reads or renders one.
fn deployments(draft: &Draft) -> Vec<Arc<Scenario>> {
    let (analysis, files) = (draft.before, draft.files());
    let outcomes = analysis.outcomes_using(&files, draft.cancel).unwrap_or_default();
    let mut users: Vec<FileId> = outcomes.iter().filter_map(|it| it.unit.directory()).collect();
    for file in files.iter().filter(|it| matches!(FileKind::of(&path_of(**it)), None | Some(FileKind::Template))) {
        for call in analysis.template_calls(*file, Effort::Quick, draft.cancel) {
            users.extend(analysis.layout().modules_with(call.file).map(|it| it.directory));
        }
    }
    let above = analysis.layout().with_callers(users);
    loading_edited_values(draft, analysis.deployments().into_iter().filter(|it| above.contains(&it.root)).collect())
}

/// Where only values files are edited, the other environments of their roots are left out.
fn loading_edited_values(draft: &Draft, mut scenarios: Vec<Arc<Scenario>>) -> Vec<Arc<Scenario>> {
    let files = draft.files();
    if files.iter().all(|file| FileKind::of(&path_of(*file)) == Some(FileKind::Values)) {
        scenarios.retain(|it| it.files().any(|own| files.contains(&own)));
    }
    scenarios
}

fn is_past_limit(draft: &Draft, scenarios: &[Arc<Scenario>]) -> bool {
    let mut bytes = 0;
    scenarios.iter().any(|scenario| {
        let modules = draft.before.workspace().modules_from([scenario.root]);
        bytes += modules.iter().flat_map(|it| &it.sources).map(|it| it.text.len()).sum::<usize>();
        bytes > MOST_BYTES
    })
}
