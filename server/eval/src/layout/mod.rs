//! Which modules there are, which are roots, and what each root is run with.

mod doubts;
mod environments;
mod terragrunt;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{FileId, Str};

use crate::module::{Module, Variable};
use crate::paths::{FileKind, id_of};
use crate::scenario::{Input, Inputs, Scenario, auto_loaded};
use crate::workspace::Workspace;
use crate::{Item, Scope};

pub use doubts::Doubt;
pub(crate) use environments::Fit;

pub struct Layout {
    /// The modules at or below the directories, then those that they call.
    pub modules: Vec<Arc<Module>>,
    pub scenarios: Vec<Arc<Scenario>>,
    /// The `.tftpl` files.
    pub templates: Vec<FileId>,
    /// The directories whose `tfeach.toml` lies among these files, or applies to them.
    pub settings: Vec<FileId>,
    callers: Arc<FxHashMap<FileId, Vec<FileId>>>,
    /// All that were found, whether or not a scenario loads them.
    values_files: Arc<[FileId]>,
    /// The Terragrunt units whose module is not known.
    unresolved_units: Arc<[FileId]>,
}

impl Layout {
    pub fn of(workspace: &Workspace, directories: &[PathBuf], inputs: &Inputs) -> Layout {
        let found: Vec<Arc<[PathBuf]>> =
            directories.iter().map(|directory| workspace.search(directory, inputs.scope)).collect();
        let files: Vec<_> =
            found.iter().flat_map(|files| files.iter()).map(|it| (it.as_path(), FileKind::of(it))).collect();
        let of_kind = |kind| files.iter().filter(move |file| file.1 == Some(kind)).map(|file| file.0);
        let mut homes: Vec<&Path> = of_kind(FileKind::Config).filter_map(Path::parent).collect();
        homes.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        let (modules, discovered) = load_with_callees(workspace, homes.into_iter().map(id_of).collect(), inputs.scope);
        let mut callers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for module in &modules {
            for callee in module.calls.values().filter_map(|call| call.directory).filter(|it| *it != module.directory) {
                callers.entry(callee).or_default().push(module.directory);
            }
        }
        let drivers = terragrunt::Drivers::read(workspace, of_kind(FileKind::Terragrunt));
        let may_be_live = |module: &Module| {
            let is_sample = |caller: &FileId| is_example(&crate::paths::path_of(*caller), workspace.root());
            drivers.drive(&module.path)
                || callers[&module.directory].iter().all(is_sample)
                || has_been_run(workspace, module)
        };
        // Examples and tests often call a module that is also run by itself.
        let is_root = |module: &&Arc<Module>| {
            !callers.contains_key(&module.directory)
                || module.has_backend
                || inputs.scope == Scope::Everything && may_be_live(module)
                || !auto_loaded(workspace, module.directory).is_empty()
                || module.settings.environments.iter().any(|environment| environment.root == module.directory)
        };
        let roots: Vec<&Arc<Module>> = modules[..discovered].iter().filter(is_root).collect();
        let values = environments::assign(workspace, &modules, &roots, of_kind(FileKind::Values));
        let scenarios_with = |root: &Arc<Module>, inputs: &Inputs| {
            let plain = Scenario::plain(workspace, root.directory, inputs, drivers.drive(&root.path));
            let is_named = roots.len() == 1 || directories.iter().any(|directory| **directory == *root.path);
            let applies = |input: &&Input| match input {
                Input::File(file) => is_named || environments::fit(workspace, root, *file) != Fit::No,
                Input::Text { name, .. } => root.variables.contains_key(name),
            };
            let explicit: Vec<Input> = inputs.explicit.iter().filter(applies).cloned().collect();
            let own = values.get(&root.directory).map_or(&[][..], Vec::as_slice);
            environments::scenarios(workspace, root, plain, own, &explicit, inputs.environment.as_ref())
        };
        let beneath = inputs.beneath_environments();
        let scenarios_of = |root: &&Arc<Module>| {
            let mut all = scenarios_with(root, inputs);
            // What the user gives says how one deployment is run, and nothing of the others.
            if inputs.scope == Scope::Everything && beneath != *inputs {
                let is_replaced = |it: &Scenario| it.name.is_empty() && it.files().next().is_none();
                let has_file = all
                    .iter()
                    .any(|it| inputs.explicit.iter().any(|given| it.files().any(|file| given.file() == Some(file))));
                let mut others = scenarios_with(root, &beneath);
                others.retain(|it| !(all.contains(it) || has_file && is_replaced(it) && inputs.workspace.is_none()));
                all.extend(others);
            }
            all
        };
        let scenarios = roots.iter().flat_map(scenarios_of).map(Arc::new).collect();
        let templates = of_kind(FileKind::Template).map(|file| workspace.resolve(file)).collect();
        let places =
            directories.iter().map(PathBuf::as_path).chain(of_kind(FileKind::Settings).filter_map(Path::parent));
        let mut settings: Vec<FileId> = places.filter_map(|it| workspace.settings(id_of(it)).home()).collect();
        settings.sort();
        settings.dedup();
        let values_files = of_kind(FileKind::Values).map(|file| workspace.resolve(file)).collect();
        let (callers, unresolved_units) = (Arc::new(callers), drivers.unresolved.as_slice().into());
        Layout { modules, scenarios, templates, settings, callers, values_files, unresolved_units }
    }

    /// This layout in a later snapshot, unless an edit to a module has changed who calls whom or which values fit.
    pub fn renewed(&self, workspace: &Workspace) -> Option<Layout> {
        let renew = |old: &Arc<Module>| {
            Some(workspace.module(old.directory)).filter(|new| Arc::ptr_eq(old, new) || has_same_place(old, new))
        };
        Some(Layout {
            modules: self.modules.iter().map(renew).collect::<Option<_>>()?,
            scenarios: self.scenarios.clone(),
            templates: self.templates.clone(),
            settings: self.settings.clone(),
            callers: self.callers.clone(),
            values_files: self.values_files.clone(),
            unresolved_units: self.unresolved_units.clone(),
        })
    }

    /// The modules that hold this configuration file. A file that is linked to has several.
    pub fn modules_with(&self, file: FileId) -> impl Iterator<Item = &Arc<Module>> {
        self.modules.iter().filter(move |module| module.files().any(|own| own == file))
    }

    pub fn callers(&self, module: FileId) -> &[FileId] {
        self.callers.get(&module).map_or(&[], Vec::as_slice)
    }

    /// The module that holds this configuration file, or the first if there are several.
    pub fn module_with(&self, file: FileId) -> Option<&Arc<Module>> {
        self.modules_with(file).next()
    }

    /// Each call of a module, with the module that it is in.
    pub fn calls_of(&self, workspace: &Workspace, callee: FileId) -> Vec<(Arc<Module>, Item)> {
        let mut callers = self.callers(callee).to_vec();
        callers.dedup();
        let mut calls = Vec::new();
        for caller in callers.into_iter().map(|it| workspace.module(it)) {
            let own = caller.calls.values().enumerate().filter(|(_, call)| call.directory == Some(callee));
            calls.extend(own.map(|(position, _)| (caller.clone(), Item::Call(position))));
        }
        calls
    }

    /// These modules and all that call them, directly or not.
    pub fn with_callers(&self, modules: impl IntoIterator<Item = FileId>) -> FxHashSet<FileId> {
        let mut reached = FxHashSet::default();
        let mut waiting: Vec<FileId> = modules.into_iter().collect();
        while let Some(module) = waiting.pop() {
            if reached.insert(module) {
                waiting.extend(self.callers(module));
            }
        }
        reached
    }

    /// The names of all environments, sorted.
    pub fn environments(&self) -> Vec<Str> {
        let names = self.scenarios.iter().map(|scenario| scenario.name.clone()).filter(|name| !name.is_empty());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

impl Scenario {
    /// One directory as `terraform plan` would take it. If it has no such environment, returns those it has.
    pub fn as_planned(workspace: &Workspace, directory: &Path, inputs: &Inputs) -> Result<Scenario, Vec<Str>> {
        let root = workspace.module(id_of(directory));
        let entries = workspace.list(root.directory).unwrap_or_default();
        let driven = entries.iter().any(|entry| FileKind::of_name(&entry.name) == Some(FileKind::Terragrunt));
        let mut scenario = Scenario::plain(workspace, root.directory, inputs, driven);
        if let Some(name) = &inputs.environment {
            let all = Inputs { environment: None, explicit: Vec::new(), ..inputs.clone() };
            let layout = Layout::of(workspace, &[workspace.root().to_path_buf()], &all);
            let own = || layout.scenarios.iter().filter(|it| it.root == root.directory && !it.name.is_empty());
            let Some(named) = own().find(|it| it.name == *name) else {
                return Err(own().map(|it| it.name.clone()).collect());
            };
            scenario = named.given_outright();
        }
        scenario.give(&inputs.explicit);
        Ok(scenario)
    }
}

fn is_example(module: &Path, top: &Path) -> bool {
    let mut folders = module.strip_prefix(top).unwrap_or(module).iter().filter_map(|it| it.to_str());
    folders.any(|it| matches!(it.trim_end_matches('s'), "example" | "test" | "testing" | "fixture" | "sample"))
}

/// Whether Terraform has left its files in the module's folder.
fn has_been_run(workspace: &Workspace, module: &Module) -> bool {
    let entries = workspace.list(module.directory).unwrap_or_default();
    entries.iter().any(|it| it.name.contains(".tfstate") || it.name.starts_with(".terraform.lock"))
}

fn has_same_place(old: &Module, new: &Module) -> bool {
    let same_variable =
        |(old, new): (&Variable, &Variable)| old.name == new.name && old.declared().ty == new.declared().ty;
    old.has_backend == new.has_backend
        && old.calls.values().map(|call| call.directory).eq(new.calls.values().map(|call| call.directory))
        && old.variables.len() == new.variables.len()
        && old.variables.values().zip(new.variables.values()).all(same_variable)
}

/// Also returns how many of the modules were asked for, as opposed to called.
fn load_with_callees(workspace: &Workspace, mut wanted: Vec<FileId>, scope: Scope) -> (Vec<Arc<Module>>, usize) {
    let mut seen = FxHashSet::default();
    let mut modules: Vec<Arc<Module>> = Vec::new();
    let mut discovered = None;
    while !wanted.is_empty() {
        wanted.retain(|directory| seen.insert(*directory));
        let excluded = |directory: FileId| {
            scope == Scope::Shown && workspace.settings(directory).excludes(&crate::paths::path_of(directory))
        };
        let loaded =
            wanted.par_iter().filter(|it| discovered.is_some() || !excluded(**it)).map(|it| workspace.module(*it));
        let loaded: Vec<Arc<Module>> = loaded.filter(|module| module.exists()).collect();
        wanted = loaded.iter().flat_map(|module| module.calls.values().filter_map(|call| call.directory)).collect();
        modules.extend(loaded);
        discovered = discovered.or(Some(modules.len()));
    }
    (modules, discovered.unwrap_or_default())
}
