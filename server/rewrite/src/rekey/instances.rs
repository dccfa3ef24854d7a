//! Reading a block's instances in every caller and environment.

use tfeach_eval::{Doubt, paths};

use crate::prelude::*;

/// How many scenarios offers are drawn from, since they are asked for whenever the cursor moves.
const SAMPLED: usize = 4;

/// What was read of a block in one instance of its module, in one scenario.
pub struct Seen<T> {
    pub scenario: Arc<Scenario>,
    pub block: Address,
    /// Words for which one that is, such as "`module.a` in `prod`".
    pub context: String,
    pub value: T,
    /// Set if the scenario stands for inputs that are out of sight.
    doubt: Option<Arc<Doubt>>,
}

impl<T> Seen<T> {
    pub fn with<U>(&self, value: U) -> Seen<U> {
        Seen {
            scenario: self.scenario.clone(),
            block: self.block.clone(),
            context: self.context.clone(),
            value,
            doubt: self.doubt.clone(),
        }
    }

    /// The reason to refuse, with the doubt that it comes from.
    pub fn refusal(&self, reason: Reason) -> Reason {
        with_doubt(self.doubt.as_deref(), reason)
    }

    /// Whether the other is the same deployment with its inputs in doubt, and so says what is live if it says anything.
    pub fn is_overruled_by(&self, other: &Seen<T>) -> bool {
        let (own, doubted) = (&self.scenario, &other.scenario);
        let is_same = (own.root, &own.name, &self.block) == (doubted.root, &doubted.name, &other.block);
        is_same && self.is_in_sight() && !other.is_in_sight() && doubted.state.is_some()
    }

    pub fn is_in_sight(&self) -> bool {
        self.doubt.is_none()
    }
}

fn with_doubt(doubt: Option<&Doubt>, reason: Reason) -> Reason {
    match doubt {
        Some(doubt) => crate::engine::doubt::refusal(doubt, &reason),
        None => reason,
    }
}

/// What `read` makes of a block's instances, in each instance of its module in every deployment and every doubt.
/// Fails where they are not known, since a guess could cost a live resource. With `Effort::Quick` it reads a sample.
pub fn read_instances<T>(
    analysis: &Analysis,
    block: (&Module, Item),
    effort: Effort,
    cancel: &Cancel,
    read: impl Fn(&Expansion, &Frame) -> Result<T, Reason>,
) -> Result<Vec<Seen<T>>, Reason> {
    read_instances_or(analysis, block, effort, cancel, read, |_| None)
}

/// The same, but where the instances are not known, `stored` may tell them from a state.
pub fn read_instances_or<T>(
    analysis: &Analysis,
    (module, item): (&Module, Item),
    effort: Effort,
    cancel: &Cancel,
    read: impl Fn(&Expansion, &Frame) -> Result<T, Reason>,
    stored: impl Fn(&Frame) -> Option<T>,
) -> Result<Vec<Seen<T>>, Reason> {
    let probe = analysis.probe(module.header(item), cancel).in_deployments().unfocused();
    let mut scenarios: Vec<_> = probe.scenarios.iter().map(|it| (it.clone(), None)).collect();
    if effort == Effort::Quick {
        scenarios.truncate(SAMPLED);
    } else if module.has_state(item) {
        scenarios.extend(probe.doubts().into_iter().map(|it| (it.scenario.clone(), Some(Arc::new(it)))));
    }
    let needs_keys = analysis.inputs().assume != Assume::NoState;
    let mut all = Vec::new();
    for (scenario, doubt) in scenarios {
        let place = scenario_words(analysis, &scenario);
        let seen = probe.events(Pass::Scenario(scenario.clone()), |event, frame| {
            let Event::Expanded { expansion, .. } = event else { return None };
            // Each Terragrunt unit has the block in a module of its own.
            let is_own = frame.item().is_some_and(|it| frame.module().header(it) == module.header(item));
            let stored = (is_own && expansion.count().is_none()).then(|| stored(frame)).flatten();
            if let Expansion::Unknown(value) = expansion
                && needs_keys
                && stored.is_none()
                && (is_own || probe.leads_here(frame.module(), frame.item()?))
            {
                return Some(Err(unknown_instances(&frame.address(), &place, value, doubt.is_some())));
            }
            let block = is_own.then(|| frame.address())?;
            let holder =
                if block.module().is_root() { "the root module".into() } else { format!("`{}`", block.module()) };
            let (scenario, context, doubt) = (scenario.clone(), holder + &place, doubt.clone());
            Some(stored.map_or_else(|| read(expansion, frame), Ok).map(|value| Seen {
                scenario,
                block,
                context,
                value,
                doubt,
            }))
        });
        all.extend(seen.into_iter().collect::<Result<Vec<_>, _>>().map_err(|it| with_doubt(doubt.as_deref(), it))?);
    }
    Ok(all)
}

fn unknown_instances(block: &Address, place: &str, value: &Value, is_doubt: bool) -> Reason {
    let unknown = value.first_pending().or(value.first_unknown());
    if is_doubt {
        let why = unknown.map(|it| format!(": {}", describe::cause(&it.cause))).unwrap_or_default();
        return format!("the instances of `{block}` are not known{place}{why}");
    }
    let why = match unknown.map(|it| &it.cause) {
        // One workspace says nothing of the others.
        Some(cause) if cause.subject == "terraform.workspace" => {
            format!("{}; name each environment in `tfeach.toml`", describe::cause(cause))
        }
        cause => cause.map(|it| describe::unexpanded(it)).unwrap_or_default(),
    };
    format!(
        "the instances of `{block}` are not known{place}: {why}. Take the keys from `--state`, or with nothing deployed use `--no-moves`"
    )
}

pub fn keys_in_deployments(
    analysis: &Analysis,
    block: (&Module, Item),
    cancel: &Cancel,
) -> Result<Vec<Seen<Vec<Option<InstanceKey>>>>, Reason> {
    read_instances(analysis, block, Effort::Complete, cancel, |expansion, _| Ok(expansion.keys()))
}

fn scenario_words(analysis: &Analysis, scenario: &Scenario) -> String {
    let (root, top) = (paths::path_of(scenario.root), analysis.workspace().root());
    let folder = if *root == *top { String::new() } else { format!(" under `{}`", paths::relative(&root, top)) };
    if scenario.name.is_empty() { folder } else { format!("{folder} in `{}`", scenario.name) }
}
