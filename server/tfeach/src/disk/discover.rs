//! The search for Terraform's files.
//!
//! The `ignore` crate's walker would open any `.gitignore` on the way to `/`, named pipes included. So the walk is
//! made here, through [`Disk`].

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tfeach_eval::paths::{FileKind, name_of};
use tfeach_eval::{Gitignore, Host, Scope};

use super::Disk;

const IGNORE_FILE: &str = ".gitignore";
/// Build tools put this file in folders such as Cargo's `target`.
pub const CACHE_MARKER: &str = "CACHEDIR.TAG";

pub(super) fn files(disk: &Disk, directory: &Path, scope: Scope) -> Vec<PathBuf> {
    let above = directory.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(&disk.root));
    // A folder that the user asks for is searched even if it is ignored.
    let inherited: Vec<Gitignore> =
        above.filter_map(|it| rules_in(disk, it)).filter(|it| !it.covers(directory)).collect();
    walk(disk, directory, &inherited.iter().collect::<Vec<_>>(), Goal::Terraform(scope), Place::AskedFor)
}

/// Every file that git tracks or would offer to add, but for those of submodules.
pub fn unignored(root: &Path, git_directory: &Path) -> Vec<PathBuf> {
    let files = [Some(git_directory.join("info/exclude")), ignore::gitignore::gitconfig_excludes_path()];
    let disk = Disk::new(root, files.iter().flatten().filter_map(|file| super::resolve(file).ok()).collect());
    let rules: Vec<Gitignore> = disk.named.iter().filter_map(|file| rules_of(&disk, file, root)).collect();
    walk(&disk, root, &rules.iter().collect::<Vec<_>>(), Goal::Unignored, Place::AskedFor)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Terraform(Scope),
    Unignored,
}

fn is_skipped_folder(name: &str, goal: Goal) -> bool {
    let holds_copies = matches!(name, ".git" | ".terraform" | ".terragrunt-cache" | "node_modules");
    holds_copies || goal == Goal::Terraform(Scope::Shown) && name.starts_with('.')
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    AskedFor,
    /// Directly in that folder, or in one with files for Terraform.
    Near,
    Afar,
}

/// `inherited` has the nearest rules first.
fn walk(disk: &Disk, directory: &Path, inherited: &[&Gitignore], goal: Goal, place: Place) -> Vec<PathBuf> {
    let is_asked_for = place == Place::AskedFor;
    let entries = if place == Place::Afar { super::entries_of(directory) } else { disk.read_directory(directory) };
    let entries = entries.unwrap_or_default();
    let files = || entries.iter().filter(|(_, kind)| !kind.is_dir());
    let has_ours = files().any(|(path, _)| FileKind::of(path).is_some());
    // Watches are scarce, so a folder of other code, away from any of ours, gets none.
    if place == Place::Afar
        && (has_ours || files().next().is_none())
        && let Some(observer) = &disk.observer
    {
        observer(super::Visit::Directory(directory.into()));
    }
    let below = if has_ours || is_asked_for { Place::Near } else { Place::Afar };
    let holds = |name| entries.iter().any(|(path, _)| name_of(path) == name);
    let is_worktree =
        || holds(".git") && disk.read(&directory.join(".git")).is_ok_and(|it| tfeach_eval::paths::names_worktree(&it));
    if !is_asked_for && (holds(CACHE_MARKER) || is_worktree() || goal == Goal::Unignored && holds(".git")) {
        return Vec::new();
    }
    let own = holds(IGNORE_FILE).then(|| rules_in(disk, directory)).flatten();
    let rules: Vec<&Gitignore> = own.iter().chain(inherited.iter().copied()).collect();
    let is_ignored = |path: &Path, is_directory| {
        goal != Goal::Terraform(Scope::Everything)
            && rules.iter().find_map(|rules| rules.verdict(path, is_directory)).unwrap_or_default()
    };
    let mut found = Vec::new();
    let mut folders = Vec::new();
    // A link to a folder is not followed, so a loop of links ends here.
    for (path, kind) in entries {
        if kind.is_dir() {
            if !is_skipped_folder(name_of(&path), goal) && !disk.downloads.are_in(&path) && !is_ignored(&path, true) {
                folders.push(path);
            }
        } else if goal == Goal::Unignored {
            found.extend(Some(path).filter(|it| !is_ignored(it, false) && name_of(it) != ".git"));
        } else if let Some(kind) = FileKind::of(&path) {
            // Values files are ignored because they are private, not because they are unused.
            if kind == FileKind::Values || !is_ignored(&path, false) {
                found.push(path);
            }
        }
    }
    found.par_extend(folders.par_iter().flat_map_iter(|folder| walk(disk, folder, &rules, goal, below)));
    found
}

fn rules_in(disk: &Disk, directory: &Path) -> Option<Gitignore> {
    rules_of(disk, &directory.join(IGNORE_FILE), directory)
}

fn rules_of(disk: &Disk, file: &Path, directory: &Path) -> Option<Gitignore> {
    Some(Gitignore::parse(&disk.read(file).ok()?, directory))
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::disk::Visit;

    #[test]
    fn folders_of_other_code_are_not_watched() {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::disk::resolve(folder.path()).unwrap();
        for file in ["app/src/main.py", "app/src/infra/main.tf", "app/tests/test.py"] {
            std::fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            std::fs::write(root.join(file), "").unwrap();
        }
        let seen = Arc::new(Mutex::new(Vec::new()));
        let noted = seen.clone();
        let disk = Disk::new(&root, Vec::new()).observed_by(move |visit| {
            if let Visit::Directory(it) = visit {
                noted.lock().unwrap().push(it)
            }
        });
        assert_eq!(files(&disk, &root, Scope::Shown), [root.join("app/src/infra/main.tf")]);
        seen.lock().unwrap().sort();
        assert_eq!(*seen.lock().unwrap(), [root.clone(), root.join("app"), root.join("app/src/infra")]);
    }
}
