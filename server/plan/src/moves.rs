//! Where `moved` blocks take an instance.

use rustc_hash::FxHashMap;
use tfeach_eval::Address;

/// The ends are whole addresses, from the root.
#[derive(Clone, Default)]
pub struct Moves {
    /// Moves with a key at either end. They take one instance, of a resource or of a module.
    of_instances: FxHashMap<Address, Address>,
    /// Moves with none. They take all the instances of a block, each with its key.
    of_blocks: FxHashMap<Address, Address>,
}

impl Moves {
    pub fn add(&mut self, from: Address, to: Address) {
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

    fn next(&self, address: &Address) -> Option<Address> {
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
