//! Rewriting several files as one change. Each is written in place, which keeps its mode, its owner and its links.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::signal;

#[cfg(unix)]
const INTERRUPTIONS: &[i32] = &[signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGXFSZ];
#[cfg(not(unix))]
const INTERRUPTIONS: &[i32] = &[signal::SIGINT, signal::SIGTERM];

pub struct Rewrite<'a> {
    /// With its links resolved.
    pub path: &'a Path,
    /// For messages.
    pub name: String,
    pub old: &'a str,
    pub new: &'a str,
}

/// Writes all the files or none.
pub fn all(files: &[Rewrite]) -> Result<()> {
    for file in files {
        require_unchanged(file).with_context(|| format!("changed no file, because of `{}`", file.name))?;
    }
    // A signal would otherwise end the process between two files, or in the middle of one.
    let is_done = Arc::new(AtomicBool::new(false));
    for interruption in INTERRUPTIONS {
        signal_hook::flag::register_conditional_default(*interruption, is_done.clone())?;
    }
    let written = write_or_restore(files, overwrite);
    is_done.store(true, Ordering::SeqCst);
    written
}

fn require_unchanged(file: &Rewrite) -> Result<()> {
    let metadata = fs::symlink_metadata(file.path)?;
    ensure!(metadata.is_file() && super::resolve(file.path)? == file.path, "it was replaced since it was read");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    File::options().write(true).open(file.path)?;
    ensure!(fs::read(file.path)? == file.old.as_bytes(), "it has changed since it was read");
    Ok(())
}

fn write_or_restore(files: &[Rewrite], write: impl Fn(&Path, &str) -> io::Result<()>) -> Result<()> {
    // Files that shrink go last, so that the room to restore a file is never given away before it is needed.
    let mut files: Vec<&Rewrite> = files.iter().collect();
    files.sort_by_key(|file| file.new.len() < file.old.len());
    for (position, file) in files.iter().enumerate() {
        let Err(error) = write(file.path, file.new) else { continue };
        let is_lost = |it: &&&Rewrite| overwrite(it.path, it.old).is_err() && require_unchanged(it).is_err();
        let lost: Vec<&str> = files[..=position].iter().rev().filter(is_lost).map(|it| it.name.as_str()).collect();
        return Err(error).context(match lost.as_slice() {
            [] => format!("changed no file, because `{}` cannot be written", file.name),
            _ => format!("cannot write `{}`, nor restore `{}`", file.name, lost.join("`, `")),
        });
    }
    Ok(())
}

fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_data()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_two_files(test: impl FnOnce(&[Rewrite]) -> Result<()>) -> (String, [String; 2]) {
        let scratch = tempfile::tempdir().unwrap();
        let paths = ["a.tf", "b.tf"].map(|name| crate::disk::resolve(scratch.path()).unwrap().join(name));
        paths.iter().for_each(|path| fs::write(path, "old").unwrap());
        let files = paths.each_ref().map(|path| Rewrite { path, name: "file".into(), old: "old", new: "longer" });
        let error = format!("{:#}", test(&files).unwrap_err());
        (error, paths.each_ref().map(|path| fs::read_to_string(path).unwrap()))
    }

    #[test]
    fn a_file_that_changed_stops_all() {
        let (error, texts) = with_two_files(|files| {
            fs::write(files[1].path, "theirs")?;
            all(files)
        });
        assert!(error.contains("has changed since it was read"), "{error}");
        assert_eq!(texts, ["old", "theirs"]);
    }

    #[test]
    fn a_failure_partway_is_undone() {
        let fills_up = |path: &Path, text: &str| match path.ends_with("b.tf") {
            true => overwrite(path, &text[..4]).and(Err(io::ErrorKind::StorageFull.into())),
            false => overwrite(path, text),
        };
        let (error, texts) = with_two_files(|files| write_or_restore(files, fills_up));
        assert!(error.starts_with("changed no file"), "{error}");
        assert_eq!(texts, ["old", "old"]);
    }
}
