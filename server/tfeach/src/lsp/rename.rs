//! `textDocument/prepareRename` and `textDocument/rename`.

use tfeach_check::occurrences::bound_name_at;
use tfeach_check::probe::Effort;
use tfeach_eval::Cancel;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::snapshot::Snapshot;
use super::{refactorings, request};

pub fn options() -> OneOf<bool, RenameOptions> {
    OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
}

pub fn prepare(
    snapshot: &Snapshot,
    params: TextDocumentPositionParams,
    cancel: &Cancel,
) -> Option<PrepareRenameResponse> {
    let (view, at) = snapshot.cursor(&params)?;
    let symbol = bound_name_at(view.analysis, at, Effort::Quick, cancel).map(|symbol| (symbol.span, symbol.name));
    let (span, name) = symbol.or_else(|| tfeach_rewrite::key_at(view.analysis, at, cancel))?;
    Some(PrepareRenameResponse::RangeWithPlaceholder { range: view.range(span), placeholder: name.into() })
}

pub fn answer(snapshot: &Snapshot, params: RenameParams, cancel: &Cancel) -> Result<Option<WorkspaceEdit>> {
    let Some((view, at)) = snapshot.cursor(&params.text_document_position) else { return Ok(None) };
    let is_key = bound_name_at(view.analysis, at, Effort::Quick, cancel).is_none()
        && tfeach_rewrite::key_at(view.analysis, at, cancel).is_some();
    let edits = if is_key {
        tfeach_rewrite::rename_key(view.analysis, at, &params.new_name, cancel).map_err(refactorings::refusal)?.edits
    } else {
        tfeach_ide::rename(view.analysis.protected(), at, &params.new_name, cancel).map_err(request::failure)?
    };
    Ok(view.workspace_edit(&edits))
}
