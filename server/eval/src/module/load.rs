//! From a directory's files to its declarations.

use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use ecow::eco_format;
use indexmap::map::Entry;
use rayon::prelude::*;
use tfeach_syntax::{Attribute, Block, Expr, ExprKind, FileId, Part, Span, Str};

use super::{Local, Module, ModuleCall, Resource, Table, Variable, overrides};
use crate::host::{self, ReadError};
use crate::paths::{FileKind, id_of, path_of};
use crate::providers::{Mode, Pins};
use crate::settings::Dialect;
use crate::source::BlockRef;
use crate::workspace::Workspace;

/// Bounds the work on a source, whose locals may refer to each other in a circle.
const MOST_LOCALS: usize = 6;

impl Module {
    pub(crate) fn empty(workspace: &Workspace, directory: FileId) -> Module {
        Module {
            directory,
            path: path_of(directory),
            unit: None,
            is_copy: false,
            sources: Vec::new(),
            unreadable: Vec::new(),
            twins: Vec::new(),
            overrides: Vec::new(),
            orphans: Vec::new(),
            settings: workspace.settings(directory),
            dialect: None,
            variables: Table::default(),
            locals: Table::default(),
            resources: Table::default(),
            calls: Table::default(),
            outputs: Table::default(),
            others: Vec::new(),
            repeats: Vec::new(),
            required_versions: Vec::new(),
            has_backend: false,
            inherited: Pins::default(),
            pins: Pins::default(),
            fetched: workspace.fetched.clone(),
            requirements: Table::default(),
            users: OnceLock::new(),
            places: OnceLock::new(),
            starts: OnceLock::new(),
            has_unread_block: OnceLock::new(),
        }
    }

    pub(crate) fn load(workspace: &Workspace, directory: FileId, inherited: &Pins, on_all_cores: bool) -> Module {
        let settings = workspace.settings(directory);
        let (unit, entries) = (workspace.unit(directory), workspace.assembled(directory));
        let is_config =
            |entry: &&host::Entry| !entry.is_directory && FileKind::of_name(&entry.name) == Some(FileKind::Config);
        let files: Vec<&host::Entry> = entries.iter().filter(is_config).collect();
        let dialect = settings.dialect.or(files.iter().any(|file| is_tofu(&file.name)).then_some(Dialect::OpenTofu));
        let empty = || Module {
            twins: files.iter().filter(|it| !is_read(&it.name, dialect, &files)).map(|it| id_of(&it.path)).collect(),
            dialect,
            inherited: inherited.clone(),
            path: path_of(unit.as_ref().and_then(|it| it.folders().next()).unwrap_or(directory)),
            is_copy: unit.is_some() && !workspace.list(directory).is_ok_and(|own| own.iter().any(|it| is_config(&it))),
            unit: unit.clone(),
            ..Module::empty(workspace, directory)
        };
        let read: Vec<&host::Entry> = files.iter().copied().filter(|it| is_read(&it.name, dialect, &files)).collect();
        let load = || {
            if on_all_cores {
                read.par_iter()
                    .filter_map(|file| workspace.source(id_of(&file.path)).ok())
                    .for_each(|it| _ = it.body());
            }
            empty().with_files(workspace, &read)
        };
        // A panic costs this module alone. To its callers it is then missing, and so unseen.
        catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(|_| Module {
            unreadable: read.iter().map(|file| (id_of(&file.path), ReadError::Internal)).collect(),
            ..empty()
        })
    }

    fn with_files(mut self, workspace: &Workspace, files: &[&host::Entry]) -> Module {
        let (mut blocks, mut overriding) = (Vec::new(), Vec::new());
        for file in files {
            let id = id_of(&file.path);
            match workspace.source(id) {
                Ok(source) => {
                    if overrides::is_override(&file.name) {
                        self.overrides.push(id);
                        overriding.extend(source.blocks());
                    } else {
                        blocks.extend(source.blocks());
                    }
                    self.sources.push(source);
                }
                Err(error) => self.unreadable.push((id, error)),
            }
        }
        let unmatched = overrides::apply(&mut blocks, overriding);
        blocks.into_iter().for_each(|block| self.declare(block));
        let repeats = self.repeats.len();
        // An overriding `locals` or `terraform` block merges by name, so nothing in it is a repeat.
        for block in unmatched {
            for attribute in block.body.attributes.iter().filter(|_| block.kind.name == "locals") {
                if self.locals.shift_remove(&attribute.name.name).is_none() {
                    self.orphans.push(attribute.name.span);
                }
            }
            let is_aliased = block.kind.name == "provider" && block.body.attribute("alias").is_some();
            if is_aliased || matches!(block.kind.name.as_str(), "variable" | "output" | "module" | "resource" | "data")
            {
                self.orphans.push(block.header());
            }
            self.declare(block);
        }
        self.repeats.truncate(repeats);
        self.pins = self.constrained(self.inherited.clone());
        for position in 0..self.calls.len() {
            let source = self.calls[position].block.body.value("source").and_then(|it| self.constant_text(it, 0));
            let path = source.as_ref().map(|source| source.replace("\\", "/"));
            let local = path.filter(|it| it.starts_with("./") || it.starts_with("../") || it == "." || it == "..");
            self.calls[position].directory = local.map(|it| workspace.resolve(&self.path.join(it.as_str())));
            self.calls[position].source = source;
        }
        self
    }

    /// A string that is made of literals and locals.
    pub(super) fn constant_text(&self, expr: &Expr, depth: usize) -> Option<Str> {
        let inner = |expr: &Expr| if depth < MOST_LOCALS { self.constant_text(expr, depth + 1) } else { None };
        let of_part = |part: &Part| match part {
            Part::Literal { text, .. } => Some(text.clone()),
            Part::Interpolation { value, .. } => inner(value),
            Part::If(_) | Part::For(_) => None,
        };
        match &expr.without_parens().kind {
            ExprKind::String(text) => Some(text.clone()),
            ExprKind::Template(it) if it.parts.len() <= MOST_LOCALS => {
                Some(it.parts.iter().map(of_part).collect::<Option<Vec<_>>>()?.concat().into())
            }
            _ => inner(self.definition(expr)?),
        }
    }

    fn declare(&mut self, block: BlockRef) {
        let labels: Vec<Str> = block.labels.iter().map(|label| label.name.clone()).collect();
        let repeats = &mut self.repeats;
        match (block.kind.name.as_str(), labels.as_slice()) {
            ("variable", [name]) => {
                let variable = Variable { name: name.clone(), block };
                add(&mut self.variables, name.clone(), variable, repeats, |it| it.block.header());
            }
            ("output", [name]) => add(&mut self.outputs, name.clone(), block, repeats, |it| it.header()),
            ("locals", []) => {
                for (position, attribute) in block.body.attributes.iter().enumerate() {
                    let local = Local { block: block.clone(), position };
                    add(&mut self.locals, attribute.name.name.clone(), local, repeats, |it| it.attribute().name.span);
                }
            }
            ("module", [name]) => {
                let call =
                    ModuleCall { name: name.clone(), block, directory: None, source: None, remote: Default::default() };
                add(&mut self.calls, name.clone(), call, repeats, |it| it.block.header());
            }
            (word @ ("resource" | "data" | "ephemeral"), [kind, name]) => {
                let (mode, address) = match word {
                    "resource" => (Mode::Managed, eco_format!("{kind}.{name}")),
                    "data" => (Mode::Data, eco_format!("data.{kind}.{name}")),
                    _ => (Mode::Ephemeral, eco_format!("ephemeral.{kind}.{name}")),
                };
                let (kind, name) = (kind.clone(), name.clone());
                let key = (mode, kind.clone(), name.clone());
                let resource = Resource { mode, kind, name, address, block, described: OnceLock::new() };
                add(&mut self.resources, key, resource, repeats, |it| it.block.header());
            }
            ("terraform", []) => self.read_requirements(&block),
            ("check", [_]) => {
                block.body.blocks_of("data").for_each(|data| self.declare(BlockRef::detached(data.clone())));
                self.others.push(block);
            }
            ("provider", [name]) => {
                let version = block.body.value("version").and_then(Expr::as_string);
                self.requirements.entry(name.clone()).or_default().versions.extend(version.cloned());
                self.others.push(block);
            }
            ("import" | "moved" | "removed", []) | ("action", [_, _]) => self.others.push(block),
            // Other block types are half-typed, or from a newer release.
            _ => {}
        }
    }

    fn read_requirements(&mut self, block: &Block) {
        self.required_versions.extend(block.body.value("required_version").and_then(Expr::as_string).cloned());
        self.has_backend |= block.body.blocks.iter().any(|it| matches!(it.kind.name.as_str(), "backend" | "cloud"));
        for Attribute { name, value } in block.body.blocks_of("required_providers").flat_map(|it| &it.body.attributes) {
            let requirement = self.requirements.entry(name.name.clone()).or_default();
            requirement.is_listed = true;
            requirement.versions.extend(value.as_string().cloned());
            let ExprKind::Object(items) = &value.kind else { continue };
            for item in items {
                match item.key.as_string().map(Str::as_str) {
                    Some("source") => requirement.source = item.value.as_string().cloned(),
                    Some("version") => requirement.versions.extend(item.value.as_string().cloned()),
                    Some("configuration_aliases") => {
                        let aliases = item.value.as_tuple().into_iter().flatten().filter_map(Expr::as_attr);
                        requirement.aliases.extend(aliases.map(|it| it.name.clone()));
                    }
                    _ => {}
                }
            }
        }
    }
}

fn add<K: Hash + Eq, V>(
    table: &mut Table<K, V>,
    key: K,
    value: V,
    repeats: &mut Vec<(Span, Span)>,
    span: fn(&V) -> Span,
) {
    match table.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(value)),
        Entry::Occupied(first) => repeats.push((span(first.get()), span(&value))),
    }
}

fn is_tofu(name: &str) -> bool {
    name.ends_with(".tofu") || name.ends_with(".tofu.json")
}

/// Terraform reads no `.tofu` file, and OpenTofu reads one in place of the `.tf` file of that name.
fn is_read(name: &str, dialect: Option<Dialect>, files: &[&host::Entry]) -> bool {
    if dialect != Some(Dialect::OpenTofu) {
        return !is_tofu(name);
    }
    let shadow =
        name.rfind(".tf").filter(|_| !is_tofu(name)).map(|at| format!("{}.tofu{}", &name[..at], &name[at + 3..]));
    !shadow.is_some_and(|shadow| files.iter().any(|file| file.name == shadow))
}
