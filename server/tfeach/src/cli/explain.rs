//! `tfeach explain`: the manual page of a rule.

use anyhow::{Result, anyhow};
use clap::Args;
use tfeach_check::rules;
use tfeach_eval::spelling::nearest;

use super::output;
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// The name in the brackets of a finding
    rule: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    output::print(&arguments.rule.as_deref().map_or_else(|| Ok(list()), page)?)?;
    Ok(Status::Clean)
}

fn page(name: &str) -> Result<String> {
    let rule = rules::named(name).ok_or_else(|| {
        let names = || rules::all().iter().map(|rule| rule.name);
        let meant = nearest(name, names()).or_else(|| names().find(|known| known.contains(name)));
        let advice = meant.map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
        anyhow!("there is no rule `{name}`.{advice} `tfeach explain` lists them all.")
    })?;
    Ok(format!("# {name}\n\n{}", tfeach_rewrite::manual::page(rule)))
}

fn list() -> String {
    let mut rules = rules::all().to_vec();
    rules.sort_by_key(|rule| rule.name);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    let line = |rule: &&rules::Rule| {
        let explanation = rule.explanation();
        let summary: Vec<&str> = explanation.lines().take_while(|line| !line.is_empty()).collect();
        format!("{:width$}  {}\n", rule.name, summary.join(" "))
    };
    rules.iter().map(line).collect()
}
