//! Everything that changes a user's files: fixes, refactorings, and the engine that verifies them. It does no I/O.

pub mod edit;
mod engine;
pub mod fixes;
pub mod keep;
pub mod manual;
mod prelude;
pub mod refactors;
mod rekey;

pub use edit::Edit;
pub use engine::{
    ASSUMING_DEFAULTS, Candidate, Effect, Fix, FixLevel, Fixed, Refusal, Repair, fix_all, fixes, preferred_fix, trials,
};
pub use refactors::{Renamed, name_at, refactor, refactorings, rename};

pub use rekey::UnwrittenMove;
