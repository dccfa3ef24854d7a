//! `[environments.NAME]`, which stands for one environment in each of its roots and workspaces.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use globset::GlobBuilder;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tfeach_syntax::{FileId, Str};
use toml::Spanned;
use toml::de::DeTable;

use super::{Inline, Settings};
use crate::paths::{FileKind, id_of, name_of, path_of};
use crate::{Dependency, Workspace};

const WORKSPACE: &str = "{workspace}";
const ROOT: &str = "{root}";

pub struct Environment {
    pub name: Str,
    pub values_files: Vec<FileId>,
    pub vars: Vec<Arc<Inline>>,
    pub workspace: Option<Str>,
    pub state: Option<FileId>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct WrittenEnvironment {
    root: Option<Spanned<String>>,
    var_files: Vec<Spanned<String>>,
    vars: BTreeMap<String, IgnoredAny>,
    workspace: Option<String>,
    workspaces: Vec<String>,
    state: Option<Spanned<String>>,
}

impl Settings {
    pub fn environments_of(&self, root: FileId) -> impl Iterator<Item = &Environment> {
        self.environments.get(&root).into_iter().flatten()
    }

    pub(super) fn add_environments(
        &mut self,
        workspace: &Workspace,
        name: &str,
        written: &WrittenEnvironment,
        tree: &DeTable,
    ) {
        let vars = if written.vars.is_empty() { Vec::new() } else { self.vars_of(tree, name) };
        for root in self.roots(workspace, written.root.as_ref()) {
            let folder = path_of(root);
            let in_root = |path: &Spanned<String>| path.get_ref().replace(ROOT, name_of(&folder));
            let mut workspaces: Vec<Str> = written.workspaces.iter().map(Str::from).collect();
            let pattern = written.var_files.iter().map(in_root).find(|path| path.contains(WORKSPACE));
            if let Some((before, after)) = pattern.as_ref().and_then(|it| it.split_once(WORKSPACE))
                && workspaces.is_empty()
                && written.workspace.is_none()
            {
                workspaces = workspace.names_between(&self.directory, before, after, &mut self.named);
            }
            let mut members: Vec<(Str, Option<Str>)> =
                workspaces.into_iter().map(|it| (it.clone(), Some(it))).collect();
            if members.is_empty() {
                members.push((name.into(), written.workspace.as_ref().map(Str::from)));
            }
            for (name, own) in members {
                let filled = |path| {
                    Spanned::new(
                        Spanned::span(path),
                        in_root(path).replace(WORKSPACE, own.as_deref().unwrap_or(WORKSPACE)),
                    )
                };
                let values_files =
                    written.var_files.iter().filter_map(|it| self.existing_file(workspace, &filled(it))).collect();
                let state = written.state.as_ref().and_then(|it| self.existing_state(workspace, &filled(it)));
                let environment = Environment { name, values_files, vars: vars.clone(), workspace: own, state };
                self.environments.entry(root).or_default().push(environment);
            }
        }
    }

    fn roots(&mut self, workspace: &Workspace, written: Option<&Spanned<String>>) -> Vec<FileId> {
        let root = workspace.resolve(&self.directory.join(written.map_or(".", |it| it.get_ref())));
        self.named.insert(Dependency::File(root));
        let Some(written) = written.filter(|_| workspace.list(root).is_err()) else { return vec![root] };
        self.named.insert(Dependency::Tree(id_of(&self.directory)));
        let pattern = written.get_ref().trim_start_matches("./").trim_end_matches('/');
        let mut roots = Vec::new();
        if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build().map(|it| it.compile_matcher()) {
            let files = workspace.discover(&self.directory);
            let folders =
                files.iter().filter(|it| FileKind::of(it) == Some(FileKind::Config)).filter_map(|it| it.parent());
            let matches = folders.filter(|it| it.strip_prefix(&self.directory).is_ok_and(|below| glob.is_match(below)));
            roots = matches
                .map(PathBuf::from)
                .collect::<std::collections::BTreeSet<_>>()
                .iter()
                .map(|it| id_of(it))
                .collect();
        }
        if roots.is_empty() {
            self.note(written.span(), format!("there is no directory `{}` in the workspace", written.get_ref()));
        }
        roots
    }
}
