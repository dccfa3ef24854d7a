//! The one way in for what is on disk.

use std::path::{Path, PathBuf};

use tfeach_syntax::Str;

use crate::Scope;

/// Files larger than this are not read.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Unless `TF_DATA_DIR` names another.
pub const DATA_DIRECTORY: &str = ".terraform";

/// Paths are absolute. Those given to `read`, `list` and `discover` have their links resolved.
pub trait Host: Send + Sync {
    /// The path with its links resolved, if something is there.
    fn resolve(&self, path: &Path) -> Option<PathBuf>;

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// As `read`, for a file that may be larger than [`MAX_FILE_BYTES`].
    fn read_up_to(&self, path: &Path, _most_bytes: u64) -> Result<Vec<u8>, ReadError> {
        self.read(path)
    }

    /// Everything in a directory, ignored by version control or not.
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError>;

    /// The files at or below a directory that have a [`crate::FileKind`].
    fn discover(&self, directory: &Path, scope: Scope) -> Vec<PathBuf>;

    /// The folder that `tfeach fetch` fills.
    fn cache(&self) -> Option<&Path> {
        None
    }

    /// Where Terraform installs things for a root, starting at that root.
    fn data_directory(&self) -> &Path {
        Path::new(DATA_DIRECTORY)
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Str,
    /// With links resolved.
    pub path: PathBuf,
    pub is_directory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    Directory,
    /// Outside the workspace, not a regular file, or not readable.
    Refused,
    TooLarge,
    NotUtf8,
    /// git-crypt has locked it. Whoever runs Terraform has the key.
    Encrypted,
    /// tfeach panicked while it loaded the file's module.
    Internal,
}

impl ReadError {
    /// As a clause about the file.
    pub fn reason(self) -> String {
        match self {
            ReadError::Missing => "it does not exist".into(),
            ReadError::Directory => "it is a directory".into(),
            ReadError::Refused => "it is not a regular file that you may read".into(),
            ReadError::TooLarge => format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20),
            ReadError::Internal => "tfeach had an internal error".into(),
            ReadError::NotUtf8 => "it is not UTF-8 text".into(),
            ReadError::Encrypted => "it is encrypted".into(),
        }
    }
}

/// A disk with nothing on it, for constants and for workspaces made of unsaved text alone.
pub struct EmptyHost;

impl Host for EmptyHost {
    fn resolve(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn read(&self, _: &Path) -> Result<Vec<u8>, ReadError> {
        Err(ReadError::Missing)
    }

    fn list(&self, _: &Path) -> Result<Vec<Entry>, ReadError> {
        Err(ReadError::Missing)
    }

    fn discover(&self, _: &Path, _: Scope) -> Vec<PathBuf> {
        Vec::new()
    }
}
