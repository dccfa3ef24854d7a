//! Which environments an edit reaches, and which of the base is which now.

use rayon::prelude::*;
use tfeach_eval::{Purpose, Scope};

use super::{Environment, Sides, Standing};
use crate::prelude::*;

/// An environment in the base and now.
pub(super) type Versions = (Option<Arc<Scenario>>, Option<Arc<Scenario>>);

impl Sides<'_> {
    /// Those that use any of `files` are reached too.
    pub(super) fn reached(&self, files: &[FileId]) -> Vec<Versions> {
        let Some(before) = self.before else {
            let given = self.after.inputs().state.as_ref().map(|it| it.file);
            let with_state =
                environments(self.after).into_values().filter(|(it, is_listed)| *is_listed && it.state == given);
            return with_state.map(|(it, _)| (None, Some(it))).collect();
        };
        let files = [&self.edits.files[..], files].concat();
        if files.is_empty() {
            return Vec::new();
        }
        let mut roots = FxHashSet::default();
        for layout in [before.layout(), self.after.layout()] {
            let edited = layout
                .modules
                .iter()
                .filter(|it| it.files().any(|file| files.contains(&file)) || has_entry_among(it, &files));
            roots.extend(layout.with_callers(edited.map(|it| it.directory)));
        }
        let (mut old, new) = (environments(before), environments(self.after));
        let mut all: Vec<Versions> = Vec::new();
        for (key, (scenario, is_listed)) in new {
            let earlier = old.remove(&key);
            // A module that has lost its last caller looks like a new root, and the reverse.
            let is_added = earlier.is_none() && before.layout().callers(scenario.root).is_empty();
            if is_listed && is_added || earlier.as_ref().is_some_and(|(_, was_listed)| is_listed || *was_listed) {
                all.push((earlier.map(|(it, _)| it), Some(scenario)));
            }
        }
        let is_removed =
            |(it, is_listed): &(Arc<Scenario>, bool)| *is_listed && self.after.layout().callers(it.root).is_empty();
        all.extend(old.into_values().filter(is_removed).map(|(it, _)| (Some(it), None)));
        let has_data =
            files.iter().any(|it| !matches!(FileKind::of(&path_of(*it)), Some(FileKind::Config | FileKind::Values)));
        let is_reached = |versions: &Versions| {
            let (Some(old), Some(new)) = versions else { return true };
            old != new
                || roots.contains(&new.root)
                || new.sources().iter().any(|file| files.contains(file))
                || self.may_read_further(new, has_data) && self.reads_edit(before, old)
        };
        all.into_par_iter().filter(is_reached).collect()
    }

    /// Whether it may read a data file or another root, which only evaluation can settle.
    fn may_read_further(&self, scenario: &Scenario, has_data: bool) -> bool {
        let reads = |module: &Arc<Module>| {
            module.resources.values().any(|it| it.kind == "terraform_remote_state")
                || has_data && module.sources.iter().any(|it| it.text.contains("file"))
        };
        scenario.is_unit() || self.after.workspace().modules_from([scenario.root]).iter().any(reads)
    }

    fn reads_edit(&self, before: &Analysis, scenario: &Arc<Scenario>) -> bool {
        let (unit, workspace) = (Unit::Scenario(scenario.clone()), self.after.workspace());
        match self.after.outcome_at_hand(&unit) {
            Some(checked) => self.edits.affect(&checked.dependencies),
            // With no module, a plan reads none of the inputs.
            None if workspace.unit_without_code(scenario.root).is_some() => {
                unit.run(workspace, self.cancel).is_some_and(|checked| self.edits.affect(&checked.dependencies))
            }
            None => self.edits.affect(&self.base.prior(before.workspace(), scenario, self.cancel).dependencies),
        }
    }

    /// A renamed block may have instances for a caller out of sight, even if it has none in any of these environments.
    pub(super) fn for_any_caller(&self, known: &[Environment]) -> Vec<Environment> {
        let Some(before) = self.before else { return Vec::new() };
        let changed: FxHashSet<Span> = known.iter().flat_map(|it| it.lost_blocks()).collect();
        let mut found = Vec::new();
        for old in before
            .layout()
            .modules
            .iter()
            .filter(|it| !it.is_copy && it.files().any(|file| self.edits.files.contains(&file)))
        {
            let new = old.renewed(self.after.workspace());
            let names = |module: &Module| -> FxHashSet<Str> {
                module.items().filter(|it| module.has_state(*it)).map(|it| module.address(it)).collect()
            };
            let (old_names, new_names) = (names(old), names(&new));
            let is_unnoticed = |item: Item| {
                old.has_state(item) && !new_names.contains(&old.address(item)) && !changed.contains(&old.header(item))
            };
            if new_names.is_subset(&old_names) || !old.items().any(is_unnoticed) {
                continue;
            }
            let scenario = Arc::new(Scenario::for_any_caller(old.directory));
            let mut environment = self.compare(Some(&scenario), Some(&scenario));
            let is_unnoticed = |from: &Address| {
                environment.prior.plan.blocks.get(&from.prefix(1).block()).is_some_and(|it| is_unnoticed(it.item))
            };
            let pairs: Vec<_> = environment.impact.pairs.iter().filter(|it| is_unnoticed(&it.from)).cloned().collect();
            let ends: FxHashSet<&Address> = pairs.iter().flat_map(|it| [&it.from, &it.to]).collect();
            environment.impact.changes.retain(|it| ends.contains(&it.address));
            environment.impact.pairs = pairs;
            let users = self.after.layout().with_callers([old.directory]);
            let is_deployed = self
                .after
                .layout()
                .scenarios
                .iter()
                .any(|it| it.kind == Purpose::Deployment && users.contains(&it.root));
            environment.standing = Standing::AnyCaller { is_library: !is_deployed };
            found.extend((!environment.impact.pairs.is_empty()).then(|| self.explained(environment)));
        }
        found
    }
}

impl Environment {
    /// The headers, in the base, of the blocks and calls on the way to each object that is lost or moved.
    fn lost_blocks(&self) -> impl Iterator<Item = Span> {
        let lost =
            self.impact.changes.iter().filter(|it| it.is_loss() || it.previous.is_some()).map(|it| it.old_address());
        let blocks = lost.flat_map(|it| {
            (1..=it.steps.len()).filter_map(|length| self.prior.plan.blocks.get(&it.prefix(length).block()))
        });
        blocks.map(|it| it.header())
    }
}

/// A link that comes or goes is in the module by its own name, and not by that of the file it leads to.
fn has_entry_among(module: &Module, files: &[FileId]) -> bool {
    files
        .iter()
        .map(|it| path_of(*it))
        .any(|it| it.parent() == Some(&module.path) && FileKind::of(&it) == Some(FileKind::Config))
}

/// What may have been applied, by root and name, and whether it is an environment in its own right.
fn environments(analysis: &Analysis) -> FxHashMap<(FileId, Str), (Arc<Scenario>, bool)> {
    let entry = |scenario: &Arc<Scenario>| {
        let deployed = scenario.deployed(analysis.workspace())?.given_outright();
        let is_listed = !scenario.is_common_part() || analysis.inputs().scope == Scope::Everything;
        Some(((scenario.root, scenario.name.clone()), (Arc::new(deployed), is_listed)))
    };
    analysis.layout().scenarios.iter().filter_map(entry).collect()
}
