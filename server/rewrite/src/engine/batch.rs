//! Verifying the fixes of many findings at once. One at a time, each would cost an evaluation of its whole module.

use std::collections::{BTreeMap, VecDeque};

use super::blame::Places;
use super::budget::Budget;
use super::candidate::FOLLOW_UPS;
use super::verify::{self, Objection};
use super::{FixLevel, candidates, doubt, guard, remaining_parts};
use crate::prelude::*;

/// How many combinations are evaluated before the findings are left to be fixed one at a time.
const TRIES: usize = 24;
/// Each batch costs as much as one of all the findings would, so it must have this share of them.
const LEAST_SHARE: usize = 8;

/// Fixes that work together. Findings go by their positions.
#[derive(Default)]
pub(super) struct Batch {
    pub titles: Vec<(usize, String)>,
    pub edits: Vec<Edit>,
    /// The findings that have no fix.
    pub refused: FxHashSet<usize>,
}

/// What is left to try for one finding, the best first.
struct Queue<'a> {
    finding: &'a Finding,
    candidates: VecDeque<Candidate>,
    /// It may have a fix that only a trial of its own would find.
    has_more: bool,
}

#[derive(Clone, Copy)]
struct Member<'a> {
    position: usize,
    finding: &'a Finding,
    candidate: &'a Candidate,
}

/// Why a member is not part of a batch.
#[derive(Clone, Copy, PartialEq)]
enum Setback {
    Fails,
    /// It would be offered if there were no better.
    IsSecondBest,
    /// It may work by itself, and then it is preferred to those after it.
    NeedsOwnTrial,
}

#[derive(Clone, Copy)]
pub(super) struct Batching<'a> {
    pub analysis: &'a Analysis,
    pub level: FixLevel,
    pub budget: &'a Budget,
    pub cancel: &'a Cancel,
}

impl Batching<'_> {
    /// Combines the best candidate of each finding. One that fails gives way to its finding's next.
    pub fn largest(&self, findings: &[Finding]) -> Batch {
        let mut queues: Vec<Queue> = findings.iter().map(|finding| self.queue(finding)).collect();
        let (mut batch, mut most) = (Batch::default(), usize::MAX);
        for _ in 0..TRIES {
            let (members, places) = self.independent(&queues, most);
            let waiting = queues.iter().filter(|it| !it.candidates.is_empty()).count();
            if members.len() <= waiting / LEAST_SHARE {
                break;
            }
            let setbacks = match self.trial(&members, &places) {
                Ok(edits) => {
                    batch.titles = members.iter().map(|it| (it.position, it.candidate.title())).collect();
                    batch.edits = edits;
                    break;
                }
                Err(setbacks) => setbacks,
            };
            if setbacks.is_empty() {
                most = members.len() / 2;
            }
            for (position, setback) in setbacks {
                let queue = &mut queues[position];
                queue.has_more |= setback != Setback::Fails;
                queue.candidates.pop_front();
                if setback == Setback::NeedsOwnTrial {
                    queue.candidates.clear();
                }
            }
        }
        let is_refused = |position: &usize| queues[*position].candidates.is_empty() && !queues[*position].has_more;
        Batch { refused: (0..queues.len()).filter(is_refused).collect(), ..batch }
    }

    fn queue<'a>(&self, finding: &'a Finding) -> Queue<'a> {
        let mut all: VecDeque<Candidate> = candidates(self.analysis, finding, self.cancel).collect();
        if self.level == FixLevel::Safe {
            all.retain(Candidate::is_safe);
            if !all.is_empty() && finding.is_failure && !doubt::fails_beyond_doubt(self.analysis, finding, self.cancel)
            {
                all.clear();
            }
        }
        // A lesser fix does not stand in for the right one that would lose an instance.
        let rest = all.split_off(all.iter().take_while(|it| it.effect.keeps_instances()).count());
        let has_more = rest.iter().any(|it| self.budget.is_of_step() || it.effect.keeps_instances());
        Queue { finding, candidates: all, has_more }
    }

    /// The most first candidates that are verified alike, and that keep clear of each other's edits and findings.
    fn independent<'a>(&self, queues: &'a [Queue], most: usize) -> (Vec<Member<'a>>, Places) {
        let mut groups: BTreeMap<_, Vec<Member>> = BTreeMap::new();
        for (position, Queue { finding, candidates, .. }) in queues.iter().enumerate() {
            if let Some(candidate) = candidates.front() {
                let kind = (Preserved::by(&candidate.effect, finding), finding.is_failure, candidate.is_ambiguous);
                groups.entry(kind).or_default().push(Member { position, finding, candidate });
            }
        }
        let mut places = Places::default();
        let is_clear = |member: &Member| {
            let edited = member.candidate.edited_spans(self.analysis);
            edited.is_some_and(|spans| places.claim([spans, vec![member.finding.site]].concat()))
        };
        let group = groups.into_values().max_by_key(Vec::len).unwrap_or_default();
        (group.into_iter().filter(is_clear).take(most).collect(), places)
    }

    /// Fails with the findings whose candidates are to blame, which may be none.
    fn trial(&self, members: &[Member], places: &Places) -> Result<Vec<Edit>, Vec<(usize, Setback)>> {
        let mut draft = Draft::new(self.analysis, self.cancel);
        let (targets, all): (Vec<_>, Vec<_>) = members.iter().map(|it| (it.finding, it.candidate)).unzip();
        Candidate::apply_together(&all, &mut draft).ok_or_else(Vec::new)?;
        let preserved = Preserved::by(&all[0].effect, targets[0]);
        let mut steps = 0;
        while let Err(objections) = verify::check_together(&draft, &targets, all[0].is_ambiguous, preserved) {
            let mut blamed: BTreeMap<usize, Objection> = BTreeMap::new();
            for objection in objections {
                if let Some(culprit) = places.culprit(&draft, &objection.finding)
                    && blamed.get(&culprit).is_none_or(|earlier| earlier.is_mild && !objection.is_mild)
                {
                    blamed.insert(culprit, objection);
                }
            }
            steps += 1;
            if blamed.is_empty() || steps > FOLLOW_UPS {
                return Err(Vec::new());
            }
            let edits = self.follow_up(&draft, blamed.into_iter().map(|(at, it)| (members[at], it)).collect())?;
            draft.apply(edits).ok_or_else(Vec::new)?;
        }
        let unmet = members.iter().filter(|it| !it.candidate.is_met(&draft));
        let unmet: Vec<_> = unmet.map(|it| (it.position, Setback::Fails)).collect();
        let allowed = if self.level == FixLevel::Safe { Effect::None } else { Effect::Values };
        if !unmet.is_empty() || guard::observed_effect(&draft, targets[0], allowed.clone()) != allowed {
            return Err(unmet);
        }
        Ok(draft.edits())
    }

    /// The edits that mend all that stops these members, if each asked for that and it can be had.
    fn follow_up(&self, draft: &Draft, stopped: Vec<(Member, Objection)>) -> Result<Vec<Edit>, Vec<(usize, Setback)>> {
        let setback = |(member, objection): &(Member, Objection)| match objection {
            Objection { is_mild: true, .. } => (member.position, Setback::IsSecondBest),
            Objection { finding, .. } if remaining_parts::may_go_further(draft, member.finding, finding) => {
                (member.position, Setback::NeedsOwnTrial)
            }
            _ => (member.position, Setback::Fails),
        };
        let Some(budget) = &self.budget.below() else { return Err(stopped.iter().map(setback).collect()) };
        let unasked = stopped.iter().filter(|(member, it)| !member.candidate.follow_ups.contains(&it.finding.rule));
        let setbacks: Vec<_> = unasked.map(setback).collect();
        if !setbacks.is_empty() {
            return Err(setbacks);
        }
        let findings: Vec<Finding> = stopped.iter().map(|(_, it)| it.finding.clone()).collect();
        let batch = Batching { analysis: draft.after(), budget, ..*self }.largest(&findings);
        if !batch.refused.is_empty() {
            return Err(batch.refused.iter().map(|position| setback(&stopped[*position])).collect());
        }
        if batch.titles.is_empty() {
            return Err(stopped.iter().map(|(member, _)| (member.position, Setback::NeedsOwnTrial)).collect());
        }
        Ok(batch.edits)
    }
}
