//! The language's own blocks: their labels, arguments and nested blocks.
//!
//! The table has what Terraform or OpenTofu accepts, in any release since 0.12.

use crate::settings::Dialect;

#[derive(Clone, Copy)]
pub struct BlockType {
    pub name: &'static str,
    /// What each label stands for.
    pub labels: &'static [&'static str],
    pub arguments: &'static [Argument],
    pub blocks: &'static [BlockType],
    /// It has further arguments and blocks, which a provider, a backend, a module or the author names.
    pub is_open: bool,
    /// Names that an open block refuses all the same, as blocks or as arguments.
    pub reserved: &'static [&'static str],
    /// Its parent may have only one.
    pub is_single: bool,
    pub is_required: bool,
    /// The other dialect lacks it.
    pub only_in: Option<Dialect>,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    pub takes: Takes,
    pub is_required: bool,
    /// The other dialect lacks it.
    pub only_in: Option<Dialect>,
}

/// What may be written as an argument's value.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Expression,
    /// A value with no references or calls.
    Constant,
    /// A constant string.
    Text,
    /// A constant bool.
    Flag,
    Keyword(&'static [&'static str]),
    Type,
    /// A list of references, written out in brackets.
    References,
    /// A provider configuration, such as `aws.west`.
    Provider,
    /// The address of a resource or a module call, or of an instance.
    Address,
}

impl BlockType {
    pub fn argument(&self, name: &str) -> Option<&'static Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub fn block(&self, name: &str) -> Option<&'static BlockType> {
        self.blocks.iter().find(|block| block.name == name)
    }

    /// Those of its arguments and nested blocks.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.arguments.iter().map(|it| it.name).chain(self.blocks.iter().map(|it| it.name))
    }

    /// The block that these types of block lead to from the top of a file, as `["resource", "lifecycle"]` does.
    pub fn at<'a>(path: impl IntoIterator<Item = &'a str>) -> Option<&'static BlockType> {
        path.into_iter().try_fold(&FILE, BlockType::block)
    }

    pub(crate) const fn open(self) -> BlockType {
        BlockType { is_open: true, ..self }
    }

    const fn single(self) -> BlockType {
        BlockType { is_single: true, ..self }
    }

    pub(crate) const fn with(self, blocks: &'static [BlockType]) -> BlockType {
        BlockType { blocks, ..self }
    }
}

pub(crate) const fn block(
    name: &'static str,
    labels: &'static [&'static str],
    arguments: &'static [Argument],
) -> BlockType {
    let (is_open, is_single, is_required) = (false, false, false);
    BlockType { name, labels, arguments, blocks: &[], is_open, reserved: &[], is_single, is_required, only_in: None }
}

pub(crate) const fn optional(name: &'static str, takes: Takes) -> Argument {
    Argument { name, takes, is_required: false, only_in: None }
}

pub(crate) const fn required(name: &'static str, takes: Takes) -> Argument {
    Argument { is_required: true, ..optional(name, takes) }
}

const fn in_tofu(name: &'static str) -> Argument {
    Argument { only_in: Some(Dialect::OpenTofu), ..optional(name, Expression) }
}

const fn condition(name: &'static str) -> BlockType {
    block(name, &[], const { &[required("condition", Expression), required("error_message", Expression)] })
}

use Takes::{Address, Constant, Expression, Flag, Keyword, Provider, References, Text, Type};

/// A configuration file.
pub static FILE: BlockType = block("", &[], &[]).with(&[
    resource("resource").with(&[LIFECYCLE, PROVISIONER, CONNECTION, ESCAPE]),
    DATA,
    VARIABLE,
    OUTPUT,
    block("locals", &[], &[]).open(),
    MODULE,
    PROVIDER,
    TERRAFORM,
    block("moved", &[], &[required("from", Address), required("to", Address)]),
    IMPORT,
    REMOVED,
    block("check", &["name"], &[]).with(&[BlockType { is_required: true, ..condition("assert") }, DATA.single()]),
    resource("ephemeral").with(&[READ_LIFECYCLE, ESCAPE]),
    ACTION,
    BlockType { only_in: Some(Dialect::OpenTofu), ..block("language", &[], &[]).open() },
]);

const COUNT: Argument = optional("count", Expression);
const FOR_EACH: Argument = optional("for_each", Expression);
const DEPENDS_ON: Argument = optional("depends_on", References);
const USES_PROVIDER: Argument = optional("provider", Provider);

/// Holds arguments whose names the language would take for its own.
const ESCAPE: BlockType = block("_", &[], &[]).open().single();
const CONNECTION: BlockType = block("connection", &[], &[]).open().single();

const fn resource(name: &'static str) -> BlockType {
    let arguments = &[COUNT, FOR_EACH, USES_PROVIDER, DEPENDS_ON];
    BlockType { reserved: &["locals"], ..block(name, &["type", "name"], arguments).open() }
}

const DATA: BlockType = resource("data").with(&[READ_LIFECYCLE, ESCAPE]);

const READ_LIFECYCLE: BlockType = block("lifecycle", &[], &[in_tofu("enabled")])
    .single()
    .with(&[condition("precondition"), condition("postcondition")]);

const LIFECYCLE: BlockType = block(
    "lifecycle",
    &[],
    &[
        optional("create_before_destroy", Flag),
        // OpenTofu evaluates it.
        optional("prevent_destroy", Expression),
        optional("ignore_changes", References),
        optional("replace_triggered_by", References),
        optional("destroy", Expression),
        in_tofu("enabled"),
    ],
)
.single()
.with(&[condition("precondition"), condition("postcondition"), ACTION_TRIGGER]);

const ACTION_TRIGGER: BlockType = block(
    "action_trigger",
    &[],
    &[
        required("events", Expression),
        required("actions", Expression),
        optional("condition", Expression),
        optional("on_failure", Expression),
    ],
);

const ACTION: BlockType =
    block("action", &["type", "name"], &[COUNT, FOR_EACH, USES_PROVIDER])
        .with(&[block("config", &[], &[]).open().single()]);

const PROVISIONER: BlockType = block(
    "provisioner",
    &["type"],
    &[optional("when", Keyword(&["create", "destroy"])), optional("on_failure", Keyword(&["continue", "fail"]))],
)
.open()
.with(&[CONNECTION, ESCAPE]);

const VARIABLE: BlockType = block(
    "variable",
    &["name"],
    &[
        optional("type", Type),
        optional("default", Constant),
        optional("description", Text),
        optional("sensitive", Flag),
        optional("nullable", Flag),
        optional("ephemeral", Flag),
        optional("deprecated", Text),
        optional("const", Flag),
    ],
)
.with(&[condition("validation")]);

const OUTPUT: BlockType = block(
    "output",
    &["name"],
    &[
        required("value", Expression),
        optional("description", Text),
        optional("sensitive", Flag),
        optional("ephemeral", Flag),
        optional("deprecated", Text),
        optional("type", Type),
        DEPENDS_ON,
    ],
)
.with(&[condition("precondition")]);

const MODULE: BlockType = block(
    "module",
    &["name"],
    &[
        required("source", Expression),
        optional("version", Expression),
        COUNT,
        FOR_EACH,
        optional("providers", Expression),
        DEPENDS_ON,
        optional("ignore_nested_deprecations", Flag),
    ],
)
.open()
.with(&[BlockType { only_in: Some(Dialect::OpenTofu), ..block("lifecycle", &[], &[in_tofu("enabled")]) }, ESCAPE]);

const PROVIDER: BlockType = BlockType {
    reserved: &["count", "depends_on", "source", "lifecycle", "locals"],
    ..block("provider", &["name"], &[optional("alias", Text), optional("version", Text), in_tofu("for_each")])
}
.open()
.with(&[ESCAPE]);

const TERRAFORM: BlockType = block(
    "terraform",
    &[],
    &[
        optional("required_version", Text),
        optional("experiments", Expression),
        optional("language", Keyword(&["TF2021"])),
    ],
)
.with(&[
    block("required_providers", &[], &[]).open(),
    block("backend", &["type"], &[]).open(),
    block("cloud", &[], &[]).open(),
    block("provider_meta", &["provider"], &[]).open(),
    block("state_store", &["type"], &[]).open(),
    BlockType { only_in: Some(Dialect::OpenTofu), ..block("encryption", &[], &[]).open() },
]);

const IMPORT: BlockType = block(
    "import",
    &[],
    &[required("to", Address), optional("id", Expression), optional("identity", Expression), FOR_EACH, USES_PROVIDER],
);

const REMOVED: BlockType = block("removed", &[], &[required("from", Address)]).with(&[
    block("lifecycle", &[], &[optional("destroy", Flag)]),
    PROVISIONER,
    CONNECTION,
]);
