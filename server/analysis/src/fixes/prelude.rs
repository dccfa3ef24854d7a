//! What most fixes use.

pub(crate) use tfeach_eval::module::{
    Repeat, Target, Use, dynamic_iterator, is_count_index, is_each, iterator_reads, switch_of,
};
pub(crate) use tfeach_eval::{Fault, Frame, Item, Module, Source};
pub(crate) use tfeach_syntax::{BinaryOp, Block, Bound, Expr, ExprKind, FileId, For, Part, Span, Str};
pub(crate) use tfeach_values::{Kind, Marks, Type, Value, access, shape};

pub(crate) use super::{Candidate, Context, Effect};
pub(crate) use crate::edit::names::{self, Names};
pub(crate) use crate::edit::write::{self, Precedence};
pub(crate) use crate::edit::{Edit, Feature, place, template};
pub(crate) use crate::{Cause, Message, describe, message, rules};
