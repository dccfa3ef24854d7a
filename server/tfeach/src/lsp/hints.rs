//! `textDocument/inlayHint`, and telling the editor when what it has asked for is out of date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfeach_eval::Cancel;
use tfeach_eval::paths::FileKind;
use tfeach_ide::Hint;
use tfeach_ide::impact::Marks;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{InlayHint, InlayHintParams};

use super::documents::Document;
use super::extensions::Analysed;
use super::settings::Settings;
use super::snapshot::Snapshot;

pub fn answer(snapshot: &Snapshot, params: InlayHintParams, cancel: &Cancel) -> Option<Vec<InlayHint>> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let hint = |Hint { at, label }| InlayHint {
        position: view.range(at).start,
        label: String::into(label),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let compared = view.impact.at_hand(view.analysis, cancel);
    let marks = Marks(compared.as_ref().map(|it| &it.report));
    Some(
        tfeach_ide::hints(view.analysis, view.span(file, params.range)?, marks, cancel).into_iter().map(hint).collect(),
    )
}

/// What things were like when the editor was last told of a change.
#[derive(Default)]
pub struct Refresher {
    settings: Settings,
    open: Arc<BTreeMap<PathBuf, Document>>,
}

impl Refresher {
    /// Called when a snapshot has been analysed, so that a burst of changes costs one refresh.
    pub fn refresh(&mut self, snapshot: &Snapshot, client: &Client, runtime: &Handle) {
        let is_touched =
            |(path, now): &(&PathBuf, &Document)| self.open.get(*path).is_none_or(|it| it.revision != now.revision);
        let touched: Vec<&Path> = snapshot.open.iter().filter(is_touched).map(|(path, _)| path.as_path()).collect();
        let mut hinted = snapshot.open.keys().filter(|path| FileKind::of(path) == Some(FileKind::Config));
        // An editor asks again by itself about the file that is being edited.
        let is_behind = snapshot.projects.iter().any(|it| it.impact.was_late());
        let is_stale =
            hinted.any(|path| touched != [path.as_path()] || self.settings != snapshot.settings || is_behind);
        *self = Refresher { settings: snapshot.settings.clone(), open: snapshot.open.clone() };
        let (client, editor) = (client.clone(), snapshot.editor);
        runtime.spawn(async move {
            if editor.follows_analysis {
                client.send_notification::<Analysed>(()).await;
            }
            if is_stale && editor.refreshes_hints {
                let _ = client.inlay_hint_refresh().await;
            }
        });
    }
}
