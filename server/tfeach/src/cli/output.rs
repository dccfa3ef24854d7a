//! Writing to a terminal or a pipe.

use std::io::{self, Write};

use anyhow::{Context, Result};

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

/// One line of a user's text, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
