//! `tfeach.toml`.

mod environments;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::Value;
use toml::Spanned;
use toml::de::DeTable;

use crate::cache::{Dependencies, Dependency};
use crate::providers::Providers;
use crate::workspace::Workspace;

pub use environments::Environment;
use environments::WrittenEnvironment;
pub use values::Inline;

pub const FILE_NAME: &str = "tfeach.toml";

#[derive(Default)]
pub struct Settings {
    /// The settings file first, then the schema files that it names.
    pub files: Vec<FileId>,
    /// The values files and folders that it names. Only whether they are there matters.
    pub(crate) named: Dependencies,
    pub dialect: Option<Dialect>,
    pub baseline: Option<FileId>,
    pub providers: Providers,
    pub rules: Vec<RuleSetting>,
    /// By root.
    environments: FxHashMap<FileId, Vec<Environment>>,
    /// Those of each root that reads `terraform.workspace` and has no environment here.
    pub(crate) workspaces: Vec<Str>,
    /// The attributes of data sources and the outputs of module calls, by `data.TYPE.NAME` and `module.NAME`.
    pub(crate) stubs: FxHashMap<Str, Value>,
    state: Option<FileId>,
    pub mistakes: Vec<(Span, String)>,
    directory: PathBuf,
    exclude: GlobSet,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Terraform,
    OpenTofu,
}

pub struct RuleSetting {
    pub rule: String,
    pub span: Span,
    pub level: Level,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    dialect: Option<Dialect>,
    baseline: Option<String>,
    exclude: Vec<Spanned<String>>,
    provider_schemas: Vec<Spanned<String>>,
    rules: BTreeMap<Spanned<String>, Level>,
    environments: BTreeMap<String, WrittenEnvironment>,
    workspaces: Vec<String>,
    state: Option<Spanned<String>>,
    /// Values are read from the tree, which has their places.
    stubs: BTreeMap<String, IgnoredAny>,
}

impl Settings {
    pub(crate) fn read(workspace: &Workspace, file: FileId, directory: &Path) -> Settings {
        let mut settings = Settings { files: vec![file], directory: directory.into(), ..Settings::default() };
        match workspace.source(file).map(|source| toml::from_str::<Written>(&source.text)) {
            Ok(Ok(written)) => settings.adopt(workspace, written),
            Ok(Err(error)) => settings.note(error.span().unwrap_or_default(), error.message().into()),
            Err(_) => settings.note(0..0, format!("`{FILE_NAME}` cannot be read as UTF-8 text")),
        }
        settings
    }

    fn adopt(&mut self, workspace: &Workspace, written: Written) {
        self.dialect = written.dialect;
        self.baseline = written.baseline.map(|path| workspace.resolve(&self.directory.join(path)));
        let mut exclude = GlobSetBuilder::new();
        for pattern in written.exclude {
            let trimmed = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
            match GlobBuilder::new(trimmed).literal_separator(true).build() {
                Ok(glob) => drop(exclude.add(glob)),
                Err(error) => self.note(pattern.span(), format!("this is not a valid pattern: {}", error.kind())),
            }
        }
        self.exclude = exclude.build().unwrap_or_default();
        for path in &written.provider_schemas {
            let Some(file) = self.existing_file(workspace, path) else { continue };
            if let Ok(Err(error)) = workspace.source(file).map(|source| self.providers.add_schemas(&source.text)) {
                self.note(
                    path.span(),
                    format!("this is not the output of `terraform providers schema -json`: {error}"),
                );
            }
            self.files.push(file);
        }
        for (rule, level) in written.rules {
            self.rules.push(RuleSetting { span: self.span(rule.span()), rule: rule.into_inner(), level });
        }
        self.workspaces = written.workspaces.into_iter().map(Str::from).collect();
        self.state = written.state.and_then(|path| self.existing_state(workspace, &path));
        let Ok(source) = workspace.source(self.files[0]) else { return };
        let tree = DeTable::parse(&source.text).map(Spanned::into_inner).unwrap_or_default();
        if !written.stubs.is_empty() {
            self.add_stubs(&tree);
        }
        for (name, environment) in &written.environments {
            self.add_environments(workspace, name, environment, &tree);
        }
    }

    fn existing_state(&mut self, workspace: &Workspace, path: &Spanned<String>) -> Option<FileId> {
        let file = workspace.resolve(&self.directory.join(path.get_ref()));
        self.files.push(file);
        let Err(why) = workspace.state(file) else { return Some(file) };
        self.note(path.span(), format!("`{}` is not a state: {why}", path.get_ref()));
        None
    }

    /// The `state` setting, if it has objects of this root.
    pub(crate) fn state_of(&self, workspace: &Workspace, root: FileId) -> Option<FileId> {
        self.state.filter(|file| workspace.state(*file).is_ok_and(|it| it.count_shared(&workspace.module(root)) > 0))
    }

    fn existing_file(&mut self, workspace: &Workspace, path: &Spanned<String>) -> Option<FileId> {
        let file = workspace.resolve(&self.directory.join(path.get_ref()));
        if workspace.source(file).is_ok() {
            self.named.insert(Dependency::File(file));
            return Some(file);
        }
        self.files.push(file);
        let message = format!("`{}` cannot be read; paths are relative to `{FILE_NAME}`", path.get_ref());
        self.note(path.span(), message);
        None
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.files[0], range.start, range.end)
    }

    fn note(&mut self, range: Range<usize>, message: String) {
        let mistake = (self.span(range), message);
        if self.mistakes.iter().all(|earlier| earlier.0 != mistake.0) {
            self.mistakes.push(mistake);
        }
    }

    /// The directory of the settings file, if there is one.
    pub fn home(&self) -> Option<FileId> {
        self.files.first().map(|_| crate::paths::id_of(&self.directory))
    }

    /// Whether `exclude` matches the path or a directory above it.
    pub fn excludes(&self, path: &Path) -> bool {
        let Some(below) = path.strip_prefix(&self.directory).ok().filter(|_| !self.exclude.is_empty()) else {
            return false;
        };
        // With the empty last part, `legacy/**` matches the directory `legacy` too.
        below.ancestors().any(|part| self.exclude.is_match(part)) || self.exclude.is_match(below.join(""))
    }
}
