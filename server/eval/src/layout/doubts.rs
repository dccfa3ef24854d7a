//! What may deploy a module with other inputs than tfeach sees.
//!
//! Each doubt is a scenario in which those inputs are unseen. It reaches a block only if that makes a difference there.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use tfeach_syntax::{FileId, Str};

use super::{Layout, fit, terragrunt};
use crate::module::{ModuleCall, Resource};
use crate::paths::{path_of, relative};
use crate::{Assume, Input, Inputs, Module, Scenario, Workspace};

pub struct Doubt {
    pub scenario: Arc<Scenario>,
    /// The loose end, as a clause. Without one, the doubt is that the root's defaults are its live values.
    pub loose_end: Option<String>,
}

impl Layout {
    /// The scenarios that someone may have applied, and whose instances may therefore be live.
    pub fn deployments(&self, workspace: &Workspace) -> Vec<Arc<Scenario>> {
        self.scenarios.iter().filter_map(|scenario| scenario.deployed(workspace)).collect()
    }

    /// The doubts about these modules, which are all the callers of some module.
    pub fn doubts(&self, workspace: &Workspace, inputs: &Inputs, users: &[Arc<Module>]) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        if inputs.assume == Assume::NoState {
            return doubts;
        }
        let mut add = |scenario: &Scenario, unseen: BTreeSet<Str>, loose_end: Option<String>| {
            if !unseen.is_empty() || scenario.given_only {
                doubts.push(Doubt { scenario: Arc::new(Scenario { unseen, ..scenario.clone() }), loose_end });
            }
        };
        for module in users {
            let all = || module.variables.keys().cloned().collect();
            if !module.is_copy
                && let Some(caller) = self.unseen_caller(workspace, module)
            {
                add(&Scenario::plain(workspace, module.directory, inputs, true), all(), Some(caller));
            }
            let own = self.scenarios.iter().filter(|it| it.root == module.directory);
            let deployed: Vec<_> = own.filter_map(|it| Some((it, it.deployed(workspace)?))).collect();
            let Some((_, first)) = deployed.first() else { continue };
            if let Some(unit) = module.unit.as_ref().filter(|unit| !unit.is_read) {
                add(first, all(), Some(format!("`{}` cannot be read in full", name(workspace, unit.file))));
            }
            if inputs.has_cli_arguments {
                add(first, all(), Some("`TF_CLI_ARGS` may set other values".into()));
            }
            if let Some((script, what)) = self.unseen_values_file(workspace, module) {
                add(first, all(), Some(format!("`{}` {what}", name(workspace, script))));
            }
            for (file, names) in self.loose_values(workspace, module) {
                add(
                    first,
                    names,
                    Some(format!("`{}` sets values, and belongs to no environment", name(workspace, file))),
                );
            }
            for (scenario, deployed) in deployed.iter().filter(|_| inputs.assume == Assume::Nothing) {
                // What the root's environments set is known from them.
                let is_default = |it: &&Str| !scenario.is_set(workspace, it) && !scenario.contested.contains(*it);
                add(deployed, module.variables.keys().filter(is_default).cloned().collect(), None);
                if let Some(assumption) = assumption(workspace, module, deployed) {
                    add(
                        &Scenario { given_only: true, ..Scenario::clone(deployed) },
                        BTreeSet::new(),
                        Some(assumption.into()),
                    );
                }
            }
        }
        doubts
    }

    /// The first thing that may call or run the module, and that is not evaluated.
    fn unseen_caller(&self, workspace: &Workspace, module: &Module) -> Option<String> {
        if let Some(unit) = self.unresolved_units.first() {
            return Some(format!("`{}` may run the module, since its source is not known", name(workspace, *unit)));
        }
        let folder = crate::paths::name_of(&module.path);
        for other in self.modules.iter().filter(|it| it.directory != module.directory) {
            let may_call = |file: &&FileId| workspace.source(**file).map_or(true, |it| it.text.contains(folder));
            let damaged = other.sources.iter().filter(|it| !it.body().errors.is_empty()).map(|it| &it.id);
            let unread =
                other.unreadable.iter().map(|(file, _)| file).chain(&other.twins).chain(damaged).find(may_call);
            if let Some(file) = unread {
                return Some(format!("`{}` may call the module, and is not read in full", name(workspace, *file)));
            }
            if let Some(call) = other.calls.values().find(|call| may_lead_to(workspace, call, module)) {
                let file = name(workspace, call.block.span().file);
                return Some(format!(
                    "`module.{}` in `{file}` may call the module, by a source that is not followed",
                    call.name
                ));
            }
        }
        None
    }

    /// The values files that may be meant for this root and that it never loads, with the variables that they set.
    fn loose_values(&self, workspace: &Workspace, root: &Module) -> Vec<(FileId, BTreeSet<Str>)> {
        let loaders = |file: FileId| {
            self.scenarios.iter().filter(move |it| it.inputs.iter().any(|(input, _)| *input == Input::File(file)))
        };
        let homes: rustc_hash::FxHashSet<&std::ffi::OsStr> =
            self.modules.iter().map(|it| it.path.as_os_str()).collect();
        let mut loose = Vec::new();
        for file in self.values_files.iter().copied() {
            let path = path_of(file);
            let home = path.ancestors().find(|it| homes.contains(it.as_os_str()));
            // A file in another module's folder is taken to be for that module, or for the roots below it.
            if home.is_some_and(|it| !root.path.starts_with(it)) {
                continue;
            }
            let is_neighbours = loaders(file).any(|it| fit::is_named_after(&path, &path_of(it.root)));
            if is_neighbours
                || fit::is_sample(&path)
                || fit::is_backend_settings(workspace, root, file)
                || loaders(file).any(|it| it.root == root.directory)
            {
                continue;
            }
            let body = workspace.source(file).ok().filter(|it| it.body().errors.is_empty());
            let is_set = |name: &&Str| body.as_ref().is_none_or(|it| it.body().tree.attribute(name).is_some());
            loose.push((file, root.variables.keys().filter(is_set).cloned().collect()));
        }
        loose
    }
}

/// What the scenario takes for granted beyond its variables.
fn assumption(workspace: &Workspace, root: &Module, scenario: &Scenario) -> Option<&'static str> {
    if scenario.infers_workspace {
        return Some("the workspaces are only inferred");
    }
    if root.unit.as_ref().is_some_and(|unit| unit.has_assumed || unit.is_downloaded) {
        return Some(
            "a Terragrunt unit's dependencies, features and `get_env` may have had other values when it was applied",
        );
    }
    let has_data = |module: &Arc<Module>| module.resources.values().any(Resource::is_read_from_repository);
    let modules = workspace.modules_from([root.directory]);
    if !root.settings.stubs.is_empty() || modules.iter().any(has_data) {
        return Some(
            "what stubs, files and other roots say of a data source may not be what it gave when last applied",
        );
    }
    let has_copies = |module: &Arc<Module>| {
        let mut remotes = module.calls.values().filter_map(|call| module.remote(call));
        remotes.any(|remote| !workspace.copies(remote, &mut Default::default()).is_empty())
    };
    modules
        .iter()
        .any(has_copies)
        .then_some("a module that is not pinned may be deployed in another version than its copy")
}

/// A computed source may lead anywhere that takes its arguments, and a remote one may be this very repository.
fn may_lead_to(workspace: &Workspace, call: &ModuleCall, module: &Module) -> bool {
    if call.directory.is_some() || !call.arguments().all(|it| module.variables.contains_key(&it.name.name)) {
        return false;
    }
    let Some(source) = call.source() else { return true };
    let is_inside = |ending: &Path| module.path.strip_prefix(workspace.root()).is_ok_and(|own| own == ending);
    Path::new(source.as_str()) == &*module.path || terragrunt::subdirectory(source).is_some_and(|it| is_inside(&it))
}

fn name(workspace: &Workspace, file: FileId) -> String {
    relative(&path_of(file), workspace.root())
}
