//! Terraform's types and values, with conversion, operators and the built-in functions.

pub mod access;
pub mod convert;
pub mod decode;
mod encode;
mod extent;
pub mod functions;
mod marks;
mod number;
pub mod operators;
mod refinement;
pub mod shape;
pub mod show;
mod text;
mod timestamp;
mod trace;
mod types;
pub mod unify;
mod unknown;
mod value;

pub use marks::Marks;
pub use number::{Notation, Number, NumberError};
pub use text::{Piece, Text};
pub use trace::{Novelty, Trace, hash};
pub use types::{AttributeType, Kind, ObjectType, TupleType, Type};
pub use unknown::{Cause, Reason, Record, Shape, Unknown};
pub use value::{Data, Field, Fields, Items, Value};
