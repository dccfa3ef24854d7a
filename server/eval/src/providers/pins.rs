//! Which versions of the providers a lock file and version constraints allow.

use std::collections::BTreeMap;
use std::sync::Arc;

use tfeach_syntax::{Expr, FileId, Str};

use super::provider_of;
use crate::Workspace;
use crate::paths::{id_of, path_of};
use crate::version::Range;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Pins are compared at each call of a module.
const MOST_LOCKED: usize = 1_000;

/// By source. Where two constraints contradict each other, the one that came first holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pins(Option<Arc<BTreeMap<Str, Range>>>);

/// Pins are looked up with a directory, which has few different ones, so reading them all would only cost time.
impl std::hash::Hash for Pins {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.as_ref().map(|ranges| ranges.len()).hash(hasher);
    }
}

impl Pins {
    /// The lock file of a root, whether or not it is there.
    pub(crate) fn lock_file(workspace: &Workspace, root: FileId) -> Result<FileId, FileId> {
        let entries = workspace.list(root).unwrap_or_default();
        let entry = entries.iter().find(|it| it.name == LOCK_FILE);
        entry.map(|it| id_of(&it.path)).ok_or_else(|| id_of(&path_of(root).join(LOCK_FILE)))
    }

    /// What the lock file of a root says.
    pub fn locked(workspace: &Workspace, root: FileId) -> Pins {
        let mut pins = Pins::default();
        let source = Pins::lock_file(workspace, root).ok().and_then(|file| workspace.source(file).ok());
        for block in source.iter().flat_map(|it| it.body().tree.blocks_of("provider")).take(MOST_LOCKED) {
            if let (Some(source), Some(version)) =
                (block.label(0), block.body.value("version").and_then(Expr::as_string))
            {
                pins.require(source, &[version]);
            }
        }
        pins
    }

    /// `source` and `constraints` are as written in `required_providers`.
    pub fn require(&mut self, source: &str, constraints: &[&str]) {
        if let Some(range) = Range::of_provider(constraints) {
            self.narrow_to(&provider_of(source), range);
        }
    }

    pub fn narrow(&mut self, other: &Pins) {
        other.0.iter().flat_map(|it| it.iter()).for_each(|(source, range)| self.narrow_to(source, *range));
    }

    fn narrow_to(&mut self, source: &Str, range: Range) {
        let before = self.versions(source);
        if let Some(after) = before.intersection(range).filter(|after| *after != before) {
            Arc::make_mut(self.0.get_or_insert_default()).insert(source.clone(), after);
        }
    }

    pub(super) fn versions(&self, source: &str) -> Range {
        self.0.as_ref().and_then(|it| it.get(source)).copied().unwrap_or(Range::ANY)
    }
}
