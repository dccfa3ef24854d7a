//! Which modules Terragrunt runs. Their inputs come from files that tfeach does not evaluate.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use rustc_hash::FxHashSet;
use tfeach_syntax::{Expr, ExprKind, Part};

use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Drivers {
    /// Whole paths, and the ends of paths whose start is computed or remote.
    endings: FxHashSet<PathBuf>,
}

impl Drivers {
    pub(super) fn read<'a>(workspace: &Workspace, files: impl Iterator<Item = &'a Path>) -> Drivers {
        let mut endings = FxHashSet::default();
        for file in files {
            let (Some(directory), Ok(source)) = (file.parent(), workspace.source(workspace.resolve(file))) else {
                continue;
            };
            endings.insert(directory.to_path_buf());
            let sources = source.body().tree.blocks_of("terraform").filter_map(|block| block.body.value("source"));
            endings.extend(sources.filter_map(|source| ending(source, directory)));
        }
        Drivers { endings }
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
    let below = text.split('?').next()?.rsplit("//").next()?;
    let ending: PathBuf = below.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    Some(ending).filter(|ending| !ending.as_os_str().is_empty())
}
