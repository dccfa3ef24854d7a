//! A walk over the blocks of a module as they are written, with what the provider's schema says of each.

use tfeach_eval::providers::Authority;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Nested<'a> {
    pub module: &'a Module,
    pub block: &'a Block,
    /// Absent at the top of a file.
    pub parent: Option<&'a Nested<'a>>,
    /// Of the block's own body. A `dynamic` block and its `content` have that of the block they generate.
    pub schema: Option<&'a BlockSchema>,
    authority: Option<Authority>,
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

    /// Terraform does not look into a provider that nothing uses, or into the content of an empty `dynamic` block.
    pub fn if_read(&self, finding: Finding) -> Finding {
        let is_off = |it: &Nested| {
            let for_each = it.block.body.value("for_each").filter(|_| it.kind() == "dynamic");
            it.parent.is_none() && it.kind() == "provider"
                || for_each.is_some_and(|it| matches!(&it.kind, ExprKind::Tuple(items) if items.is_empty()))
        };
        if self.parent.is_some_and(|parent| parent.outwards().any(is_off)) { finding.into_warning() } else { finding }
    }

    /// For a finding that rests on the schema.
    pub fn by_schema(&self, finding: Finding) -> Finding {
        if self.authority == Some(Authority::Bundled) { finding.into_warning() } else { self.if_read(finding) }
    }
}

/// Visits every block whose body parsed in full, parents first.
pub(crate) fn walk(module: &Module, visit: &mut dyn FnMut(&Nested)) {
    for block in module.sources.iter().flat_map(|source| &source.body().tree.blocks) {
        enter(Nested { module, block, parent: None, schema: None, authority: None }, visit);
    }
}

fn enter(mut nested: Nested, visit: &mut dyn FnMut(&Nested)) {
    let module = nested.module;
    if nested.block.body.damaged {
        return;
    }
    if let (true, Some(mode), [kind, name]) = (nested.is_resource(), mode(nested.block), nested.block.labels.as_slice())
        && (!nested.block.body.blocks.is_empty() || lists_of_objects(nested.block).next().is_some())
        && let Some(Item::Resource(position)) = module.resolve(&Target::Resource { mode, kind: &kind.name, name })
        && let Some(schema) = module.schema(&module.resources[position])
    {
        (nested.schema, nested.authority) = (Some(&schema.body), Some(schema.authority));
    }
    visit(&nested);
    for block in nested.block.body.blocks.iter().filter(|it| !is_overridden(&nested, it)) {
        let generated = block.label(0).filter(|_| block.kind.name == "dynamic").unwrap_or(&block.kind.name);
        let schema = match nested.kind() {
            "dynamic" => nested.schema.filter(|_| block.kind.name == "content"),
            _ => nested.schema.and_then(|schema| Some(&*schema.block(generated)?.body)),
        };
        enter(Nested { module, block, parent: Some(&nested), schema, authority: nested.authority }, visit);
    }
}

/// Terraform never reads a nested block that an override file replaces.
fn is_overridden(parent: &Nested, block: &Block) -> bool {
    let (true, Some(mode), [kind, name]) = (parent.is_resource(), mode(parent.block), parent.block.labels.as_slice())
    else {
        return false;
    };
    let has_override =
        parent.module.sources.iter().any(|it| tfeach_eval::paths::name_of(&it.path).contains("override"));
    let Some(item) = parent.module.resolve(&Target::Resource { mode, kind: &kind.name, name }).filter(|_| has_override)
    else {
        return false;
    };
    let merged = parent.module.block(item);
    merged.header() == parent.block.header()
        && block.kind.name != "lifecycle"
        && merged.body.blocks.iter().all(|it| it.span() != block.span())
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
