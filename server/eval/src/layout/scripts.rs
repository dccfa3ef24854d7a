//! The values files that scripts pass to Terraform, and that tfeach does not evaluate.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use tfeach_syntax::FileId;

use super::Layout;
use crate::paths::path_of;
use crate::{Module, Purpose, Workspace};

/// The path after each `-var-file`, as it is written.
pub fn passed_values_files(script: &str) -> impl Iterator<Item = &str> {
    script.split("-var-file").skip(1).filter_map(|rest| {
        let rest = rest.trim_start_matches(['=', ' ', '"', '\'', ',']);
        // `${{ matrix.stage }}` and `$(shell pwd)` have spaces inside.
        let mut depth = 0_usize;
        let is_end = |it: char| {
            match it {
                '{' | '(' => depth += 1,
                '}' | ')' if depth > 0 => depth -= 1,
                _ => return it == '\n' || depth == 0 && (it.is_whitespace() || ",;)]`".contains(it)),
            }
            false
        };
        let path = rest.split(is_end).next()?.trim_end_matches(['"', '\'']);
        (!path.is_empty()).then_some(path)
    })
}

impl Layout {
    /// A script at or above the root, with what it does, if it passes a file that is none of those in sight.
    pub(super) fn unseen_values_file(&self, workspace: &Workspace, root: &Module) -> Option<(FileId, String)> {
        let is_deployed = self.scenarios.iter().any(|it| it.root == root.directory && it.kind == Purpose::Deployment);
        // Whoever names the environments says that there are no others.
        if !is_deployed || root.settings.environments_of(root.directory).next().is_some() {
            return None;
        }
        let mut scripts = workspace.scripts_above(&root.path);
        scripts.find_map(|script| Some((script.id, self.scripts.get_or(&script.id, || self.unseen_in(&script.text))?)))
    }

    fn unseen_in(&self, script: &str) -> Option<String> {
        if !script.contains("-var-file") {
            return None;
        }
        // Packer has a flag of the same name.
        let is_command = |line: &&str| !line.trim_start().starts_with('#') && !line.contains("packer");
        let mut paths = script.lines().filter(is_command).flat_map(passed_values_files);
        let loaded = self.scenarios.iter().flat_map(|it| it.files());
        let in_sight: Vec<Arc<Path>> = loaded.chain(self.values_files.iter().copied()).map(path_of).collect();
        let path = paths.find(|path| !may_be_among(path, &in_sight))?;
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
