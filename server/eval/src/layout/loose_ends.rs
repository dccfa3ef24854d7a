//! What may deploy a module and is not evaluated, as `tfeach environments` lists it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfeach_syntax::FileId;

use super::{Layout, fit, workspaces};
use crate::paths::path_of;
use crate::{Inputs, Purpose, Workspace};

impl Layout {
    /// The values files that set a variable of some root, and that no scenario loads.
    pub fn unused_values(&self, workspace: &Workspace) -> Vec<FileId> {
        let used: FxHashSet<FileId> = self.scenarios.iter().flat_map(|it| it.files()).collect();
        let roots: Vec<_> =
            self.scenarios.chunk_by(|a, b| a.root == b.root).map(|it| workspace.module(it[0].root)).collect();
        let is_unused = |file: &FileId| {
            let path = path_of(*file);
            if used.contains(file) || fit::is_sample(&path) {
                return false;
            }
            let is_excluded =
                path.parent().is_some_and(|it| workspace.settings(crate::paths::id_of(it)).excludes(&path));
            let Some(source) = workspace.source(*file).ok().filter(|it| it.body().errors.is_empty()) else {
                return !is_excluded;
            };
            let mut takers = roots
                .iter()
                .filter(|root| source.assignments().iter().any(|it| root.variables.contains_key(&it.name.name)));
            !is_excluded && takers.any(|root| !fit::is_backend_settings(workspace, root, *file))
        };
        self.values_files.iter().copied().filter(is_unused).collect()
    }

    /// Each file with the reason, in order. `everything` is the layout that also has what is hidden or excluded.
    pub fn loose_ends(&self, workspace: &Workspace, inputs: &Inputs, everything: &Layout) -> Vec<(Arc<Path>, String)> {
        let mut ends = BTreeSet::new();
        let mut add = |file: FileId, reason: &str| ends.insert((path_of(file), reason.to_string()));
        for file in self.unused_values(workspace) {
            add(file, "it sets values, and belongs to no environment");
        }
        for unit in self.unresolved_units.iter() {
            add(*unit, "the module that this unit runs is not known");
        }
        for unit in self.scenarios.iter().filter_map(|it| workspace.unit(it.root)) {
            if !unit.is_read {
                add(unit.file, "it, or a file that it includes, cannot be read in full");
            } else if !unit.has_module() {
                add(unit.file, "the module that this unit runs is not known");
            }
        }
        let shown: FxHashSet<FileId> = self.modules.iter().map(|it| it.directory).collect();
        let is_listed =
            |folder: &Path| workspace.discover(workspace.root()).iter().any(|it| it.parent() == Some(folder));
        for module in &everything.modules {
            let is_shown = shown.contains(&module.directory);
            for call in module.calls.values() {
                let file = call.block.span().file;
                if is_shown && call.source().is_none() {
                    add(file, &format!("the source of `module.{}` is not known", call.name));
                } else if !is_shown
                    && call.directory.is_some_and(|callee| shown.contains(&callee))
                    && (module.settings.excludes(&module.path) || !is_listed(&module.path))
                {
                    add(file, "it calls a module here, and is hidden, ignored or excluded");
                }
            }
        }
        for module in &self.modules {
            let damaged = module.sources.iter().filter(|it| !it.body().errors.is_empty()).map(|it| it.id);
            for file in module.unreadable.iter().map(|(file, _)| *file).chain(damaged) {
                add(file, "it cannot be read in full");
            }
            if let Some((script, what)) = everything.unseen_values_file(workspace, module) {
                add(script, &format!("it {what}"));
            }
            for file in &module.twins {
                add(*file, "only the other of Terraform and OpenTofu reads it");
            }
        }
        for scenario in self.scenarios.iter().filter(|it| it.kind == Purpose::Deployment && it.workspace.is_none()) {
            if workspaces::inferred(workspace, &workspace.module(scenario.root)).0.is_some() {
                add(scenario.root, "it reads a workspace that is not known; add `workspaces = [\"…\"]` to tfeach.toml");
            }
        }
        if inputs.has_cli_arguments {
            add(crate::paths::id_of(workspace.root()), "`TF_CLI_ARGS` may set other values");
        }
        ends.into_iter().collect()
    }
}
