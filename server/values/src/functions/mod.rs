//! The built-in functions. `try`, `can` and the template functions need the evaluator and live there.

mod call;
mod casts;
mod charsets;
mod dates;
mod encodings;
mod files;
mod flatten;
mod format;
mod hashes;
mod mappings;
mod merge;
mod networks;
mod numeric;
mod paths;
mod picking;
mod queries;
mod regex_syntax;
mod regexes;
mod sequences;
mod sets;
mod signature;
mod stand_ins;
mod strings;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tfeach_syntax::Str;

use crate::convert::Mismatch;
use crate::{Cause, NumberError, Value};
pub use call::{Call, Outcome};
pub use casts::convert_to;
pub use regexes::MAX_CACHED_PATTERNS;
pub use signature::{Function, Parameter, Ty};

/// Each file of functions has one table.
static TABLES: &[&[Function]] = &[
    // One a line.
    charsets::FUNCTIONS,
    dates::FUNCTIONS,
    encodings::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    hashes::FUNCTIONS,
    networks::FUNCTIONS,
    numeric::FUNCTIONS,
    casts::FUNCTIONS,
    flatten::FUNCTIONS,
    mappings::FUNCTIONS,
    merge::FUNCTIONS,
    picking::FUNCTIONS,
    queries::FUNCTIONS,
    sequences::FUNCTIONS,
    sets::FUNCTIONS,
    paths::FUNCTIONS,
    regexes::FUNCTIONS,
    strings::FUNCTIONS,
];

pub fn all() -> impl Iterator<Item = &'static Function> {
    TABLES.iter().copied().flatten()
}

/// `core::upper` is another name for `upper`.
pub fn lookup(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| all().chain(casts::REMOVED).map(|function| (function.name, function)).collect());
    BY_NAME.get(name.strip_prefix("core::").unwrap_or(name)).copied()
}

pub type FileOutcome = Result<Outcome, FileError>;

/// What functions need from outside. Paths are as the configuration gives them.
pub trait Environment {
    /// A file's text, as a string that remembers its source.
    fn read_text(&self, path: &str) -> Result<Value, FileError>;
    fn read_bytes(&self, path: &str) -> Result<Arc<[u8]>, FileError>;
    /// The files at or below a directory, relative to it, with `/` between the parts.
    fn files_below(&self, directory: &str, max_depth: usize) -> Result<Arc<[Str]>, FileError>;
    /// The directory that Terraform runs in, if that is known.
    fn working_directory(&self) -> Result<Str, Arc<Cause>>;
    /// The result of a call that searches or digests files. It may be remembered, since each instance repeats it.
    fn remembered(&self, _call: &Call, run: &dyn Fn() -> FileOutcome) -> FileOutcome {
        run()
    }
    /// When the plan is taken to be made, in seconds since 1970, if at any particular time.
    fn plan_time(&self) -> Option<u64> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum FileError {
    /// Nothing is there now. It may be generated or git-ignored, so its content is unseen.
    Missing,
    Directory,
    NotUtf8,
    /// tfeach may not, or cannot, look.
    Unseen(Arc<Cause>),
}

#[derive(Clone, Debug)]
pub struct CallError {
    /// The position of the argument at fault, after any `...` is expanded.
    pub argument: Option<usize>,
    pub problem: CallProblem,
}

#[derive(Clone, Debug)]
pub enum CallProblem {
    ArgumentCount {
        min: usize,
        max: Option<usize>,
    },
    Null,
    /// The argument does not convert to the parameter's type.
    Mismatch(Box<Mismatch>),
    /// The argument is the wrong kind of value whatever it holds. `wanted` reads "a list or tuple".
    WrongKind {
        wanted: &'static str,
    },
    /// The arguments have fitting types and bad values. The text quotes none of them.
    BadValue(String),
    /// The text is not the YAML, JSON or CSV that it is decoded as.
    Decode(DecodeError),
    Limit(&'static str),
}

#[derive(Clone, Debug)]
pub struct DecodeError {
    /// A byte offset in the decoded text.
    pub offset: usize,
    pub kind: DecodeErrorKind,
    /// Quotes none of the text.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeErrorKind {
    Syntax,
    SeveralDocuments,
    ByteOrderMark,
    TrailingComma,
    Limit,
}

impl CallProblem {
    /// Blames the argument at this position.
    pub fn at(self, argument: usize) -> CallError {
        CallError { argument: Some(argument), problem: self }
    }
}

impl From<CallProblem> for CallError {
    fn from(problem: CallProblem) -> CallError {
        CallError { argument: None, problem }
    }
}

impl From<NumberError> for CallError {
    fn from(error: NumberError) -> CallError {
        match error {
            NumberError::Malformed => CallError::bad_values("the result is not a number"),
            NumberError::Limit => CallProblem::Limit(crate::Number::LIMITS).into(),
        }
    }
}

impl CallError {
    pub fn bad_value(argument: usize, text: impl Into<String>) -> CallError {
        CallProblem::BadValue(text.into()).at(argument)
    }

    /// No one argument is to blame.
    pub fn bad_values(text: impl Into<String>) -> CallError {
        CallProblem::BadValue(text.into()).into()
    }

    pub fn wrong_kind(argument: usize, wanted: &'static str) -> CallError {
        CallProblem::WrongKind { wanted }.at(argument)
    }
}

/// Refuses a result of this [`Value::weight`] if it is past the limit. Ask before building it.
pub fn allow_weight(weight: usize) -> Result<(), CallError> {
    if weight > Value::MAX_WEIGHT { Err(CallProblem::Limit(Value::LIMITS).into()) } else { Ok(()) }
}

/// Refuses a string of this many bytes if it is past the limit.
pub fn allow_bytes(length: usize) -> Result<(), CallError> {
    allow_weight(length / Value::BYTES_PER_WEIGHT)
}

/// Whether the function gives the same for a list in any order.
pub fn ignores_order(name: &str) -> bool {
    let is_of_sets = matches!(name, "toset" | "setunion" | "setintersection" | "setsubtract");
    is_of_sets || matches!(name, "length" | "sort" | "contains" | "one" | "sum" | "max" | "min" | "alltrue" | "anytrue")
}

/// Whether the function picks or pairs the elements of a list by their positions.
pub fn takes_positions(name: &str) -> bool {
    matches!(name, "element" | "zipmap" | "slice")
}

/// Whether the function makes one text of the text that is its first argument.
pub fn transforms_text(name: &str) -> bool {
    let is_trim = matches!(name, "trimspace" | "trimprefix" | "trimsuffix");
    is_trim || matches!(name, "lower" | "upper" | "title" | "replace" | "substr" | "basename" | "file")
}
