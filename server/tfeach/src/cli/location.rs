//! Places as the command line reports them.

use std::path::Path;

use tfeach_eval::{Workspace, paths};
use tfeach_syntax::Span;

use crate::place::Visible;

/// Lines and columns start at 1, and columns count characters. The end column is the one after the last character.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Location {
    /// Relative to the working directory.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Location {
    pub fn of(span: Span, workspace: &Workspace, working_directory: &Path) -> Location {
        let source = workspace.source(span.file);
        let position = |offset: u32| {
            let Ok(source) = &source else { return (1, 1) };
            let (line, before) = Visible::of(source).locate(offset as usize);
            (line + 1, source.text[before].chars().count() + 1)
        };
        let ((line, column), (end_line, end_column)) = (position(span.start), position(span.end.max(span.start)));
        let file = match span.is_in_file() {
            true => paths::relative(&paths::path_of(span.file), working_directory),
            false => ".".into(),
        };
        Location { file, line, column, end_line, end_column }
    }
}
