//! The objects that exist: those that an earlier configuration made, or those in a state.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tfeach_eval::providers::Schema;
use tfeach_eval::{Address, BlockKind, Cancel, Dependencies, Object, Scenario, State, Workspace};

use super::planner::Planner;
use crate::{Body, Plan};

#[derive(Default)]
pub struct Prior {
    /// It is empty for a state.
    pub plan: Plan,
    /// Resource instances, stand-ins for those that are not known, and calls whose source is not at hand.
    pub addresses: BTreeSet<Address>,
    pub dependencies: Dependencies,
    /// By the numbers in traces.
    pub(super) objects: Vec<Address>,
    /// A digest of each provider's settings.
    pub(super) providers: BTreeMap<Address, u64>,
    pub(super) state: Option<Arc<State>>,
}

impl Prior {
    pub fn applied(workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Prior {
        Planner::default().survey(workspace, scenario, cancel)
    }

    pub fn stored(state: Arc<State>) -> Prior {
        let addresses = state.objects.keys().filter(|it| it.kind() == BlockKind::Managed).cloned().collect();
        Prior { addresses, state: Some(state), ..Prior::default() }
    }

    pub(super) fn body(&self, address: &Address, schema: Option<&Schema>) -> Cow<'_, Body> {
        match self.object(address) {
            Some(object) => Cow::Owned(body_of(object, schema)),
            None => Cow::Borrowed(self.plan.body(address)),
        }
    }

    pub(super) fn object(&self, address: &Address) -> Option<&Object> {
        self.state.as_ref()?.objects.get(address)
    }
}

pub(super) fn body_of(object: &Object, schema: Option<&Schema>) -> Body {
    Body::of_fields(&object.attributes(schema, |_| true))
}
