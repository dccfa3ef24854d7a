//! `--format sarif`: SARIF 2.1.0, for code scanning services.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tfeach_check::{Related, Rule, Severity};
use tfeach_eval::paths::{FileKind, id_of, path_of};
use tfeach_syntax::Span;
use tower_lsp_server::ls_types::Uri;

use super::{Entry, Report};
use crate::cli::location::Location;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn render(report: &Report) -> Value {
    let rules: BTreeMap<&str, &Rule> =
        report.entries.iter().map(|it| (it.finding.rule.name, it.finding.rule)).collect();
    let mut earlier: HashMap<String, usize> = HashMap::new();
    let result = |entry: &Entry| {
        let finding = &entry.finding;
        let hash = identity_hash(report, entry);
        let occurrence = earlier.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        let related = finding.related.iter().enumerate().map(|(id, related)| {
            json!({ "id": id + 1, "message": message(&related.message.to_string()), "physicalLocation": place(report, entry, related.span) })
        });
        let lines: Vec<String> = [entry.message.clone()].into_iter().chain(entry.fix_lines()).collect();
        // GitHub shows a related place only where the message links to it.
        let link = |(id, related): (usize, &Related)| {
            format!("\n[{}]({})", without_links(&related.message.to_string()), id + 1)
        };
        let links: String = finding.related.iter().enumerate().map(link).collect();
        let fingerprint = format!("{hash}:{occurrence}");
        json!({
            "ruleId": finding.rule.name,
            "ruleIndex": rules.keys().position(|name| *name == finding.rule.name),
            "level": level(finding.severity),
            "message": { "text": escaped(&lines.join("\n")) + &links },
            "locations": [{ "physicalLocation": place(report, entry, finding.span) }],
            "relatedLocations": related.collect::<Vec<_>>(),
            // GitHub reads only the first of these.
            "partialFingerprints": { "primaryLocationLineHash": fingerprint, "tfeachFinding/v1": fingerprint },
        })
    };
    let results: Vec<Value> = report.entries.iter().map(result).collect();
    let notification = |line: &str| json!({ "level": "note", "message": message(&format!("Not checked: {line}.")) });
    let notifications: Vec<Value> = report.unchecked.iter().map(|it| notification(&it.line)).collect();
    let rules: Vec<Value> = rules.into_values().map(descriptor).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tfeach", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

/// The examples are left to `tfeach explain`, since viewers differ on whether they undo the doubling of braces.
fn descriptor(rule: &Rule) -> Value {
    let explanation = rule.explanation();
    let prose = explanation.split("```").next().unwrap_or_default().trim();
    let paragraphs: Vec<String> = prose.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect();
    let help = format!("{}\n\n`tfeach explain {}` shows examples.", paragraphs.join("\n\n"), rule.name);
    json!({
        "id": rule.name,
        "shortDescription": message(&paragraphs[0]),
        "fullDescription": message(&paragraphs.join(" ")),
        "help": { "text": escaped(&help), "markdown": with_doubled_braces(&help) },
    })
}

fn message(text: &str) -> Value {
    json!({ "text": escaped(text) })
}

/// In SARIF, `{0}` is a placeholder and `[text](target)` a link. Brackets that can make no link stay as they are,
/// so that an address such as `a.b[0]` reads well in every viewer.
fn escaped(text: &str) -> String {
    if text.contains("](") { without_links(text) } else { with_doubled_braces(text) }
}

fn without_links(text: &str) -> String {
    with_doubled_braces(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}

fn with_doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn place(report: &Report, entry: &Entry, span: Span) -> Value {
    let Location { file, line, column, end_line, end_column } = report.locate_in_repository(entry, span);
    let is_outside = Path::new(&file).starts_with("..");
    let artifact = match is_outside.then(|| Uri::from_file_path(path_of(span.file))).flatten() {
        Some(uri) => json!({ "uri": uri }),
        None => json!({ "uri": utf8_percent_encode(&file, ESCAPED_IN_PATH).to_string(), "uriBaseId": "%SRCROOT%" }),
    };
    let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
    json!({ "artifactLocation": artifact, "region": region })
}

/// Of the rule, the file, the declaration and the code, but of no line number or spacing. A secret is left out,
/// because a short one could be guessed from its hash.
fn identity_hash(report: &Report, entry: &Entry) -> String {
    let (span, workspace) = (entry.finding.span, entry.analysis.workspace());
    let path = path_of(span.file);
    let home = path.parent().filter(|_| FileKind::of(&path) == Some(FileKind::Config));
    let module = home.map(|home| workspace.module(id_of(home)));
    let declaration = module.and_then(|it| Some(it.address(it.item_at(span.at_start())?))).unwrap_or_default();
    let source = workspace.source(span.file).ok().filter(|_| !entry.analysis.holds_secret(span));
    let code = source.as_ref().and_then(|it| it.text.get(span.start as usize..span.end as usize)).unwrap_or_default();
    let code: String = code.split_whitespace().collect();
    let file = report.locate_in_repository(entry, span).file;
    let digest = Sha256::digest([entry.finding.rule.name, &file, &declaration, &code].join("\0"));
    digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_makes_no_placeholder_or_link() {
        assert_eq!(escaped("`a[0]` is {0}"), "`a[0]` is {{0}}");
        assert_eq!(escaped(r"\[here](1)"), r"\\\[here\](1)");
    }
}
