//! Which values files belong to which root, and the scenarios that they make.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{FileId, Str};
use tfeach_values::Value;
use tfeach_values::convert::assign as assign_value;

use crate::module::Module;
use crate::paths::{self, id_of, path_of};
use crate::scenario::{Input, Scenario, auto_loaded};
use crate::source::Assignment;
use crate::spelling::nearest;
use crate::workspace::Workspace;
use crate::{ReadError, Trust};

/// A values file still counts as a root's own with this many entries wrong.
const MAX_SLIPS: usize = 2;
const ENTRIES_PER_LEFTOVER: usize = 8;

/// The names of files that others are laid over.
const UNDERLYING: [&str; 3] = ["defaults", "common", "base"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Exact,
    Near,
    No,
}

/// The values files of each root, other than those it loads by itself.
pub(super) fn assign<'a>(
    workspace: &Workspace,
    modules: &[Arc<Module>],
    roots: &[&Arc<Module>],
    files: impl Iterator<Item = &'a Path>,
) -> FxHashMap<FileId, Vec<FileId>> {
    let homes: FxHashMap<&Path, &Module> = modules.iter().map(|module| (&*module.path, &**module)).collect();
    let root_directories: FxHashSet<FileId> = roots.iter().map(|root| root.directory).collect();
    let loaded: FxHashSet<FileId> = roots.iter().flat_map(|root| auto_loaded(workspace, root.directory)).collect();
    let owners = |path: &Path, file: FileId| {
        let home = path.ancestors().find_map(|directory| homes.get(directory));
        let fits =
            |home: &&&Module| root_directories.contains(&home.directory) && fit(workspace, home, file) != Fit::No;
        match home {
            Some(home) => Some(home).filter(fits).map(|home| home.directory).into_iter().collect(),
            None => nearest_fitting(workspace, roots, path, file),
        }
    };
    let files: Vec<&Path> = files.collect();
    let owned = files.par_iter().filter_map(|path| {
        let file = workspace.resolve(path);
        let is_excluded = workspace.settings(id_of(path.parent()?)).excludes(path);
        (!is_excluded && !is_sample(path) && !loaded.contains(&file)).then(|| (owners(path, file), file))
    });
    let mut by_root: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
    for (roots, file) in owned.collect::<Vec<(Vec<FileId>, FileId)>>() {
        roots.into_iter().for_each(|root| by_root.entry(root).or_default().push(file));
    }
    by_root
}

/// Such a file is there to be copied, or tests a module's validation.
pub(super) fn is_sample(path: &Path) -> bool {
    let mut words = paths::name_of(path).split(['.', '_', '-']);
    words.any(|word| matches!(word, "invalid" | "example" | "sample" | "template"))
}

/// As `envs/prod/network.tfvars` is after `stacks/network`.
pub(super) fn is_named_after(file: &Path, root: &Path) -> bool {
    file.with_extension("").iter().rev().take(3).any(|it| Some(it) == root.file_name())
}

fn is_underlying(path: &Path) -> bool {
    paths::name_of(path).split('.').next().is_some_and(|stem| UNDERLYING.contains(&stem))
}

/// As in `cidr = "<your range>"`, in a file that is there to be copied.
fn is_blank_to_fill_in(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('<') && text.find('>') == Some(text.len() - 1))
}

/// For a file in no module's directory: the roots that it fits, among those closest to it.
fn nearest_fitting(workspace: &Workspace, roots: &[&Arc<Module>], path: &Path, file: FileId) -> Vec<FileId> {
    let near = path.ancestors().find(|directory| roots.iter().any(|root| root.path.starts_with(directory)));
    let candidates: Vec<_> = roots.iter().filter(|root| near.is_some_and(|it| root.path.starts_with(it))).collect();
    let is_meant = |root: &Module| candidates.len() == 1 || is_named_after(path, &root.path);
    if let Some(meant) = candidates.iter().find(|root| is_meant(root) && fit(workspace, root, file) != Fit::No) {
        return vec![meant.directory];
    }
    let Ok(source) = workspace.source(file) else { return Vec::new() };
    let could_fit = |root: &Module| source.assignments().iter().all(|it| root.variables.contains_key(&it.name.name));
    let fitting = candidates.iter().filter(|root| could_fit(root) && fit(workspace, root, file) == Fit::Exact);
    fitting.map(|root| root.directory).collect()
}

pub(super) fn fit(workspace: &Workspace, root: &Module, file: FileId) -> Fit {
    workspace.fits.get_or(&(root.directory, file), || {
        let source = match workspace.source(file) {
            Ok(source) => source,
            // Terraform rejects it too, which its environment must say.
            Err(ReadError::NotUtf8) => return Fit::Near,
            Err(_) => return Fit::No,
        };
        // With such markers it is a template for values files.
        let has_markers = || ["{{", "${", "{%", "<%", "#{", "$("].iter().any(|it| source.text.contains(it));
        if source.body().errors.len() >= MAX_SLIPS && has_markers() {
            return Fit::No;
        }
        if source.assignments().is_empty() && root.variables.keys().any(|name| source.text.contains(name.as_str())) {
            return if source.body().errors.is_empty() { Fit::No } else { Fit::Near };
        }
        let entries = source.assignments();
        // Terraform only warns of an undeclared name, so a long file tends to gather some.
        let undeclared = entries.iter().filter(|it| !root.variables.contains_key(&it.name.name)).count();
        let leftovers = undeclared.min(entries.len() / ENTRIES_PER_LEFTOVER);
        if undeclared == entries.len() || undeclared - leftovers > MAX_SLIPS {
            return Fit::No;
        }
        let fits: Vec<Fit> = entries.iter().map(|entry| entry_fit(root, entry)).collect();
        let [exact, foreign] = [Fit::Exact, Fit::No].map(|wanted| fits.iter().filter(|it| **it == wanted).count());
        if exact == entries.len() {
            return Fit::Exact;
        }
        // Several names that are all the root's own are evidence enough.
        let is_named_alike = undeclared == 0 && entries.len() > MAX_SLIPS && foreign <= exact;
        let is_near =
            entries.len() - exact - leftovers <= MAX_SLIPS && (foreign == 0 || foreign < exact || is_named_alike);
        if is_near { Fit::Near } else { Fit::No }
    })
}

fn entry_fit(root: &Module, entry: &Assignment) -> Fit {
    let Some(variable) = root.variables.get(&entry.name.name) else {
        return if nearest(&entry.name.name, root.variables.keys()).is_some() { Fit::Near } else { Fit::No };
    };
    let Ok(value) = &entry.value else { return Fit::Near };
    let ty = &variable.declared().ty;
    match assign_value(value, ty) {
        Ok(_) => Fit::Exact,
        Err(_) if value.kind().is_collection() && ty.kind().is_collection() => Fit::Near,
        Err(_) => Fit::No,
    }
}

pub(super) fn scenarios(
    workspace: &Workspace,
    root: &Module,
    plain: Scenario,
    own_files: &[FileId],
    explicit: &[Input],
    active: Option<&Str>,
) -> Vec<Scenario> {
    let named = root.settings.environments.iter().filter(|environment| environment.root == root.directory);
    let mut all: Vec<Scenario> = named.map(|environment| plain.in_environment(environment)).collect();
    if all.is_empty() {
        all = picked_scenarios(workspace, root, &plain, own_files);
    }
    if all.iter().any(|scenario| Some(&scenario.name) == active) {
        all.retain(|scenario| Some(&scenario.name) == active);
    } else if explicit.iter().any(|input| matches!(input, Input::File(_))) {
        all = vec![plain];
    }
    for scenario in all.iter_mut().filter(|_| !explicit.is_empty()) {
        // What the user gives outright wins over a picked file, and is not contested.
        let is_given =
            |name: &Str| explicit.iter().any(|it| matches!(it, Input::Text { name: given, .. } if given == name));
        scenario.contested = Arc::new(scenario.contested.iter().filter(|name| !is_given(name)).cloned().collect());
        scenario.give(explicit);
    }
    all
}

fn picked_scenarios(workspace: &Workspace, root: &Module, plain: &Scenario, files: &[FileId]) -> Vec<Scenario> {
    let sources: Vec<_> = files.iter().filter_map(|file| workspace.source(*file).ok()).collect();
    let names: FxHashSet<&Str> = sources.iter().flat_map(|it| it.assignments()).map(|it| &it.name.name).collect();
    let base = Scenario { contested: Arc::new(names.into_iter().cloned().collect::<BTreeSet<_>>()), ..plain.clone() };
    let mut all = vec![base.clone()];
    for (name, file) in environment_names(&root.path, files).into_iter().zip(files) {
        let mut scenario = Scenario { name, ..base.clone() };
        scenario.inputs.push((Input::File(*file), Trust::Assumed));
        let has_layers_above = is_underlying(&path_of(*file));
        for source in sources.iter().filter(|it| it.id == *file || has_layers_above) {
            let overrides =
                |entry: &&Assignment| source.id != *file || entry.value.as_ref().is_ok_and(is_blank_to_fill_in);
            scenario.overridden.extend(source.assignments().iter().filter(overrides).map(|it| it.name.name.clone()));
        }
        all.push(scenario);
    }
    all
}

/// `envs/prod.tfvars` and `envs/prod/terraform.tfvars` are both `prod`, unless two files would share the name.
fn environment_names(root: &Path, files: &[FileId]) -> Vec<Str> {
    let choices = |file: &FileId| {
        let path = paths::relative(&path_of(*file), root);
        let path = path.trim_end_matches(".json").trim_end_matches(".tfvars").trim_end_matches(".auto");
        let mut parts = path.trim_end_matches("/terraform").rsplit('/');
        let stem = parts.next().unwrap_or(path);
        [stem, parts.next().unwrap_or(stem), path.trim_start_matches("../")].map(Str::from)
    };
    let choices: Vec<[Str; 3]> = files.iter().map(choices).collect();
    let mut uses: FxHashMap<(usize, &Str), usize> = FxHashMap::default();
    choices.iter().flat_map(|it| it.iter().enumerate()).for_each(|choice| *uses.entry(choice).or_default() += 1);
    let is_unique = |rank: usize, name: &Str| uses[&(rank, name)] == 1 && (rank == 0 || !uses.contains_key(&(0, name)));
    choices.iter().map(|it| it[(0..2).find(|rank| is_unique(*rank, &it[*rank])).unwrap_or(2)].clone()).collect()
}
