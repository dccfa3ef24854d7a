//! Terragrunt's own functions. Those that run a program or ask a cloud are unseen, like any that tfeach does not know.

use std::path::{MAIN_SEPARATOR, Path};

use ecow::eco_format;
use path_clean::PathClean;
use tfeach_syntax::{Expr, Span, Str};
use tfeach_values::functions::CallError;
use tfeach_values::{Cause, Reason, Type, Unknown, Value};

use super::UNIT_FILE;
use super::config::{Config, File, unseen};
use crate::ReadError;
use crate::paths::relative;

type Outcome = Result<Value, CallError>;

/// Files that read each other in a chain are followed this far.
const MOST_READS: usize = 1_000;
const COMMANDS_WITH_VARIABLES: [&str; 7] = ["apply", "console", "destroy", "import", "plan", "push", "refresh"];

/// Nothing leaves the call to Terraform's functions.
pub(super) fn call(config: &Config, file: &File, expr: &Expr, name: &str, args: &[Value]) -> Option<Outcome> {
    let (folder, top) = (&*config.own.folder, config.session.run.workspace().root());
    let first = args.first().and_then(Value::as_str).map(Str::as_str);
    let parent = || included_folder(config, file, first);
    let hidden = || unseen(Reason::Function, eco_format!("{name}()"), expr.span);
    let text = match name {
        "get_terragrunt_dir" => Some(absolute(folder)),
        "get_original_terragrunt_dir" => Some(absolute(&config.session.folder)),
        "get_parent_terragrunt_dir" => parent().map(absolute),
        "path_relative_to_include" => parent().map(|parent| relative(folder, parent)),
        "path_relative_from_include" => parent().map(|parent| relative(parent, folder)),
        "get_repo_root" => Some(absolute(top)),
        "get_path_from_repo_root" => Some(relative(folder, top)),
        "get_path_to_repo_root" => Some(relative(top, folder)),
        "get_terraform_commands_that_need_vars" => {
            return Some(Ok(Value::list(Type::String, COMMANDS_WITH_VARIABLES.map(Value::string).into())));
        }
        "mark_as_read" => return args.first().cloned().map(Ok),
        "get_env" => return Some(Ok(get_env(config, args, expr.span))),
        "find_in_parent_folders" | "read_terragrunt_config" | "read_tfvars_file"
            if first.is_none() && !args.is_empty() =>
        {
            if args[0].is_known() {
                return Some(Err(CallError::wrong_kind(0, "the name of a file")));
            }
            return Some(Ok(Unknown::from_operands(Type::Dynamic, args).into()));
        }
        "find_in_parent_folders" => {
            return Some(find_above(config, first.unwrap_or(UNIT_FILE), args.get(1), expr.span));
        }
        "read_terragrunt_config" => return Some(read_config(config, first?, args.get(1), expr.span)),
        "read_tfvars_file" => return Some(Ok(read_values(config, first?, expr.span).unwrap_or_else(hidden))),
        // Terragrunt has these when it runs, so they never wait for an apply.
        "timestamp" | "uuid" | "bcrypt" | "run_cmd" | "sops_decrypt_file" => None,
        _ => return None,
    };
    Some(Ok(text.map_or_else(hidden, Value::string)))
}

fn absolute(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The folder of the included file that is meant, or the own if there is no include.
fn included_folder<'a>(config: &'a Config, file: &'a File, label: Option<&str>) -> Option<&'a Path> {
    match config.includes() {
        _ if file.source.id != config.own.source.id => Some(&file.folder),
        _ if config.is_incomplete.get() => None,
        [] => Some(&file.folder),
        [only] => Some(&only.folder),
        several => Some(&several.iter().find(|it| Some(it.label.as_str()) == label)?.folder),
    }
}

/// The environment of this process is not that of the deployment, and may hold credentials, so it is never read.
fn get_env(config: &Config, args: &[Value], span: Span) -> Value {
    let subject = eco_format!("get_env(\"{}\")", args.first().and_then(Value::as_str).map_or("…", Str::as_str));
    let default = args.get(1).and_then(|it| tfeach_values::convert::convert(it, &Type::String).ok());
    match default {
        Some(default) => config.session.assume(default, subject, span),
        None => Unknown::new(Type::String, Cause::new(Reason::Invocation, subject, span)).never_null().into(),
    }
}

fn find_above(config: &Config, name: &str, fallback: Option<&Value>, span: Span) -> Outcome {
    let top = config.session.run.workspace().root();
    for folder in config.own.folder.ancestors().skip(1).take_while(|it| it.starts_with(top)) {
        let path = folder.join(name).clean();
        match config.session.open(&path) {
            Err(ReadError::Missing) => {}
            Err(ReadError::Refused | ReadError::Encrypted) => return Ok(unseen(Reason::File, name, span)),
            _ => return Ok(Value::string(absolute(&path))),
        }
    }
    missing(config, name, fallback, span, "no folder above this one in the workspace has the file")
}

/// A missing file may be git-ignored, so a strict run concludes nothing from it.
fn missing(config: &Config, name: &str, fallback: Option<&Value>, span: Span, cause: &str) -> Outcome {
    match fallback {
        Some(fallback) => Ok(fallback.clone()),
        None if config.session.run.takes_given_only() => Ok(unseen(Reason::File, name, span)),
        None => Err(CallError::bad_value(0, cause)),
    }
}

fn read_config(config: &Config, name: &str, fallback: Option<&Value>, span: Span) -> Outcome {
    let session = config.session;
    let mut path = config.own.folder.join(name).clean();
    if matches!(session.open(&path), Err(ReadError::Directory)) {
        path.push(UNIT_FILE);
    }
    let (source, folder) = match (session.open(&path), path.parent()) {
        (Ok(source), Some(folder)) if !source.is_json() && !name.ends_with(super::STACK_FILE) => (source, folder),
        (Err(ReadError::Missing), _) => return missing(config, name, fallback, span, "the file does not exist"),
        _ => return Ok(unseen(Reason::File, session.shown(&path), span)),
    };
    // Terragrunt gives the attributes of this file as they are.
    if source.name() == super::stack::VALUES_FILE || session.reads.borrow().len() > MOST_READS {
        return Ok(unseen(Reason::Function, "read_terragrunt_config()", span));
    }
    let id = crate::paths::id_of(&path);
    if let Some(earlier) = session.reads.borrow().get(&id) {
        return earlier.clone().ok_or_else(|| CallError::bad_value(0, "the file is already being read, in a cycle"));
    }
    session.reads.borrow_mut().insert(id, None);
    let read = Config::new(session, folder.into(), source);
    let value = read.exported(&read.own);
    session.reads.borrow_mut().insert(id, Some(value.clone()));
    Ok(value)
}

/// A values file as JSON text.
fn read_values(config: &Config, name: &str, span: Span) -> Option<Value> {
    let values = constants(&*config.session.open(&config.own.folder.join(name)).ok()?)?;
    Some(config.session.run.json(&values.at(span)))
}

pub(super) fn constants(source: &crate::Source) -> Option<Value> {
    if !source.body().errors.is_empty() {
        return None;
    }
    let fields = source.assignments().iter().map(|it| Some((it.name.name.clone(), it.value.clone().ok()?)));
    Some(Value::object(fields.collect::<Option<_>>()?))
}
