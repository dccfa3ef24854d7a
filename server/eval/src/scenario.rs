//! A root module with one set of inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use tfeach_syntax::{FileId, Str};

use crate::paths::{id_of, path_of};
use crate::settings::{Environment, Inline};
use crate::tftest::TestRun;
use crate::workspace::Workspace;
use crate::{Module, Trust};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    pub root: FileId,
    /// The environment. Empty for the root's own auto-loaded values.
    pub name: Str,
    pub kind: Purpose,
    /// In the order in which they are loaded, so later ones win. A file that tfeach picked by itself is assumed.
    pub inputs: Vec<(Input, Trust)>,
    /// The variables that any picked file of this root sets, and so may be set from elsewhere.
    pub contested: Arc<BTreeSet<Str>>,
    /// The variables whose values in the picked file are not those that Terraform gets. See [`Trust::Overridden`].
    pub overridden: BTreeSet<Str>,
    /// Something that tfeach does not read, such as Terragrunt, supplies the inputs.
    pub driven: bool,
    /// The variables that are taken to have a value that tfeach cannot see, whatever the inputs say.
    pub unseen: BTreeSet<Str>,
    /// Other roots' outputs, stubs, an inferred workspace and borrowed copies of unpinned modules are left unseen.
    pub given_only: bool,
    pub workspace: Option<Str>,
    /// The workspace is assumed, from a map's keys or a file's name.
    pub infers_workspace: bool,
    pub state: Option<FileId>,
}

/// Tests and examples give findings and hover, and never stand in for a deployment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Deployment,
    Example,
    Test,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// What the root's Terragrunt configuration gives, with the files that it is read from.
    Unit(Vec<FileId>),
    File(FileId),
    /// As given by `-var`: a string, or an expression if the variable's type is not primitive.
    Text {
        name: Str,
        text: Str,
    },
    /// From `vars` in `tfeach.toml`.
    Inline(Arc<Inline>),
    Test(TestRun),
}

/// The file of `--state`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenState {
    pub file: FileId,
    /// The environment that the user named with it.
    pub environment: Option<Str>,
}

impl GivenState {
    /// The root that has the most blocks in the state. Of equals, it is the one nearest to the file.
    pub(crate) fn root_among(&self, workspace: &Workspace, roots: &[&Arc<Module>]) -> Option<FileId> {
        let state = workspace.state(self.file).ok()?;
        let path = path_of(self.file);
        let likeness = |root: &Module| {
            (state.count_shared(root), root.path.iter().zip(path.iter()).take_while(|(a, b)| a == b).count())
        };
        let best = roots.iter().rev().max_by_key(|root| likeness(root))?;
        (roots.len() == 1 || likeness(best).0 > 0).then_some(best.directory)
    }

    /// One state says nothing of a root's other environments, so an edit may not rest on it there.
    pub(crate) fn give(&self, all: &mut [Scenario], plain: &mut Scenario, scope: Scope) {
        let is_for_any = scope == Scope::Shown || all.len() == 1;
        plain.state = Some(self.file);
        for scenario in all {
            if self.environment.as_ref().map_or(is_for_any, |name| *name == scenario.name) {
                scenario.state = Some(self.file);
            }
        }
    }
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
    pub state: Option<GivenState>,
    /// `TF_CLI_ARGS` passes variables that tfeach does not read.
    pub has_cli_arguments: bool,
    /// The findings in a baseline are kept.
    pub shows_accepted: bool,
    pub assume: Assume,
    pub scope: Scope,
}

/// What the user lets an edit take for granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assume {
    #[default]
    Nothing,
    /// A root variable that nothing in sight sets has its default.
    Defaults,
    /// Nothing is deployed, or the user moves the instances, so no `moved` blocks are wanted.
    NoState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    /// What findings are shown for.
    #[default]
    Shown,
    /// All that an edit could harm: every environment, and hidden, ignored and excluded folders too.
    Everything,
}

impl Inputs {
    /// Only the variables, to fill in what a root's own files leave open.
    pub(crate) fn beneath_environments(&self) -> Inputs {
        let variables = self.explicit.iter().filter(|input| input.file().is_none());
        let ambient = self.ambient.iter().chain(variables).cloned().collect();
        Inputs { ambient, explicit: Vec::new(), workspace: None, ..self.clone() }
    }
}

impl Scenario {
    /// The root with no inputs at all.
    pub(crate) fn bare(root: FileId) -> Scenario {
        Scenario {
            root,
            name: Str::new(),
            kind: Purpose::Deployment,
            inputs: Vec::new(),
            contested: Arc::default(),
            overridden: BTreeSet::new(),
            driven: false,
            unseen: BTreeSet::new(),
            given_only: false,
            workspace: None,
            infers_workspace: false,
            state: None,
        }
    }

    /// A module as anyone may call it: nothing is known of its variables.
    pub fn for_any_caller(module: FileId) -> Scenario {
        Scenario { driven: true, ..Scenario::bare(module) }
    }

    /// The root as `terraform plan` would take it with these inputs, leaving `inputs.environment` aside.
    pub(crate) fn plain(workspace: &Workspace, root: FileId, inputs: &Inputs, driven: bool) -> Scenario {
        let files = auto_loaded(workspace, root).into_iter().map(Input::File);
        let unit = if driven { None } else { workspace.unit(root) };
        let of_unit = unit.iter().flat_map(|unit| {
            unit.values_files.iter().copied().map(Input::File).chain([Input::Unit(unit.files.clone())])
        });
        Scenario {
            inputs: given(inputs.ambient.iter().cloned().chain(files).chain(of_unit)).collect(),
            driven,
            workspace: inputs.workspace.clone(),
            state: workspace.settings(root).state_of(workspace, root),
            ..Scenario::bare(root)
        }
    }

    pub(crate) fn in_environment(&self, environment: &Environment) -> Scenario {
        let files = environment.values_files.iter().copied().map(Input::File);
        let files = files.chain(environment.vars.iter().cloned().map(Input::Inline));
        Scenario {
            state: environment.state.or(self.state),
            name: environment.name.clone(),
            inputs: self.inputs.iter().cloned().chain(given(files)).collect(),
            driven: false,
            workspace: environment.workspace.clone().or(self.workspace.clone()),
            ..self.clone()
        }
    }

    /// The same inputs as if the user had named them, so that no other values file can have a say.
    pub fn given_outright(&self) -> Scenario {
        let inputs = given(self.inputs.iter().map(|(input, _)| input.clone())).collect();
        Scenario {
            inputs,
            contested: Arc::default(),
            overridden: BTreeSet::new(),
            infers_workspace: false,
            ..self.clone()
        }
    }

    /// Adds what the user gives outright. Picked files stay the last of the files, and only `--var` wins over them.
    pub(crate) fn give(&mut self, explicit: &[Input]) {
        let picked: Vec<_> = self.inputs.extract_if(.., |(_, trust)| *trust == Trust::Assumed).collect();
        self.inputs.extend(given(explicit.iter().cloned()));
        let last_file = self.inputs.iter().rposition(|(input, _)| matches!(input, Input::File(_)));
        let place = last_file.map_or(0, |it| it + 1).max(self.inputs.len() - explicit.len());
        self.inputs.splice(place..place, picked);
    }

    /// The values files that tfeach picked by itself.
    pub fn picked(&self) -> impl Iterator<Item = FileId> {
        self.inputs.iter().filter(|(_, trust)| *trust == Trust::Assumed).filter_map(|(input, _)| input.file())
    }

    pub fn test(&self) -> Option<TestRun> {
        self.inputs.iter().find_map(|(input, _)| if let Input::Test(run) = input { Some(*run) } else { None })
    }

    /// Whether it only stands for what a root with environments has in common, and is no environment itself.
    pub fn is_common_part(&self) -> bool {
        self.name.is_empty() && self.files().next().is_none() && !self.contested.is_empty()
    }

    /// Whether Terragrunt runs it.
    pub fn is_unit(&self) -> bool {
        self.inputs.iter().any(|(input, _)| matches!(input, Input::Unit(_)))
    }

    /// Whether the variable has a default, or one of the inputs sets it.
    pub(crate) fn has_value(&self, workspace: &Workspace, variable: &Str) -> bool {
        let root = workspace.module(self.root);
        root.variables.get(variable).is_none_or(|it| it.declared().default.is_some())
            || self.is_set(workspace, variable)
    }

    pub fn is_set(&self, workspace: &Workspace, variable: &Str) -> bool {
        let gives = |(input, _): &(Input, Trust)| match input {
            Input::Unit(_) => workspace
                .unit(self.root)
                .is_some_and(|unit| unit.variables.as_ref().is_none_or(|all| all.contains(variable))),
            Input::Text { name, .. } => name == variable,
            Input::Inline(inline) => inline.name == *variable,
            Input::Test(run) => run.sets(workspace, variable),
            Input::File(file) => workspace.source(*file).is_ok_and(|it| it.body().tree.attribute(variable).is_some()),
        };
        self.inputs.iter().any(gives)
    }

    /// The scenario as someone may have applied it, so that its instances may be live.
    ///
    /// In a root with environments, the scenario without one leaves unseen what they set. As a deployment it takes its
    /// defaults, or is none if it lacks a value and so cannot be run.
    pub fn deployed(self: &Arc<Scenario>, workspace: &Workspace) -> Option<Arc<Scenario>> {
        if self.kind == Purpose::Test {
            return None;
        }
        if !self.name.is_empty() || self.contested.is_empty() || self.driven {
            return Some(self.clone());
        }
        let can_run = self.contested.iter().all(|name| self.has_value(workspace, name));
        can_run.then(|| Arc::new(Scenario { contested: Arc::default(), ..Scenario::clone(self) }))
    }

    /// Whether the root needs values and has no file of them, so that a caller or a tool must supply its inputs.
    pub fn is_supplied_elsewhere(&self, workspace: &Workspace) -> bool {
        let root = workspace.module(self.root);
        self.files().next().is_none()
            && self.kind != Purpose::Test
            && !root.variables.keys().all(|name| self.has_value(workspace, name))
    }

    /// Each file that gives it values: values files, settings, a test and a state.
    pub fn sources(&self) -> Vec<FileId> {
        let source = |(input, _): &(Input, Trust)| match input {
            Input::Inline(inline) => vec![inline.span.file],
            Input::Test(run) => vec![run.file],
            Input::Unit(files) => files.clone(),
            other => Vec::from_iter(other.file()),
        };
        let mut files: Vec<FileId> = self.inputs.iter().flat_map(source).chain(self.state).collect();
        files.dedup();
        files
    }

    /// The values files, in the order they are loaded.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.inputs.iter().filter_map(|(input, _)| input.file())
    }
}

impl Input {
    pub fn file(&self) -> Option<FileId> {
        if let Input::File(file) = self { Some(*file) } else { None }
    }
}

fn given(inputs: impl Iterator<Item = Input>) -> impl Iterator<Item = (Input, Trust)> {
    inputs.map(|input| (input, Trust::Given))
}

/// The values files that Terraform reads unasked, in its order.
pub(crate) fn auto_loaded(workspace: &Workspace, root: FileId) -> Vec<FileId> {
    let entries = workspace.assembled(root);
    let named = |wanted: fn(&str) -> bool| {
        entries.iter().filter(move |it| !it.is_directory && wanted(it.name.strip_suffix(".json").unwrap_or(&it.name)))
    };
    let files = named(|name| name == "terraform.tfvars").chain(named(|name| name.ends_with(".auto.tfvars")));
    files.map(|entry| id_of(&entry.path)).collect()
}
