//! Terraform applies generated modules and plans edits to them. `tfeach impact` must say the same, and its fix must
//! cost nothing. `TFEACH_EDITS` says how many there are, and `TFEACH_SEED` where they start.

mod case;

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use self::case::Case;
use crate::support::Project;
use crate::terraform;

/// Starting Terraform takes longer than a case does, so one root calls this many.
const CASES_OF_ROOT: u64 = 20;

/// The action and the previous address, by address.
type Changes = BTreeMap<String, (String, Value)>;

#[test]
fn generated_edits_have_the_impact_that_terraform_plans() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse::<u64>().unwrap());
    let (start, count) = (number("TFEACH_SEED", 0), number("TFEACH_EDITS", 60));
    let (mut differing, mut faults, mut losses) = (Vec::new(), Vec::new(), [0, 0]);
    for first in (start..start + count).step_by(CASES_OF_ROOT as usize) {
        let seeds = first..first + CASES_OF_ROOT;
        let project = applied_and_edited(seeds.clone());
        let (planned, (told, certain)) = (planned(&project, &[]), told(&project));
        project.run(&["impact", "--fix", "--unsafe-fixes"]);
        let fixed = self::planned(&project, &[]);
        for seed in seeds {
            let [planned, told, certain, fixed] = [&planned, &told, &certain, &fixed].map(|it| of_case(it, seed));
            if planned != told {
                differing.push(format!("seed {seed}: Terraform plans {planned:?}, and tfeach says {told:?}"));
            }
            let is_missed = lost(&planned).any(|address| lost(&told).all(|it| it != address));
            let is_false = certain.iter().any(|(address, change)| planned.get(address) != Some(change));
            if is_missed || is_false || lost(&fixed).count() > lost(&planned).count() {
                faults.push(seed);
            }
            losses = [losses[0] + lost(&planned).count(), losses[1] + lost(&fixed).count()];
        }
    }
    println!(
        "{} of {count} agree; {} losses, and {} after the fix",
        count as usize - differing.len(),
        losses[0],
        losses[1]
    );
    println!("{}", differing.join("\n"));
    assert_eq!(faults, [0; 0], "a loss is missed or added, or a certain change is false");
    assert!(differing.len() as u64 <= count.div_ceil(100) && losses[1] < losses[0]);
}

#[test]
fn the_fix_costs_no_environment_anything_even_one_out_of_sight() {
    let code = "variable \"users\" {\n  type = list(string)\n  default = [\"ann\", \"bob\", \"cyd\"]\n}\nvariable \"stage\" {}\n\
                resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  triggers_replace = var.users[count.index]\n}\n\
                resource \"terraform_data\" \"site\" {\n  input = var.stage\n}\n";
    let project =
        Project::new(&[("main.tf", code), ("dev.tfvars", "stage = \"dev\"\n"), ("prod.tfvars", "stage = \"prod\"\n")]);
    let deployments: [&[&str]; 3] = [
        &["-state=../dev", "-var-file=dev.tfvars"],
        &["-state=../prod", "-var-file=prod.tfvars"],
        &["-state=../unseen", "-var=stage=x", "-var=users=[\"zed\", \"ann\"]"],
    ];
    terraform::init(project.commit());
    for arguments in deployments {
        terraform::run(&project, &[&["apply", "-auto-approve"], arguments].concat());
    }
    project.edit("main.tf", "\"site\"", "\"home\"");
    project.edit("main.tf", "\"bob\", ", "");
    project.run(&["impact", "--fix", "--unsafe-fixes"]);
    assert_eq!(deployments.map(|it| lost(&planned(&project, it)).count()), [2, 2, 0]);
    project.run(&["impact", "--fix", "--unsafe-fixes", "--assume-defaults"]);
    assert!(deployments[..2].iter().all(|it| lost(&planned(&project, it)).eq(["terraform_data.user[1]"])));
}

fn applied_and_edited(seeds: std::ops::Range<u64>) -> Project {
    let calls: String =
        seeds.clone().map(|seed| format!("module \"c{seed}\" {{\n  source = \"./c{seed}\"\n}}\n")).collect();
    let project = Project::new(&[("main.tf", &calls), (".gitignore", ".terraform*\n*.tfstate*\n")]);
    let write = |seed: u64, case: &Case| {
        case.files().iter().for_each(|(name, text)| project.write(&format!("c{seed}/{name}"), text))
    };
    let mut edited = Vec::new();
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let mut case = Case::new(format!("c{seed}"), &mut rng);
        write(seed, &case);
        (0..rng.usize(1..3)).for_each(|_| case.edit(&mut rng));
        edited.push((seed, case));
    }
    terraform::init(project.commit());
    terraform::run(&project, &["apply", "-auto-approve"]);
    edited.iter().for_each(|(seed, case)| write(*seed, case));
    terraform::init(&project);
    project
}

fn planned(project: &Project, arguments: &[&str]) -> Changes {
    let events = terraform::run(project, &[&["plan", "-json", "-refresh=false"], arguments].concat()).stdout;
    let change = |line: &str| {
        let event: Value = serde_json::from_str(line).unwrap();
        let change = Some(&event["change"]).filter(|_| event["type"] == "planned_change")?;
        let action = match change["action"].as_str()? {
            "read" => return None,
            "delete" => "destroy",
            "remove" => "forget",
            other => other,
        };
        Some((
            change["resource"]["addr"].as_str()?.into(),
            (action.into(), change["previous_resource"]["addr"].clone()),
        ))
    };
    events.lines().filter_map(change).filter(|(address, _): &(String, _)| !address.contains(".data.")).collect()
}

/// All the changes, and those that are called certain.
fn told(project: &Project) -> (Changes, Changes) {
    let report = project.run(&["impact", "--format", "json"]).json();
    let root = report["environments"].as_array().unwrap().iter().find(|it| it["root"] == ".").unwrap();
    let all = root["changes"].as_array().unwrap().iter();
    let entry = |it: &Value| {
        (
            it["address"].as_str().unwrap().into(),
            (it["action"].as_str().unwrap().into(), it["previous_address"].clone()),
        )
    };
    (all.clone().map(entry).collect(), all.filter(|it| it["certain"] == true).map(entry).collect())
}

fn of_case(changes: &Changes, seed: u64) -> Changes {
    let own = changes.iter().filter(|(address, _)| address.starts_with(&format!("module.c{seed}.")));
    own.map(|(address, change)| (address.clone(), change.clone())).collect()
}

fn lost(changes: &Changes) -> impl Iterator<Item = &str> {
    changes
        .iter()
        .filter(|(_, (action, _))| action == "destroy" || action == "replace")
        .map(|(address, _)| address.as_str())
}
