//! A walk over the blocks of a module as they are written, with what the provider's schema says of each.

use tfeach_eval::language::{BlockType, FILE};
use tfeach_eval::module::{Resource, generated_kind};
use tfeach_eval::providers::Authority;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Nested<'a> {
    pub module: &'a Module,
    pub block: &'a Block,
    /// Absent at the top of a file.
    pub parent: Option<&'a Nested<'a>>,
    /// What the language says of the block, if it is one of its own.
    pub language: Option<&'static BlockType>,
    /// The resource that it declares or lies in.
    pub resource: Option<&'a Resource>,
    /// Of the block's own body. A `dynamic` block and its `content` have that of the block they generate.
    pub schema: Option<&'a BlockSchema>,
}

/// How well a provider's table describes the release in use.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Fit {
    /// The release may be of another major version.
    Loose,
    /// It may be newer, with more arguments.
    SameMajor,
    /// It has nothing that the table lacks.
    Complete,
    Exact,
}

impl Fit {
    pub fn of(module: &Module, resource: &Resource) -> Fit {
        let provider = module.provider(resource);
        let is_bundled = module.schema(resource).is_none_or(|it| it.authority == Authority::Bundled);
        let (from, until) = (provider.versions.from, provider.versions.until);
        let is_one_major = until <= [from[0] + 1, 0, 0];
        if !is_bundled || provider.is_exact() {
            Fit::Exact
        } else if provider.lists_all_attributes() || is_one_major && !provider.may_be_newer() {
            Fit::Complete
        } else if is_one_major {
            Fit::SameMajor
        } else {
            Fit::Loose
        }
    }
}

impl<'a> Nested<'a> {
    pub fn kind(&self) -> &'a str {
        &self.block.kind.name
    }

    /// This block and those around it, innermost first.
    pub fn outwards(&'a self) -> impl Iterator<Item = &'a Nested<'a>> {
        std::iter::successors(Some(self), |it| it.parent)
    }

    /// Whether Terraform reads this block's body itself, so that no provider has a say in it.
    pub fn is_built_in(&self) -> bool {
        match self.parent {
            None => matches!(
                self.kind(),
                "module" | "output" | "variable" | "locals" | "terraform" | "import" | "moved" | "removed" | "check"
            ),
            Some(parent) if parent.is_resource() => matches!(self.kind(), "lifecycle" | "connection"),
            Some(parent) => parent.is_built_in() && !matches!(self.kind(), "data" | "provisioner"),
        }
    }

    pub fn is_resource(&self) -> bool {
        mode(self.block).is_some() && self.parent.is_none_or(|parent| parent.kind() == "check")
    }

    pub fn is_provisioner_of_removed(&self) -> bool {
        self.kind() == "provisioner" && self.parent.is_some_and(|it| it.kind() == "removed")
    }

    /// Terraform does not look into a provider that nothing uses, or into the content of an empty `dynamic` block.
    pub fn if_read(&self, finding: Finding) -> Finding {
        let is_off = |it: &Nested| {
            let for_each = it.block.body.value("for_each").filter(|_| it.kind() == "dynamic");
            it.parent.is_none() && it.kind() == "provider"
                || for_each.is_some_and(|it| matches!(&it.kind, ExprKind::Tuple(items) if items.is_empty()))
        };
        let is_in_off = self.parent.is_some_and(|parent| parent.outwards().any(is_off));
        // Nor does a plan look into what a `removed` block gives its provisioner.
        if is_in_off || self.outwards().any(Nested::is_provisioner_of_removed) {
            finding.into_warning()
        } else {
            finding
        }
    }

    pub fn fit(&self) -> Fit {
        self.resource.map_or(Fit::Loose, |resource| Fit::of(self.module, resource))
    }

    /// For a finding that rests on the schema.
    pub fn by_schema(&self, finding: Finding) -> Finding {
        if self.fit() == Fit::Exact { self.if_read(finding) } else { finding.into_warning() }
    }

    /// Whether it is the `content` of a `dynamic` block, and holds another of that label. That has a rule of its own.
    pub fn has_inner_loop(&self) -> bool {
        let outer = self.parent.filter(|it| it.kind() == "dynamic");
        outer.is_some_and(|outer| self.block.body.blocks_of("dynamic").any(|it| it.label(0) == outer.block.label(0)))
    }

    /// In JSON, a provider's blocks look like arguments.
    pub fn is_json(&self) -> bool {
        self.module.sources.iter().any(|it| it.id == self.block.kind.span.file && it.is_json())
    }

    /// The body as Terraform reads it, which for a resource is with its overrides.
    pub fn merged_body(&self) -> &'a Body {
        self.resource.filter(|_| self.is_resource()).map_or(&self.block.body, |it| &it.block.body)
    }

    /// The type of block that the body describes, for a message.
    pub fn subject(&self) -> Message {
        match (self.resource, self.parent) {
            (Some(resource), _) if self.is_resource() => message!("`{}`", resource.kind.escape_debug()),
            (_, Some(parent)) if parent.kind() == "dynamic" => {
                message!("the `{}` block", generated_kind(parent.block).escape_debug())
            }
            _ => message!("the `{}` block", self.kind().escape_debug()),
        }
    }
}

/// Visits every block whose body parsed in full, parents first.
pub(crate) fn walk(module: &Module, visit: &mut dyn FnMut(&Nested)) {
    for block in module.written_blocks() {
        let language = FILE.block(&block.kind.name);
        enter(Nested { module, block, parent: None, language, resource: None, schema: None }, visit);
    }
}

fn enter(mut nested: Nested, visit: &mut dyn FnMut(&Nested)) {
    let module = nested.module;
    if nested.block.body.damaged {
        return;
    }
    if let (true, Some(mode), [kind, name]) = (nested.is_resource(), mode(nested.block), nested.block.labels.as_slice())
        && let Some(Item::Resource(position)) = module.resolve(&Target::Resource { mode, kind: &kind.name, name })
    {
        nested.resource = Some(&module.resources[position]);
        nested.schema = module.schema(&module.resources[position]).map(|schema| &schema.body);
    }
    visit(&nested);
    for block in nested.block.body.blocks.iter().filter(|it| !is_overridden(&nested, it)) {
        let language = nested.language.and_then(|it| it.block(&block.kind.name));
        let schema = match nested.kind() {
            "dynamic" => nested.schema.filter(|_| block.kind.name == "content"),
            _ if language.is_some() => None,
            _ => nested.schema.and_then(|schema| Some(&*schema.block(generated_kind(block))?.body)),
        };
        enter(Nested { block, parent: Some(&nested), language, schema, ..nested }, visit);
    }
}

/// Terraform never reads a nested block that an override file replaces.
fn is_overridden(parent: &Nested, block: &Block) -> bool {
    !parent.module.overrides.is_empty()
        && block.kind.name != "lifecycle"
        && parent.merged_body().span == parent.block.body.span
        && parent.merged_body().blocks.iter().all(|it| it.span() != block.span())
}

/// The arguments that are written as a list of objects, in brackets or with a `for`.
pub(crate) fn lists_of_objects(block: &Block) -> impl Iterator<Item = &Attribute> {
    let is_object = |expr: &Expr| matches!(expr.kind, ExprKind::Object(_));
    block.body.attributes.iter().filter(move |attribute| match &attribute.value.kind {
        ExprKind::Tuple(items) => items.first().is_some_and(is_object),
        ExprKind::For(it) => !it.builds_object && is_object(&it.value),
        _ => false,
    })
}

fn mode(block: &Block) -> Option<Mode> {
    match block.kind.name.as_str() {
        "resource" => Some(Mode::Managed),
        "data" => Some(Mode::Data),
        "ephemeral" => Some(Mode::Ephemeral),
        _ => None,
    }
}

/// Whether a reference is in a nested block that sets `for_each` as if it were `dynamic`, which is then the one mistake.
pub(crate) fn is_in_plain_loop(used: &Use) -> bool {
    used.nesting.iter().any(|block| block.kind.name != "dynamic" && block.body.attribute("for_each").is_some())
}
