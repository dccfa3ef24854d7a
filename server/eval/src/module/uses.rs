//! References, found from the text alone. Terraform checks them before it evaluates anything.

use tfeach_syntax::{Attribute, Block, Body, Bound, Expr, Ident, Str, Surroundings};

use super::{Item, Module};
use crate::providers::Mode;

/// What a reference names.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Variable(&'a Ident),
    Local(&'a Ident),
    Module(&'a Ident),
    Resource {
        mode: Mode,
        kind: &'a Str,
        name: &'a Ident,
    },
    /// `each.NAME`, and so on.
    Each(&'a Ident),
    Count(&'a Ident),
    Path(&'a Ident),
    Terraform(&'a Ident),
    /// A name with no attribute after it. Only `self` means anything alone.
    Bare(&'a Str),
}

impl<'a> Target<'a> {
    /// What the expression names if it is a reference and no more, given that its root is no loop variable.
    pub fn of(expr: &'a Expr) -> Option<Target<'a>> {
        let Some(attr) = expr.as_attr() else { return expr.as_name().map(Target::Bare) };
        let name = &attr.name;
        let Some(root) = attr.base.as_name() else {
            let prefixed = attr.base.as_attr()?;
            let mode = match prefixed.base.as_name()?.as_str() {
                "data" => Mode::Data,
                "ephemeral" => Mode::Ephemeral,
                "resource" => Mode::Managed,
                _ => return None,
            };
            return Some(Target::Resource { mode, kind: &prefixed.name.name, name });
        };
        Some(match root.as_str() {
            "var" => Target::Variable(name),
            "local" => Target::Local(name),
            "module" => Target::Module(name),
            "each" => Target::Each(name),
            "count" => Target::Count(name),
            "path" => Target::Path(name),
            "terraform" | "tofu" => Target::Terraform(name),
            "data" | "ephemeral" | "resource" | "self" | "action" | "caller" => return None,
            _ => Target::Resource { mode: Mode::Managed, kind: root, name },
        })
    }

    /// Whether the language itself declares it.
    pub fn is_built_in(&self) -> bool {
        match self {
            Target::Each(_) | Target::Count(_) | Target::Path(_) | Target::Terraform(_) => true,
            Target::Bare(name) => matches!(name.as_str(), "self" | "each" | "count"),
            _ => false,
        }
    }
}

/// One reference, with its surroundings.
#[derive(Clone)]
pub struct Use<'a> {
    /// The declaration that it stands in.
    pub user: Item,
    pub target: Target<'a>,
    /// The reference itself: `aws_vpc.main`.
    pub expr: &'a Expr,
    /// The attribute, index or splat applied to it: `aws_vpc.main.id`.
    pub step: Option<&'a Expr>,
    /// What is applied after that: `aws_vpc.main[0].id`.
    pub next_step: Option<&'a Expr>,
    /// The argument that it stands in.
    pub attribute: &'a Attribute,
    /// The nested blocks around that argument, outermost first.
    pub nesting: Vec<&'a Block>,
}

impl<'a> Use<'a> {
    /// The name of the argument that it stands in.
    pub fn argument(&self) -> &'a str {
        &self.attribute.name.name
    }

    /// Whether it stands in this argument of the block itself, and not in a nested block.
    pub fn is_in(&self, argument: &str) -> bool {
        self.nesting.is_empty() && self.argument() == argument
    }

    /// What stands in the brackets, if it is indexed.
    pub fn key(&self) -> Option<&'a Expr> {
        self.step?.index_key()
    }

    /// The expressions around a part of its argument.
    pub fn around(&self, part: &Expr) -> Surroundings<'a> {
        Surroundings::in_expression(&self.attribute.value, part.span)
    }

    /// The `dynamic` blocks whose content holds it, innermost first.
    pub fn dynamics(&self) -> impl Iterator<Item = &'a Block> {
        self.nesting.iter().rev().skip(1).copied().filter(|block| block.kind.name == "dynamic")
    }
    /// Whether it stands in a `dynamic` block's content. Terraform checks such a reference only for each element.
    pub fn is_generated(&self) -> bool {
        self.dynamics().next().is_some()
    }
}

/// The name by which a `dynamic` block's content reads its element.
pub fn dynamic_iterator(block: &Block) -> Option<&Str> {
    let renamed = block.body.value("iterator").and_then(|it| it.as_name().or(it.as_string()));
    renamed.or(block.labels.first().map(|label| &label.name)).filter(|_| block.kind.name == "dynamic")
}

impl Module {
    /// Visits the references of an item. Loop variables and iterators in scope are not references.
    pub fn uses<'a>(&'a self, item: Item, visit: &mut dyn FnMut(&Use<'a>)) {
        match item {
            Item::Local(position) => self.walker(item, visit).attribute(self.locals[position].attribute()),
            _ => self.walker(item, visit).body(&self.block(item).body),
        }
    }

    /// The same for one top-level argument of the item's block.
    pub fn uses_in<'a>(&'a self, item: Item, attribute: &'a Attribute, visit: &mut dyn FnMut(&Use<'a>)) {
        let mut walker = self.walker(item, visit);
        if walker.holds_references(&attribute.name.name) {
            walker.attribute(attribute);
        }
    }

    fn walker<'a, 'v>(&'a self, item: Item, visit: &'v mut dyn FnMut(&Use<'a>)) -> Walker<'a, 'v> {
        Walker { user: item, top: &self.block(item).kind.name, nesting: Vec::new(), iterators: Vec::new(), visit }
    }
}

struct Walker<'a, 'v> {
    user: Item,
    top: &'a str,
    nesting: Vec<&'a Block>,
    iterators: Vec<&'a Str>,
    visit: &'v mut dyn FnMut(&Use<'a>),
}

impl<'a> Walker<'a, '_> {
    fn body(&mut self, body: &'a Body) {
        for attribute in &body.attributes {
            if self.holds_references(&attribute.name.name) {
                self.attribute(attribute);
            }
        }
        // The data source in a `check` block is an item of its own.
        let top = self.top;
        for block in body.blocks.iter().filter(|block| top != "check" || block.kind.name != "data") {
            let iterator = self.nesting.last().and_then(|parent| dynamic_iterator(parent));
            self.iterators.extend(iterator);
            self.nesting.push(block);
            self.body(&block.body);
            self.nesting.pop();
            self.iterators.truncate(self.iterators.len() - usize::from(iterator.is_some()));
        }
    }

    /// Some arguments hold keywords, types or addresses, which only look like references.
    fn holds_references(&self, name: &str) -> bool {
        match (self.top, self.nesting.last().map(|block| block.kind.name.as_str())) {
            ("variable" | "moved" | "removed", None) => false,
            (_, Some("dynamic")) => name == "for_each",
            (_, Some("lifecycle")) => name != "ignore_changes",
            (_, Some("action_trigger")) => name == "condition",
            (_, Some("provisioner")) => !matches!(name, "when" | "on_failure"),
            ("output", None) => name != "type",
            ("import", None) => !matches!(name, "to" | "provider"),
            ("module", None) => !matches!(name, "provider" | "providers"),
            (_, None) => name != "provider",
            _ => true,
        }
    }

    fn attribute(&mut self, attribute: &'a Attribute) {
        let mut previous: [Option<&'a Expr>; 2] = [None; 2];
        attribute.value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let step = previous[0].filter(|parent| parent.base().is_some_and(|base| std::ptr::eq(base, expr)));
            let next_step = step.and(previous[1]);
            previous = [Some(expr), step];
            let Some(target) = Target::of(expr) else {
                return !matches!(expr.kind, tfeach_syntax::ExprKind::Invalid(_));
            };
            let is_bound = |name: &Str| bound.find(name).is_some() || self.iterators.contains(&name);
            if !expr.root().as_name().is_some_and(is_bound) {
                // The blocks are lent to the visitor, which spares a copy for each reference.
                let nesting = std::mem::take(&mut self.nesting);
                let used = Use { user: self.user, target, expr, step, next_step, attribute, nesting };
                (self.visit)(&used);
                self.nesting = used.nesting;
            }
            false
        });
    }
}
