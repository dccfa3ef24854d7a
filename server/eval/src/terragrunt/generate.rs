//! The files that `generate` and `remote_state` write into a unit's module.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::Value;

use super::config::{Config, field, flag, text};
use super::merge::entries;
use crate::paths::{id_of, path_of};
use crate::{ReadError, Source, Workspace};

/// Generated files are taken to lie here, below the unit, where nothing is ever edited.
const FOLDER: &str = ".terragrunt-cache/generated";

pub(super) struct Generated {
    /// From the folder that Terraform runs in. Absent if it is not known.
    pub path: Option<PathBuf>,
    pub block: Span,
    /// Absent if the text is not known.
    pub source: Option<Arc<Source>>,
    /// A file that is there already stays.
    pub yields: bool,
    /// The text rests on the default of an environment variable or a feature.
    pub is_assumed: bool,
}

pub(super) fn files(config: &Config) -> Vec<Generated> {
    let blocks = config.merged("generate");
    let mut files: Vec<Generated> = entries(&blocks)
        .iter()
        .flat_map(|all| all.values())
        .filter(|block| is_set(block, "disable") != Some(true))
        .map(|block| file(config, block, text(block, "contents").filter(|_| is_set(block, "disable").is_some()), ""))
        .collect();
    if !blocks.is_known() {
        files.push(Generated { path: None, block: blocks.origin(), source: None, yields: false, is_assumed: false });
    }
    let state = config.merged("remote_state");
    if let Some(block) = field(&state, "generate").filter(Value::is_known) {
        files.push(file(config, &block.at(state.origin()), backend(&state), ".json"));
    }
    files
}

/// A block that another file exports is open, and what it does not say is not set.
fn is_set(block: &Value, name: &str) -> Option<bool> {
    if entries(block).is_some_and(|it| it.get(name).is_none()) { Some(false) } else { flag(block, name) }
}

fn file(config: &Config, block: &Value, contents: Option<Str>, ending: &str) -> Generated {
    let path = text(block, "path").map(|it| Path::new(it.as_str()).clean());
    let is_inside = |path: &&PathBuf| !path.has_root() && !path.starts_with("..");
    let place = path
        .as_ref()
        .filter(is_inside)
        .map(|it| config.session.folder.join(FOLDER).join(format!("{}{ending}", it.display())));
    let source = place.zip(contents).map(|(place, contents)| Arc::new(Source::new(id_of(&place), contents)));
    let yields = text(block, "if_exists").is_some_and(|it| it == "skip");
    Generated { path, block: block.origin(), source, yields, is_assumed: false }
}

/// The `backend` block in JSON syntax, with those of its arguments that are known text.
fn backend(state: &Value) -> Option<Str> {
    let settings = field(state, "config").unwrap_or(Value::object(Vec::new()));
    let known = entries(&settings).into_iter().flat_map(|it| it.iter());
    let known: serde_json::Map<_, _> =
        known.filter_map(|(name, value)| Some((name.to_string(), value.as_str()?.as_str().into()))).collect();
    let kind = text(state, "backend")?.to_string();
    Some(serde_json::json!({ "terraform": { "backend": { kind: known } } }).to_string().into())
}

impl Workspace {
    /// Nothing unless the path is that of a generated file.
    fn generated<T>(&self, file: FileId, read: impl Fn(&Generated) -> T) -> Option<Result<T, ReadError>> {
        let path = path_of(file);
        let folder = path.ancestors().find(|it| it.ends_with(FOLDER))?.parent()?.parent()?;
        // Whoever has such a path has it from the unit, unless the unit itself is reading it.
        let unit = self.units.get(&id_of(folder)).flatten();
        let is_it = |it: &&Generated| it.source.as_ref().is_some_and(|source| source.id == file);
        Some(unit.iter().flat_map(|unit| &unit.generated).rfind(is_it).map(read).ok_or(ReadError::Missing))
    }

    pub(crate) fn generated_source(&self, file: FileId) -> Option<Result<Arc<Source>, ReadError>> {
        Some(self.generated(file, |it| it.source.clone())?.and_then(|it| it.ok_or(ReadError::Missing)))
    }

    /// The place itself or, for generated text, the block that generates it.
    pub fn as_written(&self, span: Span) -> Span {
        self.generated(span.file, |it| it.block).and_then(Result::ok).unwrap_or(span)
    }
}
