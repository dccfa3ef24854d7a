//! `--var`, `--var-file`, `--env`, `--state` and the environment variables that Terraform reads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{ArgMatches, Args, FromArgMatches};
use tfeach_check::Analysis;
use tfeach_eval::paths::{id_of, path_of, relative};
use tfeach_eval::spelling::nearest;
use tfeach_eval::{GivenState, Input, Inputs, Module, Scenario, Workspace, from_command_line};
use tfeach_syntax::{FileId, Span, Str};

use super::location::Location;
use super::{existing, keep_until_exit, working_directory};
use crate::disk::{self, Disk};

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
struct Flags {
    /// Set a variable of the root module; of all --var and --var-file, the last wins
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Load values from a .tfvars or .tfvars.json file
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// Use one environment: a name from tfeach.toml, or `prod` for envs/prod.tfvars
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Take objects' values from a state file, or from `terraform show -json` of a state or a plan
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
}

/// The flags in the order they were written, which clap's derived parser would lose.
pub struct InputArguments {
    given: Vec<Given>,
    environment: Option<String>,
    state: Option<PathBuf>,
}

enum Given {
    Variable(String),
    File(PathBuf),
}

impl FromArgMatches for InputArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let variables = positions("var").zip(flags.var.into_iter().map(Given::Variable));
        let files = positions("var_file").zip(flags.var_file.into_iter().map(Given::File));
        let mut given: Vec<(usize, Given)> = variables.chain(files).collect();
        given.sort_by_key(|(position, _)| *position);
        Ok(InputArguments {
            given: given.into_iter().map(|(_, given)| given).collect(),
            environment: flags.env,
            state: flags.state,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Args for InputArguments {
    fn augment_args(command: clap::Command) -> clap::Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Flags::augment_args_for_update(command)
    }
}

impl InputArguments {
    pub fn read(&self) -> Result<Inputs> {
        let mut ambient: Vec<(String, String)> = std::env::vars_os()
            .filter_map(|(name, text)| Some((name.to_str()?.strip_prefix("TF_VAR_")?.into(), text.into_string().ok()?)))
            .collect();
        ambient.sort();
        let environment = self.environment.as_deref().map(Str::from);
        let state = self.state.as_deref().map(existing).transpose()?;
        Ok(Inputs {
            state: state.map(|path| GivenState { file: id_of(&path), environment: environment.clone() }),
            ambient: ambient.into_iter().map(|(name, it)| Input::Text { name: name.into(), text: it.into() }).collect(),
            explicit: self.given.iter().map(Given::read).collect::<Result<_>>()?,
            environment,
            workspace: std::env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()).map(Str::from),
            has_cli_arguments: ["", "_plan", "_apply"]
                .iter()
                .any(|it| std::env::var(format!("TF_CLI_ARGS{it}")).is_ok_and(|it| it.contains("-var"))),
            ..Inputs::default()
        })
    }

    /// One directory as `terraform plan` would take it.
    pub fn plan(&self, directory: &Path) -> Result<(&'static Analysis, Scenario)> {
        let inputs = self.read()?;
        let root = disk::workspace_root(directory, Some(&working_directory()?));
        let analysis = keep_until_exit(analyse(&root, vec![directory.into()], &inputs)?);
        require_state(analysis)?;
        let scenario = Scenario::as_planned(analysis.workspace(), directory, &inputs)
            .map_err(|known| unknown_environment(self.environment.as_deref().unwrap_or_default(), &known))?;
        require_declared(&inputs, &[analysis.workspace().module(scenario.root)])?;
        Ok((analysis, scenario))
    }
}

impl Given {
    fn read(&self) -> Result<Input> {
        match self {
            Given::File(path) => Ok(Input::File(id_of(&existing(path)?))),
            Given::Variable(assignment) => {
                // What was written is not repeated, because it may be a secret.
                let split = assignment.split_once('=').filter(|(name, _)| tfeach_syntax::is_identifier(name));
                let (name, text) =
                    split.context("`--var` needs the form NAME=VALUE, as in `--var region=eu-west-1`")?;
                Ok(Input::Text { name: name.into(), text: text.into() })
            }
        }
    }
}

pub fn values_files(inputs: &Inputs) -> impl Iterator<Item = FileId> {
    inputs.explicit.iter().filter_map(|input| if let Input::File(file) = input { Some(*file) } else { None })
}

/// Fails if a values file that the user named is of no use.
pub fn analyse(root: &Path, directories: Vec<PathBuf>, inputs: &Inputs) -> Result<Analysis> {
    let named = values_files(inputs)
        .chain(inputs.state.as_ref().map(|it| it.file))
        .map(|file| path_of(file).to_path_buf())
        .collect();
    let workspace = Workspace::new(Arc::new(Disk::new(root, named).with_downloads()), root);
    values_files(inputs).try_for_each(|file| require_values(&workspace, file))?;
    Ok(Analysis::new(workspace, directories, inputs.clone()))
}

/// Fails if the file of `--state` is not one.
pub fn require_state(analysis: &Analysis) -> Result<()> {
    let Some(GivenState { file, .. }) = analysis.inputs().state else { return Ok(()) };
    let Err(why) = analysis.workspace().state(file) else { return Ok(()) };
    bail!("`{}` is not a state: {why}", relative(&path_of(file), &working_directory()?))
}

fn require_values(workspace: &Workspace, file: FileId) -> Result<()> {
    let here = working_directory()?;
    let source = workspace.source(file).map_err(|error| {
        anyhow!("cannot read the values file `{}`: {}", relative(&path_of(file), &here), error.reason())
    })?;
    let refuse = |span: Span, reason: &str| {
        let Location { file, line, column, .. } = Location::of(span, workspace, &here);
        bail!("{file}:{line}:{column}: this values file {reason}")
    };
    if let Some(error) = source.body().errors.first() {
        return refuse(error.span, "has a syntax error");
    }
    if let Some(block) = source.body().tree.blocks.first() {
        return refuse(block.span(), "has a block; write `name = { … }`");
    }
    match source.assignments().iter().find_map(|assignment| assignment.value.as_ref().err()) {
        Some(error) => refuse(error.span, "may hold only valid constants, with no references or function calls"),
        None => Ok(()),
    }
}

/// Fails if a `--var` is for none of the roots, or is not a value.
pub fn require_declared(inputs: &Inputs, roots: &[Arc<Module>]) -> Result<()> {
    for input in &inputs.explicit {
        let Input::Text { name, text } = input else { continue };
        let mut declarations = roots.iter().filter_map(|root| root.variables.get(name)).peekable();
        if declarations.peek().is_none() {
            let meant = nearest(name, roots.iter().flat_map(|root| root.variables.keys()));
            let advice = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            bail!("`--var` sets `{name}`, but no root module declares that variable{advice}");
        }
        ensure!(
            declarations.any(|variable| from_command_line(variable, text).is_some()),
            "the value of `--var {name}` must be a constant in Terraform's syntax, such as '[\"a\"]' or '{{ a = 1 }}'"
        );
    }
    Ok(())
}

pub fn unknown_environment(name: &str, known: &[Str]) -> anyhow::Error {
    match known {
        [] => anyhow!("there is no environment `{name}`, nor any other; name them in tfeach.toml, or use --var-file"),
        _ => anyhow!("there is no environment `{name}`; choose from: {}", known.join(", ")),
    }
}
