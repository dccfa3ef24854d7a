//! Conversion, operators and functions, tested as lines of HCL.

mod details;
mod recorded;
mod soundness;
#[path = "../support/mod.rs"]
mod support;
mod unseen;
