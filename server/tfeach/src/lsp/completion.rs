//! `textDocument/completion`.

use tfeach_eval::Cancel;
use tfeach_ide::{Completion, CompletionKind};
use tower_lsp_server::ls_types::*;

use super::snapshot::{Snapshot, View};

pub fn options() -> CompletionOptions {
    CompletionOptions { trigger_characters: Some([".", "[", "\"", "{"].map(String::from).into()), ..Default::default() }
}

pub fn answer(snapshot: &Snapshot, params: CompletionParams, cancel: &Cancel) -> Option<CompletionResponse> {
    let (view, at) = snapshot.cursor(&params.text_document_position)?;
    let mut found = tfeach_ide::complete(view.analysis, at, snapshot.editor.takes_snippets, cancel);
    // A list that opens by itself after a bracket would take the Enter that was meant to start a new line.
    let trigger = params.context.and_then(|context| context.trigger_character);
    let source = view.analysis.workspace().source(at.file).ok()?;
    let opens_marker = source.text.get(..at.start as usize).is_some_and(|it| it.ends_with("${") || it.ends_with("%{"));
    if matches!(trigger.as_deref(), Some("[" | "{")) && !opens_marker {
        found.retain(|completion| completion.kind == CompletionKind::Key);
    }
    Some(CompletionResponse::Array(found.into_iter().enumerate().map(|(rank, it)| item(view, rank, it)).collect()))
}

fn item(view: View, rank: usize, completion: Completion) -> CompletionItem {
    let Completion { label, kind, detail, value, edit, filter } = completion;
    CompletionItem {
        label,
        kind: Some(match kind {
            CompletionKind::Attribute => CompletionItemKind::FIELD,
            CompletionKind::Key if view.snapshot.editor.has_member_kind => CompletionItemKind::ENUM_MEMBER,
            CompletionKind::Key => CompletionItemKind::VALUE,
            CompletionKind::Name => CompletionItemKind::VARIABLE,
            CompletionKind::Entry => CompletionItemKind::PROPERTY,
            CompletionKind::Snippet => CompletionItemKind::SNIPPET,
        }),
        detail: Some(detail),
        // A plain string is not read as Markdown.
        documentation: value.map(Documentation::String),
        sort_text: Some(format!("{rank:06}")),
        filter_text: Some(filter),
        insert_text_format: (kind == CompletionKind::Snippet).then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(view.range(edit.span), edit.text))),
        ..Default::default()
    }
}
