//! Filling the user's cache. Each thing is made in a scratch folder there, and put in its place by one rename.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tfeach_eval::installed::{Manifest, Record, Remote, store};
use tfeach_eval::paths::relative;
use tfeach_eval::providers::{LOCK_FILE, Providers};
use tfeach_eval::{DATA_DIRECTORY, MAX_FILE_BYTES};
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
            Wanted::Provider(address, _) => self.fetch_provider(scratch.path(), address, &arguments, program)?,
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

    fn fetch_provider(&self, scratch: &Path, address: &str, arguments: &str, program: &Program) -> Result<()> {
        let requirement = format!("terraform {{\nrequired_providers {{\n{NAME} = {{\n{arguments}}}\n}}\n}}\n");
        fs::write(scratch.join("main.tf"), requirement)?;
        program.succeeded(program.run(scratch, &["init", "-backend=false", "-input=false"])?)?;
        let printed = program.succeeded(program.run(scratch, &["providers", "schema", "-json"])?)?;
        let mut schemas = serde_json::from_slice(&printed).context("its schemas are not JSON")?;
        drop_descriptions(&mut schemas);
        let schemas = schemas.to_string();
        ensure!(schemas.len() as u64 <= MAX_FILE_BYTES, "its schemas take more than {} MiB", MAX_FILE_BYTES >> 20);
        Providers::default().add_schemas(&schemas).map_err(anyhow::Error::msg)?;
        let lock = fs::read_to_string(scratch.join(LOCK_FILE)).context("cannot read the lock file")?;
        let version = lock.lines().find_map(|line| line.trim_start().strip_prefix("version")?.split('"').nth(1));
        let name = format!("{}.json", version.context("the lock file names no version")?);
        fs::write(scratch.join("schemas"), schemas)?;
        put(&scratch.join("schemas"), &store::provider_folder(&self.0, address), &name)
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

/// They are most of the text. An attribute of that name is an object, or is inside the array of a type.
fn drop_descriptions(schemas: &mut serde_json::Value) {
    let Some(fields) = schemas.as_object_mut() else { return };
    fields.retain(|name, value| !(name.starts_with("description") && value.is_string()));
    fields.values_mut().for_each(drop_descriptions);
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
