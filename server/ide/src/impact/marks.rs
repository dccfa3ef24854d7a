//! What an edit does to each block, for hints, hover and the tree.

use std::collections::BTreeMap;

use tfeach_check::impact::{Environment, Report, Standing, word};
use tfeach_eval::Purpose;
use tfeach_plan::impact::{Action, Change};

use crate::hover::Hover;
use crate::prelude::*;
use crate::{Node, NodeKind};

const MOST_LISTED: usize = 10;

/// A report may be of an earlier snapshot, so blocks are found in it by name and not by place.
#[derive(Clone, Copy, Default)]
pub struct Marks<'a>(pub Option<&'a Report>);

impl<'a> Marks<'a> {
    /// Such as ` (−1, 2 replaced)`, for the environment that loses the most. It is empty if nothing changes.
    pub(crate) fn label(self, analysis: &Analysis, header: Span) -> String {
        let counts = self.changes(analysis, header).into_iter().map(|(_, changes)| {
            let count = |action| changes.iter().filter(|it| it.action == action && it.doubt.is_none()).count();
            [Action::Destroy, Action::Replace, Action::Create, Action::Move].map(count)
        });
        let [destroyed, replaced, created, moved] = counts.max().unwrap_or_default();
        let parts = [(created, "+", ""), (destroyed, "−", ""), (replaced, "", " replaced"), (moved, "", " moved")];
        let parts: Vec<String> =
            parts.iter().filter(|it| it.0 > 0).map(|(count, sign, word)| format!("{sign}{count}{word}")).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }

    pub(crate) fn describe(self, analysis: &Analysis, header: Span, page: &mut Hover) {
        let mut lists: BTreeMap<Vec<String>, Vec<Str>> = BTreeMap::new();
        for (environment, changes) in self.changes(analysis, header) {
            let row = |it: &&Change| {
                let mark = if environment.is_certain(it) { "" } else { "?" };
                show::printable(&format!("{}{mark} {}", word(it.action), environment.detail(it).replace('`', "")))
            };
            let more = (changes.len() > MOST_LISTED).then(|| format!("# … {} more", changes.len() - MOST_LISTED));
            let rows = changes.iter().take(MOST_LISTED).map(row).chain(more).collect();
            lists.entry(rows).or_default().push(environment.name(analysis.workspace()).replace("`", "'"));
        }
        for (rows, names) in lists.into_iter().take(3) {
            let place = if names == ["."] { String::new() } else { format!(", in {}", describe::names(&names, 3)) };
            page.say(show::printable(&format!("Since the last commit{place}:")));
            page.show(rows.join("\n"));
        }
    }

    /// Says on each node what becomes of it, and adds those that are destroyed.
    pub fn mark_tree(self, root: FileId, name: &str, nodes: &mut [Node]) {
        let environment = self.environments().find(|it| it.scenario.root == root && it.scenario.name == name);
        let changes = environment.into_iter().flat_map(|it| &it.impact.changes);
        changes.for_each(|change| mark(nodes, &change.address.steps, change));
    }

    fn environments(self) -> impl Iterator<Item = &'a Environment> {
        let all = self.0.into_iter().flat_map(|it| &it.environments);
        all.filter(|it| it.standing == Standing::Compared && it.scenario.kind != Purpose::Test)
    }

    /// The changes to the instances of a block, or to those in a module call, losses first.
    fn changes(self, analysis: &Analysis, header: Span) -> Vec<(&'a Environment, Vec<&'a Change>)> {
        let module =
            self.0.filter(|it| !it.environments.is_empty()).and_then(|_| analysis.layout().module_with(header.file));
        let Some(name) = module.and_then(|it| Some(it.address(it.item_at(header)?))) else { return Vec::new() };
        let of_environment = |environment: &'a Environment| {
            let is_own = |address: &Address| {
                let block = environment.impact.plan.blocks.get(address);
                block.is_some_and(|it| it.header().file == header.file)
            };
            let is_under = |change: &&Change| {
                let mut steps = change.address.steps.iter().enumerate();
                steps.any(|(position, step)| step.name == name && is_own(&change.address.prefix(position + 1).block()))
            };
            let mut changes: Vec<&Change> = environment.impact.changes.iter().filter(is_under).collect();
            changes.sort_by_key(|it| it.action);
            (!changes.is_empty()).then_some((environment, changes))
        };
        self.environments().filter_map(of_environment).collect()
    }
}

fn mark(nodes: &mut [Node], steps: &[tfeach_eval::AddressStep], change: &Change) {
    let Some((step, rest)) = steps.split_first() else { return };
    let Some(mut node) = nodes.iter_mut().find(|it| it.label == step.name.as_str()) else { return };
    if let Some(label) = step.key.as_ref().map(ToString::to_string) {
        let position = node.children.iter().position(|it| it.label == label).unwrap_or_else(|| {
            let (span, change) = (node.span, Some(Action::Destroy));
            node.children.push(Node {
                kind: NodeKind::Instance,
                label,
                remark: None,
                span,
                change,
                children: Vec::new(),
            });
            node.children.len() - 1
        });
        node = &mut node.children[position];
    }
    match rest {
        [] => node.change = Some(change.action).filter(|_| change.doubt.is_none()),
        _ => mark(&mut node.children, rest, change),
    }
}
