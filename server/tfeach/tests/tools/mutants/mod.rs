//! Valid projects with one slip each. tfeach must report what Terraform fails to plan, and call nothing else an error.
//!
//! `MUTANTS` is how many failing mutants to collect, and `MUTANT_SEED` where to start. `MUTANT_CACHE` names a folder
//! that keeps Terraform's verdicts between runs.

mod mutate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Output, Project, cases_in, repository};

/// Errors that may come from what `init` left behind for an earlier mutant.
const LEFTOVERS: [&str; 3] =
    ["Inconsistent dependency lock file", "Backend configuration changed", "previously configured"];

/// A project that plans.
struct Original {
    folder: String,
    files: Vec<(String, String)>,
    /// As in the `runs.json` of a layout.
    runs: Vec<Value>,
    /// Terraform has a copy of its own, so that tfeach does not see what `init` leaves behind.
    judged: Project,
    checked: Project,
}

#[test]
fn tfeach_reports_the_mutants_that_terraform_rejects() {
    let number = |name: &str, default: u64| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let wanted = number("MUTANTS", 300);
    let originals = originals();
    let (mut failing, mut planning, mut misses, mut false_errors) = (0, 0, 0, 0);
    let mut seen = HashSet::new();
    for seed in number("MUTANT_SEED", 0).. {
        let mut random = Rng::with_seed(seed);
        let original = random.choice(&originals).unwrap();
        // Longer files have more places to slip at.
        let weighted = original.files.iter().flat_map(|file| std::iter::repeat_n(file, file.1.lines().count()));
        let (name, text) = random.choice(weighted.collect::<Vec<_>>()).unwrap();
        let Some(mutant) = mutate::mutated(name, text, &mut random).filter(|it| it != text) else { continue };
        if !seen.insert((&original.folder, name, mutant.clone())) {
            continue;
        }
        if original.runs.len() > 1 && seen.insert((&original.folder, name, text.clone())) {
            assert_eq!(original.rejection(name, text), "", "{} does not plan as it is", original.folder);
        }
        [&original.judged, &original.checked].iter().for_each(|copy| copy.write(name, &mutant));
        let (rejection, findings) = (original.rejection(name, &mutant), original.checked.findings(&[]));
        [&original.judged, &original.checked].iter().for_each(|copy| copy.write(name, text));
        let has = |severity: &str| findings.iter().find(|it| it["severity"] == severity);
        let show = |verdict: &str, why: &str| {
            let diff = similar::TextDiff::from_lines(text.as_str(), mutant.as_str());
            println!("{verdict} {seed} {}/{name}\n{}{why}\n", original.folder, diff.unified_diff().context_radius(1));
        };
        if rejection.is_empty() {
            planning += 1;
            if let Some(error) = has("error") {
                false_errors += 1;
                show("false error", &error["message"].to_string());
            }
            continue;
        }
        failing += 1;
        if has("error").or(has("warning")).is_none() {
            misses += 1;
            show("missed", &rejection);
        }
        if failing == wanted {
            break;
        }
    }
    println!("{misses} missed of {failing} that fail; {false_errors} called an error of {planning} that plan");
    // Each new case draws another slice, whose share of misses varies by chance.
    let percent_allowed = if wanted < 3000 { 5 } else { 3 };
    assert!(false_errors == 0 && misses * 100 <= failing * percent_allowed);
}

/// The cases that plan, and the layouts whose runs are plans that need nothing applied or generated.
fn originals() -> Vec<Original> {
    let mut originals = Vec::new();
    for case in [cases_in("tests/cases"), cases_in("tests/layouts")].concat() {
        let listed = std::fs::read(repository().join(&case).join("runs.json"));
        let only = json!({ "dir": ".", "tool": "terraform", "var_files": [] });
        let runs: Vec<Value> = listed.map_or(vec![only], |text| serde_json::from_slice(&text).unwrap());
        for folder in ["valid", "fixed"].map(|variant| format!("{case}/{variant}")) {
            let top = repository().join(&folder);
            let is_plain = |run: &Value| {
                run["tool"] != "test" && run["apply"] != true && top.join(run["dir"].as_str().unwrap()).is_dir()
            };
            if runs.iter().all(is_plain) {
                let (judged, checked) = (copy_of(&folder), copy_of(&folder));
                originals.push(Original { files: files_in(&top), folder, runs: runs.clone(), judged, checked });
            }
        }
    }
    originals.sort_by(|a, b| a.folder.cmp(&b.folder));
    originals
}

fn copy_of(folder: &str) -> Project {
    let copy = Project::copy_of(folder);
    // Terragrunt asks git for the top of the repository.
    if folder.contains("layouts") {
        copy.git(&["init", "--quiet"]);
    }
    copy
}

fn files_in(top: &Path) -> Vec<(String, String)> {
    let walk = ignore::WalkBuilder::new(top).standard_filters(false).sort_by_file_path(Path::cmp).build();
    let paths = walk.map(|it| it.unwrap().into_path()).filter(|it| it.is_file() && !it.ends_with("verdict.json"));
    let name = |path: &Path| path.strip_prefix(top).unwrap().to_str().unwrap().to_string();
    paths.map(|path| (name(&path), std::fs::read_to_string(&path).unwrap())).collect()
}

impl Original {
    /// The errors of the first run that fails, or nothing.
    fn rejection(&self, name: &str, mutant: &str) -> String {
        let digest = Sha256::digest(json!([self.files, self.runs, name, mutant]).to_string());
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let cached = std::env::var_os("MUTANT_CACHE").map(|folder| PathBuf::from(folder).join(digest));
        if let Some(Ok(known)) = cached.as_ref().map(std::fs::read_to_string) {
            return known;
        }
        let failure = |copy: &Project| self.runs.iter().map(|run| plan(copy, run)).find(|output| output.status != 0);
        let mut failed = failure(&self.judged);
        if failed.as_ref().is_some_and(|output| LEFTOVERS.iter().any(|it| output.stderr.contains(it))) {
            let fresh = copy_of(&self.folder);
            fresh.write(name, mutant);
            failed = failure(&fresh);
        }
        let rejection = failed.map(|it| format!("status {}: {}", it.status, it.stderr.trim())).unwrap_or_default();
        cached.inspect(|file| std::fs::write(file, &rejection).unwrap());
        rejection
    }
}

fn plan(copy: &Project, run: &Value) -> Output {
    let mirror = std::env::var("TF_MIRROR").expect("TF_MIRROR names the offline providers");
    copy.write("../rc", format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n"));
    let attempt = |arguments: &[&str], files: &[Value]| {
        let mut command = Command::new(run["tool"].as_str().unwrap());
        command.args(arguments).args(["-no-color", "-input=false"]);
        for file in files {
            command.arg(format!("-var-file={}", copy.path(file.as_str().unwrap()).display()));
        }
        command.current_dir(copy.path(run["dir"].as_str().unwrap()));
        command.env("TF_CLI_CONFIG_FILE", copy.path("../rc")).env("CHECKPOINT_DISABLE", "1");
        command.env("TG_TF_PATH", "terraform").env("TG_NON_INTERACTIVE", "true").env("GOGC", "400");
        command.envs(run["workspace"].as_str().map(|name| ("TF_WORKSPACE", name)));
        Output::of(&mut command, "")
    };
    let once = || attempt(&["plan", "-lock=false"], run["var_files"].as_array().unwrap());
    let first = once();
    if first.status == 0 || !first.stderr.contains("terraform init") || run["tool"] != "terraform" {
        return first;
    }
    let init = attempt(&["init", "-upgrade"], &[]);
    if init.status == 0 { once() } else { init }
}
