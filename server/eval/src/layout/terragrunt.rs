//! Which folders are Terragrunt units, and which modules may be run by units that tfeach cannot follow.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tfeach_syntax::{ExprKind, FileId, Part};

use crate::paths::{FileKind, id_of, name_of, path_of};
use crate::terragrunt::{JSON_UNIT_FILE, STACK_FILE, Unit};
use crate::workspace::Workspace;
use crate::{Dependencies, Dependency, Entry, Module, Scope};

/// Of units and stacks together. A stack that takes the count past it makes no units, and is a loose end.
const MOST_MEMBERS: usize = 50_000;

#[derive(Default)]
pub(super) struct Units {
    /// Those that are environments, in order of path.
    pub deployed: IndexMap<FileId, Arc<Unit>>,
    read: Dependencies,
    /// The configuration files that units read as text, as in `contents = file("variables.tf")`.
    pub copied: FxHashSet<FileId>,
    /// The folders that only serve units: their sources, templates, and what is only included.
    serving: FxHashSet<FileId>,
    /// Whole paths, and the ends of paths whose start is computed or remote, that are run with unseen inputs.
    endings: FxHashSet<PathBuf>,
    /// The files that may run any module.
    pub unresolved: Vec<FileId>,
}

impl Units {
    pub(super) fn find<'a>(workspace: &Workspace, files: impl Iterator<Item = &'a Path>, scope: Scope) -> Units {
        let mut found = Units::default();
        let (mut folders, mut stacks) = (Vec::new(), Vec::new());
        for (file, folder) in files.filter_map(|file| Some((file, id_of(file.parent()?)))) {
            match name_of(file) {
                _ if scope == Scope::Shown && workspace.settings(folder).excludes(file) => {}
                STACK_FILE => stacks.push(folder),
                JSON_UNIT_FILE => {
                    found.unresolved.push(id_of(file));
                    found.endings.insert(path_of(folder).to_path_buf());
                }
                _ => folders.push(folder),
            }
        }
        let templates = found.expand(workspace, stacks, &mut folders);
        folders.sort_by_cached_key(|folder| path_of(*folder));
        folders.dedup();
        let units: Vec<Arc<Unit>> = folders.par_iter().filter_map(|folder| workspace.unit(*folder)).collect();
        let readers = units.iter().flat_map(|unit| unit.includes.iter().map(|file| (*file, path_of(unit.folder))));
        let parents: FxHashSet<FileId> = readers
            .filter(|(file, below)| path_of(*file).parent().is_some_and(|it| below.starts_with(it)))
            .map(|it| it.0)
            .collect();
        let included: FxHashSet<FileId> = units.iter().flat_map(|unit| unit.includes.iter().copied()).collect();
        let read = units.iter().flat_map(|unit| &unit.dependencies).filter_map(|it| it.file());
        found.copied = read.filter(|file| FileKind::of(&path_of(*file)) == Some(FileKind::Config)).collect();
        for unit in units {
            let is_own = |it: &Entry| is_config(it) && !found.copied.contains(&id_of(&it.path));
            let has_own_module =
                unit.source.is_none() && workspace.list(unit.home).is_ok_and(|it| it.iter().any(is_own));
            // One with no source and no files only holds settings, perhaps for units that are not looked at.
            let is_empty = unit.source.is_none() && unit.is_read && !workspace.module(unit.folder).exists();
            if is_empty || templates.contains(&unit.folder) || parents.contains(&unit.file) && !has_own_module {
                found.serving.insert(unit.folder);
            } else if unit.is_template || included.contains(&unit.file) && !has_own_module {
                // Nothing shows that it is not run, here or from another repository.
                found.serving.insert(unit.folder);
                found.note_unfollowed(workspace, &unit);
            } else {
                found.add(workspace, unit, scope);
            }
        }
        found
    }

    /// Adds the folders that the stacks generate units in. Returns their templates.
    fn expand(&mut self, workspace: &Workspace, written: Vec<FileId>, folders: &mut Vec<FileId>) -> FxHashSet<FileId> {
        let (mut templates, mut partial) = (FxHashSet::default(), Vec::new());
        let mut made: Vec<(FileId, Vec<FileId>)> = Vec::new();
        let mut count = 0;
        for top in written {
            let (mut waiting, mut units) = (vec![top], Vec::new());
            while let Some(folder) = waiting.pop() {
                let Some(stack) = workspace.stack(folder) else { continue };
                templates.extend(stack.members.values().filter_map(|member| member.template));
                count += stack.members.len();
                if count > MOST_MEMBERS {
                    partial.push((top, workspace.stack(top).unwrap_or(stack).file));
                    units.clear();
                    break;
                }
                if !stack.is_whole {
                    partial.push((top, stack.file));
                }
                for (folder, member) in &stack.members {
                    if workspace.is_followed_stack(*folder, member) { &mut waiting } else { &mut units }.push(*folder);
                }
            }
            made.push((top, units));
        }
        folders.extend(made.into_iter().filter(|(top, _)| !templates.contains(top)).flat_map(|it| it.1));
        self.unresolved.extend(partial.into_iter().filter(|(top, _)| !templates.contains(top)).map(|it| it.1));
        templates
    }

    fn add(&mut self, workspace: &Workspace, unit: Arc<Unit>, scope: Scope) {
        // A remote source may be this very repository.
        if !unit.has_module() || unit.is_downloaded || unit.is_source_assumed && scope == Scope::Everything {
            self.note_unfollowed(workspace, &unit);
        }
        self.serving.extend(unit.folders().chain([unit.folder]));
        self.read.extend(&unit.dependencies);
        self.read.extend(crate::scenario::auto_loaded(workspace, unit.folder).into_iter().map(Dependency::File));
        // What it deployed before it was excluded is still live.
        if !unit.is_excluded || scope == Scope::Everything {
            self.deployed.insert(unit.folder, unit);
        }
    }

    fn note_unfollowed(&mut self, workspace: &Workspace, unit: &Unit) {
        let has_own_module = unit.source.is_none() && workspace.module(unit.folder).exists();
        let ending = match &unit.source {
            None if has_own_module || unit.is_read => Some(path_of(unit.home).to_path_buf()),
            None => None,
            Some(source) => match source.as_str().filter(|_| !unit.is_source_assumed) {
                Some(text) => subdirectory(text),
                None => written_ending(workspace, source.origin()),
            },
        };
        match ending {
            Some(ending) => drop(self.endings.insert(ending)),
            None => self.unresolved.push(unit.file),
        }
    }

    /// The folders of all modules to load. A source comes before the units that share its files.
    pub(super) fn with_homes(&self, homes: Vec<&Path>) -> Vec<FileId> {
        let sources = self.deployed.values().filter(|unit| !unit.is_downloaded).flat_map(|unit| unit.folders());
        let plain = homes.into_iter().map(id_of).chain(sources).filter(|it| !self.is_deployed(*it));
        // What is downloaded is checked only as far as a unit runs it.
        plain.chain(self.deployed.values().filter(|unit| !unit.is_downloaded).map(|unit| unit.folder)).collect()
    }

    pub(super) fn is_deployed(&self, folder: FileId) -> bool {
        self.deployed.contains_key(&folder)
    }

    /// Whether some unit loads or reads this values file.
    pub(super) fn loads(&self, workspace: &Workspace, file: &Path) -> bool {
        self.read.contains(&Dependency::File(workspace.resolve(file)))
    }

    /// Whether the folder is run only through units, if at all.
    pub(super) fn serves(&self, folder: FileId) -> bool {
        self.serving.contains(&folder)
    }

    /// Whether a unit may run the module with inputs that tfeach does not see.
    pub(super) fn drive(&self, module: &Module) -> bool {
        if self.endings.is_empty() || self.is_deployed(module.directory) {
            return false;
        }
        let parts: Vec<_> = module.path.components().collect();
        (0..parts.len()).any(|from| self.endings.contains(&PathBuf::from_iter(&parts[from..])))
    }
}

fn is_config(entry: &Entry) -> bool {
    FileKind::of_name(&entry.name) == Some(FileKind::Config)
}

/// The end of a source such as `"${local.unseen}//network"`.
fn written_ending(workspace: &Workspace, span: tfeach_syntax::Span) -> Option<PathBuf> {
    let source = workspace.source(span.file).ok()?;
    let ExprKind::Template(template) = &source.expression_at(span)?.kind else { return None };
    let mut ending = None;
    for part in &template.parts {
        match part {
            Part::Literal { text, .. } if text.contains('?') => {
                return text.split('?').next().and_then(subdirectory).or(ending);
            }
            Part::Literal { text, .. } if text.contains('/') => ending = subdirectory(text),
            _ => ending = None,
        }
    }
    ending
}

/// What follows the last `//` of a source, without its query.
pub(super) fn subdirectory(text: &str) -> Option<PathBuf> {
    let below = text.split('?').next()?.rsplit("//").next()?;
    let ending: PathBuf = below.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    Some(ending).filter(|ending| !ending.as_os_str().is_empty())
}
