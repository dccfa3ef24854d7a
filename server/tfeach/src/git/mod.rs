//! The base of a comparison, read from git's own files. No program is run, so no filter or hook is.

mod overlay;
mod tree;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gix::ObjectId;
use gix::index::entry::{Stat, stat};
use rayon::prelude::*;
use tfeach_check::Analysis;
use tfeach_check::impact::Base;
use tfeach_eval::{Host, MAX_FILE_BYTES};

use self::overlay::{Earlier, Overlay};
use self::tree::Committed;
use crate::disk::{self, Disk};

/// A damaged object, pack or index may claim any size.
const ALLOCATION_LIMIT: &str = "gitoxide.objects.allocLimit=256m";

#[derive(Clone)]
pub struct Repository {
    git: gix::ThreadSafeRepository,
    root: PathBuf,
}

impl Repository {
    pub fn open(root: &Path) -> Result<Repository> {
        let options = gix::open::Options::isolated().config_overrides([ALLOCATION_LIMIT]);
        let git = gix::open_opts(root, options).map_err(|error| match root.join(".git").exists() {
            true => anyhow!("cannot read the git repository: {error}"),
            false => anyhow!("this is not in a git repository, so there is nothing to compare with; use --state"),
        })?;
        Ok(Repository { git: git.into_sync(), root: root.into() })
    }

    /// `HEAD`, or its merge base with a revision.
    pub fn commit(&self, revision: Option<&str>) -> Result<ObjectId> {
        let git = self.git.to_thread_local();
        let head = git
            .head_id()
            .map_err(|_| anyhow!("the repository has no commit yet, so there is nothing to compare with"))?;
        let Some(revision) = revision else { return Ok(head.detach()) };
        let advice = if git.is_shallow().unwrap_or_default() {
            "; this clone is shallow, so fetch more of its history"
        } else {
            ""
        };
        let commit = git.rev_parse_single(revision).ok().and_then(|id| id.object().ok()?.peel_to_commit().ok());
        let commit = commit.with_context(|| format!("git has no revision `{revision}`{advice}"))?;
        let shared = git.merge_base(head, commit.id).ok().flatten();
        Ok(shared.with_context(|| format!("`{revision}` has no commit in common with `HEAD`{advice}"))?.detach())
    }

    /// The workspace of `current` as it is in a commit. Ignored files are as they are on disk.
    pub fn base(&self, commit: ObjectId, current: &Analysis) -> Result<Base> {
        let files = self.differences(commit).context("cannot read the base from git")?;
        let paths = files.keys().cloned().collect();
        let overlay = Overlay { disk: current.workspace().host().clone(), repository: self.clone(), files };
        Ok(Base::on_host(current, Arc::new(overlay), paths))
    }

    fn differences(&self, commit: ObjectId) -> Result<BTreeMap<PathBuf, Earlier>> {
        let git = self.git.to_thread_local();
        let committed = tree::files(&git, git.find_commit(commit)?.tree_id()?.detach(), &self.root)?;
        let index = git.index_or_empty()?;
        let changed = |file: &Committed| {
            let staged = index.entry_by_path(file.name.as_ref()).filter(|it| it.id == file.blob);
            if staged.is_some_and(|it| is_untouched(it, &file.path, &index)) {
                return None;
            }
            Some((file.path.clone(), self.if_different(file)?))
        };
        let mut files: BTreeMap<PathBuf, Earlier> = committed.par_iter().filter_map(changed).collect();
        let tracked: HashSet<&PathBuf> = committed.iter().map(|file| &file.path).collect();
        let added = disk::unignored(&self.root, git.common_dir()).into_iter().filter(|it| !tracked.contains(it));
        files.extend(added.map(|path| (path, Earlier::Absent)));
        Ok(files)
    }

    fn if_different(&self, file: &Committed) -> Option<Earlier> {
        let (committed, path) = (self.blob(file.blob), &file.path);
        if file.is_link {
            let target = PathBuf::from(String::from_utf8(committed?).ok()?);
            return (std::fs::read_link(path).ok().as_ref() != Some(&target)).then_some(Earlier::Link(target));
        }
        let current = Disk::new(&self.root, Vec::new()).read(path).ok();
        // Git may have changed the line ends while it checked the file out.
        let has_crlf = current.as_ref().is_some_and(|it| it.windows(2).any(|pair| pair == b"\r\n"));
        let is_same = committed.zip(current).is_some_and(|(old, new)| old == new || has_crlf && with_crlf(old) == new);
        (!is_same).then_some(Earlier::File { blob: file.blob, has_crlf })
    }

    /// Nothing if it is missing, as in a partial clone, or too large.
    fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        let git = self.git.to_thread_local();
        git.find_header(id).ok().filter(|it| it.size() <= MAX_FILE_BYTES)?;
        Some(git.find_object(id).ok()?.detach().data)
    }
}

/// Whether the index vouches for the file. This is also what keeps a decrypted or sparse checkout from looking edited.
fn is_untouched(entry: &gix::index::Entry, path: &Path, index: &gix::index::State) -> bool {
    let options = stat::Options { use_nsec: true, ..stat::Options::default() };
    let on_disk = || Stat::from_fs(&gix::index::fs::Metadata::from_path_no_follow(path).ok()?).ok();
    entry.flags.contains(gix::index::entry::Flags::SKIP_WORKTREE)
        || on_disk().is_some_and(|it| entry.stat.matches(&it, options))
            && !entry.stat.is_racy(index.timestamp(), options)
}

/// Text that has a carriage return already stays as it is, as it does in git.
fn with_crlf(bytes: Vec<u8>) -> Vec<u8> {
    if bytes.contains(&b'\r') {
        bytes
    } else {
        bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
    }
}
