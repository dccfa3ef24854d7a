//! What an editor asks about one place. Each query evaluates only what that place needs.

mod completion;
mod counts;
mod definition;
mod environments;
mod hints;
mod hover;
mod inputs;
mod prelude;
mod preview;
mod whereabouts;

pub use completion::{Completion, CompletionKind, complete};
pub use definition::definition;
pub use environments::{Environment, environments};
pub use hints::{Hint, hints};
pub use hover::{Hover, hover};
pub use preview::*;
