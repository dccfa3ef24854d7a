//! A refactoring loses no comment.

use crate::prelude::*;

/// The edits, and more that put each comment that they drop above its argument.
pub(super) fn kept(workspace: &Workspace, edits: Vec<Edit>) -> Vec<Edit> {
    let mut rescued = Vec::new();
    for edit in &edits {
        let Ok(source) = workspace.source(edit.span.file) else { continue };
        for comment in source.comments().iter().filter(|comment| edit.span.contains(**comment)) {
            let text = source.slice(*comment).trim_end();
            let argument = source.around(edit.span).attribute;
            let argument = argument.filter(|_| !edits.iter().any(|it| it.text.contains(text)));
            rescued.extend(argument.map(|it| Edit::before(it.span(), format!("{text}\n"))));
        }
    }
    rescued.sort_by_key(|edit| edit.span);
    [rescued, edits].concat()
}
