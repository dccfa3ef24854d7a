//! The disk with its edited files put back as a commit has them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use tfeach_eval::paths::{FileKind, name_of};
use tfeach_eval::{Entry, Host, ReadError, Scope};

use super::{Repository, with_crlf};

/// On the way to one file, as in Linux. Links may lead to each other in a circle.
const MOST_LINKS: usize = 40;

/// What the commit has at a path where the disk has something else.
pub(super) enum Earlier {
    Absent,
    /// With whether the file on disk has CRLF line ends.
    File {
        blob: ObjectId,
        has_crlf: bool,
    },
    Link(PathBuf),
}

pub(super) struct Overlay {
    pub disk: Arc<dyn Host>,
    pub repository: Repository,
    pub files: BTreeMap<PathBuf, Earlier>,
}

impl Overlay {
    /// The paths at or below a directory that the commit has, and the disk may not.
    fn restored<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let below =
            self.files.range(directory.to_path_buf()..).take_while(move |(path, _)| path.starts_with(directory));
        below.filter(|(_, it)| !matches!(it, Earlier::Absent)).map(|(path, _)| path)
    }

    fn is_added(&self, path: &Path) -> bool {
        matches!(self.files.get(path), Some(Earlier::Absent))
    }

    /// The disk cannot follow a link to a file that is gone, so links are followed here.
    fn follow(&self, path: &Path, links: &mut usize) -> Option<PathBuf> {
        let Some((parent, name)) = path.parent().zip(path.file_name()).filter(|_| path != self.repository.root) else {
            return self.disk.resolve(path);
        };
        if !path.starts_with(&self.repository.root) {
            return self.disk.resolve(path);
        }
        let parent = self.follow(parent, links)?;
        let path = parent.join(name);
        let target = match self.files.get(&path) {
            Some(Earlier::Link(target)) => Some(target.clone()),
            _ if self.restored(&path).next().is_some() => return Some(path),
            Some(_) => return None,
            None => std::fs::read_link(&path).ok(),
        };
        let Some(target) = target else { return path.exists().then_some(path) };
        *links = links.checked_sub(1)?;
        self.follow(&path_clean::clean(parent.join(target)), links)
    }
}

impl Host for Overlay {
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut links = MOST_LINKS;
        self.follow(path, &mut links)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.read_up_to(path, tfeach_eval::MAX_FILE_BYTES)
    }

    fn read_up_to(&self, path: &Path, most_bytes: u64) -> Result<Vec<u8>, ReadError> {
        match self.files.get(path) {
            Some(Earlier::File { blob, has_crlf }) => {
                let bytes = self.repository.blob(*blob).ok_or(ReadError::Refused)?;
                Ok(if *has_crlf { with_crlf(bytes) } else { bytes })
            }
            Some(_) => Err(ReadError::Missing),
            None => self.disk.read_up_to(path, most_bytes),
        }
    }

    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let restored: BTreeSet<PathBuf> = self
            .restored(directory)
            .filter_map(|it| Some(directory.join(it.strip_prefix(directory).ok()?.iter().next()?)))
            .collect();
        let on_disk = self.disk.list(directory);
        let mut entries = if restored.is_empty() { on_disk? } else { on_disk.unwrap_or_default() };
        let is_edited = |path: PathBuf| self.is_added(&path) || restored.contains(&path);
        // A link may lead to what is gone.
        let (links, plain): (Vec<Entry>, Vec<Entry>) = entries
            .drain(..)
            .filter(|it| !is_edited(directory.join(it.name.as_str())))
            .partition(|it| !it.is_directory && directory.join(it.name.as_str()).is_symlink());
        let entry = |path: PathBuf| {
            let target = self.resolve(&path).unwrap_or_else(|| path.clone());
            let is_directory =
                !self.files.contains_key(&target) && (target.is_dir() || self.restored(&target).next().is_some());
            Entry { name: name_of(&path).into(), path: target, is_directory }
        };
        let links = links.into_iter().map(|it| directory.join(it.name.as_str()));
        Ok(plain.into_iter().chain(links.chain(restored).map(entry)).collect())
    }

    fn discover(&self, directory: &Path, scope: Scope) -> Vec<PathBuf> {
        let is_hidden = |path: &Path| {
            path.strip_prefix(directory)
                .is_ok_and(|it| it.iter().rev().skip(1).any(|name| name.as_encoded_bytes().starts_with(b".")))
        };
        let restored = self
            .restored(directory)
            .filter(|it| FileKind::of(it).is_some() && (scope == Scope::Everything || !is_hidden(it)));
        self.disk
            .discover(directory, scope)
            .into_iter()
            .filter(|it| !self.is_added(it))
            .chain(restored.cloned())
            .collect()
    }

    fn cache(&self) -> Option<&Path> {
        self.disk.cache()
    }

    fn data_directory(&self) -> &Path {
        self.disk.data_directory()
    }
}
