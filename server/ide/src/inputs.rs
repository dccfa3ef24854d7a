//! The module whose variables a values file or a `module` block sets.

use crate::prelude::*;

/// The root that a values file is for, or is most likely to be for once it is written.
pub(crate) fn root_of_values(analysis: &Analysis, values: &Source) -> Option<Arc<Module>> {
    let (layout, workspace) = (analysis.layout(), analysis.workspace());
    if let Some(scenario) = layout.scenarios.iter().find(|it| it.files().any(|file| file == values.id)) {
        return Some(workspace.module(scenario.root));
    }
    let likeness = |module: &Module| {
        let entries = values.body().tree.attributes.iter();
        (
            values.path.starts_with(&module.path),
            module.path.iter().zip(values.path.iter()).take_while(|(a, b)| a == b).count(),
            entries.filter(|entry| module.variables.contains_key(&entry.name.name)).count(),
            layout.callers(module.directory).is_empty(),
            values.path.with_extension("").iter().rev().take(3).any(|it| Some(it) == module.path.file_name()),
        )
    };
    let mut ranked: Vec<_> = layout
        .modules
        .iter()
        .filter(|module| !module.variables.is_empty())
        .map(|module| (likeness(module), module))
        .collect();
    ranked.sort_by_key(|(likeness, _)| *likeness);
    let (best, module) = ranked.pop()?;
    ranked.last().is_none_or(|(second, _)| *second < best).then(|| module.clone())
}

/// The module that a `module` block calls, whether it is local or installed.
pub(crate) fn callee(analysis: &Analysis, block: &Block, cancel: &Cancel) -> Option<Arc<Module>> {
    let home = analysis.home(block.span().file).filter(|_| block.kind.name == "module")?;
    let call = home.calls.get(block.label(0)?)?;
    let callee = OnceCell::new();
    let visit = |frame: &Frame| _ = callee.set(frame.callee(call));
    analysis.probe_module(&home, Span::NONE, cancel).run(Pass::Open(home.clone()), &|_, _| {}, &visit);
    callee.into_inner()?
}
