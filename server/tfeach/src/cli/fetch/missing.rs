//! What the modules need and no copy supplies.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tfeach_eval::installed::{self, Remote};
use tfeach_eval::settings::Dialect;
use tfeach_eval::{Dependencies, Module, Workspace};
use tfeach_syntax::{FileId, Span, Str};

use super::credentials;
use crate::cli::check::targets::Target;
use crate::cli::location::Location;
use crate::cli::working_directory;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    Module(Remote),
}

pub struct Download {
    pub wanted: Wanted,
    /// As Terraform is to be given it.
    pub source: String,
    pub constraint: Option<String>,
    pub dialect: Option<Dialect>,
    /// The user's file and line that first ask for it.
    pub place: String,
}

impl Download {
    /// With no credentials.
    pub fn name(&self) -> String {
        let version = self.constraint.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        format!("`{}`{version}", credentials::hidden(&self.source))
    }
}

/// Those that are not in `tried`, to which they are added.
pub fn downloads(targets: &[Target], tried: &mut BTreeSet<Wanted>) -> Result<Vec<Download>> {
    let (here, mut all) = (working_directory()?, Vec::new());
    for target in targets {
        let (workspace, layout) = (target.analysis.workspace(), target.analysis.layout());
        let mut search = Search { workspace, here: &here, entered: HashSet::new(), found: &mut all };
        let is_asked_for = |module: &&Arc<Module>| {
            target.files.as_ref().is_none_or(|files| module.files().any(|file| files.contains(&file)))
        };
        let mut modules = workspace.modules_from(layout.modules.iter().filter(is_asked_for).map(|it| it.directory));
        modules.sort_by_key(|module| module.path.clone());
        modules.iter().for_each(|module| search.module(module, None));
    }
    // One download of a package brings all its subdirectories.
    let mut packages = HashSet::new();
    all.retain(|download| {
        let is_first = |wanted: &Wanted, packages: &mut HashSet<_>| match wanted {
            Wanted::Module(remote) => packages.insert((remote.package.clone(), remote.constraint.clone())),
        };
        !tried.contains(&download.wanted) && is_first(&download.wanted, &mut packages)
    });
    tried.extend(all.iter().map(|download| download.wanted.clone()));
    Ok(all)
}

struct Search<'a> {
    workspace: &'a Workspace,
    here: &'a Path,
    /// The copies that have been searched.
    entered: HashSet<FileId>,
    found: &'a mut Vec<Download>,
}

/// The place in the user's own files that leads to a download.
#[derive(Clone, Copy)]
struct Origin {
    span: Span,
    dialect: Option<Dialect>,
}

impl Search<'_> {
    /// `origin` is absent for the user's own modules.
    fn module(&mut self, module: &Module, origin: Option<Origin>) {
        let at = |span| origin.unwrap_or(Origin { span, dialect: module.dialect });
        for call in module.calls.values() {
            if let (Some(source), Some(constraint)) = (call.source(), module.version_of(call)) {
                self.call(source, constraint, at(call.block.header()));
            }
        }
    }

    fn call(&mut self, source: &str, constraint: Option<Str>, origin: Origin) {
        let Some(remote) = Remote::parse(source, constraint.as_deref()) else { return };
        // For an absolute path, Terraform makes a link and downloads nothing.
        if remote.local_path().is_some_and(Path::is_dir) {
            return;
        }
        let Some(copy) = installed::find(self.workspace, source, constraint.as_deref(), &mut Dependencies::default())
        else {
            let source = installed::for_terraform(source).into();
            return self.add(source, remote.constraint.clone(), Wanted::Module(remote), origin);
        };
        if self.entered.insert(copy) {
            self.workspace.modules_from([copy]).iter().for_each(|module| self.module(module, Some(origin)));
        }
    }

    fn add(&mut self, source: String, constraint: Option<String>, wanted: Wanted, origin: Origin) {
        let Location { file, line, .. } = Location::of(origin.span, self.workspace, self.here);
        let place = format!("{file}:{line}");
        self.found.push(Download { wanted, source, constraint, dialect: origin.dialect, place });
    }
}
