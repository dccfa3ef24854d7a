//! Running the user's `terraform` or `tofu`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use tfeach_eval::settings::Dialect;

/// An interruption reaches Terraform too. tfeach outlives it, to remove the scratch folder.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::new(AtomicBool::new(false));
    let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, flag.clone());
    flag
});

pub fn stop_if_interrupted() -> Result<()> {
    ensure!(!INTERRUPTED.load(Ordering::SeqCst), "interrupted; what has been fetched is kept");
    Ok(())
}

pub struct Program {
    pub name: &'static str,
    path: PathBuf,
}

impl Program {
    /// The dialect's own program, else the other.
    pub fn find(dialect: Option<Dialect>) -> Result<Program> {
        let names = if dialect == Some(Dialect::OpenTofu) { ["tofu", "terraform"] } else { ["terraform", "tofu"] };
        let folders = env::var_os("PATH").unwrap_or_default();
        let on_path = |name: &'static str| {
            // A relative folder would let the repository supply the program.
            let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
            let mut paths = folders.map(|folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION));
            Some(Program { name, path: paths.find(|path| path.is_file())? })
        };
        names.into_iter().find_map(on_path).context("`tfeach fetch` needs `terraform` or `tofu` on the PATH")
    }

    pub fn run(&self, folder: &Path, arguments: &[&str]) -> Result<Output> {
        stop_if_interrupted()?;
        let mut command = Command::new(&self.path);
        command.args(arguments).arg("-no-color").current_dir(folder).stdin(Stdio::null());
        // These are meant for the user's own roots, and would lead Terraform to write there.
        for (name, _) in env::vars_os() {
            let prefixes = ["TF_DATA_DIR", "TF_CLI_ARGS", "TF_WORKSPACE", "TF_LOG"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        if let Some(Ok(file)) = env::var_os("TF_CLI_CONFIG_FILE").map(std::path::absolute) {
            command.env("TF_CLI_CONFIG_FILE", file);
        }
        let output = command.env("CHECKPOINT_DISABLE", "1").output();
        output.with_context(|| format!("cannot run `{}`", self.path.display()))
    }

    /// The standard output of a run, or what it said on failing.
    pub fn succeeded(&self, output: Output) -> Result<Vec<u8>> {
        ensure!(output.status.success(), "{} says: {}", self.name, cause(&String::from_utf8_lossy(&output.stderr)));
        Ok(output.stdout)
    }
}

/// The errors on one line, without the lines that they quote from the scratch configuration.
fn cause(stderr: &str) -> String {
    // An error's first line is its title.
    let errors =
        stderr.split_once("Error: ").map_or(stderr.into(), |(_warnings, errors)| errors.replacen('\n', ":\n", 1));
    let lines = errors.lines().filter(|line| !line.starts_with("  "));
    let text = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    text.replace(" (main.tf:1)", "")
}
