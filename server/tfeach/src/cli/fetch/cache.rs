//! Filling the user's cache. Each thing is made in a scratch folder there, and put in its place by one rename.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tfeach_eval::DATA_DIRECTORY;
use tfeach_eval::installed::{Manifest, Record, store};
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
        match download.wanted {
            Wanted::Module(_) => self.fetch_module(scratch.path(), &arguments, program)?,
        }
        Ok(fs::write(self.0.join(downloads::STAMP), "Running servers look at the time of this file.\n")?)
    }

    fn fetch_module(&self, scratch: &Path, arguments: &str, program: &Program) -> Result<()> {
        fs::write(scratch.join("main.tf"), format!("module \"{NAME}\" {{\n{arguments}}}\n"))?;
        let outcome = program.run(scratch, &["get"]);
        // Terraform records only what has come whole. It may fail later, at a nested call or at the module's code.
        let written = fs::read_to_string(scratch.join(DATA_DIRECTORY).join(Manifest::PATH)).unwrap_or_default();
        let manifest = Manifest::parse(&written).unwrap_or_default();
        if !manifest.0.contains_key(NAME) {
            outcome?;
            anyhow::bail!("{} did not record the module", program.name);
        }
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
