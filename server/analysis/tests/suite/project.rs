//! A project in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfeach_analysis::{Analysis, Finding, Severity};
use tfeach_eval::paths::{path_of, relative};
use tfeach_eval::{Cancel, Change, EmptyHost, Inputs, Scenario, Workspace};
use tfeach_syntax::Span;

pub struct Project {
    pub analysis: Analysis,
}

pub fn root() -> PathBuf {
    std::path::absolute("/project").unwrap()
}

/// The text is `main.tf`, up to the first line of the form `--- path`, which starts another file.
pub fn split_files(fixture: &str) -> Vec<(String, String)> {
    let mut files = vec![("main.tf".to_string(), String::new())];
    for line in fixture.split_inclusive('\n') {
        match line.strip_prefix("--- ") {
            Some(name) => files.push((name.trim().into(), String::new())),
            None => files.last_mut().unwrap().1.push_str(line),
        }
    }
    files.retain(|(name, text)| name != "main.tf" || !text.trim().is_empty());
    files
}

/// Every file below a directory, by relative path.
pub fn read_files(directory: &Path) -> Vec<(String, String)> {
    let mut files = Vec::new();
    let mut waiting = vec![directory.to_path_buf()];
    while let Some(path) = waiting.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push((relative(&path, directory), std::fs::read_to_string(&path).unwrap())),
        }
    }
    files.sort();
    files
}

/// Checks the findings, hints included, each written as `RULE FILE:LINE`.
#[track_caller]
pub fn assert_found(fixture: &str, expected: &[&str]) {
    let project = Project::new(fixture.trim_start_matches('\n'));
    let findings = project.findings();
    let summary = |finding: &Finding| {
        let (file, line, _) = project.place(finding.span);
        format!("{} {file}:{line}", finding.rule.name)
    };
    let found: Vec<String> = findings.iter().map(summary).collect();
    assert_eq!(found, expected, "\n{fixture}\n{}", project.describe(&findings));
}

impl Project {
    pub fn new(fixture: &str) -> Project {
        Project::of_files(&split_files(fixture))
    }

    pub fn of_files(files: &[(String, String)]) -> Project {
        let changes: Vec<Change> =
            files.iter().map(|(name, text)| Change::Text(root().join(name), text.into())).collect();
        let (workspace, _) = Workspace::new(Arc::new(EmptyHost), &root()).changed(&changes);
        Project { analysis: Analysis::new(workspace, vec![root()], Inputs::default()) }
    }

    /// Hints included.
    pub fn findings(&self) -> Vec<Finding> {
        self.analysis.check(&Cancel::default()).unwrap()
    }

    /// Errors and warnings.
    pub fn problems(&self) -> Vec<Finding> {
        self.findings().into_iter().filter(|finding| finding.severity > Severity::Hint).collect()
    }

    /// The top directory as `terraform plan` would take it.
    pub fn scenario(&self) -> Scenario {
        Scenario::as_planned(self.analysis.workspace(), &root(), &Inputs::default()).unwrap()
    }

    /// The file, first line and last line, counting from 1.
    pub fn place(&self, span: Span) -> (String, usize, usize) {
        let source = self.analysis.workspace().source(span.file).unwrap();
        let line = |offset: u32| source.lines().line(offset as usize) + 1;
        (relative(&path_of(span.file), &root()), line(span.start), line(span.end))
    }

    pub fn describe(&self, findings: &[Finding]) -> String {
        let describe = |finding: &Finding| {
            let (file, line, _) = self.place(finding.span);
            format!("{file}:{line} {:?} {}: {}\n", finding.severity, finding.rule.name, finding.message)
        };
        findings.iter().map(describe).collect()
    }
}
