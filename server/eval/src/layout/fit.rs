//! Which roots a values file belongs to.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::FileId;
use tfeach_values::convert::assign as assign_value;

use crate::ReadError;
use crate::module::Module;
use crate::paths::{self, id_of};
use crate::scenario::auto_loaded;
use crate::source::Assignment;
use crate::spelling::nearest;
use crate::workspace::Workspace;

/// A values file still counts as a root's own with this many entries wrong.
const MAX_SLIPS: usize = 2;
const ENTRIES_PER_LEFTOVER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Exact,
    Near,
    No,
}

/// A values file of one root.
#[derive(Clone, Copy)]
pub(super) struct Pairing {
    pub file: FileId,
    /// Some of its variables are only for other roots.
    pub is_partial: bool,
}

/// The values files of each root, other than those it loads by itself, and those that test a module which is no root.
pub(super) fn assign<'a>(
    workspace: &Workspace,
    modules: &[Arc<Module>],
    roots: &[&Arc<Module>],
    files: impl Iterator<Item = &'a Path>,
) -> FxHashMap<FileId, Vec<Pairing>> {
    let homes: FxHashMap<&Path, &Module> = modules.iter().map(|module| (&*module.path, &**module)).collect();
    let root_directories: FxHashSet<FileId> = roots.iter().map(|root| root.directory).collect();
    let loaded: FxHashSet<FileId> = roots.iter().flat_map(|root| auto_loaded(workspace, root.directory)).collect();
    let owners = |path: &Path, file: FileId| {
        let mut above = path.ancestors().filter_map(|directory| homes.get(directory));
        let home = above.find(|it| takes_values(it));
        if let Some(home) = home.filter(|it| root_directories.contains(&it.directory)) {
            let fits = fit(workspace, home, file) != Fit::No;
            return Vec::from_iter(fits.then_some((home.directory, Pairing { file, is_partial: false })));
        }
        let has_roots = |directory: &&Path| roots.iter().any(|root| root.path.starts_with(directory));
        let near = home.map(|it| &*it.path).or_else(|| path.ancestors().find(has_roots));
        let below: Vec<&Module> =
            roots.iter().filter(|it| near.is_some_and(|near| it.path.starts_with(near))).map(|it| &***it).collect();
        let is_meant = |module: &&Module| is_named_after(path, &module.path) && fit(workspace, module, file) != Fit::No;
        let mut meant = below.iter().copied().find(is_meant);
        // As `tests/modules/network/simple.tfvars` is for `modules/network`.
        if meant.is_none() && super::is_example(path, workspace.root(), false) {
            meant = modules.iter().map(|it| &**it).find(|it| is_meant(it) && fit(workspace, it, file) == Fit::Exact);
        }
        let only = Some(&below).filter(|it| it.len() == 1).map(|it| it[0]);
        match meant.or(only.filter(|root| fit(workspace, root, file) != Fit::No)) {
            Some(meant) => vec![(meant.directory, Pairing { file, is_partial: false })],
            None => sharers(workspace, &below, path, file),
        }
    };
    let files: Vec<&Path> = files.collect();
    let owned = files.par_iter().filter_map(|path| {
        let file = workspace.resolve(path);
        let is_excluded = workspace.settings(id_of(path.parent()?)).excludes(path);
        (!is_excluded && !is_sample(path) && !loaded.contains(&file)).then(|| owners(path, file))
    });
    let mut by_root: FxHashMap<FileId, Vec<Pairing>> = FxHashMap::default();
    for (root, pairing) in owned.flatten_iter().collect::<Vec<_>>() {
        by_root.entry(root).or_default().push(pairing);
    }
    by_root
}

/// A folder with no variables, or with nothing else, takes no values itself.
pub(super) fn takes_values(module: &Module) -> bool {
    !module.variables.is_empty() && !module.only_declares()
}

/// Such a file is there to be copied, or tests a module's validation.
pub fn is_sample(path: &Path) -> bool {
    let mut words = paths::name_of(path).split(['.', '_', '-']);
    words.any(|word| matches!(word, "invalid" | "example" | "sample" | "template"))
}

/// As `envs/prod/network.tfvars` is after `stacks/network`.
pub(super) fn is_named_after(file: &Path, root: &Path) -> bool {
    let name = root.file_name();
    file.file_stem() == name || file.iter().rev().skip(1).take(2).any(|folder| Some(folder) == name)
}

/// Whether the file is for `terraform init -backend-config`, and so for no variables.
pub(super) fn is_backend_settings(workspace: &Workspace, root: &Module, file: FileId) -> bool {
    let Ok(source) = workspace.source(file) else { return false };
    let is_foreign = |entry: &Assignment| !root.variables.contains_key(&entry.name.name);
    source.assignments().iter().any(|entry| is_foreign(entry) && crate::backend::is_part_of_place(&entry.name.name))
        && paths::relative(&source.path, &root.path).contains("backend")
}

/// For a file that is not just one root's own: the root that it is named after, or else all that take values from it.
fn sharers(workspace: &Workspace, roots: &[&Module], path: &Path, file: FileId) -> Vec<(FileId, Pairing)> {
    let is_meant = |root: &Module| is_named_after(path, &root.path);
    let Ok(source) = workspace.source(file) else { return Vec::new() };
    let entries = source.assignments();
    let declares = |root: &Module, entry: &Assignment| root.variables.contains_key(&entry.name.name);
    let is_taken =
        |entry: &Assignment| roots.iter().any(|root| declares(root, entry) && entry_fit(root, entry) == Fit::Exact);
    let strays = entries.iter().filter(|entry| !is_taken(entry)).count();
    if strays > MAX_SLIPS + entries.len() / ENTRIES_PER_LEFTOVER || strays * 2 > entries.len() {
        return Vec::new();
    }
    // An entry of the wrong type is a mistake only if it suits no other root.
    let shares = |root: &&&Module| {
        let mut own = entries.iter().filter(|entry| declares(root, entry)).peekable();
        own.peek().is_some()
            && own.all(|entry| entry_fit(root, entry) == Fit::Exact || !is_taken(entry))
            && !is_backend_settings(workspace, root, file)
    };
    let mut sharers: Vec<&&Module> = roots.iter().filter(shares).collect();
    if sharers.iter().any(|root| is_meant(root)) {
        sharers.retain(|root| is_meant(root));
    }
    let is_partial = |root: &Module| !is_meant(root) && !entries.iter().all(|entry| declares(root, entry));
    sharers.into_iter().map(|root| (root.directory, Pairing { file, is_partial: is_partial(root) })).collect()
}

pub(super) fn fit(workspace: &Workspace, root: &Module, file: FileId) -> Fit {
    workspace.fits.get_or(&(root.directory, file), || {
        let source = match workspace.source(file) {
            Ok(source) => source,
            // Terraform rejects the first too, which its environment must say. The second leaves its values unseen.
            Err(ReadError::NotUtf8 | ReadError::Encrypted) => return Fit::Near,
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
        if is_backend_settings(workspace, root, file) {
            return Fit::No;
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
