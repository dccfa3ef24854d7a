//! File ids, and what a file's name says about it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tfeach_syntax::FileId;

use crate::terragrunt::{JSON_UNIT_FILE, STACK_FILE, UNIT_FILE};

static PATHS: LazyLock<RwLock<IndexSet<Arc<Path>, FxBuildHasher>>> = LazyLock::new(RwLock::default);

/// The id of an absolute, clean path. Ids are handed out in no fixed order, so sort output by path.
pub fn id_of(path: &Path) -> FileId {
    let known = PATHS.read().unwrap_or_else(PoisonError::into_inner).get_index_of(path);
    let index =
        known.unwrap_or_else(|| PATHS.write().unwrap_or_else(PoisonError::into_inner).insert_full(path.into()).0);
    FileId(index as u32)
}

/// The path is empty for [`FileId::NONE`].
pub fn path_of(file: FileId) -> Arc<Path> {
    let paths = PATHS.read().unwrap_or_else(PoisonError::into_inner);
    paths.get_index(file.0 as usize).cloned().unwrap_or_else(|| Path::new("").into())
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The way from one absolute path to another, with `/` between the parts, or `.`. To another drive, it is the path.
pub fn relative(path: &Path, from: &Path) -> String {
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 && path.is_absolute() {
        return path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    }
    let up = from.components().skip(shared).map(|_| "..".into());
    let parts: Vec<_> =
        up.chain(path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy())).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// Whether a `.git` file makes its folder another checkout of a repository, as opposed to a submodule.
pub fn names_worktree(git_file: &[u8]) -> bool {
    String::from_utf8_lossy(git_file).trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

/// Where a path that does not exist would be, with the links of the folders above it resolved.
pub fn resolve_missing(path: &Path, resolve: impl Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let below = |above: &Path| Some(resolve(above)?.iter().chain(path.strip_prefix(above).ok()?).collect());
    path.ancestors().skip(1).find_map(below).unwrap_or_else(|| path.into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.tf` and `.tofu`, also with `.json` after.
    Config,
    /// `.tfvars` and `.tfvars.json`.
    Values,
    /// `.tftpl`. A file of any other name is a template only to the calls that read it.
    Template,
    Terragrunt,
    /// `.tftest.hcl` and `.tofutest.hcl`.
    Test,
    Settings,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<FileKind> {
        FileKind::of_name(name_of(path))
    }

    pub fn of_name(name: &str) -> Option<FileKind> {
        match name.strip_suffix(".json").unwrap_or(name).rsplit_once('.')?.1 {
            // Terraform passes over hidden files, such as editors' lock files.
            "tf" | "tofu" if !name.starts_with('.') => Some(FileKind::Config),
            "hcl" if [UNIT_FILE, JSON_UNIT_FILE, STACK_FILE].contains(&name) => Some(FileKind::Terragrunt),
            "tfvars" => Some(FileKind::Values),
            "tftpl" => Some(FileKind::Template),
            "hcl" if name.ends_with(".tftest.hcl") || name.ends_with(".tofutest.hcl") => Some(FileKind::Test),
            "toml" if name == crate::settings::FILE_NAME => Some(FileKind::Settings),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_come_from_names() {
        assert_eq!(FileKind::of_name("main.tofu.json"), Some(FileKind::Config));
        assert_eq!(FileKind::of_name("prod.auto.tfvars.json"), Some(FileKind::Values));
        assert_eq!(FileKind::of_name(".#main.tf"), None);
        assert_eq!(FileKind::of_name("main.tf~"), None);
    }

    #[test]
    fn relative_paths_climb() {
        assert_eq!(relative(Path::new("/r/modules/a"), Path::new("/r/live/prod")), "../../modules/a");
        assert_eq!(relative(Path::new("/r"), Path::new("/r")), ".");
        #[cfg(windows)]
        assert_eq!(relative(Path::new(r"\\server\share\a.tfvars"), Path::new(r"C:\r")), "//server/share/a.tfvars");
    }
}
