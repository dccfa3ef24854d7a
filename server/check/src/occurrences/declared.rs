//! Variables, locals, resources, module calls and outputs: in their module, its callers, and all that gives it values.

use tfeach_eval::{Input, WrittenStep};

use super::flow::{Reader, output_of};
use super::{Declaration, Named, Search, Symbol, is_in_name, keys_in, occurrences, without_quotes};
use crate::prelude::*;
use crate::probe::Gain;

/// Where a variable is given a value: its name, and the expression.
pub(super) type Setting = (Span, Span);

impl Search<'_> {
    /// Asks each declaration of this name that the place could mean whether the place is among its occurrences.
    pub(super) fn declared_at(&self, source: &Source, span: Span) -> Option<Symbol> {
        let homes = self.modules_served_by(source.id);
        let mut candidates: Vec<Declaration> = homes.iter().flat_map(|it| self.named_in(it)).collect();
        // The readers of an output take the most work to find, and none is in its own module.
        if source.kind() == Some(FileKind::Config) && source.around(span).attribute.is_some() {
            candidates.retain(|(_, item)| !matches!(item, Item::Output(_)));
        }
        candidates.sort_by_key(|(_, item)| matches!(item, Item::Output(_)));
        candidates.extend(self.modules_named_at(source, span, &homes).iter().flat_map(|it| self.named_in(it)));
        let mut found = candidates.iter().map(|it| self.declared(it));
        let mut symbol = found.find(|symbol| symbol.spans().any(|it| it == span))?;
        self.add_namesakes(&mut symbol);
        Some(symbol)
    }

    /// A linked file, a values file or an include may serve several modules, and a name in it is then one in all.
    fn add_namesakes(&self, symbol: &mut Symbol) {
        let (first, item) = symbol.items[0].clone();
        let (mut files, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([first.directory]));
        let mut others = Vec::new();
        loop {
            let new: Vec<FileId> = symbol.spans().map(|it| it.file).filter(|file| files.insert(*file)).collect();
            let modules = new.into_iter().flat_map(|file| self.modules_served_by(file));
            let alike = modules.filter(|it| seen.insert(it.directory)).flat_map(|it| self.named_in(&it));
            let alike = alike.filter(|(module, other)| module.address(*other) == first.address(item));
            others.extend(alike.map(|it| self.declared(&it)));
            if !symbol.absorb_overlapping(&mut others) {
                return;
            }
        }
    }

    /// The modules that hold a file, or that it gives values.
    pub(super) fn modules_served_by(&self, file: FileId) -> Vec<Arc<Module>> {
        let (layout, workspace) = (self.analysis.layout(), self.analysis.workspace());
        let mut modules: Vec<Arc<Module>> = layout.modules_with(file).cloned().collect();
        if modules.is_empty() {
            let roots = layout.scenarios.iter().filter(|it| it.sources().contains(&file)).map(|it| it.root);
            modules.extend(roots.map(|root| workspace.module(root)));
            modules.dedup_by_key(|module| module.directory);
        }
        modules
    }

    /// The other modules whose names can stand at a place: in a call's argument, in an address, or as an output.
    fn modules_named_at(&self, source: &Source, span: Span, homes: &[Arc<Module>]) -> Vec<Arc<Module>> {
        let (workspace, around) = (self.analysis.workspace(), source.around(span));
        let top = around.blocks.first();
        if top.is_some_and(|it| matches!(it.kind.name.as_str(), "moved" | "removed" | "import"))
            || around.is_in_argument("target") && source.kind() == Some(FileKind::Test)
        {
            return workspace.modules_from(homes.iter().map(|it| it.directory));
        }
        let Some(step) = around.expression().and_then(Expr::as_attr).filter(|it| it.name.span == span) else {
            let calls = homes.iter().filter_map(|home| home.calls.get(top?.label(0)?)?.directory);
            return calls.filter(|_| around.expressions.is_empty()).map(|it| workspace.module(it)).collect();
        };
        let all = &self.analysis.layout().modules;
        let mut with_output: Vec<_> = all.iter().filter(|it| it.outputs.contains_key(&self.name)).cloned().collect();
        if with_output.is_empty() || is_outputs_of_root(&step.base) {
            return with_output;
        }
        let mut origins = Vec::new();
        for home in homes {
            let call = around.expressions.iter().rev().find_map(|it| output_of(home, it, &self.name));
            origins.extend(call.map(|(call, _)| home.header(call)));
        }
        if origins.is_empty()
            && homes.iter().all(|home| around.expression().and_then(|it| home.item_named(it)).is_none())
        {
            self.analysis.sample(step.base.span, self.effort, self.cancel, &mut |reached| {
                origins.push(reached.value.origin());
                Gain::Settled
            });
        }
        let is_called = |callee: &Arc<Module>| {
            let calls = self.analysis.layout().calls_of(workspace, callee.directory);
            calls.iter().any(|(caller, call)| origins.contains(&caller.header(*call)))
        };
        with_output.retain(is_called);
        with_output
    }

    fn named_in(&self, module: &Arc<Module>) -> Vec<Declaration> {
        let is_named = |item: &Item| match item {
            Item::Local(position) => module.locals[*position].attribute().name.name == self.name,
            Item::Other(_) => false,
            _ => module.block(*item).labels.last().is_some_and(|label| label.name == self.name),
        };
        module.items().filter(is_named).map(|item| (module.clone(), item)).collect()
    }

    fn declared(&self, (module, item): &Declaration) -> Symbol {
        let mut symbol = Symbol::new(Named::Declared, &self.name, Span::NONE);
        symbol.items.push((module.clone(), *item));
        self.add_declarations(&mut symbol, module, *item);
        self.add_references(&mut symbol, module, &module.address(*item));
        match item {
            Item::Variable(position) => {
                symbol.uses.extend(self.settings_of(module, &module.variables[*position].name).iter().map(|it| it.0));
                symbol.uses.extend(self.in_samples(module));
            }
            Item::Output(_) => self.add_output_readers(&mut symbol, module, *item),
            Item::Resource(_) | Item::Call(_) => {
                self.add_addresses(&mut symbol, module, *item);
                symbol.uses.extend(self.in_stubs(module, &module.address(*item)));
            }
            _ => {}
        }
        // What Terragrunt generates is written in its configuration.
        for span in symbol.declarations.iter_mut().chain(&mut symbol.uses) {
            *span = self.analysis.workspace().as_written(*span);
        }
        symbol
    }

    /// An override file and a `.tofu` twin declare it again.
    fn add_declarations(&self, symbol: &mut Symbol, module: &Module, item: Item) {
        let own = module.block(item);
        for source in self.sources_of(module) {
            let top = &source.body().tree.blocks;
            let in_checks = top.iter().filter(|it| it.kind.name == "check").flat_map(|it| &it.body.blocks);
            let is_same =
                |it: &&Block| it.kind.name == own.kind.name && [0, 1].map(|n| it.label(n) == own.label(n)) == [true; 2];
            for block in top.iter().chain(in_checks).filter(is_same) {
                let name = block.labels.last().or(block.body.attribute(&self.name).map(|it| &it.name));
                symbol.declarations.extend(name.map(|it| without_quotes(&source, it.span)));
            }
        }
    }

    fn add_references(&self, symbol: &mut Symbol, module: &Module, address: &str) {
        self.each_argument(module, &self.name, &mut |source, top, argument| {
            let found = if matches!(top, "moved" | "removed") { &mut symbol.history } else { &mut symbol.uses };
            argument.value.walk(&mut |expr| {
                if let Some(attr) = expr.as_attr().filter(|it| it.name.name == self.name)
                    && spelt(expr).is_some_and(|it| it.trim_start_matches("resource.") == address)
                    && !is_bound(source, expr)
                {
                    found.push(attr.name.span);
                }
                // Terraform still takes the quoted references of its early versions here.
                if argument.name.name == "depends_on" && expr.as_string().is_some() {
                    found.extend(self.in_text(source, expr.span, address));
                }
            });
        });
    }

    /// Addresses that lead here from a caller, as `module.a.aws_vpc.b` does.
    fn add_addresses(&self, symbol: &mut Symbol, module: &Module, item: Item) {
        for user in self.analysis.layout().with_callers([module.directory]) {
            let user = self.analysis.workspace().module(user);
            self.each_argument(&user, &self.name, &mut |_, top, argument| {
                let found = match (top, argument.name.name.as_str()) {
                    ("moved" | "removed", "from" | "to") => &mut symbol.history,
                    ("import", "to") => &mut symbol.uses,
                    ("resource" | "data" | "module" | "locals", _) => return,
                    (_, "target") => &mut symbol.uses,
                    _ => return,
                };
                let step = step_naming(self.analysis, &user, &argument.value, module, item);
                found.extend(step.and_then(|it| it.reference.as_attr()).map(|it| it.name.span));
            });
        }
    }

    /// In calls, values files, tests, `tfeach.toml` and Terragrunt's inputs.
    pub(super) fn settings_of(&self, module: &Module, variable: &str) -> Vec<Setting> {
        let (layout, workspace) = (self.analysis.layout(), self.analysis.workspace());
        let mut found = Vec::new();
        let in_body = |source: &Source, body: &Body| {
            body.attribute(variable).map(|it| (without_quotes(source, it.name.span), it.value.span))
        };
        for (caller, call) in layout.calls_of(workspace, module.directory) {
            for source in self.sources_of(&caller) {
                let blocks = source.body().tree.blocks_of("module");
                let blocks = blocks.filter(|it| it.label(0) == caller.block(call).label(0));
                found.extend(blocks.filter_map(|it| in_body(&source, &it.body)));
            }
        }
        for scenario in layout.scenarios.iter().filter(|it| it.root == module.directory) {
            for (input, _) in &scenario.inputs {
                match input {
                    Input::File(file) => {
                        found.extend(workspace.source(*file).ok().and_then(|it| in_body(&it, &it.body().tree)));
                    }
                    Input::Test(run) if let Ok(source) = workspace.source(run.file) => {
                        let own = source.body().tree.blocks_of("run").filter(|it| it.label(0) == Some(&scenario.name));
                        let bodies = own.map(|it| &it.body).chain([&source.body().tree]);
                        let blocks = bodies.flat_map(|body| body.blocks_of("variables"));
                        found.extend(blocks.filter_map(|it| in_body(&source, &it.body)));
                    }
                    Input::Inline(inline) if inline.name == variable => {
                        found.extend(toml_key(workspace, inline.span, variable).map(|key| (key, inline.span)));
                    }
                    Input::Unit(files) => found.extend(files.iter().flat_map(|it| self.inputs_in(*it, variable))),
                    _ => {}
                }
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// No environment loads a file such as `terraform.tfvars.example`, but the next one is copied from it.
    fn in_samples(&self, module: &Module) -> Vec<Span> {
        let (workspace, mut found) = (self.analysis.workspace(), Vec::new());
        let entries = workspace.list(module.directory).unwrap_or_default();
        let samples = entries.iter().filter(|it| it.name.contains(".tfvars") && tfeach_eval::is_sample(&it.path));
        for source in samples.filter_map(|it| workspace.source(id_of(&it.path)).ok()) {
            let is_set = |key: &Span| {
                let (before, after) = (&source.text[..key.start as usize], &source.text[key.end as usize..]);
                (before.is_empty() || before.ends_with('\n')) && after.trim_start().starts_with('=')
            };
            found.extend(self.in_text(&source, source.span(), &self.name).into_iter().filter(is_set));
        }
        found
    }

    fn inputs_in(&self, file: FileId, variable: &str) -> Vec<Setting> {
        let Ok(source) = self.analysis.workspace().source(file) else { return Vec::new() };
        let Some(inputs) = source.body().tree.value("inputs") else { return Vec::new() };
        let with_value = |key: Span| {
            let objects = source.around(key).expressions.into_iter().filter_map(Expr::as_object);
            Some((key, objects.flatten().find(|item| item.key.span.contains(key))?.value.span))
        };
        keys_in(self.analysis, inputs.span, variable).into_iter().filter_map(with_value).collect()
    }

    fn add_output_readers(&self, symbol: &mut Symbol, module: &Arc<Module>, item: Item) {
        let (layout, workspace) = (self.analysis.layout(), self.analysis.workspace());
        let calls = layout.calls_of(workspace, module.directory);
        for (caller, call) in &calls {
            self.each_argument(caller, &self.name, &mut |source, _, argument| {
                argument.value.walk(&mut |expr| {
                    let read =
                        output_of(caller, expr, &self.name).filter(|it| it.0 == *call && !is_bound(source, expr));
                    symbol.uses.extend(read.map(|(_, name)| without_quotes(source, name)));
                });
            });
            symbol.uses.extend(self.in_stubs(caller, &format!("{}.{}", caller.address(*call), self.name)));
        }
        for scenario in layout.scenarios.iter().filter(|it| it.root == module.directory) {
            let Some(source) = scenario.test().and_then(|run| workspace.source(run.file).ok()) else { continue };
            symbol.uses.extend(self.in_text(&source, source.span(), &format!("run.{}.{}", scenario.name, self.name)));
        }
        symbol.uses.extend(self.in_dependants(module));
        let headers: Vec<Span> = calls.iter().map(|(caller, call)| caller.header(*call)).collect();
        // What another root is given has no origin, so it is known by its names.
        let is_ours = |reader: &Reader, value: &Value| match reader.is_of_other_root {
            true => access::names(value).iter().collect::<FxHashSet<_>>() == module.outputs.keys().collect(),
            false => headers.contains(&value.origin()),
        };
        symbol.uses.extend(self.readers(&[(module.clone(), item)], &is_ours));
    }

    /// An output's readers and mocks in the Terragrunt units that depend on this one.
    fn in_dependants(&self, module: &Module) -> Vec<Span> {
        let (workspace, mut found) = (self.analysis.workspace(), Vec::new());
        for unit in self.analysis.layout().units(workspace) {
            let sources: Vec<_> = unit.files.iter().filter_map(|file| workspace.source(*file).ok()).collect();
            for block in sources.iter().flat_map(|it| it.body().tree.blocks_of("dependency")) {
                let path = block.body.value("config_path").and_then(Expr::as_string);
                if path.is_none_or(|it| workspace.resolve(&path_of(unit.folder).join(it.as_str())) != module.directory)
                {
                    continue;
                }
                let address = format!("dependency.{}.outputs.{}", block.label(0).unwrap_or_default(), self.name);
                found.extend(sources.iter().flat_map(|it| self.in_text(it, it.span(), &address)));
                found.extend(
                    block
                        .body
                        .value("mock_outputs")
                        .into_iter()
                        .flat_map(|it| keys_in(self.analysis, it.span, &self.name)),
                );
            }
        }
        found
    }

    fn in_stubs(&self, module: &Module, address: &str) -> Vec<Span> {
        let files = module.settings.files.iter().filter_map(|file| self.analysis.workspace().source(*file).ok());
        let files = files.filter(|_| address.starts_with("data.") || address.starts_with("module."));
        files.flat_map(|source| self.in_text(&source, source.span(), address)).collect()
    }

    /// The name at the end of each whole `address` in a stretch of text.
    fn in_text(&self, source: &Source, within: Span, address: &str) -> Vec<Span> {
        let text = source.slice(within);
        let is_whole =
            |at: &usize| !text[..*at].ends_with(is_in_name) && !text[at + address.len()..].starts_with(is_in_name);
        let starts = text.match_indices(address).map(|(at, _)| at).filter(is_whole);
        let ends = starts.map(|at| within.start as usize + at + address.len());
        ends.map(|end| Span::new(source.id, end - self.name.len(), end)).collect()
    }

    fn sources_of(&self, module: &Module) -> Vec<Arc<Source>> {
        let twins = module.twins.iter().filter_map(|file| self.analysis.workspace().source(*file).ok());
        module.sources.iter().cloned().chain(twins).collect()
    }

    /// Visits the arguments that are read in a module's scope, those of its tests too, with the kind of their top block.
    fn each_argument(&self, module: &Module, word: &str, visit: &mut dyn FnMut(&Source, &str, &Attribute)) {
        let scenarios = self.analysis.layout().scenarios.iter().filter(|it| it.root == module.directory);
        let runs: Vec<(FileId, &str)> = scenarios.filter_map(|it| Some((it.test()?.file, it.name.as_str()))).collect();
        let tests: FxHashSet<FileId> = runs.iter().map(|(file, _)| *file).collect();
        let tests = tests.into_iter().filter_map(|file| self.analysis.workspace().source(file).ok());
        for source in self.sources_of(module).into_iter().chain(tests).filter(|it| it.text.contains(word)) {
            for top in &source.body().tree.blocks {
                if top.kind.name == "run" && !runs.contains(&(source.id, top.label(0).unwrap_or_default())) {
                    continue;
                }
                let mut waiting = vec![&top.body];
                while let Some(body) = waiting.pop() {
                    let arguments = body.attributes.iter().filter(|it| source.slice(it.span()).contains(word));
                    arguments.for_each(|argument| visit(&source, &top.kind.name, argument));
                    waiting.extend(body.blocks.iter().map(|block| &block.body));
                }
            }
        }
    }
}

/// The step of an address in `from` that names a block, which may be in a module that `from` calls.
pub fn step_naming<'e>(
    analysis: &Analysis,
    from: &Module,
    address: &'e Expr,
    home: &Module,
    item: Item,
) -> Option<WrittenStep<'e>> {
    let mut module = analysis.workspace().module(from.directory);
    for step in WrittenStep::all(address)? {
        let named = step.item_in(&module)?;
        if module.header(named) == home.header(item) {
            return Some(step);
        }
        let Item::Call(position) = named else { return None };
        module = analysis.workspace().module(module.calls[position].directory?);
    }
    None
}

/// As `data.terraform_remote_state.a.outputs`, `dependency.a.outputs` and `run.a` are.
fn is_outputs_of_root(expr: &Expr) -> bool {
    expr.as_attr().is_some_and(|it| it.name.name == "outputs" || it.base.as_name().is_some_and(|root| root == "run"))
}

/// A name and the attributes after it, with dots and no spaces.
fn spelt(expr: &Expr) -> Option<String> {
    match expr.as_attr() {
        Some(attr) => Some(format!("{}.{}", spelt(&attr.base)?, attr.name.name)),
        None => expr.as_name().map(ToString::to_string),
    }
}

/// Whether a loop variable or an iterator hides the name that a reference starts with.
fn is_bound(source: &Source, reference: &Expr) -> bool {
    let root = reference.root();
    let around = source.around(root.span);
    let Some(name) = root.as_name() else { return false };
    let may_be_bound = around.blocks.iter().any(|it| dynamic_iterator(it) == Some(name))
        || around.expressions.iter().flat_map(|it| it.clauses()).any(|clause| clause.binds(name));
    may_be_bound && occurrences(source).iter().any(|it| it.span == root.span && it.declaration.is_some())
}

/// The key of a value in `tfeach.toml`. The place of a table is its header, which holds the key.
pub(super) fn toml_key(workspace: &Workspace, value: Span, name: &str) -> Option<Span> {
    let source = workspace.source(value.file).ok()?;
    let before = source.text.get(..value.start as usize)?;
    let end = if before.trim_end().ends_with('=') { value.start } else { value.end };
    let start = source.text.get(..end as usize)?.rfind(name)?;
    Some(Span::new(value.file, start, start + name.len()))
}
