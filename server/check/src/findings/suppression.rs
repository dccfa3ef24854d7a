//! What the user says about findings: severities and exclusions in `tfeach.toml`, and ignore comments.

use std::ops::RangeInclusive;

use tfeach_eval::settings::Level;

use super::finding::{Finding, Severity};
use crate::prelude::*;

const MARK: &str = "tfeach:";

/// The findings as the settings and comments nearest to each would have them.
pub(crate) fn configured(analysis: &Analysis, findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let (workspace, ignores) = (analysis.workspace(), Ignores::default());
    let is_ignored = |it: &Finding| [it.span, it.site].iter().any(|place| ignores.cover(workspace, it, *place));
    let legacy = Cache::default();
    findings.filter(|it| !is_ignored(it)).filter_map(|it| with_settings(analysis, it, &legacy)).collect()
}

/// Terraform had another language before 0.12. A module that only such roots call is written in it too.
fn is_legacy(analysis: &Analysis, folder: FileId) -> bool {
    let is_old = |it: FileId| analysis.workspace().module(it).is_for_before((0, 12));
    if is_old(folder) {
        return true;
    }
    // That language had references only inside strings. Asking who calls a module means reading all the others.
    if analysis.workspace().module(folder).written_blocks().any(has_bare_reference) {
        return false;
    }
    let layout = analysis.layout();
    let roots: Vec<FileId> =
        layout.with_callers([folder]).into_iter().filter(|it| layout.callers(*it).is_empty()).collect();
    !roots.is_empty() && roots.into_iter().all(is_old)
}

fn has_bare_reference(block: &Block) -> bool {
    block.body.attributes.iter().any(|it| it.value.as_attr().is_some())
}

/// `legacy` keeps the answers of [`is_legacy`].
fn with_settings(analysis: &Analysis, finding: Finding, legacy: &Cache<FileId, bool>) -> Option<Finding> {
    let path = path_of(finding.span.file);
    let folder = id_of(path.parent()?);
    let settings = analysis.workspace().settings(folder);
    let is_legacy =
        || FileKind::of(&path) == Some(FileKind::Config) && legacy.get_or(&folder, || is_legacy(analysis, folder));
    let severity = match settings.rules.iter().find(|it| it.rule == finding.rule.name).map(|it| it.level) {
        _ if settings.excludes(&path) || is_legacy() => return None,
        Some(Level::Off) => return None,
        Some(Level::Hint) => Severity::Hint,
        Some(Level::Warning) => Severity::Warning,
        Some(Level::Error) => Severity::Error,
        None => finding.severity,
    };
    Some(Finding { severity, ..finding })
}

/// The ignore comments of the files asked about so far.
#[derive(Default)]
pub(crate) struct Ignores(RefCell<FxHashMap<FileId, Vec<IgnoreComment>>>);

/// `# tfeach: ignore RULE, RULE`.
pub(crate) struct IgnoreComment {
    pub rules: Vec<Span>,
    lines: RangeInclusive<usize>,
}

impl Ignores {
    /// Whether a comment at a call that renders or decodes the finding's file silences it. This is asked of each call
    /// by itself, before the findings of several calls become one.
    pub fn cover_call(&self, finding: &Finding, frame: &Frame) -> bool {
        let is_elsewhere = !frame.module().files().any(|file| file == finding.span.file);
        let item = frame.item().filter(|_| is_elsewhere).map(|item| frame.module().span(item));
        let in_item = finding.related.iter().map(|it| it.span).filter(|span| item.is_some_and(|it| it.contains(*span)));
        frame.template_calls().map(|call| call.span).chain(in_item).any(|it| self.cover(frame.workspace(), finding, it))
    }

    fn cover(&self, workspace: &Workspace, finding: &Finding, place: Span) -> bool {
        let Ok(source) = workspace.source(place.file) else { return false };
        let mut files = self.0.borrow_mut();
        files.entry(place.file).or_insert_with(|| ignore_comments(&source)).iter().any(|comment| {
            comment.lines.contains(&source.lines().line(place.start as usize))
                && comment.rules.iter().any(|name| source.slice(*name) == finding.rule.name)
        })
    }
}

pub(crate) fn ignore_comments(source: &Source) -> Vec<IgnoreComment> {
    if !source.text.contains(MARK) {
        return Vec::new();
    }
    let is_hcl = source.has_body();
    let comments = if is_hcl { tfeach_syntax::comments(source.id, &source.text) } else { Vec::new() };
    let mut ends = FxHashMap::default();
    if is_hcl {
        note_ends(source, &source.body().tree, &mut ends);
    }
    let lines = source.lines();
    let read = |(offset, _): (usize, &str)| {
        let line = lines.line(offset);
        let range = lines.line_range(line);
        let before = source.text[range.start..offset].trim_end();
        let code = before.strip_suffix('#').or_else(|| before.strip_suffix("//"))?;
        let is_alone = code.trim_start_matches('\u{feff}').trim().is_empty();
        let last_comment = comments[..comments.partition_point(|it| it.start as usize <= offset)].last();
        // In a heredoc, a comment has to stand alone. Anywhere else in a string it is only text.
        if is_hcl && !is_alone && last_comment.is_none_or(|it| it.end as usize <= offset) {
            return None;
        }
        let rules = rule_names(source, Span::new(source.id, offset + MARK.len(), range.end))?;
        Some(IgnoreComment { rules, lines: if is_alone { lines_below(source, line, &ends) } else { line..=line } })
    };
    source.text.match_indices(MARK).filter_map(read).collect()
}

/// The names after `ignore`, up to the first that no comma follows. The rest of the comment is the user's reason.
fn rule_names(source: &Source, comment: Span) -> Option<Vec<Span>> {
    let mut rest = source.slice(comment).trim_start().strip_prefix("ignore ")?;
    let mut names = Vec::new();
    loop {
        rest = rest.trim_start();
        let length = rest.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(rest.len());
        let start = comment.end as usize - rest.len();
        names.extend((length > 0).then(|| Span::new(source.id, start, start + length)));
        match rest[length..].trim_start().strip_prefix(',') {
            Some(more) => rest = more,
            None => return Some(names),
        }
    }
}

/// The next line of code, with the rest of the block, argument or entry that starts on it.
fn lines_below(source: &Source, comment: usize, ends: &FxHashMap<usize, usize>) -> RangeInclusive<usize> {
    let lines = source.lines();
    let text_of = |line: usize| &source.text[lines.line_range(line)];
    let is_code = |line: &usize| {
        let text = text_of(*line).trim_start();
        !text.is_empty() && !text.starts_with('#') && !text.starts_with("//")
    };
    let mut code = (comment..lines.line_count()).filter(is_code);
    let Some(first) = code.next() else { return comment..=comment };
    let indentation = |line: usize| text_of(line).len() - text_of(line).trim_start().len();
    let last = ends.get(&first).copied().or_else(|| code.take_while(|it| indentation(*it) > indentation(first)).last());
    first..=last.unwrap_or(first)
}

/// Notes, for each line on which a block, an argument or an object's entry starts, the line on which it ends.
fn note_ends(source: &Source, body: &Body, ends: &mut FxHashMap<usize, usize>) {
    let mut note = |span: Span| {
        let end = ends.entry(source.lines().line(span.start as usize)).or_default();
        *end = source.lines().line(span.end as usize).max(*end);
    };
    body.blocks.iter().for_each(|block| note(block.span()));
    for attribute in &body.attributes {
        note(attribute.span());
        attribute.value.walk(&mut |expr| {
            if let ExprKind::Object(items) = &expr.kind {
                items.iter().for_each(|item| note(item.span()));
            }
        });
    }
    body.blocks.iter().for_each(|block| note_ends(source, &block.body, ends));
}
