//! Which Terraform a module is written for, and whether it is run by itself.

use tfeach_eval::paths::relative;
use tfeach_eval::providers::LOCK_FILE;
use tfeach_eval::version;

use crate::prelude::*;

/// The first release whose additions tfeach does not know.
const NEXT_RELEASE: (u64, u64) = (1, 16);

/// For a name that no release known to tfeach has. A later one may, unless the name is a slip for another.
pub(crate) fn unless_newer(finding: Finding, module: &Module) -> Finding {
    if matches!(finding.cause, Cause::Misspelt(_)) || module.is_for_before(NEXT_RELEASE) {
        return finding;
    }
    let may_run_on_known = version::allows_below(&module.version_constraints(), NEXT_RELEASE);
    finding.into_warning().hint_unless(may_run_on_known)
}

/// For what OpenTofu accepts and Terraform does not.
pub(crate) fn unless_opentofu(finding: Finding, workspace: &Workspace, module: &Module) -> Option<Finding> {
    let lock = workspace.source(workspace.resolve(&module.path.join(LOCK_FILE))).ok();
    let is_locked_by = |registry: &str| lock.as_ref().is_some_and(|it| it.text.contains(registry));
    let finding = finding.help("Only OpenTofu accepts this.");
    match module.dialect {
        Some(Dialect::Terraform) => Some(finding),
        Some(Dialect::OpenTofu) => None,
        None if is_locked_by("registry.opentofu.org") => None,
        None => Some(finding.into_warning().hint_unless(is_locked_by("registry.terraform.io"))),
    }
}

/// Whether the module has what only a root has. One that nothing in sight calls may yet be called from elsewhere.
pub(crate) fn is_known_to_run(workspace: &Workspace, module: &Module) -> bool {
    let is_of_root = |name: &str| name == LOCK_FILE || FileKind::of_name(name) == Some(FileKind::Values);
    let configures_provider =
        module.others_of("provider").any(|block| block.body.attributes.iter().any(|it| it.name.name != "alias"));
    module.has_backend
        || module.unit.is_some()
        // Modules in the older style, and the components of some tools, bring their own providers.
        || configures_provider && !is_among_modules(workspace, module)
        || workspace.list(module.directory).is_ok_and(|entries| entries.iter().any(|it| is_of_root(&it.name)))
}

fn is_among_modules(workspace: &Workspace, module: &Module) -> bool {
    relative(&module.path, workspace.root()).split('/').any(|folder| folder == "modules")
}

/// Whether a root with no values file is likely to be given other values than its empty defaults.
///
/// That it lacks the value of one variable does not show this, since it may well run with the defaults of the others.
pub(crate) fn are_defaults_replaced(workspace: &Workspace, scenario: &Scenario) -> bool {
    let module = workspace.module(scenario.root);
    looks_like_library(workspace, &module) && scenario.is_supplied_elsewhere(workspace)
        || has_form_for_values(workspace, &module)
}

/// Whether a validation fails for a variable that nothing sets. Then the root is never run with only these inputs.
pub(crate) fn rejects_own_default(workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> bool {
    let is_unset_and_checked = |module: &Module, item: Item| {
        let Item::Variable(position) = item else { return false };
        let Variable { name, block } = &module.variables[position];
        module.directory == scenario.root
            && block.body.blocks_of("validation").next().is_some()
            && !scenario.is_set(workspace, name)
    };
    let is_rejected = Cell::new(false);
    let observe = |event: &Event, _: &Frame| {
        if let Event::Fault(Fault::Unmet { .. }) = event {
            is_rejected.set(true);
        }
    };
    Run::new(workspace, Pass::Scenario(scenario.clone()), &observe, cancel)
        .evaluate_some(&|_| false, &is_unset_and_checked);
    is_rejected.get()
}

/// Whether a module that nothing in sight calls is likely to be called from elsewhere.
pub(crate) fn looks_like_library(workspace: &Workspace, module: &Module) -> bool {
    let needs_provider = module.resources.values().any(|it| !module.provider(it).is_utility());
    (is_among_modules(workspace, module) || needs_provider) && !is_known_to_run(workspace, module)
}

/// Whether a file beside the module, or a values file below it, has an entry for one of its variables, as a sample or a
/// deployment tool's form does.
fn has_form_for_values(workspace: &Workspace, module: &Module) -> bool {
    let is_entry =
        |line: &str| line.split_once(['=', ':']).is_some_and(|it| module.variables.contains_key(it.0.trim()));
    let has_entry =
        |path: &Path| workspace.source(workspace.resolve(path)).is_ok_and(|it| it.text.lines().any(is_entry));
    let entries = workspace.list(module.directory).unwrap_or_default();
    let beside = entries.iter().filter(|it| FileKind::of_name(&it.name) != Some(FileKind::Config));
    if beside.filter(|it| !it.is_directory && !it.name.ends_with(".md")).any(|it| has_entry(&it.path)) {
        return true;
    }
    let below = workspace.discover(&module.path);
    below.iter().filter(|it| FileKind::of(it) == Some(FileKind::Values)).any(|it| has_entry(it))
}

pub(crate) const PROVIDER_NAMES: &str = "a provider's name has only small letters, digits and `-`";

pub(crate) fn is_provider_name(name: &str) -> bool {
    !name.contains(|it: char| it == '_' || it.is_uppercase())
}
