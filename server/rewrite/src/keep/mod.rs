//! Keeping the objects that an edit would lose: with `moved` blocks, and for a shift under `count` with `for_each`.

mod moves;
mod shift;

use tfeach_check::impact::{Base, Environment, Report};
use tfeach_plan::impact::Pair;

use crate::prelude::*;
use crate::{FixLevel, UnwrittenMove};

pub const TITLE: &str = "Keep the existing instances";

#[derive(Default)]
pub struct Kept {
    pub edits: Vec<Edit>,
    /// How many `moved` blocks they write.
    pub blocks: usize,
    /// How many pairs were left alone because they need review.
    pub unsure: usize,
    /// The moves that no `moved` block could make in every environment.
    pub by_hand: Vec<UnwrittenMove>,
    pub refusals: Vec<Reason>,
}

/// `wanted` are pairs from a report on `analysis`. What is written is verified in every environment of the repository.
pub fn instances(
    base: &Base,
    analysis: &Analysis,
    wanted: &[(&Environment, &Pair)],
    level: FixLevel,
    cancel: &Cancel,
) -> Kept {
    let (shifts, renames): (Vec<_>, Vec<_>) = wanted.iter().copied().partition(|(_, pair)| pair.is_shift);
    let mut draft = Draft::new(analysis.protected(), cancel);
    let mut kept = moves::write(base, draft.before, &renames, level, cancel);
    if let Err(reason) = apply(base, &mut draft, &kept.edits) {
        kept = Kept { edits: Vec::new(), blocks: 0, refusals: vec![reason], ..kept };
    }
    if level == FixLevel::Safe {
        kept.unsure += shifts.len();
    }
    for block in shift::blocks(&shifts).into_iter().filter(|_| level != FixLevel::Safe) {
        match shift::repair(base, draft.after(), &block, cancel)
            .and_then(|(edits, blocks)| apply(base, &mut draft, &edits).map(|()| blocks))
        {
            Ok(blocks) => kept.blocks += blocks,
            Err(reason) => kept.refusals.push(format!("`{}` is not converted to `for_each`: {reason}", block.1)),
        }
    }
    Kept { edits: draft.edits(), ..kept }
}

/// Takes the edits into the draft, unless they break something or leave an environment worse off.
fn apply(base: &Base, draft: &mut Draft, edits: &[Edit]) -> Result<(), Reason> {
    if edits.is_empty() {
        return Ok(());
    }
    let (before, cancel) = (draft.after(), draft.cancel);
    let fix = Candidate::new(TITLE, edits.to_vec()).verify(before, None, cancel).map_err(|it| it.to_string())?;
    let mut trial = Draft::new(before, cancel);
    trial.apply(fix.edits.clone()).ok_or_else(|| Refusal::Malformed.to_string())?;
    let report = |analysis| {
        Report::including(base, analysis, &trial.files(), cancel).ok_or_else(|| Refusal::Cancelled.to_string())
    };
    let (earlier, later) = (report(before)?, report(trial.after())?);
    let losses = |it: &Environment| it.impact.changes.iter().filter(|it| it.is_loss()).count();
    for environment in &later.environments {
        let was = earlier.environments.iter().find(|it| it.scenario == environment.scenario);
        let is_rejected =
            environment.impact.rejected_move.is_some() && was.is_none_or(|it| it.impact.rejected_move.is_none());
        if is_rejected || losses(environment) > was.map_or(0, losses) {
            return Err(format!(
                "more would be lost, or the plan would fail, in `{}`",
                environment.name(before.workspace())
            ));
        }
    }
    draft.apply(fix.edits).ok_or_else(|| Refusal::Malformed.to_string())
}
