//! Which modules Terragrunt runs. Their inputs come from files that tfeach does not evaluate.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use rustc_hash::FxHashSet;
use tfeach_syntax::{Expr, ExprKind, FileId, Part};

use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Drivers {
    /// Whole paths, and the ends of paths whose start is computed or remote.
    endings: FxHashSet<PathBuf>,
    /// The units that may run any module.
    pub unresolved: Vec<FileId>,
}

impl Drivers {
    pub(super) fn read<'a>(workspace: &Workspace, files: impl Iterator<Item = &'a Path>) -> Drivers {
        let mut drivers = Drivers::default();
        let files: Vec<&Path> = files.collect();
        for file in &files {
            let (Some(directory), id) = (file.parent(), workspace.resolve(file)) else { continue };
            let source = workspace.source(id).ok();
            let blocks = source.iter().flat_map(|it| it.body().tree.blocks_of("terraform"));
            let written = blocks.filter_map(|block| block.body.value("source")).next();
            let found = written.and_then(|source| ending(source, directory));
            // One that only others include runs nothing itself.
            let is_parent = || files.iter().any(|other| other != file && other.starts_with(directory));
            let runs_own_folder = || workspace.module(workspace.resolve(directory)).exists();
            if found.is_none() && (written.is_some() || !is_parent() && !runs_own_folder()) {
                drivers.unresolved.push(id);
            }
            drivers.endings.extend(found.into_iter().chain([directory.to_path_buf()]));
        }
        drivers
    }

    pub(super) fn drive(&self, module: &Path) -> bool {
        self.endings.iter().any(|ending| module.ends_with(ending))
    }
}

fn ending(source: &Expr, directory: &Path) -> Option<PathBuf> {
    let text = match &source.kind {
        ExprKind::String(text) if text.starts_with('.') => return Some(directory.join(text.as_str()).clean()),
        ExprKind::String(text) => text,
        ExprKind::Template(template) => template.parts.iter().rev().find_map(|part| match part {
            Part::Literal { text, .. } if text.contains("/") => Some(text),
            _ => None,
        })?,
        _ => return None,
    };
    subdirectory(text)
}

/// What follows the last `//` of a source, without its query.
pub(super) fn subdirectory(text: &str) -> Option<PathBuf> {
    let below = text.split('?').next()?.rsplit("//").next()?;
    let ending: PathBuf = below.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    Some(ending).filter(|ending| !ending.as_os_str().is_empty())
}
