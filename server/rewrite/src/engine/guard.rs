//! What an edit may do to the plans. Every verdict here is a predicate on the same [`diff`].

use std::collections::BTreeSet;
use std::sync::Mutex;

use rayon::prelude::*;
use tfeach_eval::BlockKind;
use tfeach_plan::{Action, Change, Difference, diff};

use super::affected::Affected;
use super::{made_up, unseen_units};
use crate::prelude::*;
use crate::rekey::UnwrittenMove;

/// What a fix must leave alone, of the instances that evaluated well before it. Those may be live.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Preserved {
    /// The fix owns up to new addresses, or the code was too broken to tell what it planned.
    Nothing,
    /// The code plans, and the fix is there to change its values.
    Addresses,
    /// The code fails for some inputs, and must go on giving the same for the others.
    Values,
}

/// How much of the plans a refactoring must leave as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compared {
    Everything,
    /// Not what passes between local modules, which Terraform does not keep.
    WhatIsKept,
    /// What was not wholly known before is compared only with made-up values, since the edit makes parts of it known.
    WhatWasKnown,
    /// What is kept, less the root's outputs. A key or an attribute is renamed, so this must also hold in each doubt.
    Objects,
    /// The same in the deployments alone, with no made-up values.
    KnownObjects,
    /// What is kept, where a declaration has another name. Made-up values follow from names, so there are none.
    Renamed,
}

impl Compared {
    /// Whether values get other names or types, which code that is not edited may see.
    pub fn is_of_reshaping(self) -> bool {
        matches!(self, Compared::WhatIsKept | Compared::Objects | Compared::KnownObjects)
    }

    pub fn is_of_rename(self) -> bool {
        matches!(self, Compared::Objects | Compared::KnownObjects | Compared::Renamed)
    }
}

impl Preserved {
    pub fn by(effect: &Effect, finding: &Finding) -> Preserved {
        match (finding.is_of_fault, finding.is_failure) {
            _ if *effect == Effect::Addresses => Preserved::Nothing,
            (true, _) => Preserved::Values,
            (false, true) => Preserved::Nothing,
            (false, false) => Preserved::Addresses,
        }
    }

    /// What a fix does beyond what it may, in one scenario. It is refused if that happens to a bystander: an
    /// environment that works, or a call that works of a module that fails for another call.
    pub fn further_effect(self, before: &Plan, after: &Plan) -> Result<Option<Effect>, Refusal> {
        let failing: FxHashSet<Address> =
            before.failures.keys().flat_map(|it| [it.module(), it.block(), it.clone()]).collect();
        let mut effect = None;
        for change in diff(before, after) {
            let (address, Some(block)) = (change.old_address(), change.before) else { continue };
            if change.is_internal()
                || matches!(address.kind(), BlockKind::Data | BlockKind::Ephemeral)
                || block.unexpanded().is_some()
            {
                continue;
            }
            // Changing the values of what fails is the point.
            let repaired = if address.kind() == BlockKind::Output { address.module() } else { address.clone() };
            let found = match &change.action {
                Action::Update(differences) if self == Preserved::Values && !failing.contains(&repaired) => {
                    differences.iter().any(changes_what_was_known).then(|| Effect::AlsoChanges(address.name()))
                }
                Action::Undecided if change.after.is_some() => None,
                // An instance that fails now may have been applied before the fault was written.
                Action::Destroy | Action::Forget => Some(Effect::Addresses),
                Action::Undecided => (!failing.contains(&address.block())).then_some(Effect::Addresses),
                _ => None,
            };
            let Some(found) = found else { continue };
            let fails_in_other_call = before.failures.values().any(|it| *it == block.module.directory)
                && !failing.contains(&address.module());
            if self == Preserved::Values && (failing.is_empty() || fails_in_other_call) {
                return Err(Refusal::Changes(address.name()));
            }
            if effect.is_none() || found == Effect::Addresses {
                effect = Some(found);
            }
        }
        Ok(effect)
    }
}

/// The effect of a fix that has passed, which may be more than it declares.
pub(super) fn observed_effect(draft: &Draft, finding: &Finding, declared: Effect) -> Effect {
    let is_safe = declared == Effect::None
        && if finding.is_failure {
            super::doubt::fails_beyond_doubt(draft.before, finding, draft.cancel) && !changes_other_readers(draft)
        } else {
            require_same_plans(draft, &[], Compared::WhatIsKept).is_ok()
        };
    if !finding.is_failure
        && declared.keeps_instances()
        && let Some(loss) = super::losses::first(draft, is_safe || declared == Effect::Moves)
    {
        return loss;
    }
    if declared == Effect::None && !is_safe { Effect::Values } else { declared }
}

/// A template that fails where it is rendered may be read as it is, or hashed, by a deployment that works.
fn changes_other_readers(draft: &Draft) -> bool {
    let files = draft.files();
    if files.iter().all(|file| draft.before.layout().module_with(*file).is_some()) {
        return false;
    }
    let readers = draft.before.outcomes_using(&files, draft.cancel).unwrap_or_default();
    let changes = |scenario: &Arc<Scenario>| {
        let [before, after] =
            [draft.before, draft.after()].map(|it| Plan::of(it.workspace(), scenario, Detail::Arguments, draft.cancel));
        before.failures.is_empty()
            && diff(&before, &after).iter().any(|it| objection(it, Compared::WhatIsKept, false).is_some())
    };
    readers.iter().filter_map(|it| it.unit.scenario()).any(changes)
}

/// What is unknown on either side counts as the same, and so does a tuple that becomes a list.
fn changes_what_was_known(difference: &Difference) -> bool {
    match *difference {
        // A `dynamic` block that failed had no rounds, so more blocks are to be expected.
        Difference::Blocks { before, after, .. } => before > after,
        Difference::Argument { before: None, .. } => false,
        Difference::Argument { before: Some(old), after, .. } => {
            old.is_wholly_known() && after.is_none_or(|new| new.is_wholly_known() && !has_same_contents(old, new))
        }
    }
}

/// Fails with the first change, in any deployment that uses an edited file.
pub(crate) fn require_same_plans(draft: &Draft, unwritten: &[UnwrittenMove], compared: Compared) -> Result<(), Reason> {
    changed_outputs(draft, unwritten, compared).map(drop)
}

/// The same, with the names of the root outputs that change where they may.
pub(crate) fn changed_outputs(
    draft: &Draft,
    unwritten: &[UnwrittenMove],
    compared: Compared,
) -> Result<Vec<Str>, Reason> {
    let scenarios = match compared {
        Compared::Objects => deployments_and_doubts(draft),
        Compared::KnownObjects => deployments_reached(draft),
        _ => draft.before.deployments_using(&draft.files()),
    };
    let affected = if compared.is_of_reshaping() { Affected::of(draft, draft.written()) } else { None };
    let readers = readers_of_outputs(draft.before);
    let outputs = Mutex::new(BTreeSet::new());
    let change_in = |scenario: &Arc<Scenario>| {
        // References do not lead from one root to another.
        let affected = affected.as_ref().filter(|_| !readers.contains(&scenario.root));
        let found = match compare(draft, scenario, unwritten, compared, affected) {
            Ok(changed) => {
                outputs.lock().ok()?.extend(changed);
                return None;
            }
            Err(found) => found,
        };
        Some(if scenario.name.is_empty() { found } else { format!("{found} in `{}`", scenario.name) })
    };
    let found = scenarios.par_iter().find_map_first(change_in);
    if draft.cancel.is_cancelled() {
        return Err(Refusal::Cancelled.to_string());
    }
    found.map_or_else(|| Ok(outputs.into_inner().into_iter().flatten().collect()), Err)
}

/// Those that use an edited file and, if one of them has outputs, those that may read another root's.
pub(crate) fn deployments_reached(draft: &Draft) -> Vec<Arc<Scenario>> {
    let (analysis, workspace) = (draft.before, draft.before.workspace());
    let mut reached = analysis.deployments_using(&draft.files());
    let own: FxHashSet<FileId> = reached.iter().map(|it| it.root).collect();
    if own.iter().all(|root| workspace.module(*root).outputs.is_empty()) {
        return reached;
    }
    let readers = readers_of_outputs(analysis);
    reached
        .extend(analysis.deployments().into_iter().filter(|it| readers.contains(&it.root) && !own.contains(&it.root)));
    reached
}

/// The modules that may read another root's outputs, and their callers.
fn readers_of_outputs(analysis: &Analysis) -> FxHashSet<FileId> {
    let layout = analysis.layout();
    let reads_state =
        |module: &&Arc<Module>| module.resources.values().any(|it| it.block.label(0) == Some("terraform_remote_state"));
    let readers = layout.modules.iter().filter(reads_state).map(|it| it.directory);
    layout.with_callers(readers.chain(layout.units(analysis.workspace()).map(|it| it.folder)))
}

pub(crate) fn deployments_and_doubts(draft: &Draft) -> Vec<Arc<Scenario>> {
    let mut scenarios = with_doubts(draft.before, deployments_reached(draft));
    // With other roots' outputs unseen, a reader that is renamed with its output would seem to read another.
    scenarios.retain(|it| !it.given_only);
    scenarios
}

/// The deployments, and then the doubts about their roots.
pub(super) fn with_doubts(analysis: &Analysis, mut scenarios: Vec<Arc<Scenario>>) -> Vec<Arc<Scenario>> {
    let roots: FxHashSet<FileId> = scenarios.iter().map(|it| it.root).collect();
    let downloaded = analysis.layout().units(analysis.workspace()).filter(|it| it.is_downloaded);
    let modules = analysis.layout().modules.iter().cloned();
    let modules = modules.chain(downloaded.map(|it| analysis.workspace().module(it.folder)));
    let roots: Vec<_> = modules.filter(|it| roots.contains(&it.directory)).collect();
    let doubts = analysis.layout().doubts(analysis.workspace(), analysis.inputs(), &roots);
    scenarios.extend(doubts.into_iter().map(|it| it.scenario));
    scenarios
}

fn compare(
    draft: &Draft,
    scenario: &Arc<Scenario>,
    unwritten: &[UnwrittenMove],
    compared: Compared,
    affected: Option<&Affected>,
) -> Result<Vec<Str>, Reason> {
    let (old, new, cancel) = (draft.before.workspace(), draft.after().workspace(), draft.cancel);
    let was = without_state(scenario);
    let is = if compared.is_of_rename() { without_state(&counterpart(draft, scenario)) } else { was.clone() };
    unseen_units::require_same_inputs(draft, &was, &is, compared)?;
    let (before, mut after) =
        (Plan::of(old, &was, Detail::Arguments, cancel), Plan::of(new, &is, Detail::Arguments, cancel));
    for (_, from, to) in unwritten.iter().filter(|(own, ..)| is_same_deployment(own, scenario)) {
        after.moves.add(from.clone(), to.clone());
    }
    let is_waived = |it: &Change| {
        draft.before.inputs().assume == Assume::NoState
            && it.before.or(it.after).is_some_and(|it| it.unexpanded().is_some())
    };
    let mut outputs = Vec::new();
    let mut judge = |change: &Change, is_invented| {
        if matches!(compared, Compared::Objects | Compared::KnownObjects)
            && change.address.kind() == BlockKind::Output
            && !change.is_internal()
        {
            outputs.extend(matches!(change.action, Action::Update(_)).then(|| change.address.name()));
            return Ok(());
        }
        objection(change, compared, is_invented).map_or(Ok(()), Err)
    };
    diff(&before, &after).iter().filter(|it| !is_waived(it)).try_for_each(|it| judge(it, false))?;
    if !matches!(compared, Compared::KnownObjects | Compared::Renamed) {
        let comparison =
            made_up::Comparison { draft, was: &was, is: &is, real: &before, moves: &after.moves, affected };
        comparison.judge(compared, &mut |change| judge(change, true))?;
    }
    Ok(outputs)
}

/// A state has its objects under their old addresses, so it would tell of them on one side only.
pub(super) fn without_state(scenario: &Scenario) -> Arc<Scenario> {
    Arc::new(Scenario { state: None, ..scenario.clone() })
}

/// A scenario holds the names that values files set and the values in `tfeach.toml`, which a rename may change.
pub(crate) fn counterpart(draft: &Draft, scenario: &Arc<Scenario>) -> Scenario {
    let deployments = draft.after().deployments();
    let same = deployments.iter().find(|it| is_same_deployment(it, scenario)).unwrap_or(scenario);
    Scenario {
        inputs: same.inputs.clone(),
        contested: same.contested.clone(),
        overridden: same.overridden.clone(),
        ..Scenario::clone(scenario)
    }
}

fn is_same_deployment(one: &Scenario, other: &Scenario) -> bool {
    let given = |it: &Scenario| (it.root, it.name.clone(), it.inputs.len(), it.driven, it.workspace.clone());
    given(one) == given(other) && one.files().eq(other.files())
}

fn objection(change: &Change, compared: Compared, is_invented: bool) -> Option<Reason> {
    let address = &change.address;
    let becomes_known = |before: Option<&Value>, after: Option<&Value>| {
        compared == Compared::WhatWasKnown && !is_invented && after.and(before).is_some_and(|it| !it.is_wholly_known())
    };
    match &change.action {
        Action::Move => None,
        Action::Update(_) if compared == Compared::WhatIsKept && change.is_internal() => None,
        Action::Update(_) if compared.is_of_rename() && change.is_internal() => None,
        // Nothing keeps these under their names.
        Action::Create | Action::Destroy | Action::Undecided
            if compared.is_of_rename()
                && matches!(address.kind(), BlockKind::Data | BlockKind::Ephemeral | BlockKind::Output) =>
        {
            None
        }
        Action::Update(differences) => differences.iter().find_map(|difference| match difference {
            Difference::Blocks { .. } => Some(format!("the nested blocks of `{address}` would change")),
            Difference::Argument { before, after, .. } if becomes_known(*before, *after) => None,
            Difference::Argument { path, .. } => Some(format!("`{path}` of `{address}` would change")),
        }),
        _ if change.before.is_some() => Some(format!("`{address}` would be lost")),
        _ => Some(format!("`{address}` would be added")),
    }
}
