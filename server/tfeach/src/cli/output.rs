//! Writing to a terminal or a pipe.

use std::io::{self, Write};

use anyhow::{Context, Result};
pub use tfeach_values::show::printable;

/// Writes and flushes. Returns whether anyone is still reading, since `tfeach check | head` is no failure.
pub fn print(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the output"),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<bool> {
    print(&(tfeach_values::show::escape_controls(serde_json::to_string(value)?) + "\n"))
}

/// Says something on standard error.
pub fn tell(level: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{level}: {}", printable(message));
}

/// Honours `NO_COLOR` and `CLICOLOR_FORCE`; otherwise only a terminal gets colour.
pub fn wants_colour() -> bool {
    anstream::stdout().current_choice() == anstream::ColorChoice::AlwaysAnsi
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
