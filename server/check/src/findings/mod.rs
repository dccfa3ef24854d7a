//! What a finding is, and the way from the events of a run to the findings that are shown.

pub(crate) mod absence;
pub mod baseline;
pub mod cause;
pub mod collector;
pub mod finding;
pub mod merge;
pub mod message;
mod proof;
pub mod suppression;
