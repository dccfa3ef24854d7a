//! The names that most files of this crate use.

pub(crate) use std::cell::RefCell;
pub(crate) use std::sync::Arc;

pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use tfeach_check::keys::{self, Chooser, Key};
pub(crate) use tfeach_check::probe::Effort;
pub(crate) use tfeach_check::rules::support::template_text::{KEYWORDS, first_word};
pub(crate) use tfeach_check::unit::Unit;
pub(crate) use tfeach_check::{Analysis, Cause, Finding, Message, Rule, Severity, describe, message, rules, words};
pub(crate) use tfeach_eval::module::{
    Repeat, Sign, Target, Use, Variable, dynamic_iterator, is_count_index, is_each, iterator_reads, switch_of,
};
pub(crate) use tfeach_eval::paths::FileKind;
pub(crate) use tfeach_eval::spelling::nearest;
pub(crate) use tfeach_eval::{
    Address, Assume, Binder, Cancel, Change, Event, Expansion, Fault, Frame, InstanceKey, Item, Module, Pass, Run,
    Scenario, Source, Workspace,
};
pub(crate) use tfeach_plan::{Detail, Moves, Plan, has_same_contents};
pub(crate) use tfeach_syntax::{
    Attribute, BinaryOp, Block, Body, Bound, Expr, ExprKind, FileId, For, ForClause, Ident, Marker, ObjectItem, Part,
    Span, Str, Surroundings, Template, TemplateForm,
};
pub(crate) use tfeach_values::convert::{Problem, Step};
pub(crate) use tfeach_values::{Data, Kind, Marks, Shape, Type, Value, access, decode, functions, shape, show};

pub(crate) use crate::edit::documents::{Meant, Rendering};
pub(crate) use crate::edit::names::{self, Names};
pub(crate) use crate::edit::native::Exactness;
pub(crate) use crate::edit::write;
pub(crate) use crate::edit::{self, Draft, Edit, Feature, place, template};
pub(crate) use crate::engine::guard::Preserved;
pub(crate) use crate::engine::{Compared, Context};
pub(crate) use crate::fixes::support::code::{empty_of, key_variable, retarget};
pub(crate) use crate::fixes::support::nested_loop::{NestedLoop, is_name_like};
pub(crate) use crate::fixes::support::site::{splat_marker, written_part};
pub(crate) use crate::fixes::support::values::{is_instance, separator_in};
pub(crate) use crate::fixes::support::{conditions, iteration, key_code};
pub(crate) use crate::refactors::{Offer, Reason, Refactoring, Rewrite, Site};
pub(crate) use crate::rekey::{KeyMoves, Rekey, Seen, replace_step};
pub(crate) use crate::{Candidate, Effect, Fix, Refusal};
pub(crate) use tfeach_syntax::Precedence;
