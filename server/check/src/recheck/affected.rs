//! The declarations whose values may follow from some others, found from references alone.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use tfeach_eval::{BlockKind, Layout};

use crate::prelude::*;

/// Modules go by their directories.
#[derive(Clone)]
pub struct Affected<'a> {
    layout: &'a Layout,
    items: FxHashMap<FileId, BTreeSet<Item>>,
    /// Modules of which all items are.
    whole: FxHashSet<FileId>,
    /// An affected call leads to an installed module, which only a run can find.
    reaches_installed: bool,
    /// The modules on the way to any of those.
    entered: OnceLock<FxHashSet<FileId>>,
}

impl<'a> Affected<'a> {
    /// These declarations alone.
    pub fn only(layout: &'a Layout, declarations: impl IntoIterator<Item = (FileId, Item)>) -> Affected<'a> {
        let (items, whole, reaches_installed, entered) = Default::default();
        let mut affected = Affected { layout, items, whole, reaches_installed, entered };
        affected.extend(declarations);
        affected
    }

    /// These declarations, and all that read them, directly or not.
    pub fn by(workspace: &Workspace, layout: &'a Layout, mut waiting: Vec<(FileId, Item)>) -> Affected<'a> {
        let (mut affected, mut seen, mut readings) =
            (Affected::only(layout, []), FxHashSet::default(), Readings::default());
        while let Some((directory, item)) = waiting.pop() {
            if !seen.insert((directory, item)) {
                continue;
            }
            let module = workspace.module(directory);
            let mut found = readings.of(workspace, &module, item);
            match item {
                Item::Call(position) => affected.take_whole(workspace, module.calls[position].directory),
                // A call's arguments are converted to the variable's type.
                Item::Variable(_) => {
                    let calls = layout.calls_of(workspace, directory);
                    affected.extend(calls.iter().map(|(caller, call)| (caller.directory, *call)));
                }
                Item::Output(_) => {
                    let name = module.block(item).label(0).unwrap_or_default();
                    let is_other = |read: &Str| read != name && module.outputs.contains_key(read);
                    for (caller, call) in layout.calls_of(workspace, directory) {
                        let of_call = readings.of(workspace, &caller, call).into_iter();
                        found.extend(of_call.filter(|it| !it.attribute.as_ref().is_some_and(is_other)));
                    }
                }
                _ => {}
            }
            affected.extend(found.iter().map(|it| it.reader).chain([(directory, item)]));
            waiting.extend(found.iter().filter_map(|it| it.changes));
        }
        affected
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = (FileId, Item)>) {
        self.entered.take();
        for (directory, item) in items {
            self.items.entry(directory).or_default().insert(item);
        }
    }

    /// The same declarations in another snapshot, where they may have other positions.
    pub fn carried(&self, from: &Workspace, to: &Workspace) -> Affected<'a> {
        let mut carried = self.clone();
        for (directory, items) in &mut carried.items {
            let (old, new) = (from.module(*directory), to.module(*directory));
            if !Arc::ptr_eq(&old, &new) {
                let addresses: FxHashSet<Str> = items.iter().map(|item| old.address(*item)).collect();
                *items = new.items().filter(|item| addresses.contains(&new.address(*item))).collect();
            }
        }
        carried
    }

    pub fn covers(&self, module: &Module, item: Item) -> bool {
        let directory = module.directory;
        self.whole.contains(&directory)
            || self.items.get(&directory).is_some_and(|items| items.contains(&item))
            || self.reaches_installed && self.layout.modules.iter().all(|it| it.directory != directory)
    }

    pub fn evaluate(&self, run: &Run) {
        let entered = self.entered.get_or_init(|| {
            // Only a run can tell where a remote call leads.
            let has_remote_call = |module: &&Arc<Module>| module.calls.values().any(|call| call.directory.is_none());
            let ways_out = self.layout.modules.iter().filter(has_remote_call).map(|module| module.directory);
            self.layout.with_callers(self.items.keys().chain(&self.whole).copied().chain(ways_out))
        });
        run.walk(&|callee| entered.contains(&callee) || self.layout.callers(callee).is_empty(), &|frame| {
            let directory = frame.module().directory;
            if self.whole.contains(&directory) || self.reaches_installed && frame.installed_by().is_some() {
                return frame.evaluate_items(&|_, _| true);
            }
            self.items.get(&directory).into_iter().flatten().for_each(|item| frame.evaluate_item(*item));
        });
    }

    /// Takes in a called module, and those that it calls.
    fn take_whole(&mut self, workspace: &Workspace, callee: Option<FileId>) {
        let mut waiting = vec![callee];
        while let Some(callee) = waiting.pop() {
            self.reaches_installed |= callee.is_none();
            if let Some(directory) = callee.filter(|directory| self.whole.insert(*directory)) {
                waiting.extend(workspace.module(directory).calls.values().map(|call| call.directory));
            }
        }
    }
}

/// One reference to a declaration.
#[derive(Clone)]
struct Reading {
    reader: (FileId, Item),
    /// Whose value follows from it: the reader's, or that of the variable which a call's argument sets.
    changes: Option<(FileId, Item)>,
    /// `name` in `module.a.name` and in `module.a[key].name`.
    attribute: Option<Str>,
}

/// The references in each declaration that has been read so far, by what they refer to.
#[derive(Default)]
struct Readings(FxHashMap<(FileId, Item), Vec<(Item, Reading)>>);

impl Readings {
    fn of(&mut self, workspace: &Workspace, module: &Module, item: Item) -> Vec<Reading> {
        let mut found = Vec::new();
        for user in module.users(item) {
            let all = self.0.entry((module.directory, *user)).or_insert_with(|| readings_in(workspace, module, *user));
            found.extend(all.iter().filter(|(read, _)| *read == item).map(|(_, reading)| reading.clone()));
        }
        found
    }
}

fn readings_in(workspace: &Workspace, module: &Module, user: Item) -> Vec<(Item, Reading)> {
    let reader = (module.directory, user);
    let callee = match user {
        Item::Call(position) => module.calls[position].directory.map(|it| workspace.module(it)),
        _ => None,
    };
    // Waiting changes a value only where it can put off the reading of a data source.
    let may_be_put_off = matches!(module.kind_of(user), BlockKind::Data | BlockKind::Module);
    let mut readings = Vec::new();
    module.uses(user, &mut |used| {
        let Some(read) = module.resolve(&used.target) else { return };
        let input = |callee: &Arc<Module>| {
            Some((callee.directory, Item::Variable(callee.variables.get_index_of(used.argument())?)))
        };
        let changes = match callee.as_ref().and_then(input) {
            None if used.is_in("depends_on") && !may_be_put_off => None,
            None => Some(reader),
            input => input,
        };
        let step = if used.key().is_some() { used.next_step } else { used.step };
        let attribute = step.and_then(Expr::as_attr).map(|attr| attr.name.name.clone());
        readings.push((read, Reading { reader, changes, attribute }));
    });
    readings
}
