//! The list of environments, for the command and for an editor's picker.

use std::path::Path;

use serde::Serialize;
use tfeach_eval::Purpose;

use crate::prelude::*;

#[derive(Serialize)]
pub struct Environment {
    pub root: String,
    pub name: Option<String>,
    pub kind: &'static str,
    pub workspace: Option<String>,
    /// Those that give its values, in the order of loading.
    pub files: Vec<String>,
}

/// Paths are relative to `from`.
pub fn environments(analysis: &Analysis, from: &Path) -> Vec<Environment> {
    let environment = |scenario: &Arc<Scenario>| Environment {
        root: relative(&path_of(scenario.root), from),
        name: Some(scenario.name.to_string()).filter(|name| !name.is_empty()),
        kind: match scenario.kind {
            Purpose::Deployment => "deployment",
            Purpose::Example => "example",
            Purpose::Test => "test",
        },
        workspace: scenario.workspace.as_ref().filter(|_| scenario.kind != Purpose::Test).map(Str::to_string),
        files: scenario.sources().into_iter().map(|file| relative(&path_of(file), from)).collect(),
    };
    let mut all: Vec<Environment> =
        analysis.layout().scenarios.iter().filter(|it| !it.is_common_part()).map(environment).collect();
    all.sort_by(|a, b| a.root.cmp(&b.root));
    all
}

impl Environment {
    /// All but its root and name, in one line.
    pub fn summary(&self) -> String {
        let workspace = self.workspace.as_ref().map(|name| format!(" in the workspace {name}")).unwrap_or_default();
        let files = if self.files.is_empty() { "no values files".into() } else { self.files.join(", ") };
        format!("{}{workspace}: {files}", self.kind)
    }
}
