//! A value carries no mark until it reaches whatever makes it secret. A finding about the place where it was written
//! would quote it, so those quotations are taken out once the whole run is known.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_eval::Workspace;
use tfeach_eval::paths::FileKind;
use tfeach_syntax::{FileId, Span};

use crate::finding::Finding;
use crate::secret_names::{is_quoted, named_in};
use crate::unit::Outcome;

pub(crate) fn redact(workspace: &Workspace, outcomes: &[Arc<Outcome>], findings: &mut [&mut Finding]) {
    let places =
        |finding: &Finding| -> Vec<Span> { finding.related.iter().map(|it| it.span).chain([finding.span]).collect() };
    let mut secrets: FxHashMap<FileId, Vec<Span>> =
        findings.iter().flat_map(|finding| places(finding)).map(|place| (place.file, Vec::new())).collect();
    for span in outcomes.iter().filter(|_| !findings.is_empty()).flat_map(|outcome| &outcome.secrets) {
        secrets.entry(span.file).and_modify(|spans| spans.push(*span));
    }
    for spans in secrets.values_mut() {
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|inner, outer| outer.contains(*inner));
    }
    let touched = |place: Span| {
        let spans = &secrets[&place.file];
        spans.get(spans.partition_point(|it| it.end < place.start)).filter(|it| it.start <= place.end).copied()
    };
    for finding in findings {
        let places = places(finding);
        finding.secrets = places.iter().copied().filter_map(touched).collect();
        let named = places.into_iter().flat_map(|place| named_near(workspace, place));
        finding.secrets.extend(named.filter(|value| is_quoted(&workspace.text(*value), &finding.message)));
        if !finding.secrets.is_empty() {
            finding.message = redacted(workspace, &finding.secrets, &finding.message);
            for related in &mut finding.related {
                related.message = redacted(workspace, &finding.secrets, &related.message);
            }
        }
    }
}

/// The values with a secret's name that touch a place. A message quotes no more than the start of a large one.
fn named_near(workspace: &Workspace, place: Span) -> Vec<Span> {
    const BYTES_BEFORE: usize = 200;
    const BYTES_QUOTED: usize = 4_096;
    let (start, end) = (place.start as usize, place.end as usize);
    let range = start.saturating_sub(BYTES_BEFORE)..end.min(start + BYTES_QUOTED);
    let Ok(source) = workspace.source(place.file) else { return Vec::new() };
    named_in(&source, range).filter(|value| value.touches(place)).collect()
}

/// The text without its quotations from these spans.
pub(crate) fn redacted(workspace: &Workspace, secrets: &[Span], text: &str) -> String {
    let is_secret = |quote: char, quoted: &str| {
        // What follows an escape or a cut is not as it was written.
        let start = quoted.split(['\\', '…']).next().unwrap_or_default();
        let holds = |span: &Span| {
            // Backticks hold code, so in configuration they hold no more than names.
            let source =
                workspace.source(span.file).ok().filter(|it| quote == '"' || it.kind() != Some(FileKind::Config));
            source.is_some_and(|source| source.slice(*span).contains(start))
        };
        quoted.contains(char::is_alphanumeric) && secrets.iter().any(holds)
    };
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, quote, quoted, after)) = next_quotation(rest) {
        let shown = match quote {
            _ if is_secret(quote, quoted) => "…".into(),
            '`' => redacted(workspace, secrets, quoted),
            _ => quoted.into(),
        };
        kept += &format!("{before}{quote}{shown}{quote}");
        rest = after;
    }
    kept + rest
}

fn next_quotation(text: &str) -> Option<(&str, char, &str, &str)> {
    let start = text.find(['"', '`'])?;
    let (quote, inside) = (text[start..].chars().next()?, &text[start + 1..]);
    let mut is_escaped = false;
    let end = inside.find(|next| {
        let closes = next == quote && !is_escaped;
        is_escaped = quote == '"' && next == '\\' && !is_escaped;
        closes
    })?;
    Some((&text[..start], quote, &inside[..end], &inside[end + 1..]))
}
