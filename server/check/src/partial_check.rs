//! Findings in one file, ahead of a full check that would take much longer.
//!
//! An early answer may lack a new finding, but it holds nothing stale. Whatever had a finding in the file is evaluated
//! again, so that no finding flickers.

use rayon::prelude::*;

use crate::findings::merge::merge;
use crate::prelude::*;
use crate::rules::Part;

/// Below this many evaluation steps, the next stage is about as quick as this one.
const QUICK_STEPS: u64 = 6_000;
/// The same for a workspace that has not been checked yet, in files.
const QUICK_FILES: usize = 60;
/// An early answer runs no more scenarios than this, apart from those that had findings in the file.
const EARLY_SCENARIOS: usize = 2;

/// What an early answer about one file runs again, and what it leaves for later.
struct Recheck {
    file: FileId,
    /// The directory of the file, if that is configuration.
    home: Option<FileId>,
    /// The outcomes that are overtaken. The home module's open pass is run even if it has none.
    first: Vec<Arc<Outcome>>,
    later_steps: u64,
}

impl Analysis {
    /// The findings in a file that the declarations edited since its last check show.
    pub fn check_edited(&self, file: FileId, cancel: &Cancel) -> Option<Vec<Finding>> {
        let recheck = self.recheck(file);
        let edited = self.edited_span(&recheck).filter(|_| recheck.steps() >= QUICK_STEPS)?;
        Some(in_file(self.check_span(&recheck, edited, cancel)?, file))
    }

    /// The findings in a file that its own module shows.
    pub fn check_first(&self, file: FileId, cancel: &Cancel) -> Option<Vec<Finding>> {
        let recheck = self.recheck(file);
        if self.is_quick(recheck.later_steps) {
            return None;
        }
        let outcomes = self.outcomes_of(&self.units_of(&recheck), cancel)?;
        Some(in_file(self.merged_with_current(outcomes, file), file))
    }

    /// At least the findings at a place that the declarations there show, and those that are known already.
    pub fn check_at(&self, place: Span, cancel: &Cancel) -> Option<Vec<Finding>> {
        let recheck = self.recheck(place.file);
        match recheck.home {
            _ if self.is_quick(recheck.steps()) => None,
            Some(_) => self.check_span(&recheck, place, cancel),
            None => self.check_first(place.file, cancel),
        }
    }

    fn is_quick(&self, steps: u64) -> bool {
        steps < QUICK_STEPS && (self.has_been_checked() || self.count_files() <= QUICK_FILES)
    }

    fn recheck(&self, file: FileId) -> Recheck {
        let path = path_of(file);
        let home = path.parent().map(id_of).filter(|_| FileKind::of(&path) == Some(FileKind::Config));
        let mut overtaken = self.overtaken_outcomes();
        overtaken.sort_by_cached_key(|outcome| outcome.unit.order());
        let mut recheck = Recheck { file, home, first: Vec::new(), later_steps: 0 };
        let (mut scenarios, mut covered) = (0, FxHashSet::default());
        for outcome in overtaken {
            let is_own = outcome.unit.scenario().is_some_and(|it| home.is_none_or(|home| it.root == home));
            let showed_more = shown(&outcome, file).any(|finding| !covered.contains(&finding.span));
            if recheck.is_home(&outcome.unit) || showed_more || is_own && scenarios < EARLY_SCENARIOS {
                covered.extend(shown(&outcome, file).map(|finding| finding.span));
                scenarios += usize::from(is_own);
                recheck.first.push(outcome);
            } else {
                recheck.later_steps += outcome.steps;
            }
        }
        recheck
    }

    fn units_of(&self, recheck: &Recheck) -> Vec<Unit> {
        let others =
            recheck.first.iter().filter(|it| !recheck.is_home(&it.unit)).map(|it| it.unit.renewed(self.workspace()));
        recheck.home.map(|home| Unit::Open(self.workspace().module(home))).into_iter().chain(others).collect()
    }

    /// From the first byte that differs from what was last checked to the last such byte.
    fn edited_span(&self, recheck: &Recheck) -> Option<Span> {
        let before = recheck.first.iter().find_map(|outcome| match &outcome.unit {
            Unit::Open(module) => module.sources.iter().find(|source| source.id == recheck.file),
            _ => None,
        })?;
        let after = self.workspace().source(recheck.file).ok()?;
        let (before, after) = (before.text.as_bytes(), after.text.as_bytes());
        let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let same_end =
            before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Some(Span::new(recheck.file, start, after.len() - same_end))
    }

    /// Evaluates only the declarations at the span, and those that had findings in the file.
    fn check_span(&self, recheck: &Recheck, span: Span, cancel: &Cancel) -> Option<Vec<Finding>> {
        let earlier = || recheck.first.iter().flat_map(|outcome| shown(outcome, recheck.file));
        let origins: FxHashSet<_> =
            earlier().filter_map(|it| it.origin.as_ref()).map(|it| (it.module, it.address.clone())).collect();
        let modules: FxHashSet<FileId> = origins.iter().map(|(module, _)| *module).chain(recheck.home).collect();
        let wanted = |module: &Module, item: Item| {
            modules.contains(&module.directory)
                && (module.touches(item, span)
                    || !origins.is_empty() && origins.contains(&(module.directory, module.address(item))))
        };
        let mut sightings = recheck.first.iter().flat_map(|outcome| &outcome.findings);
        let whole_module = sightings.any(|it| it.finding.span.file == recheck.file && it.finding.is_of_whole_module);
        let part = Part { file: recheck.file, wanted: &wanted, whole_module };
        let run = |unit: &Unit| {
            let root = unit.scenario().map(|scenario| scenario.root);
            let goes_down = modules.iter().any(|module| Some(*module) != root);
            let walk = |run: &Run| run.evaluate_some(&|_| goes_down, &wanted);
            unit.run_part(self.workspace(), cancel, &walk, None, Some(&part)).map(Arc::new)
        };
        let current: FxHashSet<_> = self.outcomes_at_hand().iter().map(|outcome| outcome.unit.key()).collect();
        let units: Vec<Unit> =
            self.units_of(recheck).into_iter().filter(|unit| !current.contains(&unit.key())).collect();
        Some(self.merged_with_current(units.par_iter().map(run).collect::<Option<_>>()?, recheck.file))
    }

    /// The findings that have any place in the file.
    fn merged_with_current(&self, mut outcomes: Vec<Arc<Outcome>>, file: FileId) -> Vec<Finding> {
        let keys: FxHashSet<_> = outcomes.iter().map(|outcome| outcome.unit.key()).collect();
        outcomes.extend(self.outcomes_at_hand().into_iter().filter(|outcome| !keys.contains(&outcome.unit.key())));
        outcomes.retain(|outcome| outcome.findings.iter().any(|it| has_place_in(&it.finding, file)));
        merge(self, &outcomes)
    }
}

impl Recheck {
    fn is_home(&self, unit: &Unit) -> bool {
        matches!(unit, Unit::Open(module) if Some(module.directory) == self.home)
    }

    fn steps(&self) -> u64 {
        self.later_steps + self.first.iter().map(|outcome| outcome.steps).sum::<u64>()
    }
}

fn shown(outcome: &Outcome, file: FileId) -> impl Iterator<Item = &Finding> {
    outcome.findings.iter().map(|sighting| &sighting.finding).filter(move |finding| finding.span.file == file)
}

fn has_place_in(finding: &Finding, file: FileId) -> bool {
    finding.span.file == file || finding.site.file == file || finding.related.iter().any(|it| it.span.file == file)
}

fn in_file(mut findings: Vec<Finding>, file: FileId) -> Vec<Finding> {
    findings.retain(|finding| finding.span.file == file);
    findings
}
