//! The files that may tell a tool what to do, and what they pass to Terraform.

use std::collections::VecDeque;
use std::path::Path;

use path_clean::PathClean;
use rustc_hash::FxHashSet;
use tfeach_syntax::FileId;

use crate::paths::{FileKind, id_of};
use crate::providers::LOCK_FILE;
use crate::{Entry, Workspace};

const USUAL_FOLDERS: [&str; 7] = [".", "bin", "ci", "hack", "scripts", "tools", ".github/workflows"];
const EXTENSIONS: [&str; 20] = [
    "bash", "bat", "cmd", "env", "envrc", "go", "groovy", "hcl", "js", "just", "mk", "nix", "ps1", "py", "rb", "sh",
    "tm", "toml", "yaml", "yml",
];
/// A search ends after this many files and folders.
const MOST_ENTRIES: usize = 20_000;

/// `Makefile` may be one, and `LICENSE` is not.
pub fn may_be_script(name: &str) -> bool {
    match Path::new(name).extension().and_then(|it| it.to_str()) {
        _ if FileKind::of_name(name).is_some() || name == LOCK_FILE || name == ".gitignore" => false,
        Some(extension) => EXTENSIONS.contains(&extension) || name == "package.json",
        None => name.contains(char::is_lowercase),
    }
}

impl Workspace {
    /// The scripts in a folder, and in its usual folders of scripts.
    pub(crate) fn usual_scripts(&self, folder: &Path) -> Vec<FileId> {
        USUAL_FOLDERS.iter().flat_map(|it| self.files_in(&folder.join(it).clean(), may_be_script)).collect()
    }

    pub(crate) fn files_in(&self, folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<FileId> {
        let entries = self.list(id_of(folder)).unwrap_or_default();
        let files = entries.iter().filter(|it| !it.is_directory && is_wanted(&it.name));
        files.map(|it| id_of(&it.path)).collect()
    }

    /// The files in a folder and in those below it that `enter` lets the search into, nearest first.
    pub fn files_below(&self, folder: &Path, enter: &dyn Fn(&Path) -> bool) -> Vec<Entry> {
        let (mut waiting, mut seen, mut files) = (VecDeque::from([id_of(folder)]), FxHashSet::default(), Vec::new());
        while seen.len() < MOST_ENTRIES
            && let Some(folder) = waiting.pop_front()
        {
            for entry in self.list(folder).unwrap_or_default().iter().filter(|it| seen.insert(id_of(&it.path))) {
                let holds_copies =
                    matches!(entry.name.as_str(), ".git" | "node_modules") || entry.name.starts_with(".terra");
                if !entry.is_directory {
                    files.push(entry.clone());
                } else if !holds_copies && enter(&entry.path) {
                    waiting.push_back(id_of(&entry.path));
                }
            }
        }
        files
    }

    /// The text of a file that only needs searching, so it is not kept and may be in any encoding.
    pub fn searchable_text(&self, file: FileId) -> String {
        String::from_utf8_lossy(&self.bytes(file).unwrap_or_default()).into_owned()
    }
}

/// The path after each `-var-file`, as it is written, but for those for Packer.
pub fn passed_values_files(script: &str) -> Vec<String> {
    if !script.contains("-var-file") {
        return Vec::new();
    }
    let mut paths = Vec::new();
    let code = joined_lines(script);
    for (at, flag) in code.match_indices("-var-file") {
        let command = code[..at].rsplit(['\n', ';', '&', '|']).next().unwrap_or_default();
        if !runs_packer(command) {
            paths.extend(first_word(&code[at + flag.len()..]).map(String::from));
        }
    }
    paths
}

/// A shell continues a line with `\`, PowerShell with a backtick, and `cmd` with `^`.
fn joined_lines(script: &str) -> String {
    let mut code = String::new();
    for line in script.lines().map(str::trim) {
        match line.strip_suffix(['\\', '`', '^']) {
            Some(start) => code.extend([start, " "]),
            None => code.extend([line, "\n"]),
        }
    }
    code
}

/// Packer has a flag of the same name.
fn runs_packer(command: &str) -> bool {
    let words = command.split(|it: char| !it.is_alphanumeric() && it != '-' && it != '_');
    let mut words = words.filter(|it| !it.is_empty()).skip_while(|it| !it.eq_ignore_ascii_case("packer"));
    let has_terraform = ["terraform", "tofu", "terragrunt"].iter().any(|it| command.contains(&format!("{it} ")));
    !has_terraform && matches!(words.nth(1), Some("build" | "validate" | "inspect" | "console"))
}

/// It may be the next element of a list, in code or in YAML.
fn first_word(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['=', ' ', '\n', '"', '\'', ',']);
    let text = text.strip_prefix("- ").unwrap_or(text).trim_start_matches(['"', '\'']);
    // `${{ matrix.stage }}` and `$(shell pwd)` have spaces inside.
    let mut depth = 0_usize;
    let is_end = |it: char| {
        match it {
            '{' | '(' => depth += 1,
            '}' | ')' if depth > 0 => depth -= 1,
            _ => return it == '\n' || depth == 0 && (it.is_whitespace() || ",;)]`".contains(it)),
        }
        false
    };
    let word = text.split(is_end).next()?.trim_end_matches(['"', '\'']);
    (!word.is_empty()).then_some(word)
}
