//! The built-in functions. `try`, `can` and the template functions need the evaluator and live there.

use std::sync::Arc;

use tfeach_syntax::{Span, Str};

use crate::convert::Mismatch;
use crate::{Cause, Value};

/// What functions need from outside. Paths are as the configuration gives them.
pub trait Environment {
    /// A file's text, as a string that remembers its source.
    fn read_text(&self, path: &str) -> Result<Value, FileError>;
    fn read_bytes(&self, path: &str) -> Result<Arc<[u8]>, FileError>;
    /// The files at or below a directory, relative to it, with `/` between the parts.
    fn files_below(&self, directory: &str, max_depth: usize) -> Result<Vec<Str>, FileError>;
    /// The directory that Terraform runs in, if that is known.
    fn working_directory(&self) -> Result<Str, Arc<Cause>>;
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

pub struct Function {
    pub name: &'static str,
    pub only_in_opentofu: bool,
}

pub fn lookup(_name: &str) -> Option<&'static Function> {
    todo!()
}

impl Function {
    /// `site` is the call, which unknown results name as their cause.
    pub fn call(&self, _args: &[Value], _site: Span, _environment: &dyn Environment) -> Result<Value, CallError> {
        todo!()
    }
}
