//! Where each root keeps its state, so that `terraform_remote_state` can be followed to the root that writes it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use path_clean::PathClean;
use rustc_hash::FxHashMap;
use tfeach_syntax::{Body, FileId, Str};
use tfeach_values::Value;

use crate::{Inputs, Layout, Module, Purpose, Scenario, Workspace, constant};

/// The settings that name a state within its store. A backend has one of them.
const NAMES: [&str; 8] = ["key", "prefix", "path", "address", "name", "secret_suffix", "schema_name", "state_name"];
/// The settings that name a store. They are often left for `terraform init` to give.
const STORES: [&str; 4] = ["bucket", "storage_account_name", "container_name", "organization"];

pub(crate) fn is_part_of_place(setting: &str) -> bool {
    NAMES.contains(&setting) || STORES.contains(&setting)
}

#[derive(PartialEq)]
pub(crate) struct Backend {
    /// The type of the backend, and the name of the state.
    name: (Str, Str),
    store: BTreeMap<&'static str, Str>,
}

/// The roots of the whole workspace, by where their states are.
pub(crate) struct Backends {
    pub layout: Layout,
    roots: FxHashMap<(Str, Str), Vec<(Backend, FileId)>>,
}

impl Backend {
    pub fn of(root: &Module) -> Option<Backend> {
        let settings = root.sources.iter().flat_map(|it| it.body().tree.blocks_of("terraform"));
        let blocks = settings.flat_map(|it| &it.body.blocks);
        let Some(block) = blocks.filter(|it| matches!(it.kind.name.as_str(), "backend" | "cloud")).last() else {
            return Backend::new("local", &Value::object(Vec::new()), &root.path);
        };
        Backend::new(block.label(0).unwrap_or("remote"), &as_object(&block.body), &root.path)
    }

    /// A local path starts at `folder`.
    pub fn new(kind: &str, config: &Value, folder: &Path) -> Option<Backend> {
        let fields = config.as_fields()?;
        let nested = fields.get("workspaces").and_then(Value::as_fields);
        let setting = |name: &str| fields.get(name).or_else(|| nested?.get(name));
        let mut name = match NAMES.into_iter().find_map(setting) {
            Some(name) => name.as_str()?.clone(),
            None if kind == "local" => "terraform.tfstate".into(),
            None => return None,
        };
        if kind == "local" {
            name = folder.join(name.as_str()).clean().to_str()?.into();
        }
        let store = STORES.into_iter().filter_map(|it| Some((it, setting(it)?.as_str()?.clone()))).collect();
        Some(Backend { name: (kind.into(), name.trim_end_matches('/').into()), store })
    }

    fn shares_store(&self, other: &Backend) -> bool {
        self.store.iter().all(|(setting, own)| other.store.get(setting).is_none_or(|it| it == own))
    }
}

fn as_object(body: &Body) -> Value {
    let arguments = body.attributes.iter().filter_map(|it| Some((it.name.name.clone(), constant(&it.value).ok()?)));
    Value::object(arguments.chain(body.blocks.iter().map(|it| (it.kind.name.clone(), as_object(&it.body)))).collect())
}

impl Backends {
    pub fn of(workspace: &Workspace) -> Backends {
        let layout = Layout::of(workspace, &[workspace.root().to_path_buf()], &Inputs::default());
        let mut roots: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for own in layout.scenarios.chunk_by(|a, b| a.root == b.root) {
            if let Some(backend) = Backend::of(&workspace.module(own[0].root)) {
                roots.entry(backend.name.clone()).or_default().push((backend, own[0].root));
            }
        }
        Backends { layout, roots }
    }

    /// The scenario that writes this state, for a reader in the environment `reader`.
    pub fn writer(&self, backend: &Backend, workspace: Option<&Str>, reader: &Str) -> Option<Arc<Scenario>> {
        let mut roots = self.roots.get(&backend.name)?.iter().filter(|(own, _)| own.shares_store(backend));
        let (Some((_, root)), None) = (roots.next(), roots.next()) else { return None };
        let own = || self.layout.scenarios.iter().filter(|it| it.root == *root && it.kind != Purpose::Test);
        let wanted = workspace.unwrap_or(reader);
        let is_alone = own().count() == 1 && workspace.is_none();
        match own().find(|it| is_alone || it.name == *wanted) {
            Some(scenario) => Some(scenario.clone()),
            // Whatever its inputs are, its outputs have their names and shapes.
            None => Some(Arc::new(Scenario { driven: true, ..Scenario::bare(*root) })),
        }
    }
}
