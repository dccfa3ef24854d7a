//! Helix in a terminal of tmux's, set up with nothing but `editors/helix/languages.toml`.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::{
    ALIGN_DIRECTIVES, COMPOSITE_KEY, DEADLINE, FAULTY, Headline, Output, Project, WRAP_IN_OBJECT, repository,
};
use crate::terraform::planned_instances;
use crate::{FINISHED, READS_YAML, TERRAGRUNT_UNIT, UNFINISHED, path_with_tfeach};

/// Helix marks each line that has a problem with this, and the totals in its status line.
const MARK: char = '●';

struct Helix<'a>(&'a Project);

impl<'a> Helix<'a> {
    fn open(project: &'a Project, file: &str) -> Helix<'a> {
        let languages = std::fs::read(repository().join("editors/helix/languages.toml")).unwrap();
        project.write("../config/helix/languages.toml", languages);
        let helix = Helix(project);
        helix.tmux(&["new-session", "-d", "-x", "160", "-y", "50", "hx", file]);
        helix
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path("../tmux")).current_dir(&self.0.root);
        tmux.env("PATH", path_with_tfeach()).env_remove("TMUX");
        tmux.env("XDG_CONFIG_HOME", self.0.path("../config")).env("XDG_CACHE_HOME", self.0.path("../cache"));
        tmux
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = Output::of(self.command().args(arguments), "");
        assert_eq!(output.status, 0, "tmux {arguments:?}: {}", output.stderr);
        output.stdout
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    #[track_caller]
    fn wait_until(&self, holds: impl Fn(&str) -> bool) {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if holds(&screen) {
                return;
            }
            assert!(start.elapsed() < DEADLINE, "it never came; the screen is:\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn wait_for_problems(&self, count: usize) {
        self.wait_until(|screen| {
            let Some(status) = screen.lines().rfind(|line| line.trim_start().starts_with("NOR")) else { return false };
            let totals =
                status.split(MARK).skip(1).filter_map(|rest| rest.split_whitespace().next()?.parse::<usize>().ok());
            totals.sum::<usize>() == count
        });
    }

    /// The wanted action must be the first in the menu, which is the one that Enter takes.
    fn repair_first(&self, title: &str) {
        self.press(&["[", "D", "Space", "a"]);
        self.wait_until(|screen| screen.contains(title));
        self.press(&["Enter"]);
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        // The socket is this test's own.
        let _ = self.command().arg("kill-server").output();
    }
}

fn repairs(headline: &Headline) {
    let project = headline.broken();
    project.write(".git/HEAD", "");
    let helix = Helix::open(&project, headline.file);
    for left in (1..=headline.faults).rev() {
        helix.wait_for_problems(left);
        helix.repair_first(headline.title);
    }
    helix.wait_for_problems(0);
    helix.press(&[":write-all", "Enter"]);
    helix.wait_until(|screen| screen.contains("written") && project.run(&["check"]).status == 0);
    assert_eq!(planned_instances(&project), headline.expected_instances());
}

#[test]
fn converts_to_composite_keys() {
    repairs(&COMPOSITE_KEY);
}

#[test]
fn wraps_the_outer_type_in_another_file() {
    repairs(&WRAP_IN_OBJECT);
}

#[test]
fn repairs_a_template() {
    repairs(&ALIGN_DIRECTIVES);
}

#[test]
fn attaches_to_tftpl_tofu_and_values_files() {
    for (file, text) in
        [("a.yaml.tftpl", "%{ for a in b }\n"), ("main.tofu", FAULTY), ("terraform.tfvars", "a = [1 2]\n")]
    {
        let project = Project::new(&[("other.tf", ""), (file, text)]);
        Helix::open(&project, file).wait_for_problems(1);
    }
}

#[test]
fn follows_a_data_file_on_disk() {
    let project = Project::new(&[("main.tf", READS_YAML), ("sizes.yaml", "db: 1\n")]);
    let helix = Helix::open(&project, "main.tf");
    helix.wait_for_problems(1);
    project.write("sizes.yaml", "web: 1\n");
    helix.wait_for_problems(0);
}

#[test]
fn hovers_in_a_terragrunt_unit() {
    let project = Project::new(TERRAGRUNT_UNIT);
    let helix = Helix::open(&project, "prod/terragrunt.hcl");
    helix.wait_for_problems(1);
    helix.press(&["Space", "k"]);
    helix.wait_until(|screen| screen.contains("\"prod-web\""));
}

#[test]
fn completes_renames_and_formats() {
    let project = Project::new(&[("main.tf", UNFINISHED)]);
    let helix = Helix::open(&project, "main.tf");
    helix.wait_for_problems(1);
    helix.press(&["3G", "A", "."]);
    helix.wait_until(|screen| screen.matches("region").count() > 1);
    helix.press(&["Tab", "Enter"]);
    helix.wait_until(|screen| screen.contains("var.region"));
    helix.press(&["Escape"]);
    helix.wait_for_problems(0);
    helix.press(&["gg", "10l", "Space", "r"]);
    helix.wait_until(|screen| screen.contains("rename-to:"));
    helix.press(&["C-u", "zone", "Enter"]);
    helix.wait_until(|screen| screen.contains("var.zone"));
    helix.press(&[":format", "Enter"]);
    helix.wait_until(|screen| screen.contains("value = var.zone"));
    helix.press(&[":write", "Enter"]);
    helix.wait_until(|_| std::fs::read_to_string(project.path("main.tf")).is_ok_and(|text| text == FINISHED));
}
