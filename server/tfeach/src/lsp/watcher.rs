//! Notices changes on disk, since most editors report none.
//!
//! It watches what the analysis reads and nothing else. So `.git`, `node_modules` and provider binaries cost no
//! watches, while a data file in an ignored folder is still followed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{
    Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _, WatcherKind,
};

use crate::disk::Visit;
use crate::disk::downloads::Signs;

/// Files are stamped by a clock that runs up to this far behind.
const CLOCK_LAG: Duration = Duration::from_millis(20);

const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub struct Watcher(Sender<Message>);

/// The other end of a [`Watcher`], to be run on a thread of its own.
pub struct Watching {
    messages: Receiver<Message>,
    events: Sender<Message>,
    signs: Signs,
}

enum Message {
    Visited { root: Arc<Path>, visit: Visit, at: SystemTime },
    Noticed(Event),
}

struct Watches {
    /// Absent if the system has none to spare.
    system: Option<RecommendedWatcher>,
    /// Takes the directories that the system refuses. It starts when there is one.
    polling: Option<PollWatcher>,
    events: Sender<Message>,
    /// With the time since when each is watched.
    directories: BTreeMap<PathBuf, SystemTime>,
    files: HashSet<PathBuf>,
    changed: Vec<PathBuf>,
    failure: Option<notify::Error>,
}

impl Watcher {
    pub fn new() -> (Watcher, Watching) {
        let (sender, messages) = channel();
        (Watcher(sender.clone()), Watching { messages, events: sender, signs: Signs::new() })
    }

    /// To be told of each read in a workspace, before it happens.
    pub fn observer(&self, root: &Path) -> impl Fn(Visit) + Send + Sync + use<> {
        let (sender, root) = (self.0.clone(), Arc::<Path>::from(root));
        move |visit| drop(sender.send(Message::Visited { root: root.clone(), visit, at: SystemTime::now() }))
    }
}

impl Watching {
    /// `on_failure` hears of the first thing that can be neither watched nor polled.
    pub fn run(self, on_change: impl Fn(Vec<PathBuf>), on_failure: impl FnOnce(notify::Error)) {
        let system =
            RecommendedWatcher::new(forward(&self.events), Config::default().with_event_kinds(EventKindMask::CORE))
                .ok();
        let mut watches = Watches::new(system, self.events);
        let mut on_failure = Some(on_failure);
        let mut signs = self.signs;
        loop {
            // `watches` holds a sender, so only a timeout can end the wait.
            let first = self.messages.recv_timeout(POLL_INTERVAL).ok();
            watches.changed.extend(signs.changed_folders());
            for message in first.into_iter().chain(self.messages.try_iter()) {
                match message {
                    Message::Visited { root, visit, at } => watches.follow(&root, visit, at),
                    Message::Noticed(event) => watches.notice(event),
                }
            }
            on_change(std::mem::take(&mut watches.changed));
            if let Some(error) = watches.failure.take()
                && let Some(tell) = on_failure.take()
            {
                tell(error);
            }
        }
    }
}

fn forward(events: &Sender<Message>) -> impl Fn(notify::Result<Event>) + Send + use<> {
    let events = events.clone();
    move |event| drop(event.map(|it| events.send(Message::Noticed(it))))
}

impl Watches {
    fn new(system: Option<RecommendedWatcher>, events: Sender<Message>) -> Watches {
        let (polling, directories, files, changed, failure) = Default::default();
        Watches { system, polling, events, directories, files, changed, failure }
    }

    fn poll(&mut self, directory: &Path) -> notify::Result<()> {
        let polling = match &mut self.polling {
            Some(polling) => polling,
            none => none
                .insert(PollWatcher::new(forward(&self.events), Config::default().with_poll_interval(POLL_INTERVAL))?),
        };
        polling.watch(directory, RecursiveMode::NonRecursive)
    }
    fn follow(&mut self, root: &Path, visit: Visit, at: SystemTime) {
        let (path, directory) = match &visit {
            Visit::File(file) => (file, file.parent().unwrap_or(root)),
            Visit::Directory(directory) => (directory, directory.as_path()),
        };
        // The folders above are watched too: the directory may not exist yet, or may be moved with one of them.
        let is_new = |it: &&Path| it.starts_with(root) && !self.directories.contains_key(*it);
        let unwatched: Vec<&Path> = directory.ancestors().take_while(is_new).collect();
        for directory in unwatched.into_iter().rev().take_while(|directory| directory.is_dir()) {
            self.watch(root, directory);
            self.catch_up(directory, at);
        }
        if let Visit::File(file) = &visit {
            if self.directories.get(directory).is_some_and(|since| *since >= at) {
                self.catch_up(path, at);
            }
            self.files.insert(file.clone());
        }
    }

    fn watch(&mut self, root: &Path, directory: &Path) {
        // Other systems watch a whole tree at the cost of one directory.
        let is_watched = self.system.as_mut().is_some_and(|system| match RecommendedWatcher::kind() {
            WatcherKind::Inotify => system.watch(directory, RecursiveMode::NonRecursive).is_ok(),
            _ => directory != root || system.watch(root, RecursiveMode::Recursive).is_ok(),
        });
        if !is_watched && let Err(error) = self.poll(directory) {
            if !directory.is_dir() {
                return;
            }
            self.failure = Some(error);
        }
        self.directories.insert(directory.into(), SystemTime::now());
    }

    /// Reads do not wait for their watches, so something may have changed in between.
    fn catch_up(&mut self, path: &Path, read_at: SystemTime) {
        let gap = read_at - CLOCK_LAG..=SystemTime::now();
        if path.symlink_metadata().and_then(|it| it.modified()).is_ok_and(|modified| gap.contains(&modified)) {
            self.changed.push(path.into());
        }
    }

    fn notice(&mut self, event: Event) {
        if event.need_rescan() {
            self.changed.extend(crate::disk::outermost(self.directories.keys().cloned().collect()));
        }
        for path in event.paths {
            let is_listed = path.parent().is_some_and(|parent| self.directories.contains_key(parent));
            let matters = match event.kind {
                EventKind::Access(_) => false,
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => self.forget(&path) || is_listed,
                // Logs and editors' swap files are written all the time.
                EventKind::Modify(_) => self.files.contains(&path),
                _ => is_listed,
            };
            if matters && !path.ends_with(".git") {
                self.changed.push(path);
            }
        }
    }

    /// A watch does not pass to a new directory of the same name. Returns whether there was one.
    fn forget(&mut self, gone: &Path) -> bool {
        let below = self.directories.range(gone.to_path_buf()..).map(|(directory, _)| directory);
        let below: Vec<PathBuf> = below.take_while(|directory| directory.starts_with(gone)).cloned().collect();
        for directory in &below {
            self.directories.remove(directory);
            // The system may have dropped the watch already.
            let _ = self.system.as_mut().map(|it| it.unwatch(directory));
            let _ = self.polling.as_mut().map(|it| it.unwatch(directory));
        }
        !below.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_that_the_system_refuses_is_polled() {
        let (folder, (events, messages)) = (tempfile::tempdir().unwrap(), channel());
        let (root, file) = (folder.path(), folder.path().join("main.tf"));
        let mut watches = Watches::new(None, events);
        watches.follow(root, Visit::Directory(root.into()), SystemTime::now());
        std::fs::write(&file, "").unwrap();
        while !watches.changed.contains(&file) {
            if let Message::Noticed(event) = messages.recv_timeout(Duration::from_secs(60)).unwrap() {
                watches.notice(event);
            }
        }
    }
}
