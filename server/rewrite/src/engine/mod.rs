//! From what fixes and refactorings propose to what is offered: each candidate is applied in memory and verified.

mod affected;
mod batch;
mod blame;
pub(crate) mod budget;
mod candidate;
mod context;
pub(crate) mod doubt;
mod effect;
mod fix_all;
pub(crate) mod guard;
mod hidden_faults;
pub(crate) mod losses;
mod made_up;
mod remaining_parts;
mod root_cause;
mod unseen_units;
pub(crate) mod verify;

use self::budget::Budget;
pub use self::candidate::{Candidate, Refusal};
pub(crate) use self::context::Context;
pub use self::effect::Effect;
pub use self::fix_all::{FixLevel, Fixed, Repair, fix_all};
pub(crate) use self::guard::{Compared, require_same_plans};
use crate::prelude::*;
use crate::rekey::UnwrittenMove;

/// How the title of an edit ends that is right only if no deployment overrides the root's defaults.
pub const ASSUMING_DEFAULTS: &str = ", assuming that the defaults are the live values";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub effect: Effect,
    /// The name of the [`Fixer`] that proposed it. A refactoring has none.
    pub fixer: Option<&'static str>,
    /// Minimal, apart, and in order of path and place.
    pub edits: Vec<Edit>,
    /// Instances that get another address with no `moved` block.
    pub unwritten: Vec<UnwrittenMove>,
}

impl Fix {
    pub fn is_safe(&self) -> bool {
        self.effect == Effect::None
    }

    /// Only such a fix is preferred, or applied in bulk.
    pub fn keeps_instances(&self) -> bool {
        self.effect.keeps_instances()
    }
}

/// The fixes that work, the preferred one first.
pub fn fixes(analysis: &Analysis, finding: &Finding, cancel: &Cancel) -> Vec<Fix> {
    let analysis = analysis.protected();
    let mut fixes = first_fixes(analysis, finding, usize::MAX, &Budget::default(), cancel);
    let losing = fixes.iter().position(|it| it.effect == Effect::Addresses);
    let is_of_keys = [&rules::count_over_named_list::RULE, &rules::key_built_from_values::RULE].contains(&finding.rule);
    let has_defaults = || analysis.probe(finding.site, cancel).doubts().iter().any(|it| it.loose_end.is_none());
    if (losing.is_some() || is_of_keys && fixes.is_empty()) && has_defaults() {
        let assumed = first_fixes(analysis.assuming(Assume::Defaults), finding, usize::MAX, &Budget::default(), cancel);
        let is_new =
            |it: &Fix| (is_of_keys || it.effect == Effect::Moves) && fixes.iter().all(|known| known.edits != it.edits);
        let with_assumption = |it: Fix| Fix { title: it.title + ASSUMING_DEFAULTS, effect: Effect::AssumedMoves, ..it };
        let moving: Vec<Fix> = assumed.into_iter().filter(is_new).map(with_assumption).collect();
        let position = losing.unwrap_or_default();
        fixes.splice(position..position, moving);
    }
    fixes
}

/// The first of [`fixes`] if it keeps every instance, without the work of verifying the others.
pub fn preferred_fix(analysis: &Analysis, finding: &Finding, cancel: &Cancel) -> Option<Fix> {
    first_fixes(analysis.protected(), finding, 1, &Budget::default(), cancel).pop().filter(Fix::keeps_instances)
}

/// Each candidate's title and what became of it. This is for finding out why a fix is not offered.
pub fn trials(analysis: &Analysis, finding: &Finding, cancel: &Cancel) -> Vec<(String, Result<Fix, Refusal>)> {
    let analysis = analysis.protected();
    let trial = |it: Candidate| (it.title(), it.verify(analysis, Some(finding), cancel));
    candidates(analysis, finding, cancel).map(trial).collect()
}

fn candidates<'a>(analysis: &'a Analysis, finding: &'a Finding, cancel: &'a Cancel) -> impl Iterator<Item = Candidate> {
    let serving = crate::fixes::all().iter().filter(|fixer| fixer.serves(finding.rule));
    let context = Context::new(analysis, finding, cancel).filter(|it| !root_cause::is_effect(it));
    serving.flat_map(move |fixer| context.as_ref().map(|it| fixer.candidates(it)).unwrap_or_default())
}

fn first_fixes(analysis: &Analysis, finding: &Finding, most: usize, budget: &Budget, cancel: &Cancel) -> Vec<Fix> {
    let (mut fixes, mut changing, mut partial) = (Vec::<Fix>::new(), Vec::<Fix>::new(), Vec::<Fix>::new());
    let mut settled = Vec::new();
    for candidate in candidates(analysis, finding, cancel).take_while(|_| budget.admits()) {
        let proposed = candidate.title();
        if settled.contains(&proposed) {
            continue;
        }
        let Ok((fix, extent)) = candidate.attempt(analysis, Some(finding), budget, cancel) else { continue };
        let kept = match extent {
            verify::Verdict::Whole => &mut fixes,
            // New addresses may be the very repair, and a lesser one must not be preferred to it.
            verify::Verdict::Changing(Effect::Addresses) if finding.is_failure => &mut fixes,
            verify::Verdict::Changing(_) => &mut changing,
            verify::Verdict::Part(_) => &mut partial,
        };
        if kept.iter().all(|it| it.title != fix.title && it.edits != fix.edits) {
            settled.extend((extent == verify::Verdict::Whole).then_some(proposed));
            kept.push(fix);
        }
        if fixes.len() >= most && fixes.iter().any(Fix::keeps_instances) {
            break;
        }
    }
    let mut first = if fixes.is_empty() { partial } else { fixes };
    // What moves the instances goes before what would lose them.
    if first.first().is_some_and(|it| !it.keeps_instances())
        && let Some(moving) = first.iter().position(|it| it.effect == Effect::Moves)
    {
        first[..=moving].rotate_right(1);
    }
    first.into_iter().chain(changing).take(most).collect()
}
