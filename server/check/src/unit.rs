//! The pieces that a check is made of. Each is run, cached and invalidated as a whole.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tfeach_eval::{Dependencies, side_by_side};

use crate::findings::collector::{Collector, Sighting};
use crate::findings::finding::{Origin, Severity};
use crate::gaps::Coverage;
use crate::prelude::*;
use crate::rules::{self, Part};
use crate::secrets::given;

#[derive(Clone)]
pub enum Unit {
    Open(Arc<Module>),
    Scenario(Arc<Scenario>),
    /// A `.tftpl` file by itself.
    Template(FileId),
    /// The `tfeach.toml` in this directory.
    Settings(FileId),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnitKey(u8, FileId, Str);

pub struct Outcome {
    pub unit: Unit,
    pub findings: Vec<Sighting>,
    pub dependencies: Dependencies,
    pub template_calls: Vec<TemplateCall>,
    /// Where secret values were written.
    pub secrets: Vec<Span>,
    /// The conditions of `validation` and `precondition` blocks that are false, even where that is only a hint.
    pub unmet: Vec<Span>,
    pub coverage: Coverage,
    pub steps: u64,
}

impl Outcome {
    pub(crate) fn reads_any(&self, files: &[FileId]) -> bool {
        files.iter().any(|file| self.dependencies.contains(&Dependency::File(*file)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TemplateCall {
    pub template: FileId,
    /// The outermost call, which is in a configuration file.
    pub call: Span,
}

impl Unit {
    /// Scenarios come first, since their findings quote real values.
    pub fn key(&self) -> UnitKey {
        match self {
            Unit::Scenario(scenario) => UnitKey(0, scenario.root, scenario.name.clone()),
            Unit::Open(module) => UnitKey(1, module.directory, Str::new()),
            Unit::Template(file) => UnitKey(2, *file, Str::new()),
            Unit::Settings(directory) => UnitKey(3, *directory, Str::new()),
        }
    }

    /// The same in every process, which keys are not.
    pub fn order(&self) -> (u8, Arc<Path>, Str) {
        let UnitKey(rank, file, name) = self.key();
        (rank, path_of(file), name)
    }

    pub fn scenario(&self) -> Option<&Arc<Scenario>> {
        match self {
            Unit::Scenario(scenario) => Some(scenario),
            _ => None,
        }
    }

    /// That of the module or root that it evaluates.
    pub fn directory(&self) -> Option<FileId> {
        match self {
            Unit::Open(module) => Some(module.directory),
            Unit::Scenario(scenario) => Some(scenario.root),
            Unit::Template(_) | Unit::Settings(_) => None,
        }
    }

    /// Whether two units with one key are given the same from outside.
    pub fn has_inputs_of(&self, other: &Unit) -> bool {
        match (self, other) {
            (Unit::Open(own), Unit::Open(other)) => own.inherited == other.inherited,
            _ => self.scenario() == other.scenario(),
        }
    }

    /// The same unit in a later snapshot.
    pub fn renewed(&self, workspace: &Workspace) -> Unit {
        match self {
            Unit::Open(module) => Unit::Open(module.renewed(workspace)),
            other => other.clone(),
        }
    }

    /// Returns nothing if cancelled.
    pub fn run(&self, workspace: &Workspace, cancel: &Cancel) -> Option<Outcome> {
        self.run_guarded(workspace, cancel, &|run| run.evaluate_all(), None)
    }

    /// A panic costs the findings of this unit alone, and leaves one that says so.
    pub(crate) fn run_guarded(
        &self,
        workspace: &Workspace,
        cancel: &Cancel,
        walk: &dyn Fn(&Run),
        part: Option<&Part>,
    ) -> Option<Outcome> {
        catch_unwind(AssertUnwindSafe(|| self.run_part(workspace, cancel, walk, None, part))).unwrap_or_else(|_| {
            let files: Vec<FileId> = match self {
                Unit::Open(module) => module.files().collect(),
                Unit::Scenario(scenario) => workspace.module(scenario.root).files().chain(scenario.files()).collect(),
                Unit::Template(file) => vec![*file],
                Unit::Settings(directory) => workspace.settings(*directory).files.to_vec(),
            };
            let findings =
                files.iter().take(1).map(|it| Sighting::in_text(rules::limit::internal_error(*it))).collect();
            // There is no telling what in these files is secret.
            let secrets = files.iter().filter_map(|file| Some(workspace.source(*file).ok()?.span())).collect();
            Some(Outcome { findings, secrets, ..self.empty_outcome([Dependency::Anything].into_iter().collect()) })
        })
    }

    /// The same, with the findings of only what `walk` evaluates, and the rules that need no evaluation kept to `part`.
    /// The onlooker is told of the events too.
    pub fn run_part(
        &self,
        workspace: &Workspace,
        cancel: &Cancel,
        walk: &dyn Fn(&Run),
        onlooker: Option<&dyn Observer>,
        part: Option<&Part>,
    ) -> Option<Outcome> {
        if cancel.is_cancelled() {
            return None;
        }
        let evaluate = || match self {
            Unit::Open(module) => self.evaluate(workspace, Pass::Open(module.clone()), cancel, walk, onlooker),
            Unit::Scenario(scenario) => {
                self.evaluate(workspace, Pass::Scenario(scenario.clone()), cancel, walk, onlooker)
            }
            Unit::Template(file) => self.empty_outcome([Dependency::File(*file)].into_iter().collect()),
            Unit::Settings(directory) => {
                self.empty_outcome(workspace.settings(*directory).files.iter().copied().map(Dependency::File).collect())
            }
        };
        let read = || self.read(workspace, part);
        // Which part is wanted may follow from what is evaluated.
        let (mut outcome, in_text) = if part.is_some() { (evaluate(), read()) } else { side_by_side(evaluate, read) };
        if let (Unit::Open(module), None) = (self, part) {
            // The rules about cycles, providers and imports read called modules at any depth.
            let below = workspace.modules_from([module.directory]);
            outcome.dependencies.extend(below.iter().map(|it| Dependency::Module(it.directory)));
        }
        outcome.findings.extend(in_text.into_iter().map(Sighting::in_text));
        outcome.findings.iter_mut().for_each(|it| it.finding.leave_generated_text(workspace));
        (!cancel.is_cancelled()).then_some(outcome)
    }

    fn empty_outcome(&self, dependencies: Dependencies) -> Outcome {
        let (findings, template_calls, secrets, unmet, coverage) = Default::default();
        Outcome { unit: self.clone(), findings, dependencies, template_calls, secrets, unmet, coverage, steps: 0 }
    }

    fn evaluate(
        &self,
        workspace: &Workspace,
        pass: Pass,
        cancel: &Cancel,
        walk: &dyn Fn(&Run),
        onlooker: Option<&dyn Observer>,
    ) -> Outcome {
        let mut outcome = self.collect(workspace, pass, cancel, walk, onlooker);
        if self.scenario().and_then(|it| it.test()).is_some_and(|test| test.expects_failure(workspace)) {
            outcome.findings.clear();
        }
        let scenario = self.scenario().filter(|_| !outcome.findings.is_empty());
        if let Some(blind) = scenario.and_then(|it| given::without_given(workspace, it)) {
            let blind = self.collect(workspace, Pass::Scenario(Arc::new(blind)), cancel, walk, None);
            given::hide_given(workspace, &mut outcome.findings, &blind.findings);
        }
        outcome
    }

    fn collect(
        &self,
        workspace: &Workspace,
        pass: Pass,
        cancel: &Cancel,
        walk: &dyn Fn(&Run),
        onlooker: Option<&dyn Observer>,
    ) -> Outcome {
        let collector = Collector::new(pass.clone(), onlooker);
        let run = Run::new(workspace, pass, &collector, cancel);
        if self.scenario().is_some_and(|it| it.is_unit()) {
            run.evaluate_unit();
        }
        walk(&run);
        let mut outcome = Outcome { steps: run.steps(), ..self.empty_outcome(run.finish()) };
        outcome.dependencies.extend(self.scenario().into_iter().flat_map(|it| it.files()).map(Dependency::File));
        collector.finish(workspace, cancel, &mut outcome);
        self.scenario().inspect(|scenario| outcome.coverage.note_unit(workspace, scenario));
        outcome
    }

    /// Runs the rules that need no evaluation.
    fn read(&self, workspace: &Workspace, part: Option<&Part>) -> Vec<crate::Finding> {
        let mut findings = Vec::new();
        let mut read_file = |file: FileId, role: Role, is_certain: bool| {
            if part.is_some_and(|part| !(part.reads)(file)) {
                return;
            }
            let start = findings.len();
            workspace.source(file).iter().for_each(|source| rules::check_file(source, role, &mut findings));
            for finding in findings[start..].iter_mut().filter(|_| !is_certain) {
                // No root could load a file that does not parse.
                if finding.rule != &rules::syntax_error::RULE || matches!(role, Role::Template) {
                    finding.severity = finding.severity.min(Severity::Warning);
                }
            }
        };
        match self {
            Unit::Template(file) => read_file(*file, Role::Template, false),
            Unit::Settings(directory) => rules::check_settings(&workspace.settings(*directory), &mut findings),
            Unit::Scenario(scenario) => {
                let root = workspace.module(scenario.root);
                scenario
                    .files()
                    .for_each(|file| read_file(file, Role::Values(&root), scenario.picked().all(|it| it != file)));
                findings.extend(scenario.files().filter_map(|file| rules::limit::of_values_file(workspace, file)));
                rules::check_unit(workspace, scenario, &mut findings);
            }
            Unit::Open(module) => {
                module.sources.iter().for_each(|source| read_file(source.id, Role::Config, true));
                rules::check_module(workspace, module, part, &mut findings);
                for finding in &mut findings {
                    let origin = |item| Origin::new(Pass::Open(module.clone()), module, item);
                    finding.origin = module.item_at(finding.site.at_start()).map(origin);
                }
            }
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use tfeach_eval::paths::id_of;
    use tfeach_eval::{Change, EmptyHost};

    use super::*;

    #[test]
    fn a_panic_becomes_a_finding_that_the_next_change_clears() {
        let root = std::path::absolute("/project").unwrap();
        let file = |name: &str| [Change::Text(root.join(name), "locals {}\n".into())];
        let (workspace, _) = Workspace::new(Arc::new(EmptyHost), &root).changed(&file("main.tf"));
        let unit = Unit::Open(workspace.module(id_of(&root)));
        let outcome = unit.run_guarded(&workspace, &Cancel::default(), &|_| panic!("a fault in a rule"), None).unwrap();
        let [only] = &outcome.findings[..] else { panic!("there is not one finding") };
        assert!(
            only.finding.title().contains("internal error") && only.finding.span.file == id_of(&root.join("main.tf"))
        );
        assert!(workspace.changed(&file("data.yaml")).1.affects(&outcome.dependencies));
    }
}
