//! The instances of a module as a tree, and as the text that `tfeach instances` prints.

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::module::Repeat;
use tfeach_eval::paths::{FileKind, id_of};
use tfeach_eval::{Cancel, Frame, Item, Run, Scenario};
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::show::printable;

use crate::analysis::Analysis;
use crate::describe::counted;
use crate::instances::{BlockKind, ExpandedBlock, Instances};
use crate::queries::census::has_instances;
use crate::queries::tour::Tour;
use crate::tree::Surroundings;

/// A scenario in which a module has a tree of instances.
pub struct InstanceTree {
    pub root: FileId,
    pub environment: Str,
    /// What tells it from the others. It is empty if there are none.
    pub label: String,
}

pub struct Node {
    pub kind: NodeKind,
    pub label: String,
    /// How many instances there are, or why that is not known.
    pub remark: Option<String>,
    /// The block's header.
    pub span: Span,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Block(BlockKind),
    Unexpanded,
    Instance,
    /// Its children are the blocks of one module instance that have no instances.
    Unused,
}

/// The blocks by the address of the module instance that holds them.
type ByModule<'a> = FxHashMap<&'a str, Vec<&'a ExpandedBlock>>;

impl Analysis {
    /// Whether the place is on the first line of a block that has instances, or on what repeats it.
    pub fn is_at_instances(&self, place: Span) -> bool {
        let source = self.workspace().source(place.file).ok();
        source.filter(|it| it.kind() == Some(FileKind::Config)).is_some_and(|source| {
            let around = Surroundings::of(&source, place.at_start());
            around.blocks.first().filter(|block| has_instances(block)).is_some_and(|block| {
                let line = |span: Span| source.lines().line(span.start as usize);
                line(block.header()) == line(place)
                    || Repeat::of(block).is_some_and(|it| it.attribute().span().touches(place))
            })
        })
    }

    /// The trees of the module that a file belongs to, or that renders it or takes its values.
    pub fn instance_trees(&self, file: FileId, most: usize, cancel: &Cancel) -> Vec<InstanceTree> {
        let Some(tour) = self.tour_of_module(file, cancel) else { return Vec::new() };
        let tree = |it: &Scenario| InstanceTree { root: it.root, environment: it.name.clone(), label: tour.name(it) };
        tour.scenarios.iter().take(most).map(|scenario| tree(scenario)).collect()
    }

    /// One of those trees: the module's blocks and all below them, under the calls that lead to it.
    pub fn instances_of(&self, file: FileId, root: FileId, environment: &str, cancel: &Cancel) -> Option<Instances> {
        let tour = self.tour_of_module(file, cancel)?;
        let scenario = tour.scenarios.iter().find(|it| it.root == root && it.name == environment)?;
        let homes: Vec<FileId> = tour.homes.iter().map(|home| home.directory).collect();
        let below: FxHashSet<FileId> =
            self.workspace().modules_from(homes.clone()).iter().map(|it| it.directory).collect();
        let walk = |run: &Run| {
            run.walk(&|module| below.contains(&module) || tour.above.contains(&module), &|frame| {
                if is_within(frame, &homes) {
                    frame.evaluate_items(&|_, item| matches!(item, Item::Resource(_)));
                }
            });
        };
        let keep = |frame: &Frame| is_within(frame, &homes) || tour.leads_here(frame);
        Some(self.expand(&scenario.given_outright(), &keep, &walk, cancel)).filter(|_| !cancel.is_cancelled())
    }

    fn tour_of_module<'a>(&'a self, file: FileId, cancel: &'a Cancel) -> Option<Tour<'a>> {
        let source = self.workspace().source(file).ok()?;
        if source.kind() != Some(FileKind::Values) {
            return Some(Tour::of(self, source.span(), cancel));
        }
        let takes_it = |scenario: &Scenario| scenario.files().any(|own| own == file);
        let root = self.layout().scenarios.iter().find(|it| takes_it(it)).map(|it| it.root);
        let root = self.workspace().module(root.or(source.path.parent().map(id_of))?);
        let mut tour = Tour::of(self, root.sources.first()?.span(), cancel);
        tour.scenarios.sort_by_key(|scenario| !takes_it(scenario));
        Some(tour)
    }
}

fn is_within(frame: &Frame, homes: &[FileId]) -> bool {
    homes.contains(&frame.module().directory) || frame.in_caller(|caller, _| is_within(caller, homes)) == Some(true)
}

impl Instances {
    pub fn tree(&self) -> Vec<Node> {
        let mut by_module = ByModule::default();
        for block in &self.blocks {
            by_module.entry(&block.module).or_default().push(block);
        }
        nodes_of(&by_module, "")
    }

    /// The tree, then the totals.
    pub fn text(&self) -> String {
        let mut out = String::new();
        write_nodes(&self.tree(), 0, &mut out);
        format!("{out}{}{}\n", if out.is_empty() { "" } else { "\n" }, self.totals())
    }

    pub fn totals(&self) -> String {
        let of_kind = |kind| self.blocks.iter().filter(move |block| block.kind == kind);
        let total = |kind| of_kind(kind).flat_map(|it| &it.keys).map(Vec::len).sum();
        let part = |count, noun: &str| format!("{count} {noun} instance{}", if count == 1 { "" } else { "s" });
        let others = [(total(BlockKind::Data), "data source"), (total(BlockKind::Module), "module")];
        let mut parts = vec![part(total(BlockKind::Managed), "resource")];
        parts.extend(
            others.into_iter().filter(|(count, _): &(usize, _)| *count > 0).map(|(count, noun)| part(count, noun)),
        );
        match self.blocks.iter().filter(|block| block.keys.is_err()).count() {
            0 => format!("{}.", parts.join(", ")),
            unexpanded => format!("{}; {} not expanded.", parts.join(", "), counted(unexpanded, "block", "blocks")),
        }
    }
}

fn nodes_of(by_module: &ByModule, module: &str) -> Vec<Node> {
    let blocks = by_module.get(module).into_iter().flatten();
    let (unused, used): (Vec<_>, Vec<_>) = blocks.partition(|block| block.keys.as_ref().is_ok_and(Vec::is_empty));
    let node = |block: &&ExpandedBlock| node_of(by_module, block);
    let mut nodes: Vec<Node> = used.into_iter().map(node).collect();
    if let Some(span) = unused.first().map(|block| block.span) {
        let children = unused.into_iter().map(node).collect();
        nodes.push(Node { kind: NodeKind::Unused, label: "no instances".into(), remark: None, span, children });
    }
    nodes
}

fn node_of(by_module: &ByModule, block: &ExpandedBlock) -> Node {
    let (kind, remark) = match block.keys.as_deref() {
        Err(reason) => (NodeKind::Unexpanded, Some(printable(&format!("not expanded: {reason}")))),
        Ok([] | [None]) => (NodeKind::Block(block.kind), None),
        Ok(keys) => (NodeKind::Block(block.kind), Some(counted(keys.len(), "instance", "instances"))),
    };
    let mut children = Vec::new();
    for (key, address) in block.keys.iter().flatten().zip(block.instance_addresses()) {
        let inside = nodes_of(by_module, &address);
        match key.as_ref().map(ToString::to_string) {
            Some(label) => children.push(Node {
                kind: NodeKind::Instance,
                label,
                remark: None,
                span: block.span,
                children: inside,
            }),
            None => children = inside,
        }
    }
    Node { kind, label: printable(&block.address), remark, span: block.span, children }
}

fn write_nodes(nodes: &[Node], depth: usize, out: &mut String) {
    for Node { kind, label, remark, children, .. } in nodes {
        *out += &"  ".repeat(depth);
        if *kind == NodeKind::Unused {
            let names: Vec<&str> = children.iter().map(|child| child.label.as_str()).collect();
            *out += &format!("{label}: {}\n", names.join(", "));
        } else {
            *out += &format!("{label}{}\n", remark.as_ref().map(|it| format!("  ({it})")).unwrap_or_default());
            write_nodes(children, depth + 1, out);
        }
    }
}
