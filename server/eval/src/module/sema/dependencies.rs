//! What waits for what, as finely as Terraform orders it: each input and output of a module stands alone.

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{Expr, Span};

use crate::module::Use;
use crate::{Item, Module, Workspace, limits};

/// Calls can multiply at each level. Past this many, a module is taken as one whose source is not at hand.
const MAX_SCOPES: usize = 5_000;

/// One step of a cycle.
pub struct Link {
    pub name: String,
    /// The reference to the next step, if it is written anywhere.
    pub reference: Span,
}

/// One shortest cycle through each group of declarations that wait for one another. Each starts in `module`.
pub fn cycles(workspace: &Workspace, module: &Module) -> Vec<Vec<Link>> {
    let mut suspects = Vec::new();
    for item in in_circles(module) {
        let Item::Call(call) = item else {
            suspects.push(Part::Item(item));
            continue;
        };
        suspects.extend([Part::Whole(call), Part::Expansion(call)]);
        suspects.extend((0..module.calls[call].block.body.attributes.len()).map(|it| Part::Argument(call, it)));
    }
    suspects.sort();
    let mut fine = Graph::new(workspace, module, suspects.iter().copied().collect());
    fine.explore(suspects.into_iter());
    knots(&fine.graph).iter().filter_map(|knot| fine.shortest_cycle(knot)).collect()
}

/// Taking each call as a whole is cheap and misses nothing, so called modules are read only where that finds a cycle.
fn in_circles(module: &Module) -> Vec<Item> {
    // In order, so an item's node is found by a search.
    let items: Vec<Item> = module.items().collect();
    let node = |item: &Item| items.binary_search(item).unwrap_or_default() as u32;
    let edges = items.iter().flat_map(|item| module.users(*item).iter().map(move |user| (item, user)));
    let graph: DiGraph<(), ()> = DiGraph::from_edges(edges.map(|(item, user)| (node(item), node(user))));
    knots(&graph).iter().flatten().map(|index| items[index.index()]).collect()
}

/// The groups in which every node waits for every other.
fn knots<N, E>(graph: &DiGraph<N, E>) -> Vec<Vec<NodeIndex>> {
    // Of the library's two algorithms, this is the one that does not recurse.
    let mut groups = petgraph::algo::kosaraju_scc(graph);
    groups.retain(|group| group.len() > 1 || group.iter().any(|it| graph.contains_edge(*it, *it)));
    groups
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part {
    Item(Item),
    /// An argument of a call, by their positions.
    Argument(usize, usize),
    /// A call's `count`, `for_each` and `depends_on`, which everything in the module waits for.
    Expansion(usize),
    /// Everything in a call.
    Whole(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Node {
    /// 0 for the module being checked.
    scope: usize,
    part: Part,
}

/// A module as one chain of calls reaches it.
struct Scope {
    module: Arc<Module>,
    /// The calling scope, and the call's position in it.
    caller: Option<(usize, usize)>,
}

struct Graph<'a> {
    workspace: &'a Workspace,
    /// The parts of the first scope to keep to.
    suspects: FxHashSet<Part>,
    scopes: Vec<Scope>,
    entered: FxHashMap<(usize, usize), Option<usize>>,
    graph: DiGraph<Node, Span>,
    indices: FxHashMap<Node, NodeIndex>,
}

impl<'a> Graph<'a> {
    fn new(workspace: &'a Workspace, module: &Module, suspects: FxHashSet<Part>) -> Graph<'a> {
        let scopes = vec![Scope { module: workspace.module(module.directory), caller: None }];
        let (entered, graph, indices) = Default::default();
        Graph { workspace, suspects, scopes, entered, graph, indices }
    }

    fn index(&mut self, node: Node) -> NodeIndex {
        *self.indices.entry(node).or_insert_with(|| self.graph.add_node(node))
    }

    fn explore(&mut self, starts: impl Iterator<Item = Part>) {
        for part in starts {
            self.index(Node { scope: 0, part });
        }
        let mut next = 0;
        while next < self.graph.node_count() {
            let from = NodeIndex::new(next);
            for (node, span) in self.awaited(self.graph[from]) {
                if node.scope > 0 || self.suspects.contains(&node.part) {
                    let to = self.index(node);
                    self.graph.add_edge(from, to, span);
                }
            }
            next += 1;
        }
    }

    fn callers(&self, scope: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(self.scopes[scope].caller, |(outer, _)| self.scopes[*outer].caller)
    }

    fn enter(&mut self, scope: usize, call: usize) -> Option<usize> {
        if let Some(known) = self.entered.get(&(scope, call)) {
            return *known;
        }
        let has_room = self.scopes.len() < MAX_SCOPES && self.callers(scope).count() < limits::MODULE_DEPTH;
        let directory = self.scopes[scope].module.calls[call].directory.filter(|_| has_room);
        let inner = directory.map(|it| self.workspace.module(it)).filter(|it| it.exists()).map(|module| {
            self.scopes.push(Scope { module, caller: Some((scope, call)) });
            self.scopes.len() - 1
        });
        self.entered.insert((scope, call), inner);
        inner
    }

    fn awaited(&mut self, Node { scope, part }: Node) -> Vec<(Node, Span)> {
        let module = self.scopes[scope].module.clone();
        let mut edges = Vec::new();
        let mut implied = |scope, part| edges.push((Node { scope, part }, Span::NONE));
        if let Some((outer, call)) = self.scopes[scope].caller {
            implied(outer, Part::Expansion(call));
            if let Part::Item(Item::Variable(position)) = part {
                let mut arguments = self.scopes[outer].module.calls[call].block.body.attributes.iter();
                if let Some(argument) = arguments.position(|it| it.name.name == module.variables[position].name) {
                    implied(outer, Part::Argument(call, argument));
                }
            }
        }
        let mut follow = |used: &Use| self.referent(scope, used).map(|node| (node, used.expr.span));
        match part {
            Part::Item(item) => module.uses(item, &mut |used| {
                // A validation reads its own variable, and a resource that names itself has a rule of its own.
                let counts = |(node, _): &(Node, Span)| matches!(item, Item::Local(_)) || *node != Node { scope, part };
                edges.extend(follow(used).filter(counts));
            }),
            Part::Argument(call, position) => {
                let argument = &module.calls[call].block.body.attributes[position];
                module.uses_in(Item::Call(call), argument, &mut |used| edges.extend(follow(used)));
            }
            Part::Expansion(call) => {
                for argument in ["count", "for_each", "depends_on"]
                    .iter()
                    .filter_map(|it| module.calls[call].block.body.attribute(it))
                {
                    module.uses_in(Item::Call(call), argument, &mut |used| edges.extend(follow(used)));
                }
            }
            Part::Whole(call) => edges.extend(self.contents(scope, call).into_iter().map(|node| (node, Span::NONE))),
        }
        edges
    }

    fn contents(&mut self, scope: usize, call: usize) -> Vec<Node> {
        let mut nodes = vec![Node { scope, part: Part::Expansion(call) }];
        if let Some(inner) = self.enter(scope, call) {
            nodes.extend(self.scopes[inner].module.items().filter_map(|item| match item {
                Item::Call(call) => Some(Node { scope: inner, part: Part::Whole(call) }),
                Item::Other(_) => None,
                _ => Some(Node { scope: inner, part: Part::Item(item) }),
            }));
        } else {
            let arguments = self.scopes[scope].module.calls[call].block.body.attributes.iter().enumerate();
            let given =
                arguments.filter(|(_, it)| !matches!(it.name.name.as_str(), "count" | "for_each" | "depends_on"));
            nodes.extend(given.map(|(position, _)| Node { scope, part: Part::Argument(call, position) }));
        }
        nodes
    }

    fn referent(&mut self, scope: usize, used: &Use) -> Option<Node> {
        let call = match self.scopes[scope].module.resolve(&used.target)? {
            Item::Call(call) => call,
            item => return Some(Node { scope, part: Part::Item(item) }),
        };
        // After a computed key or a splat, Terraform no longer sees which output is read.
        let step = if used.step.and_then(Expr::index_key).is_some_and(|key| key.is_literal_key()) {
            used.next_step
        } else {
            used.step
        };
        let Some(output) = step.and_then(|it| it.as_attr()) else {
            return Some(Node { scope, part: Part::Whole(call) });
        };
        let inner = self.enter(scope, call);
        Some(
            match inner
                .and_then(|inner| Some((inner, self.scopes[inner].module.outputs.get_index_of(&output.name.name)?)))
            {
                Some((scope, position)) => Node { scope, part: Part::Item(Item::Output(position)) },
                None => Node { scope, part: Part::Expansion(call) },
            },
        )
    }

    /// A knot that lies wholly in a called module is left to that module's own check.
    fn shortest_cycle(&self, knot: &[NodeIndex]) -> Option<Vec<Link>> {
        let start = *knot.iter().min_by_key(|it| self.graph[**it]).filter(|it| self.graph[**it].scope == 0)?;
        let mut unvisited: FxHashSet<NodeIndex> = knot.iter().copied().collect();
        let mut reached_from = FxHashMap::default();
        let mut waiting = VecDeque::from([start]);
        while unvisited.contains(&start) {
            for edge in self.graph.edges(waiting.pop_front()?).filter(|edge| unvisited.remove(&edge.target())) {
                reached_from.insert(edge.target(), (edge.source(), *edge.weight()));
                waiting.push_back(edge.target());
            }
        }
        let before = |(node, _): &(NodeIndex, Span)| reached_from.get(node).copied().filter(|_| *node != start);
        let backwards = std::iter::successors(reached_from.get(&start).copied(), before);
        let mut links: Vec<Link> =
            backwards.map(|(node, reference)| Link { name: self.name(self.graph[node]), reference }).collect();
        links.reverse();
        Some(links)
    }

    fn name(&self, Node { scope, part }: Node) -> String {
        let module = &self.scopes[scope].module;
        let own = match part {
            Part::Item(item) => module.address(item).to_string(),
            Part::Argument(call, position) => {
                let call = &module.calls[call];
                format!("module.{}.var.{}", call.name, call.block.body.attributes[position].name.name)
            }
            Part::Expansion(call) | Part::Whole(call) => module.address(Item::Call(call)).to_string(),
        };
        self.callers(scope)
            .fold(own, |name, (outer, call)| format!("module.{}.{name}", self.scopes[outer].module.calls[call].name))
    }
}
