//! What to show for the code under the pointer.

mod documentation;
mod instances;
mod page;
mod subject;
mod values;
mod written;

pub use documentation::documentation;
pub use page::Hover;
use subject::Subject;

use crate::prelude::*;

/// `cursor` is the empty span before the character that is pointed at. Only a block's header asks for `marks`.
pub fn hover<'a>(
    analysis: &Analysis,
    cursor: Span,
    marks: impl FnOnce() -> crate::impact::Marks<'a>,
    cancel: &Cancel,
) -> Option<Hover> {
    let source = analysis.workspace().source(cursor.file).ok()?;
    // Any file may be a template, but most that an editor asks about are not.
    let has_markers = || source.text.contains("${") || source.text.contains("%{");
    if !source.has_body() && !has_markers() {
        return None;
    }
    let (span, subject) = Subject::at(&source, cursor)?;
    let mut page = Hover::new(span);
    match subject {
        Subject::Block(site) => {
            instances::describe(analysis, site, &mut page, cancel);
            if site.dynamic.is_none() {
                marks().describe(analysis, site.top.header(), &mut page);
            }
        }
        Subject::Value(asked) => values::describe(analysis, asked, &mut page, cancel),
        Subject::Written { entry, expr } => written::describe(analysis, &source, entry, expr, &mut page, cancel),
    }
    (!page.is_empty() && !cancel.is_cancelled()).then_some(page)
}
