//! `textDocument/prepareRename` and `textDocument/rename`.

use tfeach_eval::Cancel;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::refactorings;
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

pub fn answer(snapshot: &Snapshot, params: RenameParams, cancel: &Cancel) -> Result<Option<WorkspaceEdit>> {
    let Some((view, at)) = snapshot.cursor(&params.text_document_position) else { return Ok(None) };
    let renamed = tfeach_rewrite::rename(view.analysis, at, &params.new_name, cancel).map_err(refactorings::refusal)?;
    Ok(view.workspace_edit(&renamed.fix.edits))
}
