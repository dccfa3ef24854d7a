//! The scenarios that someone may have applied, and whose instances may therefore be live.

use std::sync::Arc;

use tfeach_eval::{Input, Scenario};
use tfeach_syntax::Str;

use crate::Analysis;

impl Analysis {
    /// In a root with environments, the scenario without one leaves unseen what they set. Here it takes its
    /// defaults, or is left out if it lacks a value and so cannot be run.
    pub(crate) fn deployments(&self) -> Vec<Arc<Scenario>> {
        let deployment = |scenario: &Arc<Scenario>| {
            if scenario.picked.is_some() || scenario.contested.is_empty() || scenario.driven {
                return Some(scenario.clone());
            }
            let can_run = scenario.contested.iter().all(|name| self.has_value(scenario, name));
            can_run.then(|| Arc::new(Scenario { contested: Arc::default(), ..Scenario::clone(scenario) }))
        };
        self.layout().scenarios.iter().filter_map(deployment).collect()
    }

    fn has_value(&self, scenario: &Scenario, variable: &Str) -> bool {
        let gives = |input: &Input| match input {
            Input::Text { name, .. } => name == variable,
            Input::File(file) => {
                self.workspace().source(*file).is_ok_and(|it| it.body().tree.attribute(variable).is_some())
            }
        };
        let root = self.workspace().module(scenario.root);
        let is_optional = root.variables.get(variable).is_none_or(|it| it.declared().default.is_some());
        is_optional || scenario.inputs.iter().any(gives)
    }
}
