//! What applying one plan does to the state that another left.

use std::collections::{BTreeMap, BTreeSet};

use tfeach_eval::{Address, BlockKind, Expansion, InstanceKey};
use tfeach_values::Value;

use crate::{Block, Body, Plan, is_same};

/// What becomes of one instance, or of a whole block whose instances are not known.
pub struct Change<'a> {
    /// After any move.
    pub address: Address,
    /// Where it was, if it moves.
    pub previous: Option<Address>,
    pub action: Action<'a>,
    /// Its block in each plan.
    pub before: Option<&'a Block>,
    pub after: Option<&'a Block>,
}

pub enum Action<'a> {
    Create,
    Import,
    Update(Vec<Difference<'a>>),
    /// Nothing but its address changes.
    Move,
    Destroy,
    Forget,
    /// The instances of its block, or of a module around it, are known in only one of the plans.
    Undecided,
}

/// A path is such as `ingress[0].port`.
pub enum Difference<'a> {
    Argument {
        path: String,
        before: Option<&'a Value>,
        after: Option<&'a Value>,
    },
    /// The number of the nested blocks of one kind. There is then no telling which became which.
    Blocks {
        path: String,
        before: usize,
        after: usize,
    },
}

/// The changes to what `before` has, in order of address, and then what is new.
pub fn diff<'a>(before: &'a Plan, after: &'a Plan) -> Vec<Change<'a>> {
    let (old, mut new) = (entries(before), entries(after));
    let mut changes = Vec::new();
    for (own, block) in &old {
        let mut address = after.moves.landing(own, |it| old.contains_key(it));
        if address == *own && !new.contains_key(own) {
            address = implied_move(own, after).filter(|it| !old.contains_key(it)).unwrap_or(address);
        }
        let target = new.remove(&address);
        let action = match target {
            Some(target) if block.is_expanded() != target.is_expanded() => Action::Undecided,
            Some(target) => {
                let mut differences = Vec::new();
                compare(block.body(own), target.body(&address), "", &mut differences);
                if differences.is_empty() && address == *own {
                    continue;
                }
                if differences.is_empty() { Action::Move } else { Action::Update(differences) }
            }
            None if after.unknown_around(&address).is_some() => Action::Undecided,
            None if after.forgets(&address) => Action::Forget,
            None if !block.is_expanded() => Action::Undecided,
            None => Action::Destroy,
        };
        let previous = Some(own.clone()).filter(|own| *own != address);
        changes.push(Change {
            previous,
            action,
            before: Some(block),
            after: after.blocks.get(&address.block()),
            address,
        });
    }
    for (address, block) in new {
        let action = match after.imported.contains(&address) {
            _ if !block.is_expanded() || before.unknown_around(&address).is_some() => Action::Undecided,
            true => Action::Import,
            false => Action::Create,
        };
        changes.push(Change { address, previous: None, action, before: None, after: Some(block) });
    }
    changes
}

impl<'a> Change<'a> {
    /// Its address before any move.
    pub fn old_address(&self) -> &Address {
        self.previous.as_ref().unwrap_or(&self.address)
    }

    /// Whether its block only passes values between local modules.
    pub fn is_internal(&self) -> bool {
        self.before.or(self.after).is_some_and(|block| block.is_internal(&self.address))
    }
}

/// Each instance, and each block that is not expanded.
fn entries(plan: &Plan) -> BTreeMap<Address, &Block> {
    let mut entries = BTreeMap::new();
    for (address, block) in &plan.blocks {
        let instances = if block.is_expanded() { block.instances(address) } else { vec![address.clone()] };
        entries.extend(instances.into_iter().map(|instance| (instance, block)));
    }
    entries
}

/// A resource that gains or loses `count` keeps its first instance without being told to.
fn implied_move(address: &Address, after: &Plan) -> Option<Address> {
    let block = after.blocks.get(&address.block()).filter(|_| address.kind() == BlockKind::Managed)?;
    match (address.key(), &block.expansion) {
        (None, Expansion::Count(_)) => Some(address.clone().with_key(Some(InstanceKey::Index(0)))),
        (Some(InstanceKey::Index(0)), Expansion::Single) => Some(address.block()),
        _ => None,
    }
}

fn compare<'a>(old: &'a Body, new: &'a Body, prefix: &str, differences: &mut Vec<Difference<'a>>) {
    for name in old.arguments.keys().chain(new.arguments.keys()).collect::<BTreeSet<_>>() {
        let (before, after) = (old.arguments.get(name), new.arguments.get(name));
        if before.zip(after).is_none_or(|(before, after)| !is_same(before, after)) {
            differences.push(Difference::Argument { path: format!("{prefix}{name}"), before, after });
        }
    }
    for kind in old.blocks.keys().chain(new.blocks.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [old, new].map(|body| body.blocks.get(kind).map_or(&[][..], Vec::as_slice));
        if before.len() != after.len() {
            differences.push(Difference::Blocks {
                path: format!("{prefix}{kind}"),
                before: before.len(),
                after: after.len(),
            });
            continue;
        }
        for (position, (before, after)) in before.iter().zip(after).enumerate() {
            compare(before, after, &format!("{prefix}{kind}[{position}]."), differences);
        }
    }
}
