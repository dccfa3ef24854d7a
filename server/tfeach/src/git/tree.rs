//! The files of a commit. Trees are shared, so a few small ones can spell out billions of paths.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::bstr::{BStr, BString};

const MOST_PATHS: usize = 1_000_000;
const MOST_PATH_BYTES: usize = 128 << 20;

pub(super) struct Committed {
    /// As the index has it.
    pub name: BString,
    pub path: PathBuf,
    pub blob: ObjectId,
    pub is_link: bool,
}

/// Submodules are left out, and so is what no checkout could have.
pub(super) fn files(git: &gix::Repository, tree: ObjectId, root: &Path) -> Result<Vec<Committed>> {
    let (mut files, mut paths, mut bytes) = (Vec::new(), 0, 0);
    let mut waiting = vec![(tree, Vec::new(), root.to_path_buf())];
    while let Some((tree, prefix, folder)) = waiting.pop() {
        for entry in git.find_tree(tree)?.iter() {
            let entry = entry?;
            let (mut name, mode) = ([&prefix[..], entry.filename()].concat(), entry.mode());
            (paths, bytes) = (paths + 1, bytes + name.len());
            ensure!(
                paths <= MOST_PATHS && bytes <= MOST_PATH_BYTES,
                "the commit is past the limit of {MOST_PATHS} files and folders, or {} MiB of paths",
                MOST_PATH_BYTES >> 20
            );
            let Some(path) = path_in(&folder, entry.filename()) else { continue };
            if mode.is_tree() {
                name.push(b'/');
                waiting.push((entry.object_id(), name, path));
            } else if !mode.is_commit() {
                files.push(Committed { name: name.into(), path, blob: entry.object_id(), is_link: mode.is_link() });
            }
        }
    }
    Ok(files)
}

fn path_in(folder: &Path, name: &BStr) -> Option<PathBuf> {
    let name = gix::path::from_bstr(name).ok()?;
    let is_plain = name.components().next() == Some(Component::Normal(name.as_os_str()));
    (is_plain && name.as_os_str() != ".git").then(|| folder.join(name))
}
