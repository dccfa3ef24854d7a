//! Repairs for findings.

use tfeach_eval::Cancel;
use tfeach_syntax::Span;

use crate::{Analysis, Finding};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// There is one possible reading, and no existing address or value changes.
    pub safe: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Analysis {
    /// The fixes that work, the preferred one first.
    pub fn fixes(&self, _finding: &Finding, _cancel: &Cancel) -> Vec<Fix> {
        Vec::new()
    }
}
