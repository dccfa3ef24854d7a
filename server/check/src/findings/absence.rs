//! Whether something that tfeach does not find is absent for Terraform too.

use tfeach_eval::Scope;

use crate::prelude::*;
use crate::rules::misspelt_reference;
use crate::rules::support::language::is_known_to_run;
use crate::rules::undeclared_reference::name_of_target;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Absence {
    /// Of a declaration, from the module in this folder.
    Declaration(FileId),
    /// Of a file or folder, which the module in `reader` names.
    Path { path: FileId, reader: FileId },
    /// Of an instance, from each environment of this root.
    Instance { root: FileId },
    /// Of a value, from an environment with this many files, of which this is the last.
    Value { root: FileId, files: usize, last: FileId },
}

/// A folder that nothing shows to be a module, and that lacks this many names, may hold fragments of another.
const FRAGMENTS_FROM: usize = 3;

pub(crate) struct Absences<'a> {
    analysis: &'a Analysis,
    outcomes: &'a [Arc<Outcome>],
    doubts: FxHashMap<Absence, bool>,
}

impl<'a> Absences<'a> {
    pub fn among(analysis: &'a Analysis, outcomes: &'a [Arc<Outcome>]) -> Absences<'a> {
        Absences { analysis, outcomes, doubts: FxHashMap::default() }
    }

    /// The finding as it is to be shown, if at all.
    pub fn judged(&mut self, finding: &Finding) -> Option<Finding> {
        let Some(absence) = finding.absence else { return Some(finding.clone()) };
        if !self.doubts.contains_key(&absence) {
            self.doubts.insert(absence, self.is_in_doubt(absence));
        }
        if !self.doubts[&absence] {
            return Some(finding.clone());
        }
        // A declaration with almost the name speaks against one that is out of sight.
        let is_slip = finding.rule == &misspelt_reference::RULE && !self.may_be_generated(finding);
        is_slip.then(|| finding.clone().into_warning())
    }

    fn is_in_doubt(&self, absence: Absence) -> bool {
        let workspace = self.analysis.workspace();
        match absence {
            Absence::Declaration(folder) => {
                let module = workspace.module(folder);
                self.is_part_of_another(&module)
                    || workspace.may_gain_configuration(folder)
                    || self.is_fragment(&module)
            }
            Absence::Path { path, reader } => {
                let module = workspace.module(reader);
                self.is_part_of_another(&module) || workspace.may_be_made(&path_of(path), &module.path)
            }
            // Where it has only shared files and its siblings have more, the root is not deployed.
            Absence::Value { root, files, last } => {
                let all = &self.analysis.whole_layout().scenarios;
                all.iter().any(|it| it.root == root && it.files().count() > files)
                    && all.iter().any(|it| it.root != root && it.files().any(|file| file == last))
            }
            Absence::Instance { root } => {
                let inputs = self.analysis.inputs();
                let checked = self.outcomes.iter().filter(|it| it.unit.scenario().is_some_and(|it| it.root == root));
                let all = self.analysis.layout().scenarios.iter().filter(|it| it.root == root);
                // An edit is judged one environment at a time, and the guard sees to its moves.
                inputs.scope == Scope::Everything || inputs.environment.is_some() || checked.count() < all.count()
            }
        }
    }

    /// Whether its files are linked or copied to where there is more.
    fn is_part_of_another(&self, module: &Module) -> bool {
        let layout = self.analysis.whole_layout();
        if module.files().any(|file| layout.copied_by_units.contains(&file)) {
            return true;
        }
        if let Some(unit) = &module.unit {
            return !unit.is_whole || !unit.has_module();
        }
        let size = |it: &Module| it.variables.len() + it.locals.len() + it.resources.len() + it.calls.len();
        let own = module.sources.iter().filter(|source| source.path.parent() == Some(&module.path));
        let others: Vec<_> = own
            .flat_map(|source| layout.modules_with(source.id))
            .filter(|it| it.directory != module.directory)
            .collect();
        if !others.is_empty() {
            return others
                .iter()
                .any(|it| size(it) > size(module) || it.unit.as_ref().is_some_and(|unit| !unit.is_whole));
        }
        if !layout.callers(module.directory).is_empty() || !layout.has_terragrunt {
            return false;
        }
        // A unit that is excluded, or that names this repository by its address, may run it.
        let everything = self.analysis.protected().layout();
        let mut sharers = module.files().flat_map(|file| everything.modules_with(file));
        everything.may_be_run_by_unit(module.directory) || sharers.any(|it| it.directory != module.directory)
    }

    /// Whether what it lacks is in another folder, and one of the two is of use only if it is copied.
    fn is_fragment<'m>(&self, module: &'m Module) -> bool {
        let layout = self.analysis.whole_layout();
        let named = |used: Use<'m>| Some((name_of_target(&used.target)?, used.target));
        let lacking: FxHashMap<String, Target> = module.undeclared().into_iter().filter_map(named).collect();
        let is_called = |module: &Module| !layout.callers(module.directory).is_empty();
        let can_plan = !module.resources.is_empty() || !module.calls.is_empty() || !module.outputs.is_empty();
        let is_used = is_called(module) || can_plan && is_known_to_run(self.analysis.workspace(), module);
        let lacks_much = !is_used && lacking.len() >= FRAGMENTS_FROM;
        let mut others = layout.modules.iter().filter(|it| lacks_much || it.only_declares() && !is_called(it));
        others.any(|other| lacking.values().any(|target| other.resolve(target).is_some()))
    }

    /// Whether a Terragrunt unit may add the name that the finding is about.
    fn may_be_generated(&self, finding: &Finding) -> bool {
        let Ok(source) = self.analysis.workspace().source(finding.span.file) else { return false };
        let Some(target) = source.expression_at(finding.span).and_then(Target::of) else { return false };
        let mut modules = self.analysis.whole_layout().modules_with(source.id);
        modules.any(|it| it.unit.as_ref().is_some_and(|unit| !unit.is_whole || it.resolve(&target).is_some()))
    }
}
