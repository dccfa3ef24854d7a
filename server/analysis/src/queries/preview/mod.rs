//! Documents that show what a template renders and which instances a module has.

mod template;
mod tree;

pub use template::Rendering;
use tfeach_eval::Dependency;
use tfeach_syntax::FileId;
pub use tree::{InstanceTree, Instances, Node, NodeKind};

use crate::analysis::Analysis;

impl Analysis {
    /// Whether the latest check read a file, as a template or as data.
    pub fn has_read(&self, file: FileId) -> bool {
        let mut was_read = false;
        self.each_outcome(|outcome, _| was_read |= outcome.dependencies.contains(&Dependency::File(file)));
        was_read
    }
}
