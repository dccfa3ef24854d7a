//! From the paths on the command line to what is analysed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tfeach_check::{Analysis, Finding, Gap};
use tfeach_eval::paths::{FileKind, id_of, path_of, relative};
use tfeach_eval::{Cancel, Inputs, Layout};
use tfeach_syntax::{FileId, Str};

use crate::cli::{existing, inputs, output, progress, working_directory};
use crate::disk;

pub struct Target {
    pub analysis: Analysis,
    /// With these, only what uses them is checked.
    pub files: Option<Vec<FileId>>,
}

impl Target {
    pub fn findings(&self) -> Vec<Finding> {
        let never = Cancel::default();
        let findings = match &self.files {
            Some(files) => progress::spinner("Checking", || self.analysis.check_files(files, &never)),
            None => progress::bar("Checking", || self.analysis.progress(), || self.analysis.check(&never)),
        };
        findings.unwrap_or_default()
    }

    pub fn gaps(&self) -> Vec<Gap> {
        self.analysis.gaps(self.files.as_deref(), &Cancel::default()).unwrap_or_default()
    }
}

/// For each workspace, one target for its directories and one for its files.
pub fn of(paths: &[PathBuf], inputs: &Inputs) -> Result<Vec<Target>> {
    let targets = with_any_state(paths, inputs)?;
    targets.iter().try_for_each(|target| inputs::require_state(&target.analysis))?;
    Ok(targets)
}

/// The same, leaving out the file of `--state` if it is not one.
pub fn with_any_state(paths: &[PathBuf], inputs: &Inputs) -> Result<Vec<Target>> {
    let targets = perhaps_empty(paths, inputs)?;
    // A Terragrunt unit with a remote source has a scenario, and no module in the repository.
    let is_empty = |layout: &Layout| layout.modules.is_empty() && layout.scenarios.is_empty();
    if targets.iter().all(|target| is_empty(target.analysis.layout())) {
        // A hook names whichever files were changed, and those may have nothing to do with Terraform.
        ensure!(targets.iter().all(|target| target.files.is_some()), "found no Terraform configuration to check");
        output::tell("warning", "found no Terraform configuration to check");
    }
    Ok(targets)
}

/// The same, where it is no mistake to find no configuration.
pub fn perhaps_empty(paths: &[PathBuf], inputs: &Inputs) -> Result<Vec<Target>> {
    let here = working_directory()?;
    let mut groups: BTreeMap<(PathBuf, bool), Vec<PathBuf>> = BTreeMap::new();
    for given in paths {
        let path = existing(given)?;
        let is_file = path.is_file();
        ensure!(is_file || path.is_dir(), "`{}` is neither a regular file nor a directory", given.display());
        let directory = path.parent().filter(|_| is_file).unwrap_or(&path);
        groups.entry((disk::workspace_root(directory, Some(&here)), is_file)).or_default().push(path);
    }
    let target = |((root, are_files), paths): ((PathBuf, bool), Vec<PathBuf>)| match are_files {
        true => users_of(&root, &paths, inputs),
        false => Ok(Target { analysis: inputs::analyse(&root, paths, inputs)?, files: None }),
    };
    let targets: Vec<Target> = groups.into_iter().map(target).collect::<Result<_>>()?;
    for target in &targets {
        progress::spinner("Reading modules", || target.analysis.layout());
    }
    require_inputs_used(&targets, inputs, &here)?;
    Ok(targets)
}

/// A file may be used from anywhere in its workspace.
fn users_of(root: &Path, files: &[PathBuf], inputs: &Inputs) -> Result<Target> {
    let analysis = inputs::analyse(root, vec![root.into()], inputs)?;
    let found = analysis.workspace().discover(root);
    let in_ignored_folders = files.iter().filter(|it| FileKind::of(it).is_some() && found.binary_search(it).is_err());
    let directories: BTreeSet<&Path> = in_ignored_folders.filter_map(|file| file.parent()).chain([root]).collect();
    let analysis = analysis.with_directories(directories.into_iter().map(PathBuf::from).collect());
    Ok(Target { analysis, files: Some(files.iter().map(|file| id_of(file)).collect()) })
}

/// An input that goes nowhere would make a clean result mean less than the user thinks.
fn require_inputs_used(targets: &[Target], inputs: &Inputs, here: &Path) -> Result<()> {
    let analyses = || targets.iter().map(|target| &target.analysis);
    if let Some(name) = &inputs.environment {
        let known: BTreeSet<Str> = analyses().flat_map(|analysis| analysis.layout().environments()).collect();
        ensure!(known.contains(name), inputs::unknown_environment(name, &Vec::from_iter(known)));
    }
    let scenarios = || analyses().flat_map(|it| it.layout().scenarios.iter().map(move |scenario| (it, scenario)));
    let roots: Vec<_> = scenarios().map(|(analysis, scenario)| analysis.workspace().module(scenario.root)).collect();
    inputs::require_declared(inputs, &roots)?;
    for file in inputs::values_files(inputs) {
        if !scenarios().any(|(_, scenario)| scenario.files().any(|used| used == file)) {
            let file = relative(&path_of(file), here);
            output::tell("warning", &format!("`{file}` fits no root module here, so its values are not used"));
        }
    }
    if let Some(state) = &inputs.state
        && analyses().all(|it| inputs::require_state(it).is_ok())
        && scenarios().all(|(_, scenario)| scenario.state != Some(state.file))
    {
        let file = relative(&path_of(state.file), here);
        output::tell("warning", &format!("`{file}` has no object of any root module here, so it is not used"));
    }
    Ok(())
}
