//! Tests of the analysis on small projects held in memory. They are one binary because linking is slow.

mod addresses;
mod cases;
mod configuration;
mod fixes;
mod loading;
mod manual;
mod messages;
mod patterns;
mod resources;
mod reuse;
mod secrets;
mod severity;
mod silent;
mod templates;
mod unseen;
