//! What most rules use.

pub(crate) use tfeach_eval::module::{Repeat, Target, Use};
pub(crate) use tfeach_eval::spelling::nearest;
pub(crate) use tfeach_eval::{Event, Fault, Frame, Item, Module, RepeatProblem, Source, Workspace};
pub(crate) use tfeach_syntax::{Block, Call, Expr, ExprKind, Span, Str, SyntaxError, SyntaxErrorKind};
pub(crate) use tfeach_values::access::{self, AccessError};
pub(crate) use tfeach_values::functions::CallProblem;
pub(crate) use tfeach_values::{Kind, Marks, Type, Value, shape, show};

pub(super) use super::reads::Read;
pub(super) use super::{Rule, Site};
pub(crate) use crate::{Cause, Finding, Message, describe, message};
