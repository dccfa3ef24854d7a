//! What a module's code means, as far as its text tells: definitions, readers, repetition and dependencies.

mod definition;
mod dependencies;
pub(super) mod moves;
mod readers;
mod repetition;

pub use dependencies::{Link, cycles};
pub use repetition::{Counted, is_count_index, is_each, iterator_reads, switch_of, when_destroy};
