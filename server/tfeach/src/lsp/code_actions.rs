//! `textDocument/codeAction`.

use std::collections::BTreeSet;

use rayon::prelude::*;
use tfeach_check::Finding;
use tfeach_check::rules::avoidable_loss;
use tfeach_eval::Cancel;
use tfeach_eval::paths::{path_of, relative};
use tfeach_rewrite::Fix;
use tfeach_syntax::{FileId, Span};
use tfeach_values::show::printable;
use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams};

use super::diagnostics::{SOURCE, diagnostic};
use super::snapshot::{Snapshot, View};

/// A selection or a declaration may have hundreds, each of whose fixes takes an evaluation, and no menu shows that many.
const MOST_FINDINGS: usize = 16;

pub fn answer(snapshot: &Snapshot, params: CodeActionParams, cancel: &Cancel) -> Option<Vec<CodeActionOrCommand>> {
    let (view, file) = snapshot.find(&params.text_document.uri)?;
    let selection = view.span(file, params.range)?;
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX, &params) {
        actions.extend(quick_fixes(view, selection, &params, cancel)?);
    }
    let mut refactorings = super::refactorings::actions(view, selection, &params, cancel);
    // The fix of a hint is a refactoring too.
    let is_same = |fix: &CodeAction, refactoring: &CodeAction| {
        fix.title.strip_prefix(&refactoring.title).is_some_and(|files| files.is_empty() || files.starts_with(" ("))
    };
    refactorings.retain(|refactoring| !actions.iter().any(|fix| is_same(fix, refactoring)));
    actions.extend(refactorings);
    actions.extend(super::previews::actions(view, selection, &params, cancel));
    Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
}

/// Kinds form a tree: asking for `refactor` includes `refactor.rewrite`.
pub fn is_wanted(kind: &CodeActionKind, params: &CodeActionParams) -> bool {
    let includes = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    params.context.only.as_ref().is_none_or(|only| only.iter().any(includes))
}

fn quick_fixes(view: View, selection: Span, params: &CodeActionParams, cancel: &Cancel) -> Option<Vec<CodeAction>> {
    // Some editors name the diagnostics of the whole line, wherever on it the cursor is.
    let named = params.context.diagnostics.iter().filter(|diagnostic| diagnostic.source.as_deref() == Some(SOURCE));
    let named: Vec<Span> = named.filter_map(|diagnostic| view.span(selection.file, diagnostic.range)).collect();
    let is_here = |finding: &Finding| finding.span.touches(selection) || named.contains(&finding.span);
    let is_related = |finding: &Finding| finding.related.iter().any(|related| related.span.touches(selection));
    // While a module's many callers are still being checked, they are waited for only to find a diagnostic that the
    // editor shows here.
    let early = if view.analysis.is_quick() { None } else { view.analysis.check_at(selection, cancel) };
    let early = early.filter(|early| named.is_empty() || early.iter().any(is_here));
    let mut findings = early.or_else(|| view.analysis.check_files(&[selection.file], cancel))?;
    let has_losses = view
        .impact
        .at_hand(view.analysis, cancel)
        .is_some_and(|it| it.report.shown().any(|it| !it.impact.pairs.is_empty()));
    let compared = has_losses.then(|| view.impact.compare(view.analysis, cancel).ok()).flatten();
    findings.extend(compared.iter().flat_map(|it| it.findings(view.analysis)));
    findings.retain(|finding| view.snapshot.settings.shows(finding) && (is_here(finding) || is_related(finding)));
    findings.sort_by_key(|finding| !is_here(finding));
    findings.truncate(MOST_FINDINGS);
    let fixes_of = |finding: &Finding| match compared.as_ref().filter(|_| finding.rule == &avoidable_loss::RULE) {
        Some(compared) => Vec::from_iter(compared.fix(view.analysis, finding, cancel)),
        None => tfeach_rewrite::fixes(view.analysis, finding, cancel),
    };
    let fixes: Vec<Vec<Fix>> = findings.par_iter().map(fixes_of).collect();
    let mut actions: Vec<CodeAction> = Vec::new();
    for (finding, fixes) in findings.iter().zip(fixes) {
        // An editor takes a linked diagnostic to be in the document that it asked about.
        let linked = (finding.span.file == selection.file).then(|| diagnostic(view, finding));
        for (rank, fix) in fixes.into_iter().enumerate() {
            let Some(edit) = view.workspace_edit(&fix.edits) else { continue };
            // One edit can repair several findings.
            if let Some(same) = actions.iter_mut().find(|action| action.edit.as_ref() == Some(&edit)) {
                same.diagnostics.get_or_insert_default().extend(linked.clone());
                continue;
            }
            actions.push(CodeAction {
                is_preferred: view.snapshot.editor.marks_preferred.then_some(rank == 0 && fix.keeps_instances()),
                title: fix.title.clone() + &other_files(&fix, selection.file),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(Vec::from_iter(linked.clone())),
                edit: Some(edit),
                ..CodeAction::default()
            });
        }
    }
    Some(actions)
}

/// Names the files that a fix changes out of sight, for the end of its title.
fn other_files(fix: &Fix, shown: FileId) -> String {
    let here = path_of(shown);
    let others = fix.edits.iter().map(|edit| edit.span.file).filter(|file| *file != shown);
    let names: BTreeSet<String> = others.map(|file| relative(&path_of(file), here.parent().unwrap_or(&here))).collect();
    let also = if fix.edits.iter().any(|edit| edit.span.file == shown) { "also " } else { "" };
    let named = match &Vec::from_iter(names)[..] {
        [] => return String::new(),
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        [first, rest @ ..] => format!("{first} and {} more files", rest.len()),
    };
    format!(" ({also}in {})", printable(&named))
}
