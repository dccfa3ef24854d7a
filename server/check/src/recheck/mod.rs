//! Findings ahead of a full check, from evaluating only what an edit touches, or what reads that.
//!
//! Such an answer may lack a new finding, but it holds nothing stale: a finding that the edits may have touched is
//! made anew. It is never kept, so a full check must follow.

mod affected;
mod edits;
mod harmless;
mod readers;
mod spread;

use std::sync::OnceLock;

use rayon::prelude::*;

pub use self::affected::Affected;
use self::edits::Edit;
pub(crate) use self::edits::Overtaken;
use self::spread::{Reached, Spread};
use crate::findings::collector::{Sighting, cause_key};
use crate::findings::merge::merge_hiding;
use crate::prelude::*;
use crate::rules::Part;

/// Below this many evaluation steps, a full check is about as quick as an early answer.
const QUICK_STEPS: u64 = 6_000;
/// The same for an answer about the edited declarations alone.
const INSTANT_STEPS: u64 = 500;
/// The same for a workspace that has not been checked yet, in files.
const QUICK_FILES: usize = 60;
/// An answer about one file runs no more scenarios than this, apart from those that had findings in the file.
const EARLY_SCENARIOS: usize = 2;

/// The outcomes that edits have overtaken, in order, and those edits.
struct Recheck<'a> {
    analysis: &'a Analysis,
    stale: Vec<(Overtaken, Arc<[Edit]>)>,
    cancel: &'a Cancel,
}

impl Analysis {
    /// Whether a full check has so little to do that no early answer is worth giving.
    pub fn is_quick(&self) -> bool {
        self.overtaken_steps() < QUICK_STEPS && (self.has_been_checked() || self.count_files() <= QUICK_FILES)
    }

    /// How much work it was to make the outcomes that edits have overtaken.
    pub fn overtaken_steps(&self) -> u64 {
        self.overtaken().iter().map(|it| it.outcome.steps).sum()
    }

    /// The findings in a file that its edited declarations show. Before any check, or for a file that is no
    /// configuration, they are those of its own module or of a few of its users.
    pub fn check_edited(&self, file: FileId, cancel: &Cancel) -> Option<Vec<Finding>> {
        let recheck = Recheck::of(self, cancel);
        let edited = recheck.edits().filter(|edit| edit.after.file == file).map(|edit| edit.after).reduce(Span::to);
        let mut findings = recheck.in_file(file, edited)?;
        findings.retain(|finding| finding.span.file == file);
        Some(findings)
    }

    /// The same, unless a full check is about as quick.
    pub fn check_edited_unless_quick(&self, file: FileId, cancel: &Cancel) -> Option<Vec<Finding>> {
        if self.has_been_checked() {
            return if self.overtaken_steps() < INSTANT_STEPS { None } else { self.check_edited(file, cancel) };
        }
        // At first it takes a search of the folders to tell, and a full check will reuse what is evaluated meanwhile.
        let (findings, is_quick) = rayon::join(|| self.check_edited(file, cancel), || self.is_quick());
        if is_quick { None } else { findings }
    }

    /// At least the findings at a place that the declarations there show, and those that are known already.
    pub fn check_at(&self, place: Span, cancel: &Cancel) -> Option<Vec<Finding>> {
        Recheck::of(self, cancel).in_file(place.file, Some(place))
    }

    /// All findings, from evaluating what reads the edits in every environment. Returns nothing unless the edits are
    /// to configuration, since references do not tell who reads another file.
    pub fn check_readers(&self, cancel: &Cancel) -> Option<Vec<Finding>> {
        let recheck = Recheck::of(self, cancel);
        let layout = self.layout();
        let mut edited = Vec::new();
        for (overtaken, edits) in recheck.snapshots() {
            for edit in edits {
                layout.module_with(edit.after.file)?;
                for new in layout.modules_with(edit.after.file) {
                    let old = new.renewed(&overtaken.workspace);
                    edited.extend(edit.declarations(&old, new).into_iter().map(|item| (new.directory, item)));
                    if old.outputs.keys().any(|name| !new.outputs.contains_key(name)) {
                        let calls = layout.calls_of(self.workspace(), new.directory);
                        edited.extend(calls.iter().map(|(caller, call)| (caller.directory, *call)));
                    }
                }
            }
        }
        let stale: FxHashMap<_, &Overtaken> = recheck.overtaken().map(|it| (it.outcome.unit.key(), it)).collect();
        let (again, mut others): (Vec<Unit>, Vec<Unit>) =
            self.units().into_iter().partition(|unit| stale.contains_key(&unit.key()));
        let again: Vec<_> = again.into_iter().map(|unit| (stale.get(&unit.key()).copied(), unit)).collect();
        let spread = Spread::of(self, edited, cancel);
        let mut outcomes = recheck.run(&again, &|run, earlier| spread.follow(run, earlier), None)?;
        let from_afar = outcomes.extract_if(.., |it| spread.may_come_from_afar(&stale[&it.unit.key()].outcome));
        others.extend(from_afar.map(|it| it.unit.clone()));
        outcomes.extend(self.outcomes_of(&others, cancel)?);
        Some(recheck.merged(outcomes, None))
    }
}

impl<'a> Recheck<'a> {
    fn of(analysis: &'a Analysis, cancel: &'a Cancel) -> Recheck<'a> {
        let mut overtaken = analysis.overtaken();
        overtaken.sort_by_cached_key(|it| it.outcome.unit.order());
        let (files, since) = (analysis.edited_files(), Cache::default());
        let with_edits = |it: Overtaken| {
            let edit = |file: &FileId| Edit::between(&it.workspace, analysis.workspace(), *file);
            let edits = since.get_or(&Arc::as_ptr(&it.workspace), || files.iter().filter_map(edit).collect());
            (it, edits)
        };
        Recheck { analysis, stale: overtaken.into_iter().map(with_edits).collect(), cancel }
    }

    fn overtaken(&self) -> impl Iterator<Item = &Overtaken> {
        self.stale.iter().map(|(it, _)| it)
    }

    /// One outcome of each earlier snapshot.
    fn snapshots(&self) -> impl Iterator<Item = (&Overtaken, &[Edit])> {
        let mut seen = FxHashSet::default();
        let firsts = self.stale.iter().filter(move |(it, _)| seen.insert(Arc::as_ptr(&it.workspace)));
        firsts.map(|(it, edits)| (it, &edits[..]))
    }

    fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.snapshots().flat_map(|(_, edits)| edits)
    }

    /// The findings that have any place in the file. With a place in configuration, only its declarations are new.
    fn in_file(&self, file: FileId, place: Option<Span>) -> Option<Vec<Finding>> {
        let (workspace, path) = (self.analysis.workspace(), path_of(file));
        let home = path.parent().map(id_of).filter(|_| FileKind::of(&path) == Some(FileKind::Config));
        let units = self.nearest(file, home);
        let mut outcomes = match home {
            Some(home) if place.is_some() || self.analysis.has_been_checked() => {
                let module = workspace.module(home);
                let items = place.into_iter().flat_map(|place| module.items_at(place));
                let here = Affected::only(self.analysis.latest_layout(), items.map(|item| (home, item)));
                let evaluate = |run: &Run, _: Option<&Overtaken>| {
                    here.evaluate(run);
                    Reached { declarations: here.clone(), is_all_that_changed: false }
                };
                self.run(&units, &evaluate, Some(file))?
            }
            _ => self.analysis.outcomes_of(&Vec::from_iter(units.into_iter().map(|it| it.1)), self.cancel)?,
        };
        let keys: FxHashSet<_> = outcomes.iter().map(|outcome| outcome.unit.key()).collect();
        outcomes.extend(self.analysis.outcomes_at_hand().into_iter().filter(|it| !keys.contains(&it.unit.key())));
        Some(self.merged(outcomes, Some(file)))
    }

    /// The file's own module, a few of its scenarios, and enough others that none of its findings flickers.
    fn nearest(&self, file: FileId, home: Option<FileId>) -> Vec<(Option<&Overtaken>, Unit)> {
        let workspace = self.analysis.workspace();
        let is_home = |unit: &Unit| matches!(unit, Unit::Open(module) if Some(module.directory) == home);
        let (mut units, mut scenarios, mut covered) = (Vec::new(), 0, FxHashSet::default());
        for earlier @ Overtaken { outcome, .. } in self.overtaken() {
            let shown = || outcome.findings.iter().map(|it| it.finding.span).filter(|span| span.file == file);
            let is_own = outcome.unit.scenario().is_some_and(|it| home.is_none_or(|home| it.root == home));
            let shows_more = shown().any(|span| !covered.contains(&span));
            if is_home(&outcome.unit) || shows_more || is_own && scenarios < EARLY_SCENARIOS {
                covered.extend(shown());
                scenarios += usize::from(is_own);
                units.push((Some(earlier), outcome.unit.renewed(workspace)));
            }
        }
        if !units.iter().any(|(_, unit)| is_home(unit))
            && !self.analysis.outcomes_at_hand().iter().any(|it| is_home(&it.unit))
        {
            units.extend(home.map(|home| (None, Unit::Open(workspace.module(home)))));
        }
        units
    }

    /// Has `evaluate` work on each unit and say what it covered. The findings that it had, in this file or in any,
    /// are kept if the edits cannot have touched them, and otherwise their declarations are evaluated too.
    fn run(
        &self,
        units: &[(Option<&Overtaken>, Unit)],
        evaluate: &(dyn Fn(&Run, Option<&Overtaken>) -> Reached<'a> + Sync),
        file: Option<FileId>,
    ) -> Option<Vec<Arc<Outcome>>> {
        let (workspace, layout) = (self.analysis.workspace(), self.analysis.latest_layout());
        let edited: Vec<FileId> = self.edits().map(|edit| edit.after.file).collect();
        let run = |(overtaken, unit): &(Option<&Overtaken>, Unit)| {
            let mut earlier: Vec<&Sighting> = overtaken.iter().flat_map(|it| &it.outcome.findings).collect();
            earlier.retain(|it| file.is_none_or(|file| it.finding.span.file == file));
            let evaluated = OnceLock::<(Affected, Vec<&Sighting>)>::new();
            let evaluate_first = |run: &Run| {
                let reached = evaluate(run, *overtaken);
                let (kept, in_doubt): (Vec<&Sighting>, Vec<&Sighting>) =
                    earlier.iter().partition(|it| still_holds(it, &reached, workspace, &edited));
                let origins = in_doubt.iter().filter_map(|it| it.finding.origin.as_ref());
                let mut faulty =
                    Affected::only(layout, origins.filter_map(|it| Some((it.module, it.item_in(workspace)?))));
                faulty.evaluate(run);
                faulty.absorb(&reached.declarations);
                (faulty, kept)
            };
            // A unit may be run a second time, without the values that are not to be quoted.
            let walk = |run: &Run| match evaluated.get() {
                Some((declarations, _)) => declarations.evaluate(run),
                None => drop(evaluated.set(evaluate_first(run))),
            };
            let part = Part {
                reads: &|own| match file {
                    Some(file) => own == file,
                    None => edited.contains(&own) || earlier.iter().any(|it| it.finding.span.file == own),
                },
                wanted: &|module, item| evaluated.get().is_some_and(|(it, _)| it.covers(module, item)),
                whole_module: file.is_none() || earlier.iter().any(|it| it.finding.is_of_whole_module),
            };
            let mut outcome = unit.run_guarded(workspace, self.cancel, &walk, Some(&part))?;
            let found: FxHashSet<_> = outcome.findings.iter().map(|it| cause_key(&it.finding)).collect();
            let kept = evaluated.get().into_iter().flat_map(|(_, kept)| kept);
            outcome.findings.extend(kept.filter(|it| !found.contains(&cause_key(&it.finding))).copied().cloned());
            Some(outcome)
        };
        let mut outcomes: Vec<Outcome> = units.par_iter().map(run).collect::<Option<_>>()?;
        for outcome in &mut outcomes {
            outcome.findings.retain(|it| !it.finding.unless_expanded.is_some_and(|block| self.was_expanded(block)));
        }
        Some(outcomes.into_iter().map(Arc::new).collect())
    }

    fn was_expanded(&self, block: Span) -> bool {
        self.stale.iter().any(|(it, edits)| {
            it.outcome.coverage.has_seen(edits.iter().fold(block, |span, edit| edit.reversed().moved(span)))
        })
    }

    /// What makes a value secret may lie in code that was not evaluated again.
    fn merged(&self, mut outcomes: Vec<Arc<Outcome>>, file: Option<FileId>) -> Vec<Finding> {
        let mut secrets: Vec<Span> = outcomes.iter().flat_map(|it| &it.secrets).copied().collect();
        for (it, edits) in &self.stale {
            let moved = |span: &Span| edits.iter().fold(*span, |span, edit| edit.moved(span));
            secrets.extend(it.outcome.secrets.iter().map(moved));
        }
        if let Some(file) = file {
            outcomes.retain(|outcome| outcome.findings.iter().any(|it| has_place_in(&it.finding, file)));
        }
        merge_hiding(self.analysis, &outcomes, secrets)
    }
}

/// One that draws on an edited file has places there that may have moved, and those tell what is secret.
fn still_holds(sighting: &Sighting, reached: &Reached, workspace: &Workspace, edited: &[FileId]) -> bool {
    let Some(origin) = &sighting.finding.origin else { return false };
    let is_untouched = |item| !reached.declarations.covers(&workspace.module(origin.module), item);
    reached.is_all_that_changed
        && sighting.is_from_evaluation()
        && origin.item_in(workspace).is_some_and(is_untouched)
        && !sighting.finding.draws_on(edited)
}

fn has_place_in(finding: &Finding, file: FileId) -> bool {
    finding.span.file == file || finding.site.file == file || finding.related.iter().any(|it| it.span.file == file)
}
