//! Findings, fixes and editor queries. All of them ask the evaluator about values, and none does I/O.

mod analysis;
mod callers;
mod cause;
mod collect;
mod configure;
mod console;
pub mod describe;
mod early;
pub mod edit;
mod effort;
mod finding;
pub mod fixes;
mod gaps;
pub mod keys;
mod message;
pub mod plan;
pub mod probe;
pub mod queries;
pub mod refactors;
mod rekey;
pub mod rules;
pub mod secrets;
mod unit;
pub mod words;

pub use analysis::Analysis;
pub use cause::Cause;
pub use finding::{Finding, Related, Severity};
pub use fixes::{Edit, Fix};
pub use gaps::{Gap, GapKind};
pub use message::{Fragment, Message};
pub use rules::Rule;
pub use tfeach_macros::message;
