//! Merges a map of maps into one with composite keys, where the block reads `each.value` as an inner entry.

use super::pairs::{known_keys, separator_for};
use crate::prelude::*;

pub(super) fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    cx.expr()?.base().filter(|it| is_each(it, "value"))?;
    let for_each = cx.block()?.body.value("for_each")?;
    let (whole, false) = cx.written(for_each) else { return None };
    let outer = whole.as_for()?;
    let inner = outer.value.as_for()?;
    let (outer_key, inner_key) = (outer.key.as_ref().filter(|_| !outer.grouped)?, inner.key.as_ref()?);
    // The outer key moves into the inner loop, where that one's variables would hide its own.
    let is_hidden = outer_key.reads(|name| inner.clause.binds(name));
    let separator = separator_for(&known_keys(&cx.values(for_each))).filter(|_| !is_hidden)?;
    let key = format!(
        "\"{}{separator}{}\"",
        write::inside_quotes(cx.workspace(), outer_key),
        write::inside_quotes(cx.workspace(), inner_key)
    );
    let edits = [Edit::delete(outer_key.span.to(outer.value.span.at_start())), Edit::replace(inner_key.span, key)];
    let (span, edits) = (whole.span, edits.into_iter().chain(place::rebracket(whole.span, "merge([", "]...)")));
    let candidate = Candidate::new("Merge the inner maps, with composite keys", edits).with_effect(Effect::Addresses);
    candidates.push(candidate.provided(move |draft| conditions::merges_lose_nothing(draft, span)));
    Some(())
}
