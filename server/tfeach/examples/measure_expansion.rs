//! Counts the repeated resource blocks that expand in some environment, and why the others do not.
//! The arguments are repositories. `docs/accuracy.md` has the figures.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use tfeach::Disk;
use tfeach_eval::module::Repeat;
use tfeach_eval::providers::Mode;
use tfeach_eval::{Cancel, Inputs, Layout, Workspace};
use tfeach_plan::{Detail, Plan};
use tfeach_syntax::Span;

const EXPANDS: &str = "expands";

fn main() -> anyhow::Result<()> {
    let mut totals: BTreeMap<String, usize> = BTreeMap::new();
    for given in std::env::args_os().skip(1).map(PathBuf::from) {
        let mut own: BTreeMap<String, usize> = BTreeMap::new();
        for verdict in verdicts(dunce::canonicalize(&given)?) {
            *totals.entry(verdict.clone()).or_default() += 1;
            *own.entry(verdict).or_default() += 1;
        }
        println!("{}: {own:?}", given.display());
    }
    let (all, expanded) = (totals.values().sum::<usize>(), totals.get(EXPANDS).copied().unwrap_or_default());
    println!("{expanded} of {all} expand: {totals:?}");
    Ok(())
}

fn verdicts(root: PathBuf) -> Vec<String> {
    let workspace = Workspace::new(Arc::new(Disk::new(&root, Vec::new())), &root);
    let layout = Layout::of(&workspace, &[root], &Inputs::default());
    let mut verdicts: HashMap<Span, String> = HashMap::new();
    for resource in layout.modules.iter().flat_map(|module| module.resources.values()) {
        if resource.mode == Mode::Managed && Repeat::of(&resource.block).is_some() {
            verdicts.insert(resource.block.header(), "NoModuleInstance".into());
        }
    }
    for scenario in layout.scenarios.iter().filter(|it| !it.is_common_part()) {
        let plan = Plan::of(&workspace, &Arc::new(scenario.given_outright()), Detail::Keys, &Cancel::default());
        for block in plan.blocks.values() {
            if let Some(verdict) = verdicts.get_mut(&block.header()).filter(|it| *it != EXPANDS) {
                *verdict = block.unexpanded().map_or(EXPANDS.into(), |cause| format!("{:?}", cause.reason));
            }
        }
    }
    verdicts.into_values().collect()
}
