//! A guess at how long each scenario takes, so that the longest does not start last and leave the other cores idle.

use crate::prelude::*;

pub(crate) struct Costs<'a> {
    workspace: &'a Workspace,
    of_modules: FxHashMap<FileId, usize>,
}

impl<'a> Costs<'a> {
    pub fn new(workspace: &'a Workspace) -> Costs<'a> {
        Costs { workspace, of_modules: FxHashMap::default() }
    }

    /// Other units count as nothing. They are short, and fill the time at the end.
    pub fn of(&mut self, unit: &Unit) -> usize {
        unit.scenario().map_or(0, |scenario| self.of_module(scenario.root, 0))
    }

    /// The bytes of the module, and of each call below it.
    fn of_module(&mut self, directory: FileId, depth: usize) -> usize {
        if let Some(known) = self.of_modules.get(&directory).or((depth > limits::MODULE_DEPTH).then_some(&0)) {
            return *known;
        }
        let module = self.workspace.module(directory);
        let own = module.sources.iter().map(|source| source.text.len()).sum();
        // A module that calls itself finds this.
        self.of_modules.insert(directory, own);
        let callees = module.calls.values().filter_map(|call| call.directory);
        let total = callees.fold(own, |sum: usize, callee| sum.saturating_add(self.of_module(callee, depth + 1)));
        self.of_modules.insert(directory, total);
        total
    }
}
