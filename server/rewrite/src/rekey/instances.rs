//! Reading a block's instances in every caller and environment.

use tfeach_eval::paths;

use crate::prelude::*;

/// What was read of a block in one instance of its module, in one scenario.
pub struct Seen<T> {
    pub scenario: Arc<Scenario>,
    pub block: Address,
    /// Words for which one that is, such as "`module.a` in `prod`".
    pub context: String,
    pub value: T,
}

impl<T> Seen<T> {
    pub fn with<U>(&self, value: U) -> Seen<U> {
        Seen { scenario: self.scenario.clone(), block: self.block.clone(), context: self.context.clone(), value }
    }
}

/// What `read` makes of a block's instances, in each instance of its module in the first `most` deployments. Fails
/// where they are not known, since a guess could cost a live resource.
pub fn read_instances<T>(
    analysis: &Analysis,
    (module, item): (&Module, Item),
    most: usize,
    cancel: &Cancel,
    read: impl Fn(&Expansion, &Frame) -> Result<T, Reason>,
) -> Result<Vec<Seen<T>>, Reason> {
    let probe = analysis.probe(module.header(item), cancel).in_deployments();
    let mut all = Vec::new();
    for scenario in probe.scenarios.iter().take(most) {
        let place = scenario_words(analysis, scenario);
        let seen = probe.events(Pass::Scenario(scenario.clone()), |event, frame| {
            let Event::Expanded { expansion, .. } = event else { return None };
            let is_own = frame.module().directory == module.directory && frame.item() == Some(item);
            if let Expansion::Unknown(value) = expansion
                && (is_own || probe.leads_here(frame.module(), frame.item()?))
            {
                let why = value.first_pending().or(value.first_unknown()).map(|it| describe::unexpanded(&it.cause));
                return Some(Err(format!(
                    "the instances of `{}` are not known{place}: {}",
                    frame.address(),
                    why.unwrap_or_default()
                )));
            }
            let block = is_own.then(|| frame.address())?;
            let holder =
                if block.module().is_root() { "the root module".into() } else { format!("`{}`", block.module()) };
            Some(read(expansion, frame).map(|value| Seen {
                scenario: scenario.clone(),
                block,
                context: holder + &place,
                value,
            }))
        });
        all.extend(seen.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    Ok(all)
}

pub fn keys_in_deployments(
    analysis: &Analysis,
    block: (&Module, Item),
    cancel: &Cancel,
) -> Result<Vec<Seen<Vec<Option<InstanceKey>>>>, Reason> {
    read_instances(analysis, block, usize::MAX, cancel, |expansion, _| Ok(expansion.keys()))
}

fn scenario_words(analysis: &Analysis, scenario: &Scenario) -> String {
    let (root, top) = (paths::path_of(scenario.root), analysis.workspace().root());
    let folder = if *root == *top { String::new() } else { format!(" under `{}`", paths::relative(&root, top)) };
    if scenario.name.is_empty() { folder } else { format!("{folder} in `{}`", scenario.name) }
}
