//! The declarations whose values may follow from some others, found from references alone.

use tfeach_eval::Layout;

use crate::prelude::*;

/// Modules go by their directories.
#[derive(Default, Clone)]
pub struct Affected {
    items: FxHashMap<FileId, FxHashSet<Item>>,
    /// Modules of which all items are.
    whole: FxHashSet<FileId>,
    /// An affected call leads to an installed module, which only a run can find.
    reaches_installed: bool,
}

impl Affected {
    /// These declarations alone.
    pub fn only(items: impl IntoIterator<Item = (FileId, Item)>) -> Affected {
        let mut affected = Affected::default();
        affected.extend(items);
        affected
    }

    /// These declarations, and all that read them, directly or not.
    pub fn by(workspace: &Workspace, layout: &Layout, mut waiting: Vec<(FileId, Item)>) -> Affected {
        let mut affected = Affected::default();
        let mut seen = FxHashSet::default();
        while let Some((directory, item)) = waiting.pop() {
            if !seen.insert((directory, item)) {
                continue;
            }
            let module = workspace.module(directory);
            affected.extend([(directory, item)]);
            let mut follow = |affected: &mut Affected, module: &Module, used: &Use| {
                affected.extend([(module.directory, used.user)]);
                waiting.push(input_set_by(workspace, module, used).unwrap_or((module.directory, used.user)));
            };
            module.readers(item).iter().for_each(|used| follow(&mut affected, &module, used));
            match item {
                Item::Call(position) => affected.take_whole(workspace, module.calls[position].directory),
                // A call's arguments are converted to the variable's type.
                Item::Variable(_) => {
                    let calls = layout.calls_of(workspace, directory);
                    affected.extend(calls.iter().map(|(caller, call)| (caller.directory, *call)));
                }
                Item::Output(position) => {
                    let name = module.block(Item::Output(position)).label(0).unwrap_or_default();
                    for (caller, call) in layout.calls_of(workspace, directory) {
                        for used in caller.readers(call).iter().filter(|used| may_read_output(used, &module, name)) {
                            follow(&mut affected, &caller, used);
                        }
                    }
                }
                _ => {}
            }
        }
        affected
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = (FileId, Item)>) {
        for (directory, item) in items {
            self.items.entry(directory).or_default().insert(item);
        }
    }

    pub fn covers(&self, module: &Module, item: Item) -> bool {
        self.whole.contains(&module.directory) || self.items.get(&module.directory).is_some_and(|it| it.contains(&item))
    }

    /// What a run needs to evaluate just these.
    pub fn walk(&self, layout: &Layout) -> impl Fn(&Run) + Sync {
        // Only a run can tell where a remote call leads.
        let has_remote_call = |module: &&Arc<Module>| module.calls.values().any(|call| call.directory.is_none());
        let ways_out = layout.modules.iter().filter(has_remote_call).map(|module| module.directory);
        let entered = layout.with_callers(self.items.keys().chain(&self.whole).copied().chain(ways_out));
        let in_order = |(directory, items): (&FileId, &FxHashSet<Item>)| {
            let mut items = Vec::from_iter(items.iter().copied());
            items.sort();
            (*directory, items)
        };
        let items: FxHashMap<FileId, Vec<Item>> = self.items.iter().map(in_order).collect();
        move |run| {
            let visit = |frame: &Frame| {
                let directory = frame.module().directory;
                if self.whole.contains(&directory) || self.reaches_installed && frame.installed_by().is_some() {
                    return frame.evaluate_items(&|_, _| true);
                }
                items.get(&directory).into_iter().flatten().for_each(|item| frame.evaluate_item(*item));
            };
            run.walk(&|callee| entered.contains(&callee) || layout.callers(callee).is_empty(), &visit);
        }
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

/// The called module's variable, if the reference stands in an argument of a call.
fn input_set_by(workspace: &Workspace, module: &Module, used: &Use) -> Option<(FileId, Item)> {
    let Item::Call(position) = used.user else { return None };
    let callee = module.calls[position].directory?;
    Some((callee, Item::Variable(workspace.module(callee).variables.get_index_of(used.argument())?)))
}

/// False for `module.a.other` and `module.a[key].other`.
fn may_read_output(used: &Use, callee: &Module, output: &str) -> bool {
    let step = if used.key().is_some() { used.next_step } else { used.step };
    let read = step.and_then(Expr::as_attr).map(|attr| &attr.name.name);
    read.is_none_or(|name| name == output || !callee.outputs.contains_key(name))
}
