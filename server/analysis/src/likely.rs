//! Which of many scenarios to ask first about a place. The order is a guess from the text; the answers are not.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::module::Repeat;
use tfeach_eval::{Pass, Scenario};
use tfeach_syntax::{Block, Expr, FileId, Str};

use crate::analysis::Analysis;
use crate::probe::Probe;
use crate::tree::Surroundings;

/// With no more scenarios than this, the order hardly matters.
const FEW: usize = 4;
/// The text of no more values files than this is searched.
const MAX_SEARCHED: usize = 64;

impl Analysis {
    /// First come those whose values file has the names that the loops around the place read. Among equals, each
    /// root has a turn before any has a second, since roots differ more than environments do.
    pub(crate) fn likeliest_first<'a>(&self, probe: &'a Probe) -> Vec<&'a Pass> {
        let (near, far) = if probe.passes.len() > FEW { self.names_read(probe) } else { Default::default() };
        let (mut turns, mut searched) = (FxHashMap::<FileId, usize>::default(), 0);
        let mut score = |scenario: &Scenario| {
            let values = self.workspace().source(scenario.files().last()?).ok()?;
            let entries = values.body().tree.attributes.iter().map(|entry| &entry.name.name);
            let set = entries.filter(|name| near.contains(*name) || far.contains(*name)).count();
            searched += usize::from(set > 0);
            let is_searched = set > 0 && searched <= MAX_SEARCHED;
            Some(set + near.iter().filter(|name| is_searched && values.text.contains(name.as_str())).count())
        };
        let mut ranked = Vec::new();
        for pass in &probe.passes {
            if let Pass::Scenario(scenario) = pass {
                let turn = *turns.entry(scenario.root).and_modify(|turn| *turn += 1).or_default();
                ranked.push(((Reverse(score(scenario).unwrap_or_default()), turn), pass));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, pass)| pass).collect()
    }

    /// The attribute names in the loops around the place, and in those of the calls that lead to its module.
    fn names_read(&self, probe: &Probe) -> (FxHashSet<Str>, FxHashSet<Str>) {
        let (mut near, mut far) = Default::default();
        for anchor in &probe.anchors {
            let Ok(source) = self.workspace().source(anchor.file) else { continue };
            let around = Surroundings::of(&source, *anchor);
            let loops = around.blocks.iter().filter_map(|block| collection(block));
            loops.chain(around.expressions.first().copied()).for_each(|expr| add_names(expr, &mut near));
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
