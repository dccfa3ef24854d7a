//! Which modules there are, which are roots, and what each root is run with.

mod doubts;
mod environments;
mod fit;
mod layers;
mod loading;
mod loose_ends;
mod outside;
mod pins;
mod scripts;
mod terragrunt;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{FileId, Str};

use crate::backend::Backend;
use crate::module::{Module, Variable};
use crate::paths::{FileKind, id_of};
use crate::providers::Pins;
use crate::scenario::{Input, Inputs, Scenario, auto_loaded};
use crate::terragrunt::Unit;
use crate::workspace::Workspace;
use crate::{Cache, Item, Purpose, Scope, tftest};

pub use doubts::Doubt;
pub(crate) use fit::Fit;
pub use fit::is_sample;

pub struct Layout {
    /// The modules at or below the directories, then those that they call.
    pub modules: Vec<Arc<Module>>,
    pub scenarios: Vec<Arc<Scenario>>,
    /// The `.tftpl` files.
    pub templates: Vec<FileId>,
    /// The directories whose `tfeach.toml` lies among these files, or applies to them.
    pub settings: Vec<FileId>,
    /// Whether any of the files is Terragrunt's, even one that is excluded.
    pub has_terragrunt: bool,
    callers: Arc<FxHashMap<FileId, Vec<FileId>>>,
    /// For each configuration file, the positions of the modules that hold it.
    holders: Arc<FxHashMap<FileId, Vec<usize>>>,
    /// All that were found, whether or not a scenario loads them.
    values_files: Arc<[FileId]>,
    /// The values files of each root, other than those that it loads by itself.
    pairings: Arc<FxHashMap<FileId, Vec<fit::Pairing>>>,
    /// What was inferred for each root, which an edit may change.
    workspaces: Arc<[(FileId, Option<Vec<Str>>)]>,
    /// The Terragrunt units whose module is not known.
    unresolved_units: Arc<[FileId]>,
    /// The configuration files that Terragrunt units copy into their modules.
    pub copied_by_units: Arc<FxHashSet<FileId>>,
    /// What the scripts of each folder do out of sight. One folder may be above thousands of roots.
    scripts: Cache<FileId, Option<(FileId, String)>>,
    /// The folders at or above a module.
    above_modules: OnceLock<FxHashSet<FileId>>,
    /// The modules with a remote call, and all that call them.
    above_remote_calls: OnceLock<FxHashSet<FileId>>,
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
        let units = terragrunt::Units::find(workspace, of_kind(FileKind::Terragrunt), inputs.scope);
        let (modules, discovered) = loading::with_callees(workspace, units.with_homes(homes), inputs.scope);
        let mut callers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for module in &modules {
            for callee in module.calls.values().filter_map(|call| call.directory).filter(|it| *it != module.directory) {
                callers.entry(callee).or_default().push(module.directory);
            }
        }
        let mut tests: FxHashMap<FileId, Vec<Scenario>> = FxHashMap::default();
        for test in of_kind(FileKind::Test).flat_map(|file| tftest::scenarios(workspace, file)) {
            tests.entry(test.root).or_default().push(test);
        }
        let is_only_tested = |module: &Module| {
            tests
                .get(&module.directory)
                .is_some_and(|own| own.iter().all(|it| it.test().is_some_and(|run| run.home != it.root)))
                && is_example(&module.path, workspace.root(), true)
        };
        // A folder may hold only the `variables.tf` that the roots link to.
        let linked: FxHashSet<FileId> = modules
            .iter()
            .flat_map(|it| it.sources.iter().filter(|source| source.path.parent() != Some(&it.path)))
            .map(|it| it.id)
            .collect();
        let is_only_linked = |module: &Module| {
            module.sources.iter().all(|it| it.path.parent() == Some(&module.path) && linked.contains(&it.id))
        };
        let may_be_live = |module: &Module| {
            let is_sample = |caller: &FileId| is_example(&crate::paths::path_of(*caller), workspace.root(), true);
            units.drive(module)
                || callers.get(&module.directory).is_some_and(|it| it.iter().all(is_sample))
                || has_been_run(workspace, module)
        };
        // Examples and tests often call a module that is also run by itself.
        let is_root = |module: &&Arc<Module>| {
            if units.serves(module.directory) {
                let is_named = module.settings.environments_of(module.directory).next().is_some();
                let is_live = inputs.scope == Scope::Everything && may_be_live(module);
                return !units.is_deployed(module.directory) && (is_named || is_live);
            }
            !callers.contains_key(&module.directory) && !is_only_linked(module) && !is_only_tested(module)
                || module.has_backend
                || inputs.scope == Scope::Everything && may_be_live(module)
                || !auto_loaded(workspace, module.directory).is_empty()
                || module.settings.environments_of(module.directory).next().is_some()
        };
        let roots: Vec<&Arc<Module>> = modules[..discovered].iter().filter(is_root).collect();
        let unclaimed = || of_kind(FileKind::Values).filter(|file| !units.loads(workspace, file));
        let mut values = fit::assign(workspace, &modules, &roots, unclaimed());
        for (root, pairing) in outside::pairings(workspace, directories, &roots, inputs) {
            values.entry(root).or_default().push(pairing);
        }
        let assembled: Vec<Arc<Module>> = units.deployed.keys().map(|folder| workspace.module(*folder)).collect();
        let roots: Vec<&Arc<Module>> = roots.into_iter().chain(&assembled).collect();
        let state_root = inputs.state.as_ref().and_then(|state| state.root_among(workspace, &roots));
        let scenarios_with = |root: &Arc<Module>, inputs: &Inputs| {
            let mut plain = Scenario::plain(workspace, root.directory, inputs, units.drive(root));
            plain.kind = purpose_of(root, workspace);
            let is_named = roots.len() == 1 || directories.iter().any(|directory| **directory == *root.path);
            let applies = |input: &&Input| match input {
                Input::File(file) => is_named || fit::fit(workspace, root, *file) != Fit::No,
                Input::Text { name, .. } => root.variables.contains_key(name),
                _ => true,
            };
            let explicit: Vec<Input> = inputs.explicit.iter().filter(applies).cloned().collect();
            let own = values.get(&root.directory).map_or(&[][..], Vec::as_slice);
            let mut all = environments::deployments(workspace, root, &plain, own);
            if let Some(state) = inputs.state.as_ref().filter(|_| state_root == Some(root.directory)) {
                state.give(&mut all, &mut plain, inputs.scope);
            }
            all.extend(tests.get(&root.directory).into_iter().flatten().cloned());
            environments::chosen(all, plain, &explicit, inputs.environment.as_ref())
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
        let mut scenarios: Vec<Arc<Scenario>> = roots.par_iter().flat_map_iter(scenarios_of).map(Arc::new).collect();
        for module in modules[..discovered].iter().filter(|it| !is_root(it)) {
            let plain = Scenario { kind: Purpose::Test, ..Scenario::bare(module.directory) };
            let mut own = tests.get(&module.directory).cloned().unwrap_or_default();
            if let Some(files) = values.get(&module.directory) {
                own.extend(environments::deployments(workspace, module, &plain, files));
            }
            let chosen = environments::chosen(own, plain, &[], inputs.environment.as_ref());
            scenarios.extend(chosen.into_iter().map(Arc::new));
        }
        let workspaces =
            roots.iter().map(|root| (root.directory, workspaces::inferred(workspace, root).0.clone())).collect();
        let templates = of_kind(FileKind::Template).map(|file| workspace.resolve(file)).collect();
        let places =
            directories.iter().map(PathBuf::as_path).chain(of_kind(FileKind::Settings).filter_map(Path::parent));
        let mut settings: Vec<FileId> = places.filter_map(|it| workspace.settings(id_of(it)).home()).collect();
        settings.sort();
        settings.dedup();
        let values_files = unclaimed().map(|file| workspace.resolve(file)).collect();
        let (callers, unresolved_units) = (Arc::new(callers), units.unresolved.as_slice().into());
        let modules = pins::under_roots(workspace, &modules, &scenarios);
        let mut holders: FxHashMap<FileId, Vec<usize>> = FxHashMap::default();
        for (position, module) in modules.iter().enumerate() {
            module.files().for_each(|file| holders.entry(file).or_default().push(position));
        }
        let (holders, has_terragrunt) = (Arc::new(holders), of_kind(FileKind::Terragrunt).next().is_some());
        Layout {
            modules,
            scenarios,
            templates,
            settings,
            has_terragrunt,
            callers,
            holders,
            values_files,
            pairings: Arc::new(values),
            workspaces,
            unresolved_units,
            copied_by_units: Arc::new(units.copied),
            scripts: Cache::default(),
            above_modules: OnceLock::new(),
            above_remote_calls: OnceLock::new(),
        }
    }

    /// This layout in a later snapshot, unless an edit to a module has changed who calls whom or which values fit.
    pub fn renewed(&self, workspace: &Workspace) -> Option<Layout> {
        let renew = |old: &Arc<Module>| {
            Some(old.renewed(workspace)).filter(|new| Arc::ptr_eq(old, new) || has_same_place(old, new))
        };
        let has_changed =
            |(root, names): &(FileId, _)| workspaces::inferred(workspace, &workspace.module(*root)).0 != *names;
        if self.workspaces.iter().any(has_changed) {
            return None;
        }
        Some(Layout {
            workspaces: self.workspaces.clone(),
            modules: self.modules.iter().map(renew).collect::<Option<_>>()?,
            scenarios: self.scenarios.clone(),
            templates: self.templates.clone(),
            settings: self.settings.clone(),
            has_terragrunt: self.has_terragrunt,
            callers: self.callers.clone(),
            holders: self.holders.clone(),
            values_files: self.values_files.clone(),
            pairings: self.pairings.clone(),
            unresolved_units: self.unresolved_units.clone(),
            copied_by_units: self.copied_by_units.clone(),
            scripts: Cache::default(),
            above_modules: OnceLock::new(),
            above_remote_calls: OnceLock::new(),
        })
    }

    /// The Terragrunt units. One that runs a download has a scenario, and is not among the modules.
    pub fn units<'a>(&'a self, workspace: &'a Workspace) -> impl Iterator<Item = Arc<Unit>> + 'a {
        let own = self.modules.iter().filter_map(|it| it.unit.clone());
        let deployed = self.scenarios.iter().filter(|it| it.is_unit()).filter_map(|it| workspace.unit(it.root));
        let mut seen = FxHashSet::default();
        own.chain(deployed).filter(move |it| seen.insert(it.folder))
    }

    /// The modules that hold this configuration file. A file that is linked to has several.
    pub fn modules_with(&self, file: FileId) -> impl Iterator<Item = &Arc<Module>> {
        self.holders.get(&file).into_iter().flatten().map(|position| &self.modules[*position])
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

    /// Whether a run that enters this module may come to others than local calls lead to.
    pub fn may_lead_elsewhere(&self, module: FileId) -> bool {
        let has_remote_call = |it: &&Arc<Module>| it.calls.values().any(|call| call.directory.is_none());
        let above = || self.with_callers(self.modules.iter().filter(has_remote_call).map(|it| it.directory));
        self.above_remote_calls.get_or_init(above).contains(&module) || self.callers(module).is_empty()
    }

    /// Whether a Terragrunt unit that is not followed may run the module.
    pub fn may_be_run_by_unit(&self, module: FileId) -> bool {
        !self.unresolved_units.is_empty() || self.scenarios.iter().any(|it| it.root == module && it.driven)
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
        let driven = entries.iter().any(|entry| entry.name == crate::terragrunt::JSON_UNIT_FILE);
        let mut scenario = Scenario::plain(workspace, root.directory, inputs, driven);
        scenario.kind = purpose_of(&root, workspace);
        if let Some(name) = &inputs.environment {
            let all = Inputs { environment: None, explicit: Vec::new(), state: None, ..inputs.clone() };
            let layout = Layout::of(workspace, &[workspace.root().to_path_buf()], &all);
            let own = || layout.scenarios.iter().filter(|it| it.root == root.directory && !it.name.is_empty());
            let Some(named) = own().find(|it| it.name == *name) else {
                return Err(own().map(|it| it.name.clone()).collect());
            };
            scenario = named.given_outright();
        }
        scenario.give(&inputs.explicit);
        scenario.state = inputs.state.as_ref().map(|it| it.file).or(scenario.state);
        Ok(scenario)
    }
}

fn purpose_of(root: &Module, workspace: &Workspace) -> Purpose {
    let is_example = !root.has_backend && is_example(&root.path, workspace.root(), false);
    if is_example { Purpose::Example } else { Purpose::Deployment }
}

/// A folder such as `envs/test` holds a deployment, so only `loosely` does a name in the singular count.
fn is_example(folder: &Path, top: &Path, loosely: bool) -> bool {
    let mut names = folder.strip_prefix(top).unwrap_or(folder).iter().filter_map(|it| it.to_str());
    names.any(|name| {
        matches!(name, "example" | "examples" | "tests" | "fixtures" | "samples")
            || loosely && matches!(name, "test" | "testing" | "fixture" | "sample")
    })
}

/// Whether Terraform has left its files in the module's folder.
fn has_been_run(workspace: &Workspace, module: &Module) -> bool {
    let entries = workspace.list(module.directory).unwrap_or_default();
    entries.iter().any(|it| it.name.contains(".tfstate") || it.name.starts_with(".terraform.lock"))
}

fn has_same_place(old: &Module, new: &Module) -> bool {
    let same_variable = |(old, new): (&Variable, &Variable)| {
        old.name == new.name
            && old.declared().ty == new.declared().ty
            && old.declared().default.is_some() == new.declared().default.is_some()
    };
    old.unit.as_ref().map(Arc::as_ptr) == new.unit.as_ref().map(Arc::as_ptr)
        && old.files().eq(new.files())
        && old.has_backend == new.has_backend
        && old.constrained(Pins::default()) == new.constrained(Pins::default())
        && old.only_declares() == new.only_declares()
        && Backend::of(old) == Backend::of(new)
        && old.calls.values().map(|call| call.directory).eq(new.calls.values().map(|call| call.directory))
        && old.variables.len() == new.variables.len()
        && old.variables.values().zip(new.variables.values()).all(same_variable)
}
