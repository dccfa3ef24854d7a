//! Copies of remote modules: those that `terraform init` left in the workspace, and those in the user's cache.

mod manifest;
mod remote;
pub mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_syntax::FileId;

use crate::paths::{FileKind, id_of, path_of};
use crate::{Change, Dependencies, Dependency, Stale, Workspace, version};

pub use manifest::{Manifest, Record};
pub(crate) use remote::without_public_registry;
pub use remote::{Remote, for_terraform};

/// The directory of a module that is installed anywhere in the workspace or the cache, in the newest version that fits.
/// `source` is as written for Terraform or Terragrunt. What the answer depends on is added to `dependencies`.
pub fn find(
    workspace: &Workspace,
    source: &str,
    constraint: Option<&str>,
    dependencies: &mut Dependencies,
) -> Option<FileId> {
    workspace.copies(&Remote::parse(source, constraint)?, dependencies).first().copied()
}

/// What the manifests of a workspace record.
#[derive(Default)]
pub(crate) struct Index {
    /// The version and top directory of each copy, by package, in the order of the roots' paths.
    packages: FxHashMap<String, Vec<(String, PathBuf)>>,
    manifests: Dependencies,
}

/// The copies that fit, and what was looked at to find them.
pub(crate) type Copies = (Vec<FileId>, Dependencies);

impl Workspace {
    /// What `terraform init` has installed for a root.
    pub(crate) fn manifest(&self, root: &Path, dependencies: &mut Dependencies) -> Arc<Manifest> {
        let file = self.resolve(&root.join(self.host.data_directory()).join(Manifest::PATH));
        dependencies.insert(Dependency::File(file));
        let read = || Manifest::parse(&self.source(file).ok()?.text).ok();
        self.manifests.get_or(&file, || Arc::new(read().unwrap_or_default()))
    }

    /// The directory of the newest version that fits, then that of the next, if there is one.
    pub(crate) fn copies(&self, wanted: &Remote, dependencies: &mut Dependencies) -> Vec<FileId> {
        let found = self.copies.get_or(wanted, || Arc::new(self.search_copies(wanted)));
        dependencies.extend(&found.1);
        found.0.clone()
    }

    fn search_copies(&self, wanted: &Remote) -> Copies {
        let index = self.index.get_or(&(), || Arc::new(self.read_index()));
        let cached = self.cached(&wanted.package);
        let mut all: Vec<_> = index.packages.get(&wanted.package).into_iter().flatten().chain(&cached).collect();
        all.sort_by_cached_key(|(version, _)| std::cmp::Reverse(version::order(version)));
        let (mut found, mut dependencies) = (Vec::new(), Dependencies::from_iter([Dependency::Installed]));
        let mut taken = None;
        for (version, top) in all {
            if taken == Some(version) || !wanted.allows(version) {
                continue;
            }
            let directory = self.resolve(&top.join(&wanted.subdirectory));
            dependencies.insert(Dependency::Module(directory));
            if self.module(directory).exists() {
                found.push(directory);
                taken = Some(version);
            }
            if found.len() == 2 {
                break;
            }
        }
        (found, dependencies)
    }

    fn read_index(&self) -> Index {
        let files = self.discover(self.root());
        let configuration = files.iter().filter(|file| FileKind::of(file) == Some(FileKind::Config));
        let mut roots: Vec<&Path> = configuration.filter_map(|file| file.parent()).collect();
        roots.sort();
        roots.dedup();
        let mut index = Index::default();
        for root in roots.into_iter().filter(|root| self.may_have_manifest(root)) {
            for record in self.manifest(root, &mut index.manifests).0.values() {
                let copies = index.packages.entry(record.remote.package.clone()).or_default();
                copies.extend(record.top().map(|top| (record.version.clone(), root.join(top))));
            }
        }
        index
    }

    /// A listing is at hand already, while a look for the file would go to the disk.
    fn may_have_manifest(&self, root: &Path) -> bool {
        match self.host.data_directory().components().next() {
            Some(std::path::Component::Normal(name)) => {
                self.list(id_of(root)).is_ok_and(|entries| entries.iter().any(|entry| *name == *entry.name))
            }
            _ => true,
        }
    }

    fn cached(&self, package: &str) -> Vec<(String, PathBuf)> {
        let Some(cache) = self.host.cache() else { return Vec::new() };
        let versions = self.list(id_of(&store::package_folder(cache, package))).unwrap_or_default();
        let copy = |entry: &crate::Entry| {
            let top = self.source(id_of(&entry.path.join(store::TOP))).ok()?;
            let version = if entry.name == store::UNVERSIONED { "" } else { &entry.name };
            Some((version.into(), entry.path.join(store::PACKAGE).join(top.text.as_str())))
        };
        versions.iter().filter_map(copy).collect()
    }

    /// Whether the path is in a folder that Terraform, Terragrunt or `tfeach fetch` downloads to.
    pub fn is_download(&self, path: &Path) -> bool {
        let installed = self.host.data_directory().join("modules");
        let installed = installed.strip_prefix(".").unwrap_or(&installed);
        let holds_copies = |folder: &Path| {
            folder.ends_with(".terraform") || folder.ends_with(".terragrunt-cache") || folder.ends_with(installed)
        };
        self.host.cache().is_some_and(|cache| path.starts_with(cache))
            || path.ancestors().take_while(|folder| *folder != self.root()).any(holds_copies)
    }

    /// A module may read its own files in the cache, but not what was fetched for other repositories.
    pub(crate) fn is_cached_for_another(&self, file: FileId, module: &Path) -> bool {
        let Some(cache) = self.host.cache() else { return false };
        store::folder_of(cache, &path_of(file)).is_some_and(|folder| !module.starts_with(folder))
    }

    /// Whether changes that add or remove files may have changed which copies there are in `next`.
    pub(crate) fn index_is_stale(&self, next: &Workspace, changes: &[Change], stale: &Stale) -> bool {
        let Some(index) = self.index.get(&()) else { return false };
        let brings_copies = |path: &PathBuf| {
            let Some(folder) = path.parent().filter(|folder| folder.starts_with(self.root())) else { return false };
            let entries = next.list(id_of(folder)).unwrap_or_default();
            self.is_download(path)
                || entries.iter().any(|entry| entry.is_directory && entry.path == *path)
                || FileKind::of(path) == Some(FileKind::Config) && next.may_have_manifest(folder)
                || path.ends_with(".gitignore")
        };
        stale.affects(&index.manifests) || stale.layout && changes.iter().map(Change::path).any(brings_copies)
    }
}
