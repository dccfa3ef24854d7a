//! The `run` blocks of `.tftest.hcl` files, each of which is an environment of the module that it tests.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_syntax::{Block, Body, Expr, FileId, Str};
use tfeach_values::{Cause, Fields, Reason, Record, Shape, Type, Unknown, Value};

use crate::facts::Facts;
use crate::paths::{id_of, name_of, path_of};
use crate::scenario::auto_loaded;
use crate::{
    Address, Dependency, Event, Frame, Input, InstanceKey, Outside, Purpose, Run, Scenario, Source, Trust, Workspace,
};

/// Each run looks through those before it.
const MOST_RUNS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestRun {
    pub file: FileId,
    /// Where `terraform test` is run.
    pub(crate) home: FileId,
    /// Among the file's `run` blocks.
    position: usize,
}

/// The runs of a test file that lies in a module's folder, or in a folder just below it.
pub(crate) fn scenarios(workspace: &Workspace, file: &Path) -> Vec<Scenario> {
    let mut folders = file.ancestors().skip(1).take(2).filter(|it| it.starts_with(workspace.root())).map(id_of);
    let is_tests = |folder: FileId| name_of(&path_of(folder)) == "tests";
    let home = folders.clone().find(|it| !is_tests(*it) && workspace.module(*it).exists()).or(folders.next());
    let (Some(home), Ok(source)) = (home, workspace.source(workspace.resolve(file))) else { return Vec::new() };
    let runs = (0..runs_in(&source).count()).map(|position| TestRun { file: source.id, home, position });
    runs.filter_map(|run| run.scenario(workspace, &source)).collect()
}

fn runs_in(source: &Source) -> impl Iterator<Item = &Block> {
    source.body().tree.blocks_of("run").take(MOST_RUNS)
}

impl TestRun {
    /// Nothing if the module that it runs is not at hand.
    fn scenario(self, workspace: &Workspace, source: &Source) -> Option<Scenario> {
        let block = runs_in(source).nth(self.position)?;
        let root = Some(self.root(workspace, block)?).filter(|root| workspace.module(*root).exists())?;
        let mut files = auto_loaded(workspace, self.home);
        files.extend(
            source
                .path
                .parent()
                .map(id_of)
                .filter(|it| *it != self.home)
                .into_iter()
                .flat_map(|it| auto_loaded(workspace, it)),
        );
        let inputs = files.into_iter().map(Input::File).chain([Input::Test(self)]);
        Some(Scenario {
            name: block.label(0)?.into(),
            kind: Purpose::Test,
            inputs: inputs.map(|input| (input, Trust::Given)).collect(),
            workspace: Some("default".into()),
            ..Scenario::bare(root)
        })
    }

    fn root(self, workspace: &Workspace, block: &Block) -> Option<FileId> {
        let Some(module) = block.body.blocks_of("module").next() else { return Some(self.home) };
        let source = module.body.value("source")?.as_string().filter(|it| it.starts_with('.'))?;
        Some(workspace.resolve(&path_of(self.home).join(source.as_str())))
    }

    /// Its values are wrong on purpose, and Terraform stops where they are turned away.
    pub fn expects_failure(self, workspace: &Workspace) -> bool {
        let expects = |block: &Block| block.body.value("expect_failures").is_some_and(|it| !it.is_empty_literal());
        workspace.source(self.file).is_ok_and(|source| runs_in(&source).nth(self.position).is_some_and(expects))
    }

    pub(crate) fn sets(self, workspace: &Workspace, variable: &str) -> bool {
        let Ok(source) = workspace.source(self.file) else { return false };
        let mut blocks = self.bodies(&source).flat_map(|body| body.blocks_of("variables"));
        blocks.any(|block| block.body.attribute(variable).is_some())
    }

    /// The file's own body, then the run's, which wins.
    fn bodies(self, source: &Source) -> impl Iterator<Item = &Body> {
        [&source.body().tree].into_iter().chain(runs_in(source).nth(self.position).map(|block| &block.body))
    }

    pub(crate) fn add_facts(self, facts: &mut Facts, run: &Run) {
        run.depend_on(Dependency::File(self.file));
        let workspace = run.workspace();
        let Some(source) = workspace.source(self.file).ok().filter(|it| it.body().errors.is_empty()) else {
            facts.may_exist = true;
            return facts.lose_sight();
        };
        for body in self.bodies(&source) {
            let names = Names { test: self, source: &source, variables: facts.as_fields(), run };
            let observer = |_: &Event, _: &Frame| {};
            let outside = Run::outside(workspace, self.home, &names, &observer, run.cancel());
            for variable in body.blocks_of("variables").flat_map(|it| &it.body.attributes) {
                facts.set(&variable.name.name, Some(outside.evaluate(&variable.value)), variable.span(), Trust::Given);
            }
            add_overrides(body, &outside, &mut facts.overrides);
            // A mock provider may make up values while planning.
            facts.may_exist |=
                body.blocks.iter().any(|it| matches!(it.kind.name.as_str(), "mock_provider" | "override_resource"));
            run.depend_on_all(&outside.finish());
        }
        let applies =
            |block: &&Block| block.body.value("command").and_then(Expr::as_name).is_none_or(|it| it != "plan");
        facts.may_exist |= runs_in(&source)
            .take(self.position)
            .filter(applies)
            .any(|it| self.root(workspace, it) == run.root_directory());
    }
}

fn add_overrides(body: &Body, outside: &Run, overrides: &mut FxHashMap<Str, Value>) {
    for block in &body.blocks {
        let target =
            || Some(Address::default().resolve(block.body.value("target")?, InstanceKey::written)?.to_string());
        let (address, values) = match block.kind.name.as_str() {
            "mock_provider" => {
                add_overrides(&block.body, outside, overrides);
                continue;
            }
            "mock_data" => (block.label(0).map(|kind| format!("data.{kind}.*")), "defaults"),
            "override_data" | "override_resource" => (target(), "values"),
            "override_module" => (target(), "outputs"),
            _ => continue,
        };
        let values = block.body.value(values).map_or(Value::object(Vec::new()), |it| outside.evaluate(it));
        // Terraform converts them to types that are not known here.
        let values = values.map_parts(|part| {
            if part.depth() > 0 { part.clone().marked(tfeach_values::Marks::LOOSE) } else { part.clone() }
        });
        overrides.extend(address.map(|address| (address.into(), values)));
    }
}

struct Names<'a> {
    test: TestRun,
    source: &'a Source,
    /// Those that are set so far.
    variables: Arc<Fields>,
    run: &'a Run<'a>,
}

impl Outside for Names<'_> {
    fn name(&self, name: &str) -> Option<Value> {
        let unknown = Unknown::new(Type::Dynamic, Cause::new(Reason::Variable, "var", tfeach_syntax::Span::NONE));
        (name == "var")
            .then(|| unknown.never_null().shaped(Shape::Record(Record::partial(self.variables.clone()))).into())
    }

    fn attribute(&self, name: &str, attribute: &str) -> Option<Value> {
        let mut earlier = runs_in(self.source).take(self.test.position);
        let position = earlier.position(|block| name == "run" && block.label(0) == Some(attribute))?;
        let scenario = TestRun { position, ..self.test }.scenario(self.run.workspace(), self.source)?;
        self.run.outputs_of(&Arc::new(scenario))
    }
}
