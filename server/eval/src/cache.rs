//! Results that are kept from one snapshot to the next while what they read stays the same.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::FileId;

/// Something that a result was worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// A file's content, or that it is missing.
    File(FileId),
    /// The configuration files of a directory.
    Module(FileId),
    /// Which files are at or below a directory.
    Tree(FileId),
    /// Which roots there are, and where they keep their states.
    Backends,
    /// Which copies of remote modules there are.
    Installed,
    /// It is not known what was read, so any change may matter.
    Anything,
}

impl Dependency {
    pub fn file(self) -> Option<FileId> {
        if let Dependency::File(file) = self { Some(file) } else { None }
    }
}

pub type Dependencies = FxHashSet<Dependency>;

/// What differs between a snapshot and the one before it.
#[derive(Default)]
pub struct Stale {
    pub(crate) everything: bool,
    /// A file may have been added or removed, or one that decides the scenarios has changed.
    pub(crate) layout: bool,
    pub(crate) dependencies: Dependencies,
}

impl Stale {
    pub fn is_empty(&self) -> bool {
        !self.everything && self.dependencies.is_empty()
    }

    /// Whether [`crate::Layout::renewed`] may be tried.
    pub fn keeps_layout(&self) -> bool {
        !self.everything && !self.layout
    }

    pub fn has(&self, dependency: Dependency) -> bool {
        self.everything || self.dependencies.contains(&dependency)
    }

    /// Those whose text may differ.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.dependencies.iter().filter_map(|it| it.file())
    }

    pub fn affects(&self, dependencies: &Dependencies) -> bool {
        self.everything || !self.dependencies.is_disjoint(dependencies) || dependencies.contains(&Dependency::Anything)
    }
}

pub struct Cache<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    fn entries(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries().get(key).cloned()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// Stores the value unless another thread was first, and returns what is stored.
    pub fn keep(&self, key: K, value: V) -> V {
        self.entries().entry(key).or_insert(value).clone()
    }

    pub fn replace(&self, key: K, value: V) {
        self.entries().insert(key, value);
    }

    pub fn retain(&self, mut keep: impl FnMut(&K) -> bool) {
        self.entries().retain(|key, _| keep(key));
    }

    /// No lock is held while computing, so `compute` may use the cache too.
    pub fn get_or(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        self.get(key).unwrap_or_else(|| self.keep(key.clone(), compute()))
    }

    pub fn copied(&self) -> Self {
        Cache(Mutex::new(self.entries().clone()))
    }

    pub fn into_retained(self, mut keep: impl FnMut(&K, &V) -> bool) -> Self {
        self.entries().retain(|key, value| keep(key, value));
        self
    }

    pub fn for_each(&self, mut visit: impl FnMut(&K, &V)) {
        self.entries().iter().for_each(|(key, value)| visit(key, value));
    }
}

/// Asks work on other threads to stop.
#[derive(Clone, Default)]
pub struct Cancel(Arc<std::sync::atomic::AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(std::sync::atomic::Ordering::Relaxed)
    }
}
