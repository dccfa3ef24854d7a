//! Tests on small projects held in memory. They are one binary because linking is slow.

mod absence;
mod addresses;
mod cases;
mod configuration;
mod impact;
mod loading;
mod messages;
mod patterns;
mod providers;
mod recheck;
mod resources;
mod reuse;
mod severity;
mod silent;
mod templates;
mod terragrunt;
mod unseen;
mod words;
