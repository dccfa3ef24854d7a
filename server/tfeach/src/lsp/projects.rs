//! Which workspaces the editor's folders and files make up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfeach_check::Analysis;
use tfeach_eval::Host;
use tfeach_eval::paths::FileKind;
use tower_lsp_server::ls_types::Uri;

use crate::disk::{self, Disk};
use crate::lsp::uris::file_path;

/// One of the editor's workspace folders.
#[derive(Clone)]
pub struct Folder {
    /// As the editor spells it.
    pub given: PathBuf,
    pub resolved: PathBuf,
}

/// One workspace root and the directories that are analysed in it.
#[derive(Clone)]
pub struct Project {
    pub analysis: Arc<Analysis>,
    pub directories: Vec<PathBuf>,
    pub impact: super::impact::Tracker,
}

impl Folder {
    pub fn of(uri: &Uri) -> Option<Folder> {
        file_path(uri).map(|given| Folder { resolved: disk::resolve_existing(&given), given })
    }
}

impl Project {
    pub fn root(&self) -> &Path {
        self.analysis.workspace().root()
    }
}

/// Whether the file's own directory is in a folder. If the file is a link, where it leads is no workspace.
pub fn is_in_folder(folders: &[Folder], uri: &Uri) -> bool {
    let directory = file_path(uri).and_then(|path| Some(disk::resolve_existing(path.parent()?)));
    directory.is_some_and(|directory| folders.iter().any(|folder| directory.starts_with(&folder.resolved)))
}

/// The directories to analyse, by workspace root: the folders, and the modules of files that are open outside them.
pub fn directories_by_root<'a>(
    folders: &[Folder],
    open: impl Iterator<Item = &'a Path>,
) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let folders = disk::outermost(folders.iter().map(|folder| folder.resolved.clone()).collect());
    let is_loose = |file: &&Path| FileKind::of(file).is_some() && !folders.iter().any(|it| file.starts_with(it));
    let loose = open.filter(is_loose).filter_map(home_of);
    let mut by_root: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for (root, directory) in folders.iter().map(|it| (disk::workspace_root(it, None), it.clone())).chain(loose) {
        by_root.entry(root).or_default().push(directory);
    }
    by_root.into_iter().map(|(root, directories)| (root, disk::outermost(directories))).collect()
}

/// The root and the module of a file. A values file or a template often lies in a folder below its module.
fn home_of(file: &Path) -> Option<(PathBuf, PathBuf)> {
    let directory = file.parent()?;
    let root = disk::workspace_root(directory, disk::resolve(Path::new(".")).ok().as_deref());
    let host = Disk::new(&root, Vec::new());
    let is_module = |directory: &&Path| {
        let entries = host.list(directory).unwrap_or_default();
        entries.iter().any(|entry| FileKind::of_name(&entry.name) == Some(FileKind::Config))
    };
    let module = match FileKind::of(file) {
        Some(FileKind::Config) => directory,
        _ => directory.ancestors().find(is_module).unwrap_or(directory),
    };
    Some((root, module.into()))
}
