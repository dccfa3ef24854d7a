//! Functions of paths, which touch no file. Parts are separated by `/`.

use super::strings::text;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::{Reason, Type, Value};

const PATH: &[Parameter] = &[Parameter::string("path")];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("abspath", PATH, Ty::String, absolute),
    Function::new("basename", PATH, Ty::String, |call| {
        let path = call.string(0);
        text(path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" }))
    }),
    Function::new("dirname", PATH, Ty::String, |call| text(&clean(call.string(0).trim_end_matches(|c| c != '/')))),
    Function::new("pathexpand", PATH, Ty::String, |call| {
        let is_unseen = is_in_home(call.string(0))?;
        if is_unseen { Ok(Value::unknown(Type::String, call.cause(Reason::Invocation))) } else { text(call.string(0)) }
    }),
];

fn absolute(call: &Call) -> Outcome {
    let path = call.string(0);
    if path.starts_with('/') || std::path::Path::new(path).is_absolute() {
        return text(&clean(&path.replace(std::path::MAIN_SEPARATOR_STR, "/")));
    }
    match call.environment.working_directory() {
        Ok(directory) => text(&clean(&format!("{directory}/{path}"))),
        Err(cause) => Ok(Value::unknown(Type::String, cause)),
    }
}

/// Whether the path starts at the home directory of whoever runs Terraform.
pub(super) fn is_in_home(path: &str) -> Result<bool, CallError> {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => Ok(true),
        Some(_) => Err(CallError::bad_value(0, "a `~` at the start of a path must be followed by `/`")),
        None => Ok(false),
    }
}

/// The parts that are left once each `.` and `..` is worked out. Those of an absolute path start with an empty one.
pub(super) fn parts(path: &str) -> Vec<&str> {
    let mut parts = if path.starts_with('/') { vec![""] } else { Vec::new() };
    for part in path.split('/') {
        match (part, parts.last()) {
            ("" | ".", _) | ("..", Some(&"")) => {}
            ("..", Some(&last)) if last != ".." => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    parts
}

pub(super) fn joined(parts: &[&str]) -> String {
    match parts {
        [] => ".".into(),
        [""] => "/".into(),
        _ => parts.join("/"),
    }
}

fn clean(path: &str) -> String {
    joined(&parts(path))
}
