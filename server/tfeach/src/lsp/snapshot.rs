//! Everything at one moment, and the translation between its spans and the editor's URIs and positions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfeach_check::Analysis;
use tfeach_eval::Source;
use tfeach_eval::paths::{id_of, path_of};
use tfeach_rewrite::edit::Edit;
use tfeach_syntax::{FileId, Span};
use tower_lsp_server::ls_types::{
    DocumentChanges, Location, OneOf, OptionalVersionedTextDocumentIdentifier, Position, Range, TextDocumentEdit,
    TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit,
};

use super::capabilities::Editor;
use super::documents::Document;
use super::projects::{Folder, Project};
use super::settings::Settings;
use crate::disk;
use crate::lsp::uris::file_path;
use crate::place::Visible;

pub struct Snapshot {
    pub editor: Editor,
    pub settings: Settings,
    pub folders: Arc<Vec<Folder>>,
    /// By resolved path.
    pub open: Arc<BTreeMap<PathBuf, Document>>,
    pub projects: Vec<Project>,
}

/// One project of a snapshot.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub snapshot: &'a Snapshot,
    pub analysis: &'a Analysis,
    pub impact: &'a super::impact::Tracker,
}

impl Snapshot {
    pub fn view<'a>(&'a self, project: &'a Project) -> View<'a> {
        View { snapshot: self, analysis: &project.analysis, impact: &project.impact }
    }

    /// The file that a request is about, in its project.
    pub fn find(&self, uri: &Uri) -> Option<(View<'_>, FileId)> {
        let path = disk::resolve_existing(&file_path(uri)?);
        Some((self.view_of(&path)?, id_of(&path)))
    }

    /// The empty span at a request's position, in its project.
    pub fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(View<'_>, Span)> {
        let (view, file) = self.find(&at.text_document.uri)?;
        Some((view, view.span(file, Range::new(at.position, at.position))?))
    }

    pub fn view_of(&self, path: &Path) -> Option<View<'_>> {
        let covering = self.projects.iter().find(|it| it.directories.iter().any(|it| path.starts_with(it)));
        let project = covering.or_else(|| self.projects.iter().rfind(|project| path.starts_with(project.root())))?;
        Some(self.view(project))
    }

    /// The URI that the editor knows a file by, though it may have come there through a link.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        let in_folder = self.folders.iter().find_map(|it| Some(it.given.join(path.strip_prefix(&it.resolved).ok()?)));
        super::uris::of_path(in_folder.as_deref().unwrap_or(path))
    }

    /// A file as its buffer has it, or would if it were opened.
    fn visible<'a>(&self, source: &'a Source) -> Visible<'a> {
        match self.open.get(&*source.path) {
            Some(document) if document.shows_mark() => Visible::with_mark(source),
            _ => Visible::of(source),
        }
    }
}

impl View<'_> {
    /// In a file that cannot be read, every span is at the start.
    pub fn range(self, span: Span) -> Range {
        let Ok(source) = self.analysis.workspace().source(span.file) else { return Range::default() };
        let visible = self.snapshot.visible(&source);
        let position = |offset: u32| {
            let (line, before) = visible.locate(offset as usize);
            Position::new(line as u32, self.snapshot.editor.encoding.column(&source.text[before]))
        };
        Range::new(position(span.start), position(span.end.max(span.start)))
    }

    pub fn span(self, file: FileId, range: Range) -> Option<Span> {
        let source = self.analysis.workspace().source(file).ok()?;
        let [start, end] = [range.start, range.end].map(|position| {
            let line = self.snapshot.visible(&source).line_range(position.line as usize);
            line.start + self.snapshot.editor.encoding.bytes_before(source.text[line].chars(), position.character)
        });
        Some(Span::new(file, start.min(end), start.max(end)))
    }

    pub fn location(self, span: Span) -> Option<Location> {
        Some(Location::new(self.snapshot.uri(&path_of(span.file))?, self.range(span)))
    }

    /// Open files are named with their versions, so that an editor refuses an edit that comes too late.
    pub fn workspace_edit(self, edits: &[Edit]) -> Option<WorkspaceEdit> {
        let mut by_file: BTreeMap<(Uri, Option<i32>), Vec<TextEdit>> = BTreeMap::new();
        for edit in edits {
            let Location { uri, range } = self.location(edit.span)?;
            let version = self.snapshot.open.get(&*path_of(edit.span.file)).map(|document| document.version);
            by_file.entry((uri, version)).or_default().push(TextEdit::new(range, edit.text.clone()));
        }
        if !self.snapshot.editor.takes_versioned_edits {
            return Some(WorkspaceEdit::new(by_file.into_iter().map(|((uri, _), edits)| (uri, edits)).collect()));
        }
        let changes = by_file.into_iter().map(|((uri, version), edits)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        Some(WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(changes.collect())), ..Default::default() })
    }
}
