//! Who reads a declaration, through calls and outputs too, found from references alone.

use tfeach_eval::{BlockKind, Layout};

use crate::prelude::*;

/// An item, with the directory of its module.
pub type Declaration = (FileId, Item);

/// One reference to a declaration.
#[derive(Clone)]
pub(super) struct Reading {
    pub reader: Declaration,
    pub flow: Flow,
    /// `name` in `module.a.name` and in `module.a[key].name`.
    pub attribute: Option<Str>,
    /// The reader's argument that it stands in, unless that is in a nested block.
    pub argument: Option<Str>,
}

/// Where the value goes that is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    /// Into the reader's own value.
    Value,
    /// Into the instances of the reader, which is a call.
    Instances,
    /// Into this variable of the module that the reader calls.
    Input(Declaration),
    /// The reader only waits for it.
    Nowhere,
}

impl Reading {
    /// Whose value follows from what is read.
    pub fn changes(&self) -> Option<Declaration> {
        match self.flow {
            Flow::Value | Flow::Instances => Some(self.reader),
            Flow::Input(variable) => Some(variable),
            Flow::Nowhere => None,
        }
    }
}

pub(super) struct Readers<'a> {
    pub workspace: &'a Workspace,
    pub layout: &'a Layout,
    /// The references in each declaration, with what they refer to.
    within: Cache<Declaration, Arc<[(Item, Reading)]>>,
    found: Cache<Declaration, Arc<[Reading]>>,
}

impl<'a> Readers<'a> {
    pub fn new(workspace: &'a Workspace, layout: &'a Layout) -> Readers<'a> {
        Readers { workspace, layout, within: Cache::default(), found: Cache::default() }
    }

    pub fn of(&self, (directory, item): Declaration) -> Arc<[Reading]> {
        self.found.get_or(&(directory, item), || {
            let module = self.workspace.module(directory);
            let Item::Output(_) = item else { return self.in_module(&module, item).into() };
            let name = module.block(item).label(0).unwrap_or_default();
            let is_other = |read: &Str| read != name && module.outputs.contains_key(read);
            let calls = self.layout.calls_of(self.workspace, directory);
            let of_calls = calls.iter().flat_map(|(caller, call)| self.in_module(caller, *call));
            of_calls.filter(|it| !it.attribute.as_ref().is_some_and(is_other)).collect()
        })
    }

    fn in_module(&self, module: &Module, item: Item) -> Vec<Reading> {
        let mut found = Vec::new();
        for user in module.users(item) {
            let all = self.within.get_or(&(module.directory, *user), || self.readings_in(module, *user).into());
            found.extend(all.iter().filter(|(read, _)| *read == item).map(|(_, reading)| reading.clone()));
        }
        found
    }

    fn readings_in(&self, module: &Module, user: Item) -> Vec<(Item, Reading)> {
        let callee = match user {
            Item::Call(position) => module.calls[position].directory.map(|it| self.workspace.module(it)),
            _ => None,
        };
        let kind = module.kind_of(user);
        let flow_of = |used: &Use| {
            if let Some(callee) = &callee
                && let Some(variable) = callee.variables.get_index_of(used.argument())
            {
                return Flow::Input((callee.directory, Item::Variable(variable)));
            }
            match kind {
                BlockKind::Module if used.is_in("count") || used.is_in("for_each") => Flow::Instances,
                // Waiting changes a value only where it can put off the reading of a data source.
                BlockKind::Data | BlockKind::Module => Flow::Value,
                _ if used.is_in("depends_on") => Flow::Nowhere,
                _ => Flow::Value,
            }
        };
        let mut readings = Vec::new();
        module.uses(user, &mut |used| {
            let Some(read) = module.resolve(&used.target) else { return };
            let step = if used.key().is_some() { used.next_step } else { used.step };
            let attribute = step.and_then(Expr::as_attr).map(|attr| attr.name.name.clone());
            let argument = used.nesting.is_empty().then(|| used.argument().into());
            readings
                .push((read, Reading { reader: (module.directory, user), flow: flow_of(used), attribute, argument }));
        });
        readings
    }
}
