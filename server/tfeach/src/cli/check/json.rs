//! `--format json`.

use serde::Serialize;
use tfeach_check::{Related, Severity};

use super::{Entry, Report};
use crate::cli::location::Location;

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    #[serde(flatten)]
    location: &'a Location,
    related: Vec<JsonRelated>,
    fixes: Vec<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonRelated {
    message: String,
    file: String,
    line: usize,
    end_line: usize,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    title: &'a str,
    safe: bool,
}

pub(super) fn render(report: &Report) -> impl Serialize {
    report.entries.iter().map(|entry| finding(report, entry)).collect::<Vec<_>>()
}

fn finding<'a>(report: &Report, entry: &'a Entry) -> JsonFinding<'a> {
    let related = |related: &'a Related| {
        let Location { file, line, end_line, .. } = report.locate(entry, related.span);
        JsonRelated { message: related.message.to_string(), file, line, end_line }
    };
    JsonFinding {
        rule: entry.finding.rule.name,
        severity: match entry.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "hint",
        },
        message: &entry.message,
        location: &entry.location,
        related: entry.finding.related.iter().map(related).collect(),
        fixes: entry.fixes.iter().map(|fix| JsonFix { title: &fix.title, safe: fix.is_safe() }).collect(),
    }
}
