//! A scratch folder, and the command line run in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    pub root: PathBuf,
    _scratch: TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

/// The folders in a folder of this repository, as paths from its top.
pub fn cases_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository().join(folder)).unwrap();
    entries.map(|it| format!("{folder}/{}", it.unwrap().file_name().to_str().unwrap())).collect()
}

impl Project {
    /// A name that starts with `../` is outside the workspace, but still in the scratch folder.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let scratch = TempDir::new().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("project");
        std::fs::create_dir(&root).unwrap();
        let project = Project { root, _scratch: scratch };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// Copies a folder of this repository.
    pub fn copy_of(folder: &str) -> Project {
        let (project, from) = (Project::new(&[]), repository().join(folder));
        for path in ignore::WalkBuilder::new(&from).standard_filters(false).build().map(|it| it.unwrap().into_path()) {
            if path.is_file() {
                project.write(path.strip_prefix(&from).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
            }
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("../").map_or_else(|| self.root.join(name), |outside| self.root.with_file_name(outside))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// `tfeach` in this folder, with none of the environment that would change what it does.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfeach"));
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with("TF_") || name.contains("COLOR")) {
                command.env_remove(name);
            }
        }
        // A server that is killed leaves its previews behind.
        command.env("TMPDIR", self.path("../"));
        command.env("XDG_CACHE_HOME", self.path("../cache"));
        command.args(arguments).current_dir(&self.root).stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    /// Commits all that is there, in a new repository if there is none.
    pub fn commit(&self) -> &Project {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=edit"]);
        self
    }

    pub fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.envs([("GIT_CONFIG_GLOBAL", ""), ("GIT_CONFIG_NOSYSTEM", "1")]).current_dir(&self.root);
        let output =
            Output::of(git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments), "");
        assert_eq!(output.status, 0, "{output:?}");
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "`{name}` lacks `{old}`");
        self.write(name, self.read(name).replace(old, new));
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments), "")
    }

    /// The findings of `tfeach check` with these arguments.
    pub fn findings(&self, arguments: &[&str]) -> Vec<Value> {
        self.run(&[&["check", "--format", "json"], arguments].concat()).json().as_array().unwrap().clone()
    }

    /// The addresses of the managed instances that `tfeach instances` lists with these arguments, sorted as text.
    pub fn instances(&self, arguments: &[&str]) -> Vec<String> {
        let listing = self.run(&[&["instances", "--format", "json"], arguments].concat()).json();
        let managed = listing["instances"].as_array().unwrap().iter().filter(|it| it["mode"] == "managed");
        let mut addresses: Vec<String> = managed.map(|it| it["address"].as_str().unwrap().into()).collect();
        addresses.sort();
        addresses
    }

    /// The file of each finding.
    pub fn faulty_files(&self, arguments: &[&str]) -> Vec<String> {
        self.findings(arguments).iter().map(|finding| finding["file"].as_str().unwrap().into()).collect()
    }
}

impl Output {
    pub fn of(command: &mut Command, input: &str) -> Output {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn assert_refused(&self, reason: &str) {
        assert!(self.status == 2 && self.stdout.is_empty() && self.stderr.contains(reason), "{self:?}");
    }
}
