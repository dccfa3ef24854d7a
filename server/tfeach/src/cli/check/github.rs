//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use tfeach_check::Severity;

use super::{Entry, Report};
use crate::cli::location::Location;
use crate::cli::output::printable;

pub(super) fn render(report: &Report) -> String {
    report.entries.iter().map(|entry| annotation(report, entry)).collect()
}

/// GitHub keeps ten annotations of each level, so the log has the total.
pub(super) fn summary(report: &Report) -> String {
    let notice = |line: &str| format!("::notice title={}::{}\n", property("tfeach: not fully checked"), data(line));
    let notices: String = report.unchecked.iter().map(|it| notice(&it.line)).collect();
    if report.entries.is_empty() { notices } else { notices + &super::text::summary(report) }
}

fn annotation(report: &Report, entry: &Entry) -> String {
    let finding = &entry.finding;
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let Location { file, line, column, end_line, end_column } = report.locate_in_repository(entry, finding.span);
    // GitHub takes columns only within one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    // The log shows only the message, and is all that is left of an annotation past the tenth.
    let mut lines: Vec<String> =
        format!("{}:{line}: {}", printable(&file), entry.message).lines().map(String::from).collect();
    lines.extend(finding.related.iter().map(|related| {
        let Location { file, line, .. } = report.locate_in_repository(entry, related.span);
        format!("{file}:{line}: {}", related.message)
    }));
    lines.extend(entry.fix_lines());
    let message = data(&lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"));
    let (file, title) = (property(&file), property(&format!("tfeach: {}", finding.rule.name)));
    format!("::{command} file={file},line={line},endLine={end_line}{columns},title={title}::{message}\n")
}

/// The runner undoes only these escapes, so other control characters are spelt out.
fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
