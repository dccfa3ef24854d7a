//! Any two unknowns pass for equal, so two versions of a scenario are compared again with values made up for them.

use tfeach_eval::{BlockKind, Guesses};
use tfeach_plan::{Action, Change, diff};

use super::affected::Affected;
use crate::prelude::*;

pub(super) struct Comparison<'a> {
    pub draft: &'a Draft<'a>,
    /// The scenario before the edit, and after it.
    pub was: &'a Arc<Scenario>,
    pub is: &'a Arc<Scenario>,
    /// The plan before the edit, with nothing made up.
    pub real: &'a Plan,
    /// Those after the edit.
    pub moves: &'a Moves,
    /// What the edit can change, if references tell.
    pub affected: Option<&'a Affected<'a>>,
}

/// How one run settles the tests of made-up values.
#[derive(Clone, Copy)]
struct Round<'a> {
    truth: bool,
    /// The conditions that are told what to give, in order and at their places before the edit.
    steered: &'a [Span],
    /// A steered condition gives the opposite of `truth` if its position has this bit.
    bit: usize,
}

impl Comparison<'_> {
    /// Fails with the first objection to a change in any round.
    pub fn judge(
        &self,
        compared: Compared,
        judge: &mut dyn FnMut(&Change) -> Result<(), Reason>,
    ) -> Result<(), Reason> {
        let draft = self.draft;
        // Only a refactoring of a block's repetition accounts for its keys, with moves or by the user's word.
        let may_change_keys = compared == Compared::Everything || draft.before.inputs().assume == Assume::NoState;
        let counts = |it: &&Change| match it.action {
            Action::Update(_) => true,
            Action::Destroy => !may_change_keys && it.address.kind() == BlockKind::Managed,
            _ => false,
        };
        // Other edits rewrite and copy conditions, so that a condition has no one counterpart.
        let is_kept = |span: &Span| compared.is_of_reshaping() && draft.backward(draft.forward(*span)) == *span;
        let conditions: Vec<Span> = self.real.undecided.iter().copied().filter(is_kept).collect();
        for round in Round::all(&conditions) {
            let mut before = self.before(round, self.moves);
            let mut after = self.after(round);
            if may_change_keys && pair_made_up(self.real, &before, &mut after)? {
                before = self.before(round, &after.moves);
            }
            for change in diff(&before, &after).iter().filter(counts) {
                judge(change).map_err(|found| found + " with values that are not known yet")?;
            }
        }
        Ok(())
    }

    /// An instance gets the values of the address that it moves to.
    fn before(&self, round: Round, moves: &Moves) -> Plan {
        let guesses = Guesses {
            truth: round.truth,
            outcome: &|span| round.outcome(span),
            address_of: &|frame| moves.destination(frame.address()).to_string(),
        };
        let affected = self.affected.map(Affected::in_original);
        let walk = |run: &Run| Affected::evaluate_or_all(affected.as_ref(), run);
        Plan::invented(self.draft.before.workspace(), self.was, guesses, &walk, self.draft.cancel)
    }

    fn after(&self, round: Round) -> Plan {
        let guesses = Guesses {
            truth: round.truth,
            outcome: &|span| round.outcome(self.draft.backward(span)),
            address_of: &|frame| frame.address().to_string(),
        };
        let walk = |run: &Run| Affected::evaluate_or_all(self.affected, run);
        let plan = Plan::invented(self.draft.after().workspace(), self.is, guesses, &walk, self.draft.cancel);
        Plan { moves: self.moves.clone(), ..plan }
    }
}

impl<'a> Round<'a> {
    /// With all tests true, and then all false, `a && !b` never holds. So more rounds steer the conditions. Any two
    /// positions differ in some bit, and so any two conditions meet with each pair of outcomes.
    fn all(conditions: &'a [Span]) -> Vec<Round<'a>> {
        let both = |steered, bit| [true, false].map(|truth| Round { truth, steered, bit });
        let mut rounds = both(&[], 0).to_vec();
        if conditions.is_empty() {
            return rounds;
        }
        rounds.extend(both(conditions, 0));
        let mut bit = 1;
        while bit < conditions.len() {
            rounds.extend(both(conditions, bit));
            bit *= 2;
        }
        rounds
    }

    fn outcome(&self, condition: Span) -> Option<bool> {
        let position = self.steered.binary_search(&condition).ok()?;
        Some(self.truth == (position & self.bit == 0))
    }
}

/// Made-up instances have no `moved` blocks, so where a `count` or the keys change, each moves to the one that is given
/// the same. Returns whether any does.
fn pair_made_up(real: &Plan, before: &Plan, after: &mut Plan) -> Result<bool, Reason> {
    let mut has_moved = false;
    for (own, old) in
        before.blocks.iter().filter(|(own, _)| real.blocks.get(own).is_none_or(|it| it.unexpanded().is_some()))
    {
        let address = after.moves.destination(own.clone());
        let Some(new) = after.blocks.get(&address).filter(|new| new.expansion.count() == old.expansion.count()) else {
            continue;
        };
        let mut free = new.expansion.keys();
        let gone: Vec<_> = old.expansion.keys().into_iter().filter(|key| !free.contains(key)).collect();
        for key in gone {
            let is_alike = |other: &Option<InstanceKey>| match (old.bodies.get(&key), new.bodies.get(other)) {
                (Some(old), Some(new)) => is_same_body(old, new),
                (old, new) => old.is_none() && new.is_none(),
            };
            let position = free.iter().position(is_alike);
            let position =
                position.ok_or_else(|| format!("`{address}` would change with values that are not known yet"))?;
            after.moves.add(address.clone().with_key(key), address.clone().with_key(free.remove(position)));
            has_moved = true;
        }
    }
    Ok(has_moved)
}

fn is_same_body(old: &tfeach_plan::Body, new: &tfeach_plan::Body) -> bool {
    let nested = || old.blocks.values().flatten().zip(new.blocks.values().flatten());
    old.arguments.keys().eq(new.arguments.keys())
        && old.arguments.values().zip(new.arguments.values()).all(|(old, new)| tfeach_plan::is_same(old, new))
        && old.blocks.values().map(Vec::len).eq(new.blocks.values().map(Vec::len))
        && nested().all(|(old, new)| is_same_body(old, new))
}
