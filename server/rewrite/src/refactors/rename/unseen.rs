//! What may set a root's variable under its old name, beyond the places that a rename edits.
//!
//! Terraform ignores such a value and takes the default, which could cost a live resource. With no default it stops.

use tfeach_check::occurrences::{Named, Symbol, is_in_name};
use tfeach_eval::paths::{id_of, relative};

use crate::engine::guard::counterpart;
use crate::prelude::*;

/// The endings of files that may run Terraform. Those with none, such as a `Makefile`, count too.
const SCRIPTS: [&str; 11] = ["sh", "bash", "ps1", "yml", "yaml", "mk", "env", "envrc", "toml", "groovy", "py"];
const MOST_FILES: usize = 20_000;

/// Refuses where the old name would be ignored in silence, and otherwise returns notes.
pub(super) fn setters(draft: &Draft, symbol: &Symbol, new: &str) -> Result<Vec<String>, Reason> {
    let (analysis, workspace, mut notes) = (draft.before, draft.before.workspace(), Vec::new());
    for (module, item) in &symbol.items {
        let Item::Variable(position) = item else { continue };
        let (variable, is_attribute) = (&module.variables[*position], symbol.kind == Named::Attribute);
        let deployments: Vec<_> = analysis.deployments().into_iter().filter(|it| it.root == module.directory).collect();
        let doubts = analysis.layout().doubts(workspace, analysis.inputs(), std::slice::from_ref(module));
        let mut signs =
            doubts.into_iter().filter(|it| it.scenario.unseen.contains(&variable.name)).filter_map(|it| it.loose_end);
        let mut sign = signs.next();
        if sign.is_none() && !deployments.is_empty() {
            sign = script_setting(workspace, &variable.name);
        }
        for scenario in deployments.iter().filter(|_| !is_attribute) {
            let is_set = counterpart(draft, scenario).is_set(draft.after().workspace(), &new.into());
            if is_set != scenario.is_set(workspace, &variable.name) {
                let name = if is_set { new } else { &variable.name };
                return Err(format!("an environment sets `{name}` in a way that cannot be renamed"));
            }
        }
        match sign {
            Some(sign) if is_attribute || variable.declared().default.is_some() => {
                return Err(format!("{sign}, and Terraform would ignore the old name there. Change that first"));
            }
            Some(sign) => notes.push(format!("{sign}, and needs the new name")),
            None if deployments.iter().any(|it| !it.is_set(workspace, &variable.name)) => {
                notes.push(format!(
                    "whatever sets `{}` from outside the repository needs the new name",
                    module.address(*item)
                ));
            }
            None => {}
        }
    }
    notes.dedup();
    Ok(notes)
}

/// The first script or pipeline that has `TF_VAR_name` or `-var name=`.
fn script_setting(workspace: &Workspace, name: &str) -> Option<String> {
    let sets = |text: &str| {
        text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_flag = before.trim_end_matches([' ', '=', '"', '\'']).ends_with("-var") && after.starts_with('=');
            is_flag || before.ends_with("TF_VAR_") && !after.starts_with(is_in_name)
        })
    };
    let (mut waiting, mut seen) = (vec![id_of(workspace.root())], FxHashSet::default());
    while let Some(folder) = waiting.pop().filter(|_| seen.len() < MOST_FILES) {
        for entry in workspace.list(folder).unwrap_or_default().iter().filter(|it| seen.insert(id_of(&it.path))) {
            let file = id_of(&entry.path);
            if entry.is_directory {
                let is_foreign =
                    matches!(entry.name.as_str(), ".git" | "node_modules") || entry.name.starts_with(".terra");
                waiting.extend((!is_foreign).then_some(file));
            } else if entry.name.rsplit_once('.').is_none_or(|(_, ending)| SCRIPTS.contains(&ending))
                && workspace.bytes(file).is_ok_and(|bytes| sets(&String::from_utf8_lossy(&bytes)))
            {
                return Some(format!("`{}` sets `{name}`", relative(&entry.path, workspace.root())));
            }
        }
    }
    None
}
