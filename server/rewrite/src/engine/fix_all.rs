//! Fixing a whole workspace in memory, until nothing changes.

use super::batch::Batching;
use super::budget::Budget;
use crate::engine::candidates;
use crate::prelude::*;
use crate::{fixes, preferred_fix};

/// A fix can uncover a fault, whose fix can uncover another. A circle of them ends after this many rounds that
/// leave no fewer findings than there have been.
const ROUNDS: usize = 24;
/// Up to this many findings are fixed one at a time, since each may make another's fix needless.
const FEW: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixLevel {
    Safe,
    /// The preferred fix of every error and warning.
    Preferred,
}

pub struct Repair {
    /// To the original text: apart, and in order of path and place.
    pub edits: Vec<Edit>,
    pub fixed: Vec<Fixed>,
}

pub struct Fixed {
    pub rule: &'static Rule,
    /// Where the finding was, in the original text.
    pub span: Span,
    pub title: String,
}

struct Fixing<'a> {
    draft: Draft<'a>,
    files: Option<&'a [FileId]>,
    level: FixLevel,
    fixed: Vec<Fixed>,
}

/// Fixes errors and warnings. With `files`, only those of what uses the files.
pub fn fix_all(analysis: &Analysis, files: Option<&[FileId]>, level: FixLevel, cancel: &Cancel) -> Repair {
    let mut fixing = Fixing { draft: Draft::new(analysis, cancel), files, level, fixed: Vec::new() };
    let (mut fewest, mut rounds) = (usize::MAX, 0);
    while rounds < ROUNDS {
        let mut problems = fixing.problems();
        rounds += usize::from(problems.len() >= fewest);
        fewest = fewest.min(problems.len());
        problems.sort_by_key(stage);
        if !problems.chunk_by(|one, other| stage(one) == stage(other)).any(|stage| fixing.fix(stage)) {
            break;
        }
    }
    Repair { edits: fixing.draft.edits(), fixed: fixing.fixed }
}

/// Where a value does not fit its variable, the code that reads the variable is checked against the declared type,
/// which may be the very thing that is wrong. So its findings wait, and so does a module call that passes it on.
/// A splat over a map goes before that call, since it may be where the wrong value comes from.
fn stage(finding: &Finding) -> usize {
    let is_of_type = [&rules::single_object_for_map::RULE, &rules::variable_type::RULE].map(|it| it.name);
    match finding.origin.as_ref().map(|it| it.item) {
        _ if finding.rule == &rules::splat_on_map::RULE => 1,
        _ if !is_of_type.contains(&finding.rule.name) => 3,
        Some(Item::Call(_)) => 2,
        _ => 0,
    }
}

impl Fixing<'_> {
    fn fix(&mut self, problems: &[Finding]) -> bool {
        if problems.len() <= FEW {
            return self.one_by_one(problems.to_vec());
        }
        let (analysis, cancel) = (self.draft.after().protected(), self.draft.cancel);
        let batch = Batching { analysis, level: self.level, budget: &Budget::default(), cancel }.largest(problems);
        let titles: Vec<_> = batch.titles.into_iter().map(|(position, title)| (&problems[position], title)).collect();
        if !titles.is_empty() && self.take(titles, batch.edits) {
            return true;
        }
        // Fixes may fail only because they are in each other's way, so some of those get a trial of their own too.
        let (refused, mut left): (Vec<usize>, Vec<usize>) =
            (0..problems.len()).partition(|it| batch.refused.contains(it));
        left.extend(refused.iter().step_by(refused.len().div_ceil(FEW).max(1)));
        left.sort();
        self.one_by_one(left.into_iter().map(|position| problems[position].clone()).collect())
    }

    fn problems(&self) -> Vec<Finding> {
        let (now, cancel) = (self.draft.after(), self.draft.cancel);
        let found = self.files.map_or_else(|| now.check(cancel), |files| now.check_files(files, cancel));
        found.into_iter().flatten().filter(|finding| finding.severity > Severity::Hint).collect()
    }

    fn one_by_one(&mut self, mut current: Vec<Finding>) -> bool {
        let waiting: Vec<_> = current.iter().map(|it| (it.rule.name, self.draft.backward(it.site))).collect();
        let mut has_changed = false;
        for (rule, site) in waiting {
            let now = self.draft.forward_with_edges(site);
            let here = current.iter().filter(|it| it.rule.name == rule && now.touches(it.site));
            let mut same = here.filter(|it| self.draft.backward(it.site) == site);
            let Some((finding, fix)) = same.find_map(|it| Some((it, self.fix_of(it)?))) else { continue };
            has_changed |= self.take(vec![(finding, fix.title)], fix.edits);
            current = self.problems();
        }
        has_changed
    }

    fn fix_of(&self, finding: &Finding) -> Option<Fix> {
        let (now, cancel) = (self.draft.after(), self.draft.cancel);
        match self.level {
            FixLevel::Preferred => preferred_fix(now, finding, cancel),
            FixLevel::Safe if !candidates(now.protected(), finding, cancel).any(|it| it.is_safe()) => None,
            FixLevel::Safe => fixes(now, finding, cancel).into_iter().find(|fix| fix.is_safe()),
        }
    }

    fn take(&mut self, titles: Vec<(&Finding, String)>, edits: Vec<Edit>) -> bool {
        let record = |(it, title): (&Finding, _)| Fixed { rule: it.rule, span: self.draft.backward(it.span), title };
        let fixed: Vec<Fixed> = titles.into_iter().map(record).collect();
        self.draft.apply(edits).map(|()| self.fixed.extend(fixed)).is_some()
    }
}
