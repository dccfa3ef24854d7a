//! The instances of a module as a tree, and as the text that `tfeach instances` prints.

use tfeach_check::Finding;
use tfeach_eval::BlockKind;
use tfeach_eval::paths::id_of;
use tfeach_plan::Block;
use tfeach_values::show::printable;

use crate::counts::has_instances;
use crate::prelude::*;

/// A scenario in which a module has a tree of instances.
pub struct InstanceTree {
    pub root: FileId,
    pub environment: Str,
    /// What tells it from the others. It is empty if there are none.
    pub label: String,
    /// The module's folder, from the top of the workspace.
    pub module: String,
}

pub struct Node {
    pub kind: NodeKind,
    pub label: String,
    /// How many instances there are, or why that is not known.
    pub remark: Option<String>,
    /// The block's header.
    pub span: Span,
    /// What the edits since the last commit do to it.
    pub change: Option<tfeach_plan::impact::Action>,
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

/// The resources, data sources and module calls of a plan.
pub struct Instances {
    pub plan: Plan,
    faults: Vec<Finding>,
}

/// The blocks by the address of the module instance that holds them.
type ByModule<'a> = FxHashMap<Address, Vec<(&'a Address, &'a Block)>>;

pub fn instances(analysis: &Analysis, scenario: &Scenario) -> Instances {
    let (scenario, cancel) = (Arc::new(scenario.clone()), Cancel::default());
    let mut instances = Instances::of(Plan::of(analysis.workspace(), &scenario, Detail::Keys, &cancel));
    if !instances.plan.failures.is_empty() {
        // A check keeps quiet about a fault that only a placeholder default causes, so the reason is given here.
        let outcome =
            tfeach_check::unit::Unit::Scenario(Arc::new(scenario.given_outright())).run(analysis.workspace(), &cancel);
        instances.faults =
            tfeach_check::findings::merge::merge(analysis.protected(), &Vec::from_iter(outcome.map(Arc::new)));
    }
    instances
}
/// Whether the place is on the first line of a block that has instances, or on what repeats it.
pub fn is_at_instances(analysis: &Analysis, place: Span) -> bool {
    let source = analysis.workspace().source(place.file).ok();
    source.filter(|it| it.kind() == Some(FileKind::Config)).is_some_and(|source| {
        let around = source.around(place.at_start());
        around.blocks.first().filter(|block| has_instances(block)).is_some_and(|block| {
            let line = |span: Span| source.lines().line(span.start as usize);
            line(block.header()) == line(place)
                || Repeat::of(block).is_some_and(|it| it.attribute().span().touches(place))
        })
    })
}

/// The trees of the module that a file belongs to, or that renders it or takes its values.
pub fn instance_trees(analysis: &Analysis, file: FileId, most: usize, cancel: &Cancel) -> Vec<InstanceTree> {
    let Some(probe) = probe_of_module(analysis, file, cancel) else { return Vec::new() };
    let top = analysis.workspace().root();
    let folder = |home: &Arc<Module>| if *home.path == *top { name_of(top).into() } else { relative(&home.path, top) };
    let module = printable(&probe.homes.first().map(folder).unwrap_or_default());
    let tree = |it: &Scenario| InstanceTree {
        root: it.root,
        environment: it.name.clone(),
        label: scenario_name(&probe, it),
        module: module.clone(),
    };
    probe.scenarios.iter().take(most).map(|scenario| tree(scenario)).collect()
}

/// One of those trees: the module's blocks and all below them, under the calls that lead to it.
pub fn instances_of(
    analysis: &Analysis,
    file: FileId,
    root: FileId,
    environment: &str,
    cancel: &Cancel,
) -> Option<Instances> {
    let mut probe = probe_of_module(analysis, file, cancel)?.unfocused();
    let scenario = probe.scenarios.iter().find(|it| it.root == root && it.name == environment)?.clone();
    let homes: Vec<FileId> = probe.homes.iter().map(|home| home.directory).collect();
    let on_the_way = probe.above.clone();
    probe.above.extend(analysis.workspace().modules_from(homes.clone()).iter().map(|module| module.directory));
    probe.effort = Effort::Complete;
    let recorder = Recorder::new(Detail::Keys);
    let observe = |event: &Event, frame: &Frame| {
        let callee = if let Some(Item::Call(it)) = frame.item() { frame.module().calls[it].directory } else { None };
        if matches!(event, Event::Expanded { .. })
            && (is_within(frame, &homes) || callee.is_some_and(|it| on_the_way.contains(&it)))
        {
            recorder.observe(event, frame);
        }
    };
    probe.walk(Pass::Scenario(scenario), &observe, &|frame| {
        if is_within(frame, &homes) {
            frame.evaluate_items(&|_, item| matches!(item, Item::Resource(_)));
        }
    });
    Some(Instances::of(recorder.take())).filter(|_| !cancel.is_cancelled())
}

fn probe_of_module<'a>(analysis: &'a Analysis, file: FileId, cancel: &'a Cancel) -> Option<Probe<'a>> {
    let source = analysis.workspace().source(file).ok()?;
    if source.kind() != Some(FileKind::Values) {
        return Some(analysis.probe(source.span(), cancel).for_display());
    }
    let takes_it = |scenario: &Scenario| scenario.files().any(|own| own == file);
    let root = analysis.layout().scenarios.iter().find(|it| takes_it(it)).map(|it| it.root);
    let root = analysis.workspace().module(root.or(source.path.parent().map(id_of))?);
    let mut probe = analysis.probe(root.sources.first()?.span(), cancel).for_display();
    probe.scenarios.sort_by_key(|scenario| !takes_it(scenario));
    Some(probe)
}

fn is_within(frame: &Frame, homes: &[FileId]) -> bool {
    homes.contains(&frame.module().directory) || frame.in_caller(|caller, _| is_within(caller, homes)) == Some(true)
}

impl Instances {
    fn of(mut plan: Plan) -> Instances {
        plan.blocks.retain(|address, _| address.kind() != BlockKind::Ephemeral);
        Instances { plan, faults: Vec::new() }
    }

    fn reason(&self, cause: &tfeach_values::Cause) -> String {
        let is_it = |it: &&Finding| {
            cause.reason == tfeach_values::Reason::Failed && it.is_failure && it.site.touches(cause.span)
        };
        match self.faults.iter().find(is_it) {
            Some(fault) => format!("{}: {}", describe::cause(cause), fault.title()),
            None => describe::unexpanded(cause),
        }
    }

    /// The blocks whose instances are not known, each with the reason.
    pub fn unexpanded(&self) -> Vec<(&Address, String)> {
        self.plan.blocks.iter().filter_map(|(address, block)| Some((address, self.reason(&*block.unseen()?)))).collect()
    }

    pub fn tree(&self) -> Vec<Node> {
        let mut by_module = ByModule::default();
        for (address, block) in &self.plan.blocks {
            by_module.entry(address.module()).or_default().push((address, block));
        }
        nodes_of(self, &by_module, &Address::default())
    }

    /// The tree, then the totals.
    pub fn text(&self) -> String {
        let mut out = String::new();
        write_nodes(&self.tree(), 0, &mut out);
        format!("{out}{}{}\n", if out.is_empty() { "" } else { "\n" }, self.totals())
    }

    pub fn totals(&self) -> String {
        let of_kind =
            |kind| self.plan.blocks.iter().filter(move |(it, block)| it.kind() == kind && block.unseen().is_none());
        let total = |kind| of_kind(kind).filter_map(|(_, block)| block.expansion.count()).sum();
        let part = |count, noun: &str| format!("{count} {noun} instance{}", if count == 1 { "" } else { "s" });
        let others = [(total(BlockKind::Data), "data source"), (total(BlockKind::Module), "module")];
        let mut parts = vec![part(total(BlockKind::Managed), "resource")];
        parts.extend(
            others.into_iter().filter(|(count, _): &(usize, _)| *count > 0).map(|(count, noun)| part(count, noun)),
        );
        match self.unexpanded().len() {
            0 => format!("{}.", parts.join(", ")),
            unexpanded => format!("{}; {} not expanded.", parts.join(", "), counted(unexpanded, "block", "blocks")),
        }
    }
}

fn nodes_of(instances: &Instances, by_module: &ByModule, module: &Address) -> Vec<Node> {
    let blocks = by_module.get(module).into_iter().flatten();
    let (unused, used): (Vec<_>, Vec<_>) = blocks.partition(|(_, block)| block.expansion.count() == Some(0));
    let node = |(address, block): &(&Address, &Block)| node_of(instances, by_module, address, block);
    let mut nodes: Vec<Node> = used.into_iter().map(node).collect();
    if let Some(span) = unused.first().map(|(_, block)| block.header()) {
        let children = unused.into_iter().map(node).collect();
        nodes.push(Node {
            kind: NodeKind::Unused,
            label: "no instances".into(),
            remark: None,
            span,
            change: None,
            children,
        });
    }
    nodes
}

fn node_of(instances: &Instances, by_module: &ByModule, address: &Address, block: &Block) -> Node {
    let (label, span) = (printable(&address.name()), block.header());
    let mut node =
        Node { kind: NodeKind::Block(address.kind()), label, remark: None, span, change: None, children: Vec::new() };
    if let Some(cause) = block.unseen() {
        let remark = Some(printable(&format!("not expanded: {}", instances.reason(&cause))));
        return Node { kind: NodeKind::Unexpanded, remark, ..node };
    }
    for instance in block.instances(address) {
        let children = nodes_of(instances, by_module, &instance);
        let Some(key) = instance.key() else { return Node { children, ..node } };
        node.children.push(Node {
            kind: NodeKind::Instance,
            label: key.to_string(),
            remark: None,
            span,
            change: None,
            children,
        });
    }
    if !node.children.is_empty() {
        node.remark = Some(counted(node.children.len(), "instance", "instances"));
    }
    node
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
