//! The values files that scripts pass to Terraform, and that tfeach does not evaluate.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use rustc_hash::FxHashSet;
use tfeach_syntax::FileId;

use super::Layout;
use crate::paths::{id_of, path_of};
use crate::{Module, Purpose, Workspace, may_be_script, passed_values_files};

/// How far to look into folders that hold no module, as in `.github/actions/deploy`.
const DEPTH: usize = 3;

impl Layout {
    /// A script that may run the root, with what it does, if it passes a file that is none of those in sight.
    pub(super) fn unseen_values_file(&self, workspace: &Workspace, root: &Module) -> Option<(FileId, String)> {
        let is_deployed = self.scenarios.iter().any(|it| it.root == root.directory && it.kind == Purpose::Deployment);
        // Whoever names the environments says that there are no others.
        if !is_deployed || root.settings.environments_of(root.directory).next().is_some() {
            return None;
        }
        let mut above = workspace.folders_above(&root.path);
        above.find_map(|folder| self.scripts.get_or(&id_of(folder), || self.unseen_from(workspace, folder)))
    }

    /// A script in a folder that leads to other modules is taken to be for those.
    fn unseen_from(&self, workspace: &Workspace, folder: &Path) -> Option<(FileId, String)> {
        let leads_to_module = self
            .above_modules
            .get_or_init(|| self.modules.iter().flat_map(|it| workspace.folders_above(&it.path)).map(id_of).collect());
        let enter = |below: &Path| {
            below.ancestors().take(DEPTH + 1).any(|it| it == folder) && !leads_to_module.contains(&id_of(below))
        };
        let others = workspace.files_below(folder, &enter).into_iter().filter(|it| may_be_script(&it.name));
        let mut seen = FxHashSet::default();
        let scripts = workspace.usual_scripts(folder).into_iter().chain(others.map(|it| id_of(&it.path)));
        let mut scripts = scripts.filter(|it| seen.insert(*it));
        scripts.find_map(|script| Some((script, self.unseen_in(&workspace.searchable_text(script))?)))
    }

    fn unseen_in(&self, script: &str) -> Option<String> {
        let code: String = script.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect();
        let paths = passed_values_files(&code);
        if paths.is_empty() {
            return None;
        }
        let loaded = self.scenarios.iter().flat_map(|it| it.files());
        let in_sight: Vec<Arc<Path>> = loaded.chain(self.values_files.iter().copied()).map(path_of).collect();
        let path = paths.iter().find(|path| !may_be_among(path, &in_sight))?;
        Some(format!("passes `{path}`, a values file that is out of sight"))
    }
}

/// Where a script runs is not known, so only the end of its path counts. `envs/$STAGE.tfvars` fits any stage.
fn may_be_among(written: &str, files: &[Arc<Path>]) -> bool {
    let parts: Vec<String> = written.split(['/', '\\']).filter(|it| *it != ".").map(as_pattern).collect();
    let Some((name, folders)) = parts.split_last() else { return true };
    let start = folders.iter().rposition(|it| matches!(it.as_str(), "" | ".." | "*")).map_or(0, |it| it + 1);
    let pattern = format!("**/{}", [&folders[start..], std::slice::from_ref(name)].concat().join("/"));
    let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() else { return false };
    let glob = glob.compile_matcher();
    files.iter().any(|file| glob.is_match(file))
}

/// One part of a path, with `*` from its first variable up to the endings of its name.
fn as_pattern(part: &str) -> String {
    let Some(variable) = part.find(['$', '{', '%', '&', '*']) else { return globset::escape(part) };
    let ending = part.rfind(".tfvars").filter(|at| *at > variable).map_or("", |at| &part[at..]);
    format!("{}*{}", globset::escape(&part[..variable]), globset::escape(ending))
}
