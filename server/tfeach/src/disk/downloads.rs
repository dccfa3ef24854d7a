//! The folders outside a workspace that hold copies of modules: the user's cache, and `TF_DATA_DIR`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tfeach_eval::installed::{Manifest, store};

use super::resolve_existing;

/// `tfeach fetch` writes this file in the cache whenever it has added something.
pub const STAMP: &str = "fetched";

#[derive(Default)]
pub struct Downloads {
    /// With its links resolved.
    pub cache: Option<PathBuf>,
    /// `TF_DATA_DIR`, which starts at each root unless it is absolute.
    pub data_directory: Option<PathBuf>,
    /// Where that leads from the working directory, with links resolved.
    outside: Option<PathBuf>,
}

impl Downloads {
    /// What the environment names. `root` is the workspace's.
    pub fn of_user(root: &Path) -> Downloads {
        let data_directory = variable("TF_DATA_DIR");
        let from_here = data_directory.as_ref().and_then(|it| std::path::absolute(it).ok());
        // A repository could make a link of any folder in it, and so choose what is read.
        let place = |path: PathBuf| {
            let path = path_clean::clean(path);
            let resolved = resolve_existing(&path);
            let passes_workspace = path.ancestors().any(|above| resolve_existing(above).starts_with(root));
            (!passes_workspace || resolved.starts_with(root)).then_some(resolved)
        };
        Downloads { cache: cache().and_then(place), outside: from_here.and_then(place), data_directory }
    }

    /// Whether a path with its links resolved may be read. The data directory also holds the backend's credentials.
    pub(super) fn hold(&self, path: &Path) -> bool {
        self.cache.as_ref().is_some_and(|cache| store::folder_of(cache, path).is_some())
            || self.outside.as_ref().is_some_and(|data| path.starts_with(data.join("modules")))
    }

    /// Whether the directory is where Terraform installs modules by `TF_DATA_DIR`.
    pub(super) fn are_in(&self, directory: &Path) -> bool {
        self.data_directory.as_ref().is_some_and(|data| directory.ends_with(path_clean::clean(data.join("modules"))))
    }
}

/// Where the platform keeps a user's caches. `XDG_CACHE_HOME` counts on all of them.
pub fn cache() -> Option<PathBuf> {
    let usual = || match std::env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(variable("HOME")?.join("Library/Caches")),
        _ => Some(variable("HOME")?.join(".cache")),
    };
    let caches = variable("XDG_CACHE_HOME").filter(|it| it.is_absolute()).or_else(usual)?;
    caches.is_absolute().then(|| caches.join("tfeach"))
}

/// The files that change when copies come or go outside a workspace, each with the time of its last change.
/// They are polled, because their folders may not exist yet.
pub struct Signs(Vec<(PathBuf, Option<SystemTime>)>);

impl Signs {
    pub(crate) fn new() -> Signs {
        let manifest = variable("TF_DATA_DIR").filter(|it| it.is_absolute()).map(|it| it.join(Manifest::PATH));
        let files = cache().map(|it| it.join(STAMP)).into_iter().chain(manifest);
        Signs(files.map(|file| (file.clone(), modified(&file))).collect())
    }

    pub fn changed_folders(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (file, last) in &mut self.0 {
            let now = modified(file);
            if std::mem::replace(last, now) != now {
                changed.extend(file.parent().map(resolve_existing));
            }
        }
        changed
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from)
}
