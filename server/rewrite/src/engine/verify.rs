//! Whether a draft repairs its finding and breaks nothing.
//!
//! The modules and scenarios that use the edited files are compared one by one, so that a fault in one environment
//! does not excuse a new one at the same place in another. Those of the original are cached, and of the edited ones
//! only the declarations that the edits can affect are evaluated.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use tfeach_check::findings::merge::merge;
use tfeach_check::rules::evaluation_failure;
use tfeach_check::unit::{Outcome, UnitKey};
use tfeach_eval::{Observer, open_outputs, side_by_side};
use tfeach_plan::Recorder;

use super::affected::Affected;
use super::hidden_faults::was_hidden;
use super::unseen_units::spare_bystander;
use crate::prelude::*;

#[derive(PartialEq)]
pub(crate) enum Verdict {
    Whole,
    /// The repaired code works, but the expression around it turns out to fail, or any code does for an ambiguous
    /// candidate. That is a separate fault, or a sign that the repair is the wrong one, so such a fix is offered only
    /// where there is no better.
    Part(Box<Finding>),
    /// It works, and alters an instance that worked without it.
    Changing(Effect),
}

/// A finding of the edited text that keeps the verdict from being [`Verdict::Whole`].
pub(super) struct Objection {
    pub finding: Finding,
    /// It makes the verdict no worse than [`Verdict::Part`].
    pub is_mild: bool,
}

/// Findings by the scenario that made them, if any did. Thousands of scenarios may each have one at the same site.
#[derive(Default)]
struct ByScenario<'a>(FxHashMap<Option<UnitKey>, Vec<&'a Finding>>);

impl<'a> ByScenario<'a> {
    fn add(&mut self, unit: &Unit, finding: &'a Finding) {
        self.0.entry(unit.scenario().map(|_| unit.key())).or_default().push(finding);
    }

    /// What holds whatever the inputs are is no news in any scenario, nor the other way round.
    fn any_known_to(&self, unit: &Unit, is_it: impl Fn(&Finding) -> bool) -> bool {
        if unit.scenario().is_none() {
            return self.0.values().flatten().any(|it| is_it(it));
        }
        [Some(unit.key()), None].iter().filter_map(|key| self.0.get(key)).flatten().any(|it| is_it(it))
    }
}

struct Comparison<'a> {
    draft: &'a Draft<'a>,
    /// The findings to be rid of. A refactoring has none.
    targets: &'a [&'a Finding],
    /// The same by site, as it was and as it is, and by span.
    targets_at: FxHashMap<Span, Vec<&'a Finding>>,
    /// Their sites in the edited text.
    repaired: Vec<Span>,
    is_ambiguous: bool,
    /// Each unit of the original, with where its own checks were false.
    before: &'a [(Arc<Outcome>, Vec<Finding>)],
    /// The original's findings other than the targets, by site as it was and as it is.
    others_at: FxHashMap<Span, ByScenario<'a>>,
    /// Those of them whose code the edits have changed.
    displaced: OnceLock<ByScenario<'a>>,
    /// If present, a unit's first objection does not end the search for more.
    objections: Option<&'a Mutex<Vec<Objection>>>,
}

pub(crate) fn check(
    draft: &Draft,
    target: Option<&Finding>,
    is_ambiguous: bool,
    preserved: Preserved,
) -> Result<Verdict, Refusal> {
    compare(draft, target.as_slice(), is_ambiguous, preserved, None)
}

/// The same for the fixes of many findings in one draft. It may fail with no objection, for what it does to a plan.
pub(super) fn check_together(
    draft: &Draft,
    targets: &[&Finding],
    is_ambiguous: bool,
    preserved: Preserved,
) -> Result<(), Vec<Objection>> {
    let objections = Mutex::default();
    match compare(draft, targets, is_ambiguous, preserved, Some(&objections)) {
        Ok(Verdict::Whole) => Ok(()),
        _ => Err(objections.into_inner().unwrap_or_else(PoisonError::into_inner)),
    }
}

fn compare(
    draft: &Draft,
    targets: &[&Finding],
    is_ambiguous: bool,
    preserved: Preserved,
    objections: Option<&Mutex<Vec<Objection>>>,
) -> Result<Verdict, Refusal> {
    let mut files = draft.files();
    files.extend(targets.iter().flat_map(|it| [it.site.file, it.span.file]).filter(|it| *it != Span::NONE.file));
    files.sort();
    files.dedup();
    let mut outcomes = draft.before.outcomes_using(&files, draft.cancel).ok_or(Refusal::Cancelled)?;
    let spared = if targets.is_empty() { Vec::new() } else { spared_callers(draft) };
    let has_target = |unit: &Unit| targets.iter().any(|it| found_by(it, unit));
    outcomes.retain(|outcome| {
        let unit = &outcome.unit;
        let is_spared = matches!(unit, Unit::Open(module) if spared.contains(&module.directory));
        has_target(unit) || !is_spared && draft.after().outcome_at_hand(unit).is_none()
    });
    if targets.iter().any(|it| it.is_failure) {
        outcomes.iter().try_for_each(|outcome| spare_bystander(draft, outcome, targets))?;
    }
    let before: Vec<_> = outcomes.into_iter().map(|outcome| (outcome.clone(), unmet_checks(&outcome))).collect();
    let comparison = Comparison { is_ambiguous, objections, ..Comparison::new(draft, targets, &before) };

    // Most candidates that fail do so where the finding was made, so that unit runs ahead of the others.
    let units = before.iter().map(|(outcome, _)| outcome.unit.renewed(draft.after().workspace()));
    let (first, rest): (Vec<Unit>, Vec<Unit>) = units.partition(has_target);
    // A variable takes little to evaluate, and all that reads it a great deal.
    if let [Finding { origin: Some(origin), .. }] = targets
        && matches!(origin.item, Item::Variable(_))
    {
        let is_it = |module: &Module, item: Item| {
            module.directory == origin.module
                && matches!(item, Item::Variable(_))
                && module.address(item) == origin.address
        };
        let is_its_root = |unit: &&Unit| unit.scenario().is_some_and(|it| it.root == origin.module);
        for unit in first.iter().chain(&rest).filter(is_its_root) {
            comparison.verdict(unit, &|run| run.evaluate_some(&|_| false, &is_it), None, None)?;
        }
    }
    // Many fixes together affect so much that finding out what would take longer than evaluating it all.
    let affected = if targets.len() > 1 { None } else { Affected::of(draft, &comparison.starting_points()) };
    let originally = affected.as_ref().map(Affected::in_original);
    // What the text of other declarations shows is as it was.
    let reads = |file: FileId| files.contains(&file) || draft.before.layout().module_with(file).is_none();
    let wanted = |module: &Module, item: Item| affected.as_ref().is_none_or(|it| it.covers(module, item));
    let part = affected.is_some().then_some(rules::Part { reads: &reads, wanted: &wanted, whole_module: true });
    let walk = |affected: &Option<Affected>, run: &Run| Affected::evaluate_or_all(affected.as_ref(), run);
    let verdict = |unit: &Unit| {
        let Some(scenario) = unit.scenario().filter(|_| preserved != Preserved::Nothing) else {
            return comparison.verdict(unit, &|run| walk(&affected, run), part.as_ref(), None);
        };
        let is_refused = AtomicBool::new(false);
        let after = || {
            let recorder = Recorder::new(Detail::Arguments);
            let verdict = comparison.verdict(unit, &|run| walk(&affected, run), part.as_ref(), Some(&recorder));
            is_refused.store(verdict.is_err(), Ordering::Relaxed);
            (verdict, recorder.take())
        };
        let before = || {
            let (recorder, pass) = (Recorder::new(Detail::Arguments), Pass::Scenario(scenario.clone()));
            if !is_refused.load(Ordering::Relaxed) {
                walk(&originally, &Run::new(draft.before.workspace(), pass, &recorder, draft.cancel));
            }
            recorder.take()
        };
        let ((extent, after), mut before) = side_by_side(after, before);
        let extent = extent?;
        // Other declarations are evaluated only as far as these need them, which the fix may change.
        before.blocks.retain(|_, block| originally.as_ref().is_none_or(|it| it.covers(&block.module, block.item)));
        Ok(preserved.further_effect(&before, &after)?.map_or(extent, Verdict::Changing))
    };
    combined([first, rest].iter().map(|units| until_refused(units, &verdict)))
}

/// The first refusal settles it, so no unit after that one is started.
fn until_refused(
    units: &[Unit],
    verdict: &(impl Fn(&Unit) -> Result<Verdict, Refusal> + Sync),
) -> Result<Verdict, Refusal> {
    let refused_at = AtomicUsize::new(usize::MAX);
    let unless_refused = |(position, unit): (usize, &Unit)| {
        let verdict = (position < refused_at.load(Ordering::Relaxed)).then(|| verdict(unit))?;
        if verdict.is_err() {
            refused_at.fetch_min(position, Ordering::Relaxed);
        }
        Some(verdict)
    };
    combined(units.par_iter().enumerate().filter_map(unless_refused).collect::<Vec<_>>())
}

/// The first refusal, or else the first change, or else the last verdict that is not [`Verdict::Whole`].
fn combined(verdicts: impl IntoIterator<Item = Result<Verdict, Refusal>>) -> Result<Verdict, Refusal> {
    verdicts.into_iter().try_fold(Verdict::Whole, |so_far, next| match (so_far, next?) {
        (kept @ Verdict::Changing(_), _) | (kept, Verdict::Whole) | (_, kept) => Ok(kept),
    })
}

/// The callers of the edited modules, if none of them could tell the difference without inputs.
fn spared_callers(draft: &Draft) -> Vec<FileId> {
    let (layout, edited) = (draft.before.layout(), draft.files());
    let (before, after) = (draft.before.workspace(), draft.after().workspace());
    let modules: Vec<&Arc<Module>> = edited.iter().flat_map(|file| layout.modules_with(*file)).collect();
    let looks_the_same = |old: &&Arc<Module>| {
        let new = old.renewed(after);
        // A variable that is read in one more place may close a cycle through a caller.
        let inputs = |workspace: &Workspace, module: &Module| {
            let declared: Vec<_> = module.variables.values().map(|it| workspace.text(it.block.span())).collect();
            let readers = (0..module.variables.len()).map(|position| module.users(Item::Variable(position)).len());
            (declared, readers.sum::<usize>())
        };
        let ((old_declared, old_reads), (new_declared, new_reads)) = (inputs(before, old), inputs(after, &new));
        let outputs = || open_outputs(before, old, draft.cancel).zip(open_outputs(after, &new, draft.cancel));
        old_declared == new_declared
            && new_reads <= old_reads
            && outputs().is_some_and(|(old, new)| shape::alike(&old, &new))
    };
    let callers = modules.iter().flat_map(|module| layout.callers(module.directory)).copied();
    let callers: Vec<FileId> = callers.filter(|caller| modules.iter().all(|it| it.directory != *caller)).collect();
    let is_all_code = edited.iter().all(|file| layout.module_with(*file).is_some());
    if !callers.is_empty() && is_all_code && modules.iter().all(looks_the_same) { callers } else { Vec::new() }
}

/// A false check may be only a hint, yet a fix must not be what makes one fail.
fn unmet_checks(outcome: &Outcome) -> Vec<Finding> {
    let unmet = |span: &Span| {
        Finding::error(&evaluation_failure::RULE, *span, "a `validation` or `precondition` is false").failing_at(*span)
    };
    outcome.unmet.iter().map(unmet).collect()
}

fn found_by(finding: &Finding, unit: &Unit) -> bool {
    match (finding.origin.as_ref().map(|origin| &origin.pass), unit) {
        (Some(Pass::Scenario(one)), Unit::Scenario(other)) => one == other,
        (Some(Pass::Open(one)), Unit::Open(other)) => one.directory == other.directory,
        _ => false,
    }
}

/// Failures at one site are one finding, whichever rule names them.
fn is_same_kind(one: &Finding, other: &Finding) -> bool {
    one.rule == other.rule || one.is_failure && other.is_failure
}

impl<'a> Comparison<'a> {
    fn new(
        draft: &'a Draft<'a>,
        targets: &'a [&'a Finding],
        before: &'a [(Arc<Outcome>, Vec<Finding>)],
    ) -> Comparison<'a> {
        let (targets_at, others_at, displaced, is_ambiguous, objections) = Default::default();
        let repaired = targets.iter().map(|target| draft.forward_with_edges(target.site)).collect();
        let mut new =
            Comparison { draft, targets, targets_at, repaired, is_ambiguous, before, others_at, displaced, objections };
        for target in targets {
            for place in [target.site, draft.forward(target.site), target.span] {
                new.targets_at.entry(place).or_default().push(target);
            }
        }
        for (unit, old) in new.others().collect::<Vec<_>>() {
            for site in [old.site, draft.forward(old.site)] {
                new.others_at.entry(site).or_default().add(unit, old);
            }
        }
        new
    }

    fn targets_at(&self, places: [Span; 2]) -> impl Iterator<Item = &Finding> {
        places.into_iter().filter_map(|place| self.targets_at.get(&place)).flatten().copied()
    }

    /// The original's findings, less those to be fixed.
    fn others(&self) -> impl Iterator<Item = (&'a Unit, &'a Finding)> {
        let of_unit = |(outcome, unmet): &'a (Arc<Outcome>, Vec<Finding>)| {
            outcome.findings.iter().map(|it| &it.finding).chain(unmet).map(|old| (&outcome.unit, old))
        };
        let is_target = |old: &Finding| {
            self.targets_at([old.site, old.span]).any(|it| {
                it.site == old.site && is_same_kind(it, old) || (it.span, it.rule.name) == (old.span, old.rule.name)
            })
        };
        self.before.iter().flat_map(of_unit).filter(move |(_, old)| !is_target(old))
    }

    /// Judges what `walk` evaluates of a unit of the edited workspace.
    fn verdict(
        &self,
        unit: &Unit,
        walk: &dyn Fn(&Run),
        part: Option<&rules::Part>,
        onlooker: Option<&dyn Observer>,
    ) -> Result<Verdict, Refusal> {
        let draft = self.draft;
        let mut outcome =
            unit.run_part(draft.after().workspace(), draft.cancel, walk, onlooker, part).ok_or(Refusal::Cancelled)?;
        if let Unit::Open(module) = unit {
            check_references(draft, module)?;
        }
        let mut unmet = unmet_checks(&outcome);
        unmet.retain(|it| !self.was_there(unit, it));
        // Merging takes long, and a folder may have thousands of findings that are no news.
        outcome.findings.retain(|it| !self.was_there(unit, &it.finding));
        let findings = merge(draft.after(), &[Arc::new(outcome)]).into_iter().chain(unmet);
        let verdicts = findings.map(|finding| self.judge(unit, finding));
        let Some(objections) = self.objections else { return combined(verdicts) };
        let verdicts: Vec<_> = verdicts.collect();
        let objection = |verdict: &Result<Verdict, Refusal>| match verdict {
            Ok(Verdict::Part(it)) | Err(Refusal::StillFails(it) | Refusal::Breaks(it)) => {
                Some(Objection { finding: (**it).clone(), is_mild: verdict.is_ok() })
            }
            _ => None,
        };
        objections.lock().unwrap_or_else(PoisonError::into_inner).extend(verdicts.iter().filter_map(objection));
        combined(verdicts)
    }

    /// The edited code and the finding's own, in the edited text. A template counts as the calls that render it.
    fn starting_points(&self) -> Vec<Span> {
        let draft = self.draft;
        let (mut spans, target) = (draft.written().to_vec(), self.targets.first());
        spans.extend(target.map(|target| draft.forward(target.site)));
        // The site may be in a file that has no declarations, or be reached only through one elsewhere.
        let origin = target.and_then(|target| target.origin.as_ref());
        let elsewhere = origin.zip(target).and_then(|(origin, target)| {
            let module = draft.before.workspace().module(origin.module);
            (!module.span(origin.item).contains(target.site)).then(|| module.header(origin.item))
        });
        spans.extend(elsewhere.map(|header| draft.forward(header)));
        let calls: Vec<_> = self.before.iter().flat_map(|(outcome, _)| &outcome.template_calls).collect();
        let rendered_by = |span: Span| {
            let own = calls.iter().filter(|it| it.template == span.file).map(|it| draft.forward(it.call));
            Some(own.collect::<Vec<_>>()).filter(|own| !own.is_empty()).unwrap_or_else(|| vec![span])
        };
        let mut spans: Vec<Span> = spans.into_iter().flat_map(rendered_by).collect();
        spans.sort();
        spans.dedup();
        spans
    }

    /// Judges a finding of the edited workspace that the original did not have, or had as a target.
    fn judge(&self, unit: &Unit, finding: Finding) -> Result<Verdict, Refusal> {
        let draft = self.draft;
        let sites = [finding.site, draft.backward(finding.site)];
        let is_target = self.targets_at(sites).any(|target| self.is_same(target, &finding));
        if finding.severity == Severity::Hint && !is_target {
            return Ok(Verdict::Whole);
        }
        // What a malformed `dynamic` block lacks shows only once it has its `content`.
        if finding.rule == &rules::missing_argument::RULE
            && self.targets.iter().any(|it| it.rule == &rules::malformed_dynamic::RULE)
        {
            return Ok(Verdict::Part(finding.into()));
        }
        if is_target || draft.wrote(finding.site) || self.repaired.iter().any(|it| it.contains(finding.site)) {
            return Err(Refusal::StillFails(finding.into()));
        }
        // A fix may uncover other faults, but a refactoring repairs nothing, so it has no such excuse.
        if self.targets.is_empty() || !was_hidden(draft, unit, &finding) {
            return Err(Refusal::Breaks(finding.into()));
        }
        let is_around = self.repaired.iter().any(|it| finding.site.contains(*it));
        Ok(if is_around || self.is_ambiguous { Verdict::Part(finding.into()) } else { Verdict::Whole })
    }

    /// Whether the original had this finding too, as another than those to be fixed.
    fn was_there(&self, unit: &Unit, finding: &Finding) -> bool {
        let sites = [finding.site, self.draft.backward(finding.site)];
        let mut here = sites.iter().filter_map(|site| self.others_at.get(site));
        if here.any(|others| others.any_known_to(unit, |old| self.is_same(old, finding))) {
            return true;
        }
        self.draft.wrote(finding.site) && self.displaced().any_known_to(unit, |old| self.was_copied(old, finding))
    }

    fn displaced(&self) -> &ByScenario<'a> {
        self.displaced.get_or_init(|| {
            let (before, after) = (self.draft.before.workspace(), self.draft.after().workspace());
            let mut displaced = ByScenario::default();
            for (unit, old) in self.others() {
                if before.text(old.site) != after.text(self.draft.forward(old.site)) {
                    displaced.add(unit, old);
                }
            }
            displaced
        })
    }

    fn is_same(&self, old: &Finding, new: &Finding) -> bool {
        is_same_kind(old, new)
            && (self.draft.forward(old.site) == new.site || self.draft.backward(new.site) == old.site)
    }

    /// Whether the edits moved the faulty code, as it was, into their own text.
    fn was_copied(&self, old: &Finding, new: &Finding) -> bool {
        let (before, after) = (self.draft.before.workspace(), self.draft.after().workspace());
        let is_same = || {
            Some(
                before
                    .source(old.site.file)
                    .ok()?
                    .expression_at(old.site)?
                    .is_same(after.source(new.site.file).ok()?.expression_at(new.site)?),
            )
        };
        old.rule == new.rule && is_same().unwrap_or_else(|| before.text(old.site) == after.text(new.site))
    }
}

/// A name that is not declared gives no finding where it may be in a file that tfeach cannot see. So the edits must
/// be kept from bringing one in, or from taking away a declaration that is in use.
fn check_references(draft: &Draft, module: &Module) -> Result<(), Refusal> {
    let edited = draft.files();
    if !module.files().any(|file| edited.contains(&file)) {
        return Ok(());
    }
    let undeclared = undeclared_names(draft.after(), module);
    if undeclared.is_empty() {
        return Ok(());
    }
    let original = draft.before.workspace().module(module.directory);
    let known = undeclared_names(draft.before, &original);
    // Code that did not parse has no references.
    let was_unread = |name: &str| original.is_damaged() && original.sources.iter().any(|it| it.text.contains(name));
    let new = undeclared.into_iter().find(|name| !known.contains(name) && !was_unread(name));
    new.map_or(Ok(()), |name| Err(Refusal::Undeclared(name)))
}

fn undeclared_names(analysis: &Analysis, module: &Module) -> Vec<String> {
    module.undeclared().iter().map(|used| analysis.workspace().text(used.expr.span).to_string()).collect()
}
