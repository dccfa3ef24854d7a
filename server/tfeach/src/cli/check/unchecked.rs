//! What could not be checked, and what would settle it.

use std::collections::HashSet;
use std::path::Path;

use tfeach_check::{Gap, GapKind, describe};
use tfeach_eval::paths::path_of;

use super::targets::Target;
use crate::cli::location::Location;
use crate::cli::output::counted;

/// A line names this many things, and counts the rest.
const NAMED: usize = 3;

/// All the gaps of one kind.
pub(super) struct Unchecked {
    pub line: String,
    /// That of the first.
    pub location: Location,
}

pub(super) fn all(targets: &[Target], working_directory: &Path) -> Vec<Unchecked> {
    let mut gaps: Vec<Gap> = targets.iter().flat_map(Target::gaps).collect();
    // Targets can share modules.
    let mut places = HashSet::new();
    gaps.retain(|gap| places.insert((gap.kind, gap.span)));
    gaps.sort_by_key(|gap| gap.kind);
    let of_kind = |gaps: &[Gap]| {
        let mut workspaces = targets.iter().map(|target| target.analysis.workspace());
        let workspace = workspaces.find(|it| path_of(gaps[0].span.file).starts_with(it.root()));
        let workspace = workspace.unwrap_or(targets[0].analysis.workspace());
        Unchecked { line: line(gaps), location: Location::of(gaps[0].span, workspace, working_directory) }
    };
    gaps.chunk_by(|a, b| a.kind == b.kind).map(of_kind).collect()
}

fn line(gaps: &[Gap]) -> String {
    let (noun, why, remedy) = match gaps[0].kind {
        GapKind::Variable => ("block", "repeated over a variable with no value", "; use --var-file or --var"),
        GapKind::Module => ("call", "to a module that is not installed", "; run `tfeach fetch`"),
        GapKind::OutdatedModule => ("call", "to a module whose installed copy is out of date", "; run `tfeach fetch`"),
        GapKind::Source => ("Terragrunt unit", "whose source cannot be followed", ""),
        GapKind::File => ("read", "of a file that is missing or outside the workspace", ""),
        GapKind::DataSource => ("block", "repeated over a data source", "; use --state, or [stubs] in tfeach.toml"),
        GapKind::UnusedValues => ("values file", "in no environment", "; see `tfeach environments`"),
        GapKind::Provider => ("resource", "of a provider or version that is not bundled", "; run `tfeach fetch`"),
        GapKind::Undeclared => ("name", "that only a generated or git-ignored file could declare", ""),
        GapKind::Other => ("block", "repeated over some other value that tfeach cannot see", ""),
    };
    let mut named = HashSet::new();
    let subjects: Vec<&str> =
        gaps.iter().filter_map(|it| it.subject.as_deref()).filter(|it| named.insert(*it)).collect();
    let subjects =
        if subjects.is_empty() { String::new() } else { format!(" ({})", describe::names(&subjects, NAMED)) };
    format!("{} {why}{subjects}{remedy}", counted(gaps.len(), noun))
}
