//! A snapshot of the files: what is on disk, under whatever text is not saved yet.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{FileId, Span, Str, copied};
use tfeach_values::Value;

use crate::backend::Backends;
use crate::cache::{Cache, Dependencies, Dependency, Stale};
use crate::host::{Entry, Host, ReadError};
use crate::installed::{Copies, Index, Manifest, Remote};
use crate::layout::Fit;
use crate::module::{Module, Sign};
use crate::paths::{self, FileKind, id_of, path_of, resolve_missing};
use crate::providers::{Fetched, LOCK_FILE, Pins};
use crate::settings::{self, Settings};
use crate::source::Source;
use crate::terragrunt::{Stack, Unit};
use crate::{MAX_STATE_BYTES, Scenario, Scope, State};

/// Files are read when first asked for and never change afterwards. Use [`Workspace::changed`] to move on.
pub struct Workspace {
    pub(crate) host: Arc<dyn Host>,
    root: Arc<Path>,
    unsaved: FxHashMap<FileId, Str>,
    resolved: Arc<Cache<PathBuf, Resolution>>,
    listings: Arc<Cache<FileId, Listing>>,
    discovered: Arc<Cache<(FileId, Scope), Found>>,
    settings: Arc<Cache<FileId, Arc<Settings>>>,
    /// By folder. It follows from listings, scripts and `.gitignore` files.
    pub(crate) absent_files: Arc<Cache<(FileId, Sign), Option<String>>>,
    sources: Cache<FileId, Result<Arc<Source>, ReadError>>,
    pub(crate) stacks: Cache<FileId, Option<Arc<Stack>>>,
    pub(crate) units: Cache<FileId, Option<Arc<Unit>>>,
    modules: Cache<(FileId, Pins), Arc<Module>>,
    pub(crate) open_outputs: Cache<(FileId, Pins), Tracked<Value>>,
    /// By root and environment.
    pub(crate) root_outputs: Cache<(FileId, Str), (Arc<Scenario>, Tracked<Value>)>,
    pub(crate) workspaces: Cache<FileId, Tracked<Option<Vec<Str>>>>,
    /// Made only once a `terraform_remote_state` asks for it.
    pub(crate) backends: Cache<(), Arc<Backends>>,
    states: Cache<FileId, Result<Arc<State>, String>>,
    /// By root and values file.
    pub(crate) fits: Cache<(FileId, FileId), Fit>,
    pub(crate) fetched: Arc<Fetched>,
    pub(crate) manifests: Cache<FileId, Arc<Manifest>>,
    pub(crate) index: Cache<(), Arc<Index>>,
    pub(crate) copies: Cache<Remote, Arc<Copies>>,
}

#[derive(Clone, Copy)]
struct Resolution {
    file: FileId,
    /// Something is there, and no link is on the way, so only a change at or above the path can alter this.
    is_direct: bool,
}

/// A result, with what it was worked out from.
pub(crate) type Tracked<T> = Arc<(T, Dependencies)>;
type Found = Arc<[PathBuf]>;
type Listing = Result<Arc<[Entry]>, ReadError>;

/// Paths are absolute, with links resolved.
#[derive(Clone, Debug)]
pub enum Change {
    /// The file has this text, whatever is on disk.
    Text(PathBuf, Str),
    /// What is on disk counts again.
    Closed(PathBuf),
    /// A file or directory was written, made or removed.
    Disk(PathBuf),
}

impl Change {
    pub fn path(&self) -> &PathBuf {
        let (Change::Text(path, _) | Change::Closed(path) | Change::Disk(path)) = self;
        path
    }
}

impl Workspace {
    /// `root` is absolute, with links resolved.
    pub fn new(host: Arc<dyn Host>, root: &Path) -> Workspace {
        Workspace {
            fetched: Arc::new(Fetched::new(host.clone())),
            host,
            root: root.into(),
            unsaved: FxHashMap::default(),
            resolved: Arc::default(),
            listings: Arc::default(),
            discovered: Arc::default(),
            settings: Arc::default(),
            absent_files: Arc::default(),
            sources: Cache::default(),
            stacks: Cache::default(),
            units: Cache::default(),
            modules: Cache::default(),
            open_outputs: Cache::default(),
            root_outputs: Cache::default(),
            workspaces: Cache::default(),
            backends: Cache::default(),
            states: Cache::default(),
            fits: Cache::default(),
            manifests: Cache::default(),
            index: Cache::default(),
            copies: Cache::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The id of whatever an absolute path leads to, or of the path itself if nothing is there.
    pub fn resolve(&self, path: &Path) -> FileId {
        let path = path.clean();
        self.resolved.get_or(&path, || self.look_up(&path)).file
    }

    fn look_up(&self, path: &Path) -> Resolution {
        let target = self.host.resolve(path);
        let is_direct = target.as_deref() == Some(path);
        // What is missing behind a link is missing where the link leads, which may be outside the workspace.
        let target = target.unwrap_or_else(|| resolve_missing(path, |above| self.host.resolve(above)));
        Resolution { file: id_of(&target), is_direct }
    }

    pub fn source(&self, file: FileId) -> Result<Arc<Source>, ReadError> {
        let read = || self.sources.keep(file, self.read_text(file).map(|text| Arc::new(Source::new(file, text))));
        self.sources.get(&file).or_else(|| self.generated_source(file)).unwrap_or_else(read)
    }

    /// Whether a file has been read whose values take so much memory that each core should not hold its own.
    pub fn has_huge_file(&self) -> bool {
        let mut is_found = false;
        self.sources.for_each(|_, source| is_found |= source.as_ref().is_ok_and(|it| it.text.len() > 4 << 20));
        is_found
    }

    fn read_text(&self, file: FileId) -> Result<Str, ReadError> {
        match self.unsaved.get(&file) {
            Some(text) if text.len() as u64 > crate::MAX_FILE_BYTES => Err(ReadError::TooLarge),
            Some(text) => Ok(text.clone()),
            None if file == FileId::NONE => Err(ReadError::Missing),
            None => {
                // It may be a link that dangles for now, which the next snapshots must look at again.
                let bytes = self.stored_bytes(file).inspect_err(|_| _ = self.resolve(&path_of(file)))?;
                str::from_utf8(&bytes).map(copied).or_else(|_| with_foreign_comments(file, &bytes))
            }
        }
    }

    pub fn bytes(&self, file: FileId) -> Result<Vec<u8>, ReadError> {
        match self.unsaved.get(&file) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => self.stored_bytes(file),
        }
    }

    fn stored_bytes(&self, file: FileId) -> Result<Vec<u8>, ReadError> {
        let bytes = self.host.read(&path_of(file))?;
        if bytes.starts_with(b"\0GITCRYPT\0") { Err(ReadError::Encrypted) } else { Ok(bytes) }
    }

    /// The error completes "this is not a state:".
    pub fn state(&self, file: FileId) -> Result<Arc<State>, String> {
        self.states.get_or(&file, || match self.host.read_up_to(&path_of(file), MAX_STATE_BYTES) {
            Ok(bytes) => State::parse(&bytes).map(Arc::new),
            Err(ReadError::TooLarge) => Err(format!("it is larger than {} MiB", MAX_STATE_BYTES >> 20)),
            Err(ReadError::Missing) => Err("it does not exist".into()),
            Err(_) => Err("it is not a regular file in the workspace".into()),
        })
    }

    /// The source text of a span, or nothing if it is in no file.
    pub fn text(&self, span: Span) -> Str {
        self.source(span.file).map(|source| source.slice(span).into()).unwrap_or_default()
    }

    /// A directory's entries, sorted by name.
    pub fn list(&self, directory: FileId) -> Listing {
        self.listings.get_or(&directory, || {
            let path = path_of(directory);
            let on_disk = self.host.list(&path);
            for entry in on_disk
                .iter()
                .flatten()
                .filter(|entry| !entry.path.starts_with(&path) || !entry.path.ends_with(entry.name.as_str()))
            {
                // The next snapshots must notice if this link comes to lead elsewhere.
                self.resolve(&path.join(entry.name.as_str()));
            }
            let unsaved: Vec<Entry> =
                self.unsaved_below(&path).filter_map(|file| entry_towards(&path, &file)).collect();
            let mut entries = if unsaved.is_empty() { on_disk? } else { on_disk.unwrap_or_default() };
            entries.extend(unsaved);
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
            Ok(entries.into())
        })
    }

    fn unsaved_below<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = Arc<Path>> + 'a {
        self.unsaved.keys().map(|file| path_of(*file)).filter(move |path| path.starts_with(directory))
    }

    /// The files with a [`FileKind`] at or below a directory, sorted.
    pub fn discover(&self, directory: &Path) -> Arc<[PathBuf]> {
        self.search(directory, Scope::Shown)
    }

    pub(crate) fn search(&self, directory: &Path, scope: Scope) -> Arc<[PathBuf]> {
        self.discovered.get_or(&(id_of(directory), scope), || {
            let mut files = self.host.discover(directory, scope);
            let unsaved =
                self.unsaved_below(directory).filter(|file| FileKind::of(file).is_some() && !self.is_download(file));
            files.extend(unsaved.map(|file| file.to_path_buf()));
            files.sort();
            files.dedup();
            files.into()
        })
    }

    /// The module in a directory. It has no sources if the directory has no configuration.
    pub fn module(&self, directory: FileId) -> Arc<Module> {
        self.module_under(directory, Pins::default())
    }

    /// The same, with the provider tables that these pins and its own constraints choose.
    pub fn module_under(&self, directory: FileId, pins: Pins) -> Arc<Module> {
        let key = (directory, pins);
        self.modules.get_or(&key, || Arc::new(Module::load(self, directory, &key.1, false)))
    }

    /// The same as [`Workspace::module`], with its files parsed side by side. The thread may take up other
    /// work while it waits, so the caller must hold no lock.
    pub(crate) fn module_on_all_cores(&self, directory: FileId) -> Arc<Module> {
        let key = (directory, Pins::default());
        self.modules.get_or(&key, || Arc::new(Module::load(self, directory, &key.1, true)))
    }

    /// The modules in these directories, and all that they call by local paths.
    pub fn modules_from(&self, directories: impl IntoIterator<Item = FileId>) -> Vec<Arc<Module>> {
        let mut seen = FxHashSet::default();
        let mut waiting: Vec<FileId> = directories.into_iter().collect();
        let mut modules = Vec::new();
        while let Some(directory) = waiting.pop() {
            if seen.insert(directory) {
                let module = self.module(directory);
                waiting.extend(module.calls.values().filter_map(|call| call.directory));
                modules.push(module);
            }
        }
        modules
    }

    /// The nearest settings at or above a directory, within the workspace.
    pub fn settings(&self, directory: FileId) -> Arc<Settings> {
        self.settings.get_or(&directory, || {
            let path = path_of(directory);
            let entries = self.list(directory).unwrap_or_default();
            let own = entries.iter().find(|entry| entry.name == settings::FILE_NAME);
            match (own, path.parent().filter(|parent| parent.starts_with(&self.root))) {
                (Some(entry), _) => Arc::new(Settings::read(self, id_of(&entry.path), &path)),
                (None, Some(parent)) => self.settings(id_of(parent)),
                (None, None) => Arc::default(),
            }
        })
    }

    /// The next snapshot, which shares all that the changes leave alone.
    pub fn changed(&self, changes: &[Change]) -> (Workspace, Stale) {
        self.frozen().after(changes)
    }

    /// The same workspace on another disk, which differs from this one at most in these paths. It has no unsaved text.
    pub fn on_host(&self, host: Arc<dyn Host>, paths: &[PathBuf]) -> (Workspace, Stale) {
        let closed = self.unsaved.keys().map(|file| Change::Closed(path_of(*file).to_path_buf()));
        let changes: Vec<Change> = paths.iter().cloned().map(Change::Disk).chain(closed).collect();
        Workspace { host, ..self.frozen() }.after(&changes)
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    pub fn unsaved_files(&self) -> impl Iterator<Item = FileId> {
        self.unsaved.keys().copied()
    }

    /// Other threads may still be filling this snapshot, and what they add after it is searched for stale entries
    /// must not pass to the next. Results are copied before what they are made from, so none lacks its sources.
    fn frozen(&self) -> Workspace {
        Workspace {
            root_outputs: self.root_outputs.copied(),
            backends: self.backends.copied(),
            workspaces: self.workspaces.copied(),
            states: self.states.copied(),
            fits: self.fits.copied(),
            open_outputs: self.open_outputs.copied(),
            fetched: self.fetched.clone(),
            copies: self.copies.copied(),
            index: self.index.copied(),
            manifests: self.manifests.copied(),
            modules: self.modules.copied(),
            units: self.units.copied(),
            stacks: self.stacks.copied(),
            settings: Arc::new(self.settings.copied()),
            sources: self.sources.copied(),
            discovered: self.discovered.clone(),
            listings: self.listings.clone(),
            absent_files: self.absent_files.clone(),
            resolved: self.resolved.clone(),
            unsaved: self.unsaved.clone(),
            ..Workspace::new(self.host.clone(), &self.root)
        }
    }

    fn after(self, changes: &[Change]) -> (Workspace, Stale) {
        let mut next = Workspace::new(self.host.clone(), &self.root);
        next.unsaved = self.unsaved.clone();
        for change in changes {
            match change {
                Change::Text(path, text) => drop(next.unsaved.insert(id_of(path), text.clone())),
                Change::Closed(path) => drop(next.unsaved.remove(&id_of(path))),
                Change::Disk(_) => {}
            }
        }
        let mut stale = Stale::default();
        let mut reshaped = false;
        for change in changes {
            reshaped |= self.mark_stale(&next, change, &mut stale);
        }
        next.resolved = self.resolved.clone();
        if changes.iter().any(|change| matches!(change, Change::Disk(_))) {
            next.resolved = Arc::new(self.resolved_again(changes, &mut stale));
            reshaped |= stale.everything;
        }
        self.modules.for_each(|(directory, _), module| {
            if module.files().any(|file| stale.has(Dependency::File(file))) {
                stale.dependencies.insert(Dependency::Module(*directory));
            }
        });
        self.settings.for_each(|_, settings| {
            stale.everything |= settings.files.iter().any(|file| stale.has(Dependency::File(*file)));
            stale.everything |= reshaped && stale.affects(&settings.named);
        });
        let decides_scenarios = |change: &Change| {
            let kind = FileKind::of(change.path());
            matches!(kind, Some(FileKind::Values | FileKind::Terragrunt | FileKind::Test))
                && stale.has(Dependency::File(id_of(change.path())))
        };
        let is_lock = |change: &Change| change.path().ends_with(LOCK_FILE);
        stale.layout = reshaped || changes.iter().any(|it| decides_scenarios(it) || is_lock(it));
        if self.index_is_stale(&next, changes, &stale) {
            stale.dependencies.insert(Dependency::Installed);
        }
        (next.stacks, next.units) = crate::terragrunt::retained(self.stacks, self.units, &mut stale);
        if !reshaped {
            next.listings = self.listings.clone();
            next.discovered = self.discovered.clone();
        }
        if !reshaped && changes.iter().all(|change| FileKind::of(change.path()).is_some()) {
            next.absent_files = self.absent_files.clone();
        }
        if !stale.everything {
            next.settings = self.settings.clone();
            next.fetched = self.fetched.clone();
        }
        next.sources = self.sources.into_retained(|file, _| !stale.dependencies.contains(&Dependency::File(*file)));
        next.modules = self.modules.into_retained(|(directory, _), _| !stale.has(Dependency::Module(*directory)));
        next.manifests = self.manifests.into_retained(|file, _| !stale.has(Dependency::File(*file)));
        next.index = self.index.into_retained(|_, _| !stale.has(Dependency::Installed));
        next.copies = self.copies.into_retained(|_, copies| !stale.affects(&copies.1));
        next.open_outputs = self.open_outputs.into_retained(|_, outputs| !stale.affects(&outputs.1));
        next.fits = self.fits.into_retained(|(root, file), _| {
            !stale.has(Dependency::Module(*root)) && !stale.has(Dependency::File(*file))
        });
        next.states = self.states.into_retained(|file, _| !stale.dependencies.contains(&Dependency::File(*file)));
        next.workspaces = self.workspaces.into_retained(|_, names| !stale.affects(&names.1));
        let backends = self.backends.get(&()).filter(|it| stale.keeps_layout() && it.layout.renewed(&next).is_some());
        match backends {
            Some(backends) => next.backends.replace((), backends),
            None if stale.is_empty() => {}
            None => drop(stale.dependencies.insert(Dependency::Backends)),
        }
        next.root_outputs = self.root_outputs.into_retained(|_, (_, outputs)| !stale.affects(&outputs.1));
        (next, stale)
    }

    /// Results depend on where paths led, and do not say by which links. So a link that changes makes all stale.
    fn resolved_again(&self, changes: &[Change], stale: &mut Stale) -> Cache<PathBuf, Resolution> {
        let changed: FxHashSet<&Path> = changes.iter().map(|change| change.path().as_path()).collect();
        let again = Cache::default();
        self.resolved.for_each(|path, before| {
            let is_safe = before.is_direct && !path.ancestors().any(|above| changed.contains(above));
            let after = if is_safe { *before } else { self.look_up(path) };
            stale.everything |= after.file != before.file;
            again.keep(path.clone(), after);
        });
        again
    }

    /// Whether the file is in the listing of its folder, if that has been made.
    fn is_listed(&self, path: &Path) -> bool {
        let listing = path.parent().and_then(|folder| self.listings.get(&id_of(folder)));
        listing.is_none_or(|entries| entries.is_ok_and(|it| it.iter().any(|entry| entry.path == path)))
    }

    /// Returns whether the change may have added or removed a file.
    fn mark_stale(&self, next: &Workspace, change: &Change, stale: &mut Stale) -> bool {
        let path = change.path();
        let file = id_of(path);
        let on_disk = |path| self.host.resolve(path).is_some();
        // A link may have taken the file's place. Or an earlier snapshot, which had no buffer for the file, may have
        // listed its folder while it was not there.
        let is_in_place = || self.host.resolve(path).as_ref() == Some(path) && self.is_listed(path);
        let may_be_unlisted = matches!(change, Change::Disk(_)) && !is_in_place();
        if !may_be_unlisted
            && let Some(Ok(before)) = self.sources.get(&file)
            && let Ok(after) = next.read_text(file)
        {
            if before.text != after {
                stale.dependencies.insert(Dependency::File(file));
            }
            return false;
        }
        stale.dependencies.insert(Dependency::File(file));
        if matches!(change, Change::Text(..)) && (self.unsaved.contains_key(&file) || on_disk(path)) {
            // An open file in an ignored folder still has to be found.
            let mut found = true;
            self.discovered.for_each(|(directory, _), files| {
                found &= !path.starts_with(path_of(*directory)) || files.binary_search(path).is_ok();
            });
            return !found && FileKind::of(path).is_some() && !self.unsaved.contains_key(&file);
        }
        stale.everything |= matches!(FileKind::of(path), Some(FileKind::Settings | FileKind::Terragrunt));
        // Modules hold the schemas that were fetched.
        stale.everything |= self.host.cache().is_some_and(|cache| path.starts_with(cache));
        stale.dependencies.extend(path.ancestors().map(|directory| Dependency::Tree(id_of(directory))));
        if let (Some(FileKind::Config), Some(directory)) = (FileKind::of(path), path.parent()) {
            stale.dependencies.insert(Dependency::Module(id_of(directory)));
        }
        // The path may be a directory that was moved or removed with all that it held.
        let mut mark_if_below = |known: FileId| {
            if path_of(known).starts_with(path) {
                stale.dependencies.extend([
                    Dependency::File(known),
                    Dependency::Module(known),
                    Dependency::Tree(known),
                ]);
            }
        };
        self.sources.for_each(|known, _| mark_if_below(*known));
        self.modules.for_each(|(known, _), _| mark_if_below(*known));
        self.resolved.for_each(|_, known| mark_if_below(known.file));
        // A folder that appears may bring settings with it.
        self.settings.for_each(|directory, _| stale.everything |= path_of(*directory).starts_with(path));
        true
    }
}

/// The entry of `directory` on the way to `file`.
fn entry_towards(directory: &Path, file: &Path) -> Option<Entry> {
    let path = directory.join(file.strip_prefix(directory).ok()?.components().next()?);
    Some(Entry { name: paths::name_of(&path).into(), is_directory: path != file, path })
}

/// Stands for a byte that is not UTF-8. A file that has it cannot be written back.
pub(crate) const FOREIGN_BYTE: char = '\u{1a}';

/// Terraform lets any bytes pass in a comment.
fn with_foreign_comments(file: FileId, bytes: &[u8]) -> Result<Str, ReadError> {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| FOREIGN_BYTE));
    }
    if !matches!(FileKind::of(&path_of(file)), Some(FileKind::Config | FileKind::Values | FileKind::Terragrunt)) {
        return Err(ReadError::NotUtf8);
    }
    let in_comments: usize =
        tfeach_syntax::comments(file, &text).iter().map(|it| text[it.range()].matches(FOREIGN_BYTE).count()).sum();
    if in_comments == text.matches(FOREIGN_BYTE).count() { Ok(text.into()) } else { Err(ReadError::NotUtf8) }
}
