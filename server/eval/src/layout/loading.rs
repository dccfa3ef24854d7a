//! Reading the modules of some folders, and all that they call.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tfeach_syntax::FileId;

use crate::paths::path_of;
use crate::{Module, Scope, Workspace};

/// Also returns how many of the modules were asked for, as opposed to called.
pub(super) fn with_callees(workspace: &Workspace, mut wanted: Vec<FileId>, scope: Scope) -> (Vec<Arc<Module>>, usize) {
    let mut seen = FxHashSet::default();
    let mut modules: Vec<Arc<Module>> = Vec::new();
    let mut discovered = None;
    while !wanted.is_empty() {
        wanted.retain(|directory| seen.insert(*directory));
        let excluded =
            |directory: FileId| scope == Scope::Shown && workspace.settings(directory).excludes(&path_of(directory));
        let loaded = wanted.par_iter().filter(|it| discovered.is_some() || !excluded(**it));
        let loaded = loaded.map(|it| workspace.module_on_all_cores(*it));
        let loaded: Vec<Arc<Module>> = loaded.filter(|module| module.exists()).collect();
        wanted = loaded.iter().flat_map(|module| module.calls.values().filter_map(|call| call.directory)).collect();
        modules.extend(loaded);
        discovered = discovered.or(Some(modules.len()));
    }
    (modules, discovered.unwrap_or_default())
}
