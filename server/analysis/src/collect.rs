//! From a run's events to findings: which count, how severe they are, and one for each cause.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::paths::path_of;
use tfeach_eval::{
    Address, Binder, Cancel, Event, Fault, Frame, Observer, Pass, Reach, RepeatProblem, Run, Trust, Workspace,
};
use tfeach_syntax::{Span, Str};
use tfeach_values::Value;
use tfeach_values::access::AccessError;
use tfeach_values::convert::{Mismatch, Problem};
use tfeach_values::functions::CallProblem;

use crate::configure::{Ignores, configured};
use crate::finding::{Finding, Origin, Severity};
use crate::gaps::Coverage;
use crate::secrets::{self, Secrets};
use crate::unit::{Outcome, TemplateCall};
use crate::{Analysis, Cause, Message, describe, message, rules};

/// A finding names this many instances or environments, and counts the rest.
const NAMED: usize = 3;
const ONLY_WITH_PLACEHOLDERS: &str =
    "This happens only with the empty defaults of variables. If a variable must be set, remove its default.";

/// A finding in one unit.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub finding: Finding,
    /// The repeated instances that it was met in.
    instances: Vec<Address>,
    /// It is dropped unless a firm run meets it too.
    needs_proof: bool,
    /// The fault is in what a block repeats over, where a null default is a common mistake and seldom a placeholder.
    is_of_iteration: bool,
    evidence: Evidence,
    manner: Option<Manner>,
}

/// In the order in which findings speak for others at the same site.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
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
fn cause_key(finding: &Finding) -> (Span, &'static str) {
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
            Event::Concealed(_) => return,
            Event::Rendering { call, template, .. } => {
                let call = frame.template_calls().last().unwrap_or(call).span;
                self.template_calls.borrow_mut().insert(TemplateCall { template: template.id, call });
            }
            _ => {}
        }
        if frame.scenario().is_some() {
            self.coverage.borrow_mut().observe(event, frame);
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
        let (sightings, positions, template_calls, secrets, limits, unmet, coverage, ignores, notes) =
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
            notes,
        }
    }

    fn fault(&self, fault: &Fault, frame: &Frame) {
        self.notes.update(|count| count + 1);
        if let Fault::Limit { what, .. } = fault {
            return self.limit(what, fault, frame);
        }
        let needs_proof = frame.scenario().is_none() && !follows_from_types(fault, frame);
        if frame.reach() == Reach::Possible && (needs_proof || frame.scenario().is_some()) {
            return;
        }
        let site = fault.span();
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
        let sighting = Sighting::in_text(Finding { is_of_fault: true, ..finding.failing_at(site) });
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

    /// Settles which faults are errors by running their declarations again, firmly.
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
            if !items.is_empty() {
                let run = vary(Run::new(workspace, self.pass.clone(), &observer, cancel));
                run.evaluate_some(&|_| true, &|module, item| items.contains(&(module.directory, item)));
            }
            sites.take()
        };
        let proven = met_again(&sightings, &is_fault, |run| run.firm());
        let is_unproven = |it: &Sighting| is_fault(it) && !proven.contains(&it.finding.site);
        sightings.retain(|sighting| !sighting.needs_proof || proven.contains(&sighting.finding.site));
        for sighting in sightings.iter_mut().filter(|it| is_unproven(it)) {
            sighting.finding.severity = sighting.finding.severity.min(Severity::Warning);
        }
        if matches!(&self.pass, Pass::Scenario(scenario) if scenario.is_supplied_elsewhere(workspace)) {
            let may_be_moot = |it: &Sighting| is_unproven(it) && !it.is_of_iteration;
            let standing = met_again(&sightings, &may_be_moot, |run| run.trusting(Trust::Assumed));
            for moot in sightings.iter_mut().filter(|it| may_be_moot(it) && !standing.contains(&it.finding.site)) {
                moot.finding =
                    Finding { severity: Severity::Hint, ..moot.finding.clone().help(ONLY_WITH_PLACEHOLDERS) };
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
    if let Some(call) = frame.installed_by() {
        let inside = std::mem::replace(&mut finding.span, call);
        finding.related.retain(|related| related.span != call);
        finding.message = message!("inside this module, {}", finding.message);
        finding = finding.related(inside, "it fails here");
    }
    finding
}

/// Whether the fault holds for any value of the declared types, so that the open pass may warn of it even in code
/// that may not be reached. A null, a missing key or an empty list never does, nor does a fault in plain data:
/// the condition that guards the code may be there for just that data.
fn follows_from_types(fault: &Fault, frame: &Frame) -> bool {
    let is_typed = |value: &Value| value.has_unseen();
    let is_type_mismatch = |mismatch: &Mismatch| !matches!(mismatch.problem, Problem::WrongText);
    let is_in_known_round =
        frame.bindings().any(|it| !it.stand_in && matches!(it.binder, Binder::For(_) | Binder::Dynamic { .. }));
    match fault {
        Fault::TemplateSyntax { .. }
        | Fault::TemplateName { .. }
        | Fault::AmbiguousKey { .. }
        | Fault::Limit { .. } => true,
        _ if is_in_known_round && frame.reach() == Reach::Possible => false,
        Fault::Access { base, key, error, expr } => match error {
            AccessError::WrongKind => is_typed(base),
            AccessError::WrongKeyType => is_typed(base) && key.kind().is_collection() || !key.is_known(),
            AccessError::NoAttribute if expr.as_attr().is_some() && frame.module().has_outputs_at(base.origin()) => {
                true
            }
            AccessError::NoAttribute => is_typed(base) && (expr.as_attr().is_some() || !base.is_known()),
            AccessError::Null | AccessError::NullKey | AccessError::NoKey | AccessError::OutOfRange => false,
        },
        Fault::Condition { value, .. }
        | Fault::NotIterable { value, .. }
        | Fault::Key { value, .. }
        | Fault::Spread { value, .. }
        | Fault::Interpolation { value, .. } => is_typed(value),
        Fault::Operator { operands, .. } => {
            operands.iter().any(|it| is_typed(it) && !it.is_null()) && operands.iter().all(|it| !it.is_null())
        }
        Fault::Branches { then, otherwise, .. } => is_typed(then) || is_typed(otherwise),
        Fault::Call { args, error, .. } => match &error.problem {
            CallProblem::ArgumentCount { .. } => true,
            CallProblem::WrongKind { .. } => {
                error.argument.map_or(args.iter().any(is_typed), |it| args.get(it).is_some_and(is_typed))
            }
            CallProblem::Mismatch(mismatch) => is_type_mismatch(mismatch) && is_typed(&mismatch.found),
            _ => false,
        },
        Fault::Repeat { problem, .. } => {
            matches!(problem, RepeatProblem::WrongType | RepeatProblem::ElementType | RepeatProblem::Secret)
        }
        Fault::Assignment { mismatch, .. } => mismatch.is_some_and(is_type_mismatch),
        Fault::Argument { mismatch, value, .. } => is_type_mismatch(mismatch) && !value.is_null(),
        Fault::NullSplat { .. } | Fault::OutOfScope { .. } | Fault::DuplicateKey { .. } | Fault::Unmet { .. } => false,
    }
}

struct Merged {
    finding: Finding,
    instances: Vec<Address>,
    environments: Vec<Str>,
}

/// One finding for each cause, with the settings applied, in order of file and place.
pub(crate) fn merge(analysis: &Analysis, outcomes: &[Arc<Outcome>]) -> Vec<Finding> {
    let workspace = analysis.workspace();
    let mut sightings: Vec<(&Sighting, &Outcome)> = Vec::new();
    outcomes.iter().for_each(|outcome| sightings.extend(outcome.findings.iter().map(|it| (it, &**outcome))));
    let is_expanded = |block: Span| outcomes.iter().any(|outcome| outcome.coverage.has_seen(block));
    sightings.retain(|(it, _)| !it.finding.unless_expanded.is_some_and(is_expanded));
    // What the text shows speaks for a fault at the same site, and a scenario's real values for the open pass.
    let is_hint = |it: &Sighting| it.finding.severity == Severity::Hint;
    sightings.sort_by_cached_key(|(it, outcome)| (it.evidence, is_hint(it), outcome.unit.order()));
    let mut merged: Vec<Merged> = Vec::new();
    let mut positions: FxHashMap<(Span, &str), usize> = FxHashMap::default();
    let mut limits = FxHashSet::default();
    for (sighting, outcome) in sightings {
        let finding = &sighting.finding;
        // Each pass runs out at a place of its own.
        let is_limit = finding.rule == &rules::limit::RULE && !finding.span.range().is_empty();
        if is_limit && !limits.insert((path_of(finding.span.file).parent().map(Path::to_owned), finding.title())) {
            continue;
        }
        let keys = [cause_key(finding), (finding.span, finding.rule.name)];
        let position = keys.iter().find_map(|key| positions.get(key).copied()).unwrap_or_else(|| {
            merged.push(Merged { finding: finding.clone(), instances: Vec::new(), environments: Vec::new() });
            merged.len() - 1
        });
        positions.extend(keys.map(|key| (key, position)));
        let entry = &mut merged[position];
        entry.finding.severity = entry.finding.severity.max(finding.severity);
        // What the text shows has no values of its own.
        if matches!(entry.finding.cause, Cause::Code) && entry.finding.site == finding.site {
            entry.finding.cause = finding.cause.clone();
        }
        if entry.finding.rule == finding.rule {
            // A template that is read by itself knows nothing of the calls that render it.
            if entry.finding.related.is_empty() {
                entry.finding.related.clone_from(&finding.related);
            }
            if let Some(scenario) = outcome.unit.scenario() {
                entry.note_environment(&scenario.name, finding);
            }
            entry.instances.extend(sighting.instances.iter().cloned());
        }
    }
    if !merged.is_empty() {
        let secrets =
            Secrets::of(analysis, outcomes.iter().flat_map(|outcome| outcome.secrets.iter().copied()).collect());
        merged.iter_mut().for_each(|it| secrets.hide_in(&mut it.finding));
    }
    let mut findings: Vec<Finding> = configured(workspace, merged.into_iter().map(Merged::finish));
    findings.sort_by_cached_key(|it| (path_of(it.span.file), it.span.start, it.span.end, it.rule.name));
    rules::limit::thin_out_lines(workspace, &mut findings);
    findings
}

impl Merged {
    /// Another environment may have other data at fault, which the finding then tells of too.
    fn note_environment(&mut self, name: &Str, there: &Finding) {
        let is_new = (1..NAMED).contains(&self.environments.len()) && self.environments.last() != Some(name);
        if !name.is_empty() && is_new && there.title() != self.finding.title() {
            let line = message!("In `{name}`, {}.", there.message.first_line());
            let told = self.finding.clone().help(line);
            self.finding = there.related.iter().fold(told, |all, it| all.related(it.span, &it.message));
        }
        self.environments.push(name.clone());
    }

    fn finish(self) -> Finding {
        let (instances, environments) = (distinct(self.instances), distinct(self.environments));
        let mut places = Vec::new();
        if !instances.is_empty() {
            places.push(describe::names(&instances, NAMED));
        }
        // A fault in the root's own values is in every environment.
        if !environments.is_empty() && environments.iter().all(|name| !name.is_empty()) {
            let noun = if environments.len() == 1 { "environment" } else { "environments" };
            places.push(message!("the {noun} {}", describe::names(&environments, NAMED)));
        }
        if places.is_empty() {
            self.finding
        } else {
            self.finding.help(message!("This affects {}.", Message::joined(places, ", in ")))
        }
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    items
}
