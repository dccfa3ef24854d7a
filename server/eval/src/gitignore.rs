//! The patterns of one `.gitignore`, matched as git matches them.

use std::path::{Path, PathBuf};

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

pub struct Gitignore {
    directory: PathBuf,
    patterns: Vec<Pattern>,
}

impl Gitignore {
    /// The patterns apply below the directory.
    pub fn parse(text: &[u8], directory: &Path) -> Gitignore {
        let patterns = gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect();
        Gitignore { directory: directory.into(), patterns }
    }

    /// Whether the last pattern that matches ignores the path. Nothing if none matches.
    pub fn verdict(&self, path: &Path, is_directory: bool) -> Option<bool> {
        let below = path.strip_prefix(&self.directory).ok().filter(|it| !it.as_os_str().is_empty())?;
        let below = below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let name_start = below.rfind('/').map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            let (below, mode) = (below.as_str().into(), Mode::NO_MATCH_SLASH_LITERAL);
            pattern.matches_repo_relative_path(below, name_start, Some(is_directory), Case::Sensitive, mode)
        };
        self.patterns.iter().rev().find(matches).map(|pattern| !pattern.is_negative())
    }

    /// Whether the folder, or one that it lies in, is ignored.
    pub fn covers(&self, folder: &Path) -> bool {
        folder.ancestors().find_map(|above| self.verdict(above, true)).unwrap_or_default()
    }
}
