//! The workspaces of a root, from the maps that `terraform.workspace` picks from and the files that it names.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use tfeach_syntax::{Body, Expr, ExprKind, Part, Str};

use crate::module::Target;
use crate::workspace::Tracked;
use crate::{Cancel, Dependencies, Dependency, Event, Frame, Inputs, Module, Pass, Run, Scenario, Workspace};

/// Nothing if neither the root nor a module below it reads the workspace.
pub(super) fn inferred(workspace: &Workspace, root: &Module) -> Tracked<Option<Vec<Str>>> {
    workspace.workspaces.get_or(&root.directory, || {
        let modules = workspace.modules_from([root.directory]);
        let mut dependencies: Dependencies = modules.iter().map(|it| Dependency::Module(it.directory)).collect();
        let mut names = None;
        // The root comes first. A module that others share may know of workspaces that this root does not have.
        for module in modules.iter().filter(|it| it.sources.iter().any(|source| source.mentions_workspace())) {
            let mut pass = Pass::Open(module.clone());
            if module.directory == root.directory {
                let plain = Scenario::plain(workspace, root.directory, &Inputs::default(), false);
                pass = Pass::Scenario(Arc::new(Scenario { given_only: true, state: None, ..plain }));
            }
            let (observer, cancel) = (|_: &Event, _: &Frame| {}, Cancel::default());
            let run = Run::new(workspace, pass, &observer, &cancel);
            let found = names_in(module, &root.path, &run);
            dependencies.extend(run.finish());
            if !names.insert(found).is_empty() {
                break;
            }
        }
        Arc::new((names, dependencies))
    })
}

fn names_in(module: &Module, root: &Path, run: &Run) -> Vec<Str> {
    let mut expressions = Vec::new();
    module.sources.iter().for_each(|source| collect(&source.body().tree, &mut expressions));
    let mut names = BTreeSet::new();
    // A `default` entry that another map lacks is a fallback, and no workspace.
    let mut fails_in_default = false;
    for expr in &expressions {
        if let Some((map, _)) = pick(expr).filter(|(_, key)| is_workspace(module, key)) {
            // In `merge(local.sizes.common, local.sizes[terraform.workspace])`, `common` is no workspace.
            let is_read_by_name = |key: &Str| {
                let reads = |(base, name): (&Expr, &Str)| name == key && base.is_same(map);
                key != "default" && expressions.iter().filter_map(|it| fixed_pick(it)).any(reads)
            };
            let value = run.evaluate(map);
            let has_fallback = expr.as_call_of("lookup").is_some_and(|call| call.args.len() > 2);
            fails_in_default |= !has_fallback && value.as_fields().is_some_and(|it| it.get("default").is_none());
            let keys = value.as_fields().filter(|_| !value.is_secret()).into_iter().flat_map(|it| it.keys());
            names.extend(keys.filter(|key| !is_read_by_name(key)).cloned());
        } else if let Some(call) = expr.as_call_in(&["file", "templatefile", "fileexists", "filebase64"])
            && let Some((before, after)) = call.args.first().and_then(|path| around_workspace(module, path, run))
        {
            let start = before.rsplit('/').next().unwrap_or_default();
            let is_read_by_name =
                |name: &Str| module.sources.iter().any(|it| it.text.contains(&format!("{start}{name}{after}\"")));
            let mut read = Dependencies::default();
            let found = run.workspace().names_between(root, &before, &after, &mut read);
            names.extend(found.into_iter().filter(|name| name == "default" || !is_read_by_name(name)));
            run.depend_on_all(&read);
        }
    }
    if fails_in_default {
        names.remove("default");
    }
    let is_valid =
        |name: &Str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    names.into_iter().filter(is_valid).collect()
}

fn collect<'a>(body: &'a Body, expressions: &mut Vec<&'a Expr>) {
    body.attributes.iter().for_each(|it| it.value.walk(&mut |expr| expressions.push(expr)));
    body.blocks.iter().for_each(|block| collect(&block.body, expressions));
}

/// The map and the key in `map[key]` or `lookup(map, key, …)`.
fn pick(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr.as_call_of("lookup").map(|call| &call.args[..]) {
        Some([map, key, ..]) => Some((map, key)),
        _ => expr.as_index().map(|index| (&index.base, &index.key)),
    }
}

fn fixed_pick(expr: &Expr) -> Option<(&Expr, &Str)> {
    let by_attribute = expr.as_attr().map(|it| (&it.base, &it.name.name));
    by_attribute.or_else(|| pick(expr).and_then(|(map, key)| Some((map, key.as_string()?))))
}

/// Also through locals, and where a conditional gives the `default` workspace another name.
fn is_workspace(module: &Module, expr: &Expr) -> bool {
    let is_plainly = |expr: &Expr| {
        let expr = module.followed(module.followed(expr).unquoted().without_calls(&["lower"]));
        matches!(Target::of(expr), Some(Target::Terraform(name)) if name.name == "workspace")
    };
    match &module.followed(expr).kind {
        ExprKind::Conditional(it) => is_plainly(&it.then) || is_plainly(&it.otherwise),
        _ => is_plainly(expr),
    }
}

/// The text of a path before and after the workspace.
fn around_workspace(module: &Module, path: &Expr, run: &Run) -> Option<(String, String)> {
    let ExprKind::Template(template) = &module.followed(path).kind else { return None };
    let is_it = |part: &Part| matches!(part, Part::Interpolation { value, .. } if is_workspace(module, value));
    let position = template.parts.iter().position(is_it)?;
    let text = |part: &Part| match part {
        Part::Literal { text, .. } => Some(text.to_string()),
        Part::Interpolation { value, .. } => run.evaluate(value).as_str().map(Str::to_string),
        Part::If(_) | Part::For(_) => None,
    };
    let joined = |parts: &[Part]| parts.iter().map(text).collect::<Option<String>>();
    joined(&template.parts[..position]).zip(joined(&template.parts[position + 1..]))
}

impl Workspace {
    /// Each name that, put between `before` and `after`, gives the path of a file from `base`.
    pub(crate) fn names_between(&self, base: &Path, before: &str, after: &str, read: &mut Dependencies) -> Vec<Str> {
        let (folder, start) = before.rsplit_once('/').unwrap_or((".", before));
        let (end, below) = after.split_once('/').unwrap_or((after, ""));
        let folder = self.resolve(&base.join(folder));
        read.insert(Dependency::Tree(folder));
        let has_file = |entry: &&crate::Entry| match below {
            "" => !entry.is_directory,
            _ => entry.is_directory && self.source(self.resolve(&entry.path.join(below))).is_ok(),
        };
        let entries = self.list(folder).unwrap_or_default();
        let name = |entry: &crate::Entry| Some(Str::from(entry.name.strip_prefix(start)?.strip_suffix(end)?));
        entries.iter().filter(has_file).filter_map(name).collect()
    }
}
