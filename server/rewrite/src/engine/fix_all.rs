//! Fixing a whole workspace in memory, until nothing changes.

use super::batch;
use crate::engine::candidates;
use crate::prelude::*;
use crate::{fixes, preferred_fix};

/// A fix can uncover a fault, whose fix can uncover another. This many rounds end even a circle of them.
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
    for _ in 0..ROUNDS {
        let mut problems = fixing.problems();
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
        problems.len() > FEW && self.together(problems) || self.one_by_one(problems.to_vec())
    }

    fn problems(&self) -> Vec<Finding> {
        let (now, cancel) = (self.draft.after(), self.draft.cancel);
        let found = self.files.map_or_else(|| now.check(cancel), |files| now.check_files(files, cancel));
        found.into_iter().flatten().filter(|finding| finding.severity > Severity::Hint).collect()
    }

    fn candidates(&self, finding: &Finding) -> Vec<Candidate> {
        let all = candidates(self.draft.after().protected(), finding, self.draft.cancel);
        match self.level {
            FixLevel::Safe => all.filter(Candidate::is_safe).collect(),
            // A lesser fix does not stand in for the right one that would lose an instance.
            FixLevel::Preferred => all.take_while(|it| it.effect.keeps_instances()).collect(),
        }
    }

    fn together(&mut self, problems: &[Finding]) -> bool {
        // A batch does not ask what a fix does to code that works, be it for other inputs or for other readers of a file.
        let (now, cancel) = (self.draft.after().protected(), self.draft.cancel);
        let joins = |finding: &&Finding| {
            let is_beyond_doubt = || {
                now.layout().module_with(finding.site.file).is_some()
                    && super::doubt::fails_beyond_doubt(now, finding, cancel)
            };
            finding.is_failure && (self.level == FixLevel::Preferred || is_beyond_doubt())
        };
        let proposed = problems.iter().filter(joins).map(|finding| (finding, self.candidates(finding))).collect();
        let Some(batch) = batch::largest(now, proposed, cancel) else { return false };
        self.take(batch.titles, batch.edits)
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
            FixLevel::Safe if self.candidates(finding).is_empty() => None,
            FixLevel::Safe => fixes(now, finding, cancel).into_iter().find(|fix| fix.is_safe()),
        }
    }

    fn take(&mut self, titles: Vec<(&Finding, String)>, edits: Vec<Edit>) -> bool {
        let record = |(it, title): (&Finding, _)| Fixed { rule: it.rule, span: self.draft.backward(it.span), title };
        let fixed: Vec<Fixed> = titles.into_iter().map(record).collect();
        self.draft.apply(edits).map(|()| self.fixed.extend(fixed)).is_some()
    }
}
