//! What the editor has said so far. Changes are only noted as they arrive, and applied together when someone looks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tfeach_check::Analysis;
use tfeach_eval::{Cancel, Change, Workspace};

use super::capabilities::Editor;
use super::documents::{Document, Documents};
use super::projects::{self, Folder, Project};
use super::settings::Settings;
use super::snapshot::Snapshot;
use super::watcher::Watcher;
use crate::disk::Disk;

const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

pub struct Session {
    pub editor: Editor,
    pub documents: Documents,
    watcher: Watcher,
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    settings: Settings,
    folders: Arc<Vec<Folder>>,
    open: Arc<BTreeMap<PathBuf, Document>>,
    projects: Vec<Project>,
    changed_buffers: BTreeSet<PathBuf>,
    changed_on_disk: BTreeSet<PathBuf>,
    /// Whether `projects` are those that the folders and open files call for.
    is_arranged: bool,
    /// Stops the worker's current job. While it is set, the worker has another to start.
    superseded: Cancel,
    commits_read_at: Option<Instant>,
}

impl Session {
    pub fn new(editor: Editor, watcher: Watcher) -> Session {
        Session { editor, watcher, documents: Documents::default(), state: Mutex::default(), has_work: Condvar::new() }
    }

    pub fn buffer_changed(&self, path: PathBuf) {
        self.change(|state| state.changed_buffers.insert(path));
    }

    /// The watcher calls this every second or so, even with no paths.
    pub fn disk_changed(&self, paths: Vec<PathBuf>) {
        self.follow_commits();
        if !paths.is_empty() {
            self.change(|state| state.changed_on_disk.extend(paths));
        }
    }

    /// Watching `.git` would cost a watch for each folder of references, so `HEAD` is read now and then.
    fn follow_commits(&self) {
        let projects = {
            let mut state = self.state();
            if state.commits_read_at.is_some_and(|it| it.elapsed() < COMMIT_INTERVAL) {
                return;
            }
            state.commits_read_at = Some(Instant::now());
            state.projects.clone()
        };
        if projects.iter().filter(|it| it.impact.has_new_commit(&it.analysis)).count() > 0 {
            self.change(|state| state.projects.iter_mut().for_each(|it| it.impact = it.impact.advanced(false)));
        }
    }

    pub fn change_folders(&self, added: Vec<Folder>, removed: &[Folder]) {
        self.change(|state| {
            let folders = Arc::make_mut(&mut state.folders);
            folders.retain(|folder| removed.iter().all(|removed| removed.given != folder.given));
            folders.extend(added);
            state.is_arranged = false;
        });
    }

    /// Returns a complaint for each bad value.
    pub fn configure(&self, sent: &serde_json::Value) -> Vec<&'static str> {
        self.change(|state| state.settings.update(sent))
    }

    /// Everything as it is now, with all changes received so far.
    pub fn snapshot(&self) -> Snapshot {
        self.catch_up(&mut self.state())
    }

    /// Waits for a change. The flag is set when the snapshot is no longer the latest.
    pub fn next_job(&self) -> (Snapshot, Cancel) {
        let waited = self.has_work.wait_while(self.state(), |state| !state.superseded.is_cancelled());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.superseded = Cancel::default();
        (self.catch_up(&mut state), state.superseded.clone())
    }

    /// Waits this long, or until the next change.
    pub fn pause(&self, longest: std::time::Duration) {
        drop(self.has_work.wait_timeout_while(self.state(), longest, |state| !state.superseded.is_cancelled()));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        state.superseded.cancel();
        self.has_work.notify_one();
        change(&mut state)
    }

    fn catch_up(&self, state: &mut State) -> Snapshot {
        // These are taken out so that, after a panic, the next snapshot starts afresh and misses no change.
        let mut projects = std::mem::take(&mut state.projects);
        let mut is_arranged = std::mem::take(&mut state.is_arranged);
        let mut changes: Vec<Change> =
            std::mem::take(&mut state.changed_on_disk).into_iter().map(Change::Disk).collect();
        for path in std::mem::take(&mut state.changed_buffers) {
            let open = Arc::make_mut(&mut state.open);
            if let Some(document) = self.documents.latest(&path) {
                changes.push(Change::Text(path.clone(), document.text()));
                is_arranged &= open.insert(path, document).is_some();
            } else {
                is_arranged &= open.remove(&path).is_none();
                changes.push(Change::Closed(path));
            }
        }
        let inputs = state.settings.inputs();
        for project in &mut projects {
            let is_own = |change: &&Change| {
                let is_download = || project.analysis.workspace().is_download(change.path());
                change.path().starts_with(project.root()) || matches!(change, Change::Disk(_)) && is_download()
            };
            let own: Vec<Change> = changes.iter().filter(is_own).cloned().collect();
            if !own.is_empty() {
                let earlier = project.clone();
                project.analysis = Arc::new(project.analysis.changed(&own));
                project.impact = project.impact.advanced(own.iter().all(|it| matches!(it, Change::Text(..))));
                // Freeing a long file's tree would hold up the answer.
                rayon::spawn(move || drop(earlier));
            }
            if *project.analysis.inputs() != inputs {
                project.analysis = Arc::new(project.analysis.with_inputs(inputs.clone()));
                project.impact = project.impact.advanced(false);
            }
        }
        state.projects = if is_arranged { projects } else { self.arrange(state, &projects) };
        state.is_arranged = true;
        Snapshot {
            editor: self.editor,
            settings: state.settings.clone(),
            folders: state.folders.clone(),
            open: state.open.clone(),
            projects: state.projects.clone(),
        }
    }

    fn arrange(&self, state: &State, before: &[Project]) -> Vec<Project> {
        let project = |(root, directories): (PathBuf, Vec<PathBuf>)| {
            let analysis = match before.iter().find(|project| project.root() == root) {
                Some(same) if same.directories == directories => return same.clone(),
                Some(other) => other.analysis.with_directories(directories.clone()),
                None => {
                    let host = Disk::new(&root, Vec::new()).with_downloads().observed_by(self.watcher.observer(&root));
                    let inside = state.open.iter().filter(|(path, _)| path.starts_with(&root));
                    let unsaved: Vec<Change> = inside.map(|(path, it)| Change::Text(path.clone(), it.text())).collect();
                    let (workspace, _) = Workspace::new(Arc::new(host), &root).changed(&unsaved);
                    Analysis::new(workspace, directories.clone(), state.settings.inputs())
                }
            };
            Project { analysis: Arc::new(analysis), directories, impact: Default::default() }
        };
        let open = state.open.iter().filter(|(_, it)| !projects::is_in_folder(&state.folders, &it.uri));
        let open = open.map(|(path, _)| path.as_path());
        projects::directories_by_root(&state.folders, open).into_iter().map(project).collect()
    }
}
