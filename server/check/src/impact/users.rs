//! The roots outside some directories that an edit inside them reaches, as a module's callers are.

use std::path::PathBuf;

use super::Base;
use crate::prelude::*;

impl Base {
    /// `current` with those roots among its directories. Nothing if there are none.
    pub fn widened(&self, current: &Analysis) -> Option<Analysis> {
        let is_inside = |path: &Path| current.directories().iter().any(|it| path.starts_with(it));
        let (root, edited) = (current.workspace().root(), Vec::from_iter(self.paths.iter().filter(|it| is_inside(it))));
        if is_inside(root) || edited.is_empty() {
            return None;
        }
        let whole = current.with_directories(vec![root.into()]);
        let (layout, files): (_, FxHashSet<FileId>) = (whole.layout(), edited.iter().map(|it| id_of(it)).collect());
        // A template or a data file counts as part of each module that it lies in.
        let folders: FxHashSet<&Path> =
            edited.iter().flat_map(|it| it.ancestors()).filter(|it| is_inside(it)).collect();
        let is_edited = |it: &&Arc<Module>| folders.contains(&*it.path) || it.files().any(|file| files.contains(&file));
        let above = layout.with_callers(layout.modules.iter().filter(is_edited).map(|it| it.directory));
        let is_reached =
            |it: &&Arc<Scenario>| above.contains(&it.root) || it.sources().iter().any(|file| files.contains(file));
        // A stack's unit need not be generated, and is found from the folder of its stack.
        let on_disk = |scenario: &Arc<Scenario>| {
            path_of(scenario.root).ancestors().find(|it| whole.workspace().list(id_of(it)).is_ok()).map(PathBuf::from)
        };
        let roots = layout.scenarios.iter().filter(is_reached).filter_map(on_disk);
        let mut outside: Vec<PathBuf> = roots.filter(|it| !is_inside(it)).collect();
        outside.sort();
        outside.dedup();
        (!outside.is_empty()).then(|| whole.with_directories([current.directories(), &outside].concat()))
    }
}
