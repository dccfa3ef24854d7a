//! `tfeach.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use tfeach_syntax::{FileId, Span, Str};
use toml::Spanned;

use crate::cache::{Dependencies, Dependency};
use crate::providers::Providers;
use crate::workspace::Workspace;

pub const FILE_NAME: &str = "tfeach.toml";

#[derive(Default)]
pub struct Settings {
    /// The settings file first, then the schema files that it names.
    pub files: Vec<FileId>,
    /// The values files and folders that it names. Only whether they are there matters.
    pub(crate) named: Dependencies,
    pub dialect: Option<Dialect>,
    pub providers: Providers,
    pub rules: Vec<RuleSetting>,
    pub environments: Vec<Environment>,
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

pub struct Environment {
    pub name: Str,
    pub root: FileId,
    pub values_files: Vec<FileId>,
    pub workspace: Option<Str>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    dialect: Option<Dialect>,
    exclude: Vec<Spanned<String>>,
    provider_schemas: Vec<Spanned<String>>,
    rules: BTreeMap<Spanned<String>, Level>,
    environments: BTreeMap<String, WrittenEnvironment>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenEnvironment {
    root: Option<Spanned<String>>,
    var_files: Vec<Spanned<String>>,
    workspace: Option<String>,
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
        for (name, environment) in written.environments {
            let root =
                workspace.resolve(&self.directory.join(environment.root.as_ref().map_or(".", |it| it.get_ref())));
            self.named.insert(Dependency::File(root));
            if let Some(written) = environment.root.filter(|_| workspace.list(root).is_err()) {
                self.named.insert(Dependency::Tree(root));
                self.note(written.span(), format!("there is no directory `{}` in the workspace", written.get_ref()));
            }
            let values_files =
                environment.var_files.iter().filter_map(|it| self.existing_file(workspace, it)).collect();
            let workspace = environment.workspace.map(Str::from);
            self.environments.push(Environment { name: name.into(), root, values_files, workspace });
        }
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
        self.mistakes.push((self.span(range), message));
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
