//! What an editor asks about one place. Each query evaluates only what that place needs.

mod accepted;
mod completion;
mod counts;
mod definition;
mod environments;
mod functions;
mod hints;
mod hover;
pub mod impact;
mod inputs;
mod outline;
mod prelude;
mod preview;
mod whereabouts;

pub use completion::{Completion, CompletionKind, CompletionScope, complete};
pub use definition::definition;
pub use environments::{Environment, environments};
pub use functions::{Function, call_at};
pub use hints::{Hint, hints};
pub use hover::{Hover, documentation, hover};
pub use outline::*;
pub use preview::*;
