//! Keeping what comes from `TF_VAR_`, `--var` and a state out of findings. In CI those hold credentials, marked or not.

use super::messages::hide_where;
use crate::findings::collector::Sighting;
use crate::prelude::*;

/// The scenario with no state and each variable that is given as text left unseen, if that changes it.
pub(crate) fn without_given(workspace: &Workspace, scenario: &Scenario) -> Option<Scenario> {
    let root = workspace.module(scenario.root);
    let mut blind = Scenario { state: None, ..scenario.clone() };
    for (input, _) in &scenario.inputs {
        if let tfeach_eval::Input::Text { name, .. } = input
            && root.variables.contains_key(name)
        {
            blind.unseen.insert(name.clone());
        }
    }
    (blind.unseen != scenario.unseen || scenario.state.is_some()).then_some(blind)
}

/// A finding that is worded the same without those values tells nothing of them. Any other keeps only the text that
/// is written in the files that it points at.
pub(crate) fn hide_given(workspace: &Workspace, sightings: &mut [Sighting], blind: &[Sighting]) {
    let known: FxHashSet<(Span, String)> =
        blind.iter().map(|it| (it.finding.span, it.finding.message.to_string())).collect();
    for Sighting { finding, .. } in sightings {
        if known.contains(&(finding.span, finding.message.to_string())) {
            continue;
        }
        finding.reads_given = true;
        let files: Vec<FileId> = finding.related.iter().map(|it| it.span.file).chain([finding.span.file]).collect();
        hide_unwritten(workspace, &files, &mut finding.message);
        finding.related.iter_mut().for_each(|it| hide_unwritten(workspace, &files, &mut it.message));
    }
}

pub fn hide_unwritten(workspace: &Workspace, files: &[FileId], message: &mut Message) {
    let is_written = |file: &FileId, text: &str| workspace.source(*file).is_ok_and(|it| it.text.contains(text));
    let is_unwritten = |text: &str| !files.iter().any(|file| is_written(file, text));
    hide_where(message, &|value| mask(value, &is_unwritten), &is_unwritten, &|_| false);
}

fn mask(value: &Value, is_unwritten: &dyn Fn(&str) -> bool) -> Value {
    let has_unwritten_key = value.as_fields().is_some_and(|fields| fields.keys().any(|key| is_unwritten(key)));
    let is_number = value.kind() == Kind::Number && value.is_known() && !value.is_null();
    let text = value.as_str().map(Str::to_string).or_else(|| is_number.then(|| show::brief(value)));
    if has_unwritten_key || text.is_some_and(|it| is_unwritten(&it)) {
        return value.clone().marked(Marks::MASKED);
    }
    value.map_parts(|part| mask(part, is_unwritten))
}
