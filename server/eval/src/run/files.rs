//! What the file functions may read.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::UNIX_EPOCH;

use ecow::eco_format;
use tfeach_syntax::{FileId, Span, Str, copied};
use tfeach_values::functions::{Call, Environment, FileError, FileOutcome};
use tfeach_values::{Cause, Reason, Value};

use super::Frame;
use super::budget::{BYTES_READ_PER_STEP, STEPS_OF_PATH, STEPS_OF_PATTERN};
use crate::cache::Dependency;
use crate::host::ReadError;
use crate::paths::id_of;
use crate::source::Source;

/// `fileset` gives up past this many files and directories.
const MAX_LISTED: usize = 100_000;

impl Frame<'_> {
    /// The file that a path in the configuration means. Paths start at the root module.
    pub fn locate(&self, path: &str) -> Result<FileId, FileError> {
        if path.starts_with('~') || self.run.is_validation() && Path::new(path).is_relative() {
            return Err(unseen(path));
        }
        let file = self.run.located.get_or(&copied(path), || {
            self.run.charge(STEPS_OF_PATH);
            let root = &self.run.root.module;
            match (&root.unit, self.run.outside) {
                (Some(unit), _) => unit.locate(self.run, Path::new(path)),
                (_, Some(outside)) => self.workspace().resolve(&outside.original(root.path.join(path))),
                _ => self.workspace().resolve(&root.path.join(path)),
            }
        });
        if self.workspace().is_cached_for_another(file, &self.module().path) {
            return Err(unseen(path));
        }
        Ok(file)
    }

    fn list_tree(&self, directory: &str, top: FileId, max_depth: usize) -> Result<Arc<[Str]>, FileError> {
        self.run.depend_on(Dependency::Tree(top));
        let (mut files, mut listed) = (Vec::new(), 0);
        let mut waiting = vec![(Str::new(), vec![top])];
        while let Some((prefix, trail)) = waiting.pop() {
            let entries =
                self.workspace().list(trail[trail.len() - 1]).map_err(|error| self.file_error(directory, error))?;
            listed += entries.len();
            self.run.charge(entries.len());
            for entry in entries.iter() {
                if !entry.is_directory {
                    files.push(eco_format!("{prefix}{}", entry.name));
                } else if trail.len() < max_depth {
                    let below = id_of(&entry.path);
                    if trail.contains(&below) || listed > MAX_LISTED {
                        return Err(unseen(directory));
                    }
                    // A link may lead to a folder that is not below the first.
                    self.run.depend_on(Dependency::Tree(below));
                    waiting.push((eco_format!("{prefix}{}/", entry.name), [&trail[..], &[below]].concat()));
                }
            }
        }
        Ok(files.into())
    }

    pub(super) fn read_source(&self, path: &str) -> Result<Arc<Source>, FileError> {
        let file = self.locate(path)?;
        self.run.depend_on(Dependency::File(file));
        self.workspace().source(file).map_err(|error| self.file_error(path, error))
    }

    fn file_error(&self, path: &str, error: ReadError) -> FileError {
        match error {
            // A missing file may be generated or git-ignored, so a strict run concludes nothing from it.
            ReadError::Missing if !self.run.strict => FileError::Missing,
            ReadError::Directory => FileError::Directory,
            ReadError::NotUtf8 => FileError::NotUtf8,
            _ => unseen(path),
        }
    }
}

fn unseen(path: &str) -> FileError {
    FileError::Unseen(Cause::new(Reason::File, path, Span::NONE))
}

impl Environment for Frame<'_> {
    fn read_text(&self, path: &str) -> Result<Value, FileError> {
        Ok(self.read_source(path)?.as_value().clone())
    }

    fn read_bytes(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let file = self.locate(path)?;
        self.run.depend_on(Dependency::File(file));
        let bytes = self.workspace().bytes(file).map_err(|error| self.file_error(path, error))?;
        self.run.charge(bytes.len() / BYTES_READ_PER_STEP);
        Ok(bytes.into())
    }

    fn files_below(&self, directory: &str, max_depth: usize) -> Result<Arc<[Str]>, FileError> {
        let top = self.locate(directory)?;
        let files = self.run.trees.get_or(&(top, max_depth), || self.list_tree(directory, top, max_depth))?;
        self.run.charge(files.len() / 4);
        Ok(files)
    }

    fn remembered(&self, call: &Call, run: &dyn Fn() -> FileOutcome) -> FileOutcome {
        let key = (call.function.name, call.args.iter().filter_map(Value::as_str).cloned().collect());
        self.run.file_results.get_or(&key, || {
            self.run.charge(if call.function.name == "fileset" { STEPS_OF_PATTERN } else { 0 });
            run()
        })
    }

    fn plan_time(&self) -> Option<u64> {
        // One time for the whole process keeps cached and fresh results alike.
        static STARTED: LazyLock<Option<u64>> = LazyLock::new(|| Some(UNIX_EPOCH.elapsed().ok()?.as_secs()));
        STARTED.filter(|_| !self.run.is_open() && !self.run.strict)
    }

    fn working_directory(&self) -> Result<Str, Arc<Cause>> {
        let known = self.run.root.module.path.to_str().filter(|_| !self.run.is_open());
        let known = known.map(|path| Str::from(path.replace(std::path::MAIN_SEPARATOR, "/")));
        known.ok_or_else(|| Cause::new(Reason::Invocation, "path.cwd", Span::NONE))
    }
}
