//! The real disk, as far as a workspace may see it: regular files inside its root, files that the user named, and
//! downloaded modules.

mod discover;
pub mod downloads;
pub mod rewrite;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use tfeach_eval::Scope;

use tfeach_eval::paths::resolve_missing;
use tfeach_eval::{DATA_DIRECTORY, Entry, Host, MAX_FILE_BYTES, ReadError};

pub use discover::{CACHE_MARKER, unignored};
use downloads::Downloads;

/// Something that is about to be read.
pub enum Visit {
    File(PathBuf),
    Directory(PathBuf),
}

pub struct Disk {
    root: PathBuf,
    named: Vec<PathBuf>,
    downloads: Downloads,
    observer: Option<Box<dyn Fn(Visit) + Send + Sync>>,
}

impl Disk {
    /// `named` are the files that may be read wherever they are. All paths have their links resolved.
    pub fn new(root: &Path, named: Vec<PathBuf>) -> Disk {
        Disk { root: root.into(), named, downloads: Downloads::default(), observer: None }
    }

    /// Also reads the user's cache, and heeds `TF_DATA_DIR`.
    pub fn with_downloads(self) -> Disk {
        Disk { downloads: Downloads::of_user(&self.root), ..self }
    }

    pub fn observed_by(self, observer: impl Fn(Visit) + Send + Sync + 'static) -> Disk {
        Disk { observer: Some(Box::new(observer)), ..self }
    }

    /// What lies outside is refused before it is looked at, so that not even its absence is known.
    fn admit(&self, path: &Path, visit: fn(PathBuf) -> Visit) -> Result<fs::Metadata, ReadError> {
        let is_inside = (path.starts_with(&self.root) || self.downloads.hold(path))
            && path.components().all(|part| part != Component::ParentDir);
        if !is_inside && !self.named.iter().any(|named| named == path) {
            return Err(ReadError::Refused);
        }
        if let Some(observer) = &self.observer {
            observer(visit(path.into()));
        }
        fs::symlink_metadata(path).map_err(read_error)
    }

    fn read_directory(&self, directory: &Path) -> Result<Vec<(PathBuf, fs::FileType)>, ReadError> {
        let metadata = self.admit(directory, Visit::Directory)?;
        if metadata.is_symlink() {
            return self.read_directory(&resolve(directory).map_err(read_error)?);
        }
        if !metadata.is_dir() {
            return Err(ReadError::Missing);
        }
        entries_of(directory)
    }
}

fn entries_of(directory: &Path) -> Result<Vec<(PathBuf, fs::FileType)>, ReadError> {
    let entries = fs::read_dir(directory).map_err(read_error)?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).collect())
}

impl Host for Disk {
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        resolve(path).ok()
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.read_up_to(path, MAX_FILE_BYTES)
    }

    fn read_up_to(&self, path: &Path, most_bytes: u64) -> Result<Vec<u8>, ReadError> {
        match self.admit(path, Visit::File)? {
            link if link.is_symlink() => self.read_up_to(&resolve(path).map_err(read_error)?, most_bytes),
            directory if directory.is_dir() => Err(ReadError::Directory),
            // Opening a named pipe would wait for a writer.
            special if !special.is_file() => Err(ReadError::Refused),
            file if file.len() > most_bytes => Err(ReadError::TooLarge),
            file => {
                let mut bytes = Vec::with_capacity(file.len() as usize + 1);
                File::open(path).and_then(|it| it.take(most_bytes).read_to_end(&mut bytes)).map_err(read_error)?;
                Ok(bytes)
            }
        }
    }

    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let entry = |(path, kind): (PathBuf, fs::FileType)| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().as_ref().into();
            match kind.is_symlink().then(|| resolve(&path)) {
                Some(Ok(target)) => Entry { name, is_directory: target.is_dir(), path: target },
                _ => Entry { name, is_directory: kind.is_dir(), path },
            }
        };
        Ok(self.read_directory(directory)?.into_iter().map(entry).collect())
    }

    fn discover(&self, directory: &Path, scope: Scope) -> Vec<PathBuf> {
        discover::files(self, directory, scope)
    }

    fn cache(&self) -> Option<&Path> {
        self.downloads.cache.as_deref()
    }

    fn data_directory(&self) -> &Path {
        self.downloads.data_directory.as_deref().unwrap_or(Path::new(DATA_DIRECTORY))
    }
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::Missing,
        _ => ReadError::Refused,
    }
}

/// The absolute path with its links resolved.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = fs::canonicalize(path)?;
    Ok(resolved.to_str().and_then(without_verbatim_prefix).map(PathBuf::from).unwrap_or(resolved))
}

/// Windows resolves a path to `\\?\C:\…` or `\\?\UNC\server\…`, which neither Terraform nor an editor spells so. Long
/// paths lose the prefix too, or they would not be below their root. The standard library puts it back to open them.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.into()),
    }
}

/// Resolves as much of an absolute path as exists, for a file that is not saved yet or has been removed.
pub fn resolve_existing(path: &Path) -> PathBuf {
    resolve(path).unwrap_or_else(|_| resolve_missing(path, |above| resolve(above).ok()))
}

/// The enclosing git repository, else the folder that the user works in if it holds the directory, else the directory.
pub fn workspace_root(directory: &Path, folder: Option<&Path>) -> PathBuf {
    let repository = repository_of(directory);
    // Programs that are started from a desktop or in a container often work in `/`.
    let folder = folder.filter(|folder| directory.starts_with(folder) && folder.parent().is_some());
    repository.or(folder).unwrap_or(directory).into()
}

/// A submodule is part of the repository that lists it, where its callers are.
fn repository_of(directory: &Path) -> Option<&Path> {
    let own = directory.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    let lists_it = |outer: &&Path| {
        let listing = Disk::new(outer, Vec::new()).read(&outer.join(".gitmodules")).unwrap_or_default();
        let wanted = tfeach_eval::paths::relative(own, outer);
        String::from_utf8_lossy(&listing).lines().filter_map(|it| it.split_once('=')).any(|it| it.1.trim() == wanted)
    };
    let around = own.ancestors().skip(1).find(|ancestor| ancestor.join(".git").exists());
    around.filter(lists_it).and_then(repository_of).or(Some(own))
}

/// Sorts directories, and drops those that lie inside another.
pub fn outermost(mut directories: Vec<PathBuf>) -> Vec<PathBuf> {
    directories.sort();
    directories.dedup_by(|inner, outer| inner.starts_with(outer));
    directories
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_and_network_paths_are_spelt_like_any_other() {
        let long = format!(r"C:\{}main.tf", r"folder\".repeat(50));
        assert_eq!(without_verbatim_prefix(&format!(r"\\?\{long}")), Some(long));
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\wsl$\Ubuntu\infra").unwrap(), r"\\wsl$\Ubuntu\infra");
        assert_eq!(without_verbatim_prefix(r"\\?\Volume{1}\infra"), None);
    }
}
