//! From the findings of all units to one for each cause.

use tfeach_eval::Scope;

use super::absence::Absences;
use super::baseline;
use super::finding::{Finding, Severity};
use super::suppression::configured;
use crate::findings::collector::{Sighting, cause_key};
use crate::prelude::*;
use crate::rules;

/// A finding names this many instances or environments, and counts the rest.
const NAMED: usize = 3;

struct Merged {
    finding: Finding,
    instances: Vec<Address>,
    environments: Vec<Str>,
}

/// One finding for each cause, with the settings applied, in order of file and place.
pub fn merge(analysis: &Analysis, outcomes: &[Arc<Outcome>]) -> Vec<Finding> {
    merge_hiding(analysis, outcomes, outcomes.iter().flat_map(|outcome| &outcome.secrets).copied().collect())
}

/// The same, given all the places where secret values were written.
pub(crate) fn merge_hiding(analysis: &Analysis, outcomes: &[Arc<Outcome>], secrets: Vec<Span>) -> Vec<Finding> {
    let workspace = analysis.workspace();
    let mut sightings: Vec<(&Sighting, &Outcome)> = Vec::new();
    outcomes.iter().for_each(|outcome| sightings.extend(outcome.findings.iter().map(|it| (it, &**outcome))));
    let is_expanded = |block: Span| outcomes.iter().any(|outcome| outcome.coverage.has_seen(block));
    sightings.retain(|(it, _)| !it.finding.unless_expanded.is_some_and(is_expanded));
    let mut absences = Absences::among(analysis, outcomes);
    // What the text shows speaks for a fault at the same site, and a scenario's real values for the open pass.
    let is_hint = |it: &Sighting| it.finding.severity == Severity::Hint;
    sightings.sort_by_cached_key(|(it, outcome)| (it.evidence, is_hint(it), outcome.unit.order()));
    let mut merged: Vec<Merged> = Vec::new();
    let mut positions: FxHashMap<(Span, &str), usize> = FxHashMap::default();
    let mut limits = FxHashSet::default();
    for (sighting, outcome) in sightings {
        let Some(finding) = &absences.judged(&sighting.finding) else { continue };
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
        entry.finding.needs_no_inputs |= outcome.unit.scenario().is_none();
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
                let folder = || tfeach_eval::paths::relative(&path_of(scenario.root), workspace.root()).into();
                let is_named_by_folder = scenario.name.is_empty() && scenario.is_unit();
                entry.note_environment(&if is_named_by_folder { folder() } else { scenario.name.clone() }, finding);
            }
            entry.instances.extend(sighting.instances.iter().cloned());
        }
    }
    if !merged.is_empty() {
        let secrets = Secrets::of(analysis, secrets);
        merged.iter_mut().for_each(|it| secrets.hide_in(&mut it.finding));
    }
    let finished = merged.into_iter().map(Merged::finish);
    // What the user does not want to be told of is still not to be broken.
    let mut findings: Vec<Finding> =
        if analysis.inputs().scope == Scope::Everything { finished.collect() } else { configured(analysis, finished) };
    findings.sort_by_cached_key(|it| (path_of(it.span.file), it.span.start, it.span.end, it.rule.name));
    rules::limit::thin_out_lines(workspace, &mut findings);
    if analysis.inputs().scope == Scope::Shown && !analysis.inputs().shows_accepted {
        let mut baselines = baseline::Configured::default();
        findings.retain(|finding| !baselines.take(workspace, finding));
    }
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
        if !self.finding.needs_no_inputs && !environments.is_empty() && environments.iter().all(|name| !name.is_empty())
        {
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
