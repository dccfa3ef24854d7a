//! What the editor can do, and what the server offers it.

use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::encoding::Encoding;
use super::settings::Settings;
use super::{environments, previews};

/// The server's own watcher sees every file that is read. The editor's reports cover disks where that one is blind.
const WATCHED_FILES: &str = "**/*.{tf,tofu,tfvars,tftpl,tpl,hcl,toml,json,yaml,yml,csv}";

#[derive(Clone, Copy, Default)]
pub struct Editor {
    pub encoding: Encoding,
    pub takes_snippets: bool,
    pub takes_versioned_edits: bool,
    pub applies_edits: bool,
    pub resolves_edits: bool,
    pub shows_disabled_actions: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
    pub reads_markdown: bool,
    pub refreshes_hints: bool,
    pub follows_analysis: bool,
    pub takes_code_actions: bool,
    pub marks_preferred: bool,
    pub shows_related: bool,
    pub prepares_renames: bool,
    pub shows_documents: bool,
    pub has_member_kind: bool,
    pub nests_symbols: bool,
}

impl Editor {
    pub fn of(client: &ClientCapabilities) -> Editor {
        let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let has_utf8 = encodings.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8));
        let workspace = client.workspace.as_ref();
        let actions = client.text_document.as_ref().and_then(|it| it.code_action.as_ref());
        let resolved = actions.filter(|it| it.data_support == Some(true)).and_then(|it| it.resolve_support.as_ref());
        let completion = client.text_document.as_ref().and_then(|it| it.completion.as_ref());
        let hover_formats = client.text_document.as_ref().and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let symbols = client.text_document.as_ref().and_then(|it| it.document_symbol.as_ref());
        Editor {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            takes_snippets: completion.and_then(|it| it.completion_item.as_ref()?.snippet_support) == Some(true),
            takes_versioned_edits: workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes) == Some(true),
            applies_edits: workspace.and_then(|it| it.apply_edit) == Some(true),
            resolves_edits: resolved.is_some_and(|it| it.properties.iter().any(|property| property == "edit")),
            shows_disabled_actions: actions.and_then(|it| it.disabled_support) == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            watches_files: workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration) == Some(true),
            reads_markdown: hover_formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
            refreshes_hints: workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support) == Some(true),
            takes_code_actions: actions.is_some_and(|it| it.code_action_literal_support.is_some()),
            marks_preferred: actions.and_then(|it| it.is_preferred_support) == Some(true),
            shows_related: client
                .text_document
                .as_ref()
                .and_then(|it| it.publish_diagnostics.as_ref()?.related_information)
                == Some(true),
            prepares_renames: client.text_document.as_ref().and_then(|it| it.rename.as_ref()?.prepare_support)
                == Some(true),
            shows_documents: client
                .window
                .as_ref()
                .and_then(|it| it.show_document.as_ref())
                .is_some_and(|it| it.support),
            has_member_kind: completion
                .is_some_and(|it| it.completion_item_kind.as_ref().is_some_and(|it| it.value_set.is_some())),
            nests_symbols: symbols.and_then(|it| it.hierarchical_document_symbol_support) == Some(true),
            follows_analysis: client.experimental.as_ref().is_some_and(|it| it["tfeachAnalysed"] == true),
        }
    }
}

pub fn offered(editor: Editor, settings: &Settings) -> ServerCapabilities {
    // Some editors ask only the first server that offers a feature, so one that is left to another is not offered.
    let everyday = if settings.has_everyday_features() { everyday_features() } else { ServerCapabilities::default() };
    ServerCapabilities {
        position_encoding: Some(match editor.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        })),
        completion_provider: Some(super::completion::options()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(if editor.prepares_renames { super::rename::options() } else { OneOf::Left(true) }),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![environments::SELECT.into(), previews::OPEN.into(), previews::SHOW_IMPACT.into()],
            ..Default::default()
        }),
        // An editor that takes only commands could apply none of the actions.
        code_action_provider: editor.takes_code_actions.then(|| {
            CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![
                    CodeActionKind::QUICKFIX,
                    CodeActionKind::REFACTOR_EXTRACT,
                    CodeActionKind::REFACTOR_REWRITE,
                    previews::KIND,
                ]),
                resolve_provider: Some(true),
                ..Default::default()
            })
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            ..Default::default()
        }),
        ..everyday
    }
}

fn everyday_features() -> ServerCapabilities {
    ServerCapabilities {
        document_formatting_provider: Some(OneOf::Left(true)),
        signature_help_provider: Some(super::completion::signature_options()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        semantic_tokens_provider: Some(super::outline::token_options().into()),
        ..Default::default()
    }
}

pub fn file_watching() -> Registration {
    Registration {
        id: "tfeach-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({ "watchers": [{ "globPattern": WATCHED_FILES }] })),
    }
}
