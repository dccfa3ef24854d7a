//! What a file's structure tells, with nothing evaluated.

mod folds;
mod headings;
mod links;
mod roles;

pub use folds::{Fold, folds};
pub use headings::{Heading, HeadingKind, declarations, outline};
pub(crate) use links::provider_page;
pub use links::{LinkTarget, links};
pub use roles::{Role, roles};

use crate::prelude::*;

/// Any file may be a template, but only these endings say so. An editor sends other files too, whose language is not ours.
fn template_of(source: &Source) -> Option<&Expr> {
    (source.kind() == Some(FileKind::Template)).then(|| &source.template().tree)
}
