//! What applying a configuration does to the objects that exist, and which moves would spare them.
//!
//! Both sides are traced runs. In the second, each instance is judged as soon as its arguments are known, so that
//! those who read it see what Terraform would: new unknown attributes if it is replaced, and the old ones if not.

mod arguments;
mod pairing;
mod planner;
mod prior;
mod spelling;
mod waiting;

use std::sync::Arc;

use tfeach_eval::providers::Replacement;
use tfeach_eval::{Address, Cancel, Dependencies, Scenario, Workspace};
use tfeach_values::Cause;

pub use self::arguments::Difference;
pub use self::pairing::Pair;
use self::planner::Planner;
pub use self::prior::Prior;
use crate::{Moves, Plan};

/// Each round of pairing gets one step further along a chain of renamed objects that refer to each other.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Impact {
    /// Which instances there are. Their arguments are not kept.
    pub plan: Plan,
    /// In order of address.
    pub changes: Vec<Change>,
    /// The objects that moves would keep.
    pub pairs: Vec<Pair>,
    /// Where a move starts that Terraform rejects. It then plans nothing.
    pub rejected_move: Option<Address>,
    pub dependencies: Dependencies,
    /// How much work it was to evaluate the later side once.
    pub steps: u64,
    /// By the numbers in traces.
    objects: Vec<Address>,
}

#[derive(Clone)]
pub struct Change {
    /// After any move.
    pub address: Address,
    /// Where it was, if it moves.
    pub previous: Option<Address>,
    pub action: Action,
    /// Those that most surely force replacement come first.
    pub differences: Vec<Difference>,
    /// Why the action is not certain.
    pub doubt: Option<Doubt>,
    /// The object whose change brings this one about.
    pub follows: Option<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Destroy,
    Replace,
    Forget,
    Update,
    Create,
    Import,
    Move,
}

#[derive(Clone)]
pub enum Doubt {
    /// The address stands for any instance of a block that is not expanded.
    Instances(Arc<Cause>),
    /// The address is that of a module whose source is not at hand.
    Module,
    /// The address is that of a provider, whose settings change.
    Provider,
    /// The first difference may be none.
    Value,
    /// It is not known whether the first difference forces replacement.
    Replacement,
}

impl Impact {
    pub fn of(prior: &Prior, workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Impact {
        let declared = planner::declared_moves(workspace, scenario, cancel);
        let plan_with = |moves: &Moves| Planner::new(prior, &declared, moves).run(workspace, scenario, cancel);
        let impact = plan_with(&declared.moves);
        if let Some(from) = declared.moves.still_declared(&impact.plan) {
            // What would be lost once those moves are taken out is still worth knowing.
            return Impact { rejected_move: Some(from.clone()), ..plan_with(&Moves::default()) }.compacted();
        }
        let (mut moves, mut latest) = (declared.moves.clone(), None::<Impact>);
        let mut pairs = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let found = pairing::renames(prior, latest.as_ref().unwrap_or(&impact), &pairs);
            if found.is_empty() || cancel.is_cancelled() {
                break;
            }
            found.iter().for_each(|pair| moves.add(pair.from.clone(), pair.to.clone()));
            pairs.extend(found);
            if !pairing::has_more(&impact, &pairs) {
                break;
            }
            latest = Some(plan_with(&moves));
        }
        pairs.extend(pairing::shifts(prior, &impact));
        Impact { pairs, ..impact }.compacted()
    }

    /// An editor keeps the result for each environment, and the changes have the arguments that matter.
    fn compacted(mut self) -> Impact {
        self.plan.blocks.values_mut().for_each(|block| block.bodies = Default::default());
        self
    }

    /// What destroying all that exists would do.
    pub fn of_removal(prior: &Prior) -> Impact {
        let plan = Plan::default();
        let changes = prior.addresses.iter().filter_map(|it| planner::loss(prior, &plan, it, it)).collect();
        Impact { changes, ..Impact::default() }
    }

    pub fn change(&self, address: &Address) -> Option<&Change> {
        self.changes.binary_search_by(|it| it.address.cmp(address)).ok().map(|position| &self.changes[position])
    }

    /// The change that this one follows from in the end.
    pub fn first_cause<'a>(&'a self, change: &'a Change) -> &'a Change {
        let next = |it: &&'a Change| self.change(it.follows.as_ref()?);
        std::iter::successors(Some(change), next).take(self.changes.len()).last().unwrap_or(change)
    }
}

impl Change {
    fn new(address: &Address, old: &Address, action: Action) -> Change {
        let previous = Some(old.clone()).filter(|old| old != address);
        Change { address: address.clone(), previous, action, differences: Vec::new(), doubt: None, follows: None }
    }

    /// Its address before any move.
    pub fn old_address(&self) -> &Address {
        self.previous.as_ref().unwrap_or(&self.address)
    }

    /// Whether the address is that of one resource instance, which is known to exist or to be planned.
    pub fn is_of_instance(&self) -> bool {
        !matches!(self.doubt, Some(Doubt::Instances(_) | Doubt::Module | Doubt::Provider))
    }

    pub fn is_loss(&self) -> bool {
        matches!(self.action, Action::Destroy | Action::Replace)
    }

    /// Whether it is a loss, or is undecided between that and less.
    pub fn may_be_loss(&self) -> bool {
        self.is_loss() || self.action == Action::Update && (self.may_renew() || self.differences.is_empty())
    }

    /// Whether the object may be a new one afterwards.
    fn may_renew(&self) -> bool {
        matches!(self.action, Action::Create | Action::Replace)
            || self.differences.iter().any(|it| it.replacement != Replacement::Never)
    }

    /// The arguments that force its replacement, or else all that change.
    pub fn attributes(&self) -> Vec<&str> {
        let is_named = |it: &&Difference| self.action != Action::Replace || it.replacement == Replacement::Always;
        let mut paths: Vec<&str> = self.differences.iter().filter(is_named).map(|it| it.path.as_str()).collect();
        paths.dedup();
        paths
    }
}
