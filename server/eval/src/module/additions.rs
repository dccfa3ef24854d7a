//! Signs that Terraform finds more on disk than the checkout has: what is generated, copied in or git-ignored.

use std::path::Path;

use path_clean::PathClean;
use tfeach_syntax::FileId;

use super::overrides::is_override;
use crate::paths::{FileKind, id_of, name_of, path_of};
use crate::{Gitignore, Workspace};

/// What a script or a generator's settings have on a line that writes a file.
const WRITES: [&str; 8] = ["cp ", "ln ", "mv ", "tee ", ">", "copy", "generate", "dest"];

/// How much a sign must say, to count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    /// Even a pattern such as `*secret*`.
    Any,
    /// It names a file, though perhaps for every folder, as `provider.tf` does in a `.gitignore` at the top.
    OfName,
    /// It names a file of this folder.
    OfPath,
}

impl Workspace {
    /// Whether a configuration file may be added to the folder before Terraform runs.
    pub fn may_gain_configuration(&self, folder: FileId) -> bool {
        self.absent_configuration(folder, Sign::Any).is_some()
    }

    /// The name or pattern of the first such file.
    pub fn absent_configuration(&self, folder: FileId, sign: Sign) -> Option<String> {
        self.absent_files.get_or(&(folder, sign), || self.find_absent_configuration(folder, sign))
    }

    fn find_absent_configuration(&self, folder: FileId, sign: Sign) -> Option<String> {
        let counts = |name: &str| sign == Sign::Any || !name.contains('*');
        let (path, entries) = (path_of(folder), self.list(folder).unwrap_or_default());
        // An override file cannot declare anything, and a file for the backend has no need to.
        let is_absent = |name: &str| {
            let name = name.rsplit('/').next().unwrap_or(name);
            let sample = name.trim_end_matches('*').replace('*', "x");
            FileKind::of_name(&sample) == Some(FileKind::Config)
                && counts(name)
                && !is_override(&sample)
                && !name.starts_with("backend")
                && entries.iter().all(|entry| entry.name != name)
        };
        // `secrets.tf.gpg`, `providers.tf.j2`
        for entry in entries.iter().filter(|it| FileKind::of_name(&it.name).is_none()) {
            if let Some((stem, _)) = entry.name.rsplit_once('.')
                && is_absent(stem)
            {
                return Some(stem.into());
            }
        }
        let is_ignored = |pattern: &str, below: &Path| {
            let folders = pattern.rsplit_once('/').map(|(folders, _)| folders);
            // `*.generated.*` is meant to cover configuration, and `*.tfstate.*` is not.
            let covers_any_kind = pattern.ends_with('*') && ["gen", "secret"].iter().any(|it| pattern.contains(it));
            let is_of_folder = folders.is_some_and(|it| !it.contains('*')) || below.as_os_str().is_empty();
            (is_absent(pattern) || covers_any_kind && counts(pattern))
                && (sign < Sign::OfPath || is_of_folder)
                && folders.is_none_or(|it| matches(&format!("{it}/x"), &below.join("x")))
        };
        let leads_here = |word: &str, home: &Path| {
            let starts = if word.contains('/') { &[home, self.root()][..] } else { &[home] };
            starts.iter().any(|start| start.join(word).clean().parent() == Some(&*path))
        };
        let written = |line: &str, home: &Path| {
            let lower = line.to_lowercase();
            if !WRITES.iter().any(|it| lower.contains(it)) {
                return None;
            }
            let mut words = line.split(|it: char| it.is_whitespace() || "\"'>;()=,".contains(it));
            words.find(|it| is_absent(it) && (sign < Sign::OfPath || leads_here(it, home))).map(String::from)
        };
        self.ignore_pattern(&path, &is_ignored).or_else(|| self.find_in_scripts(&path, &[".tf", ".tofu"], written))
    }

    /// Whether a file or folder that is missing may be there when Terraform runs in `reader`.
    pub fn may_be_made(&self, missing: &Path, reader: &Path) -> bool {
        let is_ignored = |pattern: &str, below: &Path| below.ancestors().any(|part| matches(pattern, part));
        let is_there = |path: &&Path| self.list(id_of(path)).is_ok_and(|entries| !entries.is_empty());
        // A submodule that is not checked out is named in `.gitmodules`, and a download in a script.
        let first_missing = missing.ancestors().take_while(|it| !is_there(it)).last().unwrap_or(missing);
        let name = name_of(first_missing);
        let mention = |line: &str, _: &Path| {
            let mut words = line.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it));
            words.find(|it| *it == name).map(drop)
        };
        !missing.starts_with(self.root())
            || missing.iter().any(|part| part == ".terraform")
            || self.ignore_pattern(missing, &is_ignored).is_some()
            || self.find_in_scripts(reader, &[name], mention).is_some()
    }

    /// `test` is given each pattern that applies at the path, and the way from its `.gitignore` to the path.
    fn ignore_pattern(&self, path: &Path, test: &dyn Fn(&str, &Path) -> bool) -> Option<String> {
        let files = self.folders_above(path).flat_map(|it| self.files_in(it, |name| name == ".gitignore"));
        files.filter_map(|it| self.source(it).ok()).find_map(|source| {
            let below = source.path.parent().and_then(|home| path.strip_prefix(home).ok()).unwrap_or(path);
            let mut patterns = source.text.lines().map(|line| line.trim().trim_start_matches('\u{feff}'));
            patterns.find(|it| !it.is_empty() && !it.starts_with(['#', '!']) && test(it, below)).map(String::from)
        })
    }

    /// Searches the scripts of the folder and of those above it. `find` is given each line that has one of the words,
    /// and the folder that its script belongs to.
    fn find_in_scripts<T>(&self, folder: &Path, words: &[&str], find: impl Fn(&str, &Path) -> Option<T>) -> Option<T> {
        let has_word = |text: &str| words.iter().any(|word| text.contains(word));
        self.folders_above(folder).find_map(|home| {
            let scripts = self.usual_scripts(home).into_iter().filter_map(|it| self.source(it).ok());
            scripts
                .filter(|it| has_word(&it.text))
                .find_map(|script| script.text.lines().filter(|line| has_word(line)).find_map(|it| find(it, home)))
        })
    }

    pub(crate) fn folders_above<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        path.ancestors().take_while(|it| it.starts_with(self.root()))
    }
}

/// The path may be a folder.
fn matches(pattern: &str, path: &Path) -> bool {
    Gitignore::parse(pattern.as_bytes(), Path::new("")).verdict(path, true) == Some(true)
}
