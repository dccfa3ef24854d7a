//! What an editor asks about one place. Each query evaluates only what that place needs.

mod completion;
mod definition;
mod inputs;
mod references;
mod rename;
mod symbols;

pub use completion::{Completion, CompletionKind};
pub use references::Symbol;
