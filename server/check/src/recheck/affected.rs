//! A set of declarations to evaluate again, in whichever modules they are.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use tfeach_eval::Layout;

use super::readers::{Declaration, Readers, Reading};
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
    above: OnceLock<FxHashSet<FileId>>,
}

impl<'a> Affected<'a> {
    /// These declarations alone.
    pub fn only(layout: &'a Layout, declarations: impl IntoIterator<Item = Declaration>) -> Affected<'a> {
        let (items, whole, reaches_installed, above) = Default::default();
        let mut affected = Affected { layout, items, whole, reaches_installed, above };
        affected.extend(declarations);
        affected
    }

    /// These declarations, and all that read them, directly or not.
    pub fn by(workspace: &Workspace, layout: &'a Layout, edited: &[Declaration]) -> Affected<'a> {
        let mut affected = Affected::calls_setting(workspace, layout, edited);
        affected.take_readers(&Readers::new(workspace, layout), edited.to_vec());
        affected
    }

    /// The calls whose arguments are converted to the type of a variable among these.
    pub(super) fn calls_setting(workspace: &Workspace, layout: &'a Layout, edited: &[Declaration]) -> Affected<'a> {
        let variables = edited.iter().filter(|(_, item)| matches!(item, Item::Variable(_)));
        let modules: FxHashSet<FileId> = variables.map(|(directory, _)| *directory).collect();
        let calls = modules.into_iter().flat_map(|directory| layout.calls_of(workspace, directory));
        Affected::only(layout, calls.map(|(caller, call)| (caller.directory, call)))
    }

    /// Takes in declarations whose values may have changed, with all that follows from them.
    pub(super) fn take_readers(&mut self, readers: &Readers, mut waiting: Vec<Declaration>) {
        let mut seen = FxHashSet::default();
        while let Some(changed) = waiting.pop() {
            if seen.insert(changed) {
                let readings = readers.of(changed);
                self.take_changed(readers.workspace, changed);
                self.extend(readings.iter().map(|it| it.reader));
                waiting.extend(readings.iter().filter_map(Reading::changes));
            }
        }
    }

    /// Takes in a declaration. A call brings its module, and those that it calls.
    pub(super) fn take_changed(&mut self, workspace: &Workspace, (directory, item): Declaration) {
        self.extend([(directory, item)]);
        let Item::Call(position) = item else { return };
        let mut waiting = vec![workspace.module(directory).calls[position].directory];
        while let Some(callee) = waiting.pop() {
            self.reaches_installed |= callee.is_none();
            if let Some(directory) = callee.filter(|directory| self.whole.insert(*directory)) {
                waiting.extend(workspace.module(directory).calls.values().map(|call| call.directory));
            }
        }
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = Declaration>) {
        self.above.take();
        for (directory, item) in items {
            self.items.entry(directory).or_default().insert(item);
        }
    }

    pub(super) fn absorb(&mut self, other: &Affected) {
        self.extend(other.items.iter().flat_map(|(directory, items)| items.iter().map(|item| (*directory, *item))));
        self.whole.extend(&other.whole);
        self.reaches_installed |= other.reaches_installed;
    }

    /// The same declarations in another snapshot, where they may have other positions.
    pub fn carried(&self, from: &Workspace, to: &Workspace) -> Affected<'a> {
        let mut carried = self.clone();
        for (directory, items) in &mut carried.items {
            let (old, new) = (from.module(*directory), to.module(*directory));
            // All `moved` blocks have one address, so it tells nothing of which is which.
            let is_in_place = |item: &Item| {
                !matches!(item, Item::Other(_)) && new.has(*item) && old.address(*item) == new.address(*item)
            };
            if !Arc::ptr_eq(&old, &new) && !items.iter().all(is_in_place) {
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

    pub(super) fn has_output_of(&self, directory: FileId) -> bool {
        self.items.get(&directory).into_iter().flatten().any(|item| matches!(item, Item::Output(_)))
    }

    pub fn evaluate(&self, run: &Run) {
        self.visit(run, &|frame, item| frame.evaluate_item(item));
    }

    /// Visits the declarations in each instance of their modules.
    pub(super) fn visit(&self, run: &Run, visit: &dyn Fn(&Frame, Item)) {
        if self.items.is_empty() {
            return;
        }
        let layout = self.layout;
        let above = self.above.get_or_init(|| layout.with_callers(self.items.keys().chain(&self.whole).copied()));
        // Only a run can tell where a remote call leads.
        let enter = |callee| above.contains(&callee) || layout.may_lead_elsewhere(callee);
        run.walk(&enter, &|frame| {
            let directory = frame.module().directory;
            if self.whole.contains(&directory) || self.reaches_installed && frame.installed_by().is_some() {
                return frame.module().items().for_each(|item| visit(frame, item));
            }
            self.items.get(&directory).into_iter().flatten().for_each(|item| visit(frame, *item));
        });
    }
}
