//! Addresses of blocks and instances, such as `module.a[0].aws_vpc.b["x"]`.

use std::fmt;

use ecow::eco_format;
use tfeach_syntax::{Expr, ExprKind, Str};

use crate::providers::Mode;
use crate::{InstanceKey, Item, Module};

/// The module calls that lead to a declaration, and then that declaration. The root module's address is empty.
///
/// In the order of addresses, a module call comes just before all that is in it, and `[2]` before `[10]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub steps: Vec<AddressStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressStep {
    pub kind: BlockKind,
    /// As it is referred to: `aws_vpc.b`, `data.aws_ami.c`, `module.a`.
    pub name: Str,
    pub key: Option<InstanceKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BlockKind {
    Managed,
    Data,
    Module,
    Ephemeral,
    Output,
    /// A variable, a local, a provider and the like.
    Other,
}

/// One step of an address as a `moved`, `removed` or `import` block spells it.
pub struct WrittenStep<'a> {
    pub kind: BlockKind,
    pub name: Str,
    /// The address up to the end of the name.
    pub reference: &'a Expr,
    /// The same with the brackets after it, if there are any.
    pub indexed: Option<&'a Expr>,
}

impl Address {
    /// That of a declaration in the module instance that has this address.
    pub fn child(mut self, module: &Module, item: Item) -> Address {
        // Plans keep thousands of addresses, and most have a step or two.
        self.steps.reserve_exact(1);
        self.steps.push(AddressStep { kind: module.kind_of(item), name: module.address(item), key: None });
        self
    }

    /// The same block with another key, or with none.
    pub fn with_key(mut self, key: Option<InstanceKey>) -> Address {
        if let Some(last) = self.steps.last_mut() {
            last.key = key;
        }
        self
    }

    pub fn key(&self) -> Option<&InstanceKey> {
        self.steps.last()?.key.as_ref()
    }

    pub fn kind(&self) -> BlockKind {
        self.steps.last().map_or(BlockKind::Module, |step| step.kind)
    }

    /// The last step without its key, which could be secret.
    pub fn name(&self) -> Str {
        self.steps.last().map(|step| step.name.clone()).unwrap_or_default()
    }

    /// That of the block, for an instance.
    pub fn block(&self) -> Address {
        self.clone().with_key(None)
    }

    /// That of the module instance that holds it.
    pub fn module(&self) -> Address {
        self.prefix(self.steps.len().saturating_sub(1))
    }

    pub fn prefix(&self, steps: usize) -> Address {
        Address { steps: self.steps[..steps].to_vec() }
    }

    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// An address that is written in the module instance that has this one. `key_of` reads what stands in brackets.
    pub fn resolve(mut self, written: &Expr, key_of: impl Fn(&Expr) -> Option<InstanceKey>) -> Option<Address> {
        for WrittenStep { kind, name, indexed, .. } in WrittenStep::all(written)? {
            let key = match indexed {
                Some(step) => Some(key_of(step.index_key()?)?),
                None => None,
            };
            self.steps.push(AddressStep { kind, name, key });
        }
        Some(self)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps.iter().enumerate() {
            write!(out, "{}{}", if position == 0 { "" } else { "." }, step.name)?;
            step.key.iter().try_for_each(|key| key.fmt(out))?;
        }
        Ok(())
    }
}

impl<'a> WrittenStep<'a> {
    /// Nothing if the expression is no address.
    pub fn all(address: &'a Expr) -> Option<Vec<WrittenStep<'a>>> {
        let word = |step: &'a Expr| step.as_attr().map(|attr| &attr.name.name).or(step.as_name());
        let (mut rest, mut steps) = (address.steps().collect::<Vec<_>>(), Vec::new());
        while let Some(first) = rest.pop() {
            let (kind, start) = match word(first)?.as_str() {
                "module" => (BlockKind::Module, "module".into()),
                "data" => (BlockKind::Data, eco_format!("data.{}", word(rest.pop()?)?)),
                "resource" => (BlockKind::Managed, word(rest.pop()?)?.clone()),
                resource_type => (BlockKind::Managed, resource_type.into()),
            };
            let reference = rest.pop()?;
            let name = eco_format!("{start}.{}", word(reference)?);
            steps.push(WrittenStep { kind, name, reference, indexed: rest.pop_if(|step| step.as_index().is_some()) });
        }
        Some(steps)
    }

    /// The declaration that it names in the module that the steps before it lead to.
    pub fn item_in(&self, module: &Module) -> Option<Item> {
        match self.name.strip_prefix("module.") {
            Some(call) => module.calls.get_index_of(call).map(Item::Call),
            None => module.resources.values().position(|it| it.address == self.name).map(Item::Resource),
        }
    }
}

impl InstanceKey {
    /// The key that stands in an index, if it is a literal.
    pub fn written(key: &Expr) -> Option<InstanceKey> {
        match &key.kind {
            ExprKind::Number(digits) => digits.parse().ok().map(InstanceKey::Index),
            ExprKind::String(text) => Some(InstanceKey::Key(text.clone())),
            _ => None,
        }
    }
}

impl Module {
    pub fn kind_of(&self, item: Item) -> BlockKind {
        match item {
            Item::Resource(position) => match self.resources[position].mode {
                Mode::Managed => BlockKind::Managed,
                Mode::Data => BlockKind::Data,
                Mode::Ephemeral => BlockKind::Ephemeral,
            },
            Item::Call(_) => BlockKind::Module,
            Item::Output(_) => BlockKind::Output,
            Item::Variable(_) | Item::Local(_) | Item::Other(_) => BlockKind::Other,
        }
    }
}
