//! Text to tree, with byte spans. Parsing never fails: it returns a tree beside its errors.

mod ast;
mod error;
mod span;
mod walk;

pub use ast::*;
pub use error::{SyntaxError, SyntaxErrorKind};
pub use span::{FileId, Span};
pub use walk::{Bound, Visitor};

/// A string that is cheap to clone. Short ones are stored inline.
pub type Str = ecow::EcoString;
