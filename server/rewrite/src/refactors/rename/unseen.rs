//! What may set or read something under its old name, beyond the places that a rename edits.
//!
//! Terraform ignores such a value and takes the default, which could cost a live resource. With no default it stops.

use rayon::prelude::*;
use tfeach_check::occurrences::{Named, Reader, Symbol, is_in_name, readers_in_other_roots};
use tfeach_eval::paths::{id_of, name_of, path_of, relative};
use tfeach_eval::{Purpose, may_be_script, passed_values_files};
use tfeach_plan::impact::{Action, Change, Doubt};

use crate::engine::guard::{counterpart, deployments_and_doubts};
use crate::engine::losses;
use crate::prelude::*;
use crate::refactors::place_of;

const WAYS_ON: &str = "Give the inputs with `--var-file` or in tfeach.toml, or use `--no-moves` if nothing is deployed";

/// A value that is converted to a type loses the attributes that the type lacks, and an optional one takes its default.
pub(super) fn require_seen_values(analysis: &Analysis, symbol: &Symbol, cancel: &Cancel) -> Result<(), Reason> {
    if analysis.inputs().assume == Assume::NoState {
        return Ok(());
    }
    for opaque in &symbol.opaque {
        let mut probe = analysis.probe(opaque.span, cancel);
        // A place in a Terragrunt file has no module, and its scenarios are deployments already.
        if !probe.homes.is_empty() {
            probe = probe.in_deployments();
        }
        let is_unseen = |event: &Event, frame: &Frame| match event {
            Event::Reached { value, .. } => opaque.hides_attribute(value).then_some(()),
            Event::Expanded { block, expansion: Expansion::Unknown(_) } => {
                (block.span().contains(opaque.span) || probe.leads_here(frame.module(), frame.item()?)).then_some(())
            }
            _ => None,
        };
        let hides = |scenario: &Arc<Scenario>| {
            takes_outside_inputs(analysis, scenario)
                && !probe.events(Pass::Scenario(scenario.clone()), is_unseen).is_empty()
        };
        let (name, place) = (&symbol.name, place_of(analysis, opaque.span));
        let reason = format!("the value at {place} may have `{name}` out of sight, which Terraform would ignore");
        if probe.scenarios.iter().any(hides) {
            return Err(format!("{reason}. {WAYS_ON}"));
        }
        // What another root in sight puts out is renamed with the attribute, so that is no doubt here.
        if let Some(doubt) = probe.doubts().iter().find(|it| !it.scenario.given_only && hides(&it.scenario)) {
            return Err(crate::engine::doubt::refusal(doubt, &reason));
        }
    }
    Ok(())
}

/// `lookup(local.sizes, var.stage, 1)` would fall back in silence where the stage has the old name.
pub(super) fn require_seen_uses(draft: &Draft, new: &str) -> Result<(), Reason> {
    let found = std::cell::OnceCell::new();
    let is_new = |it: &Value| it.as_str().is_some_and(|text| text == new);
    let has_new = |it: &Value| access::names(it).iter().any(|name| name == new) || it.parts().any(is_new);
    let observe = |event: &Event, _: &Frame| {
        let (expr, may_ask) = match event {
            Event::Called { expr, call, args: [collection, key, ..], .. }
                if matches!(call.plain_name(), "lookup" | "contains" | "index") =>
            {
                let is_searched_for = call.plain_name() != "lookup" && !collection.is_known() && is_new(key);
                (expr, is_searched_for || !key.is_known() && has_new(collection))
            }
            Event::Picked { expr, collection } => (expr, has_new(collection)),
            Event::Compared { expr, left, right } => {
                (expr, is_new(left) && !right.is_known() || is_new(right) && !left.is_known())
            }
            _ => return,
        };
        if may_ask {
            _ = found.set(draft.backward(expr.span));
        }
    };
    for scenario in deployments_and_doubts(draft) {
        draft.after().observe(&Arc::new(counterpart(draft, &scenario)), draft.cancel, &observe);
    }
    match found.get().map(|span| place_of(draft.before, *span)) {
        Some(place) => Err(format!("the code at {place} may ask for the old key, with a value that is not known")),
        None => Ok(()),
    }
}

/// A block that tfeach cannot read may repeat over the same data, and would get no move.
pub(super) fn require_seen_code(draft: &Draft) -> Result<(), Reason> {
    let workspace = draft.before.workspace();
    let modules = losses::modules(draft);
    match modules.iter().find(|it| !it.is_read_in_full(workspace)) {
        Some(module) => Err(format!(
            "`{}` has code that is not installed or cannot be read, and the key may reach a block there",
            relative(&module.path, workspace.root())
        )),
        None => Ok(()),
    }
}

/// Two plans look the same wherever both are unknown. Only how those values are computed tells whether the key is in
/// them, as it is in `for_each = var.enabled ? local.apps : {}`. Without all the moves, what reads an instance changes.
pub(super) fn require_decided(draft: &Draft, has_all_moves: bool) -> Result<(), Reason> {
    let is_undecided =
        |it: &&Change| it.doubt.is_some() && it.action != Action::Move && (has_all_moves || !it.is_of_instance());
    let undecided_in = |scenario: &Arc<Scenario>| {
        let impact = losses::impact_of_rename(draft, scenario);
        let change = impact.changes.iter().find(is_undecided)?;
        let what = match change.doubt {
            Some(Doubt::Instances(_) | Doubt::Module) => "whose instances are not known",
            _ => "in a value that is not known",
        };
        Some(format!("the key may reach `{}`, {what}", change.address))
    };
    deployments_and_doubts(draft).par_iter().find_map_first(undecided_in).map_or(Ok(()), Err)
}

/// An example is given none. Nor is a library, which is evaluated by itself only because all its callers are examples.
fn takes_outside_inputs(analysis: &Analysis, scenario: &Scenario) -> bool {
    let is_library = scenario.inputs.is_empty() && !analysis.layout().callers(scenario.root).is_empty();
    scenario.kind == Purpose::Deployment && !is_library
}

/// Another root may take its keys from an output whose value changes, through a state that tfeach cannot follow.
/// Returns the note for that output.
pub(super) fn readers(analysis: &Analysis, output: &str, cancel: &Cancel) -> Result<String, Reason> {
    let readers = readers_in_other_roots(analysis, output.trim_start_matches("output."));
    let is_unseen = |it: &&Reader| it.reads(analysis, Effort::Complete, cancel, &|_| true).is_none();
    match readers.iter().filter(|_| analysis.inputs().assume != Assume::NoState).find(is_unseen) {
        Some(reader) => {
            Err(format!("the value of `{output}` would change, and {} may read it", place_of(analysis, reader.span)))
        }
        None if readers.is_empty() => Ok(format!("the value of `{output}` changes")),
        None => Ok(format!("the value of `{output}` changes, so apply its root before you plan any that reads it")),
    }
}

/// Refuses where the old name would be ignored in silence, and otherwise returns notes.
pub(super) fn setters(draft: &Draft, symbol: &Symbol, new: &str) -> Result<Vec<String>, Reason> {
    let (analysis, workspace, mut notes) = (draft.before, draft.before.workspace(), Vec::new());
    let has_terragrunt = analysis.layout().has_terragrunt;
    for (module, item) in &symbol.items {
        let Item::Variable(position) = item else { continue };
        let (variable, is_attribute) = (&module.variables[*position], symbol.kind == Named::Attribute);
        let deployments: Vec<_> = analysis.deployments().into_iter().filter(|it| it.root == module.directory).collect();
        let doubts = analysis.layout().doubts(workspace, analysis.inputs(), std::slice::from_ref(module));
        let loose =
            doubts.into_iter().filter(|it| it.loose_end.is_some() && it.scenario.unseen.contains(&variable.name));
        // A call that is not followed keeps the version that it pins, or fails. Terragrunt's inputs would be ignored.
        let (callers, others): (Vec<_>, Vec<_>) = loose.partition(|it| it.scenario.driven && !has_terragrunt);
        notes.extend(
            callers.into_iter().filter_map(|it| it.loose_end).map(|it| format!("{it}, and may need the new name")),
        );
        let mut sign = others.into_iter().find_map(|it| it.loose_end);
        let script = (!deployments.is_empty()).then(|| script_setting(workspace, module, &variable.name)).flatten();
        let way_on = if script.is_none() && sign.is_some() { WAYS_ON } else { "Change that first" };
        if let Some(unit) = module.unit.as_ref().filter(|unit| unit.inputs.is_none()) {
            let file = relative(&path_of(unit.file), workspace.root());
            sign.get_or_insert(format!("`{file}` has inputs that are out of sight"));
        }
        if let Some(sign) =
            (!is_attribute && !deployments.is_empty()).then(|| script_setting(workspace, module, new)).flatten()
        {
            return Err(format!("{sign} already, which the variable would take"));
        }
        let (address, has_default) = (module.address(*item), variable.declared().default.is_some());
        let is_unset = deployments.iter().any(|it| !it.is_set(workspace, &variable.name));
        let may_be_live = analysis.inputs().assume != Assume::NoState;
        let is_set_outside =
            |it: &Arc<Scenario>| !it.is_set(workspace, &variable.name) && takes_outside_inputs(analysis, it);
        if symbol.is_optional && !has_default && may_be_live && deployments.iter().any(is_set_outside) {
            let name = &symbol.name;
            return Err(format!(
                "`{address}` is set out of sight, and Terraform would ignore `{name}` there. {WAYS_ON}"
            ));
        }
        let is_ignored = if is_attribute { symbol.is_optional } else { has_default };
        for scenario in deployments.iter().filter(|_| !is_attribute) {
            let is_set = counterpart(draft, scenario).is_set(draft.after().workspace(), &new.into());
            if is_set != scenario.is_set(workspace, &variable.name) {
                let name = if is_set { new } else { &variable.name };
                return Err(format!("an environment sets `{name}` in a way that cannot be renamed"));
            }
        }
        match script.or(sign) {
            Some(sign) if is_ignored && may_be_live => {
                return Err(format!("{sign}, and Terraform would ignore the old name there. {way_on}"));
            }
            Some(sign) => notes.push(format!("{sign}, and may need the new name")),
            None if is_unset => {
                let risk = if is_ignored { ", or Terraform takes the default in silence" } else { "" };
                notes.push(format!("whatever sets `{address}` from outside the repository needs the new name{risk}"));
            }
            None => {}
        }
    }
    notes.dedup();
    Ok(notes)
}

/// The first file that has `TF_VAR_name` or `-var name=`, that gives it to a workspace of HCP Terraform, or that sets
/// it and may be a script's `-var-file`.
fn script_setting(workspace: &Workspace, root: &Module, name: &str) -> Option<String> {
    let files: Vec<FileId> =
        workspace.files_below(workspace.root(), &|_| true).iter().map(|it| id_of(&it.path)).collect();
    let ending = |file: FileId| name_of(&path_of(file)).rsplit_once('.').map(|(_, ending)| ending.to_string());
    let may_run_terraform = |file: &FileId| {
        let path = path_of(*file);
        may_be_script(name_of(&path)) || ending(*file).is_none() || FileKind::of(&path) == Some(FileKind::Config)
    };
    let sign = |file: FileId| format!("`{}` sets `{name}`", relative(&path_of(file), workspace.root()));
    let mut passed = FxHashSet::default();
    for file in files.iter().copied().filter(may_run_terraform) {
        let text = workspace.searchable_text(file);
        let is_workspace_variable = text.contains("\"tfe_variable\"") && text.contains(&format!("\"{name}\""));
        if (is_workspace_variable || passes(&text, name)) && root.files().all(|own| own != file) {
            return Some(sign(file));
        }
        passed.extend(passed_values_files(&text).iter().filter_map(|it| Some(it.rsplit_once('.')?.1.to_string())));
    }
    let is_entry = |line: &str| {
        let rest = line.trim_start().trim_start_matches('"').strip_prefix(name);
        rest.is_some_and(|it| it.trim_start().starts_with('=') || it.starts_with("\":"))
    };
    // A file with Terraform's own ending is an environment or a loose end.
    let is_passed =
        |file: &FileId| FileKind::of(&path_of(*file)).is_none() && ending(*file).is_some_and(|it| passed.contains(&it));
    files.into_iter().filter(is_passed).find(|file| workspace.searchable_text(*file).lines().any(is_entry)).map(sign)
}

fn passes(script: &str, name: &str) -> bool {
    script.match_indices(name).any(|(at, _)| {
        let (before, after) = (&script[..at], &script[at + name.len()..]);
        let is_flag = before.trim_end_matches([' ', '=', '"', '\'']).ends_with("-var") && after.starts_with('=');
        is_flag || before.ends_with("TF_VAR_") && !after.starts_with(is_in_name)
    })
}
