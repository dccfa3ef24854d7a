//! States, Terragrunt files, tests, lock files, baselines and git's objects: damaged at random, and past their limits.

mod properties;

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use fastrand::Rng;
use serde_json::json;
use tfeach_eval::State;

use crate::support::{FAULT, FAULTY, Output, Project, repository};

const MUTATIONS_OF_SEED: u64 = 150;
const PIECES: [&str; 16] =
    ["null", "[]", "{}", "\"\"", "-1", "1e999", "..", "/", "\\", "\"", "${", "}", "é", "\u{feff}", "\r", "\0"];

/// Whole words and lines are swapped, since most other damage ends at the parser.
fn mutated(seed: &str, rng: &mut Rng) -> String {
    let by_line = rng.u8(..4) == 0;
    let is_end = |c: char| if by_line { c == '\n' } else { !c.is_alphanumeric() && c != '_' };
    let mut parts: Vec<&str> = seed.split_inclusive(is_end).collect();
    if !by_line {
        parts = parts.iter().flat_map(|it| <[&str; 2]>::from(it.split_at(it.trim_end_matches(is_end).len()))).collect();
    }
    let words: Vec<usize> = (0..parts.len()).filter(|at| parts[*at].contains(char::is_alphanumeric)).collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (words[rng.usize(..words.len())], words[rng.usize(..words.len())]);
        parts[at] = if rng.bool() { parts[other] } else { PIECES[rng.usize(..PIECES.len())] };
    }
    parts.concat()
}

fn check_mutations(seed: &str) {
    let seed = std::fs::read_to_string(repository().join(format!("tests/readers/{seed}.txt"))).unwrap();
    assert!(properties::check(seed.as_bytes()), "the seed itself is not read");
    for number in 0..MUTATIONS_OF_SEED {
        let input = mutated(&seed, &mut Rng::with_seed(number));
        assert!(catch_unwind(|| properties::check(input.as_bytes())).is_ok(), "{input}");
    }
}

#[test]
fn damaged_states() {
    check_mutations("state");
    check_mutations("state-plan");
}

#[test]
fn damaged_terragrunt_files() {
    check_mutations("terragrunt");
    check_mutations("terragrunt-stack");
}

#[test]
fn damaged_tests() {
    check_mutations("test");
}

#[test]
fn damaged_lock_files() {
    check_mutations("lock");
}

#[test]
fn damaged_baselines() {
    check_mutations("baseline");
}

#[test]
fn damaged_git_objects() {
    check_mutations("git");
}

#[test]
fn both_forms_of_a_state_give_the_same_addresses() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let mut key = || match rng.bool() {
            true => json!(rng.u16(..)),
            false => json!(
                (0..rng.usize(..4))
                    .map(|_| rng.choice(['a', '0', '"', '\\', ']', '.', 'é', '\n']))
                    .collect::<Option<String>>()
            ),
        };
        let (module, keys) = (format!("module.m[{}]", key()), [key(), key(), key()]);
        let instances = keys.each_ref().map(|key| json!({ "index_key": key }));
        let resource = json!({ "module": module, "mode": "managed", "type": "t", "name": "n", "instances": instances });
        let expected = keys.map(|key| format!("{module}.t.n[{key}]"));
        let shown = json!({ "root_module": { "resources": expected.each_ref().map(|it| json!({ "address": it })) } });
        for document in
            [json!({ "version": 4, "resources": [resource] }), json!({ "format_version": "1", "values": shown })]
        {
            let state = State::parse(document.to_string().as_bytes()).unwrap();
            let addresses: BTreeSet<String> = state.objects.keys().map(ToString::to_string).collect();
            assert_eq!(addresses, BTreeSet::from(expected.clone()), "{document}");
        }
    }
}

#[test]
fn a_state_with_too_many_instances() {
    let resource =
        format!(r#"{{"mode":"managed","type":"t","name":"n","instances":[{}{{}}]}}"#, "{},".repeat(1_000_000));
    let project =
        Project::new(&[("main.tf", ""), ("state.json", &format!(r#"{{"version":4,"resources":[{resource}]}}"#))]);
    project.run(&["instances", "--state", "state.json"]).assert_refused("limit of 1000000");
}

#[test]
fn a_baseline_that_is_too_large() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    project.write("huge", format!("tfeach-baseline 1{}", "\n".repeat(32 << 20)));
    project.run(&["check", "--baseline", "huge"]).assert_refused("32 MiB");
}

#[test]
fn stacks_that_multiply() {
    let project = Project::new(&[("sound/main.tf", FAULTY)]);
    for level in 0..9 {
        let member = |name: usize| {
            format!(
                "stack \"s{name}\" {{\n  source = \"${{get_repo_root()}}/s{}\"\n  path = \"{name}\"\n}}\n",
                level + 1
            )
        };
        project.write(&format!("s{level}/terragrunt.stack.hcl"), (0..500).map(member).collect::<String>());
    }
    assert_eq!(project.findings(&[]).iter().map(|it| &it["rule"]).collect::<Vec<_>>(), [FAULT]);
    let listed = project.run(&["environments", "--format", "json"]).json();
    assert_eq!(listed["loose_ends"][0]["file"], "s0/terragrunt.stack.hcl", "{listed}");
}

#[test]
fn a_test_with_too_many_runs() {
    let runs: String = (0..20_000).map(|name| format!("run \"r{name}\" {{}}\n")).collect();
    let project = Project::new(&[("main.tf", "locals {}\n"), ("a.tftest.hcl", &runs)]);
    let listed = project.run(&["environments", "--format", "json"]).json();
    assert_eq!(listed["environments"].as_array().unwrap().iter().filter(|it| it["kind"] == "test").count(), 1_000);
}

#[test]
fn trees_that_multiply() {
    let project = Project::new(&[("main.tf", "locals {}\n")]);
    let git = |arguments: &[&str], input: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).current_dir(&project.root);
        Output::of(git.args(arguments), input).stdout.trim().to_string()
    };
    project.commit();
    let mut tree = git(&["rev-parse", "HEAD^{tree}"], "");
    for _ in 0..4 {
        tree =
            git(&["mktree"], &(0..1000).map(|name| format!("040000 tree {tree}\t{name:0200}\n")).collect::<String>());
    }
    project.git(&["update-ref", "HEAD", &git(&["commit-tree", &tree], "edit")]);
    project.run(&["impact"]).assert_refused("past the limit");
}

/// Windows treats paths of over 260 characters apart.
#[test]
fn a_module_at_a_long_path() {
    let folder = "a-folder-with-a-long-name/".repeat(12);
    let call = format!("module \"deep\" {{\n  source = \"./{folder}\"\n}}\n");
    let project = Project::new(&[("main.tf", &call), (&format!("{folder}main.tf"), FAULTY)]);
    assert_eq!(project.faulty_files(&[]), [format!("{folder}main.tf")]);
}
