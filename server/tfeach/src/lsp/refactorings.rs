//! Refactorings as code actions, and `codeAction/resolve`.

use serde::{Deserialize, Serialize};
use tfeach_eval::Cancel;
use tfeach_rewrite::refactors::{self, Offer, Reason, Refactoring};
use tfeach_syntax::Span;
use tower_lsp_server::jsonrpc::{self, Error};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Range, Uri, WorkspaceEdit,
};

use super::code_actions::is_wanted;
use super::snapshot::{Snapshot, View};

/// What an action carries until the user picks it.
#[derive(Serialize, Deserialize)]
struct Deferred {
    name: String,
    key: Option<String>,
    uri: Uri,
    version: Option<i32>,
    range: Range,
}

pub fn actions(view: View, selection: Span, params: &CodeActionParams, cancel: &Cancel) -> Vec<CodeAction> {
    let (editor, trigger) = (view.snapshot.editor, params.context.trigger_kind);
    let was_asked = trigger == Some(CodeActionTriggerKind::INVOKED);
    // Verifying evaluates every scenario, which is too much for each move of the cursor.
    let is_deferred = editor.resolves_edits && !was_asked;
    let has_wanted = refactors::all().iter().any(|it| is_wanted(&kind(it), params));
    if !has_wanted || !is_deferred && trigger == Some(CodeActionTriggerKind::AUTOMATIC) {
        return Vec::new();
    }
    let action = |(refactoring, Offer { title, key }): (&Refactoring, Offer)| {
        let kind = Some(kind(refactoring)).filter(|kind| is_wanted(kind, params))?;
        let action = CodeAction { title, kind: Some(kind), ..CodeAction::default() };
        if is_deferred {
            let (uri, version) = (params.text_document.uri.clone(), version(view, selection));
            let deferred = Deferred { name: refactoring.name.into(), key, uri, version, range: params.range };
            return Some(CodeAction { data: serde_json::to_value(deferred).ok(), ..action });
        }
        match edit(view, refactoring, selection, key.as_deref(), cancel) {
            Ok(edit) => Some(CodeAction { edit: Some(edit), ..action }),
            Err(reason) if editor.shows_disabled_actions => {
                Some(CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action })
            }
            Err(_) => None,
        }
    };
    tfeach_rewrite::refactorings(view.analysis, selection, cancel).into_iter().filter_map(action).collect()
}

pub fn resolve(snapshot: &Snapshot, action: CodeAction, cancel: &Cancel) -> jsonrpc::Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    let deferred: Deferred = serde_json::from_value(data).map_err(|it| Error::invalid_params(it.to_string()))?;
    let refactoring = refactors::named(&deferred.name).ok_or_else(|| Error::invalid_params("no such refactoring"))?;
    let found = snapshot.find(&deferred.uri).and_then(|(view, file)| Some((view, view.span(file, deferred.range)?)));
    let current = found.filter(|(view, place)| version(*view, *place) == deferred.version);
    let (view, place) = current.ok_or_else(Error::content_modified)?;
    let edit = edit(view, refactoring, place, deferred.key.as_deref(), cancel).map_err(refusal)?;
    Ok(CodeAction { edit: Some(edit), ..action })
}

/// An error that an editor shows to the user.
pub fn refusal(reason: Reason) -> Error {
    super::request::failure(format!("Refused: {reason}"))
}

fn kind(refactoring: &Refactoring) -> CodeActionKind {
    if refactoring.extracts { CodeActionKind::REFACTOR_EXTRACT } else { CodeActionKind::REFACTOR_REWRITE }
}

fn version(view: View, place: Span) -> Option<i32> {
    view.snapshot.open.get(&*tfeach_eval::paths::path_of(place.file)).map(|document| document.version)
}

fn edit(
    view: View,
    refactoring: &Refactoring,
    place: Span,
    key: Option<&str>,
    cancel: &Cancel,
) -> Result<WorkspaceEdit, Reason> {
    // The editor's folder may leave out callers that are elsewhere in the repository.
    let fix = tfeach_rewrite::refactor(&view.analysis.of_whole_workspace(), refactoring, place, key, cancel)?;
    view.workspace_edit(&fix.edits).ok_or_else(|| "a file to edit has no URI".into())
}
