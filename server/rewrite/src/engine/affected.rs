//! The declarations whose values a draft can change, found from references alone.

use crate::prelude::*;

/// Modules go by their directories, and items by their places in the edited workspace.
pub(crate) struct Affected<'a> {
    draft: &'a Draft<'a>,
    /// To be evaluated.
    items: FxHashSet<(FileId, Item)>,
    /// Modules whose inputs may change, so that all their items are.
    whole: FxHashSet<FileId>,
    /// An affected call leads to an installed module, which only a run can find.
    reaches_installed: bool,
    /// The modules on the way to any of those.
    entered: FxHashSet<FileId>,
}

impl<'a> Affected<'a> {
    /// All that depends on the code at these spans of the edited text. Returns nothing if references cannot tell,
    /// as for a values file or a data file.
    pub fn of(draft: &'a Draft<'a>, spans: &[Span]) -> Option<Affected<'a>> {
        let (items, whole, reaches_installed, entered) = Default::default();
        let mut affected = Affected { draft, items, whole, reaches_installed, entered };
        let mut changed = Vec::new();
        for span in spans {
            for (directory, item) in affected.declarations_at(*span)? {
                if is_in_nested_block(&affected.module(directory), item, *span) {
                    affected.items.insert((directory, item));
                } else {
                    changed.push((directory, item));
                }
            }
        }
        affected.spread(changed);
        let modules = affected.items.iter().map(|(module, _)| *module).chain(affected.whole.iter().copied());
        affected.entered = draft.before.layout().with_callers(modules);
        Some(affected)
    }

    /// The same declarations in the original workspace, where they may have other positions.
    pub fn in_original(&self) -> Affected<'a> {
        let addresses: FxHashSet<_> =
            self.items.iter().map(|(at, item)| (*at, self.module(*at).address(*item))).collect();
        let directories: FxHashSet<FileId> = self.items.iter().map(|(directory, _)| *directory).collect();
        let mut items = FxHashSet::default();
        for module in directories.into_iter().map(|directory| self.draft.before.workspace().module(directory)) {
            let is_affected = |item: &Item| addresses.contains(&(module.directory, module.address(*item)));
            items.extend(module.items().filter(is_affected).map(|item| (module.directory, item)));
        }
        Affected { items, whole: self.whole.clone(), entered: self.entered.clone(), ..*self }
    }

    pub fn evaluate(&self, run: &Run) {
        let enters = |module| self.entered.contains(&module) || self.is_installed(module);
        run.evaluate_some(&enters, &|module, item| self.covers(module, item));
    }

    pub fn covers(&self, module: &Module, item: Item) -> bool {
        let module = module.directory;
        self.items.contains(&(module, item)) || self.whole.contains(&module) || self.is_installed(module)
    }

    fn is_installed(&self, module: FileId) -> bool {
        self.reaches_installed && self.draft.before.layout().modules.iter().all(|it| it.directory != module)
    }

    fn module(&self, directory: FileId) -> std::sync::Arc<Module> {
        self.draft.after().workspace().module(directory)
    }

    fn declarations_at(&self, span: Span) -> Option<Vec<(FileId, Item)>> {
        let mut found = Vec::new();
        for original in self.draft.before.layout().modules_with(span.file) {
            let module = self.module(original.directory);
            let touched: Vec<Item> = module.items().filter(|item| module.touches(*item, span)).collect();
            // A declaration that is gone, an `import` and a provider act on code that does not refer to them.
            let has_lost_one = module.items().count() < original.items().count();
            let is_import = |item: &Item| matches!(item, Item::Other(_)) && module.block(*item).kind.name != "moved";
            if touched.is_empty() || has_lost_one || touched.iter().any(is_import) {
                return None;
            }
            found.extend(touched.into_iter().map(|item| (module.directory, item)));
        }
        (!found.is_empty()).then_some(found)
    }

    fn spread(&mut self, mut waiting: Vec<(FileId, Item)>) {
        let readers_of = |module: &Module, item: Item| {
            module.users(item).iter().map(|user| (module.directory, *user)).collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        while let Some((directory, item)) = waiting.pop() {
            if !seen.insert((directory, item)) {
                continue;
            }
            let module = self.module(directory);
            waiting.extend(readers_of(&module, item));
            match item {
                Item::Call(position) => self.take_whole(module.calls[position].directory),
                Item::Variable(_) | Item::Output(_) => {
                    for (caller, call) in self.draft.before.layout().calls_of(self.draft.after().workspace(), directory)
                    {
                        if let Item::Output(_) = item {
                            waiting.extend(readers_of(&caller, call));
                        } else {
                            self.items.insert((caller.directory, call));
                        }
                    }
                }
                _ => {}
            }
        }
        self.items.extend(seen);
    }

    /// Takes in a called module, and those that it calls.
    fn take_whole(&mut self, callee: Option<FileId>) {
        let mut waiting = vec![callee];
        while let Some(callee) = waiting.pop() {
            self.reaches_installed |= callee.is_none();
            if let Some(directory) = callee.filter(|directory| self.whole.insert(*directory)) {
                waiting.extend(self.module(directory).calls.values().map(|call| call.directory));
            }
        }
    }
}

/// What a resource's nested blocks hold is unseen to those who read it, so an edit there stays there.
fn is_in_nested_block(module: &Module, item: Item, span: Span) -> bool {
    let holds = |block: &Block| block.kind.name != "lifecycle" && block.body.span.contains(span);
    matches!(item, Item::Resource(_)) && module.block(item).body.blocks.iter().any(holds)
}
