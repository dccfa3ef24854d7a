//! Routes each message. No handler awaits before it has made its change or taken its snapshot, and none waits
//! for the editor, which could leave the server unable to exit.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tfeach_check::occurrences::bound_name_at;
use tfeach_check::probe::Effort;
use tfeach_eval::Cancel;
use tokio::runtime::Handle;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, ClientSocket, LanguageServer, LspService};

use super::capabilities::{self, Editor};
use super::previews::{self, Document, Shelf};
use super::projects::Folder;
use super::session::Session;
use super::settings::Settings;
use super::snapshot::{Snapshot, View};
use super::watcher::{Watcher, Watching};
use super::{
    code_actions, completion, environments, extensions, formatting, hints, hover, navigation, outline, rename, request,
    worker,
};
use crate::disk;
use crate::lsp::uris::file_path;

pub struct Server {
    client: Client,
    session: OnceLock<Arc<Session>>,
    previews: Shelf,
    was_shut_down: Arc<AtomicBool>,
}

pub fn service(was_shut_down: Arc<AtomicBool>) -> (LspService<Server>, ClientSocket) {
    LspService::build(|client| Server { client, session: OnceLock::new(), previews: Shelf::default(), was_shut_down })
        .custom_method("tfeach/environments", Server::environments)
        .custom_method("tfeach/outsideEnvironment", Server::outside_environment)
        .custom_method("tfeach/filesRead", Server::files_read)
        .custom_method("tfeach/instances", Server::instances)
        .custom_method("tfeach/renderings", Server::renderings)
        .custom_method("tfeach/render", Server::render)
        .finish()
}

impl Server {
    async fn environments(&self) -> Result<Value> {
        self.answer((), extensions::environments).await
    }

    async fn outside_environment(&self, params: extensions::FilesParams) -> Result<Vec<Uri>> {
        self.answer(params, extensions::outside_environment).await
    }

    async fn files_read(&self, params: extensions::FilesParams) -> Result<Vec<Uri>> {
        self.answer(params, extensions::files_read).await
    }

    async fn instances(&self, params: extensions::InstancesParams) -> Result<Option<Value>> {
        self.answer(params, extensions::instances).await
    }

    async fn renderings(&self, params: TextDocumentPositionParams) -> Result<Vec<Value>> {
        self.answer(params, extensions::renderings).await
    }

    async fn render(&self, params: extensions::RenderParams) -> Result<Option<String>> {
        self.answer(params, extensions::render).await
    }

    /// Answers a request from the latest snapshot.
    async fn answer<P: Send + 'static, T: Send + 'static>(
        &self,
        params: P,
        answer: fn(&Snapshot, P, &Cancel) -> T,
    ) -> Result<T> {
        let snapshot = self.session.get().ok_or_else(Error::invalid_request)?.snapshot();
        request::run(move |cancel| answer(&snapshot, params, cancel)).await
    }

    /// The same for a feature that may have been left to another server since it was offered.
    async fn answer_everyday<P: Send + 'static, T: Send + 'static>(
        &self,
        params: P,
        answer: fn(&Snapshot, P, &Cancel) -> Option<T>,
    ) -> Result<Option<T>> {
        self.answer((params, answer), |snapshot, (params, answer), cancel| {
            if snapshot.settings.has_everyday_features() { answer(snapshot, params, cancel) } else { None }
        })
        .await
    }

    /// tower-lsp passes on no notification before `initialize` has made the session.
    fn with_session(&self, handle: impl FnOnce(&Session)) {
        if let Some(session) = self.session.get() {
            handle(session);
        }
    }

    fn change_buffer(&self, change: impl FnOnce(&Session) -> Option<PathBuf>) {
        self.with_session(|session| {
            if let Some(path) = change(session) {
                session.buffer_changed(path);
            }
        });
    }

    fn configure(&self, session: &Session, sent: &Value) {
        for complaint in session.configure(sent) {
            request::warn(&self.client, complaint);
        }
    }

    fn show(&self, document: &Document) -> Result<Option<Value>> {
        let can_show = self.session.get().is_some_and(|it| it.editor.shows_documents);
        Ok(Some(self.previews.show(document, self.client.clone(), can_show)?.as_str().into()))
    }

    fn watch(&self, session: Arc<Session>, watching: Watching) -> std::io::Result<()> {
        let (client, runtime) = (self.client.clone(), Handle::current());
        let complain = move |error| {
            let message = format!("tfeach may miss changes that are made outside the editor: {error}");
            runtime.block_on(client.log_message(MessageType::WARNING, message));
        };
        std::thread::Builder::new().spawn(move || watching.run(|paths| session.disk_changed(paths), complain)).map(drop)
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let editor = Editor::of(&params.capabilities);
        let (watcher, watching) = Watcher::new();
        let session = self.session.get_or_init(|| Arc::new(Session::new(editor, watcher)));
        session.change_folders(first_folders(&params), &[]);
        let (options, mut settings) = (params.initialization_options.unwrap_or_default(), Settings::default());
        self.configure(session, &options);
        // A snapshot has the settings too, but taking one would start reading the folders.
        settings.update(&options);
        self.watch(session.clone(), watching).map_err(|_| Error::internal_error())?;
        Ok(InitializeResult {
            capabilities: capabilities::offered(editor, &settings),
            server_info: Some(ServerInfo { name: "tfeach".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let (Some(session), client) = (self.session.get(), self.client.clone()) else { return };
        if let Err(error) = worker::start(session.clone(), client.clone()) {
            client.show_message(MessageType::ERROR, format!("tfeach cannot start its analysis: {error}")).await;
        } else if session.editor.watches_files {
            tokio::spawn(async move { client.register_capability(vec![capabilities::file_watching()]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        self.previews.clear();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.change_buffer(|session| session.documents.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.change_buffer(|it| it.documents.edit(&uri, version, &params.content_changes, it.editor.encoding));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.change_buffer(|session| session.documents.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.change_buffer(|session| session.documents.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.with_session(|session| self.configure(session, &params.settings));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.with_session(|session| session.change_folders(folders(&added), &folders(&removed)));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let is_noise = |path: &Path| path.iter().any(|part| part == ".git" || part == "node_modules");
        let paths = params.changes.iter().filter_map(|change| file_path(&change.uri)).filter(|path| !is_noise(path));
        // If the file is a link, it is the link that changed.
        let resolved = paths.filter_map(|path| Some(disk::resolve_existing(path.parent()?).join(path.file_name()?)));
        self.with_session(|session| session.disk_changed(resolved.collect()));
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.answer(params, completion::answer).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.answer_everyday(params, completion::signature_help).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.answer_everyday(params, formatting::answer).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.answer_everyday(params, outline::document_symbols).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.answer_everyday(params, outline::workspace_symbols).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer_everyday(params, outline::folding_ranges).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.answer_everyday(params, outline::links).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.answer_everyday(params, outline::semantic_tokens).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.answer(params, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.answer(params, |snapshot, params, cancel| {
            let is_wanted = finds_name_at(snapshot, &params.text_document_position, cancel);
            if is_wanted { navigation::references(snapshot, params, cancel) } else { None }
        })
        .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.answer(params, |snapshot, params, cancel| {
            let is_wanted = finds_name_at(snapshot, &params.text_document_position_params, cancel);
            if is_wanted { navigation::highlights(snapshot, params, cancel) } else { None }
        })
        .await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.answer(params, rename::prepare).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let session = self.session.get().ok_or_else(Error::invalid_request)?;
        rename::answer(session.clone(), self.client.clone(), params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.answer(params, hover::answer).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer(params, hints::answer).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let (argument, client) = (params.arguments.into_iter().next(), self.client.clone());
        match (params.command.as_str(), self.session.get()) {
            (environments::SELECT, Some(session)) => {
                environments::select(session.clone(), client, argument).await.map(|()| None)
            }
            (previews::OPEN, _) => self.show(&self.answer(argument, previews::document).await??),
            (previews::SHOW_IMPACT, _) => {
                self.show(&self.answer((), |snapshot, (), cancel| previews::impact(snapshot, cancel)).await?)
            }
            _ => Err(Error::invalid_params("tfeach has no such command")),
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.answer(params, code_actions::answer).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let action = self.answer(action, super::refactorings::resolve).await??;
        if let Some(CodeActionDisabled { reason }) = &action.disabled {
            request::warn(&self.client, &format!("Refused: {reason}"));
        }
        Ok(action)
    }
}

/// Beside another server, only the names that it does not know are looked for: those of loops and templates.
fn finds_name_at(snapshot: &Snapshot, position: &TextDocumentPositionParams, cancel: &Cancel) -> bool {
    let is_bound = |(view, at): (View, _)| bound_name_at(view.analysis, at, Effort::Quick, cancel).is_some();
    snapshot.settings.has_everyday_features() || snapshot.cursor(position).is_some_and(is_bound)
}

fn folders(sent: &[WorkspaceFolder]) -> Vec<Folder> {
    sent.iter().filter_map(|folder| Folder::of(&folder.uri)).collect()
}

#[expect(deprecated, reason = "editors without workspace folders still send `rootUri`")]
fn first_folders(params: &InitializeParams) -> Vec<Folder> {
    match params.workspace_folders.as_deref() {
        None | Some([]) => params.root_uri.iter().filter_map(Folder::of).collect(),
        Some(sent) => folders(sent),
    }
}
