//! Which of many scenarios to ask first about a place. The order is a guess from the text; the answers are not.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::module::Repeat;
use tfeach_eval::{Pass, Scenario};
use tfeach_syntax::{Block, Expr, ExprKind, FileId, Str};

use crate::analysis::Analysis;
use crate::probe::Probe;
use crate::tree::Surroundings;

/// With no more scenarios than this, the order hardly matters.
const FEW: usize = 4;
/// The text of no more values files than this is searched.
const MAX_SEARCHED: usize = 128;

impl Analysis {
    /// First come those whose values file has the names that the loops around the place read. Among equals, each
    /// root has a turn before any has a second, since roots differ more than environments do.
    pub(crate) fn likeliest_first<'a>(&self, probe: &'a Probe) -> Vec<&'a Pass> {
        let (near, far) = if probe.passes.len() > FEW { self.names_read(probe) } else { Default::default() };
        let values = |scenario: &Scenario| self.workspace().source(scenario.files().last()?).ok();
        let mut turns: FxHashMap<FileId, usize> = FxHashMap::default();
        let mut ranked = Vec::new();
        for pass in &probe.passes {
            if let Pass::Scenario(scenario) = pass {
                let turn = *turns.entry(scenario.root).and_modify(|turn| *turn += 1).or_default();
                let values = values(scenario);
                let entries = values.iter().flat_map(|it| &it.body().tree.attributes).map(|entry| &entry.name.name);
                let is_set = entries.into_iter().any(|name| near.contains(name) || far.contains(name));
                ranked.push((values.filter(|_| is_set), turn, pass));
            }
        }
        let mut searched = 0;
        ranked.sort_by_cached_key(|(values, turn, _)| {
            searched += usize::from(values.is_some());
            let text = values.as_ref().filter(|_| searched <= MAX_SEARCHED).map_or("", |values| &values.text);
            (values.is_none(), Reverse(near.iter().filter(|name| text.contains(name.as_str())).count()), *turn)
        });
        ranked.into_iter().map(|(_, _, pass)| pass).collect()
    }

    /// The attribute names in the loops around the place, and in those of the calls that lead to its module.
    fn names_read(&self, probe: &Probe) -> (FxHashSet<Str>, FxHashSet<Str>) {
        let (mut near, mut far) = Default::default();
        for anchor in &probe.anchors {
            let Ok(source) = self.workspace().source(anchor.file) else { continue };
            let around = Surroundings::of(&source, *anchor);
            let loops = around.blocks.iter().filter_map(|block| collection(block));
            let inner = around.expressions.iter().filter_map(|expr| match &expr.kind {
                ExprKind::For(it) => Some(&it.clause.collection),
                _ => None,
            });
            loops.chain(inner).chain(around.expression()).for_each(|expr| add_names(expr, &mut near));
        }
        for module in probe.above.iter().map(|directory| self.workspace().module(*directory)) {
            let calls = module.calls.values().filter(|it| it.directory.is_some_and(|it| probe.above.contains(&it)));
            calls.filter_map(|call| collection(&call.block)).for_each(|expr| add_names(expr, &mut far));
        }
        (near, far)
    }
}

fn collection(block: &Block) -> Option<&Expr> {
    Repeat::of(block).map(|repeat| &repeat.attribute().value)
}

fn add_names(expr: &Expr, names: &mut FxHashSet<Str>) {
    expr.walk(&mut |inner| {
        names.extend(inner.as_attr().map(|attr| attr.name.name.clone()).filter(|it| !it.is_empty()))
    });
}
