//! After any history of edits and changes on disk, the findings are those of a fresh start.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use tfeach::Disk;
use tfeach_check::{Analysis, Finding};
use tfeach_eval::paths::{path_of, relative};
use tfeach_eval::{Cancel, Change, Inputs, Workspace};

use crate::support::{CLEAN, Client, FAULTY, NEEDS_WEB, Project};

const CALLER: &[&str] = &[
    "variable \"sizes\" {\n  default = { web = 1 }\n}\nmodule \"m\" {\n  source = \"../mods/a\"\n  sizes = var.sizes\n}\n",
    "module \"m\" {\n  source = \"../mods/alias\"\n  sizes = yamldecode(file(\"data/sizes.yaml\"))\n}\n",
    "module \"m\" {\n  source = \"../mods/b\"\n  sizes = yamldecode(file(\"link.yaml\"))\n}\nlocals {\n  o = module.m.o.x\n}\n",
    "module \"m\" {\n  source = \"acme/m/aws\"\n  sizes = {}\n}\n",
    "module \"m\" {\n  source =",
];
const READER: &[&str] = &[
    "locals {\n  t = yamldecode(templatefile(\"data/page.tftpl\", { names = [\"a\"] })).a\n}\n",
    "locals {\n  f = [for f in fileset(\"data\", \"**/*.yaml\") : yamldecode(file(\"data/${f}\")).web]\n}\n",
    "locals {\n  e = fileexists(\"data/sizes.yaml\") ? [][0] : file(\"data/size.yaml\")\n}\n",
    "locals {\n  w = { prod = 1 }[terraform.workspace]\n}\n",
    CLEAN,
];
const CALLEE: &[&str] = &[
    NEEDS_WEB,
    "variable \"sizes\" {\n  type = list(string)\n}\noutput \"o\" {\n  value = { y = 1 }\n}\n",
    "variable \"sizes\" {}\nmodule \"n\" {\n  source = \"../b\"\n  sizes = {}\n}\noutput \"o\" {\n  value = { x = 1 }\n}\n",
    FAULTY,
];
const VALUES: &[&str] = &["sizes = { web = 1 }\n", "sizes = { db = 1 }\n", "sizs = 1\n", "sizes = {\n"];
const DATA: &[&str] = &["web: 1\n", "db: 1\n", "web: 1\nweb: 2\n", "web: [\n"];
const TEMPLATE: &[&str] = &["%{ for n in names ~}\n${n}: 1\n%{ endfor ~}\n", "a: ${nmes}\n", "b: 1\n", "%{ for n"];
const SETTINGS: &[&str] = &[
    "[rules]\nmissing-key = \"off\"\n",
    "exclude = [\"mods/b\"]\n",
    "[environments.prod]\nvar-files = [\"envs/prod.tfvars\"]\nworkspace = \"test\"\n",
    "rules = ",
];
const MANIFEST: &[&str] = &[r#"{"Modules":[{"Key":"m","Source":"acme/m/aws","Dir":"../mods/a"}]}"#, "{}"];

const FILES: &[(&str, &[&str])] = &[
    ("live/main.tf", CALLER),
    ("live/read.tf", READER),
    ("live/terraform.tfvars", VALUES),
    ("live/envs/prod.tfvars", VALUES),
    ("live/data/sizes.yaml", DATA),
    ("live/data/more/other.yaml", DATA),
    ("live/data/page.tftpl", TEMPLATE),
    ("live/tfeach.toml", SETTINGS),
    ("live/.terraform/modules/modules.json", MANIFEST),
    ("mods/a/main.tf", CALLEE),
    ("mods/b/main.tf", CALLEE),
    ("stage/main.tf", CALLER),
    ("shared.tfvars", VALUES),
    ("tfeach.toml", SETTINGS),
];
const FOLDERS: &[&str] = &["live", "stage", "mods", "mods/a", "mods/b", "live/data", "live/envs", "live/.terraform"];
const LINKS: &[(&str, &[&str])] = &[
    ("mods/alias", &["a", "b", "alias"]),
    ("live/link.yaml", &["data/sizes.yaml", "data/more/other.yaml"]),
    ("stage/read.tf", &["../live/read.tf", "../mods/a/main.tf"]),
    ("stage/terraform.tfvars", &["../shared.tfvars", "../live/envs/prod.tfvars"]),
];

/// What the editor is to do, or what has happened on disk.
#[derive(Debug)]
enum Step {
    Type(&'static str, &'static str),
    Close(&'static str),
    Disk(#[expect(dead_code, reason = "a failure prints it")] &'static str, Vec<&'static str>),
}

struct History<'a> {
    project: &'a Project,
    random: Rng,
    buffers: BTreeMap<&'static str, &'static str>,
    steps: Vec<String>,
}

impl History<'_> {
    fn new(project: &Project, seed: u64) -> History<'_> {
        let mut history =
            History { project, random: Rng::with_seed(seed), buffers: BTreeMap::new(), steps: Vec::new() };
        for (name, texts) in FILES {
            if history.random.u8(..4) > 0 {
                project.write(name, history.pick(texts));
            }
        }
        history
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn next(&mut self) -> Step {
        let step = std::iter::repeat_with(|| self.attempt()).flatten().next().unwrap();
        self.steps.push(format!("{step:?}"));
        step
    }

    fn attempt(&mut self) -> Option<Step> {
        let project = self.project;
        let (name, texts) = self.pick(FILES);
        let text = self.pick(texts);
        let (folder, other) = (self.pick(FOLDERS), self.pick(FOLDERS));
        // An editor would key a buffer by where a link leads, so no link may come to lie on a file's own name.
        let is_plain = |name: &&str| !project.path(name).is_symlink();
        match self.random.u8(..16) {
            0..4 => Some(name).filter(is_plain).map(|name| {
                self.buffers.insert(name, text);
                Step::Type(name, text)
            }),
            4..7 => self.buffers.remove(name).map(|_| Step::Close(name)),
            7..11 => Some(name).filter(is_plain).map(|name| {
                project.write(name, text);
                Step::Disk(text, vec![name])
            }),
            11 => fs::remove_file(project.path(name)).ok().map(|()| Step::Disk("removed", vec![name])),
            12 => fs::remove_dir_all(project.path(folder)).ok().map(|()| Step::Disk("removed", vec![folder])),
            13 if folder == "stage" || project.path(other).exists() => None,
            13 => fs::rename(project.path(folder), project.path(other))
                .ok()
                .map(|()| Step::Disk("moved", vec![folder, other])),
            _ => {
                let (link, targets) = self.pick(LINKS);
                let (target, was_there) = (self.pick(targets), fs::remove_file(project.path(link)).is_ok());
                let is_made = self.random.u8(..4) > 0 && symlink(target, project.path(link)).is_ok();
                (was_there || is_made).then(|| Step::Disk(if is_made { target } else { "unlinked" }, vec![link]))
            }
        }
    }

    fn fresh(&self) -> Analysis {
        let root = &self.project.root;
        let unsaved = self.buffers.iter().map(|(name, text)| Change::Text(root.join(name), (*text).into()));
        let (workspace, _) =
            Workspace::new(Arc::new(Disk::new(root, Vec::new())), root).changed(&Vec::from_iter(unsaved));
        Analysis::new(workspace, vec![root.clone()], Inputs::default())
    }
}

fn findings(analysis: &Analysis) -> Vec<Finding> {
    analysis.check(&Cancel::default()).unwrap()
}

#[test]
fn the_next_snapshot_finds_what_a_fresh_one_does() {
    let seeds = std::env::var("HISTORIES").map_or(30, |count| count.parse().unwrap());
    // In the last history, a link takes the place of a file with the same text.
    for seed in (0..seeds).chain([1545]) {
        let project = Project::new(&[]);
        let mut history = History::new(&project, seed);
        let mut analysis = history.fresh();
        for _ in 0..25 {
            let mut changes = Vec::new();
            for _ in 0..history.pick(&[1, 1, 1, 3]) {
                match history.next() {
                    Step::Type(name, text) => changes.push(Change::Text(project.path(name), text.into())),
                    Step::Close(name) => changes.push(Change::Closed(project.path(name))),
                    Step::Disk(_, names) => changes.extend(names.iter().map(|name| Change::Disk(project.path(name)))),
                }
            }
            analysis = analysis.changed(&changes);
            // An analysis that is overtaken early leaves its caches part filled.
            if history.random.u8(..5) == 0 {
                analysis.check_edited(analysis.workspace().resolve(&project.path("live/main.tf")), &Cancel::default());
            } else {
                assert_eq!(findings(&analysis), findings(&history.fresh()), "seed {seed}: {:#?}", history.steps);
            }
        }
    }
}

#[test]
fn a_file_that_is_removed_just_as_it_is_opened_still_counts() {
    let project = Project::new(&[("main.tf", CLEAN)]);
    let (path, root) = (project.path("main.tf"), &project.root);
    let first = Workspace::new(Arc::new(Disk::new(root, Vec::new())), root);
    let (opened, _) = first.changed(&[Change::Text(path.clone(), FAULTY.into())]);
    fs::remove_file(&path).unwrap();
    assert!(!first.module(first.resolve(root)).exists() && opened.source(opened.resolve(&path)).is_ok());
    let (last, _) = opened.changed(&[Change::Disk(path)]);
    assert!(last.module(last.resolve(root)).exists());
}

#[test]
fn a_link_that_leads_nowhere_is_no_misspelling_of_itself() {
    let project = Project::new(&[("main.tf", "locals {\n  text = file(\"link.yaml\")\n}\n")]);
    symlink("gone/data.yaml", project.path("link.yaml")).unwrap();
    assert!(project.findings(&[]).is_empty());
}

#[test]
fn a_link_keeps_no_text_once_its_target_is_gone() {
    let reader = "locals {\n  web = yamldecode(file(\"link.yaml\")).web\n}\n";
    let project = Project::new(&[("main.tf", reader), ("old/a.yaml", "web: 1\n"), ("new/b.yaml", "db: 1\n")]);
    let (link, root) = (project.path("link.yaml"), &project.root);
    symlink("old/a.yaml", &link).unwrap();
    let workspace = Workspace::new(Arc::new(Disk::new(root, Vec::new())), root);
    let first = Analysis::new(workspace, vec![root.clone()], Inputs::default());
    assert_eq!(findings(&first), []);

    fs::remove_file(&link).unwrap();
    symlink("new/b.yaml", &link).unwrap();
    let relinked = first.changed(&[Change::Disk(link)]);
    relinked.check_edited(first.workspace().resolve(&project.path("main.tf")), &Cancel::default());
    assert_eq!(findings(&relinked).len(), 1);

    fs::remove_file(project.path("new/b.yaml")).unwrap();
    assert_eq!(findings(&relinked.changed(&[Change::Disk(project.path("new/b.yaml"))])), []);
}

#[test]
fn settings_notice_that_a_file_they_name_is_gone() {
    let project = Project::new(&[("main.tf", CLEAN), ("envs/prod.tfvars", ""), ("tfeach.toml", SETTINGS[2])]);
    let mut client = Client::start(&project);
    client.open("tfeach.toml");
    client.expect("tfeach.toml", &[]);
    fs::remove_file(project.path("envs/prod.tfvars")).unwrap();
    client.expect("tfeach.toml", &["invalid-setting"]);
}

#[test]
fn the_server_shows_what_a_fresh_check_finds() {
    for seed in 0..8 {
        let project = Project::new(&[]);
        let mut history = History::new(&project, seed);
        let mut client = Client::start(&project);
        for _ in 0..10 {
            for _ in 0..3 {
                match history.next() {
                    Step::Type(name, text) => client.set_text(name, text),
                    Step::Close(name) => client.close(name),
                    Step::Disk(..) => {}
                }
            }
            let mut expected: BTreeMap<String, Vec<String>> = BTreeMap::new();
            for finding in findings(&history.fresh()) {
                let uri = project.uri(&relative(&path_of(finding.span.file), &project.root));
                expected.entry(uri).or_default().push(finding.message.to_string());
            }
            let waited = catch_unwind(AssertUnwindSafe(|| {
                client.wait_until(|client| (messages_on_show(client) == expected).then_some(()))
            }));
            assert!(
                waited.is_ok(),
                "seed {seed}: {:#?}\n{:#?}\nis not {expected:#?}",
                history.steps,
                messages_on_show(&client)
            );
        }
    }
}

fn messages_on_show(client: &Client) -> BTreeMap<String, Vec<String>> {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_string();
    let published = client.received.iter().filter(|it| it["method"] == "textDocument/publishDiagnostics");
    let messages = |params: &serde_json::Value| -> Vec<String> {
        params["diagnostics"].as_array().unwrap().iter().map(|diagnostic| text(&diagnostic["message"])).collect()
    };
    let mut shown: BTreeMap<_, _> = BTreeMap::new();
    shown.extend(published.map(|message| (text(&message["params"]["uri"]), messages(&message["params"]))));
    shown.retain(|_, messages| !messages.is_empty());
    shown
}
