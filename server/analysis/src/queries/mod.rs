//! What an editor asks about one place. Each query evaluates only what that place needs.

mod census;
mod completion;
mod definition;
mod hints;
mod hover;
mod inputs;
mod masks;
mod preview;
mod references;
mod rename;
mod symbols;
mod tour;

pub use completion::{Completion, CompletionKind};
pub use hints::Hint;
pub use hover::Hover;
pub use preview::{InstanceTree, Node, NodeKind, Rendering};
pub use references::Symbol;
