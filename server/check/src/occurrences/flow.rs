//! Where an object may end up, and so which steps such as `.size` may read a part of it. Values then tell which do.

use super::{Declaration, rendered_by, without_quotes};
use crate::prelude::*;
use crate::probe::{Effort, Gain};

/// A place that reads a name from some object: `.name`, `["name"]` or `lookup(…, "name")`.
pub struct Reader {
    /// The name, without quotes.
    pub span: Span,
    base: Span,
    /// The object is the outputs of a `terraform_remote_state` or of a Terragrunt dependency.
    pub is_of_other_root: bool,
}

impl Reader {
    /// Whether its object is ever such a one. Nothing if the object is never seen well enough to tell.
    pub fn reads(
        &self,
        analysis: &Analysis,
        effort: Effort,
        cancel: &Cancel,
        is_wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<bool> {
        let mut verdict = None;
        analysis.sample(self.base, effort, cancel, &mut |reached| {
            let value = reached.value;
            let has_shape = !value.ty().is_dynamic() || !access::names(value).is_empty();
            if value.is_null() || !has_shape {
                return Gain::Nothing;
            }
            verdict = Some(verdict == Some(true) || is_wanted(value));
            Gain::Settled
        });
        verdict
    }
}

/// The places that may read a name from the objects in these variables, or from the modules that have these outputs.
/// A plain `module.a.name` is left out, since its text tells all.
pub fn readers_of_part(analysis: &Analysis, holders: &[Declaration], name: &str, cancel: &Cancel) -> Vec<Reader> {
    let workspace = analysis.workspace();
    let flow = Flow::from(analysis, holders);
    let mut readers = Vec::new();
    for (module, item) in flow.users.values() {
        let (Ok(source), within) = (workspace.source(module.span(*item).file), module.span(*item)) else { continue };
        let mut in_value = |value: &Expr| {
            for (base, span) in steps_named(&source, value, name) {
                // What starts at a declaration that the object does not reach is another object.
                let start = base.steps().find_map(|step| module.item_named(step));
                let is_plain =
                    call_of(module, base).is_some() && source.slice(base.span.at_end().to(span)) == format!(".{name}");
                if !is_plain
                    && start.is_none_or(|it| flow.carriers.iter().any(|c| (c.0, c.1) == (module.directory, it)))
                {
                    readers.push(Reader { span, base: base.span, is_of_other_root: false });
                }
            }
            let calls = value.descendants().into_iter().filter(|it| it.as_call_of("templatefile").is_some());
            let templates = calls.flat_map(|call| rendered_by(analysis, call.span, Effort::Quick, cancel));
            for template in templates.filter_map(|file| workspace.source(file).ok()) {
                let steps = steps_named(&template, &template.template().tree, name);
                readers.extend(steps.iter().map(|it| Reader { span: it.1, base: it.0.span, is_of_other_root: false }));
            }
        };
        module.block(*item).body.values(&mut |value| {
            if within.contains(value.span) {
                in_value(value);
            }
        });
    }
    if flow.leaves_root {
        readers.extend(readers_in_other_roots(analysis, name));
    }
    readers.sort_by_key(|reader| reader.span);
    readers.dedup_by_key(|reader| reader.span);
    readers
}

/// The places that may read a name from the outputs of another root.
pub fn readers_in_other_roots(analysis: &Analysis, name: &str) -> Vec<Reader> {
    let modules = &analysis.layout().modules;
    let units = analysis.layout().units(analysis.workspace()).flat_map(|unit| unit.files.clone());
    let files: FxHashSet<FileId> = modules.iter().flat_map(|it| it.files()).chain(units).collect();
    let sources = files.into_iter().filter_map(|file| analysis.workspace().source(file).ok());
    let is_outputs = |step: &Expr| step.as_attr().is_some_and(|it| it.name.name == "outputs");
    let mut readers = Vec::new();
    for source in sources.filter(|it| it.text.contains(".outputs") && it.text.contains(name)) {
        let home = analysis.layout().module_with(source.id);
        source.body().tree.values(&mut |value| {
            for (base, span) in steps_named(&source, value, name) {
                let followed = home.map_or(base, |home| home.followed(base));
                if followed.steps().any(is_outputs) {
                    readers.push(Reader { span, base: base.span, is_of_other_root: true });
                }
            }
        });
    }
    readers
}

/// Each object that the name is read from, and where the name stands.
fn steps_named<'a>(source: &Source, top: &'a Expr, name: &str) -> Vec<(&'a Expr, Span)> {
    let mut found = Vec::new();
    top.walk(&mut |expr| {
        let looked_up = || match &expr.as_call_of("lookup")?.args[..] {
            [object, key, ..] => Some((object, key.as_string()?, key.span)),
            _ => None,
        };
        if let Some((base, _, span)) = step_of(expr).or_else(looked_up).filter(|it| it.1 == name)
            && !matches!(
                Target::of(expr),
                Some(Target::Variable(_) | Target::Local(_) | Target::Module(_) | Target::Each(_))
            )
        {
            found.push((base, without_quotes(source, span)));
        }
    });
    found
}

/// The base and the name of `base.name` or `base["name"]`, and where the name stands.
fn step_of(expr: &Expr) -> Option<(&Expr, &Str, Span)> {
    match &expr.kind {
        ExprKind::Attr(attr) => Some((&attr.base, &attr.name.name, attr.name.span)),
        ExprKind::Index(index) => Some((&index.base, index.key.as_string()?, index.key.span)),
        _ => None,
    }
}

/// The call of `module.a`, or of `module.a[key]` if that is repeated.
fn call_of(module: &Module, instance: &Expr) -> Option<Item> {
    let call = |expr| module.item_named(expr).filter(|it| matches!(it, Item::Call(_)));
    let single = call(instance).filter(|it| module.repeat(*it).is_none());
    single.or_else(|| call(instance.base()?).filter(|it| module.repeat(*it).is_some() && instance.as_splat().is_none()))
}

/// The call and the name of `module.a.name`, `module.a[key].name` or `module.a[*].name`.
fn picked_output<'a>(module: &Module, expr: &'a Expr) -> Option<(Item, &'a Str, Span)> {
    if let Some(splat) = expr.as_splat() {
        let call = module.item_named(&splat.source).filter(|it| matches!(it, Item::Call(_)))?;
        let (_, name, span) = step_of(splat.each.steps().find(|it| it.base().is_some_and(|it| it.base().is_none()))?)?;
        return Some((call, name, span));
    }
    let (base, name, span) = step_of(expr)?;
    Some((call_of(module, base)?, name, span))
}

/// The call that an expression reads this output of, and where the name stands.
pub(super) fn output_of(module: &Module, expr: &Expr, output: &str) -> Option<(Item, Span)> {
    picked_output(module, expr).filter(|it| it.1 == output).map(|(call, _, span)| (call, span))
}

/// A declaration whose value may hold the object. Of a module call, it is one output, or with no name the call itself.
type Carrier = (FileId, Item, Option<Str>);

#[derive(Default)]
pub(super) struct Flow {
    pub carriers: FxHashSet<Carrier>,
    /// The declarations that read a carrier.
    users: FxHashMap<(FileId, Item), Declaration>,
    /// It reaches an output of a root, which other roots may read.
    leaves_root: bool,
}

impl Flow {
    pub fn from(analysis: &Analysis, holders: &[Declaration]) -> Flow {
        let (layout, workspace) = (analysis.layout(), analysis.workspace());
        let is_root = |module: FileId| layout.scenarios.iter().any(|it| it.root == module);
        let in_callers = |module: FileId, output: Option<Str>| {
            let calls = layout.calls_of(workspace, module).into_iter();
            calls.map(move |(caller, call)| (caller.directory, call, output.clone()))
        };
        let (mut flow, mut waiting) = (Flow::default(), Vec::<Carrier>::new());
        for (module, item) in holders {
            if let Item::Output(_) = item {
                flow.leaves_root |= is_root(module.directory);
                waiting.extend(in_callers(module.directory, None));
            } else {
                waiting.push((module.directory, *item, None));
            }
        }
        while let Some(carrier) = waiting.pop() {
            let (module, item, output) = (workspace.module(carrier.0), carrier.1, carrier.2.clone());
            if !flow.carriers.insert(carrier) {
                continue;
            }
            for used in module.readers(item).iter().filter(|it| !it.is_in("depends_on")) {
                let picked =
                    [used.step, used.next_step].into_iter().flatten().find_map(|it| picked_output(&module, it));
                if picked.is_some_and(|(_, name, _)| Some(name) != output.as_ref()) {
                    continue;
                }
                flow.users.insert((module.directory, used.user), (module.clone(), used.user));
                match used.user {
                    Item::Local(_) => waiting.push((module.directory, used.user, None)),
                    Item::Output(_) => {
                        flow.leaves_root |= is_root(module.directory);
                        waiting.extend(in_callers(module.directory, module.block(used.user).label(0).map(Str::from)));
                    }
                    Item::Call(position) if let Some(callee) = module.calls[position].directory => {
                        let is_given = |it: &&Attribute| {
                            used.is_in(&it.name.name) || used.is_in("for_each") && it.value.reads(|name| name == "each")
                        };
                        let variables = &workspace.module(callee).variables;
                        let given = module.calls[position].arguments().filter(is_given);
                        let given = given.filter_map(|it| variables.get_index_of(&it.name.name));
                        waiting.extend(given.map(|it| (callee, Item::Variable(it), None)));
                    }
                    _ => {}
                }
            }
        }
        flow
    }
}
