//! What the modules need and no copy supplies.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tfeach_eval::installed::{self, Remote};
use tfeach_eval::providers::Pins;
use tfeach_eval::settings::Dialect;
use tfeach_eval::version::Range;
use tfeach_eval::{Dependencies, Module, Workspace};
use tfeach_syntax::{FileId, Span, Str};

use super::credentials;
use crate::cli::check::targets::Target;
use crate::cli::location::Location;
use crate::cli::working_directory;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    Module(Remote),
    /// By address.
    Provider(Str, Range),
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
        let is_asked_for = |module: &Arc<Module>| {
            target.files.as_ref().is_none_or(|files| module.files().any(|file| files.contains(&file)))
        };
        for unit in layout.scenarios.iter().filter_map(|it| workspace.unit(it.root)) {
            let is_asked_for = target.files.as_ref().is_none_or(|files| unit.files.iter().any(|it| files.contains(it)));
            if let Some(source) = &unit.source
                && let Some(text) = source.as_str()
                && unit.copied.is_none()
                && is_asked_for
            {
                let origin = Origin { span: source.origin(), dialect: workspace.module(unit.folder).dialect };
                search.call(text, None, &Pins::locked(workspace, unit.folder), origin);
            }
        }
        // Roots come first, each under its own lock file. A module that they share is in the layout under only one.
        let roots = layout.scenarios.iter().map(|it| workspace.module_under(it.root, Pins::locked(workspace, it.root)));
        let modules = roots.chain(layout.modules.iter().cloned());
        modules.filter(is_asked_for).for_each(|module| search.module(&module, None));
    }
    let mut listed = BTreeSet::new();
    all.retain(|download| {
        // One download of a package brings all its subdirectories.
        let whole = match &download.wanted {
            Wanted::Module(remote) => Wanted::Module(Remote { subdirectory: String::new(), ..remote.clone() }),
            provider => provider.clone(),
        };
        !tried.contains(&download.wanted) && listed.insert(whole)
    });
    tried.extend(all.iter().map(|download| download.wanted.clone()));
    Ok(all)
}

struct Search<'a> {
    workspace: &'a Workspace,
    here: &'a Path,
    entered: HashSet<(FileId, Pins)>,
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
        if !self.entered.insert((module.directory, module.pins.clone())) {
            return;
        }
        let at = |span| origin.unwrap_or(Origin { span, dialect: module.dialect });
        for call in module.calls.values() {
            if let Some(callee) = call.directory {
                self.module(&self.workspace.module_under(callee, module.pins.clone()), origin);
            } else if let (Some(source), Some(constraint)) = (call.source(), module.version_of(call)) {
                self.call(source, constraint, &module.pins, at(call.block.header()));
            }
        }
        for resource in module.resources.values() {
            let provider = module.provider(resource);
            if !provider.has_table() {
                let wanted = Wanted::Provider(provider.address.clone(), provider.versions);
                self.add(
                    provider.address.to_string(),
                    provider.versions.written(),
                    wanted,
                    at(resource.block.header()),
                );
            }
        }
    }

    fn call(&mut self, source: &str, constraint: Option<Str>, pins: &Pins, origin: Origin) {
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
        self.module(&self.workspace.module_under(copy, pins.clone()), Some(origin));
    }

    fn add(&mut self, source: String, constraint: Option<String>, wanted: Wanted, origin: Origin) {
        let Location { file, line, .. } = Location::of(origin.span, self.workspace, self.here);
        let place = format!("{file}:{line}");
        self.found.push(Download { wanted, source, constraint, dialect: origin.dialect, place });
    }
}
