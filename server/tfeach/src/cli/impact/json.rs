//! `--format json`.

use std::path::Path;

use serde_json::{Value, json};
use tfeach_check::impact::{Environment, Place, word};
use tfeach_eval::paths::{path_of, relative};
use tfeach_plan::impact::Change;

use super::Comparison;
use crate::cli::location::Location;

pub(super) fn render(all: &[Comparison], here: &Path) -> Value {
    let environments = all.iter().flat_map(|it| it.report.shown().map(move |own| environment(it, own, here)));
    json!({ "environments": environments.collect::<Vec<_>>() })
}

fn environment(comparison: &Comparison, environment: &Environment, here: &Path) -> Value {
    let change = |(change, place): (&Change, &Place)| {
        let Location { file, line, .. } = Location::of(place.span, comparison.side(place.is_in_base).workspace(), here);
        json!({
            "address": change.address.to_string(),
            "previous_address": change.previous.as_ref().map(ToString::to_string),
            "action": word(change.action),
            "certain": environment.is_certain(change),
            "attributes": change.attributes(),
            "file": file,
            "line": line,
        })
    };
    // A plan that rejects a move has no changes.
    let is_listed =
        |(change, _): &(&Change, &Place)| change.is_of_instance() && environment.impact.rejected_move.is_none();
    let mut changes: Vec<Value> =
        environment.impact.changes.iter().zip(&environment.places).filter(is_listed).map(change).collect();
    changes.sort_by(|a, b| a["address"].as_str().cmp(&b["address"].as_str()));
    let undecided = environment.undecided(comparison.analysis.workspace()).into_iter();
    json!({
        "root": relative(&path_of(environment.scenario.root), here),
        "name": Some(environment.scenario.name.as_str()).filter(|name| !name.is_empty()),
        "changes": changes,
        "undecided": undecided.map(|(address, reason)| json!({ "address": address, "reason": reason })).collect::<Vec<_>>(),
    })
}
