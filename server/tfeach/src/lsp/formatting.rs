//! `textDocument/formatting`.

use std::ops::Range;

use tfeach_eval::paths::FileKind;
use tfeach_eval::{Cancel, Source};
use tfeach_syntax::Span;
use tfeach_syntax::format::{formatted, formatted_file};
use tower_lsp_server::ls_types::{DocumentFormattingParams, TextEdit};

use super::snapshot::Snapshot;
use crate::place::BYTE_ORDER_MARK;

/// The editor's wishes for indentation are ignored, since there is one right layout.
pub fn answer(snapshot: &Snapshot, params: DocumentFormattingParams, _: &Cancel) -> Option<Vec<TextEdit>> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let source = view.analysis.workspace().source(file).ok()?;
    let new = new_text(&source)?;
    // A byte order mark belongs to the editor's choice of encoding.
    let old = source.text.trim_start_matches(BYTE_ORDER_MARK);
    let start = source.text.len() - old.len();
    let edit = |(range, text): (Range<usize>, &str)| {
        TextEdit::new(view.range(Span::new(file, start + range.start, start + range.end)), text.into())
    };
    Some(changed_lines(old, new.trim_start_matches(BYTE_ORDER_MARK)).into_iter().map(edit).collect())
}

fn new_text(source: &Source) -> Option<String> {
    let is_terraforms =
        source.is_native() || [".tfmock.hcl", ".tfquery.hcl"].iter().any(|it| source.name().ends_with(it));
    if !is_terraforms || !source.body().errors.is_empty() {
        return None;
    }
    Some(match source.kind() {
        // Terragrunt's own formatter changes only blanks.
        Some(FileKind::Terragrunt) => formatted(&source.text),
        _ => formatted_file(&source.text, &source.body().tree),
    })
}

/// Small edits let an editor keep its cursor and marks. Lines are paired by number, since formatting seldom removes one.
fn changed_lines<'a>(old: &str, new: &'a str) -> Vec<(Range<usize>, &'a str)> {
    if old.lines().count() != new.lines().count() {
        return vec![(0..old.len(), new)];
    }
    let (mut changes, mut start) = (Vec::new(), 0);
    for (before, after) in old.split_inclusive('\n').zip(new.split_inclusive('\n')) {
        if before != after {
            let shared_end = before.bytes().rev().zip(after.bytes().rev()).take_while(|(a, b)| a == b).count();
            let kept = before.len() - before.ceil_char_boundary(before.len() - shared_end);
            changes.push((start..start + before.len() - kept, &after[..after.len() - kept]));
        }
        start += before.len();
    }
    changes
}
