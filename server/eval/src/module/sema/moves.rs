//! Where the `moved` and `removed` blocks of a module start.

use rustc_hash::FxHashMap;
use tfeach_syntax::{Span, Str};

use crate::module::Module;
use crate::{Address, InstanceKey};

/// Each block with its `from`, by the name of the first step.
pub(in crate::module) type Starts = FxHashMap<Str, Vec<(Span, Address)>>;

impl Module {
    /// The blocks whose `from` starts in the same resource or call as this address.
    pub fn moves_from(&self, address: &Address) -> &[(Span, Address)] {
        let starts = self.starts.get_or_init(|| self.index_starts());
        starts.get(&address.prefix(1).name()).map_or(&[], Vec::as_slice)
    }

    fn index_starts(&self) -> Starts {
        let mut starts = Starts::default();
        for block in &self.others {
            if let Some(from) = block.body.value("from")
                && let Some(start) = Address::default().resolve(from, InstanceKey::written)
            {
                starts.entry(start.prefix(1).name()).or_default().push((block.span(), start));
            }
        }
        starts
    }
}
