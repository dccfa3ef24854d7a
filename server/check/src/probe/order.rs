//! Which of many scenarios to ask first about a place. The order is a guess from the text; the answers are not.

use std::cmp::Reverse;

use super::{Effort, FEW_SCENARIOS, Probe};
use crate::prelude::*;

/// The text of no more values files than this is searched.
const MAX_SEARCHED: usize = 128;

impl Probe<'_> {
    /// The positions of the scenarios. The place's own root comes first, then those whose values file has the names that
    /// the loops around the place read. Among equals, each root has a turn before any has a second, since roots differ
    /// more than environments do.
    pub(super) fn likeliest_first(&self) -> Vec<usize> {
        if self.scenarios.len() <= FEW_SCENARIOS || self.effort == Effort::Complete {
            return (0..self.scenarios.len()).collect();
        }
        let (near, far) = self.names_read();
        let is_read = |entry: &Attribute| near.contains(&entry.name.name) || far.contains(&entry.name.name);
        let (mut turns, mut searched, mut ranks) = (FxHashMap::<FileId, usize>::default(), 0, Vec::new());
        for scenario in &self.scenarios {
            let turn = *turns.entry(scenario.root).and_modify(|turn| *turn += 1).or_default();
            let values = scenario.files().last().and_then(|file| self.analysis.workspace().source(file).ok());
            let values = values.filter(|it| it.body().tree.attributes.iter().any(is_read));
            searched += usize::from(values.is_some());
            let text = values.as_ref().map_or("", |values| if searched <= MAX_SEARCHED { &values.text } else { "" });
            let matches = near.iter().filter(|name| text.contains(name.as_str())).count();
            ranks.push((!self.is_home(scenario.root), values.is_none(), Reverse(matches), turn));
        }
        let mut positions: Vec<usize> = (0..ranks.len()).collect();
        positions.sort_by_key(|position| ranks[*position]);
        positions
    }

    /// The attribute names in the loops around the place, and in those of the calls that lead to its module.
    fn names_read(&self) -> (FxHashSet<Str>, FxHashSet<Str>) {
        let (mut near, mut far) = Default::default();
        for anchor in &self.anchors {
            let Ok(source) = self.analysis.workspace().source(anchor.file) else { continue };
            let around = source.around(*anchor);
            let loops = around.blocks.iter().filter_map(|block| collection(block));
            let inner = around.expressions.iter().filter_map(|expr| Some(&expr.as_for()?.clause.collection));
            loops.chain(inner).chain(around.expression()).for_each(|expr| add_names(expr, &mut near));
        }
        for module in self.above.iter().map(|directory| self.analysis.workspace().module(*directory)) {
            let calls = module.calls.values().filter(|it| it.directory.is_some_and(|it| self.above.contains(&it)));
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
