//! What an editor asks about one place. Each query evaluates only what that place needs.

mod completion;
mod counts;
mod definition;
mod hints;
mod hover;
mod inputs;
mod preview;
mod references;
mod rename;
mod symbols;
mod whereabouts;

pub use completion::{Completion, CompletionKind};
pub use hints::Hint;
pub use hover::Hover;
pub use preview::{InstanceTree, Instances, Node, NodeKind, Rendering};
pub use references::Symbol;
