//! Filling the user's cache. Each thing is made in a scratch folder there, and put in its place by one rename.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tfeach_eval::DATA_DIRECTORY;
use tfeach_eval::installed::{Manifest, Record, Remote, store};
use tfeach_eval::paths::relative;
use tfeach_rewrite::edit::write::string;

use super::missing::{Download, Wanted};
use super::program::Program;
use crate::disk::{CACHE_MARKER, downloads};

/// The name of the scratch configuration's one call or provider.
const NAME: &str = "fetched";

pub struct Cache(PathBuf);

impl Cache {
    pub fn open() -> Result<Cache> {
        let path = downloads::cache().context("there is no folder for the cache; set `XDG_CACHE_HOME`")?;
        let mut folder = fs::DirBuilder::new();
        // Modules may be private, and a scratch configuration may hold credentials.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let mark = |()| fs::write(path.join(CACHE_MARKER), "Signature: 8a477f597d28d172789f06886806bc55\n");
        let made = folder.recursive(true).create(&path).and_then(mark);
        made.with_context(|| format!("cannot write to the cache `{}`", path.display()))?;
        Ok(Cache(path))
    }

    pub fn fetch(&self, download: &Download, program: &Program) -> Result<()> {
        let scratch = tempfile::Builder::new().prefix("scratch-").tempdir_in(&self.0)?;
        let mut arguments = format!("source = {}\n", string(&download.source));
        arguments.extend(download.constraint.as_ref().map(|it| format!("version = {}\n", string(it))));
        match &download.wanted {
            Wanted::Module(remote) => self.fetch_module(scratch.path(), remote, &arguments, program)?,
        }
        Ok(fs::write(self.0.join(downloads::STAMP), "Running servers look at the time of this file.\n")?)
    }

    fn fetch_module(&self, scratch: &Path, remote: &Remote, arguments: &str, program: &Program) -> Result<()> {
        fs::write(scratch.join("main.tf"), format!("module \"{NAME}\" {{\n{arguments}}}\n"))?;
        let output = program.run(scratch, &["get"])?;
        let manifest = match announced(&String::from_utf8_lossy(&output.stdout), remote) {
            // The module has come whole. Terraform then failed at a nested call, or at something that a real
            // caller would settle, such as a provider alias or `required_version`.
            Some(record) if !output.status.success() => Manifest([(NAME.into(), record)].into()),
            _ => {
                program.succeeded(output)?;
                let written = fs::read_to_string(scratch.join(DATA_DIRECTORY).join(Manifest::PATH));
                Manifest::parse(&written.context("cannot read the list of installed modules")?)?
            }
        };
        // A module's key sorts before those of its nested calls, which should be in place first.
        for (key, record) in manifest.0.iter().rev().filter(|(_, it)| !it.remote.local_path().is_some_and(Path::is_dir))
        {
            self.keep_package(scratch, key, record).context("cannot add it to the cache")?;
        }
        Ok(())
    }

    fn keep_package(&self, scratch: &Path, key: &str, record: &Record) -> Result<()> {
        let package = Path::new(DATA_DIRECTORY).join("modules").join(key);
        let top = record.top().filter(|top| top.starts_with(&package)).context("the module is outside its package")?;
        let entry = tempfile::tempdir_in(scratch)?.keep();
        fs::write(entry.join(store::TOP), relative(top, &package))?;
        // Git keeps the URL there, with its credentials.
        for history in [".git", ".hg"].map(|name| scratch.join(&package).join(name)).iter().filter(|it| it.is_dir()) {
            fs::remove_dir_all(history)?;
        }
        fs::rename(scratch.join(&package), entry.join(store::PACKAGE))?;
        let version = if record.version.is_empty() { store::UNVERSIONED } else { &record.version };
        put(&entry, &store::package_folder(&self.0, &record.remote.package), version)
    }
}

/// A run that fails writes no manifest, but has printed `Downloading SOURCE [VERSION] for KEY...` and `- KEY in DIR`.
fn announced(stdout: &str, remote: &Remote) -> Option<Record> {
    let directory = stdout.lines().find_map(|line| line.strip_prefix(&format!("- {NAME} in ")))?;
    let download = stdout.lines().find_map(|line| line.strip_suffix(&format!(" for {NAME}...")))?;
    let version = if remote.is_in_registry() { download.rsplit(' ').next()? } else { "" };
    Some(Record { remote: remote.clone(), version: version.into(), directory: directory.into() })
}

/// Moves something from a scratch folder to its place. What was there goes to the scratch folder.
fn put(made: &Path, folder: &Path, name: &str) -> Result<()> {
    ensure!(Path::new(name).file_name().is_some_and(|it| it == name), "`{name}` is not a version");
    fs::create_dir_all(folder)?;
    let place = folder.join(name);
    if place.is_dir() {
        fs::rename(&place, made.with_extension("old"))?;
    }
    Ok(fs::rename(made, place)?)
}
