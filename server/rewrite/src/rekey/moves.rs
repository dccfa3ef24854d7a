//! The new key of each instance of one block, and the `moved` blocks that say so.

use std::collections::BTreeMap;

use tfeach_eval::AddressStep;

use super::{keys_in_deployments, step_naming, written_key};
use crate::edit::write::key_step;
use crate::prelude::*;
use crate::refactors::place_of;

/// An instance's old key, which a block that is not repeated lacks, and its new one.
pub type KeyMove = (Option<InstanceKey>, InstanceKey);

/// A move that gets no `moved` block, since the block has no state or the user wants none. The instance is compared
/// under its new key all the same.
pub type UnwrittenMove = (Arc<Scenario>, Address, Address);

/// One set of moves that is right everywhere. A key that stays is a move to itself.
#[derive(Default)]
pub struct KeyMoves {
    agreed: BTreeMap<Option<InstanceKey>, InstanceKey>,
    pub unwritten: Vec<UnwrittenMove>,
}

impl KeyMoves {
    /// Each of `all` lists all its instances, those that stay included. A block without state need not agree.
    pub fn of(
        analysis: &Analysis,
        module: &Module,
        item: Item,
        all: &[Seen<Vec<KeyMove>>],
    ) -> Result<KeyMoves, Reason> {
        let is_overruled = |seen: &&Seen<Vec<KeyMove>>| all.iter().any(|other| seen.is_overruled_by(other));
        let (overruled, live): (Vec<_>, Vec<_>) = all.iter().partition(is_overruled);
        // The guard still compares what the defaults plan, under the moves that those would need.
        let needs_blocks = needs_blocks(analysis, module, item);
        let mut unwritten = Vec::new();
        for Seen { scenario, block, value, .. } in if needs_blocks { &overruled } else { &live } {
            let instance = |key: Option<InstanceKey>| block.clone().with_key(key);
            unwritten.extend(
                value.iter().map(|(old, new)| (scenario.clone(), instance(old.clone()), instance(Some(new.clone())))),
            );
        }
        Ok(KeyMoves {
            agreed: if needs_blocks { agreed(&live)? } else { agreed(&live).unwrap_or_default() },
            unwritten,
        })
    }

    /// The new key, if it is the same everywhere.
    pub fn destination(&self, old: Option<&InstanceKey>) -> Option<&InstanceKey> {
        self.agreed.get(&old.cloned())
    }

    /// Those whose key changes.
    fn changes(&self) -> impl Iterator<Item = (Option<&InstanceKey>, &InstanceKey)> {
        self.agreed.iter().map(|(old, new)| (old.as_ref(), new)).filter(|(old, new)| *old != Some(new))
    }

    pub fn write(&self, analysis: &Analysis, module: &Module, item: Item) -> Result<Vec<Edit>, Reason> {
        if !needs_blocks(analysis, module, item) || self.changes().next().is_none() {
            return Ok(Vec::new());
        }
        self.require_no_clash(analysis, module, item)?;
        let instance = |key| format!("{}{}", module.address(item), key_step(key));
        let moves: Vec<_> = self.changes().map(|(old, new)| (instance(old), instance(Some(new)))).collect();
        Ok(vec![moved_blocks(analysis, module, item, &moves)?])
    }

    /// Terraform rejects two moves from one address, two to one address, and a move from an address that is in use.
    fn require_no_clash(&self, analysis: &Analysis, module: &Module, item: Item) -> Result<(), Reason> {
        let destinations: FxHashSet<_> = self.changes().map(|(_, new)| new).collect();
        for user in analysis.layout().with_callers([module.directory]) {
            let user = analysis.workspace().module(user);
            for end in user.others.iter().filter(|it| it.kind.name == "moved").flat_map(|it| &it.body.attributes) {
                let Some(step) = step_naming(analysis, &user, &end.value, module, item) else { continue };
                if step.indexed.unwrap_or(step.reference).span != end.value.span {
                    continue;
                }
                let key = step.indexed.and_then(written_key);
                let is_moved_again = self.destination(key.as_ref()).is_some_and(|new| Some(new) != key.as_ref());
                if key.is_some_and(|key| destinations.contains(&key)) || end.name.name == "from" && is_moved_again {
                    let (name, text) = (&end.name.name, analysis.workspace().text(end.value.span));
                    return Err(format!("the new moves would clash with the `moved` block that has `{name} = {text}`"));
                }
            }
        }
        Ok(())
    }
}

/// A `moved` block for each pair of addresses, below the block and the moves that follow it already. Those stay as
/// they are, since Terraform follows a chain of them.
pub(crate) fn moved_blocks(
    analysis: &Analysis,
    module: &Module,
    item: Item,
    moves: &[(String, String)],
) -> Result<Edit, Reason> {
    if !Feature::Moved.is_allowed(analysis.workspace(), analysis.layout(), module) {
        return Err("`moved` blocks need Terraform 1.1, which `required_version` rules out; use `--state-mv`".into());
    }
    let header = module.header(item);
    let source = analysis.workspace().source(header.file).ok().filter(|it| it.is_native());
    let source = source.ok_or("tfeach writes no `moved` block in JSON syntax")?;
    let blocks: Vec<String> =
        moves.iter().map(|(from, to)| format!("moved {{\nfrom = {from}\nto = {to}\n}}")).collect();
    let from_own = source.body().tree.blocks.iter().skip_while(|it| it.header() != header);
    let last = from_own.take_while(|it| it.header() == header || it.kind.name == "moved").last();
    Ok(place::add_block_after(&source, last.ok_or("the block is nested in another")?, &blocks.join("\n\n")))
}

/// Terraform rejects a move away from an address that is declared, and two moves to one address. So a block that
/// moves `new` to `old` is turned around, by these edits, and any other that names `new` is a refusal.
pub(crate) fn reversed_move(
    analysis: &Analysis,
    module: &Module,
    old: &str,
    (name, key): (&str, Option<&InstanceKey>),
) -> Result<Option<Vec<Edit>>, Reason> {
    let (workspace, new) = (analysis.workspace(), format!("{name}{}", key_step(key)));
    let names_new = |user: &Arc<Module>, address: &Address| {
        let mut home = user.clone();
        for step in &address.steps {
            if home.directory == module.directory {
                return step.name == name && (key.is_none() || step.key.as_ref() == key);
            }
            let callee = step.name.strip_prefix("module.").and_then(|call| home.calls.get(call)?.directory);
            let Some(callee) = callee else { break };
            home = workspace.module(callee);
        }
        false
    };
    let mut edits = None;
    for user in analysis.layout().with_callers([module.directory]).into_iter().map(|it| workspace.module(it)) {
        for block in user.others.iter().filter(|it| matches!(it.kind.name.as_str(), "moved" | "removed")) {
            let (from, to) = (block.body.value("from"), block.body.value("to"));
            let address = |end: &Expr| Address::default().resolve(end, InstanceKey::written);
            if !from.into_iter().chain(to).filter_map(address).any(|it| names_new(&user, &it)) {
                continue;
            }
            let is = |end: &Expr, wanted: &str| address(end).is_some_and(|it| it.to_string() == wanted);
            let Some((from, to)) = from.zip(to).filter(|(from, to)| is(from, &new) && is(to, old)) else {
                let place = place_of(analysis, block.header());
                return Err(format!("the block at {place} names `{new}`, which a state may still hold"));
            };
            edits = Some(vec![Edit::replace(from.span, old), Edit::replace(to.span, &new)]);
        }
    }
    Ok(edits)
}

/// The moves of a whole block to another name, or to one instance of that, in each deployment.
pub(crate) fn unwritten_moves(
    analysis: &Analysis,
    block: (&Module, Item),
    (name, key): (&str, Option<InstanceKey>),
    cancel: &Cancel,
) -> Result<Vec<UnwrittenMove>, Reason> {
    let move_of = |seen: Seen<_>| {
        let step = AddressStep { kind: seen.block.kind(), name: name.into(), key: key.clone() };
        let to = Address { steps: [seen.block.module().steps, vec![step]].concat() };
        (seen.scenario, seen.block, to)
    };
    Ok(keys_in_deployments(analysis, block, cancel)?.into_iter().map(move_of).collect())
}

pub(crate) fn needs_blocks(analysis: &Analysis, module: &Module, item: Item) -> bool {
    module.has_state(item) && analysis.inputs().assume != Assume::NoState
}

/// The moves that suit all callers and environments.
fn agreed(all: &[&Seen<Vec<KeyMove>>]) -> Result<BTreeMap<Option<InstanceKey>, InstanceKey>, Reason> {
    const CLASH: &str = "callers or environments need different moves";
    const BY_HAND: &str = "`--state-mv` prints the moves of each";
    let (mut forward, mut back) = (BTreeMap::new(), BTreeMap::new());
    for (context, (old, new)) in all.iter().flat_map(|seen| seen.value.iter().map(|it| (&seen.context, it))) {
        let (other, there) = *forward.entry(old).or_insert((new, context));
        let (rival, elsewhere) = *back.entry(new).or_insert((old, context));
        let (from, rival_from) = (key_step(old.as_ref()), key_step(rival.as_ref()));
        if other != new {
            return Err(format!(
                "{CLASH}: `{from}` becomes `{other}` for {there}, but `{new}` for {context}. {BY_HAND}"
            ));
        }
        if rival != old {
            return Err(format!(
                "{CLASH}: `{new}` was `{rival_from}` for {elsewhere}, but `{from}` for {context}. {BY_HAND}"
            ));
        }
    }
    // Terraform would read `a` to `b` and `b` to `c` as one instance that moves twice.
    let mut left = forward.iter().filter_map(|(old, (new, _))| old.as_ref().filter(|old| old != new));
    if let Some(key) = left.find(|old| back.contains_key(old)) {
        return Err(format!("`{key}` is the old key of one instance and the new key of another"));
    }
    Ok(forward.into_iter().map(|(old, (new, _))| (old.clone(), new.clone())).collect())
}
