//! `textDocument/hover`.

use std::cell::LazyCell;

use tfeach_eval::Cancel;
use tfeach_ide::impact::Marks;
use tower_lsp_server::ls_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::snapshot::Snapshot;

pub fn answer(snapshot: &Snapshot, params: HoverParams, cancel: &Cancel) -> Option<Hover> {
    let (view, cursor) = snapshot.cursor(&params.text_document_position_params)?;
    let compared = LazyCell::new(|| view.impact.at_hand(view.analysis, cancel));
    let values = tfeach_ide::hover(view.analysis, cursor, || Marks(compared.as_ref().map(|it| &it.report)), cancel);
    let is_documented = snapshot.settings.has_everyday_features();
    let documentation = if is_documented { tfeach_ide::documentation(view.analysis, cursor, cancel) } else { None };
    let hover = documentation.into_iter().chain(values).reduce(tfeach_ide::Hover::followed_by)?;
    let content = match snapshot.editor.reads_markdown {
        true => MarkupContent { kind: MarkupKind::Markdown, value: hover.markdown() },
        false => MarkupContent { kind: MarkupKind::PlainText, value: hover.plain_text() },
    };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(view.range(hover.span)) })
}
