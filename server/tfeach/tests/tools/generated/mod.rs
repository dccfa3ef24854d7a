//! Terraform applies generated repositories, tfeach makes every edit that it will, and no deployment may lose anything.
//!
//! `TFEACH_REPOSITORIES` says how many there are.

mod editor;
mod repository;

use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use self::repository::{Deployment, Repository};
use crate::support::Output;

const SLICE: u64 = 16;

#[derive(Default)]
struct Tally {
    edits: usize,
    /// Of the refactorings with all inputs in sight.
    tried: usize,
    accepted: usize,
    losses: Vec<String>,
}

#[test]
fn no_edit_costs_a_generated_deployment_anything() {
    let count = std::env::var("TFEACH_REPOSITORIES").map_or(SLICE, |it| it.parse().unwrap());
    let tallies: Vec<Tally> = (0..count).into_par_iter().map(edit_repository).collect();
    let sum = |part: fn(&Tally) -> usize| tallies.iter().map(part).sum::<usize>();
    let (edits, tried, accepted) = (sum(|it| it.edits), sum(|it| it.tried), sum(|it| it.accepted));
    println!("{edits} edits in {count} repositories; {accepted} of {tried} refactorings with all inputs in sight");
    let losses: Vec<&str> = tallies.iter().flat_map(|it| &it.losses).map(String::as_str).collect();
    assert!(losses.is_empty(), "{}", losses.join("\n"));
    assert!(accepted * 2 >= tried && tried > 0);
}

fn edit_repository(seed: u64) -> Tally {
    let (repository, mut tally) = (Repository::new(seed), Tally::default());
    for deployment in &repository.deployments {
        for command in [&["init"][..], &["apply", "-auto-approve"]] {
            let output = terraform(&repository, deployment, command);
            assert_eq!(output.status, 0, "seed {seed}: {output:?}");
        }
    }
    let project = &repository.project;
    let originals = sources(&repository);
    let judge = |tally: &mut Tally, edit: &str, may_update: bool| {
        if sources(&repository) == originals {
            return false;
        }
        tally.edits += 1;
        let losses = repository.deployments.iter().filter_map(|it| loss(&repository, it, may_update));
        tally.losses.extend(losses.map(|it| format!("seed {seed}, `{edit}`: {it}")));
        originals.iter().for_each(|(file, text)| std::fs::write(file, text).unwrap());
        true
    };
    for command in commands(&repository.main, &project.read(&repository.main)) {
        let arguments: Vec<&str> = command.split(' ').collect();
        let output = project.run(&arguments);
        assert!(output.status < 2, "seed {seed}: {output:?}");
        let is_edited = judge(&mut tally, &command, command.contains("--unsafe-fixes"));
        if arguments[0] == "refactor" && repository.is_all_in_sight {
            tally.tried += 1;
            tally.accepted += usize::from(is_edited);
        }
    }
    for (title, edit) in editor::edits(&repository) {
        editor::apply(&repository, &edit);
        assert!(judge(&mut tally, &title, title != "rename"), "seed {seed}: {title} changes nothing");
    }
    tally
}

/// Each file that an edit could change, with its text.
fn sources(repository: &Repository) -> Vec<(std::path::PathBuf, String)> {
    let walk =
        ignore::WalkBuilder::new(&repository.project.root).standard_filters(false).sort_by_file_path(Ord::cmp).build();
    let paths = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|it| it.extension().is_some_and(|it| it == "tf" || it == "tfvars" || it == "tftpl"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each refactoring at each line that invites it, and the fixes.
fn commands(file: &str, text: &str) -> Vec<String> {
    let invitations = [
        ("count = length(", "count-to-for-each"),
        ("for_each = { for", "rekey"),
        ("for_each = { for", "extract-local"),
        ("type = any", "infer-type"),
        ("yamldecode(", "template-to-hcl"),
    ];
    let mut commands = vec!["check --fix".to_string(), format!("check --fix --unsafe-fixes {file}")];
    for (number, line) in text.lines().enumerate() {
        let invited = invitations.iter().filter(|(code, _)| line.contains(code));
        commands.extend(invited.map(|(_, name)| format!("refactor {name} {file}:{}", number + 1)));
    }
    commands
}

fn loss(repository: &Repository, deployment: &Deployment, may_update: bool) -> Option<String> {
    let plan = terraform(repository, deployment, &["plan", "-json"]);
    if plan.status != 0 {
        return Some(format!("{} no longer plans: {}", deployment.root, plan.stdout));
    }
    let messages = plan.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut changes = messages.filter(|it| it["type"] == "planned_change");
    let is_harmless = |action: &Value| action == "move" || may_update && (action == "update" || action == "create");
    changes.find(|it| !is_harmless(&it["change"]["action"])).map(|it| it["@message"].to_string())
}

fn terraform(repository: &Repository, deployment: &Deployment, arguments: &[&str]) -> Output {
    let mut command = Command::new("terraform");
    command.args(arguments).arg("-input=false").current_dir(repository.project.path(&deployment.root));
    if arguments != ["init"] {
        command.args(&deployment.arguments);
    }
    Output::of(command.envs(deployment.variables.iter().cloned()).env("CHECKPOINT_DISABLE", "1"), "")
}
