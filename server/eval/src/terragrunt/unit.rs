//! What is settled about a unit before Terraform starts: which files make up its module.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::Value;

use super::config::{Config, Mode, Session, field, flag, texts};
use super::generate::{self, Generated};
use super::merge::{Strategy, entries};
use super::{Stack, UNIT_FILE, inputs};
use crate::paths::{FileKind, id_of, name_of, path_of};
use crate::{Cache, Cancel, Dependencies, Dependency, Entry, Event, Frame, Run, Stale, Workspace};

pub struct Unit {
    pub folder: FileId,
    /// Its `terragrunt.hcl`, which for a stack's unit is the template's.
    pub file: FileId,
    /// What to point at for its inputs as a whole.
    pub place: Span,
    /// The configuration files that it reads, its own among them.
    pub files: Vec<FileId>,
    pub includes: Vec<FileId>,
    /// As evaluated. Absent if the unit runs the files of its own folder.
    pub source: Option<Value>,
    /// The folder that the source names, if it is at hand.
    pub source_folder: Option<FileId>,
    /// The folder that is copied for the source: the part before `//`.
    pub copied: Option<PathBuf>,
    /// The source is known and remote, so `tfeach fetch` can bring it.
    pub is_remote: bool,
    /// The source is remote, and its folder is an installed copy.
    pub is_downloaded: bool,
    /// Some value rests on a dependency, or on the default of an environment variable or a feature.
    pub(crate) has_assumed: bool,
    /// The source rests on the default of an environment variable or a feature.
    pub(crate) is_source_assumed: bool,
    /// The folder of its own files: the template, for a stack's unit.
    pub(crate) home: FileId,
    pub(super) generated: Vec<Generated>,
    /// Those that `extra_arguments` passes.
    pub(crate) values_files: Vec<FileId>,
    /// Every file that configures it could be read.
    pub(crate) is_read: bool,
    /// Nothing unseen adds files to the module: no generated text, and no hook.
    pub is_whole: bool,
    /// Terragrunt does not plan it.
    pub(crate) is_excluded: bool,
    /// It reads `values`, and no stack gives it any.
    pub(crate) is_template: bool,
    /// Where each input is set. Absent if something unseen may set more.
    pub inputs: Option<BTreeMap<Str, Span>>,
    /// The variables that it is seen to set, through inputs or arguments. Absent if its inputs may set any.
    pub(crate) variables: Option<BTreeSet<Str>>,
    /// The inputs of includes that are not merged.
    pub unmerged_inputs: Vec<(Str, Span)>,
    pub mistakes: Vec<Mistake>,
    pub dependencies: Dependencies,
}

pub struct Mistake {
    pub span: Span,
    pub message: String,
    /// Whether Terragrunt fails whatever else is on its machine.
    pub is_certain: bool,
}

impl Workspace {
    /// The unit in a folder, whether it is on disk or a stack generates it.
    pub fn unit(&self, folder: FileId) -> Option<Arc<Unit>> {
        self.units.get_or(&folder, || {
            let member = self.member(folder).filter(|it| !self.is_followed_stack(folder, it));
            let home = member.as_ref().and_then(|it| it.template).unwrap_or(folder);
            let file = self.file_named(home, UNIT_FILE).or(member.as_ref().map(|it| it.header().file))?;
            let (mut unit, mut dependencies) = aside(self, folder, false, |run| Unit::read(run, folder, home, file));
            dependencies.remove(&Dependency::Module(folder));
            if let Some(member) = member.filter(|it| it.header().file == file && home != folder) {
                let message =
                    format!("there is no `{UNIT_FILE}` in `{}`", crate::paths::relative(&path_of(home), self.root()));
                unit.mistakes.push(Mistake { span: member.header(), message, is_certain: false });
            }
            Some(Arc::new(Unit { dependencies, ..unit }))
        })
    }

    /// The unit in a folder, if the code that it runs is not at hand. One with files of its own and no source in sight
    /// is taken to run those.
    pub fn unit_without_code(&self, folder: FileId) -> Option<Arc<Unit>> {
        self.unit(folder).filter(|it| !it.has_module() && (it.source.is_some() || !self.module(folder).exists()))
    }

    /// The files of a root as Terraform finds them, which for a unit are those that Terragrunt puts together.
    pub(crate) fn assembled(&self, folder: FileId) -> Arc<[Entry]> {
        self.unit(folder).map_or_else(|| self.list(folder).unwrap_or_default(), |unit| unit.entries(self))
    }
}

type ByFolder<T> = Cache<FileId, Option<Arc<T>>>;

/// The stacks and units that changes leave alone. What the others made is marked stale.
pub(crate) fn retained(
    stacks: ByFolder<Stack>,
    units: ByFolder<Unit>,
    stale: &mut Stale,
) -> (ByFolder<Stack>, ByFolder<Unit>) {
    // Any folder may have become a unit, or ceased to be one.
    stacks.for_each(|_, stack| stale.everything |= stack.as_ref().is_some_and(|it| stale.affects(&it.dependencies)));
    let stacks = stacks.into_retained(|_, _| !stale.everything);
    let units = units.into_retained(|folder, unit| {
        let Some(unit) = unit else { return !stale.everything };
        let is_stale = stale.affects(&unit.dependencies);
        if is_stale {
            stale.layout = true;
            stale.dependencies.extend(unit.generated_files().map(Dependency::File));
        }
        if is_stale || unit.folders().any(|it| stale.has(Dependency::Module(it))) {
            stale.dependencies.insert(Dependency::Module(*folder));
        }
        !is_stale
    });
    (stacks, units)
}

/// Runs work that nobody observes, and returns what it read.
pub(super) fn aside<T>(
    workspace: &Workspace,
    folder: FileId,
    strict: bool,
    work: impl FnOnce(&Run) -> T,
) -> (T, Dependencies) {
    let (observer, cancel) = (|_: &Event, _: &Frame| {}, Cancel::default());
    let run = Run::outside(workspace, folder, &(), &observer, &cancel);
    let run = if strict { run.strict() } else { run };
    (work(&run), run.finish())
}

impl<'a> Session<'a> {
    /// Nothing if the unit's own file cannot be read.
    pub(super) fn unit_config(&'a self) -> Option<Config<'a>> {
        let home = self.copies.first().filter(|it| it.0 == self.folder).map_or(&self.folder, |it| &it.1);
        let source = self.open(&home.join(UNIT_FILE)).ok()?;
        self.reads.borrow_mut().insert(id_of(&self.folder.join(UNIT_FILE)), None);
        Some(Config::new(self, self.folder.clone(), source))
    }

    /// These are all that can be seen of a stack's unit whose template is not at hand.
    pub(super) fn values_of_remote_unit(&'a self) -> Option<Value> {
        super::stack::given_values(self, &self.folder)
    }
}

impl Unit {
    fn read(run: &Run, folder: FileId, home: FileId, file: FileId) -> Unit {
        let member = run.workspace().member(folder).map(|it| it.header());
        let mut unit = Unit {
            folder,
            file,
            place: member.unwrap_or(Span::new(file, 0, 0)),
            files: Vec::new(),
            includes: Vec::new(),
            source: None,
            source_folder: None,
            copied: None,
            is_remote: false,
            is_downloaded: false,
            has_assumed: false,
            is_source_assumed: false,
            inputs: None,
            variables: None,
            home,
            generated: Vec::new(),
            values_files: Vec::new(),
            is_read: false,
            is_whole: false,
            is_excluded: false,
            is_template: false,
            unmerged_inputs: Vec::new(),
            mistakes: Vec::new(),
            dependencies: Dependencies::default(),
        };
        let session = Session::new(run, Mode::Assembly, folder);
        if let Some(config) = session.unit_config() {
            unit.configure(&config);
        } else if let Err(error) = run.workspace().source(file)
            && error != crate::ReadError::Encrypted
        {
            let message = format!("this file cannot be read: {}", error.reason());
            unit.mistakes.push(Mistake { span: Span::new(file, 0, 0), message, is_certain: false });
        } else {
            // Evaluating them tells which files they read.
            session.values_of_remote_unit();
        }
        unit.has_assumed = session.has_assumed.get();
        if unit.has_assumed && (unit.source.is_some() || !unit.generated.is_empty()) {
            aside(run.workspace(), folder, true, |run| unit.find_assumed(run));
        }
        unit.mistakes.extend(session.mistakes.take());
        Unit { files: session.files.take().into_iter().collect(), is_template: session.lacks_values.get(), ..unit }
    }

    fn configure(&mut self, config: &Config) {
        self.includes = config.includes().iter().map(|it| it.source.id).collect();
        let inputs = config.own.body().attribute("inputs").map(|it| it.name.span);
        if self.place.range().is_empty() {
            self.place = inputs.or(config.own.body().blocks.first().map(|it| it.header())).unwrap_or(self.place);
        }
        self.is_read = !config.is_incomplete.get();
        self.source = source(config);
        self.locate_source(config.session);
        self.generated = generate::files(config);
        let blocks = config.merged_files().flat_map(|file| file.body().blocks_of("terraform"));
        let has_hook = blocks.flat_map(|it| &it.body.blocks).any(|it| it.kind.name.ends_with("_hook"));
        self.is_whole = self.is_read && !has_hook && self.generated.iter().all(|it| it.source.is_some());
        inputs::survey(config, self);
        self.is_excluded = is_excluded(config);
        for file in config.files() {
            // Evaluating them also tells which files they read.
            let inputs = config.setting(file, "inputs");
            if file.strategy == Strategy::None {
                let all = inputs.iter().filter_map(entries).flat_map(|it| it.iter());
                self.unmerged_inputs.extend(all.map(|(name, value)| (name.clone(), value.origin())));
            }
        }
    }

    fn locate_source(&mut self, session: &Session) {
        let Some(source) = &self.source else { return };
        let (Some(text), workspace) = (source.as_str(), session.run.workspace()) else { return };
        let Some((copied, path)) = local_folder(&session.folder, text) else {
            let mut dependencies = Dependencies::default();
            self.source_folder = crate::installed::find(workspace, text, None, &mut dependencies);
            self.is_remote = true;
            self.is_downloaded = self.source_folder.is_some();
            return session.run.depend_on_all(&dependencies);
        };
        let folder = workspace.resolve(&path);
        if folder == self.folder {
            self.source = None;
            return;
        }
        session.run.depend_on(Dependency::File(folder));
        match workspace.list(folder) {
            Ok(_) => {
                (self.source_folder, self.copied) =
                    (Some(folder), Some(path_of(workspace.resolve(&copied)).to_path_buf()))
            }
            Err(crate::ReadError::Missing) => {
                session.run.depend_on(Dependency::Tree(folder));
                let message = format!("the source `{}` does not exist", session.shown(&path));
                self.mistakes.push(Mistake { span: source.origin(), message, is_certain: false });
            }
            Err(_) => {}
        }
    }

    /// Compares with what a strict run makes of the same configuration.
    fn find_assumed(&mut self, strict: &Run) {
        let session = Session::new(strict, Mode::Assembly, self.folder);
        let Some(config) = session.unit_config() else { return };
        self.is_source_assumed = self.source.is_some() && source(&config).is_none_or(|it| !it.is_known());
        let certain = generate::files(&config);
        for file in &mut self.generated {
            file.is_assumed = !certain.iter().any(|it| it.path == file.path && it.source.is_some());
        }
    }

    /// Whether the files that Terraform runs are at hand.
    pub fn has_module(&self) -> bool {
        self.source_folder.is_some() || self.source.is_none() && self.is_read
    }

    /// The folders whose files make up the module, from the weakest to the strongest.
    pub(crate) fn folders(&self) -> impl DoubleEndedIterator<Item = FileId> + use<> {
        self.source_folder.into_iter().chain([self.home])
    }

    pub fn generated_files(&self) -> impl Iterator<Item = FileId> {
        self.generated.iter().filter_map(|it| Some(it.source.as_ref()?.id))
    }

    /// Whether the file is generated from something that is only assumed.
    pub fn assumes(&self, file: FileId) -> bool {
        self.generated.iter().any(|it| it.is_assumed && it.source.as_ref().is_some_and(|source| source.id == file))
    }

    fn entries(&self, workspace: &Workspace) -> Arc<[Entry]> {
        let mut all: BTreeMap<Str, Entry> = BTreeMap::new();
        for folder in self.folders() {
            all.extend(workspace.list(folder).unwrap_or_default().iter().map(|it| (it.name.clone(), it.clone())));
        }
        for file in self.generated.iter().filter(|_| self.has_module()) {
            let Some(name) = file.path.as_ref().and_then(|it| it.to_str()).filter(|it| !it.contains(['/', '\\']))
            else {
                continue;
            };
            // A parent may hand one of its own files to the units below it.
            let is_copy_of = |own: &Entry| {
                let own = id_of(&own.path);
                self.dependencies.contains(&Dependency::File(own))
                    && workspace.source(own).is_ok_and(|own| file.source.as_ref().is_some_and(|it| it.text == own.text))
            };
            if file.yields && all.contains_key(name) || all.values().any(is_copy_of) {
                continue;
            }
            all.remove(name);
            if let Some(source) = &file.source {
                all.insert(
                    name.into(),
                    Entry { name: name.into(), path: source.path.to_path_buf(), is_directory: false },
                );
            }
        }
        all.into_values().collect()
    }

    /// The file that a path means to Terraform. The unit's own files and generated ones lie over those of the source.
    pub(crate) fn locate(&self, run: &Run, path: &Path) -> FileId {
        let workspace = run.workspace();
        let base = path_of(self.source_folder.unwrap_or(self.home));
        let full = base.join(path).clean();
        let Ok(inside) = full.strip_prefix(&base) else { return workspace.resolve(&full) };
        let is_there = |file: &FileId| {
            run.depend_on(Dependency::File(*file));
            workspace.source(*file).err() != Some(crate::ReadError::Missing)
        };
        let written = self.folders().rev().map(|it| workspace.resolve(&path_of(it).join(inside))).find(is_there);
        let generated =
            self.generated.iter().rfind(|it| it.path.as_deref() == Some(inside) && !(it.yields && written.is_some()));
        match generated {
            Some(generated) => generated.source.as_ref().map_or(FileId::NONE, |source| source.id),
            None => written.unwrap_or_else(|| workspace.resolve(&full)),
        }
    }

    /// Whether a generated values file may set variables in a way that the run cannot see.
    pub(super) fn hides_values(&self, run: &Run) -> bool {
        self.generated.iter().any(|file| {
            let is_hidden = file.source.is_none() || file.is_assumed && run.takes_given_only();
            is_hidden && file.path.as_ref().is_none_or(|it| FileKind::of_name(name_of(it)) == Some(FileKind::Values))
        })
    }
}

fn source(config: &Config) -> Option<Value> {
    let source = field(&config.merged("terraform"), "source")?;
    let written = config.merged_files().rev().flat_map(|file| file.body().blocks_of("terraform"));
    let span = written.filter_map(|block| block.body.value("source")).next().map_or(source.origin(), |it| it.span);
    Some(source.at(span)).filter(|it| it.as_str().is_none_or(|text| !text.is_empty()))
}

/// For a source that is a path: the folder that is copied, and the folder in it that is meant.
pub(super) fn local_folder(from: &Path, source: &str) -> Option<(PathBuf, PathBuf)> {
    let source = source.strip_prefix("file://").unwrap_or(source);
    let first = source.split('/').next().unwrap_or_default();
    // `github.com/acme/modules` and `git@host:acme/modules` name a host.
    let is_remote = !first.starts_with('.') && first.contains(['.', ':', '@']) && !Path::new(source).is_absolute();
    if is_remote || source.contains('?') {
        return None;
    }
    // On Windows, `get_repo_root()` may give `//server/share`.
    let separator = source.match_indices("//").map(|(at, _)| at).find(|at| *at > 0 || !cfg!(windows));
    let (copied, inside) = source.split_at(separator.unwrap_or(source.len()));
    let copied = from.join(copied).clean();
    Some((copied.clone(), copied.join(inside.trim_start_matches('/')).clean()))
}

/// Without `no_run`, an `exclude` holds only for `run --all`.
fn is_excluded(config: &Config) -> bool {
    let exclude = config.merged("exclude");
    let covers_plan =
        texts(&exclude, "actions").is_some_and(|it| it.iter().any(|it| it == "plan" || it.starts_with("all")));
    covers_plan && flag(&exclude, "if") == Some(true) && flag(&exclude, "no_run") == Some(true)
        || config.merged("skip").as_bool() == Some(true)
}
