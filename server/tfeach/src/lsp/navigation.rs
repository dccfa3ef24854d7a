//! `textDocument/definition`, `textDocument/references` and `textDocument/documentHighlight`.

use tfeach_check::occurrences::{symbol_at, symbol_in_file};
use tfeach_check::probe::Effort;
use tfeach_eval::Cancel;
use tower_lsp_server::ls_types::*;

use super::snapshot::Snapshot;

pub fn definition(
    snapshot: &Snapshot,
    params: GotoDefinitionParams,
    cancel: &Cancel,
) -> Option<GotoDefinitionResponse> {
    let (view, at) = snapshot.cursor(&params.text_document_position_params)?;
    let places = tfeach_ide::definition(view.analysis, at, cancel).into_iter().filter_map(|span| view.location(span));
    Some(GotoDefinitionResponse::Array(places.collect()))
}

pub fn references(snapshot: &Snapshot, params: ReferenceParams, cancel: &Cancel) -> Option<Vec<Location>> {
    let (view, at) = snapshot.cursor(&params.text_document_position)?;
    let symbol = symbol_at(view.analysis, at, Effort::Quick, cancel)?;
    let declarations = symbol.declarations.iter().filter(|_| params.context.include_declaration);
    Some(declarations.chain(&symbol.uses).chain(&symbol.history).filter_map(|span| view.location(*span)).collect())
}

pub fn highlights(
    snapshot: &Snapshot,
    params: DocumentHighlightParams,
    cancel: &Cancel,
) -> Option<Vec<DocumentHighlight>> {
    let (view, at) = snapshot.cursor(&params.text_document_position_params)?;
    let symbol = symbol_in_file(view.analysis, at, cancel)?;
    let declarations = symbol.declarations.iter().map(|span| (span, DocumentHighlightKind::WRITE));
    let all =
        declarations.chain(symbol.uses.iter().chain(&symbol.history).map(|span| (span, DocumentHighlightKind::READ)));
    let here = all.filter(|(span, _)| span.file == at.file);
    Some(here.map(|(span, kind)| DocumentHighlight { range: view.range(*span), kind: Some(kind) }).collect())
}
