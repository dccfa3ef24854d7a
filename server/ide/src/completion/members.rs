//! Attributes after a dot, and keys in brackets.

use super::offers::{Offers, members};
use crate::prelude::*;

/// The word follows a dot. Returns nothing if that dot is not a step of an expression.
pub(super) fn attributes(cursor: &Cursor) -> Option<Vec<Completion>> {
    let dot = cursor.word.start as usize - 1;
    let base = base_of_step(cursor, dot)?;
    if let Some(declarations) = super::references::after_dot(cursor, base) {
        return Some(declarations);
    }
    let is_repeated = match Target::of(base) {
        Some(target @ (Target::Resource { .. } | Target::Module(_)))
            if let Some(home) = cursor.analysis.home(base.span.file).filter(|_| !cursor.is_in_template_file())
                && let Some(item) = home.resolve(&target) =>
        {
            let is_repeated = Repeat::of(home.block(item)).is_some();
            // A provider's attributes, straight after the resource, are an everyday feature.
            if !is_repeated && !cursor.scope.everyday && matches!(target, Target::Resource { .. }) {
                return Some(Vec::new());
            }
            is_repeated
        }
        _ => false,
    };
    let (mut offers, is_complete) = members_of(cursor, base);
    if !is_complete && !is_repeated {
        add_possible(cursor, base, &mut offers);
    }
    let completions = offers.iter().filter_map(|(name, offer)| {
        if is_identifier(name) && !is_repeated {
            let edit = Edit::replace(cursor.word, name.as_str());
            return Some(offer.completion(name, CompletionKind::Attribute, edit, name.to_string()));
        }
        let edit = Edit::replace(cursor.span(dot, cursor.word.end as usize), format!("[{}]", write::string(name)));
        // In JSON the quotes would end the string that holds the expression.
        let is_native = cursor.is_in_template_file() || !cursor.source.is_json();
        is_native.then(|| offer.completion(name, CompletionKind::Key, edit, format!(".{name}")))
    });
    Some(completions.collect())
}

/// The keys for `[` or `["`, with whatever is still needed to close them.
pub(super) fn keys(cursor: &Cursor) -> Option<Vec<Completion>> {
    let line = cursor.line_before(cursor.offset);
    let quote = line.rfind("[\"").filter(|at| closing_quote(&line[at + 2..]).is_none());
    let bracket = quote.or_else(|| line.strip_suffix('[').map(str::len))? + cursor.offset - line.len();
    let base = base_of_step(cursor, bracket)?;
    let rest = cursor.line_after(cursor.offset);
    // A quote further on is this key's only if the bracket follows it.
    let closed =
        closing_quote(rest).filter(|at| *at == 0 || rest[at + 1..].starts_with(']') && !rest[..*at].contains('['));
    let (start, end, after) = match (quote, closed) {
        (Some(_), Some(at)) => (bracket + 2, cursor.offset + at + 1, &rest[at + 1..]),
        (Some(_), None) => (bracket + 2, cursor.offset, rest),
        (None, _) if rest.starts_with(|c| c == '"' || super::continues_name(c)) => return None,
        (None, _) => (bracket + 1, cursor.offset, rest),
    };
    let closer = if after.trim_start().starts_with(']') { "" } else { "]" };
    let (offers, _) = members_of(cursor, base);
    let completions = offers.iter().map(|(name, offer)| {
        let literal = write::string(name);
        let text = &literal[usize::from(quote.is_some())..];
        let edit = Edit::replace(cursor.span(start, end), format!("{text}{closer}"));
        offer.completion(name, CompletionKind::Key, edit, text.into())
    });
    Some(completions.collect())
}

/// The first quote that is not escaped.
fn closing_quote(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })
}

/// What the dot or bracket at this offset is applied to.
fn base_of_step<'a>(cursor: &Cursor<'a>, offset: usize) -> Option<&'a Expr> {
    let around = cursor.source.around(cursor.span(offset, offset + 1));
    let step = around.expression().filter(|it| matches!(it.kind, ExprKind::Attr(_) | ExprKind::Index(_)))?;
    step.base()
}

/// Also returns whether some evaluation had all the names that the value can have.
fn members_of(cursor: &Cursor, base: &Expr) -> (Offers, bool) {
    let (mut offers, mut is_complete) = (Offers::default(), false);
    cursor.analysis.sample(base.span, Effort::Quick, cursor.cancel, &mut |reached| {
        let value = cursor.masked(reached.value);
        let gain = offers.add_members(cursor.analysis.workspace(), &value);
        is_complete |= gain == Gain::Settled || gain == Gain::Something && value.ty().as_object().is_some();
        gain
    });
    (offers, is_complete)
}

/// Adds the attributes that the value has under other conditions than today's. They come without values.
fn add_possible(cursor: &Cursor, base: &Expr, offers: &mut Offers) {
    cursor.analysis.sample_shapes(base.span, cursor.cancel, &mut |reached| {
        let found = members(cursor.analysis.workspace(), &cursor.masked(reached.value));
        let gain = if found.is_empty() { Gain::Nothing } else { Gain::Settled };
        found.into_iter().for_each(|(name, value)| offers.add_name(&name, value));
        gain
    });
}
