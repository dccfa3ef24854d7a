//! Signs that Terraform finds more on disk than the checkout has: what is generated, copied in or git-ignored.

use std::path::Path;

use globset::GlobBuilder;
use tfeach_syntax::FileId;

use super::overrides::is_override;
use crate::Workspace;
use crate::paths::{FileKind, id_of, may_match, name_of, path_of};

/// What a script or a generator's settings have on a line that writes a file.
const WRITES: [&str; 8] = ["cp ", "ln ", "mv ", "tee ", ">", "copy", "generate", "dest"];

impl Workspace {
    /// Whether a configuration file may be added to the folder before Terraform runs.
    pub fn may_gain_configuration(&self, folder: FileId) -> bool {
        self.gains_configuration.get_or(&folder, || self.has_sign_of_configuration(folder, &|_| true))
    }

    /// The same, where the sign names one file. A pattern such as `*secret*` says little of any one folder.
    pub fn lacks_named_configuration(&self, folder: FileId) -> bool {
        self.has_sign_of_configuration(folder, &|name| !name.contains('*'))
    }

    /// `counts` is given the name or pattern of each file that seems to be absent.
    fn has_sign_of_configuration(&self, folder: FileId, counts: &dyn Fn(&str) -> bool) -> bool {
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
        let is_made_from = |name: &str| name.rsplit_once('.').is_some_and(|(stem, _)| is_absent(stem));
        let is_ignored = |pattern: &str, below: &Path| {
            let folders = pattern.rsplit_once('/').map(|(folders, _)| folders);
            // `*.generated.*` is meant to cover configuration, and `*.tfstate.*` is not.
            let covers_any_kind = pattern.ends_with('*') && ["gen", "secret"].iter().any(|it| pattern.contains(it));
            (is_absent(pattern) || covers_any_kind && counts(pattern))
                && folders.is_none_or(|it| matches(&format!("{it}/x"), &below.join("x")))
        };
        entries.iter().any(|it| FileKind::of_name(&it.name).is_none() && is_made_from(&it.name))
            || self.has_ignore_pattern(&path, &is_ignored)
            || self.has_line_above(&path, &[".tf", ".tofu"], &|line| {
                let line = line.to_lowercase();
                let mut words = line.split(|it: char| it.is_whitespace() || "\"'>;()=,".contains(it));
                WRITES.iter().any(|it| line.contains(it)) && words.any(is_absent)
            })
    }

    /// Whether a file or folder that is missing may be there when Terraform runs in `reader`.
    pub fn may_be_made(&self, missing: &Path, reader: &Path) -> bool {
        let is_ignored = |pattern: &str, below: &Path| below.ancestors().any(|part| matches(pattern, part));
        let is_there = |path: &&Path| self.list(id_of(path)).is_ok_and(|entries| !entries.is_empty());
        // A submodule that is not checked out is named in `.gitmodules`, and a download in a script.
        let first_missing = missing.ancestors().take_while(|it| !is_there(it)).last().unwrap_or(missing);
        !missing.starts_with(self.root())
            || missing.iter().any(|part| part == ".terraform")
            || self.has_ignore_pattern(missing, &is_ignored)
            || self.has_line_above(reader, &[name_of(first_missing)], &|line| {
                line.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it))
                    .any(|it| it == name_of(first_missing))
            })
    }

    /// `test` is given each pattern that applies at the path, and the way from its `.gitignore` to the path.
    fn has_ignore_pattern(&self, path: &Path, test: &dyn Fn(&str, &Path) -> bool) -> bool {
        let files = self.folders_above(path).flat_map(|it| self.files_in(it, |name| name == ".gitignore"));
        files.filter_map(|it| self.source(it).ok()).any(|source| {
            let below = source.path.parent().and_then(|home| path.strip_prefix(home).ok()).unwrap_or(path);
            let mut patterns = source.text.lines().map(|line| line.trim().trim_start_matches('\u{feff}'));
            patterns.any(|it| !it.is_empty() && !it.starts_with(['#', '!']) && test(it, below))
        })
    }

    /// `test` is given the scripts' lines that have one of the words.
    fn has_line_above(&self, folder: &Path, words: &[&str], test: &dyn Fn(&str) -> bool) -> bool {
        let has_word = |text: &str| words.iter().any(|word| text.contains(word));
        let scripts = self.folders_above(folder).flat_map(|above| self.usual_scripts(above));
        scripts
            .filter_map(|it| self.source(it).ok())
            .filter(|it| has_word(&it.text))
            .any(|script| script.text.lines().any(|line| has_word(line) && test(line)))
    }

    pub(crate) fn folders_above<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        path.ancestors().take_while(|it| it.starts_with(self.root()))
    }
}

/// As git reads a pattern: with no slash before its end, it matches at any depth.
fn matches(pattern: &str, path: &Path) -> bool {
    let pattern = pattern.trim_end_matches('/');
    if !may_match(pattern, &path.to_string_lossy()) {
        return false;
    }
    let glob = if pattern.contains('/') { pattern.trim_start_matches('/').into() } else { format!("**/{pattern}") };
    GlobBuilder::new(&glob).literal_separator(true).build().is_ok_and(|it| it.compile_matcher().is_match(path))
}
