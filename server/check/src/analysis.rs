//! A snapshot of the workspace with its findings, worked out on demand and kept across edits.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use tfeach_eval::{Assume, Scope};

use rayon::prelude::*;
use tfeach_eval::{Change, Inputs, Layout};

use crate::cost::Costs;
use crate::findings::finding::Finding;
use crate::findings::merge::merge;
use crate::gaps::{self, Gap};
use crate::prelude::*;
use crate::probe::Effort;
use crate::recheck::Overtaken;
use crate::secrets::SecretLines;
use crate::unit::UnitKey;

pub struct Analysis {
    workspace: Arc<Workspace>,
    directories: Vec<PathBuf>,
    inputs: Inputs,
    layout: OnceLock<Arc<Layout>>,
    /// An earlier layout, while only the text of modules has changed since.
    earlier_layout: Option<Arc<Layout>>,
    protected: OnceLock<Box<Analysis>>,
    /// By what they assume.
    assuming: [OnceLock<Box<Analysis>>; 3],
    /// The same for that of [`Analysis::protected`].
    earlier_protected_layout: Option<Arc<Layout>>,
    secrets: OnceLock<SecretLines>,
    pub(crate) calls_by_template: Cache<(FileId, Effort), Arc<[Span]>>,
    outcomes: Cache<UnitKey, Arc<Outcome>>,
    /// Outcomes that edits have overtaken. They tell what to run first, and how long the rest will take.
    overtaken: Cache<UnitKey, Overtaken>,
    /// The files that have changed since the oldest of those was made.
    edited: Vec<FileId>,
    /// Whether this snapshot or an earlier one finished a full check.
    has_been_checked: Arc<AtomicBool>,
}

impl Analysis {
    /// Covers the modules at or below the directories, and those they call.
    pub fn new(workspace: Workspace, directories: Vec<PathBuf>, inputs: Inputs) -> Analysis {
        Analysis::sharing(Arc::new(workspace), directories, inputs)
    }

    fn sharing(workspace: Arc<Workspace>, directories: Vec<PathBuf>, inputs: Inputs) -> Analysis {
        let (layout, protected, assuming, secrets, outcomes, overtaken, has_been_checked) = Default::default();
        Analysis {
            workspace,
            protected,
            assuming,
            earlier_protected_layout: None,
            directories,
            inputs,
            layout,
            earlier_layout: None,
            secrets,
            calls_by_template: Cache::default(),
            outcomes,
            overtaken,
            edited: Vec::new(),
            has_been_checked,
        }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub(crate) fn shared_workspace(&self) -> Arc<Workspace> {
        self.workspace.clone()
    }

    pub(crate) fn directories(&self) -> &[PathBuf] {
        &self.directories
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn layout(&self) -> &Layout {
        let renewed = || self.earlier_layout.as_ref()?.renewed(&self.workspace);
        let fresh = || Layout::of(&self.workspace, &self.directories, &self.inputs);
        filled::<Arc<Layout>>(&self.layout, || Arc::new(renewed().unwrap_or_else(fresh)))
    }

    /// That of an earlier snapshot if this one has none yet. It spares a first answer the wait, and may lack a call.
    pub(crate) fn latest_layout(&self) -> &Layout {
        self.layout.get().or(self.earlier_layout.as_ref()).map(Arc::as_ref).unwrap_or_else(|| self.layout())
    }

    /// A layout of all the workspace, whichever directories and environment are checked.
    pub(crate) fn whole_layout(&self) -> &Layout {
        let is_whole = self.directories.iter().any(|it| it == self.workspace.root());
        if is_whole && self.inputs.environment.is_none() { self.layout() } else { self.protected().layout() }
    }

    pub(crate) fn secrets(&self) -> &SecretLines {
        filled(&self.secrets, || SecretLines::of(self))
    }

    pub fn changed(&self, changes: &[Change]) -> Analysis {
        self.advanced(|workspace| workspace.changed(changes))
    }

    /// The analysis of another snapshot, which `advance` makes from this one's.
    pub(crate) fn advanced(&self, advance: impl FnOnce(&Workspace) -> (Workspace, tfeach_eval::Stale)) -> Analysis {
        // Copied first, so that the workspace has all that these were made from when it says what is stale.
        let (overtaken, outcomes) = (self.overtaken.copied(), self.outcomes.copied());
        let earlier_layout = self.layout.get().or(self.earlier_layout.as_ref()).cloned();
        let (workspace, stale) = advance(&self.workspace);
        let overtaken = overtaken.into_retained(|key, _| outcomes.get(key).is_none());
        let mut edited = Vec::from_iter(stale.files());
        if !overtaken.is_empty() {
            edited.extend(self.edited.iter().filter(|file| !stale.has(Dependency::File(**file))));
        }
        let outcomes = outcomes.into_retained(|key, outcome| {
            let is_stale = stale.affects(&outcome.dependencies);
            if is_stale {
                overtaken.keep(key.clone(), Overtaken { outcome: outcome.clone(), workspace: self.workspace.clone() });
            }
            !is_stale
        });
        let fresh = Analysis::new(workspace, self.directories.clone(), self.inputs.clone());
        let earlier_layout = earlier_layout.filter(|_| stale.keeps_layout());
        let of_protected =
            self.protected.get().and_then(|it| it.layout.get()).or(self.earlier_protected_layout.as_ref());
        let earlier_protected_layout = of_protected.filter(|_| stale.keeps_layout()).cloned();
        let has_been_checked = self.has_been_checked.clone();
        Analysis { earlier_layout, earlier_protected_layout, outcomes, overtaken, edited, has_been_checked, ..fresh }
    }

    pub fn with_inputs(&self, inputs: Inputs) -> Analysis {
        Analysis { inputs, earlier_layout: None, earlier_protected_layout: None, ..self.changed(&[]) }
    }

    pub fn with_directories(&self, directories: Vec<PathBuf>) -> Analysis {
        Analysis { directories, earlier_layout: None, earlier_protected_layout: None, ..self.changed(&[]) }
    }

    /// All that an edit could harm. Directories, the chosen environment and `exclude` say only what is shown.
    pub fn protected(&self) -> &Analysis {
        if self.inputs.scope == Scope::Everything {
            return self;
        }
        filled::<Box<Analysis>>(&self.protected, || {
            let root = self.workspace.root().to_path_buf();
            let directories = self.directories.iter().filter(|it| **it != root).chain([&root]).cloned().collect();
            let inputs = Inputs { environment: None, scope: Scope::Everything, ..self.inputs.clone() };
            let (earlier_layout, outcomes) = (self.earlier_protected_layout.clone(), self.outcomes.copied());
            Box::new(Analysis {
                earlier_layout,
                outcomes,
                ..Analysis::sharing(self.workspace.clone(), directories, inputs)
            })
        })
    }

    /// The same as [`Analysis::protected`], for edits that may take this for granted.
    pub fn assuming(&self, assume: Assume) -> &Analysis {
        let protected = self.protected();
        if protected.inputs.assume == assume {
            return protected;
        }
        filled::<Box<Analysis>>(&protected.assuming[assume as usize], || {
            let inputs = Inputs { assume, ..protected.inputs.clone() };
            let fresh = Analysis::sharing(protected.workspace.clone(), protected.directories.clone(), inputs);
            protected.layout();
            Box::new(Analysis { layout: protected.layout.clone(), outcomes: protected.outcomes.copied(), ..fresh })
        })
    }

    pub fn deployments(&self) -> Vec<Arc<Scenario>> {
        self.layout().deployments(&self.workspace)
    }

    /// Those that lead to any of these configuration files, or that load any of these values files.
    pub fn deployments_using(&self, files: &[FileId]) -> Vec<Arc<Scenario>> {
        let layout = self.layout();
        let above =
            layout.with_callers(files.iter().flat_map(|file| layout.modules_with(*file)).map(|it| it.directory));
        let is_loaded = |file: &FileId| layout.scenarios.iter().any(|it| it.files().any(|own| own == *file));
        // Any scenario may read a data file.
        let has_data = files.iter().any(|file| layout.module_with(*file).is_none() && !is_loaded(file));
        let mut deployments = self.deployments();
        deployments.retain(|it| has_data || above.contains(&it.root) || it.files().any(|file| files.contains(&file)));
        // A search for a change is soonest done if those that are known to read the files come first.
        let is_reader = |it: &Arc<Scenario>| {
            self.outcome_at_hand(&Unit::Scenario(it.clone())).is_some_and(|outcome| outcome.reads_any(files))
        };
        deployments.sort_by_cached_key(|it| has_data && !is_reader(it));
        deployments
    }

    /// All findings, in order of file and place. Returns nothing if cancelled.
    pub fn check(&self, cancel: &Cancel) -> Option<Vec<Finding>> {
        Some(merge(self, &self.all_outcomes(cancel)?))
    }

    /// The findings of all that uses these files.
    pub fn check_files(&self, files: &[FileId], cancel: &Cancel) -> Option<Vec<Finding>> {
        Some(merge(self, &self.outcomes_using(files, cancel)?))
    }

    /// What a check of these files, or of everything, leaves unchecked. After that check, it evaluates nothing.
    pub fn gaps(&self, files: Option<&[FileId]>, cancel: &Cancel) -> Option<Vec<Gap>> {
        let Some(files) = files else {
            return Some([gaps::merge(self, &self.all_outcomes(cancel)?), gaps::unused_values(self)].concat());
        };
        Some(gaps::merge(self, &self.outcomes_using(files, cancel)?))
    }

    /// How many of the pieces of a full check are done, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        let units = self.units();
        (units.iter().filter(|unit| self.outcomes.get(&unit.key()).is_some()).count(), units.len())
    }

    /// Whether this snapshot or an earlier one finished a full check.
    pub(crate) fn has_been_checked(&self) -> bool {
        self.has_been_checked.load(Ordering::Relaxed)
    }

    pub(crate) fn count_files(&self) -> usize {
        self.directories.iter().map(|directory| self.workspace.discover(directory).len()).sum()
    }

    /// The outcomes that edits have overtaken, and that nothing has replaced yet.
    pub(crate) fn overtaken(&self) -> Vec<Overtaken> {
        let mut overtaken = Vec::new();
        self.overtaken.for_each(|_, it| overtaken.push(it.clone()));
        overtaken.retain(|it| self.outcomes.get(&it.outcome.unit.key()).is_none());
        overtaken
    }

    pub(crate) fn edited_files(&self) -> &[FileId] {
        &self.edited
    }

    /// Visits the outcomes of earlier checks, and says of each whether it is still current.
    pub fn each_outcome(&self, mut visit: impl FnMut(&Outcome, bool)) {
        self.outcomes.for_each(|_, outcome| visit(outcome, true));
        self.overtaken.for_each(|_, it| visit(&it.outcome, false));
    }

    pub(crate) fn units(&self) -> Vec<Unit> {
        let layout = self.layout();
        let scenarios = layout.scenarios.iter().cloned().map(Unit::Scenario);
        let templates = layout.templates.iter().copied().map(Unit::Template);
        let settings = layout.settings.iter().copied().map(Unit::Settings);
        let modules = layout.modules.iter().filter(|it| !it.is_copy).cloned().map(Unit::Open);
        scenarios.chain(modules).chain(templates).chain(settings).collect()
    }

    /// The unit's outcome, if no edit has overtaken it.
    pub fn outcome_at_hand(&self, unit: &Unit) -> Option<Arc<Outcome>> {
        self.outcomes.get(&unit.key()).filter(|outcome| outcome.unit.has_inputs_of(unit))
    }

    /// The outcomes that are current, without running anything.
    pub(crate) fn outcomes_at_hand(&self) -> Vec<Arc<Outcome>> {
        let mut outcomes = Vec::new();
        self.outcomes.for_each(|_, outcome| outcomes.push(outcome.clone()));
        outcomes
    }

    pub(crate) fn all_outcomes(&self, cancel: &Cancel) -> Option<Vec<Arc<Outcome>>> {
        let units = self.units();
        let outcomes = self.outcomes_of(&units, cancel)?;
        // Forget the units that are gone, so that no early answer shows their findings.
        let current: FxHashSet<UnitKey> = units.iter().map(Unit::key).collect();
        self.outcomes.retain(|key| current.contains(key));
        self.overtaken.retain(|_| false);
        self.has_been_checked.store(true, Ordering::Relaxed);
        Some(outcomes)
    }

    pub fn outcomes_using(&self, files: &[FileId], cancel: &Cancel) -> Option<Vec<Arc<Outcome>>> {
        let layout = self.layout();
        let homes: Vec<FileId> =
            files.iter().flat_map(|file| layout.modules_with(*file)).map(|it| it.directory).collect();
        let above = layout.with_callers(homes.iter().copied());
        let is_covered = |unit: &Unit| match unit {
            Unit::Open(module) => {
                homes.iter().any(|home| *home == module.directory || layout.callers(*home).contains(&module.directory))
            }
            Unit::Scenario(scenario) => {
                above.contains(&scenario.root) || scenario.sources().iter().any(|file| files.contains(file))
            }
            Unit::Template(template) => files.contains(template),
            Unit::Settings(directory) => files.iter().any(|file| path_of(*file).starts_with(path_of(*directory))),
        };
        // Only evaluation tells who reads a template or a data file.
        let is_plain =
            |file: &FileId| matches!(FileKind::of(&path_of(*file)), Some(FileKind::Config | FileKind::Values));
        if files.iter().all(is_plain) {
            return self.outcomes_of(&self.units().into_iter().filter(is_covered).collect::<Vec<_>>(), cancel);
        }
        let has_settings = files.iter().any(|file| FileKind::of(&path_of(*file)) == Some(FileKind::Settings));
        Some(
            self.all_outcomes(cancel)?
                .into_iter()
                .filter(|it| has_settings || it.reads_any(files) || is_covered(&it.unit))
                .collect(),
        )
    }

    pub(crate) fn outcomes_of(&self, units: &[Unit], cancel: &Cancel) -> Option<Vec<Arc<Outcome>>> {
        let mut outcomes: Vec<Option<Arc<Outcome>>> = units.iter().map(|unit| self.outcome_at_hand(unit)).collect();
        let run = |(slot, unit): (&mut Option<Arc<Outcome>>, &Unit)| {
            *slot = unit.run(&self.workspace, cancel).map(Arc::new);
            if let Some(outcome) = slot {
                self.outcomes.replace(unit.key(), outcome.clone());
            }
        };
        let mut missing: Vec<_> = outcomes.iter_mut().zip(units).filter(|(slot, _)| slot.is_none()).collect();
        match missing.len() {
            0 | 1 => missing.drain(..).for_each(run),
            _ if self.workspace.has_huge_file() => missing.drain(..).for_each(run),
            _ => {
                let mut costs = Costs::new(&self.workspace);
                missing.sort_by_cached_key(|(_, unit)| Reverse(costs.of(unit)));
                // A bridge hands the units out in order, where a parallel iterator would split them in halves.
                missing.into_iter().par_bridge().for_each(run);
            }
        }
        outcomes.into_iter().collect()
    }
}

/// Computes outside the cell, since rayon may run another caller on this thread while `compute` waits.
fn filled<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
