//! The comparison of a project with its last commit.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use gix::ObjectId;
use tfeach_check::impact::{Base, Report};
use tfeach_check::{Analysis, Finding};
use tfeach_eval::{Assume, Cancel};
use tfeach_rewrite::{ASSUMING_DEFAULTS, Effect, Fix, FixLevel, keep};

use crate::git::Repository;

/// A comparison of up to this many steps is quick enough for a request to wait for.
const STEPS_OF_REQUEST: u64 = 10_000;
/// The same for one that follows each keystroke.
pub const STEPS_OF_KEYSTROKE: u64 = 300_000;

type BaseOfCommit = (ObjectId, Arc<Base>);

/// One for each snapshot of a project.
#[derive(Clone, Default)]
pub struct Tracker {
    own: Arc<OnceLock<Arc<Compared>>>,
    /// Shared until the disk changes.
    base: Arc<Mutex<Option<BaseOfCommit>>>,
    shared: Arc<Mutex<History>>,
}

#[derive(Default)]
struct History {
    repository: Option<Repository>,
    /// What `HEAD` was when it was last read.
    commit: Option<ObjectId>,
    latest: Option<Arc<Compared>>,
    was_late: bool,
}

pub struct Compared {
    pub base: Arc<Base>,
    pub report: Report,
}

impl Tracker {
    /// That of the next snapshot. The base stays only if nothing but a buffer has changed.
    pub fn advanced(&self, keeps_base: bool) -> Tracker {
        let base = if keeps_base { self.base.clone() } else { Arc::default() };
        Tracker { own: Arc::default(), base, shared: self.shared.clone() }
    }

    /// Whether a commit or a checkout has come since the last look.
    pub fn has_new_commit(&self, analysis: &Analysis) -> bool {
        let known = locked(&self.shared).commit;
        self.head(analysis).ok().map(|(_, commit)| commit) != known
    }

    fn head(&self, analysis: &Analysis) -> anyhow::Result<(Repository, ObjectId)> {
        let mut history = locked(&self.shared);
        history.commit = None;
        let repository = match history.repository.take() {
            Some(repository) => repository,
            None => Repository::open(analysis.workspace().root())?,
        };
        let commit = repository.commit(None)?;
        (history.repository, history.commit) = (Some(repository.clone()), Some(commit));
        Ok((repository, commit))
    }

    fn known_base(&self, commit: ObjectId) -> Option<Arc<Base>> {
        let (of, base) = locked(&self.base).clone()?;
        (of == commit).then_some(base)
    }

    /// Fails where there is nothing to compare with, and if it is cancelled.
    pub fn compare(&self, analysis: &Analysis, cancel: &Cancel) -> anyhow::Result<Arc<Compared>> {
        if let Some(compared) = self.own.get() {
            return Ok(compared.clone());
        }
        let (repository, commit) = self.head(analysis).inspect_err(|_| locked(&self.shared).latest = None)?;
        let base = match self.known_base(commit) {
            Some(base) => base,
            None => Arc::new(repository.base(commit, analysis)?),
        };
        *locked(&self.base) = Some((commit, base.clone()));
        let report = Report::of(&base, analysis, cancel).ok_or_else(|| anyhow::anyhow!("it was cancelled"))?;
        let compared = self.own.get_or_init(|| Arc::new(Compared { base, report }));
        locked(&self.shared).latest = Some(compared.clone());
        Ok(compared.clone())
    }

    /// The comparison in one environment, to show until all are done. There is none before the base has been read.
    pub fn sample(&self, analysis: &Analysis, cancel: &Cancel) -> Option<Arc<Compared>> {
        let (_, commit) = self.head(analysis).ok()?;
        let base = self.known_base(commit)?;
        let latest = locked(&self.shared).latest.clone()?;
        let report = latest.report.next_sample(&base, analysis, cancel)?;
        Some(Arc::new(Compared { base, report }))
    }

    /// A guess from the latest comparison, and from what the edit has left to check.
    pub fn takes_at_most(&self, steps: u64, analysis: &Analysis) -> bool {
        let latest = locked(&self.shared).latest.clone();
        let earlier: u64 = latest.iter().flat_map(|it| &it.report.environments).map(|it| it.impact.steps).sum();
        let is_small = latest.is_some() || analysis.is_quick();
        self.own.get().is_some() || is_small && earlier.max(analysis.overtaken_steps()) <= steps
    }

    /// For what an editor shows: this snapshot's comparison if it is quick, and else the latest.
    pub fn at_hand(&self, analysis: &Analysis, cancel: &Cancel) -> Option<Arc<Compared>> {
        if self.takes_at_most(STEPS_OF_REQUEST, analysis) {
            return self.compare(analysis, cancel).ok();
        }
        let mut history = locked(&self.shared);
        history.was_late = history.commit.is_some();
        history.latest.clone()
    }

    /// Whether an earlier comparison has stood in for a newer one since this was last asked.
    pub fn was_late(&self) -> bool {
        std::mem::take(&mut locked(&self.shared).was_late)
    }
}

impl Compared {
    /// A file that is gone can show none.
    pub fn findings(&self, analysis: &Analysis) -> Vec<Finding> {
        let mut findings = self.report.findings(analysis);
        findings.retain(|it| analysis.workspace().source(it.span.file).is_ok());
        findings
    }

    /// The fix of one of [`Compared::findings`].
    pub fn fix(&self, analysis: &Analysis, finding: &Finding, cancel: &Cancel) -> Option<Fix> {
        let mut pairs = Vec::new();
        for environment in self.report.shown() {
            let groups = environment.groups.iter().filter(|it| it.place.span == finding.span);
            let members: HashSet<_> = groups.flat_map(|it| environment.members(it)).map(|it| &it.address).collect();
            pairs.extend(
                environment.impact.pairs.iter().filter(|it| members.contains(&it.from)).map(|it| (environment, it)),
            );
        }
        let attempt = |assume, ending: &str, effect| {
            let kept = keep::instances(&self.base, analysis.assuming(assume), &pairs, FixLevel::Preferred, cancel);
            let title = format!("{}{ending}", keep::TITLE);
            (!kept.edits.is_empty()).then(|| Fix {
                title,
                effect,
                fixer: None,
                edits: kept.edits,
                unwritten: Vec::new(),
            })
        };
        attempt(Assume::Nothing, "", Effect::Moves)
            .or_else(|| attempt(Assume::Defaults, ASSUMING_DEFAULTS, Effect::AssumedMoves))
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
