//! `textDocument/prepareRename` and `textDocument/rename`.

use std::sync::Arc;

use tfeach_eval::{Assume, Cancel};
use tfeach_rewrite::ASSUMING_DEFAULTS;
use tfeach_rewrite::refactors::Reason;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::request::{self, failure, warn};
use super::session::Session;
use super::snapshot::Snapshot;

pub fn options() -> OneOf<bool, RenameOptions> {
    OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
}

pub fn prepare(
    snapshot: &Snapshot,
    params: TextDocumentPositionParams,
    cancel: &Cancel,
) -> Option<PrepareRenameResponse> {
    let (view, at) = snapshot.cursor(&params)?;
    let (span, name) = tfeach_rewrite::name_at(view.analysis, at, cancel)?;
    Some(PrepareRenameResponse::RangeWithPlaceholder { range: view.range(span), placeholder: name.into() })
}

#[derive(PartialEq)]
struct Renamed {
    edit: Option<WorkspaceEdit>,
    notes: Vec<String>,
}

pub async fn answer(session: Arc<Session>, client: Client, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    match attempt(&session, &params, Assume::Nothing).await? {
        Ok(renamed) => Ok(renamed.told(&client)),
        Err(reason) => {
            if session.editor.applies_edits {
                tokio::spawn(offer_way_on(session, client, params));
            }
            Err(failure(format!("Refused: {reason}")))
        }
    }
}

/// A rename has no menu in which to choose an assumption, so the user is asked where that is all that it lacks.
async fn offer_way_on(session: Arc<Session>, client: Client, params: RenameParams) -> Option<()> {
    let offered = attempt(&session, &params, Assume::Defaults).await.ok()?.ok()?;
    let choice = MessageActionItem { title: format!("Rename{ASSUMING_DEFAULTS}"), properties: Default::default() };
    let question = "This rename is safe only if no deployment overrides the defaults of the root's variables.";
    client.show_message_request(MessageType::WARNING, question, Some(vec![choice])).await.ok()??;
    // The answer may come at any time.
    if !attempt(&session, &params, Assume::Defaults).await.ok()?.is_ok_and(|it| it == offered) {
        warn(&client, "The files have changed since, so nothing was renamed.");
        return None;
    }
    client.apply_edit(offered.told(&client)?).await.ok().map(drop)
}

async fn attempt(
    session: &Session,
    params: &RenameParams,
    assume: Assume,
) -> Result<std::result::Result<Renamed, Reason>> {
    let (snapshot, params) = (session.snapshot(), params.clone());
    let work = move |cancel: &Cancel| {
        let Some((view, at)) = snapshot.cursor(&params.text_document_position) else {
            return Ok(Renamed { edit: None, notes: Vec::new() });
        };
        let renamed = tfeach_rewrite::rename(view.analysis.assuming(assume), at, &params.new_name, cancel)?;
        Ok(Renamed { edit: view.workspace_edit(&renamed.fix.edits), notes: renamed.notes })
    };
    request::run(work).await
}

impl Renamed {
    /// Shows the notes, and gives the edit.
    fn told(self, client: &Client) -> Option<WorkspaceEdit> {
        if !self.notes.is_empty() {
            warn(client, &format!("With this rename, note: {}.", self.notes.join("; ")));
        }
        self.edit
    }
}
