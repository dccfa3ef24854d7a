//! The values that a unit gives its module's variables: `inputs`, and what `extra_arguments` passes.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tfeach_syntax::{Expr, ExprKind, FileId, Span, Str};
use tfeach_values::convert::convert;
use tfeach_values::{Data, Marks, Type, Unknown, Value};

use super::config::{Config, Mode, Session, field, texts};
use super::{Unit, merge};
use crate::facts::{Facts, written_at};
use crate::module::Variable;
use crate::{ReadError, Run, Trust, from_command_line};

/// One thing that `extra_arguments` passes.
enum Argument {
    Environment(Str, Value),
    Variable(Str, Value),
    File(FileId),
    Unseen,
}

impl Run<'_> {
    /// Evaluates all of the Terragrunt configuration that the scenario has, if any, and tells the observer.
    pub fn evaluate_unit(&self) {
        let Some(unit) = &self.root_module().unit else { return };
        let session = Session::new(self, Mode::Observed, unit.folder);
        match session.unit_config() {
            Some(config) => config.evaluate_all(),
            None => _ = session.values_of_remote_unit(),
        }
    }

    /// The merged `inputs` of the scenario's unit, or else the `values` that a stack gives it.
    pub fn unit_inputs(&self) -> Option<Value> {
        let session = Session::new(self, Mode::Quiet, self.root_module().unit.as_ref()?.folder);
        session.unit_config().map(|it| it.merged("inputs")).or_else(|| session.values_of_remote_unit())
    }
}

/// Adds a unit's values to the facts, which hold those of `TF_VAR_` and of the values files so far.
pub(crate) fn supply(facts: &mut Facts, run: &Run) {
    let module = run.root_module();
    let Some(unit) = &module.unit else { return facts.lose_sight() };
    let session = Session::new(run, Mode::Quiet, unit.folder);
    let Some(config) = session.unit_config() else { return facts.lose_sight() };
    let arguments = arguments(&config, unit);
    // Inputs travel as `TF_VAR_`, which all else wins over.
    for argument in arguments.iter().rev() {
        if let Argument::Environment(name, value) = argument
            && let Some(variable) = module.variables.get(name)
        {
            facts.set_beneath(name, received(run, variable, value), value.origin());
        }
    }
    for (name, value, place) in entries(&config, unit) {
        let Some(variable @ Variable { name, .. }) = module.variables.get(&name) else { continue };
        // A null travels in a values file, which Terraform loads after `terraform.tfvars`.
        if value.is_null()
            && facts
                .place_of(name)
                .is_some_and(|it| !crate::paths::name_of(&crate::paths::path_of(it.file)).contains(".auto."))
        {
            facts.set(name, Some(value), place, Trust::Given);
        } else {
            facts.set_beneath(name, received(run, variable, &value), place);
        }
    }
    if !config.merged("inputs").is_known() || config.is_incomplete.get() {
        facts.lose_sight_beneath();
    }
    if unit.hides_values(run) {
        facts.lose_sight();
    }
    for argument in arguments {
        match argument {
            Argument::Variable(name, value) if let Some(variable) = module.variables.get(&name) => {
                facts.set(&name, received(run, variable, &value), value.origin(), Trust::Given);
            }
            Argument::File(file) => facts.load(run, file, Trust::Given),
            Argument::Unseen => facts.lose_sight(),
            Argument::Variable(..) | Argument::Environment(..) => {}
        }
    }
    // An include that was not read may pass values files, and another source may take other values.
    if run.takes_given_only() && (config.is_incomplete.get() || unit.is_source_assumed || unit.is_downloaded) {
        facts.lose_sight();
    }
}

/// Where each input is set, if the strongest file that has it writes it out.
fn places(config: &Config) -> FxHashMap<Str, Span> {
    let mut places = FxHashMap::default();
    for file in config.merged_files() {
        let own = config.setting(file, "inputs");
        for name in own.iter().filter_map(merge::entries).flat_map(|it| it.keys()) {
            places.remove(name);
        }
        let mut waiting: Vec<&Expr> = file.body().value("inputs").into_iter().collect();
        while let Some(expr) = waiting.pop() {
            waiting.extend(expr.as_call_of("merge").iter().flat_map(|call| call.args.iter().rev()));
            let ExprKind::Object(items) = &expr.kind else { continue };
            places.extend(items.iter().filter_map(|it| Some((it.key.as_string()?.clone(), it.span()))));
        }
    }
    places
}

/// What Terraform makes of a value that reaches it as text: a string as it is, and anything else as JSON.
fn received(run: &Run, variable: &Variable, value: &Value) -> Option<Value> {
    let value = no_longer_sensitive(value);
    let takes_text = variable.type_expression().is_none() || variable.declared().ty.is_primitive();
    if value.is_null() {
        return Some(plain(&value));
    }
    if takes_text {
        return Some(convert(&value, &Type::String).unwrap_or_else(|_| run.json(&value)));
    }
    match (value.as_str(), value.as_unknown()) {
        (Some(text), _) => match from_command_line(variable, text) {
            Some(parsed) => Some(written_at(&parsed, value.origin()).marked(value.marks())),
            // Text that is no expression fails, which the type can tell of unless it takes anything.
            None if variable.declared().ty.is_dynamic() => None,
            None => Some(value),
        },
        (_, Some(unknown)) if unknown.ty == Type::String => {
            Some(Value::from(unknown.related(Type::Dynamic)).part_of(&value))
        }
        _ => Some(plain(&value)),
    }
}

/// Terragrunt passes on plain values, which are no less secret for that.
fn no_longer_sensitive(value: &Value) -> Value {
    if !value.has_secret() {
        return value.clone();
    }
    let mask = if value.is_secret() { Marks::MASKED } else { Marks::empty() };
    value.map_parts(no_longer_sensitive).without_own(Marks::SECRET).marked(mask)
}

/// JSON has no sets, lists or maps: only tuples and objects.
fn plain(value: &Value) -> Value {
    let changed = match value.data() {
        Data::Null(_) => Value::null(Type::Dynamic),
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => Value::tuple(items.iter().map(plain).collect()),
        Data::Map(fields) | Data::Object(fields) => {
            Value::object(fields.iter().map(|(name, it)| (name.clone(), plain(it))).collect())
        }
        Data::Unknown(unknown) if !unknown.ty.is_primitive() => {
            Unknown::new(Type::Dynamic, unknown.cause.clone()).into()
        }
        _ => return value.clone(),
    };
    changed.at(value.origin()).marked(value.marks())
}

/// Notes which variables the unit sets, and from which files.
pub(super) fn survey(config: &Config, unit: &mut Unit) {
    let inputs = config.merged("inputs");
    let entries = entries(config, unit);
    unit.variables = inputs.is_known().then(|| entries.iter().map(|(name, ..)| name.clone()).collect());
    if inputs.is_known() && unit.is_read && !unit.hides_values(config.session.run) {
        unit.inputs = Some(entries.into_iter().map(|(name, _, place)| (name, place)).collect());
    }
    for argument in arguments(config, unit) {
        match argument {
            Argument::Environment(name, _) | Argument::Variable(name, _) => {
                if let Some(all) = &mut unit.variables {
                    all.insert(name);
                }
            }
            Argument::File(file) if config.session.run.workspace().source(file).is_ok() => unit.values_files.push(file),
            Argument::File(_) | Argument::Unseen => unit.inputs = None,
        }
    }
}

/// The inputs that are seen, each with its place.
fn entries(config: &Config, unit: &Unit) -> Vec<(Str, Value, Span)> {
    let (inputs, places) = (config.merged("inputs"), places(config));
    let entry = |(name, value): &(Str, Value)| {
        let place = places.get(name).copied().unwrap_or(value.origin());
        (name.clone(), value.clone().part_of(&inputs), if place.is_in_file() { place } else { unit.place })
    };
    merge::entries(&inputs).iter().flat_map(|it| it.iter()).map(entry).collect()
}

/// In the order in which Terraform gets them.
fn arguments(config: &Config, unit: &Unit) -> Vec<Argument> {
    let mut blocks = IndexMap::new();
    for file in config.merged_files() {
        for block in file.body().blocks_of("terraform").flat_map(|it| it.body.blocks_of("extra_arguments")) {
            blocks.insert(block.label(0), config.attributes(file, &block.body).at(block.header()));
        }
    }
    let (run, mut all) = (config.session.run, Vec::new());
    for block in blocks.values() {
        let passed = passed_by(block, unit, run);
        let is_for = |command: &str| texts(block, "commands").map(|it| it.iter().any(|it| it == command));
        match is_for("plan") {
            _ if passed.is_empty() => {}
            Some(true) => all.extend(passed),
            // What is passed to `apply` alone is in no plan, but decides what is live.
            Some(false) if is_for("apply") == Some(false) || !run.takes_given_only() => {}
            _ => all.push(Argument::Unseen),
        }
    }
    all
}

fn passed_by(block: &Value, unit: &Unit, run: &Run) -> Vec<Argument> {
    let mut passed = Vec::new();
    if let Some(variables) = field(block, "env_vars") {
        passed.extend((!variables.is_known()).then_some(Argument::Unseen));
        for (name, value) in variables.as_fields().iter().flat_map(|it| it.iter()) {
            passed.extend(name.strip_prefix("TF_VAR_").map(|name| Argument::Environment(name.into(), value.clone())));
            passed.extend(name.starts_with("TF_CLI_ARGS").then_some(Argument::Unseen));
        }
    }
    let file = |path: &str| unit.locate(run, Path::new(path));
    let words = field(block, "arguments").unwrap_or(Value::tuple(Vec::new()));
    passed.extend((!words.is_known()).then_some(Argument::Unseen));
    let mut words = words.as_items().unwrap_or_default().iter();
    while let Some(word) = words.next() {
        let start = word.as_str().or(word.as_unknown().map(|it| &it.prefix)).map_or("", Str::as_str);
        let (flag, operand, holder) = match start.split_once('=') {
            Some((flag, operand)) => (flag, operand, Some(word)),
            None if word.is_known() && matches!(start, "-var" | "-var-file") => {
                let next = words.next();
                (start, next.and_then(Value::as_str).map_or("", Str::as_str), next)
            }
            None if word.is_known() => continue,
            None => ("-var", "", None),
        };
        let holder = holder.filter(|it| it.is_known());
        passed.push(match (flag.trim_start_matches('-'), holder, operand.split_once('=')) {
            ("var", Some(holder), Some((name, text))) => {
                Argument::Variable(name.into(), Value::string(text).part_of(holder).at(holder.origin()))
            }
            ("var-file", Some(_), _) => Argument::File(file(operand)),
            ("var" | "var-file", ..) => Argument::Unseen,
            _ => continue,
        });
    }
    for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
        let Some(paths) = texts(block, name) else {
            passed.push(Argument::Unseen);
            continue;
        };
        for (path, file) in paths.iter().map(|path| (path, file(path))) {
            run.depend_on(crate::Dependency::File(file));
            if is_required || run.workspace().source(file).err() != Some(ReadError::Missing) {
                passed.push(Argument::File(file));
            } else if path.contains("//") || path.ends_with("/.tfvars") {
                // A part of its name is blank, as `get_env("STAGE", "")` leaves it until someone runs the unit.
                passed.push(Argument::Unseen);
            }
        }
    }
    passed
}
