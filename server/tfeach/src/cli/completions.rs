//! `tfeach completions`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Args, Command};
use clap_complete::Shell;
use tfeach_check::rules;
use tfeach_rewrite::refactors;

use super::output;
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: Command) -> Result<Status> {
    let rules: Vec<&str> = rules::all().iter().map(|it| it.name).collect();
    let refactorings: Vec<&str> = refactors::all().iter().map(|it| it.name).collect();
    let mut additions = String::new();
    // The parser itself takes any name, so that the command can say which one was meant.
    for (subcommand, argument, names) in [("explain", "rule", rules), ("refactor", "name", refactorings)] {
        // clap_complete writes nothing for positional arguments in fish.
        if arguments.shell == Shell::Fish {
            let names = names.join(" ");
            let is_next = format!("__fish_seen_subcommand_from {subcommand}; and __fish_is_nth_token 2");
            additions += &format!("complete -c tfeach -n '{is_next}' -f -a '{names}'\n");
        }
        // Unlike `mut_arg`, this keeps positional arguments in their order.
        let offer = |it: clap::Arg| match it.get_id() == argument {
            true => it.value_parser(PossibleValuesParser::new(&names)),
            false => it,
        };
        command = command.mut_subcommand(subcommand, |it| it.mut_args(offer));
    }
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "tfeach", &mut script);
    output::print(&(String::from_utf8(script)? + &additions))?;
    Ok(Status::Clean)
}
