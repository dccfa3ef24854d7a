//! `--format json`.

use anyhow::Result;
use serde::Serialize;
use tfeach_check::{Related, Severity};

use super::{Arguments, Entry, Report, Unchecked};
use crate::cli::location::Location;
use crate::cli::output;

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

/// What was not checked is in the list only on request, since its readers take an empty list for a clean result.
pub(super) fn print(report: &Report, arguments: &Arguments) -> Result<bool> {
    let mut all: Vec<JsonFinding> = report.entries.iter().map(|entry| finding(report, entry)).collect();
    for Unchecked { line, location } in &report.unchecked {
        if !arguments.fail_on_unchecked && !arguments.hints {
            output::tell("note", &format!("not fully checked: {line}"));
            continue;
        }
        let severity = if arguments.fail_on_unchecked { "warning" } else { "hint" };
        all.push(JsonFinding {
            rule: "unchecked",
            severity,
            message: line,
            location,
            related: Vec::new(),
            fixes: Vec::new(),
        });
    }
    output::print_json(&all)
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
