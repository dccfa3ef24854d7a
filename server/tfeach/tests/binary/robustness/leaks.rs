//! A planted secret appears in no output of any command or request.

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::support::{Client, Project, cases_in, repository};

const PLANTED: &str = "ZQXS3CR3T";
const ROUTES: u64 = 100;

/// What it takes to make `local.start` the secret. The last is given by `TF_VAR_given`.
const SOURCES: [&[(&str, &str)]; 6] = [
    &[("start.tf", "locals {\n  start = \"ZQXS3CR3T\"\n}\n")],
    &[
        ("start.tf", "variable \"plain\" {}\nlocals {\n  start = var.plain\n}\n"),
        ("terraform.tfvars", "plain = \"ZQXS3CR3T\"\n"),
    ],
    &[
        ("start.tf", "locals {\n  start = yamldecode(file(\"data.yaml\")).db.word\n}\n"),
        ("data.yaml", "db:\n  word: ZQXS3CR3T\n"),
    ],
    &[
        ("start.tf", "locals {\n  start = csvdecode(file(\"rows.csv\"))[0].word\n}\n"),
        ("rows.csv", "name,word\nann,ZQXS3CR3T\n"),
    ],
    &[("start.tf", "locals {\n  start = trimspace(file(\"word.txt\"))\n}\n"), ("word.txt", "ZQXS3CR3T\n")],
    &[("start.tf", "variable \"given\" {}\nlocals {\n  start = var.given\n}\n")],
];
const STEPS: [&str; 10] = [
    "IT",
    "upper(IT)",
    "\"db://${IT}@host\"",
    "format(\"%s!\", IT)",
    "jsonencode({ a = IT })",
    "join(\",\", [\"a\", IT])",
    "[for it in [IT] : it][0]",
    "lookup({ a = IT }, \"a\")",
    "split(\"|\", IT)[0]",
    "true ? IT : \"\"",
];
const SINKS: [&str; 5] = [
    "locals {\n  end = sensitive(IT)\n}\n",
    "output \"end\" {\n  value     = IT\n  sensitive = true\n}\n",
    "module \"end\" {\n  source = \"./vault\"\n  word   = IT\n}\n",
    "resource \"local_sensitive_file\" \"end\" {\n  filename = \"end\"\n  content  = IT\n}\n",
    "resource \"terraform_data\" \"end\" {\n  connection {\n    host     = \"db\"\n    password = IT\n  }\n}\n",
];
/// Code whose finding, or whose refactoring, would quote the value.
const BAITS: [&str; 5] = [
    "output \"bait\" {\n  value = file(IT)\n}\n",
    "resource \"terraform_data\" \"bait\" {\n  for_each = IT\n}\n",
    "output \"bait\" {\n  value = { a = 1 }[IT]\n}\n",
    "output \"bait\" {\n  value = { for it in [IT, IT] : it => 1 }\n}\n",
    "resource \"terraform_data\" \"bait\" {\n  count = length(local.all)\n  input = local.all[count.index]\n}\nlocals {\n  all = [IT]\n}\n",
];

#[test]
fn credentials_are_masked_by_name_or_form_and_their_neighbours_are_not() {
    let data = format!(
        r#"{{"passwords": ["{PLANTED}"], "access_key": "{PLANTED}", "url": "db://ann:{PLANTED}@host", "token_ttl": "1h"}}"#
    );
    let project =
        Project::new(&[("main.tf", "locals {\n  start = jsondecode(file(\"data.json\"))\n}\n"), ("data.json", &data)]);
    let shown = project.run(&["eval", "local.start"]).stdout;
    assert!(!shown.contains(PLANTED) && shown.contains("\"1h\""), "{shown}");
}

#[test]
fn what_nested_calls_make_of_a_secret_is_secret() {
    let code = "variable \"seed\" {}\nlocals {\n  start = var.seed\n  end   = sensitive(base64encode(local.start))\n}\n\
            resource \"terraform_data\" \"bait\" {\n  count = upper(trimspace(\"id-${var.seed}\"))\n}\n";
    assert_kept(&Project::new(&[("main.tf", code), ("terraform.tfvars", "seed = \"ZQXS3CR3T\"\n")]), None, code);
}

#[test]
fn no_known_leak_is_back() {
    cases_in("tests/safety/leaks").par_iter().for_each(|case| {
        let steps = std::fs::read_to_string(repository().join(case).join("steps.sh")).unwrap_or_default();
        let variable = steps.strip_prefix("export ").and_then(|it| it.split_once('=')).map(|it| it.0);
        assert_kept(&Project::copy_of(&format!("{case}/tree")), variable, case);
    });
}

#[test]
fn a_secret_is_kept_on_every_route() {
    (0..ROUTES).into_par_iter().for_each(|seed| {
        let mut rng = Rng::with_seed(seed);
        let project = Project::new(rng.choice(SOURCES).unwrap());
        let (mut code, mut names) = (String::new(), vec!["local.start".to_string()]);
        for number in 0..rng.usize(1..=3) {
            code += &format!(
                "locals {{\n  step{number} = {}\n}}\n",
                rng.choice(STEPS).unwrap().replace("IT", &names[number])
            );
            names.push(format!("local.step{number}"));
        }
        code += &rng.choice(SINKS).unwrap().replace("IT", names.last().unwrap());
        // The bait may also get something that is made of the secret, and that reaches nothing sensitive itself.
        let aside = format!("({})", rng.choice(STEPS).unwrap().replace("IT", names.last().unwrap()));
        names.push(aside);
        code += &rng.choice(BAITS).unwrap().replace("IT", rng.choice(&names).unwrap());
        project.write("main.tf", &code);
        project.write("vault/main.tf", "variable \"word\" {\n  sensitive = true\n}\n");
        assert_kept(&project, Some("TF_VAR_given"), &format!("seed {seed}:\n{code}{}", project.read("start.tf")));
    });
}

fn assert_kept(project: &Project, variable: Option<&str>, label: &str) {
    let text = project.read("main.tf");
    let mut commands = vec!["instances".to_string(), "instances --format json".into(), "eval local.start".into()];
    commands.extend(["text", "json", "sarif", "github"].map(|it| format!("check --format {it}")));
    commands.push("check --fix --unsafe-fixes --diff".into());
    let counts = text.lines().enumerate().filter(|(_, line)| line.contains("count = length"));
    commands.extend(counts.map(|(number, _)| format!("refactor count-to-for-each main.tf:{}", number + 1)));
    for command in commands {
        let mut run = project.command(&command.split(' ').collect::<Vec<_>>());
        let output = crate::support::Output::of(run.envs(variable.map(|name| (name, PLANTED))), "");
        assert!(!format!("{output:?}").contains(PLANTED), "{label}\n`{command}`: {}{}", output.stdout, output.stderr);
    }
    assert_eq!(project.read("main.tf").matches(PLANTED).count(), text.matches(PLANTED).count(), "{label}");

    let mut client = Client::start(project);
    client.open("main.tf");
    let document = json!({ "uri": project.uri("main.tf") });
    let whole =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": text.lines().count(), "character": 0 } });
    client.request("textDocument/inlayHint", json!({ "textDocument": document, "range": whole }));
    for (line, code) in text.lines().enumerate() {
        for character in (2..code.len()).step_by(4) {
            let params = json!({ "textDocument": document, "position": { "line": line, "character": character } });
            client.request("textDocument/hover", params.clone());
            client.request("textDocument/completion", params);
        }
    }
    client.code_actions("main.tf", &whole, json!({ "diagnostics": [] }));
    let leak = client.received.iter().find(|it| it.to_string().contains(PLANTED));
    assert!(leak.is_none(), "{label}\n{}", leak.unwrap());
}
