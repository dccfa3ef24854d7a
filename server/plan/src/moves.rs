//! Where `moved` blocks take an instance.

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::Address;

use crate::Plan;

/// The ends are whole addresses, from the root.
#[derive(Clone, Default)]
pub struct Moves {
    /// Moves with a key at either end. They take one instance, of a resource or of a module.
    of_instances: FxHashMap<Address, Address>,
    /// Moves with none. They take all the instances of a block, each with its key.
    of_blocks: FxHashMap<Address, Address>,
    /// Those at either end of any move.
    blocks: FxHashSet<Address>,
}

impl Moves {
    pub fn add(&mut self, from: Address, to: Address) {
        self.blocks.extend([from.block(), to.block()]);
        let has_key = from.key().is_some() || to.key().is_some();
        let moves = if has_key { &mut self.of_instances } else { &mut self.of_blocks };
        if from != to {
            moves.insert(from, to);
        }
    }

    /// Where an instance ends up, along a chain of moves and with the modules that hold it.
    pub fn destination(&self, mut address: Address) -> Address {
        // Terraform rejects a cycle of moves, so here one only needs to end.
        for _ in 0..self.of_instances.len() + self.of_blocks.len() {
            let Some(next) = self.next(&address) else { break };
            address = next;
        }
        address
    }

    /// The same, but Terraform leaves an instance where it is if the state has another at its destination.
    pub fn landing(&self, own: &Address, exists: impl Fn(&Address) -> bool) -> Address {
        let address = self.destination(own.clone());
        if exists(&address) && self.next(&address).is_none() { own.clone() } else { address }
    }

    /// Whether any move starts or ends at this block, or at one of its instances.
    pub fn mention(&self, block: &Address) -> bool {
        self.blocks.contains(block)
    }

    /// Where a move starts that Terraform rejects, since the plan still has something there.
    pub fn still_declared(&self, plan: &Plan) -> Option<&Address> {
        let blocks = self
            .of_blocks
            .iter()
            .filter(|(from, to)| plan.blocks.contains_key(from) && !to.steps.starts_with(&from.steps));
        let instances =
            self.of_instances.iter().filter(|(from, to)| plan.has(from) && !to.steps.starts_with(&from.steps));
        blocks.chain(instances).map(|(from, _)| from).min()
    }

    fn next(&self, address: &Address) -> Option<Address> {
        if self.blocks.is_empty() {
            return None;
        }
        (1..=address.steps.len()).rev().find_map(|length| {
            let start = address.prefix(length);
            let with_block = || Some(self.of_blocks.get(&start.block())?.clone().with_key(start.key().cloned()));
            let mut moved = self.of_instances.get(&start).cloned().or_else(with_block)?;
            // In a move from `module.a` to `module.a.module.b`, the end holds the start.
            if moved.steps.len() > length && address.steps.starts_with(&moved.steps) {
                return None;
            }
            moved.steps.extend_from_slice(&address.steps[length..]);
            Some(moved)
        })
    }
}
