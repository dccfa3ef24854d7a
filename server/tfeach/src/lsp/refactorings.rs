//! Refactorings as code actions, and `codeAction/resolve`.

use serde::{Deserialize, Serialize};
use tfeach_eval::{Assume, Cancel};
use tfeach_rewrite::refactors::{self, Offer, Reason, Refactoring};
use tfeach_syntax::Span;
use tower_lsp_server::jsonrpc::{self, Error};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Range, Uri, WorkspaceEdit,
};

use super::code_actions::is_wanted;
use super::snapshot::{Snapshot, View};

/// What an action may assume, and how its title says so.
const WAYS: [(Assume, &str); 3] = [
    (Assume::Nothing, ""),
    (Assume::Defaults, tfeach_rewrite::ASSUMING_DEFAULTS),
    (Assume::NoState, ", with no moved blocks (nothing is deployed)"),
];

/// What an action carries until the user picks it.
#[derive(Serialize, Deserialize)]
struct Deferred {
    name: String,
    key: Option<String>,
    /// The position in [`WAYS`].
    way: usize,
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
    let has_unseen_inputs = std::cell::LazyCell::new(|| refactors::has_unseen_inputs(view.analysis, selection, cancel));
    let mut actions = Vec::new();
    for (refactoring, Offer { title, key }) in tfeach_rewrite::refactorings(view.analysis, selection, cancel) {
        if !is_wanted(&kind(refactoring), params) {
            continue;
        }
        for (way, (assume, words)) in WAYS.into_iter().enumerate() {
            if !refactoring.may_assume(assume) {
                continue;
            }
            let mut action =
                CodeAction { title: format!("{title}{words}"), kind: Some(kind(refactoring)), ..CodeAction::default() };
            if is_deferred {
                let (uri, version) = (params.text_document.uri.clone(), version(view, selection));
                let deferred = Deferred {
                    name: refactoring.name.into(),
                    key: key.clone(),
                    way,
                    uri,
                    version,
                    range: params.range,
                };
                actions.push(CodeAction { data: serde_json::to_value(deferred).ok(), ..action });
                if !*has_unseen_inputs {
                    break;
                }
                continue;
            }
            match edit(view, refactoring, selection, key.as_deref(), assume, cancel) {
                Ok(edit) => {
                    // What works with fewer assumptions makes the other ways needless.
                    actions.push(CodeAction { edit: Some(edit), ..action });
                    break;
                }
                Err(reason) if editor.shows_disabled_actions && assume == Assume::Nothing => {
                    // Editors show the reason only on hover, if at all.
                    action.title = format!("{title} (refused: {})", reason.split(". ").next().unwrap_or_default());
                    action.disabled = Some(CodeActionDisabled { reason });
                    actions.push(action);
                }
                Err(_) => {}
            }
        }
    }
    actions
}

/// A refused action comes back disabled and with no edit, since editors show an error here as a fault of the server.
pub fn resolve(snapshot: &Snapshot, action: CodeAction, cancel: &Cancel) -> jsonrpc::Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    let deferred: Deferred = serde_json::from_value(data).map_err(|it| Error::invalid_params(it.to_string()))?;
    let refactoring = refactors::named(&deferred.name).ok_or_else(|| Error::invalid_params("no such refactoring"))?;
    let found = snapshot.find(&deferred.uri).and_then(|(view, file)| Some((view, view.span(file, deferred.range)?)));
    let current = found.filter(|(view, place)| version(*view, *place) == deferred.version);
    let (view, place) = current.ok_or_else(Error::content_modified)?;
    let (assume, _) = WAYS.get(deferred.way).ok_or_else(|| Error::invalid_params("no such action"))?;
    Ok(match edit(view, refactoring, place, deferred.key.as_deref(), *assume, cancel) {
        Ok(edit) => CodeAction { edit: Some(edit), ..action },
        Err(reason) => CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action },
    })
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
    assume: Assume,
    cancel: &Cancel,
) -> Result<WorkspaceEdit, Reason> {
    let fix = tfeach_rewrite::refactor(view.analysis.assuming(assume), refactoring, place, key, cancel)?;
    view.workspace_edit(&fix.edits).ok_or_else(|| "a file to edit has no URI".into())
}
