//! The values files that belong to roots in some directories, and lie outside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfeach_syntax::{FileId, Str};

use super::fit::{Pairing, takes_values};
use super::{Layout, is_example};
use crate::paths::{FileKind, id_of, path_of};
use crate::{Inputs, Module, Purpose, Workspace};

/// Each with its root. Only a layout of the whole workspace can tell which root such a file is for.
pub(super) fn pairings(
    workspace: &Workspace,
    directories: &[PathBuf],
    roots: &[&Arc<Module>],
    inputs: &Inputs,
) -> Vec<(FileId, Pairing)> {
    let is_outside = |path: &Path| directories.iter().all(|directory| !path.starts_with(directory));
    let takers: Vec<&Module> = roots.iter().filter(|it| !it.variables.is_empty()).map(|it| &***it).collect();
    if takers.is_empty() || !is_outside(workspace.root()) {
        return Vec::new();
    }
    let files = workspace.search(workspace.root(), inputs.scope);
    let of_kind = |kind| files.iter().filter(move |it| FileKind::of(it) == Some(kind));
    let modules: FxHashSet<&Path> = of_kind(FileKind::Config).filter_map(|it| it.parent()).collect();
    let names: FxHashSet<&Str> = takers.iter().flat_map(|it| it.variables.keys()).collect();
    let may_be_for = |file: &Path, directory: &Path| {
        let shared = directory.ancestors().find(|it| file.starts_with(it)).unwrap_or(workspace.root());
        let mut nearer = file.ancestors().take_while(|it| *it != shared).filter(|it| modules.contains(it));
        !is_example(file, shared, false) && !nearer.any(|it| takes_values(&workspace.module(id_of(it))))
    };
    let is_candidate = |file: &PathBuf| {
        is_outside(file) && directories.iter().any(|it| may_be_for(file, it)) && may_set_any(workspace, file, &names)
    };
    // Most workspaces are spared a second layout.
    if !of_kind(FileKind::Values).any(is_candidate) {
        return Vec::new();
    }
    let whole = Layout::of(workspace, &[workspace.root().to_path_buf()], inputs);
    let mut found = Vec::new();
    // A module that is called from outside the directories only looks like a root.
    let deployed: FxHashSet<FileId> =
        whole.scenarios.iter().filter(|it| it.kind != Purpose::Test).map(|it| it.root).collect();
    for root in takers.into_iter().filter(|it| deployed.contains(&it.directory)) {
        let own = whole.pairings.get(&root.directory).into_iter().flatten();
        found.extend(own.filter(|it| is_outside(&path_of(it.file))).map(|it| (root.directory, *it)));
    }
    found
}

fn may_set_any(workspace: &Workspace, file: &Path, names: &FxHashSet<&Str>) -> bool {
    let Ok(source) = workspace.source(workspace.resolve(file)) else { return true };
    source.body().tree.attributes.iter().any(|it| names.contains(&it.name.name))
}
