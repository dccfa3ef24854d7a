//! The findings that a project has accepted for now.
//!
//! An entry names a file, a rule and an argument. It has no line number, so it survives edits around it, and no code or
//! value, so it holds no secret.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tfeach_eval::paths::relative;

use super::finding::{Finding, Severity};
use crate::prelude::*;

/// A baseline of this name needs no setting.
pub const FILE_NAME: &str = "tfeach.baseline";
const HEADER: &str = "tfeach-baseline 1";

pub struct Baseline {
    /// Where its paths start.
    folder: PathBuf,
    /// How many findings each entry stands for.
    counts: BTreeMap<String, usize>,
}

impl Baseline {
    pub fn empty(folder: &Path) -> Baseline {
        Baseline { folder: folder.into(), counts: BTreeMap::new() }
    }

    /// The error completes "this is not a baseline:".
    pub fn parse(folder: &Path, text: &str) -> Result<Baseline, String> {
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        match lines.next() {
            Some(HEADER) => {}
            Some(other) if other.starts_with("tfeach-baseline ") => {
                return Err("it is of another version of tfeach".into());
            }
            _ => return Err(format!("its first line is not `{HEADER}`")),
        }
        let mut baseline = Baseline::empty(folder);
        for (position, line) in lines.enumerate().filter(|(_, line)| !line.is_empty()) {
            let read = line.rsplit_once('\t').and_then(|(entry, count)| Some((entry, count.parse::<usize>().ok()?)));
            let (entry, count) = read.ok_or_else(|| format!("line {} is no entry", position + 2))?;
            baseline.counts.insert(entry.into(), count);
        }
        Ok(baseline)
    }

    pub fn text(&self) -> String {
        let entries: String = self.counts.iter().map(|(entry, count)| format!("{entry}\t{count}\n")).collect();
        format!("{HEADER}\n{entries}")
    }

    pub fn add(&mut self, workspace: &Workspace, finding: &Finding) {
        *self.counts.entry(self.entry(workspace, finding)).or_default() += 1;
    }

    /// Whether the finding is accepted, which uses up one of its entry's count.
    pub fn take(&mut self, workspace: &Workspace, finding: &Finding) -> bool {
        let entry = self.entry(workspace, finding);
        let left = self.counts.get_mut(&entry).filter(|left| **left > 0 && finding.severity != Severity::Hint);
        left.map(|left| *left -= 1).is_some()
    }

    fn entry(&self, workspace: &Workspace, finding: &Finding) -> String {
        let mut names: Vec<&str> = Vec::new();
        let source = workspace.source(finding.span.file).ok().filter(|it| it.has_body());
        if let Some(around) = source.as_ref().map(|it| it.around(finding.span.at_start())) {
            for block in around.blocks {
                names.extend([&block.kind].into_iter().chain(&block.labels).map(|it| it.name.as_str()));
            }
            names.extend(around.attribute.map(|it| it.name.name.as_str()));
        }
        let file = relative(&path_of(finding.span.file), &self.folder);
        format!("{}\t{}\t{}", file.escape_debug(), finding.rule.name, names.join(".").escape_debug())
    }
}

/// The baselines that the settings name, or that have the usual name, each read once.
#[derive(Default)]
pub struct Configured(FxHashMap<FileId, Result<Baseline, String>>);

impl Configured {
    /// As [`Baseline::take`], of the baseline nearest to the finding.
    pub fn take(&mut self, workspace: &Workspace, finding: &Finding) -> bool {
        let Some(file) = nearest_to(workspace, &path_of(finding.span.file)) else { return false };
        let read = || {
            let source = workspace.source(file).map_err(ReadError::reason)?;
            Baseline::parse(source.path.parent().unwrap_or(workspace.root()), &source.text)
        };
        self.0.entry(file).or_insert_with(read).as_mut().is_ok_and(|it| it.take(workspace, finding))
    }

    /// Those that accept nothing since they cannot be read, each with the reason.
    pub fn unreadable(&self) -> impl Iterator<Item = (FileId, &String)> {
        self.0.iter().filter_map(|(file, baseline)| Some((*file, baseline.as_ref().err()?)))
    }
}

fn nearest_to(workspace: &Workspace, path: &Path) -> Option<FileId> {
    let mut folders = path.ancestors().skip(1).take_while(|it| it.starts_with(workspace.root()));
    workspace.settings(id_of(path.parent()?)).baseline.or_else(|| {
        folders.find_map(|folder| {
            let entries = workspace.list(id_of(folder)).ok()?;
            entries.iter().find(|it| it.name == FILE_NAME).map(|it| id_of(&it.path))
        })
    })
}
