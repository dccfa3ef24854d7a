//! Verifying the fixes of many findings at once. One at a time, each would cost an evaluation of its whole module.

use std::collections::{BTreeSet, VecDeque};

use super::verify::{self, Verdict};
use crate::edit::span_map;
use crate::prelude::*;

/// How many combinations are evaluated before the findings are left to be fixed one at a time.
const TRIES: usize = 12;

/// Fixes that work together.
pub(crate) struct Batch<'a> {
    pub titles: Vec<(&'a Finding, String)>,
    pub edits: Vec<Edit>,
}

struct Member<'a, 'c> {
    /// Its place among the findings.
    position: usize,
    finding: &'a Finding,
    candidate: &'c Candidate,
}

impl Member<'_, '_> {
    fn preserved(&self) -> Preserved {
        Preserved::by(&self.candidate.effect, self.finding)
    }
}

/// Combines the best candidate of each finding. One that fails gives way to its finding's next.
pub(crate) fn largest<'a>(
    analysis: &Analysis,
    proposed: Vec<(&'a Finding, Vec<Candidate>)>,
    cancel: &Cancel,
) -> Option<Batch<'a>> {
    let mut queues: Vec<_> = proposed.into_iter().map(|(finding, all)| (finding, VecDeque::from(all))).collect();
    for _ in 0..TRIES {
        let members = independent(analysis, &queues);
        let middle = members.get(members.len() / 2).filter(|_| members.len() > 1)?.position;
        let mut draft = Draft::new(analysis, cancel);
        let candidates: Vec<&Candidate> = members.iter().map(|member| member.candidate).collect();
        let failed = Candidate::apply_together(&candidates, &mut draft).and_then(|()| failures(&draft, &members));
        let Some(failed) = failed else {
            queues.truncate(middle);
            continue;
        };
        if failed.is_empty() {
            let titles = members.iter().map(|it| (it.finding, it.candidate.title())).collect();
            return Some(Batch { titles, edits: draft.edits() });
        }
        for position in failed {
            let queue = &mut queues[position].1;
            // It may yet work with its follow-ups, and then it is preferred to those after it.
            if queue.pop_front().is_some_and(|candidate| !candidate.follow_ups.is_empty()) {
                queue.clear();
            }
        }
    }
    None
}

/// The first candidates that keep clear of each other's edits and findings.
fn independent<'a, 'c>(analysis: &Analysis, queues: &'c [(&'a Finding, VecDeque<Candidate>)]) -> Vec<Member<'a, 'c>> {
    let mut taken = BTreeSet::<Span>::new();
    let mut members = Vec::new();
    for (position, (finding, queue)) in queues.iter().enumerate() {
        let Some((candidate, spans)) = queue.front().and_then(|it| Some((it, it.edited_spans(analysis)?))) else {
            continue;
        };
        let mut spans: Vec<Span> = spans.into_iter().chain([finding.site]).collect();
        span_map::join_touching(&mut spans);
        let is_taken = |span: &Span| {
            let last = Span { start: span.end, end: u32::MAX, ..*span };
            taken.range(..=last).next_back().is_some_and(|it| it.touches(*span))
        };
        let member = Member { position, finding, candidate };
        // What one member is free to change, another must leave alone.
        if !spans.iter().any(is_taken)
            && members.first().is_none_or(|first: &Member| first.preserved() == member.preserved())
        {
            taken.extend(spans);
            members.push(member);
        }
    }
    members
}

/// The positions of the members that do not work. Returns nothing if the result fails and none of them is to blame.
fn failures(draft: &Draft, members: &[Member]) -> Option<Vec<usize>> {
    let mut files = draft.files();
    files.extend(members.iter().map(|member| member.finding.span.file));
    files.sort();
    files.dedup();
    let mut left = draft.after().check_files(&files, draft.cancel)?;
    left.retain(|finding| finding.severity > Severity::Hint);
    let has_failed = |member: &&Member| {
        let repaired = draft.forward_with_edges(member.finding.site);
        left.iter().any(|it| it.site.touches(repaired)) || !member.candidate.is_met(draft)
    };
    let failed: Vec<usize> = members.iter().filter(has_failed).map(|member| member.position).collect();
    if !failed.is_empty() {
        return Some(failed);
    }
    let is_ambiguous = members.iter().any(|member| member.candidate.is_ambiguous);
    match verify::check(draft, None, is_ambiguous, members.first()?.preserved()) {
        Ok(Verdict::Whole) => Some(Vec::new()),
        Err(Refusal::StillFails(finding)) => {
            let place = draft.backward(finding.site);
            let wrote = |member: &&Member| {
                member.candidate.edited_spans(draft.before).into_iter().flatten().any(|span| span.touches(place))
            };
            members.iter().find(wrote).map(|member| vec![member.position])
        }
        _ => None,
    }
}
