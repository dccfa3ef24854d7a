//! A root module with one set of inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use tfeach_syntax::{FileId, Str};

use crate::module::Variable;
use crate::paths::id_of;
use crate::settings::Environment;
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    pub root: FileId,
    /// The environment. Empty for the root's own auto-loaded values.
    pub name: Str,
    /// Later ones win.
    pub inputs: Vec<Input>,
    /// The values file that tfeach picked by itself. It is loaded last.
    pub picked: Option<FileId>,
    /// The variables that any picked file of this root sets, and so may be set from elsewhere.
    pub contested: Arc<BTreeSet<Str>>,
    /// Where the picked file is a first layer, such as `common.tfvars`: the variables that other files set over it.
    pub replaced: BTreeSet<Str>,
    /// Something that tfeach does not read, such as Terragrunt, supplies the inputs.
    pub driven: bool,
    pub workspace: Option<Str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    File(FileId),
    /// As given by `-var`: a string, or an expression if the variable's type is not primitive.
    Text {
        name: Str,
        text: Str,
    },
}

/// The inputs that a user gave outright.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// From `TF_VAR_` variables. Values files override them.
    pub ambient: Vec<Input>,
    /// From `--var-file` and `--var`, in order.
    pub explicit: Vec<Input>,
    /// The one environment to evaluate, where a root has it.
    pub environment: Option<Str>,
    pub workspace: Option<Str>,
}

impl Scenario {
    /// The root as `terraform plan` would take it with these inputs, leaving `inputs.environment` aside.
    pub(crate) fn plain(workspace: &Workspace, root: FileId, inputs: &Inputs, driven: bool) -> Scenario {
        let files = auto_loaded(workspace, root).into_iter().map(Input::File);
        Scenario {
            root,
            name: Str::new(),
            inputs: inputs.ambient.iter().cloned().chain(files).collect(),
            picked: None,
            contested: Arc::default(),
            replaced: BTreeSet::new(),
            driven,
            workspace: inputs.workspace.clone(),
        }
    }

    pub(crate) fn in_environment(&self, environment: &Environment) -> Scenario {
        let files = environment.values_files.iter().copied().map(Input::File);
        Scenario {
            name: environment.name.clone(),
            inputs: self.inputs.iter().cloned().chain(files).collect(),
            driven: false,
            workspace: environment.workspace.clone().or(self.workspace.clone()),
            ..self.clone()
        }
    }

    /// The same inputs as if the user had named them, so that no other values file can have a say.
    pub fn given_outright(&self) -> Scenario {
        let inputs = self.inputs.iter().cloned().chain(self.picked.map(Input::File)).collect();
        Scenario { inputs, picked: None, contested: Arc::default(), replaced: BTreeSet::new(), ..self.clone() }
    }

    /// Whether the root needs values and has no file of them, so that a caller or a tool must supply its inputs.
    pub fn is_supplied_elsewhere(&self, workspace: &Workspace) -> bool {
        let is_given =
            |name: &Str| self.inputs.iter().any(|it| matches!(it, Input::Text { name: own, .. } if own == name));
        let lacks_value = |variable: &Variable| variable.declared().default.is_none() && !is_given(&variable.name);
        self.files().next().is_none() && workspace.module(self.root).variables.values().any(lacks_value)
    }

    /// The values files, in the order they are loaded.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        let given = self.inputs.iter().filter_map(|input| match input {
            Input::File(file) => Some(*file),
            Input::Text { .. } => None,
        });
        given.chain(self.picked)
    }
}

/// The values files that Terraform reads unasked, in its order.
pub(crate) fn auto_loaded(workspace: &Workspace, root: FileId) -> Vec<FileId> {
    let entries = workspace.list(root).unwrap_or_default();
    let named = |wanted: fn(&str) -> bool| {
        entries.iter().filter(move |it| !it.is_directory && wanted(it.name.strip_suffix(".json").unwrap_or(&it.name)))
    };
    let files = named(|name| name == "terraform.tfvars").chain(named(|name| name.ends_with(".auto.tfvars")));
    files.map(|entry| id_of(&entry.path)).collect()
}
