//! The language and its functions, tested as lines of HCL.

mod console;
mod details;
#[path = "../../../../tests/expressions/generator.rs"]
mod generator;
mod printed;
mod recorded;
mod soundness;
mod unseen;
