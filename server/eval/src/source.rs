//! One version of one file, parsed on demand.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use tfeach_syntax::{Block, Body, Expr, FileId, LineIndex, Parsed, Span, Str, Surroundings};
use tfeach_values::{Piece, Text, Value};

use crate::constant::{ConstantError, constant};
use crate::module::Declared;
use crate::paths::{self, FileKind};
use crate::run::Renderings;

pub struct Source {
    pub id: FileId,
    pub path: Arc<Path>,
    pub text: Str,
    /// Some bytes of its comments are not UTF-8, and writing it back would lose them.
    pub is_lossy: bool,
    lines: OnceLock<LineIndex>,
    comments: OnceLock<Vec<Span>>,
    config: OnceLock<Arc<Config>>,
    template: OnceLock<Parsed<Expr>>,
    assignments: OnceLock<Vec<Assignment>>,
    string: OnceLock<Value>,
    mentions_workspace: OnceLock<bool>,
    names: crate::Cache<Span, Arc<FxHashSet<Str>>>,
    pub(crate) renderings: Renderings,
    /// What long expressions are, if they are constants.
    pub(crate) constants: crate::Cache<Span, Option<Value>>,
}

/// A file read as a body.
pub struct Config {
    pub parsed: Parsed<Body>,
    /// One for each block, so that an edit to another file does not read the variables' types again.
    declared: Box<[OnceLock<Box<Declared>>]>,
}

/// One entry of a values file.
pub struct Assignment {
    pub name: tfeach_syntax::Ident,
    pub span: Span,
    pub value: Result<Value, ConstantError>,
}

/// A top-level block, kept alive apart from its file.
#[derive(Clone)]
pub struct BlockRef {
    config: Arc<Config>,
    position: usize,
}

impl Source {
    /// Whether it is configuration or values, and so has a body. Any other file is read as a template.
    pub fn has_body(&self) -> bool {
        matches!(self.kind(), Some(FileKind::Config | FileKind::Values | FileKind::Test | FileKind::Terragrunt))
    }

    /// Whether it has a body in Terraform's own syntax, as opposed to JSON.
    pub fn is_native(&self) -> bool {
        self.has_body() && !self.is_json()
    }

    pub fn around(&self, span: Span) -> Surroundings<'_> {
        if self.has_body() {
            return Surroundings::in_body(&self.body().tree, span);
        }
        Surroundings::in_expression(&self.template().tree, span)
    }

    /// The expression that has exactly this span.
    pub fn expression_at(&self, span: Span) -> Option<&Expr> {
        self.around(span).expression().filter(|expr| expr.span == span)
    }

    /// The names that one of its expressions reads or binds.
    pub fn names_in(&self, expr: &Expr) -> Arc<FxHashSet<Str>> {
        self.names.get_or(&expr.span, || Arc::new(expr.names().cloned().collect()))
    }

    pub(crate) fn new(id: FileId, text: Str) -> Source {
        Source {
            id,
            path: paths::path_of(id),
            is_lossy: text.contains(crate::workspace::FOREIGN_BYTE),
            text,
            lines: OnceLock::new(),
            comments: OnceLock::new(),
            config: OnceLock::new(),
            template: OnceLock::new(),
            assignments: OnceLock::new(),
            string: OnceLock::new(),
            mentions_workspace: OnceLock::new(),
            names: crate::Cache::default(),
            renderings: Renderings::default(),
            constants: crate::Cache::default(),
        }
    }

    pub fn name(&self) -> &str {
        paths::name_of(&self.path)
    }

    pub fn kind(&self) -> Option<FileKind> {
        let is_included = || self.name().ends_with(".hcl") && crate::terragrunt::is_configuration(&self.body().tree);
        FileKind::of(&self.path).or_else(|| is_included().then_some(FileKind::Terragrunt))
    }

    pub fn is_json(&self) -> bool {
        self.name().ends_with(".json")
    }

    pub fn span(&self) -> Span {
        Span::new(self.id, 0, self.text.len())
    }

    /// The text of a span, or nothing if the span does not lie on this file's characters.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).filter(|_| span.file == self.id).unwrap_or_default()
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// After each edit, this is asked of every file below a root.
    pub(crate) fn mentions_workspace(&self) -> bool {
        *self.mentions_workspace.get_or_init(|| self.text.contains("terraform.workspace"))
    }

    /// In order of place, with the file read as a body.
    pub fn comments(&self) -> &[Span] {
        self.comments.get_or_init(|| tfeach_syntax::comments(self.id, &self.text))
    }

    /// The file as configuration or as a values file.
    pub fn body(&self) -> &Parsed<Body> {
        &self.config().parsed
    }

    fn config(&self) -> &Arc<Config> {
        self.config.get_or_init(|| {
            let parse = match (self.is_json(), FileKind::of(&self.path)) {
                (false, _) => tfeach_syntax::parse_file,
                (true, Some(FileKind::Config)) => tfeach_syntax::parse_json_file,
                (true, _) => tfeach_syntax::parse_json_values,
            };
            Config::new(parse(self.id, &self.text))
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockRef> {
        let config = self.config();
        (0..config.declared.len()).map(|position| BlockRef { config: config.clone(), position })
    }

    pub fn template(&self) -> &Parsed<Expr> {
        self.template.get_or_init(|| tfeach_syntax::parse_template(self.id, &self.text))
    }

    /// The file as a values file.
    pub fn assignments(&self) -> &[Assignment] {
        self.assignments.get_or_init(|| {
            let attributes = self.body().tree.attributes.iter();
            attributes
                .map(|it| Assignment { name: it.name.clone(), span: it.span(), value: constant(&it.value) })
                .collect()
        })
    }

    /// The file as `file()` returns it.
    pub fn as_value(&self) -> &Value {
        self.string.get_or_init(|| {
            let string = match tfeach_syntax::nfc(&self.text) {
                std::borrow::Cow::Borrowed(_) => self.text.clone(),
                std::borrow::Cow::Owned(normalised) => normalised.into(),
            };
            Value::text(Text::new(string, vec![Piece { offset: 0, source: self.span(), literal: true }]))
        })
    }
}

impl Config {
    fn new(parsed: Parsed<Body>) -> Arc<Config> {
        Arc::new(Config { declared: parsed.tree.blocks.iter().map(|_| OnceLock::new()).collect(), parsed })
    }
}

impl BlockRef {
    /// For a block that stands in no file as it is, such as one merged with its overrides.
    pub(crate) fn detached(block: Block) -> BlockRef {
        let tree = Body { span: block.span(), attributes: Vec::new(), blocks: vec![block], damaged: false };
        BlockRef { config: Config::new(Parsed { tree, errors: Vec::new() }), position: 0 }
    }

    /// What this block says, read as a `variable` block.
    pub(crate) fn declared(&self) -> &Declared {
        self.config.declared[self.position].get_or_init(|| Box::new(Declared::read(self)))
    }
}

impl std::ops::Deref for BlockRef {
    type Target = Block;

    fn deref(&self) -> &Block {
        &self.config.parsed.tree.blocks[self.position]
    }
}
