//! `tfeach refactor`.

use anyhow::{Context, Result, bail};
use clap::Args;
use tfeach_check::Analysis;
use tfeach_eval::paths::{FileKind, id_of};
use tfeach_eval::{Assume, Cancel, Inputs};
use tfeach_rewrite::Fix;
use tfeach_rewrite::refactors::{self, Reason, Refactoring};
use tfeach_syntax::Span;

use super::changes::Changes;
use super::check::targets;
use super::inputs::InputArguments;
use super::{existing, keep_until_exit, output};
use crate::Status;
use crate::place::Visible;

#[derive(Args)]
#[command(after_help = format!("Refactorings:\n{}", listing()))]
pub struct Arguments {
    /// The refactoring
    name: String,
    /// Any line of the block
    #[arg(value_name = "FILE:LINE")]
    place: String,
    /// The attribute whose values become the instance keys, or `count.index`. For repeat-with-for-each, the key itself
    #[arg(long, value_name = "ATTRIBUTE")]
    key: Option<String>,
    #[command(flatten)]
    options: Options,
}

/// What `tfeach rename` takes too.
#[derive(Args)]
pub struct Options {
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// Take a root variable that nothing in sight sets to have its default
    #[arg(long, group = "assumption")]
    assume_defaults: bool,
    /// Write no moved blocks, since nothing is deployed
    #[arg(long, group = "assumption")]
    no_moves: bool,
    /// Write no moved blocks, and print the `terraform state mv` commands of each deployment in sight
    #[arg(long, group = "assumption")]
    state_mv: bool,
    #[command(flatten)]
    inputs: InputArguments,
}

fn listing() -> String {
    refactors::all().iter().map(|it| format!("  {:<22}{}\n", it.name, it.summary)).collect()
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let refactoring = named(arguments)?;
    let split = arguments.place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<usize>().ok()?)));
    let (file, line) = split.context("the place needs the form FILE:LINE, as in `main.tf:12`")?;
    if existing(file.as_ref()).is_ok_and(|it| !it.is_file() || FileKind::of(&it) != Some(FileKind::Config)) {
        bail!("`{file}` is not a Terraform configuration file");
    }
    let (analysis, place) = arguments.options.open(file, line)?;
    let outcome = tfeach_rewrite::refactor(analysis, refactoring, place, arguments.key.as_deref(), &Cancel::default());
    arguments.options.carry_out(analysis, outcome)
}

impl Options {
    /// The analysis that covers a file, and the span of one of its lines.
    pub fn open(&self, file: &str, line: usize) -> Result<(&'static Analysis, Span)> {
        let path = existing(file.as_ref())?;
        let inputs = Inputs { assume: self.assume(), ..self.inputs.read()? };
        let targets = keep_until_exit(targets::of(std::slice::from_ref(&path), &inputs)?);
        let analysis = &targets.first().context("found no workspace")?.analysis;
        let source = analysis.workspace().source(id_of(&path)).ok().with_context(|| format!("cannot read `{file}`"))?;
        if !(1..=source.text.lines().count()).contains(&line) {
            bail!("`{file}` has no line {line}");
        }
        let range = Visible::of(&source).line_range(line - 1);
        Ok((analysis, Span::new(source.id, range.start, range.end)))
    }

    /// Writes or shows the edits, or tells the refusal.
    pub fn carry_out(&self, analysis: &Analysis, outcome: Result<Fix, Reason>) -> Result<Status> {
        let fix = match outcome {
            Ok(fix) => fix,
            Err(reason) => {
                output::tell("refused", &reason);
                return Ok(Status::Problems);
            }
        };
        let mut changes = Changes::default();
        changes.add(analysis, &fix.edits)?;
        if self.diff {
            changes.print_diff(&[analysis])?;
        } else {
            changes.write()?;
            let files = output::counted(changes.file_count(), "file");
            output::print(&format!("{}: changed {files}.\n", output::printable(&fix.title)))?;
        }
        if self.state_mv {
            output::tell(
                "warning",
                "until you move the instances in every state, those out of sight too, a plan will destroy them",
            );
            output::print(&super::state_mv::script(&fix.unwritten, &super::working_directory()?))?;
        }
        Ok(Status::Clean)
    }

    fn assume(&self) -> Assume {
        if self.no_moves || self.state_mv {
            return Assume::NoState;
        }
        if self.assume_defaults { Assume::Defaults } else { Assume::Nothing }
    }
}

fn named(Arguments { name, key, .. }: &Arguments) -> Result<&'static Refactoring> {
    let Some(refactoring) = refactors::named(name) else {
        let names: Vec<&str> = refactors::all().iter().map(|it| it.name).collect();
        bail!("there is no refactoring `{name}`; choose from: {}", names.join(", "));
    };
    if key.is_some() && !refactoring.takes_key {
        bail!("`{name}` takes no `--key`");
    }
    Ok(refactoring)
}
