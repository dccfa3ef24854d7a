//! `--format text`: each finding with its source lines, then a summary.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use tfeach_check::Severity;
use tfeach_rewrite::Fix;
use tfeach_syntax::Span;

use super::targets::Target;
use super::{Entry, Report, fix_label};
use crate::cli::output::{counted, printable};
use crate::place::Visible;

/// Laying out an excerpt takes time for all its text, though little of it would be shown.
const MOST_SHOWN_BYTES: usize = 50_000;

pub(super) fn render(report: &Report, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let findings = report.entries.iter().map(|entry| renderer.render(&[finding(report, entry)]) + "\n\n");
    // The renderer disarms the source lines, except for these control characters.
    findings.collect::<String>().replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}")
        + &summary(report)
        + &gaps(report)
}

fn gaps(report: &Report) -> String {
    let lines: String = report.unchecked.iter().map(|it| format!("  {}\n", printable(&it.line))).collect();
    if lines.is_empty() { lines } else { format!("Not fully checked:\n{lines}") }
}

fn finding(report: &Report, entry: &Entry) -> Group<'static> {
    let finding = &entry.finding;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::INFO.with_name("hint"),
    };
    let mut lines = entry.message.lines().map(printable);
    let title = level.primary_title(lines.next().unwrap_or_default()).id(finding.rule.name);
    let mut group = Group::with_title(title).element(excerpt(report, entry, finding.span, None).unwrap_or_else(|| {
        let location = &entry.location;
        Origin::path(printable(&location.file)).line(location.line).char_column(location.column).into()
    }));
    let mut notes = Vec::new();
    for related in &finding.related {
        let label = printable(&related.message.to_string());
        match excerpt(report, entry, related.span, Some(label.clone())) {
            Some(excerpt) => group = group.element(excerpt),
            None => {
                let location = report.locate(entry, related.span);
                notes.push(format!("{}:{}: {label}", printable(&location.file), location.line));
            }
        }
    }
    let details: Vec<String> = lines.skip_while(String::is_empty).collect();
    notes.extend((!details.is_empty()).then(|| details.join("\n")));
    let fix = |fix: &Fix| Level::HELP.with_name(fix_label(fix)).message(printable(&fix.title));
    group
        .elements(notes.into_iter().map(|note| Level::NOTE.no_name().message(note)))
        .elements(entry.fixes.iter().map(fix))
}

/// The lines of a span and no others, since only those are known to hold no secret.
fn excerpt(report: &Report, entry: &Entry, span: Span, label: Option<String>) -> Option<Element<'static>> {
    let source = entry.analysis.workspace().source(span.file).ok().filter(|_| !entry.analysis.holds_secret(span))?;
    let visible = Visible::of(&source);
    let (first_line, before) = visible.locate(span.start as usize);
    // A span that ends with its line does not reach into the next.
    let last_line = source.lines().line((span.end as usize).saturating_sub(1)).max(first_line);
    let shown = before.start..visible.line_range(last_line).end;
    if shown.len() > MOST_SHOWN_BYTES {
        return None;
    }
    let end = source.text.floor_char_boundary((span.end as usize).clamp(before.end, shown.end));
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let annotation = kind.span(before.len()..end - shown.start).label(label);
    let snippet = Snippet::source(source.text[shown].to_owned()).line_start(first_line + 1);
    Some(snippet.path(printable(&report.locate(entry, span).file)).annotation(annotation).into())
}

pub(super) fn summary(report: &Report) -> String {
    let (mut modules, mut files) = (0, 0);
    for target in report.targets {
        match &target.files {
            Some(named) => files += named.len(),
            None => modules += target.analysis.layout().modules.iter().filter(|it| !it.is_copy).count(),
        }
    }
    let units = |target: &Target| target.analysis.layout().units(target.analysis.workspace()).count();
    let checked = match (modules, files) {
        (0, 0) => counted(report.targets.iter().map(units).sum(), "Terragrunt unit"),
        (_, 0) => counted(modules, "module"),
        (0, _) => format!("what uses {}", counted(files, "file")),
        _ => format!("{} and what uses {}", counted(modules, "module"), counted(files, "file")),
    };
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Hint, "hint")]
        .map(|(severity, noun)| (report.count(severity), noun));
    let found: Vec<String> = counts.iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(*count, noun)).collect();
    let found = if found.is_empty() { "no problems".into() } else { found.join(", ") };
    let found = if report.accepted == 0 { found } else { format!("{found}, and {} in the baseline", report.accepted) };
    match report.hidden_hints {
        0 => format!("Checked {checked}: {found}.\n"),
        hidden => format!("Checked {checked}: {found}. Add --hints to see {}.\n", counted(hidden, "hint")),
    }
}
