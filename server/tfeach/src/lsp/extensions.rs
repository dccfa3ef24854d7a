//! Requests beyond LSP, for editors with views of their own. `docs/features.md` describes them.

use serde::Deserialize;
use serde_json::{Value, json};
use tfeach_eval::paths::path_of;
use tfeach_eval::{BlockKind, Cancel};
use tfeach_ide::impact::Marks;
use tfeach_ide::{InstanceTree, Node, NodeKind, Rendering};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{TextDocumentPositionParams, Uri};

use super::environments;
use super::snapshot::{Snapshot, View};

/// More than a list can usefully offer.
const MOST_TREES: usize = 100;
const MOST_CHILDREN: usize = 1_000;

/// Sent when a change has been analysed, to an editor with the experimental capability `tfeachAnalysed`.
pub enum Analysed {}

impl Notification for Analysed {
    type Params = ();
    const METHOD: &'static str = "tfeach/analysed";
}

#[derive(Deserialize)]
pub struct FilesParams {
    uris: Vec<Uri>,
}

#[derive(Deserialize)]
pub struct InstancesParams {
    uri: Uri,
    /// The label of a tree. The default is the first.
    tree: Option<String>,
}

#[derive(Deserialize)]
pub struct RenderParams {
    uri: Uri,
    id: String,
}

pub fn environments(snapshot: &Snapshot, (): (), _: &Cancel) -> Value {
    let all = environments::all(snapshot);
    let active = snapshot.settings.inputs().environment;
    json!({ "names": environments::names(&all), "active": active.as_deref(), "environments": all })
}

/// Those of the files whose roots do not have the active environment.
pub fn outside_environment(snapshot: &Snapshot, params: FilesParams, cancel: &Cancel) -> Vec<Uri> {
    let lacks =
        |uri: &Uri| snapshot.find(uri).is_some_and(|(view, file)| environments::lacks_active(view, file, cancel));
    params.uris.into_iter().filter(lacks).collect()
}

/// Those of the files that the configuration reads.
pub fn files_read(snapshot: &Snapshot, params: FilesParams, _: &Cancel) -> Vec<Uri> {
    let is_read = |uri: &Uri| snapshot.find(uri).is_some_and(|(view, file)| tfeach_ide::has_read(view.analysis, file));
    params.uris.into_iter().filter(is_read).collect()
}

pub fn instances(snapshot: &Snapshot, params: InstancesParams, cancel: &Cancel) -> Option<Value> {
    let (view, file) = snapshot.find(&params.uri)?;
    let trees = tfeach_ide::instance_trees(view.analysis, file, MOST_TREES, cancel);
    let chosen = trees.iter().find(|tree| Some(&tree.label) == params.tree.as_ref());
    let InstanceTree { root, environment, label, module } = chosen.or(trees.first())?;
    let instances = tfeach_ide::instances_of(view.analysis, file, *root, environment, cancel)?;
    let labels: Vec<&String> = trees.iter().map(|tree| &tree.label).collect();
    let (compared, mut tree) = (view.impact.at_hand(view.analysis, cancel), instances.tree());
    Marks(compared.as_ref().map(|it| &it.report)).mark_tree(*root, environment, &mut tree);
    Some(
        json!({ "module": module, "trees": labels, "tree": label, "totals": instances.totals(), "nodes": nodes(view, &tree) }),
    )
}

fn nodes(view: View, all: &[Node]) -> Vec<Value> {
    let node = |Node { kind, label, remark, span, change, children }: &Node| {
        let kind = match kind {
            NodeKind::Block(BlockKind::Managed) => "resource",
            NodeKind::Block(BlockKind::Data) => "data",
            NodeKind::Block(_) => "module",
            NodeKind::Unexpanded => "unexpanded",
            NodeKind::Instance => "instance",
            NodeKind::Unused => "unused",
        };
        let (location, children) = (view.location(*span), nodes(view, children));
        let mut node =
            json!({ "kind": kind, "label": label, "remark": remark, "location": location, "children": children });
        if let Some(action) = change {
            node["change"] = tfeach_check::impact::word(*action).into();
        }
        node
    };
    let rest = all.len().saturating_sub(MOST_CHILDREN);
    let more = (rest > 0).then(|| json!({ "kind": "instance", "label": format!("… {rest} more"), "children": [] }));
    all.iter().take(MOST_CHILDREN).map(node).chain(more).collect()
}

pub fn renderings(snapshot: &Snapshot, params: TextDocumentPositionParams, cancel: &Cancel) -> Vec<Value> {
    let found = snapshot.cursor(&params).map(|(view, cursor)| tfeach_ide::renderings(view.analysis, cursor, cancel));
    let entry = |Rendering { template, id, label }| json!({ "uri": snapshot.uri(&path_of(template)), "id": id, "label": label });
    found.into_iter().flatten().map(entry).collect()
}

pub fn render(snapshot: &Snapshot, params: RenderParams, cancel: &Cancel) -> Option<String> {
    let (view, file) = snapshot.find(&params.uri)?;
    tfeach_ide::render(view.analysis, file, &params.id, cancel)
}
