//! Findings as diagnostics, and the record of which ones the editor is showing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use tfeach_check::{Finding, Related, Severity};
use tfeach_eval::paths::{FileKind, path_of};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Uri,
};

use super::snapshot::{Snapshot, View};

pub const SOURCE: &str = "tfeach";

pub type ByFile = BTreeMap<Arc<Path>, Vec<Diagnostic>>;

pub fn diagnostic(view: View, finding: &Finding) -> Diagnostic {
    let place = |related: &Related| {
        Some(DiagnosticRelatedInformation {
            location: view.location(related.span)?,
            message: related.message.to_string(),
        })
    };
    let related: Vec<_> = finding.related.iter().filter_map(place).collect();
    Diagnostic {
        range: view.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.name.into())),
        source: Some(SOURCE.into()),
        message: finding.message.to_string(),
        related_information: (view.snapshot.editor.shows_related && !related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}

/// A finding's diagnostics, each with its file. Keys that collide are marked in the data too, where they are typed.
pub fn placed(view: View, finding: &Finding) -> Vec<(Arc<Path>, Diagnostic)> {
    let own = diagnostic(view, finding);
    let mut all = vec![(path_of(finding.span.file), own.clone())];
    if !matches!(finding.rule.name, "duplicate-key" | "colliding-keys") {
        return all;
    }
    let back = |location| vec![DiagnosticRelatedInformation { location, message: "the key is made here".into() }];
    let related_information = view.location(finding.span).filter(|_| view.snapshot.editor.shows_related).map(back);
    for span in finding.related.iter().map(|related| related.span).filter(|span| span.is_in_file()) {
        let path = path_of(span.file);
        if span.file != finding.span.file && matches!(FileKind::of(&path), None | Some(FileKind::Values)) {
            let related_information = related_information.clone();
            all.push((path, Diagnostic { range: view.range(span), related_information, ..own.clone() }));
        }
    }
    all
}

/// What was last published for each file that is open or has diagnostics.
#[derive(Default)]
pub struct Showing(BTreeMap<Arc<Path>, Published>);

#[derive(PartialEq)]
struct Published {
    uri: Uri,
    revision: Option<u64>,
    diagnostics: Vec<Diagnostic>,
}

impl Showing {
    pub fn differs(&self, path: &Path, diagnostics: &[Diagnostic]) -> bool {
        self.0.get(path).map_or(&[][..], |published| &published.diagnostics) != diagnostics
    }

    /// The revision of the file's buffer that was published, if it was open then.
    pub fn revision(&self, path: &Path) -> Option<u64> {
        self.0.get(path)?.revision
    }

    /// The files that may need publishing. Those that were touched last come last, so that whoever waits for the
    /// version just typed has all the other files by then.
    pub fn files(&self, snapshot: &Snapshot, found: &ByFile) -> Vec<Arc<Path>> {
        let open = snapshot.open.keys().map(|path| path.as_path().into());
        let all: BTreeSet<Arc<Path>> = self.0.keys().chain(found.keys()).cloned().chain(open).collect();
        let mut files = Vec::from_iter(all);
        files.sort_by_cached_key(|path| snapshot.open.get(&**path).map(|document| document.revision));
        files
    }

    /// Records a file's diagnostics, and returns what the editor must be sent to show them.
    pub fn update(
        &mut self,
        snapshot: &Snapshot,
        path: Arc<Path>,
        diagnostics: Vec<Diagnostic>,
    ) -> Vec<PublishDiagnosticsParams> {
        let document = snapshot.open.get(&*path);
        let uri = snapshot.uri(&path).filter(|_| document.is_some() || !diagnostics.is_empty());
        let after = uri.map(|uri| Published { uri, revision: document.map(|it| it.revision), diagnostics });
        if self.0.get(&path) == after.as_ref() {
            return Vec::new();
        }
        let is_left_behind = |before: &Published| {
            !before.diagnostics.is_empty() && after.as_ref().is_none_or(|after| after.uri != before.uri)
        };
        let cleared = self.0.remove(&path).filter(is_left_behind);
        let mut messages = Vec::from_iter(cleared.map(|it| PublishDiagnosticsParams::new(it.uri, Vec::new(), None)));
        if let Some(after) = after {
            let version = document.map(|document| document.version);
            messages.push(PublishDiagnosticsParams::new(after.uri.clone(), after.diagnostics.clone(), version));
            self.0.insert(path, after);
        }
        messages
    }
}
