//! Functions that read files.

use tfeach_syntax::normalized;

use super::encodings::base64;
use super::paths::{HOST, is_in_home};
use super::regex_syntax::literal;
use super::regexes::Pattern;
use super::{Call, CallError, FileError, FileOutcome, Function, Outcome, Parameter, Ty};
use crate::{Cause, Marks, Reason, Value};

/// The bodies see the marks, so that a secret path is not named as the cause of an unseen result.
pub(super) const PATH: Parameter = Parameter::string("path").or_marked().or_unknown();

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("file", &[PATH], Ty::String, |call| with_file(call, |path| call.environment.read_text(path).map(Ok))),
    Function::new("filebase64", &[PATH], Ty::String, |call| with_bytes(call, base64)),
    Function::new("fileexists", &[PATH], Ty::Bool, |call| {
        let exists = |path: &str| match call.environment.read_bytes(path) {
            Err(FileError::Missing) => Ok(Ok(Value::bool(false))),
            read => read.map(|_| Ok(Value::bool(true))),
        };
        with_file(call, |path| call.environment.remembered(call, &|| exists(path)))
    }),
    Function::new("fileset", &[PATH, Parameter { name: "pattern", ..PATH }], Ty::SetOfStrings, |call| {
        finish(call, || call.environment.remembered(call, &|| file_set(call).map(Ok)))
    }),
];

pub(super) fn with_bytes(call: &Call, convert: fn(&[u8]) -> Outcome) -> Outcome {
    with_file(call, |path| call.environment.remembered(call, &|| Ok(convert(&call.environment.read_bytes(path)?))))
}

fn with_file(call: &Call, read: impl FnOnce(&str) -> FileOutcome) -> Outcome {
    let path = call.string(0);
    let is_unseen = is_in_home(path)?;
    finish(
        call,
        || if is_unseen { Err(FileError::Unseen(Cause::new(Reason::File, path, call.site))) } else { read(path) },
    )
}

/// Reads if the arguments are known, and gives the result their marks.
fn finish(call: &Call, read: impl FnOnce() -> FileOutcome) -> Outcome {
    let secret = call.args.iter().fold(Marks::empty(), |marks, arg| marks | arg.marks() & Marks::SECRET);
    let ty = call.function.returns.get().clone();
    if !call.args.iter().all(Value::is_known) {
        return Ok(Value::from(call.unknown(ty)).marked(secret));
    }
    let result = match read() {
        Ok(outcome) => outcome?,
        Err(FileError::Directory) => return Err(CallError::bad_value(0, "the path names a directory, not a file")),
        Err(FileError::NotUtf8) => {
            return Err(CallError::bad_value(0, "the file is not UTF-8 text; `filebase64` reads any bytes"));
        }
        Err(_) if !secret.is_empty() => Value::unknown(ty, call.cause(Reason::File)),
        Err(FileError::Missing) => Value::unknown(ty, Cause::new(Reason::File, call.string(0), call.site)),
        Err(FileError::Unseen(cause)) => Value::unknown(ty, cause),
    };
    Ok(result.marked(secret))
}

/// Terraform joins the path and the pattern first, so either may hold wildcards or `..`.
fn file_set(call: &Call) -> Result<Value, FileError> {
    let (path, pattern) = (HOST.with_slashes(call.string(0)), HOST.with_slashes(call.string(1)));
    let whole = format!("{}/{pattern}", if path.is_empty() { "." } else { path.trim_end_matches('/') });
    let (base, whole) = (HOST.parts(&path), HOST.parts(&whole));
    let first_wild = whole.iter().position(|part| part.contains(SPECIAL));
    let (directory, globs) = whole.split_at(first_wild.unwrap_or(whole.len().saturating_sub(1)));
    let depth = if globs.contains(&"**") { usize::MAX } else { globs.len() };
    let files = match call.environment.files_below(&HOST.joined(directory), depth) {
        Err(FileError::Missing) => Default::default(),
        listed => listed?,
    };
    let mut found = Vec::new();
    if !files.is_empty() {
        let pattern = glob_pattern(globs).and_then(|source| Pattern::get(&source).ok());
        let unseen = || FileError::Unseen(call.cause(Reason::Function));
        let (pattern, may_match) = (pattern.ok_or_else(unseen)?, name_filter(globs.last().unwrap_or(&"")));
        for file in files.iter().filter(|file| file.rsplit('/').next().is_some_and(&may_match)) {
            if !pattern.regex().ok_or_else(unseen)?.is_match(file) {
                continue;
            }
            let file: Vec<&str> = directory.iter().copied().chain(file.split('/')).collect();
            found.push(Value::string(normalized(&relative(&base, &file))));
        }
    }
    Ok(Value::set(Ty::SetOfStrings.get().clone(), found))
}

/// How a name starts and ends rules out most files, and often all, which spares compiling the regular expression.
fn name_filter(glob: &str) -> impl Fn(&str) -> bool {
    let start = glob.split(SPECIAL).next().unwrap_or_default();
    let tail = glob.rsplit_once('*').map(|it| it.1).filter(|tail| !tail.contains(['?', '[', '\\']));
    let endings: Vec<&str> = match tail.map(|tail| (tail, tail.strip_suffix('}').and_then(|it| it.rsplit_once('{')))) {
        Some((_, Some((_, choices)))) if !choices.contains('}') => choices.split(',').collect(),
        Some((plain, _)) if !plain.contains(['{', '}']) => vec![plain],
        _ => vec![""],
    };
    move |name| name.starts_with(start) && endings.iter().any(|ending| name.ends_with(ending))
}

fn relative(base: &[&str], file: &[&str]) -> String {
    let shared = base.iter().zip(file).take_while(|(a, b)| a == b).count();
    HOST.joined(&[&vec![".."; base.len() - shared], &file[shared..]].concat())
}

/// The regular expression for a glob's parts. `None` for one that is malformed, which Terraform notices
/// only for some names, and for braces that nest or hold a `/`, which OpenTofu alone understands.
fn glob_pattern(globs: &[&str]) -> Option<String> {
    let mut pattern = "(?s)^".to_owned();
    let mut is_deep = false;
    for (position, &glob) in globs.iter().enumerate() {
        // Directly after a `**`, Terraform reads another as `*`.
        is_deep = glob == "**" && !is_deep;
        pattern.push_str(&match (is_deep, position + 1 == globs.len()) {
            (true, true) => ".+".to_owned(),
            (true, false) => "(?:.+/)?".to_owned(),
            (false, true) => name_pattern(glob)?,
            (false, false) => name_pattern(glob)? + "/",
        });
    }
    Some(pattern + "$")
}

fn name_pattern(glob: &str) -> Option<String> {
    let (mut pattern, mut chars, mut in_braces) = (String::new(), glob.chars(), false);
    while let Some(c) = chars.next() {
        let piece = match (c, in_braces) {
            ('*', _) => "[^/]*".into(),
            ('?', _) => "[^/]".into(),
            ('[', _) => class_pattern(&mut chars)?,
            ('\\', _) => literal(chars.next()?),
            ('{', true) => return None,
            ('{', false) => "(?:".into(),
            (',', true) => "|".into(),
            ('}', true) => ")".into(),
            _ => literal(c),
        };
        in_braces = c == '{' || in_braces && c != '}';
        pattern.push_str(&piece);
    }
    (!in_braces).then_some(pattern)
}

/// Only `^` negates a class: to Terraform, `[!a]` is `!` or `a`.
fn class_pattern(chars: &mut std::str::Chars) -> Option<String> {
    let (mut members, mut negation) = (String::new(), "");
    loop {
        match chars.next()? {
            '^' if members.is_empty() && negation.is_empty() => negation = "^/",
            ']' | '-' if members.is_empty() || members.ends_with('-') => return None,
            ']' => return Some(format!("[{negation}{members}]")),
            '-' => members.push('-'),
            '\\' => members.push_str(&literal(chars.next()?)),
            c => members.push_str(&literal(c)),
        }
    }
}
