//! Findings, fixes and editor queries. All of them ask the evaluator about values, and none does I/O.

mod analysis;
mod callers;
mod collect;
mod configure;
mod console;
mod deployments;
pub mod describe;
mod early;
pub mod edit;
mod effort;
mod finding;
pub mod fixes;
mod gaps;
mod instances;
mod likely;
mod probe;
pub mod queries;
mod redaction;
pub mod refactors;
pub mod rules;
mod secret_names;
mod secrets;
mod survey;
mod tree;
mod unit;

pub use analysis::Analysis;
pub use finding::{Finding, Related, Severity};
pub use fixes::{Edit, Fix};
pub use gaps::{Gap, GapKind};
pub use instances::{BlockKind, ExpandedBlock, Instances};
pub use rules::Rule;
