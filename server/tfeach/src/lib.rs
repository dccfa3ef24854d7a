//! The command line and the language server: all of tfeach's input and output.

mod cli;
mod disk;
mod git;
mod lsp;
mod place;

use std::io::Write;

pub use disk::Disk;
pub use git::Repository;

/// Trees and values are walked and dropped by recursion. Every thread's stack counts in full against a limit on
/// address space, so it is no larger than the deepest input needs.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 32 << 20 } else { 8 << 20 };

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Problems = 1,
    CouldNotRun = 2,
}

/// Runs the command that the process was started with.
pub fn run() -> Status {
    // A panic's message can quote the user's files, secrets included, so only its place is told.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let _ = writeln!(std::io::stderr(), "tfeach: internal error{place}; please report it");
    }));
    let command = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::run);
    command.ok().and_then(|thread| thread.join().ok()).unwrap_or(Status::CouldNotRun)
}

fn thread_pool() -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES)
}
