//! `textDocument/completion` and `textDocument/signatureHelp`.

use tfeach_eval::Cancel;
use tfeach_ide::{Completion, CompletionKind, CompletionScope};
use tower_lsp_server::ls_types::*;

use super::snapshot::{Snapshot, View};

pub fn options() -> CompletionOptions {
    CompletionOptions { trigger_characters: Some([".", "[", "\"", "{"].map(String::from).into()), ..Default::default() }
}

pub fn answer(snapshot: &Snapshot, params: CompletionParams, cancel: &Cancel) -> Option<CompletionResponse> {
    let (view, at) = snapshot.cursor(&params.text_document_position)?;
    let scope = CompletionScope {
        snippets: snapshot.editor.takes_snippets,
        everyday: snapshot.settings.has_everyday_features(),
    };
    let mut found = tfeach_ide::complete(view.analysis, at, scope, cancel);
    // A list that opens by itself after a bracket would take the Enter that was meant to start a new line.
    let trigger = params.context.and_then(|context| context.trigger_character);
    let source = view.analysis.workspace().source(at.file).ok()?;
    let opens_marker = source.text.get(..at.start as usize).is_some_and(|it| it.ends_with("${") || it.ends_with("%{"));
    if matches!(trigger.as_deref(), Some("[" | "{")) && !opens_marker {
        found.retain(|completion| completion.kind == CompletionKind::Key);
    }
    // There are too many resource types to send those that do not fit what is typed, so the editor has to ask again.
    let is_incomplete = found.iter().any(|completion| completion.kind == CompletionKind::ResourceType);
    let items = found.into_iter().enumerate().map(|(rank, it)| item(view, rank, it)).collect();
    Some(match is_incomplete {
        true => CompletionResponse::List(CompletionList { is_incomplete, items }),
        false => CompletionResponse::Array(items),
    })
}

fn item(view: View, rank: usize, completion: Completion) -> CompletionItem {
    let Completion { label, kind, detail, value, edit, filter, has_tab_stops } = completion;
    CompletionItem {
        filter_text: (filter != label).then_some(filter),
        label,
        kind: Some(match kind {
            CompletionKind::Attribute => CompletionItemKind::FIELD,
            CompletionKind::Key if view.snapshot.editor.has_member_kind => CompletionItemKind::ENUM_MEMBER,
            CompletionKind::Key => CompletionItemKind::VALUE,
            CompletionKind::Name => CompletionItemKind::VARIABLE,
            CompletionKind::Entry => CompletionItemKind::PROPERTY,
            CompletionKind::Block => CompletionItemKind::MODULE,
            CompletionKind::ResourceType => CompletionItemKind::CLASS,
            CompletionKind::Function => CompletionItemKind::FUNCTION,
            CompletionKind::Keyword => CompletionItemKind::KEYWORD,
            CompletionKind::Snippet => CompletionItemKind::SNIPPET,
        }),
        detail: Some(detail),
        // A plain string is not read as Markdown.
        documentation: value.map(Documentation::String),
        sort_text: Some(format!("{rank:06}")),
        insert_text_format: has_tab_stops.then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(view.range(edit.span), edit.text))),
        ..Default::default()
    }
}

pub fn signature_options() -> SignatureHelpOptions {
    SignatureHelpOptions { trigger_characters: Some(vec!["(".into(), ",".into()]), ..Default::default() }
}

pub fn signature_help(snapshot: &Snapshot, params: SignatureHelpParams, _: &Cancel) -> Option<SignatureHelp> {
    let (view, at) = snapshot.cursor(&params.text_document_position_params)?;
    let (function, active) = tfeach_ide::call_at(&*view.analysis.workspace().source(at.file).ok()?, at)?;
    let parameter = |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
    let signature = SignatureInformation {
        label: function.signature(),
        documentation: Some(Documentation::String(function.description.into())),
        parameters: Some(function.parameters().into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(active as u32),
    })
}
