use tfeach_syntax::Span;

use super::{Candidate, Context};
use crate::edit::Edit;

fix! {
    /// Puts parentheses around a value that goes on over several lines, since a line end closes an argument.
    ///
    /// ```hcl before
    /// locals {
    ///   is_large = true
    /// }
    ///
    /// output "result" {
    ///   value = local.is_large
    ///   ? 3
    ///   : 1
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   is_large = true
    /// }
    ///
    /// output "result" {
    ///   value = (
    ///     local.is_large
    ///     ? 3
    ///     : 1
    ///   )
    /// }
    /// ```
    [syntax_error],
    propose,
}

const OPERATORS: [&str; 4] = ["?", ":", "&&", "||"];

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    candidates.push(Candidate::new("Put the lines in parentheses", Edit::wrap(broken_value(cx)?, "(\n", "\n)")));
    Some(())
}

/// All the lines of the value at the site, if an operator stands at a line end that cuts it short.
pub(super) fn broken_value(cx: &Context) -> Option<Span> {
    let body = &cx.around().blocks.last().copied().filter(|it| it.body.damaged)?.body;
    let value = body.attributes.iter().rfind(|it| it.span().start <= cx.site.start)?.value.span;
    let mut lines = cx.source.text.get(value.start as usize..body.span.end as usize)?.split_inclusive('\n').peekable();
    let (mut start, mut depth, mut is_broken) = (value.start as usize, 0, false);
    while let Some(line) = lines.next() {
        depth += line.matches(['(', '[', '{']).count() as isize - line.matches([')', ']', '}']).count() as isize;
        let next = lines.peek()?.trim_start();
        let goes_on = OPERATORS.iter().any(|it| line.trim_end().ends_with(it) || next.starts_with(it));
        if depth <= 0 && !goes_on {
            let whole = Span::new(value.file, value.start as usize, start + line.trim_end().len());
            return (is_broken && cx.site.start <= whole.end).then_some(whole);
        }
        is_broken |= depth <= 0;
        start += line.len();
    }
    None
}
