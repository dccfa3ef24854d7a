//! What a file's structure tells: symbols, folding ranges, links and semantic tokens.

use tfeach_eval::Cancel;
use tfeach_eval::paths::{path_of, relative};
use tfeach_ide::{Heading, HeadingKind, LinkTarget, Role};
use tower_lsp_server::ls_types::*;

use super::snapshot::{Snapshot, View};

/// No list shows more, and the editor asks again as the query grows.
const MOST_WORKSPACE_SYMBOLS: usize = 256;

const TOKEN_TYPES: [(Role, SemanticTokenType); 7] = [
    (Role::Keyword, SemanticTokenType::KEYWORD),
    (Role::Type, SemanticTokenType::TYPE),
    (Role::Namespace, SemanticTokenType::NAMESPACE),
    (Role::Declared, SemanticTokenType::VARIABLE),
    (Role::LoopVariable, SemanticTokenType::PARAMETER),
    (Role::Attribute, SemanticTokenType::PROPERTY),
    (Role::Function, SemanticTokenType::FUNCTION),
];

pub fn document_symbols(
    snapshot: &Snapshot,
    params: DocumentSymbolParams,
    _: &Cancel,
) -> Option<DocumentSymbolResponse> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let headings = tfeach_ide::outline(&*view.analysis.workspace().source(file).ok()?);
    Some(if snapshot.editor.nests_symbols {
        DocumentSymbolResponse::Nested(headings.into_iter().map(|it| nested(view, it)).collect())
    } else {
        DocumentSymbolResponse::Flat(headings.into_iter().filter_map(|it| flat(view, it)).collect())
    })
}

pub fn workspace_symbols(
    snapshot: &Snapshot,
    params: WorkspaceSymbolParams,
    _: &Cancel,
) -> Option<WorkspaceSymbolResponse> {
    let mut symbols = Vec::new();
    for view in snapshot.projects.iter().map(|project| snapshot.view(project)) {
        let found = tfeach_ide::declarations(view.analysis, &params.query, MOST_WORKSPACE_SYMBOLS);
        symbols.extend(found.into_iter().filter_map(|it| flat(view, it)));
    }
    Some(WorkspaceSymbolResponse::Flat(symbols))
}

#[expect(deprecated, reason = "the field has to be given")]
fn nested(view: View, heading: Heading) -> DocumentSymbol {
    DocumentSymbol {
        name: heading.name,
        detail: None,
        kind: symbol_kind(heading.kind),
        tags: None,
        deprecated: None,
        range: view.range(heading.span),
        selection_range: view.range(heading.header),
        children: Some(heading.children.into_iter().map(|it| nested(view, it)).collect()),
    }
}

#[expect(deprecated, reason = "the field has to be given")]
fn flat(view: View, heading: Heading) -> Option<SymbolInformation> {
    Some(SymbolInformation {
        name: heading.name,
        kind: symbol_kind(heading.kind),
        tags: None,
        deprecated: None,
        location: view.location(heading.span)?,
        container_name: Some(relative(path_of(heading.span.file).parent()?, view.analysis.workspace().root())),
    })
}

fn symbol_kind(kind: HeadingKind) -> SymbolKind {
    match kind {
        HeadingKind::Block => SymbolKind::CLASS,
        HeadingKind::Module => SymbolKind::MODULE,
        HeadingKind::Value => SymbolKind::VARIABLE,
        HeadingKind::Argument => SymbolKind::PROPERTY,
    }
}

pub fn folding_ranges(snapshot: &Snapshot, params: FoldingRangeParams, _: &Cancel) -> Option<Vec<FoldingRange>> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let folds = tfeach_ide::folds(&*view.analysis.workspace().source(file).ok()?);
    let ranges = folds.into_iter().map(|fold| FoldingRange {
        start_line: fold.first_line as u32,
        end_line: fold.last_line as u32,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    });
    Some(ranges.collect())
}

pub fn links(snapshot: &Snapshot, params: DocumentLinkParams, _: &Cancel) -> Option<Vec<DocumentLink>> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let links = tfeach_ide::links(view.analysis, file).into_iter().filter_map(|(span, target)| {
        let target = match target {
            LinkTarget::File(file) => snapshot.uri(&path_of(file))?,
            LinkTarget::Page(url) => url.parse().ok()?,
        };
        Some(DocumentLink { range: view.range(span), target: Some(target), tooltip: None, data: None })
    });
    Some(links.collect())
}

pub fn token_options() -> SemanticTokensOptions {
    let legend =
        SemanticTokensLegend { token_types: TOKEN_TYPES.map(|(_, ty)| ty).into(), token_modifiers: Vec::new() };
    SemanticTokensOptions { legend, full: Some(SemanticTokensFullOptions::Bool(true)), ..Default::default() }
}

pub fn semantic_tokens(snapshot: &Snapshot, params: SemanticTokensParams, _: &Cancel) -> Option<SemanticTokensResult> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let source = view.analysis.workspace().source(file).ok()?;
    let columns = |start: usize, end: usize| snapshot.editor.encoding.column(&source.text[start..end]);
    let mut data = Vec::new();
    // The line and offset of the token before. Counting from there keeps a very long line cheap.
    let mut previous: Option<(usize, usize)> = None;
    for (span, role) in tfeach_ide::roles(&source) {
        let std::ops::Range { start, end } = span.range();
        let line = source.lines().line(start);
        let (delta_line, delta_start) = match previous.replace((line, start)) {
            None => (line, view.range(span).start.character),
            Some((above, offset)) if above == line => (0, columns(offset, start)),
            Some((above, _)) => (line - above, columns(source.lines().line_range(line).start, start)),
        };
        data.push(SemanticToken {
            delta_line: delta_line as u32,
            delta_start,
            length: columns(start, end),
            token_type: TOKEN_TYPES.iter().position(|(own, _)| *own == role)? as u32,
            token_modifiers_bitset: 0,
        });
    }
    Some(SemanticTokensResult::Tokens(SemanticTokens { result_id: None, data }))
}
