//! The names that most files of this crate use.

pub(crate) use std::cell::{Cell, RefCell};
pub(crate) use std::path::Path;
pub(crate) use std::sync::Arc;

pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use tfeach_eval::module::{
    DeclarationProblem, Repeat, Target, Use, Variable, dynamic_iterator, is_count_index,
};
pub(crate) use tfeach_eval::paths::{FileKind, id_of, name_of, path_of};
pub(crate) use tfeach_eval::providers::{BlockSchema, Mode};
pub(crate) use tfeach_eval::settings::{Dialect, Settings};
pub(crate) use tfeach_eval::spelling::nearest;
pub(crate) use tfeach_eval::{
    Address, Binder, Cache, Cancel, Dependency, Event, Expansion, Fault, Frame, Item, LoopSite, Module, Observer, Pass,
    Reach, ReadError, RepeatProblem, Run, Scenario, Source, Workspace, constant, limits,
};
pub(crate) use tfeach_syntax::{
    Attribute, BinaryOp, Block, Body, Bound, Call, Expr, ExprKind, FileId, For, Part, Span, Str, SyntaxError,
    SyntaxErrorKind, TemplateForm,
};
pub(crate) use tfeach_values::access::{self, AccessError};
pub(crate) use tfeach_values::convert::{Mismatch, Problem, Step, convert};
pub(crate) use tfeach_values::decode::{self, Note};
pub(crate) use tfeach_values::functions::{self, CallProblem, DecodeError, DecodeErrorKind, Environment};
pub(crate) use tfeach_values::operators::{self, OperatorError};
pub(crate) use tfeach_values::{
    AttributeType, Data, Kind, Marks, Piece, Reason, Shape, Text, Type, Value, shape, show,
};

pub(crate) use crate::keys::{Chooser, Key};
pub(crate) use crate::rules::support::comparison::has_fixed_type;
pub(crate) use crate::rules::support::data::Miss;
pub(crate) use crate::rules::support::missing_file::{MissingFile, exists};
pub(crate) use crate::rules::support::nested::{self, Fit, Nested};
pub(crate) use crate::rules::support::reads::{Read, has_attribute};
pub(crate) use crate::rules::support::rendered::{self, DECODED_HERE, Harm, MAX_FINDINGS, Undecodable};
pub(crate) use crate::rules::support::repeats::ForEach;
pub(crate) use crate::rules::support::trail;
pub(crate) use crate::rules::{Role, Rule, Site};
pub(crate) use crate::secrets::Secrets;
pub(crate) use crate::unit::{Outcome, Unit};
pub(crate) use crate::{Analysis, Cause, Finding, Message, describe, message, words};
