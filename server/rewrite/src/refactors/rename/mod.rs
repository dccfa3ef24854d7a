//! Renaming anything that has a name: what the finder of occurrences knows, or else a key in the data.

mod bound;
mod declared;
mod key;
mod unseen;

use tfeach_check::occurrences::{Named, symbol_at, symbol_in_file};
use tfeach_syntax::{is_identifier, nfc};

use crate::prelude::*;

pub struct Renamed {
    pub fix: Fix,
    /// What the user must know or do besides, each as a clause that starts in lower case.
    pub notes: Vec<String>,
}

/// What a rename at a place would be of: its span without quotes, and its text.
pub fn name_at(analysis: &Analysis, place: Span, cancel: &Cancel) -> Option<(Span, Str)> {
    let symbol = symbol_in_file(analysis, place, cancel).map(|it| (it.span, it.name));
    symbol.or_else(|| key::at(analysis, place, cancel))
}

/// The verified edits that rename what is at a place. There are none if it has that name.
pub fn rename(analysis: &Analysis, place: Span, new: &str, cancel: &Cancel) -> Result<Renamed, Reason> {
    let (analysis, new) = (analysis.protected(), &*nfc(new));
    let Some(symbol) = symbol_at(analysis, place, Effort::Complete, cancel) else {
        return key::rename(analysis, place, new, cancel);
    };
    if !is_identifier(new) {
        return Err(format!("{} is not a valid name", show::quoted(new)));
    }
    let edits = match symbol.kind {
        _ if symbol.name == new => Vec::new(),
        Named::Bound => bound::edits(analysis, &symbol, new, cancel)?,
        Named::Declared | Named::Attribute => return declared::rename(analysis, &symbol, new, cancel),
    };
    let title = format!("Rename `{}` to `{new}`", symbol.name);
    Ok(Renamed {
        fix: Fix { title, effect: Effect::None, fixer: None, edits, unwritten: Vec::new() },
        notes: Vec::new(),
    })
}

impl Rewrite {
    fn renamed(self, analysis: &Analysis, mut notes: Vec<String>, cancel: &Cancel) -> Result<Renamed, Reason> {
        let (fix, outputs) = self.verify(analysis, cancel)?;
        for output in &outputs {
            notes.push(unseen::readers(analysis, output, cancel)?);
        }
        Ok(Renamed { fix, notes })
    }
}
