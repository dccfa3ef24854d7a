//! Which provider versions a module is checked with by itself, where no root is being run.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tfeach_syntax::FileId;

use crate::providers::Pins;
use crate::{Module, Scenario, Workspace};

/// The same modules, each under the lock files and constraints of all that leads to it. Where its roots disagree, the
/// first holds, so the module never gets a table that they all rule out.
pub(super) fn under_roots(
    workspace: &Workspace,
    modules: &[Arc<Module>],
    scenarios: &[Arc<Scenario>],
) -> Vec<Arc<Module>> {
    let mut inherited: FxHashMap<FileId, Pins> = FxHashMap::default();
    let locks: Vec<Pins> = scenarios.par_iter().map(|it| Pins::locked(workspace, it.root)).collect();
    for (scenario, locked) in scenarios.iter().zip(&locks) {
        let source = workspace.unit(scenario.root).and_then(|unit| unit.source_folder);
        [scenario.root].into_iter().chain(source).for_each(|it| inherited.entry(it).or_default().narrow(locked));
    }
    let mut waiting: Vec<Arc<Module>> = modules.iter().rev().cloned().collect();
    while let Some(module) = waiting.pop() {
        let pins = module.constrained(inherited.get(&module.directory).cloned().unwrap_or_default());
        for callee in module.calls.values().filter_map(|call| call.directory) {
            let own = inherited.entry(callee).or_default();
            let before = own.clone();
            own.narrow(&pins);
            if *own != before {
                waiting.push(workspace.module(callee));
            }
        }
    }
    let pins_of = |module: &Module| inherited.get(&module.directory).cloned().unwrap_or_default();
    modules.par_iter().map(|it| workspace.module_under(it.directory, pins_of(it))).collect()
}
