//! One configuration with its includes, evaluated on demand.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use path_clean::PathClean;
use rustc_hash::FxHashMap;
use tfeach_syntax::{Block, Body, Expr, FileId, Span, Str};
use tfeach_values::functions::CallError;
use tfeach_values::{Cause, Reason, Type, Value};

use super::merge::{self, Strategy};
use super::{FILE, Mistake};
use crate::paths::{id_of, relative};
use crate::run::Outside;
use crate::{Dependency, Frame, ReadError, Run, Source};

/// A shorter literal is evaluated again sooner than it is remembered.
const WORTH_SHARING: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The module is being put together, so no other unit's outputs can be had.
    Assembly,
    Quiet,
    /// The run's observer is told of all that happens.
    Observed,
}

/// The evaluation of one unit or stack, through all the files that it reads.
pub(super) struct Session<'a> {
    pub run: &'a Run<'a>,
    pub mode: Mode,
    pub folder: Arc<Path>,
    /// The folders that stacks generate on the way here, innermost first, each with the template that it copies.
    pub copies: Vec<(Arc<Path>, Arc<Path>)>,
    /// What `read_terragrunt_config` made of each file. It is absent while the file is being read.
    pub reads: RefCell<FxHashMap<FileId, Option<Value>>>,
    pub files: RefCell<IndexSet<FileId>>,
    pub mistakes: RefCell<Vec<Mistake>>,
    pub has_assumed: Cell<bool>,
    /// `values` was read, and nothing gives any.
    pub lacks_values: Cell<bool>,
}

impl<'a> Session<'a> {
    pub fn new(run: &'a Run<'a>, mode: Mode, folder: FileId) -> Session<'a> {
        let copies = run.workspace().member(folder).map(|member| member.copies).unwrap_or_default();
        let (reads, files, mistakes, has_assumed, lacks_values) = Default::default();
        let folder = crate::paths::path_of(folder);
        Session { run, mode, folder, copies, reads, files, mistakes, has_assumed, lacks_values }
    }

    /// Where a file is, or where a stack would copy it from.
    fn original(&self, path: &Path) -> PathBuf {
        let path = path.clean();
        let in_template =
            self.copies.iter().find_map(|(copy, template)| Some(template.join(path.strip_prefix(copy).ok()?)));
        in_template.unwrap_or(path)
    }

    pub fn open(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        let file = self.run.workspace().resolve(&self.original(path));
        self.run.depend_on(Dependency::File(file));
        self.run.workspace().source(file)
    }

    /// The value, unless the run takes nothing for granted.
    pub fn assume(&self, value: Value, subject: impl Into<Str>, span: Span) -> Value {
        self.has_assumed.set(true);
        if self.run.takes_given_only() { unseen(Reason::Invocation, subject, span) } else { value }
    }

    pub fn shown(&self, path: &Path) -> String {
        relative(&path.clean(), self.run.workspace().root())
    }
}

pub(super) struct File {
    pub source: Arc<Source>,
    /// Where Terragrunt finds it, which for a link or a stack's unit is not where it is.
    pub folder: Arc<Path>,
    /// Of the block that includes it.
    pub label: Str,
    pub strategy: Strategy,
    is_exposed: bool,
}

impl File {
    pub fn body(&self) -> &Body {
        &self.source.body().tree
    }
}

pub(super) struct Config<'a> {
    pub session: &'a Session<'a>,
    pub own: File,
    includes: OnceCell<Vec<File>>,
    /// A file that may set anything could not be read in full.
    pub is_incomplete: Cell<bool>,
    /// A value is absent while it is being worked out.
    known: RefCell<FxHashMap<(Span, &'static str), Option<Value>>>,
}

impl<'a> Config<'a> {
    pub fn new(session: &'a Session<'a>, folder: Arc<Path>, source: Arc<Source>) -> Config<'a> {
        let own = File { source, folder, label: Str::new(), strategy: Strategy::Shallow, is_exposed: false };
        let config = Config {
            session,
            own,
            includes: OnceCell::new(),
            is_incomplete: Cell::new(false),
            known: RefCell::default(),
        };
        let includes = config.own.body().blocks_of("include").filter_map(|block| config.include(block)).collect();
        config.includes.get_or_init(|| includes);
        for file in config.files() {
            session.files.borrow_mut().insert(file.source.id);
            config.is_incomplete.update(|it| it || !file.source.body().errors.is_empty());
        }
        config
    }

    fn include(&self, block: &Block) -> Option<File> {
        let file = self.read_include(block);
        self.is_incomplete.update(|it| it || file.is_none());
        file
    }

    fn read_include(&self, block: &Block) -> Option<File> {
        let settings = self.attributes(&self.own, &block.body);
        let lacks_path = block.body.attribute("path").is_none() && !block.body.damaged;
        if lacks_path || field(&settings, "path").is_some_and(|it| it.is_known() && it.as_str().is_none()) {
            let message = "an `include` needs a `path`, which is a string".into();
            self.session.mistakes.borrow_mut().push(Mistake { span: block.header(), message, is_certain: lacks_path });
        }
        let path = self.own.folder.join(text(&settings, "path")?.as_str()).clean();
        let (span, shown) = (block.body.value("path")?.span, self.session.shown(&path));
        let note = |message, is_certain| self.session.mistakes.borrow_mut().push(Mistake { span, message, is_certain });
        // The file may be one that git ignores, or that a script writes.
        let is_outside = !path.starts_with(self.session.run.workspace().root());
        let cause = |error: &ReadError| if is_outside { "it is outside the workspace".into() } else { error.reason() };
        let opened = self.session.open(&path);
        if matches!(opened, Err(ReadError::Encrypted)) {
            return None;
        }
        let source =
            opened.inspect_err(|it| note(format!("`{shown}` cannot be included: {}", cause(it)), false)).ok()?;
        if source.id == self.own.source.id {
            note(format!("`{shown}` includes itself"), true);
            return None;
        }
        if source.is_json() {
            return None;
        }
        if source.body().tree.blocks_of("include").next().is_some() {
            note(format!("`{shown}` has an `include` of its own, and Terragrunt allows only one level of them"), true);
            self.is_incomplete.set(true);
        }
        let strategy = match field(&settings, "merge_strategy") {
            Some(name) => Strategy::named(name.as_str()?)?,
            None => Strategy::Shallow,
        };
        let is_exposed = field(&settings, "expose").is_some_and(|it| it.as_bool() != Some(false));
        Some(File {
            source,
            folder: path.parent()?.into(),
            label: block.label(0).unwrap_or_default().into(),
            strategy,
            is_exposed,
        })
    }

    pub fn includes(&self) -> &[File] {
        self.includes.get().map_or(&[], Vec::as_slice)
    }

    /// From the weakest to the strongest.
    pub fn files(&self) -> impl DoubleEndedIterator<Item = &File> {
        self.includes().iter().chain([&self.own])
    }

    pub fn merged_files(&self) -> impl DoubleEndedIterator<Item = &File> {
        self.files().filter(|file| file.strategy != Strategy::None)
    }

    /// Terragrunt rejects what refers to itself, so here a circle only needs to end.
    pub fn once(&self, span: Span, what: &'static str, work: impl FnOnce() -> Value) -> Value {
        if let Some(known) = self.known.borrow().get(&(span, what)) {
            return known.clone().unwrap_or_else(|| unseen(Reason::Failed, "", span));
        }
        self.known.borrow_mut().insert((span, what), None);
        let value = work();
        self.known.borrow_mut().insert((span, what), Some(value.clone()));
        value
    }

    pub fn value(&self, file: &File, expr: &Expr) -> Value {
        let Session { run, mode, .. } = self.session;
        // Thousands of units may include one large table.
        if expr.span.range().len() > WORTH_SHARING
            && !run.is_focused_in(expr.span)
            && let Some(value) = file.source.constants.get_or(&expr.span, || crate::constant(expr).ok())
        {
            return value;
        }
        let scope = Scope { config: self, file };
        self.once(expr.span, "", || run.evaluate_outside(id_of(&file.folder), &scope, expr, *mode == Mode::Observed))
    }

    pub fn attributes(&self, file: &File, body: &Body) -> Value {
        let fields = body.attributes.iter().map(|it| (it.name.name.clone(), self.value(file, &it.value)));
        Value::object(fields.collect())
    }

    /// One file's attribute or blocks of this name. Blocks with labels make an object, by label.
    pub fn setting(&self, file: &File, name: &str) -> Option<Value> {
        let mut values = Vec::from_iter(file.body().value(name).map(|expr| self.value(file, expr)));
        let mut labelled = Vec::new();
        for block in file.body().blocks_of(name) {
            let value = self.attributes(file, &block.body).at(block.header());
            match block.label(0) {
                Some(label) => labelled.push((label.into(), value)),
                None => values.push(value),
            }
        }
        if !labelled.is_empty() {
            values.push(Value::object(labelled));
        }
        values.into_iter().filter(|it| !it.is_null()).reduce(|earlier, later| merge::shallow(&earlier, &later))
    }

    /// A setting as the includes and the file itself make it together. It is null if none has it.
    pub fn merged(&self, name: &'static str) -> Value {
        self.once(Span::NONE, name, || {
            let mut merged: Option<Value> = None;
            for file in self.merged_files().rev() {
                let Some(parent) = self.setting(file, name) else { continue };
                merged = Some(merged.map_or(parent.clone(), |child| file.strategy.merge(name, &parent, &child)));
            }
            merged.unwrap_or(Value::null(Type::Dynamic))
        })
    }

    /// Evaluates every expression, so that each fault is met.
    pub fn evaluate_all(&self) {
        for file in self.files() {
            let mut waiting = vec![file.body()];
            while let Some(body) = waiting.pop() {
                self.attributes(file, body);
                waiting.extend(body.blocks.iter().map(|block| &block.body));
            }
        }
    }

    /// The configuration as other files see it: an included file by itself, or the own file with its includes.
    pub fn exported(&self, file: &File) -> Value {
        Value::object(FILE.names().map(|name| (name.into(), self.exported_setting(file, name))).collect())
    }

    fn exported_setting(&self, file: &File, name: &'static str) -> Value {
        let is_own = file.source.id == self.own.source.id;
        if !file.source.body().errors.is_empty() || is_own && name != "locals" && self.is_incomplete.get() {
            return unseen(Reason::Failed, "", file.source.span().at_start());
        }
        let value = match name {
            "dependency" => return self.dependencies(file),
            "locals" | "inputs" | "remote_state" | "generate" | "terraform" if is_own && name != "locals" => {
                self.merged(name)
            }
            "locals" | "inputs" | "remote_state" | "generate" | "terraform" => {
                self.setting(file, name).unwrap_or(Value::null(Type::Dynamic))
            }
            _ => return unseen(Reason::Invocation, name, Span::NONE),
        };
        // Terragrunt fills in the arguments that a block leaves out.
        match name {
            "remote_state" | "terraform" => merge::open(&value),
            "generate" => value.map_parts(merge::open),
            _ => value,
        }
    }

    fn exposed(&self, label: &str) -> Option<&File> {
        self.includes().iter().find(|file| file.is_exposed && file.label == label)
    }

    fn features(&self, file: &File) -> Value {
        let own = self.setting(file, "feature").unwrap_or(Value::object(Vec::new()));
        let all = merge::shallow(&own, &self.merged("feature"));
        all.map_parts(|block| {
            let default =
                field(block, "default").unwrap_or_else(|| unseen(Reason::Invocation, "feature", block.origin()));
            // `--feature` may set another value.
            Value::object(vec![("value".into(), self.session.assume(default, "feature", block.origin()))])
        })
    }
}

/// The names and functions of one file.
struct Scope<'a> {
    config: &'a Config<'a>,
    file: &'a File,
}

impl Outside for Scope<'_> {
    fn name(&self, name: &str) -> Option<Value> {
        let Scope { config, file } = self;
        let is_whole = !config.is_incomplete.get();
        match name {
            "local" if file.source.body().errors.is_empty() => config.setting(file, "locals"),
            "values" => Some(config.once(Span::NONE, "values", || super::stack::values(config))),
            "dependency" if is_whole => Some(config.dependencies(file)),
            "feature" if is_whole => Some(config.features(file)),
            "include" if is_whole && file.source.id == config.own.source.id => {
                let exposed = config.includes().iter().filter(|it| it.is_exposed);
                let all = || Value::object(exposed.map(|it| (it.label.clone(), config.exported(it))).collect());
                Some(config.exposed("").map_or_else(all, |bare| config.exported(bare)))
            }
            _ => None,
        }
    }

    fn attribute(&self, name: &str, attribute: &str) -> Option<Value> {
        let Scope { config, file } = self;
        match name {
            "local" => {
                let expr = file.body().blocks_of("locals").find_map(|block| block.body.value(attribute))?;
                Some(config.value(file, expr))
            }
            "dependency" => config.dependency(file, attribute),
            "include" => self.part(name, "", attribute),
            _ => None,
        }
    }

    /// A local may read an include's locals while that include's inputs wait for the local.
    fn part(&self, name: &str, label: &str, setting: &str) -> Option<Value> {
        if name != "include" {
            return None;
        }
        let setting = FILE.names().find(|it| *it == setting)?;
        Some(self.config.exported_setting(self.config.exposed(label)?, setting))
    }

    fn call(&self, expr: &Expr, name: &str, args: &[Value], _: &Frame) -> Option<Result<Value, CallError>> {
        super::functions::call(self.config, self.file, expr, name, args)
    }

    fn original(&self, path: PathBuf) -> PathBuf {
        self.config.session.original(&path)
    }
}

pub(super) fn unseen(reason: Reason, subject: impl Into<Str>, span: Span) -> Value {
    Value::unknown(Type::Dynamic, Cause::new(reason, subject, span))
}

/// Nothing if it is absent or null.
pub(super) fn field(block: &Value, name: &str) -> Option<Value> {
    tfeach_values::access::attribute(block, name).ok().filter(|it| !it.is_null())
}

pub(super) fn text(block: &Value, name: &str) -> Option<Str> {
    field(block, name)?.as_str().cloned()
}

/// Nothing if it is not known. An absent flag is false.
pub(super) fn flag(block: &Value, name: &str) -> Option<bool> {
    let Some(value) = field(block, name) else { return Some(false) };
    tfeach_values::convert::convert(&value, &Type::Bool).ok()?.as_bool()
}

/// Nothing unless all are known. An absent list is empty.
pub(super) fn texts(block: &Value, name: &str) -> Option<Vec<Str>> {
    let Some(list) = field(block, name) else { return Some(Vec::new()) };
    list.as_items()?.iter().map(|item| item.as_str().cloned()).collect()
}
