//! Which of a root's values files are loaded together, and what the environment that they make is called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{FileId, Str};

use super::fit::Pairing;
use crate::paths::{self, name_of, path_of};
use crate::{Module, Scenario, Workspace};

/// The names of the files, and folders of files, that others are laid over.
const COMMON: [&str; 6] = ["base", "common", "defaults", "global", "globals", "shared"];

/// The files of one environment.
pub(super) struct Stack {
    pub name: Str,
    /// In the order of loading.
    pub files: Vec<FileId>,
    /// It sets each required variable that any of the root's files sets, so no layer is missing.
    pub is_whole: bool,
}

struct Layer {
    pairing: Pairing,
    path: Arc<Path>,
    /// The root's variables that it sets.
    names: BTreeSet<Str>,
    /// For a common file, the folder whose files are laid over it.
    scope: Option<PathBuf>,
}

/// The layers of a stack, and the path that names it.
type Draft<'a> = (Vec<&'a Layer>, PathBuf);

struct Layers<'a> {
    root: &'a Module,
    all: &'a [Layer],
    /// The variables that have no value unless one of these files sets them, and that one of them does set.
    needed: BTreeSet<&'a Str>,
}

pub(super) fn stacks(workspace: &Workspace, root: &Module, plain: &Scenario, pairings: &[Pairing]) -> Vec<Stack> {
    let layer = |pairing: &Pairing| {
        let source = workspace.source(pairing.file).ok();
        let names = source.iter().flat_map(|it| it.assignments()).map(|it| it.name.name.clone());
        let names = names.filter(|name| root.variables.contains_key(name)).collect();
        let path = path_of(pairing.file);
        Layer { pairing: *pairing, scope: scope_of(&path).map(Path::to_path_buf), path, names }
    };
    let mut all: Vec<Layer> = pairings.iter().map(layer).collect();
    all.sort_by(|a, b| a.path.cmp(&b.path));
    all.dedup_by_key(|layer| layer.pairing.file);
    if all.is_empty() {
        return Vec::new();
    }
    let required: Vec<&Str> = root.variables.keys().filter(|name| !plain.has_value(workspace, name)).collect();
    let needed = required.iter().copied().filter(|name| all.iter().any(|it| it.names.contains(*name))).collect();
    let layers = Layers { root, all: &all, needed };
    let mut drafts = layers.drafts();
    // A file for other roots may share a name or two with this one by chance.
    drafts.retain(|(stack, _)| {
        let set = required.iter().filter(|name| sets(stack, name)).count();
        let has_own = all.iter().any(|it| !it.pairing.is_partial && it.path.starts_with(&root.path));
        stack.iter().any(|it| !it.pairing.is_partial) || !has_own && set * 2 >= required.len()
    });
    // Nor is it a second `dev`, where the root's own is complete.
    let is_own = |stack: &[&Layer]| layers.is_whole(stack) && stack.iter().all(|it| !it.pairing.is_partial);
    let complete: FxHashSet<&str> =
        drafts.iter().filter(|it| is_own(&it.0)).filter_map(|it| it.0.last().copied()).map(Layer::stem).collect();
    drafts.retain(|(stack, _)| {
        layers.is_whole(stack)
            || stack.last().is_none_or(|top| !top.pairing.is_partial || !complete.contains(top.stem()))
    });
    let names = environment_names(&root.path, &all, &drafts);
    let stack = |((stack, _), name): (&Draft, Str)| Stack {
        name,
        files: stack.iter().map(|it| it.pairing.file).collect(),
        is_whole: layers.is_whole(stack),
    };
    drafts.iter().zip(names).map(stack).collect()
}

impl Layer {
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn stem(&self) -> &str {
        stem_of(&self.path)
    }

    fn scope(&self) -> Option<&Path> {
        self.scope.as_deref()
    }
}

fn scope_of(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    if COMMON.contains(&name_of(folder)) {
        return folder.parent();
    }
    COMMON.contains(&stem_of(file)).then_some(folder)
}

fn stem_of(file: &Path) -> &str {
    name_of(file).split('.').next().unwrap_or_default()
}

fn sets(stack: &[&Layer], name: &Str) -> bool {
    stack.iter().any(|layer| layer.names.contains(name))
}

impl<'a> Layers<'a> {
    fn is_whole(&self, stack: &[&Layer]) -> bool {
        self.needed.iter().all(|name| sets(stack, name))
    }

    /// Whether the layer has a needed variable that the stack lacks.
    fn completes(&self, stack: &[&Layer], layer: &Layer) -> bool {
        layer.names.iter().any(|name| self.needed.contains(name) && !sets(stack, name))
    }

    fn drafts(&self) -> Vec<Draft<'a>> {
        let mut folders: BTreeMap<&Path, Vec<&Layer>> = BTreeMap::new();
        for layer in self.all {
            let own = folders.entry(layer.scope().unwrap_or(layer.folder())).or_default();
            if layer.scope().is_none() {
                own.push(layer);
            }
        }
        let mut drafts = Vec::new();
        // A root that has its own file in most environments of a shared folder is not deployed in the others.
        let has_own_files = folders.values().filter(|own| !own.is_empty()).count() * 3 > folders.len() * 2;
        for (folder, own) in &folders {
            let lies_beneath =
                |it: &&Layer| it.scope().is_some_and(|scope| folder.starts_with(scope) || *scope == *self.root.path);
            let mut common: Vec<&Layer> = self.all.iter().filter(lies_beneath).collect();
            common.sort_by_key(|it| it.scope().map(|scope| scope.iter().count()));
            let is_own_folder = **folder == *self.root.path;
            let has_cousins = folders.keys().any(|it| !it.starts_with(folder) && !folder.starts_with(it));
            if !own.is_empty() {
                drafts.extend(self.in_folder(folder, &common, own, has_cousins && !is_own_folder));
            } else if (!has_own_files || folder.starts_with(&self.root.path))
                && !folders.keys().any(|other| other != folder && (is_own_folder || other.starts_with(folder)))
            {
                let last = common.last().filter(|_| !has_cousins).map(|it| it.path.to_path_buf());
                drafts.push((common, last.unwrap_or_else(|| named_after(folder))));
            }
        }
        self.completed(drafts)
    }

    /// `is_environment` says that the folder is one of several, as `envs/prod` is.
    fn in_folder(
        &self,
        folder: &Path,
        common: &[&'a Layer],
        own: &[&'a Layer],
        is_environment: bool,
    ) -> Vec<Draft<'a>> {
        let over_common = |layers: &[&'a Layer]| [common, layers].concat();
        let is_whole: FxHashMap<FileId, bool> =
            own.iter().map(|it| (it.pairing.file, self.is_whole(&over_common(&[it])))).collect();
        // `dev` and `prod` set the same things. An overlay on a whole file sets some of its optional values again.
        let are_rivals = |a: &Layer, b: &Layer| {
            let are_alike = is_whole[&a.pairing.file] == is_whole[&b.pairing.file];
            let is_telling = |name: &Str| are_alike || self.needed.contains(name) && !sets(common, name);
            a.pairing.file != b.pairing.file && a.names.intersection(&b.names).any(is_telling)
        };
        let (rivals, mut parts): (Vec<&Layer>, Vec<&Layer>) =
            own.iter().partition(|layer| own.iter().any(|other| are_rivals(layer, other)));
        if rivals.is_empty() && is_environment && (parts.len() > 1 || common.iter().any(|it| it.folder() == folder)) {
            parts.sort_by_key(|it| !is_whole[&it.pairing.file]);
            return vec![(over_common(&parts), named_after(folder))];
        }
        // The file that sets the most is the one that the others serve.
        parts.sort_by_key(|it| std::cmp::Reverse(it.names.len()));
        let mut drafts = Vec::new();
        let mut used = FxHashSet::default();
        for layer in rivals.iter().chain(&parts) {
            if used.contains(&layer.pairing.file) {
                continue;
            }
            let mut stack = over_common(&[layer]);
            for part in &parts {
                if self.completes(&stack, part) && part.names.is_disjoint(&layer.names) {
                    used.insert(part.pairing.file);
                    stack.insert(stack.len() - 1, part);
                }
            }
            drafts.push((stack, layer.path.to_path_buf()));
        }
        drafts.sort_by(|a, b| a.1.cmp(&b.1));
        drafts
    }

    /// Adds what a stack lacks from other folders: from a file of the same name, or from the only such file above it.
    fn completed(&self, mut drafts: Vec<Draft<'a>>) -> Vec<Draft<'a>> {
        let mut taken = FxHashSet::default();
        for (stack, _) in drafts.iter_mut().filter(|(stack, _)| !self.is_whole(stack)) {
            let Some(top) = stack.last().copied().filter(|top| !taken.contains(&top.pairing.file)) else { continue };
            let is_apart =
                |it: &Layer| !it.names.iter().any(|name| self.needed.contains(name) && top.names.contains(name));
            let others = self.all.iter().filter(|it| it.folder() != top.folder() && self.completes(stack, it));
            let (namesakes, rest): (Vec<&Layer>, Vec<&Layer>) = others
                .filter(|it| is_apart(it) || top.path.starts_with(it.folder()))
                .partition(|it| it.stem() == top.stem());
            let above: Vec<&Layer> = rest.into_iter().filter(|it| top.path.starts_with(it.folder())).collect();
            for only in [namesakes, above].iter().filter(|it| it.len() == 1) {
                taken.insert(only[0].pairing.file);
                stack.insert(0, only[0]);
            }
        }
        drafts.retain(|(stack, _)| stack.last().is_none_or(|top| !taken.contains(&top.pairing.file)));
        drafts
    }
}

fn named_after(folder: &Path) -> PathBuf {
    folder.join("terraform.tfvars")
}

/// `envs/prod.tfvars` and `envs/prod/terraform.tfvars` are both `prod`, unless two files would share the name.
fn environment_names(root: &Path, layers: &[Layer], drafts: &[Draft]) -> Vec<Str> {
    let choices = |path: &Path| {
        let path = paths::relative(path, root);
        let path = path.trim_end_matches(".json").trim_end_matches(".tfvars").trim_end_matches(".auto");
        let mut parts = path.trim_end_matches("/terraform").rsplit('/');
        let stem = parts.next().unwrap_or(path);
        [stem, parts.next().unwrap_or(stem), path.trim_start_matches("../").trim_end_matches("/terraform")]
            .map(Str::from)
    };
    let labels: FxHashSet<&Path> = drafts.iter().map(|(_, label)| label.as_path()).collect();
    let mut uses: FxHashMap<(usize, Str), usize> = FxHashMap::default();
    for choice in labels.iter().flat_map(|label| choices(label).into_iter().enumerate()) {
        *uses.entry(choice).or_default() += 1;
    }
    // `test/env.tfvars` is `test` even where `prod/env.tfvars` is only a layer.
    for layer in layers.iter().filter(|it| labels.contains(&*named_after(it.folder()))) {
        let [stem, ..] = choices(&layer.path);
        if stem != name_of(layer.folder()) {
            *uses.entry((0, stem)).or_default() += 1;
        }
    }
    let uses_of = |rank: usize, name: &Str| uses.get(&(rank, name.clone())).copied().unwrap_or_default();
    let name = |(_, label): &Draft| {
        let choices = choices(label);
        let is_unique =
            |rank: &usize| uses_of(*rank, &choices[*rank]) == 1 && (*rank == 0 || uses_of(0, &choices[1]) == 0);
        choices[(0..2).find(is_unique).unwrap_or(2)].clone()
    };
    drafts.iter().map(name).collect()
}
