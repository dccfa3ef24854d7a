//! The one thread that analyses after each change and publishes the diagnostics.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;
use tfeach_check::Finding;
use tfeach_eval::Cancel;
use tfeach_eval::paths::{FileKind, id_of, path_of};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, ProgressToken};

use super::diagnostics::{ByFile, Showing, diagnostic, placed};
use super::hints::Refresher;
use super::impact::{Compared, STEPS_OF_KEYSTROKE};
use super::projects::Project;
use super::session::Session;
use super::snapshot::Snapshot;

/// With fewer files than this, the first analysis is over before anyone could read about it.
const FILES_WORTH_PROGRESS: usize = 200;
/// Once all that reads an edit is checked, the full check waits this long, and so leaves the cores to whoever is typing.
const PAUSE: Duration = Duration::from_millis(200);

struct Worker {
    client: Client,
    runtime: Handle,
    showing: Showing,
    /// The warnings of the latest comparison with the last commit.
    losses: ByFile,
    /// The roots that have been analysed in full.
    analysed: HashSet<PathBuf>,
    /// The editor shows progress until this is dropped.
    progress: Option<oneshot::Sender<()>>,
}

/// The worker has a pool to itself, so that the work of a request never queues behind it.
pub fn start(session: Arc<Session>, client: Client) -> Result<(), rayon::ThreadPoolBuildError> {
    let runtime = Handle::current();
    let (showing, losses, analysed, progress) = Default::default();
    let mut worker = Worker { client, runtime, showing, losses, analysed, progress };
    let pool = Arc::new(crate::thread_pool().build()?);
    pool.clone().spawn(move || {
        let _alive = pool;
        let mut refresher = Refresher::default();
        loop {
            let job = AssertUnwindSafe(|| {
                let (snapshot, superseded) = session.next_job();
                worker.publish_edited(&snapshot, &superseded);
                if worker.publish_readers(&snapshot, &superseded).is_some() {
                    session.pause(PAUSE);
                }
                if worker.publish_all(&snapshot, &superseded).is_some() {
                    refresher.refresh(&snapshot, &worker.client, &worker.runtime);
                }
            });
            if catch_unwind(job).is_err() {
                worker.progress = None;
                let message = "tfeach had an internal error, so its findings are out of date. Its log says where.";
                worker.runtime.block_on(worker.client.log_message(MessageType::ERROR, message));
            }
        }
    });
    Ok(())
}

impl Worker {
    /// Answers for the file that was touched last, from what was edited alone.
    fn publish_edited(&mut self, snapshot: &Snapshot, superseded: &Cancel) -> Option<()> {
        let (path, document) = snapshot.open.iter().max_by_key(|(_, document)| document.revision)?;
        let published = self.showing.revision(path);
        let view = snapshot.view_of(path)?;
        if published == Some(document.revision) {
            return None;
        }
        let findings = view.analysis.check_edited_unless_quick(id_of(path), superseded)?;
        let shown = findings.iter().filter(|finding| snapshot.settings.shows(finding));
        let mut diagnostics: Vec<Diagnostic> = shown.map(|finding| diagnostic(view, finding)).collect();
        diagnostics.extend(self.losses.get(path.as_path()).into_iter().flatten().cloned());
        if published.is_none() || self.showing.differs(path, &diagnostics) {
            self.publish(snapshot, path.as_path().into(), diagnostics, superseded)?;
        }
        Some(())
    }

    /// Answers for all files, from what reads the edit.
    fn publish_readers(&mut self, snapshot: &Snapshot, superseded: &Cancel) -> Option<()> {
        let projects = &snapshot.projects;
        if projects.iter().any(|it| self.is_new(it)) || projects.iter().all(|it| it.analysis.is_quick()) {
            return None;
        }
        let found = diagnostics(snapshot, |project| project.analysis.check_readers(superseded))?;
        self.publish_with_losses(snapshot, found.clone(), superseded)?;
        if is_quick_to_compare(snapshot) {
            self.compare(snapshot, superseded);
        } else {
            let samples: Vec<_> = projects.iter().map(|it| it.impact.sample(&it.analysis, superseded)).collect();
            if samples.iter().all(Option::is_some) {
                self.take_losses(snapshot, samples.into_iter(), superseded);
            }
        }
        self.publish_with_losses(snapshot, found, superseded)
    }

    fn publish_all(&mut self, snapshot: &Snapshot, superseded: &Cancel) -> Option<()> {
        for project in &snapshot.projects {
            if self.is_new(project) {
                self.load(snapshot, project, superseded)?;
            }
        }
        let found = diagnostics(snapshot, |project| project.analysis.check(superseded))?;
        self.analysed = snapshot.projects.iter().map(|project| project.root().into()).collect();
        // Findings do not wait for a long comparison. Until it is done, the losses of the one before are shown.
        if !is_quick_to_compare(snapshot) {
            self.publish_with_losses(snapshot, found.clone(), superseded)?;
        }
        self.compare(snapshot, superseded);
        self.publish_with_losses(snapshot, found, superseded)
    }

    fn is_new(&self, project: &Project) -> bool {
        !self.analysed.contains(project.root())
    }

    fn compare(&mut self, snapshot: &Snapshot, superseded: &Cancel) {
        let compared = snapshot.projects.iter().map(|it| it.impact.compare(&it.analysis, superseded).ok());
        self.take_losses(snapshot, compared, superseded);
    }

    /// There is one comparison, or none, for each project.
    fn take_losses(&mut self, snapshot: &Snapshot, all: impl Iterator<Item = Option<Arc<Compared>>>, stale: &Cancel) {
        let mut losses = ByFile::new();
        for (project, compared) in snapshot.projects.iter().zip(all) {
            for finding in compared.iter().flat_map(|it| it.findings(&project.analysis)) {
                losses
                    .entry(path_of(finding.span.file))
                    .or_default()
                    .push(diagnostic(snapshot.view(project), &finding));
            }
        }
        if !stale.is_cancelled() {
            self.losses = losses;
        }
    }

    fn publish_with_losses(&mut self, snapshot: &Snapshot, mut found: ByFile, superseded: &Cancel) -> Option<()> {
        self.losses.iter().for_each(|(path, own)| found.entry(path.clone()).or_default().extend(own.iter().cloned()));
        for path in self.showing.files(snapshot, &found) {
            let diagnostics = found.remove(&path).unwrap_or_default();
            self.publish(snapshot, path, diagnostics, superseded)?;
        }
        self.progress = None;
        Some(())
    }

    /// Reads a new project in steps that can be cancelled, because a file is usually opened just as this begins.
    fn load(&mut self, snapshot: &Snapshot, project: &Project, superseded: &Cancel) -> Option<()> {
        let carry_on = || (!superseded.is_cancelled()).then_some(());
        carry_on()?;
        let workspace = project.analysis.workspace();
        let found: Vec<_> = project.directories.iter().map(|directory| workspace.discover(directory)).collect();
        let files: Vec<&PathBuf> = found.iter().flat_map(|files| files.iter()).collect();
        if files.len() >= FILES_WORTH_PROGRESS && snapshot.editor.shows_progress && self.progress.is_none() {
            self.progress = Some(self.show_progress(files.len()));
        }
        let configuration = files.iter().filter(|file| FileKind::of(file) == Some(FileKind::Config));
        let modules: HashSet<&Path> = configuration.filter_map(|file| file.parent()).collect();
        modules.into_par_iter().try_for_each(|module| {
            carry_on()?;
            if !workspace.settings(id_of(module)).excludes(module) {
                workspace.module(id_of(module));
            }
            Some(())
        })
    }

    fn show_progress(&self, files: usize) -> oneshot::Sender<()> {
        let (sender, ended) = oneshot::channel();
        let client = self.client.clone();
        self.runtime.spawn(async move {
            let token = ProgressToken::String(format!("tfeach-{}", client.next_request_id()));
            if client.create_work_done_progress(token.clone()).await.is_ok() {
                let progress = client.progress(token, "tfeach").with_message(format!("Analysing {files} files"));
                let progress = progress.begin().await;
                let _ = ended.await;
                progress.finish().await;
            }
        });
        sender
    }

    fn publish(&mut self, snapshot: &Snapshot, path: Arc<Path>, found: Vec<Diagnostic>, stale: &Cancel) -> Option<()> {
        if stale.is_cancelled() {
            return None;
        }
        for message in self.showing.update(snapshot, path, found) {
            self.runtime.block_on(self.client.send_notification::<PublishDiagnostics>(message));
        }
        Some(())
    }
}

fn is_quick_to_compare(snapshot: &Snapshot) -> bool {
    snapshot.projects.iter().all(|it| it.impact.takes_at_most(STEPS_OF_KEYSTROKE, &it.analysis))
}

fn diagnostics(snapshot: &Snapshot, check: impl Fn(&Project) -> Option<Vec<Finding>>) -> Option<ByFile> {
    let mut found = ByFile::new();
    for project in &snapshot.projects {
        let mut own = ByFile::new();
        for finding in check(project)?.iter().filter(|it| snapshot.settings.shows(it)) {
            for (path, diagnostic) in placed(snapshot.view(project), finding) {
                own.entry(path).or_default().push(diagnostic);
            }
        }
        // Where one root lies inside another, both can report the same thing.
        for (path, mut diagnostics) in own {
            let known = found.entry(path).or_default();
            diagnostics.retain(|diagnostic| !known.contains(diagnostic));
            known.extend(diagnostics);
        }
    }
    Some(found)
}
