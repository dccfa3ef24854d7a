//! Mending a shift under `count`. No move can, since the old indexes are still in use, so the blocks get keys first.

use tfeach_check::impact::{Base, Environment, Report};
use tfeach_plan::impact::Pair;

use super::moves;
use crate::FixLevel;
use crate::prelude::*;
use crate::refactors::count_to_for_each::REFACTORING;
use crate::rekey::keys_in_deployments;

/// A module's directory, and the address of a block in it.
type Counted = (FileId, Str);

/// The blocks whose indexes have shifted.
pub(super) fn blocks(shifts: &[(&Environment, &Pair)]) -> Vec<Counted> {
    let mut blocks = Vec::new();
    for (environment, Pair { from, to, .. }) in shifts {
        let shifted = from.steps.iter().zip(&to.steps).position(|(old, new)| old != new).unwrap_or_default();
        let block = environment.impact.plan.blocks.get(&to.prefix(shifted + 1).block());
        let block = block.map(|it| (it.module.directory, it.module.address(it.item)));
        blocks.extend(block.filter(|it| !blocks.contains(it)));
    }
    blocks
}

/// The edits, and how many `moved` blocks they write. There are none if the block has been converted with another.
pub(super) fn repair(
    base: &Base,
    analysis: &Analysis,
    (directory, address): &Counted,
    cancel: &Cancel,
) -> Result<(Vec<Edit>, usize), Reason> {
    let module = analysis.workspace().module(*directory);
    let Some(item) = item_at(&module, address).filter(|it| matches!(module.repeat(*it), Some(Repeat::Count(_)))) else {
        return Ok((Vec::new(), 0));
    };
    keys_in_deployments(analysis, (&module, item), cancel).map_err(without_other_ways)?;
    let mut draft = Draft::new(analysis.assuming(Assume::NoState), cancel);
    let (mut converted, list) = (Vec::new(), module.repeat(item).and_then(|it| module.repeated_over(it)));
    // A block that counts the instances of a converted one is then counted over the list too.
    let mut next = Some(address.clone());
    while let Some(address) = next {
        let current = draft.after().workspace().module(*directory);
        let header = item_at(&current, &address).map(|it| current.header(it)).ok_or("the block is gone")?;
        let fix = crate::refactor(draft.after(), &REFACTORING, header, None, cancel)?;
        draft.apply(fix.edits).ok_or_else(|| Refusal::Malformed.to_string())?;
        converted.push(address);
        let current = draft.after().workspace().module(*directory);
        let is_alike = |it: &Item| match current.repeat(*it).filter(|_| current.has_state(*it)) {
            Some(repeat @ Repeat::Count(_)) => {
                current.repeated_over(repeat).zip(list).is_some_and(|(own, list)| own.is_same(list))
            }
            _ => false,
        };
        next = current.items().find(is_alike).map(|it| current.address(it));
    }
    let keyed = draft.after().assuming(analysis.inputs().assume);
    let report = Report::of(base, keyed, cancel).ok_or_else(|| Refusal::Cancelled.to_string())?;
    let is_converted = |pair: &Pair| !pair.is_shift && pair.to.steps.iter().any(|step| converted.contains(&step.name));
    let pairs: Vec<_> = report.pairs().into_iter().filter(|(_, pair)| is_converted(pair)).collect();
    let kept = moves::write(base, keyed, &pairs, FixLevel::Preferred, cancel);
    if !kept.by_hand.is_empty() {
        return Err("its environments need different moves. Undo the edit, and first run \
                    `tfeach refactor count-to-for-each` with `--state-mv`, which prints those of each"
            .into());
    }
    draft.apply(kept.edits).ok_or_else(|| Refusal::Malformed.to_string())?;
    Ok((draft.edits(), kept.blocks))
}

fn item_at(module: &Module, address: &str) -> Option<Item> {
    module.items().find(|item| item.has_instances() && module.address(*item) == address)
}

/// Only `tfeach refactor` has `--no-moves` and `--state-mv`.
fn without_other_ways(reason: Reason) -> Reason {
    let end =
        [", or use `--no-moves`", ", `--no-moves`", ". With nothing deployed"].iter().find_map(|it| reason.find(it));
    reason[..end.unwrap_or(reason.len())].into()
}
