//! Modules, inputs and provider facts, and their evaluation into instances.
//!
//! A [`Workspace`] is a snapshot of the files, and a [`Layout`] says what to evaluate in it. A [`Run`] evaluates
//! one module or scenario and tells an [`Observer`] what happens. It decides nothing about findings.

mod address;
mod backend;
mod cache;
mod constant;
mod facts;
mod features;
mod gitignore;
mod host;
pub mod installed;
pub mod language;
mod layout;
pub mod module;
mod parallel;
pub mod paths;
pub mod providers;
mod run;
mod scenario;
mod scripts;
pub mod settings;
mod source;
pub mod spelling;
mod state;
pub mod terragrunt;
mod tftest;
pub mod version;
mod workspace;

pub use address::{Address, AddressStep, BlockKind, WrittenStep};
pub use cache::{Cache, Cancel, Dependencies, Dependency, Stale};
pub use constant::{ConstantError, ConstantErrorKind, constant};
pub use facts::Trust;
pub use features::Feature;
pub use gitignore::Gitignore;
pub use host::{DATA_DIRECTORY, EmptyHost, Entry, Host, MAX_FILE_BYTES, ReadError};
pub use layout::{Doubt, Layout, is_sample};
pub use module::{Item, Module};
pub use parallel::side_by_side;
pub use run::*;
pub use scenario::{Assume, GivenState, Input, Inputs, Purpose, Scenario, Scope};
pub use scripts::{may_be_script, passed_values_files};
pub use source::{Assignment, BlockRef, Source};
pub use state::{MAX_STATE_BYTES, Object, State};
pub use workspace::{Change, Workspace};
