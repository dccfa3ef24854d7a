//! `textDocument/prepareRename` and `textDocument/rename`.

use tfeach_eval::Cancel;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::snapshot::Snapshot;

/// The protocol's code for a valid request that could not be carried out. Editors show its message.
const REQUEST_FAILED: i64 = -32803;

pub fn options() -> OneOf<bool, RenameOptions> {
    OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
}

pub fn prepare(
    snapshot: &Snapshot,
    params: TextDocumentPositionParams,
    cancel: &Cancel,
) -> Option<PrepareRenameResponse> {
    let (view, at) = snapshot.cursor(&params)?;
    let symbol = view.analysis.references(at, cancel)?;
    Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: view.range(symbol.span),
        placeholder: symbol.name.into(),
    })
}

pub fn answer(snapshot: &Snapshot, params: RenameParams, cancel: &Cancel) -> Result<Option<WorkspaceEdit>> {
    let Some((view, at)) = snapshot.cursor(&params.text_document_position) else { return Ok(None) };
    let edits = view.analysis.rename(at, &params.new_name, cancel).map_err(refusal)?;
    Ok(view.workspace_edit(&edits))
}

fn refusal(reason: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: reason.into(), data: None }
}
