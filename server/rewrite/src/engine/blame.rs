//! Which of many fixes in one draft a finding is due to.

use std::collections::{BTreeMap, VecDeque};

use crate::edit::span_map;
use crate::prelude::*;

/// The code of the original that each fix edits or repairs. Fixes are numbered as they claim it.
#[derive(Default)]
pub(super) struct Places {
    owners: BTreeMap<Span, usize>,
    count: usize,
}

impl Places {
    /// Fails if another fix has any of it.
    pub fn claim(&mut self, mut spans: Vec<Span>) -> bool {
        span_map::join_touching(&mut spans);
        if spans.iter().any(|span| self.owners_at(*span).next().is_some()) {
            return false;
        }
        self.owners.extend(spans.into_iter().map(|span| (span, self.count)));
        self.count += 1;
        true
    }

    fn owners_at(&self, span: Span) -> impl Iterator<Item = usize> {
        let earlier = self.owners.range(..=Span { start: span.end, end: u32::MAX, ..span }).rev();
        earlier.take_while(move |(place, _)| place.touches(span)).map(|(_, owner)| *owner)
    }

    /// The fix at the finding, or else the only one in its declaration and in all that this reads.
    pub fn culprit(&self, draft: &Draft, finding: &Finding) -> Option<usize> {
        let owners = |span: Span| self.owners_at(draft.backward(span));
        let mut suspects: FxHashSet<usize> = owners(finding.site).chain(owners(finding.span)).collect();
        if let Some(origin) = finding.origin.as_ref().filter(|_| suspects.is_empty()) {
            let module = draft.after().workspace().module(origin.module);
            let (mut waiting, mut seen) = (VecDeque::from([origin.item]), FxHashSet::default());
            while let Some(item) = waiting.pop_front().filter(|_| suspects.len() < 2) {
                suspects.extend(owners(module.span(item)));
                module
                    .uses(item, &mut |used| waiting.extend(module.resolve(&used.target).filter(|it| seen.insert(*it))));
            }
        }
        if suspects.len() == 1 { suspects.into_iter().next() } else { None }
    }
}
