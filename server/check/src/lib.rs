//! Findings, and the probe that asks the evaluator about one place. It does no I/O.

mod analysis;
mod console;
mod cost;
pub mod describe;
pub mod findings;
mod gaps;
pub mod impact;
pub mod keys;
pub mod occurrences;
mod prelude;
pub mod probe;
mod recheck;
pub mod rules;
pub mod secrets;
mod template_calls;
pub mod unit;
pub mod words;

pub use analysis::Analysis;
pub use findings::cause::Cause;
pub use findings::finding::{Finding, Related, Severity};
pub use findings::message::{Fragment, Message};
pub use gaps::{Gap, GapKind};
pub use recheck::Affected;
pub use rules::Rule;
pub use tfeach_macros::message;
