//! Words for the environment, the instance and the round in which a value was met.

use tfeach_eval::Binding;

use crate::prelude::*;

/// The instance and the rounds of loops that an evaluation was in.
pub(super) struct Whereabouts {
    instance: Address,
    /// Outermost first.
    rounds: Vec<Round>,
}

struct Round {
    variable: Str,
    /// What tells this round from the others.
    value: Value,
    /// Whether `value` is the element, as opposed to its key.
    is_element: bool,
    /// Whether `value` is what the variable holds.
    is_bound: bool,
}

impl Whereabouts {
    pub fn of(frame: &Frame) -> Whereabouts {
        let instance = if frame.instance_key().is_some() { frame.address() } else { frame.module_address() };
        let mut rounds: Vec<Round> = frame.bindings().filter(|it| !it.stand_in).filter_map(Round::of).collect();
        rounds.reverse();
        Whereabouts { instance, rounds }
    }

    /// Also names a declaration that is not repeated.
    pub fn in_declaration(self, frame: &Frame) -> Whereabouts {
        Whereabouts { instance: frame.address(), ..self }
    }

    /// Such as `aws_vpc.a["x"] zone = "b"`. It is empty where there can be only one evaluation.
    pub fn text(&self, secrets: &Secrets) -> String {
        let round = |Round { variable, value, is_element, is_bound }: &Round| {
            // A map's key has the origin of its value, and is no secret for that.
            let value = if *is_element { show::brief(&secrets.mask(value)) } else { show::brief(value) };
            if *is_bound { format!("{variable} = {value}") } else { format!("{variable}[{value}]") }
        };
        let instance = Some(self.instance.to_string()).filter(|it| !it.is_empty());
        show::printable(&instance.into_iter().chain(self.rounds.iter().map(round)).collect::<Vec<_>>().join(" "))
    }
}

impl Round {
    fn of(Binding { binder, key, value, .. }: &Binding) -> Option<Round> {
        let is_of_set = key.depth() > 0 || identical(key, value);
        let by_key = |variable: &Str, is_bound| Round {
            variable: variable.clone(),
            value: key.clone(),
            is_element: is_of_set,
            is_bound,
        };
        match binder {
            Binder::Dynamic { iterator, .. } => Some(by_key(iterator, false)),
            Binder::For(clause) => Some(match (clause.key_variable(), clause.value_variable()?) {
                (Some(variable), _) => by_key(&variable.name, true),
                (None, variable) if value.depth() == 0 && value.is_known() => {
                    Round { value: value.clone(), is_element: true, ..by_key(&variable.name, true) }
                }
                (None, variable) => by_key(&variable.name, is_of_set),
            }),
            Binder::Splat | Binder::Template { .. } => None,
        }
    }
}

/// The shortest name that tells a scenario from the probe's others. It is empty if there is nothing to tell.
pub(crate) fn scenario_name(probe: &Probe, scenario: &Scenario) -> String {
    let root = probe.root_name(scenario.root);
    show::printable(&match (root.as_str(), scenario.name.as_str()) {
        ("", "") if probe.scenarios.len() > 1 => "default".into(),
        (name, "") | ("", name) => name.into(),
        (root, name) => format!("{root}/{name}"),
    })
}
