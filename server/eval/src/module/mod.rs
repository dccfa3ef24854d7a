//! A module: the declarations in one directory.

mod additions;
mod load;
mod overrides;
mod places;
mod providers;
mod sema;
pub(crate) mod type_expression;
mod uses;
mod variable;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use ecow::eco_format;
use indexmap::{Equivalent, IndexMap};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tfeach_syntax::{Attribute, Block, Expr, FileId, Span, Str};

pub use self::additions::Sign;
use crate::host::ReadError;
use crate::installed::Remote;
use crate::language::FILE;
use crate::providers::{Mode, Pins};
use crate::settings::{Dialect, Settings};
use crate::source::{BlockRef, Source};

pub use overrides::generated_kind;
pub use sema::{Counted, Link, cycles, is_count_index, is_each, iterator_reads, switch_of, when_destroy};
pub use uses::{Target, Use, dynamic_iterator};
pub use variable::{DeclarationProblem, Declared, Variable};

pub type Table<K, V> = IndexMap<K, V, FxBuildHasher>;

pub struct Module {
    pub directory: FileId,
    /// Where its relative paths start. For a Terragrunt unit with a source, that is the source's folder.
    pub path: Arc<Path>,
    /// The Terragrunt unit that puts it together.
    pub unit: Option<Arc<crate::terragrunt::Unit>>,
    /// A unit has no files of its own in it, so what holds whatever the inputs is found in its source.
    pub is_copy: bool,
    pub sources: Vec<Arc<Source>>,
    pub unreadable: Vec<(FileId, ReadError)>,
    /// The files that only the other of Terraform and OpenTofu reads.
    pub twins: Vec<FileId>,
    /// Those of its files whose blocks are merged into the others'.
    pub overrides: Vec<FileId>,
    /// What those override, and no other file declares.
    pub orphans: Vec<Span>,
    pub settings: Arc<Settings>,
    /// `None` where it cannot be told.
    pub dialect: Option<Dialect>,
    pub variables: Table<Str, Variable>,
    pub locals: Table<Str, Local>,
    pub resources: Table<(Mode, Str, Str), Resource>,
    pub calls: Table<Str, ModuleCall>,
    pub outputs: Table<Str, BlockRef>,
    /// `provider`, `import`, `check`, `action`, `moved` and `removed` blocks.
    pub others: Vec<BlockRef>,
    /// Names declared twice: the first place, which counts, and the second.
    pub repeats: Vec<(Span, Span)>,
    pub required_versions: Vec<Str>,
    pub has_backend: bool,
    /// The provider versions that its root and callers allow. See [`crate::Workspace::module_under`].
    pub inherited: Pins,
    /// Those, narrowed by its own constraints.
    pub pins: Pins,
    fetched: Arc<crate::providers::Fetched>,
    pub requirements: Table<Str, providers::Requirement>,
    /// For each declaration, those that refer to it. Under `None` are those that refer to what is not declared.
    users: OnceLock<FxHashMap<Option<Item>, Vec<Item>>>,
    places: OnceLock<Vec<places::Place>>,
    starts: OnceLock<sema::moves::Starts>,
    has_unread_block: OnceLock<bool>,
}

/// One declaration of a module, by its position in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Item {
    Variable(usize),
    Local(usize),
    Resource(usize),
    Call(usize),
    Output(usize),
    Other(usize),
}

impl Item {
    /// Whether it is a resource, a data source or a module call.
    pub fn has_instances(self) -> bool {
        matches!(self, Item::Resource(_) | Item::Call(_))
    }
}

pub struct Local {
    pub block: BlockRef,
    position: usize,
}

pub struct Resource {
    pub mode: Mode,
    pub kind: Str,
    pub name: Str,
    /// As it is referred to: `aws_vpc.main`, `data.aws_ami.base`.
    pub address: Str,
    pub block: BlockRef,
    described: OnceLock<providers::Described>,
}

pub struct ModuleCall {
    pub name: Str,
    pub block: BlockRef,
    /// Where a local source points.
    pub directory: Option<FileId>,
    /// Absent unless it is made of constants and locals.
    source: Option<Str>,
    remote: OnceLock<Option<Remote>>,
}

/// How a block is repeated.
#[derive(Clone, Copy)]
pub enum Repeat<'a> {
    Count(&'a Attribute),
    ForEach(&'a Attribute),
}

impl<'a> Repeat<'a> {
    /// A block with both, which is a mistake, is taken to use `for_each`.
    pub fn of(block: &'a Block) -> Option<Repeat<'a>> {
        let for_each = block.body.attribute("for_each").map(Repeat::ForEach);
        for_each.or_else(|| block.body.attribute("count").map(Repeat::Count))
    }

    pub fn attribute(self) -> &'a Attribute {
        let (Repeat::Count(attribute) | Repeat::ForEach(attribute)) = self;
        attribute
    }
}

impl Local {
    pub fn attribute(&self) -> &Attribute {
        &self.block.body.attributes[self.position]
    }

    pub fn value(&self) -> &Expr {
        &self.attribute().value
    }
}

/// The arguments of a `resource` or `data` block that Terraform reads itself.
pub fn is_resource_meta_argument(name: &str) -> bool {
    matches!(name, "count" | "for_each" | "provider" | "depends_on")
}

impl ModuleCall {
    pub fn source(&self) -> Option<&Str> {
        self.source.as_ref()
    }

    /// The arguments that set the module's variables.
    pub fn arguments(&self) -> impl Iterator<Item = &Attribute> {
        let escaped = self.block.body.blocks_of("_").flat_map(|block| &block.body.attributes);
        self.block.body.attributes.iter().filter(|it| !is_call_meta_argument(&it.name.name)).chain(escaped)
    }

    pub fn argument(&self, name: &str) -> Option<&Attribute> {
        let plain = self.block.body.attribute(name).filter(|_| !is_call_meta_argument(name));
        plain.or_else(|| self.block.body.blocks_of("_").find_map(|block| block.body.attribute(name)))
    }
}

fn is_call_meta_argument(name: &str) -> bool {
    matches!(name, "source" | "version" | "count" | "for_each" | "providers" | "depends_on")
}

#[derive(Hash)]
struct ResourceKey<'a>(Mode, &'a str, &'a str);

impl Equivalent<(Mode, Str, Str)> for ResourceKey<'_> {
    fn equivalent(&self, key: &(Mode, Str, Str)) -> bool {
        self.0 == key.0 && key.1 == self.1 && key.2 == self.2
    }
}

impl Module {
    /// Whether there is any configuration in the directory.
    pub fn exists(&self) -> bool {
        !self.sources.is_empty() || !self.unreadable.is_empty()
    }

    /// Whether it has nothing but variables, as a folder that others link to does.
    pub fn only_declares(&self) -> bool {
        self.resources.is_empty() && self.calls.is_empty() && self.outputs.is_empty() && self.locals.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.sources.iter().map(|source| source.id).chain(self.unreadable.iter().map(|(file, _)| *file))
    }

    /// Whether a declaration may have been lost to a syntax error or an unreadable file.
    pub fn is_damaged(&self) -> bool {
        !self.unreadable.is_empty() || self.sources.iter().any(|source| !source.body().errors.is_empty())
    }

    /// Whether it is at hand and undamaged, and no file that only the other of Terraform and OpenTofu reads has more than versions.
    pub fn is_read_in_full(&self, workspace: &crate::Workspace) -> bool {
        let has_only_versions = |file: &FileId| {
            workspace.source(*file).is_ok_and(|it| it.body().tree.blocks.iter().all(|it| it.kind.name == "terraform"))
        };
        workspace.unit_without_code(self.directory).is_none()
            && !self.is_damaged()
            && self.twins.iter().all(has_only_versions)
    }

    /// Whether a syntax error or a wrong header may hide a declaration. That is then the one mistake.
    pub fn may_have_lost_declaration(&self) -> bool {
        let is_unread = |it: &Block| FILE.block(&it.kind.name).is_none_or(|kind| kind.labels.len() != it.labels.len());
        self.is_damaged() || *self.has_unread_block.get_or_init(|| self.written_blocks().any(is_unread))
    }

    /// The top-level blocks as they are written, in override files too.
    pub fn written_blocks(&self) -> impl Iterator<Item = &Block> {
        self.sources.iter().flat_map(|source| &source.body().tree.blocks)
    }

    /// Its `provider`, `import`, `check`, `action`, `moved` or `removed` blocks.
    pub fn others_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a BlockRef> {
        self.others.iter().filter(move |block| block.kind.name == kind)
    }

    /// Each `required_version`.
    pub fn version_constraints(&self) -> Vec<&str> {
        self.required_versions.iter().map(Str::as_str).collect()
    }

    /// Whether `required_version` rules out this release of Terraform and all later ones.
    pub fn is_for_before(&self, release: (u64, u64)) -> bool {
        let constraints = self.version_constraints();
        crate::version::allows_below(&constraints, release) && !crate::version::allows_at_least(&constraints, release)
    }

    /// A call's `version`, if it has one. The whole is absent unless that is made of constants and locals.
    pub fn version_of(&self, call: &ModuleCall) -> Option<Option<Str>> {
        call.block.body.value("version").map_or(Some(None), |written| self.constant_text(written, 0).map(Some))
    }

    /// What a call downloads. A `version` that cannot be read rules nothing out.
    pub(crate) fn remote<'a>(&self, call: &'a ModuleCall) -> Option<&'a Remote> {
        call.remote.get_or_init(|| Remote::parse(call.source()?, self.version_of(call).flatten().as_deref())).as_ref()
    }

    /// Whether an object with this origin holds the outputs of one of the module's calls.
    pub fn has_outputs_at(&self, origin: Span) -> bool {
        self.calls.values().any(|call| call.block.header() == origin)
    }

    pub fn items(&self) -> impl Iterator<Item = Item> + use<> {
        let variables = (0..self.variables.len()).map(Item::Variable);
        variables
            .chain((0..self.locals.len()).map(Item::Local))
            .chain((0..self.resources.len()).map(Item::Resource))
            .chain((0..self.calls.len()).map(Item::Call))
            .chain((0..self.outputs.len()).map(Item::Output))
            .chain((0..self.others.len()).map(Item::Other))
    }

    /// An item of another snapshot may lie past the end of its table.
    pub fn has(&self, item: Item) -> bool {
        match item {
            Item::Variable(position) => position < self.variables.len(),
            Item::Local(position) => position < self.locals.len(),
            Item::Resource(position) => position < self.resources.len(),
            Item::Call(position) => position < self.calls.len(),
            Item::Output(position) => position < self.outputs.len(),
            Item::Other(position) => position < self.others.len(),
        }
    }

    /// The item's block. For a local, that is its `locals` block.
    pub fn block(&self, item: Item) -> &BlockRef {
        match item {
            Item::Variable(position) => &self.variables[position].block,
            Item::Local(position) => &self.locals[position].block,
            Item::Resource(position) => &self.resources[position].block,
            Item::Call(position) => &self.calls[position].block,
            Item::Output(position) => &self.outputs[position],
            Item::Other(position) => &self.others[position],
        }
    }

    pub fn span(&self, item: Item) -> Span {
        match item {
            Item::Local(position) => self.locals[position].attribute().span(),
            _ => self.block(item).span(),
        }
    }

    /// The span to point at for the item: its header, or a local's name.
    pub fn header(&self, item: Item) -> Span {
        match item {
            Item::Local(position) => self.locals[position].attribute().name.span,
            _ => self.block(item).header(),
        }
    }

    /// The item as it is referred to: `var.a`, `local.b`, `aws_vpc.c`, `module.d`, `output.e`.
    pub fn address(&self, item: Item) -> Str {
        let block = self.block(item);
        match (item, block.label(0)) {
            (Item::Variable(position), _) => eco_format!("var.{}", self.variables[position].name),
            (Item::Local(position), _) => eco_format!("local.{}", self.locals[position].attribute().name.name),
            (Item::Resource(position), _) => self.resources[position].address.clone(),
            (_, Some(label)) => eco_format!("{}.{label}", block.kind.name),
            (_, None) => block.kind.name.clone(),
        }
    }

    /// The declaration that a reference names.
    pub fn resolve(&self, target: &Target) -> Option<Item> {
        match target {
            Target::Variable(name) => self.variables.get_index_of(&name.name).map(Item::Variable),
            Target::Local(name) => self.locals.get_index_of(&name.name).map(Item::Local),
            Target::Module(name) => self.calls.get_index_of(&name.name).map(Item::Call),
            Target::Resource { mode, kind, name } => {
                self.resources.get_index_of(&ResourceKey(*mode, kind, &name.name)).map(Item::Resource)
            }
            _ => None,
        }
    }
}
