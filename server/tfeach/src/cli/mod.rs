//! The command line. Each command has a file with its arguments and a `run` function.

mod changes;
mod check;
mod completions;
mod diff;
mod environments;
mod eval;
mod explain;
mod fetch;
mod impact;
mod inputs;
mod instances;
mod location;
mod output;
mod progress;
mod refactor;
mod rename;
mod state_mv;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::{Status, disk};

/// Works out what Terraform's count, for_each, dynamic blocks and template loops will do, without running Terraform.
#[derive(Parser)]
#[command(name = "tfeach", version, after_help = "Exit status: 0 clean, 1 problems found, 2 could not run.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report what will fail, and why
    Check(check::Arguments),
    /// Say what the edits since a commit will create, change and destroy
    Impact(impact::Arguments),
    /// List the instances that a module would plan
    Instances(instances::Arguments),
    /// List what is evaluated, from which files, and the loose ends
    Environments(environments::Arguments),
    /// Evaluate expressions in the module of the working directory
    Eval(eval::Arguments),
    /// Restructure a block without changing what Terraform plans
    Refactor(refactor::Arguments),
    /// Rename a block, a variable, a local, an output, an attribute or a key, with all its uses
    Rename(rename::Arguments),
    /// Download the modules and provider schemas that are missing, with terraform or tofu
    Fetch(fetch::Arguments),
    /// Explain a rule, or list them all
    Explain(explain::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Serve an editor over standard input and output
    Server {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run() -> Status {
    dispatch(Arguments::parse().command).unwrap_or_else(|error| {
        output::tell("error", &format!("{error:#}"));
        Status::CouldNotRun
    })
}

fn dispatch(command: Command) -> Result<Status> {
    match command {
        Command::Server { .. } => crate::thread_pool().build_global()?,
        // A command's own thread takes part, which spares handing each piece of work over and waking up after it.
        _ => crate::thread_pool().use_current_thread().build_global()?,
    }
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Impact(arguments) => impact::run(&arguments),
        Command::Instances(arguments) => instances::run(&arguments),
        Command::Environments(arguments) => environments::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Refactor(arguments) => refactor::run(&arguments),
        Command::Rename(arguments) => rename::run(&arguments),
        Command::Fetch(arguments) => fetch::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Arguments::command()),
        Command::Server { stdio: _ } => crate::lsp::serve(),
    }
}

fn working_directory() -> Result<PathBuf> {
    disk::resolve(Path::new(".")).context("cannot open the working directory")
}

/// Resolves a path that was given on the command line.
fn existing(path: &Path) -> Result<PathBuf> {
    disk::resolve(path).with_context(|| format!("cannot open `{}`", path.display()))
}

/// The same for a root, which a Terragrunt stack may not have generated yet.
fn root_folder(path: &Path) -> Result<PathBuf> {
    let absolute = disk::resolve_existing(&std::path::absolute(path)?);
    let is_in_stack = absolute.ancestors().any(|it| it.join(tfeach_eval::terragrunt::STACK_FILE).is_file());
    if is_in_stack { Ok(absolute) } else { existing(path) }
}

/// The process is about to end, which frees a large analysis much faster than dropping it would.
fn keep_until_exit<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
