//! The iterators, loop variables and template names that can be read at a place.

use super::offers::{Offers, members};
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Scope {
    pub names: Offers,
}

impl Scope {
    /// The names at an expression. If it is a loop's collection, `element` is how the loop's body reads an element.
    pub fn around(cursor: &Cursor, expr: &Expr, element: Option<&Str>) -> Scope {
        let mut names = Offers::default();
        cursor.analysis.sample(expr.span, Effort::Quick, cursor.cancel, &mut |reached| {
            let mut visible = visible(reached.frame);
            visible.extend(element.map(|name| (name.clone(), shape::element(reached.value))));
            let is_settled = visible.iter().all(|(_, value)| value.is_wholly_known());
            visible.into_iter().for_each(|(name, value)| names.add(&name, cursor.masked(&value)));
            if is_settled { Gain::Settled } else { Gain::Something }
        });
        Scope { names }
    }

    pub fn completions(&self, cursor: &Cursor) -> Vec<Completion> {
        let completions = self.names.iter().map(|(name, offer)| {
            offer.completion(name, CompletionKind::Name, Edit::replace(cursor.word, name.as_str()), name.to_string())
        });
        completions.collect()
    }
}

fn visible(frame: &Frame) -> Vec<(Str, Value)> {
    let mut names: Vec<Str> = vec!["each".into(), "count".into()];
    let read = |name: &Str| frame.peek(&Expr { span: Span::NONE, kind: ExprKind::Name(name.clone()) });
    names.retain(|name| frame.binding_of(name).is_none() && read(name).is_some_and(|value| value.is_known()));
    for binding in frame.visible_bindings() {
        match binding.binder {
            Binder::For(clause) => names.extend(clause.variables.iter().map(|variable| variable.name.clone())),
            Binder::Dynamic { iterator, .. } => names.push(iterator.clone()),
            Binder::Template { .. } => {
                names.extend(members(frame.workspace(), &binding.value).into_iter().map(|(name, _)| name));
            }
            Binder::Splat => {}
        }
    }
    names.into_iter().filter(|name| is_identifier(name)).filter_map(|name| Some((name.clone(), read(&name)?))).collect()
}

/// The name being typed, the hole where an expression is missing, or else the call or list that would hold it.
/// Returns nothing unless an expression may start at the cursor's word.
pub(super) fn expression_at<'a>(cursor: &Cursor<'a>) -> Option<(&'a Expr, Surroundings<'a>)> {
    let word = cursor.word;
    if word.start < word.end {
        let around = cursor.source.around(word);
        let is_name = |expr: &&Expr| expr.as_name().is_some() || expr.as_call().is_some_and(|it| it.name.span == word);
        return Some((around.expression().filter(is_name)?, around));
    }
    let (before, after) = (cursor.before_word(), cursor.after_word());
    let start = cursor.source.text[..cursor.offset].trim_end().len();
    let gap = cursor.span(start, cursor.offset + after.len() - after.trim_start().len());
    let around = cursor.source.around(cursor.span(start.saturating_sub(1), start));
    let mut hole = None;
    around.expressions.first().copied().or(around.attribute.map(|it| &it.value))?.walk(&mut |expr| {
        let is_hole = matches!(&expr.kind, ExprKind::Invalid(pieces) if pieces.is_empty());
        // The hole of a `for` without its collection comes before that of its result.
        if is_hole && gap.contains(expr.span) && hole.is_none() {
            hole = Some(expr);
        }
    });
    let opens_item = cursor.source.text[..start].ends_with(['(', '[', ',']);
    let holder =
        around.expression().filter(|it| opens_item && matches!(it.kind, ExprKind::Call(_) | ExprKind::Tuple(_)));
    let start = hole.filter(|_| !before.trim().is_empty() || around.expression().is_some()).or(holder)?;
    Some((start, around))
}
