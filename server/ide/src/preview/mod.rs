//! Documents that show what a template renders and which instances a module has.

mod template;
mod tree;

pub use template::{Rendering, render, renderings};
use tfeach_eval::Dependency;

use crate::prelude::*;

pub use tree::{InstanceTree, Instances, Node, NodeKind, instance_trees, instances, instances_of, is_at_instances};

/// Whether the latest check read a file, as a template or as data.
pub fn has_read(analysis: &Analysis, file: FileId) -> bool {
    let mut was_read = false;
    analysis.each_outcome(|outcome, _| was_read |= outcome.dependencies.contains(&Dependency::File(file)));
    was_read
}
