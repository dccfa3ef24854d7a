//! The patterns of one `.gitignore`. They are compiled only once a path may match, which in most repositories is never.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tfeach_eval::Host;
use tfeach_eval::paths::may_match;

use super::Disk;
use crate::place::BYTE_ORDER_MARK;

pub(super) struct Ignores {
    directory: PathBuf,
    patterns: Vec<String>,
    compiled: OnceLock<Gitignore>,
}

impl Ignores {
    /// The patterns in the file, which apply at and below the directory.
    pub fn read(disk: &Disk, file: &Path, directory: &Path) -> Option<Ignores> {
        let bytes = disk.read(file).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches(BYTE_ORDER_MARK).lines();
        let patterns = lines.filter(|it| !it.trim().is_empty() && !it.starts_with('#')).map(String::from).collect();
        Some(Ignores { directory: directory.into(), patterns, compiled: OnceLock::new() })
    }

    /// Those of the user's `core.excludesFile`.
    pub fn global(root: &Path) -> Ignores {
        let compiled = GitignoreBuilder::new(root).build_global().0;
        Ignores { directory: root.into(), patterns: Vec::new(), compiled: compiled.into() }
    }

    /// Whether the last pattern that matches ignores the path. Nothing if none matches.
    pub fn verdict(&self, path: &Path, is_directory: bool) -> Option<bool> {
        let matched = self.compiled_for(path)?.matched(path, is_directory);
        (!matched.is_none()).then(|| matched.is_ignore())
    }

    /// Whether the folder, or one that it lies in, is ignored.
    pub fn cover(&self, folder: &Path) -> bool {
        self.compiled_for(folder).is_some_and(|it| it.matched_path_or_any_parents(folder, true).is_ignore())
    }

    fn compiled_for(&self, path: &Path) -> Option<&Gitignore> {
        if let Some(compiled) = self.compiled.get() {
            return Some(compiled);
        }
        let below = path.strip_prefix(&self.directory).unwrap_or(path).to_string_lossy();
        let is_needed = self.patterns.iter().any(|pattern| may_match(pattern.trim_end(), &below));
        is_needed.then(|| self.compiled.get_or_init(|| self.compile()))
    }

    fn compile(&self) -> Gitignore {
        let mut builder = GitignoreBuilder::new(&self.directory);
        for pattern in &self.patterns {
            // Git passes over a pattern that is not valid.
            let _ = builder.add_line(None, pattern);
        }
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    }
}
