//! From a run's events to findings: which count, how severe they are, and one for each cause.

use tfeach_eval::{Purpose, Trust};

use super::finding::{Finding, Origin, Severity};
use super::suppression::Ignores;
use crate::findings::proof::follows_from_types;
use crate::gaps::Coverage;
use crate::prelude::*;
use crate::rules::support::language::{are_defaults_replaced, rejects_own_default};
use crate::unit::TemplateCall;
use crate::{rules, secrets};

const ONLY_WITH_PLACEHOLDERS: &str =
    "This happens only with the empty defaults of variables. If a variable must be set, remove its default.";

const ONLY_WITH_SAMPLE: &str = "This happens only with sample values, which may be meant to go with other files.";

/// A finding in one unit.
#[derive(Clone)]
pub struct Sighting {
    pub finding: Finding,
    /// The repeated instances that it was met in.
    pub(super) instances: Vec<Address>,
    /// It is dropped unless a strict run meets it too.
    needs_proof: bool,
    /// The fault is in what a block repeats over, where a null default is a common mistake and seldom a placeholder.
    is_of_iteration: bool,
    pub(super) evidence: Evidence,
    manner: Option<Manner>,
}

/// In the order in which findings speak for others at the same site.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    Text,
    Fault,
    Event,
}

impl Sighting {
    pub fn in_text(finding: Finding) -> Sighting {
        Sighting {
            finding,
            instances: Vec::new(),
            needs_proof: false,
            is_of_iteration: false,
            evidence: Evidence::Text,
            manner: None,
        }
    }

    pub(crate) fn is_from_evaluation(&self) -> bool {
        self.evidence != Evidence::Text
    }

    fn note_instance(&mut self, frame: &Frame) {
        let address = frame.address();
        let is_repeated = address.steps.iter().any(|step| step.key.is_some());
        if frame.scenario().is_some() && is_repeated && self.instances.last() != Some(&address) {
            self.instances.push(address);
        }
    }
}

/// What tells faults at one site apart, such as a missing attribute from a null one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Read { is_null: bool },
    Use { is_null: bool },
    Other,
}

fn manner(fault: &Fault) -> Manner {
    match *fault {
        Fault::Access { error, .. } => Manner::Read { is_null: error == AccessError::Null },
        Fault::NotIterable { value, .. } | Fault::Interpolation { value, .. } | Fault::Repeat { value, .. } => {
            Manner::Use { is_null: value.is_null() }
        }
        _ => Manner::Other,
    }
}

/// Findings with the same key have the same cause.
pub(crate) fn cause_key(finding: &Finding) -> (Span, &'static str) {
    (finding.site, if finding.is_failure { "" } else { finding.rule.name })
}

pub(crate) struct Collector<'a> {
    pass: Pass,
    onlooker: Option<&'a dyn Observer>,
    sightings: RefCell<Vec<Sighting>>,
    positions: RefCell<FxHashMap<(Span, &'static str), usize>>,
    template_calls: RefCell<FxHashSet<TemplateCall>>,
    secrets: RefCell<secrets::Origins>,
    /// The limits that have been met.
    limits: RefCell<FxHashSet<Str>>,
    unmet: RefCell<FxHashSet<Span>>,
    coverage: RefCell<Coverage>,
    ignores: Ignores,
    /// The modules on the way to any fault, which are all that a second run needs to enter.
    entered: RefCell<FxHashSet<FileId>>,
    /// Faults and findings, which name their instances. All else that is kept is the same for any instance.
    notes: Cell<usize>,
}

impl Observer for Collector<'_> {
    fn count_notes(&self) -> Option<usize> {
        Some(self.notes.get())
    }

    fn observe(&self, event: &Event, frame: &Frame) {
        self.onlooker.inspect(|onlooker| onlooker.observe(event, frame));
        self.secrets.borrow_mut().observe(event);
        match event {
            Event::Fault(fault) => return self.fault(fault, frame),
            Event::Concealed(_) | Event::Inserted { .. } => return,
            Event::Rendering { call, template, .. } => {
                let call = frame.template_calls().last().unwrap_or(call).span;
                self.template_calls.borrow_mut().insert(TemplateCall { template: template.id, call });
            }
            _ => {}
        }
        if frame.scenario().is_some() {
            Coverage::observe(&self.coverage, event, frame);
        }
        // The user cannot mend what an installed module does quietly.
        if frame.installed_by().is_none() {
            for finding in rules::check_event(event, frame) {
                self.add(Sighting { evidence: Evidence::Event, ..Sighting::in_text(finding) }, frame);
            }
        }
    }
}

impl<'a> Collector<'a> {
    pub fn new(pass: Pass, onlooker: Option<&'a dyn Observer>) -> Collector<'a> {
        let (sightings, positions, template_calls, secrets, limits, unmet, coverage, ignores, entered, notes) =
            Default::default();
        Collector {
            pass,
            onlooker,
            sightings,
            positions,
            template_calls,
            secrets,
            limits,
            unmet,
            coverage,
            ignores,
            entered,
            notes,
        }
    }

    fn fault(&self, fault: &Fault, frame: &Frame) {
        self.notes.update(|count| count + 1);
        if let Fault::Limit { what, .. } = fault {
            return self.limit(what, fault, frame);
        }
        let needs_proof = frame.scenario().is_none() && !follows_from_types(fault, frame);
        // A block that may have no instance may exist only to fail.
        if matches!(fault, Fault::Unmet { .. }) && frame.reach() != Reach::Certain {
            return;
        }
        if frame.reach() == Reach::Possible && (needs_proof || frame.scenario().is_some()) {
            return;
        }
        let site = fault.span();
        self.entered.borrow_mut().extend(frame.modules_above());
        if matches!(fault, Fault::Unmet { .. }) && frame.scenario().is_some() {
            self.unmet.borrow_mut().insert(site);
        }
        let known = self.positions.borrow().get(&(site, "")).copied();
        if let Some(position) = known {
            let sighting = &mut self.sightings.borrow_mut()[position];
            sighting.needs_proof &= needs_proof;
            // An instance that fails here in another way gets its finding once this one is mended.
            if sighting.manner.is_none_or(|it| it == manner(fault)) {
                sighting.note_instance(frame);
            }
            return;
        }
        let Some(mut finding) = rules::check_fault(fault, frame) else { return };
        if matches!(finding.cause, Cause::Code) {
            finding.cause = Cause::of(fault);
        }
        let is_of_iteration = matches!(fault, Fault::Repeat { .. } | Fault::NotIterable { .. });
        let finding = finding.failing_at(site);
        let finding = rules::support::map_as_object::cause_of(&finding, frame).unwrap_or(finding);
        let sighting = Sighting::in_text(Finding { is_of_fault: true, ..finding });
        self.add(
            Sighting {
                needs_proof,
                is_of_iteration,
                evidence: Evidence::Fault,
                manner: Some(manner(fault)),
                ..sighting
            },
            frame,
        );
    }

    /// Whatever follows a limit tends to meet it again, so each is reported only where it is first met.
    fn limit(&self, what: &str, fault: &Fault, frame: &Frame) {
        let is_first = self.limits.borrow_mut().insert(what.into());
        if let Some(finding) = is_first.then(|| rules::check_fault(fault, frame)).flatten() {
            self.add(Sighting { evidence: Evidence::Event, ..Sighting::in_text(finding) }, frame);
        }
    }

    fn add(&self, mut sighting: Sighting, frame: &Frame) {
        self.notes.update(|count| count + 1);
        if self.ignores.cover_call(&sighting.finding, frame) {
            return;
        }
        let mut sightings = self.sightings.borrow_mut();
        let position = *self.positions.borrow_mut().entry(cause_key(&sighting.finding)).or_insert(sightings.len());
        if position == sightings.len() {
            sighting.finding = placed(sighting.finding, frame);
            let origin = |item| Origin::new(self.pass.clone(), frame.module(), item);
            sighting.finding.origin = frame.item().map(origin);
            sightings.push(sighting);
        }
        sightings[position].note_instance(frame);
    }

    /// Settles which faults are errors by running their declarations again, strictly.
    pub fn finish(self, workspace: &Workspace, cancel: &Cancel, outcome: &mut Outcome) {
        let mut sightings = self.sightings.into_inner();
        let is_fault = |it: &Sighting| it.evidence == Evidence::Fault;
        let met_again = |sightings: &[Sighting], is_in_question: &dyn Fn(&Sighting) -> bool, vary: fn(Run) -> Run| {
            let origins = sightings.iter().filter(|it| is_in_question(it)).filter_map(|it| it.finding.origin.as_ref());
            let items: FxHashSet<_> = origins.map(|origin| (origin.module, origin.item)).collect();
            let sites = RefCell::new(FxHashSet::default());
            let observer = |event: &Event, frame: &Frame| {
                if let (Event::Fault(fault), true) = (event, frame.reach() < Reach::Possible) {
                    sites.borrow_mut().insert(fault.span());
                }
            };
            let run = || vary(Run::new(workspace, self.pass.clone(), &observer, cancel));
            if !items.is_empty() {
                let enters = |module| self.entered.borrow().contains(&module);
                run().evaluate_some(&enters, &|module, item| items.contains(&(module.directory, item)));
            }
            // What fails in a Terragrunt file is in no declaration.
            if sightings.iter().any(|it| is_in_question(it) && it.finding.origin.is_none()) {
                run().evaluate_unit();
            }
            sites.take()
        };
        let proven = met_again(&sightings, &is_fault, |run| run.strict());
        let is_unproven = |it: &Sighting| is_fault(it) && !proven.contains(&it.finding.site);
        sightings.retain(|sighting| !sighting.needs_proof || proven.contains(&sighting.finding.site));
        for sighting in sightings.iter_mut().filter(|it| is_unproven(it)) {
            sighting.finding.severity = sighting.finding.severity.min(Severity::Warning);
        }
        let scenario = match &self.pass {
            Pass::Scenario(scenario) if sightings.iter().any(is_unproven) => Some(scenario),
            _ => None,
        };
        let mut make_hints = |is_in_doubt: &dyn Fn(&Sighting) -> bool, vary: fn(Run) -> Run, why: &'static str| {
            let may_be_moot = |it: &Sighting| is_unproven(it) && it.finding.origin.is_some() && is_in_doubt(it);
            let standing = met_again(&sightings, &may_be_moot, vary);
            for moot in sightings.iter_mut().filter(|it| may_be_moot(it) && !standing.contains(&it.finding.site)) {
                moot.finding = Finding { severity: Severity::Hint, ..moot.finding.clone().help(why) };
            }
        };
        if let Some(scenario) = scenario {
            let has_files = scenario.files().next().is_some();
            if scenario.kind != Purpose::Deployment && scenario.picked().next().is_some() {
                let is_in_code = |it: &Sighting| scenario.picked().all(|file| file != it.finding.span.file);
                make_hints(&is_in_code, |run| run.trusting(Trust::Given), ONLY_WITH_SAMPLE);
            } else if scenario.kind != Purpose::Test {
                let is_supplied = rejects_own_default(workspace, scenario, cancel)
                    || !has_files && are_defaults_replaced(workspace, scenario);
                // A file that appears below the root may show that its defaults are replaced.
                outcome.dependencies.extend((!has_files).then_some(Dependency::Tree(scenario.root)));
                // An author may give an empty default and a check that demands a value, which a values file must meet.
                let is_demand = |it: &Sighting| it.finding.rule == &rules::failed_condition::RULE;
                let is_in_doubt =
                    |it: &Sighting| if is_demand(it) { !has_files } else { is_supplied && !it.is_of_iteration };
                make_hints(&is_in_doubt, |run| run.trusting(Trust::Assumed), ONLY_WITH_PLACEHOLDERS);
            }
        }
        outcome.findings = sightings;
        outcome.unmet = self.unmet.into_inner().into_iter().collect();
        outcome.coverage = self.coverage.into_inner();
        outcome.template_calls = self.template_calls.into_inner().into_iter().collect();
        outcome.secrets = self.secrets.into_inner().into_spans().into_iter().collect();
    }
}

/// Ties a finding to the calls that lead to it, and moves it to where the user can act on it.
fn placed(mut finding: Finding, frame: &Frame) -> Finding {
    for call in frame.template_calls() {
        if !finding.span.is_in_file() {
            finding.span = call.span;
        }
        finding = finding.related(call.span, "the template is rendered here");
    }
    // The module may be sound, and wrong only for what this call gives it.
    if let Some(call) = frame.in_caller(|_, call| call.block.header()).filter(|_| finding.is_failure) {
        finding = finding.related(call, "it fails for this call");
    }
    if let Some(inputs) = frame.unit_inputs().filter(|it| finding.is_failure && it.file != finding.span.file)
        && finding.related.iter().all(|it| it.span.file != inputs.file)
    {
        finding = finding.related(inputs, "it fails for this unit");
    }
    let is_in_unit = || frame.scenario().is_some_and(|it| it.is_unit() && it.sources().contains(&finding.span.file));
    if let Some(call) = frame.installed_by().filter(|_| !is_in_unit()) {
        let inside = std::mem::replace(&mut finding.span, call);
        finding.related.retain(|related| related.span != call);
        finding.message = message!("inside this module, {}", finding.message);
        finding = finding.related(inside, "it fails here");
    }
    finding
}
