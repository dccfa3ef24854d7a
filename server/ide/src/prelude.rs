//! The names that most files of this crate use.

pub(crate) use std::cell::{Cell, OnceCell, RefCell};
pub(crate) use std::sync::Arc;

pub(crate) use rustc_hash::FxHashMap;
pub(crate) use tfeach_check::Analysis;
pub(crate) use tfeach_check::describe::{self, counted};
pub(crate) use tfeach_check::probe::{Effort, Gain, Probe};
pub(crate) use tfeach_check::secrets::Secrets;
pub(crate) use tfeach_eval::module::{Repeat, Target, dynamic_iterator};
pub(crate) use tfeach_eval::paths::{FileKind, name_of, path_of, relative};
pub(crate) use tfeach_eval::{
    Address, Binder, Cancel, Event, Frame, Item, Module, Observer, Pass, Scenario, Source, Workspace, constant,
};
pub(crate) use tfeach_plan::{Detail, Plan, Recorder};
pub(crate) use tfeach_rewrite::edit::{Edit, write};
pub(crate) use tfeach_syntax::{
    Attribute, Block, Body, Bound, Expr, ExprKind, FileId, ForClause, ForDirective, Ident, Part, Span, Str,
    Surroundings, TemplateForm, is_identifier,
};
pub(crate) use tfeach_values::operators::identical;
pub(crate) use tfeach_values::{AttributeType, Cause, Kind, Marks, Reason, Type, Value, access, shape, show};

pub(crate) use crate::completion::{Completion, CompletionKind, Cursor};
pub(crate) use crate::whereabouts::scenario_name;
