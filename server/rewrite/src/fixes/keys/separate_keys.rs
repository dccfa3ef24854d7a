use tfeach_values::operators;

use crate::prelude::*;
use crate::rekey::old_key;

fix! {
    /// Keeps equal keys apart, by another separator or one more part. Equal elements are dropped, and `...` groups the
    /// others.
    ///
    /// ```diff
    ///  output "grants" {
    /// -  value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}-${it[1]}" => it }
    /// +  value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}/${it[1]}" => it }
    ///  }
    /// ```
    [colliding_keys] => Several(change_separator),
    [duplicate_key, merge_loses_entries] => Several(extend_key),
}

/// Joins the parts of a key with a character that keeps them apart.
fn change_separator(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let key = cx.expr()?.without_parens();
    for separator in ["/", ":", "|"] {
        let edits = match &key.kind {
            ExprKind::Template(template) => {
                let markers: Vec<Span> = template.interpolations().map(|(marker, _)| marker.span).collect();
                let gaps = markers.windows(2).map(|pair| pair[0].at_end().to(pair[1].at_start()));
                gaps.filter(|gap| gap.range().len() < 3).map(|gap| Edit::replace(gap, separator)).collect()
            }
            ExprKind::Call(call) => {
                let first = call.args.first()?;
                let text = if call.plain_name() == "join" {
                    separator.into()
                } else {
                    vec!["%v"; call.args.len() - 1].join(separator)
                };
                vec![Edit::replace(first.span, write::string(&text))]
            }
            _ => return None,
        };
        candidates.push(Candidate::new("Join the key with another separator", edits).with_effect(Effect::Addresses));
    }
    Some(())
}

/// Adds to a key what tells its elements apart. Equal elements are dropped, and `...` groups the others.
///
/// Code that reads the key, such as `each.key`, gets the old one from the entry's value. Where it cannot, the key is
/// left alone.
fn extend_key(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let key = cx.expr()?;
    let loops: Vec<&For> = cx.around().expressions.iter().filter_map(|it| it.as_for()).collect();
    let readers = old_key::keep(cx, key);
    let mut extend = |what: &Message, parts: &[String], mut edits: Vec<Edit>| {
        let Some((readers, named)) = &readers else { return };
        edits.extend(readers.iter().cloned());
        let prefix: String = parts.iter().map(|it| format!("${{{it}}}/")).collect();
        match &key.kind {
            ExprKind::Template(_) if cx.code(key).starts_with('"') => {
                edits.push(Edit::after(Span { end: key.span.start + 1, ..key.span }, prefix))
            }
            _ => edits.extend(write::wrap(key, &format!("\"{prefix}${{"), "}\"")),
        }
        let candidate = Candidate::new(message!("Add {what} to the key"), edits).with_effect(Effect::Addresses);
        let (span, named) = (key.span, named.clone());
        candidates.push(match named.is_empty() {
            true => candidate,
            false => candidate.then(move |draft| old_key::rename(draft, span, &named)),
        });
    };
    let (is_merge, are_equal) = match &cx.finding.cause {
        Cause::DuplicateKey { first, second } => (false, operators::equal(first, second) == Some(true)),
        _ => (cx.finding.rule == &rules::merge_loses_entries::RULE, false),
    };
    let own = |it: &&&For| it.key.as_ref().is_some_and(|it| it.span == key.span);
    let it = *if is_merge { loops.iter().rfind(|it| !own(it)) } else { loops.last().filter(own) }?;
    let (clause, element) = (&it.clause, &it.clause.value_variable()?.name);
    let collections = cx.values(&clause.collection);
    let is_map = collections.first()?.kind() == Kind::Mapping;
    let choices = match is_merge {
        _ if is_map || are_equal => Vec::new(),
        true if collections[0].parts().all(|it| it.kind().is_primitive()) => vec![Key::element()],
        true => key_code::unique(cx, &collections),
        false => additions(cx, it),
    };
    for choice in &choices {
        let parts: Vec<String> = choice.parts.iter().map(|it| format!("{element}{}", write::path(it))).collect();
        extend(&describe::names(&parts, 4), &parts, Vec::new());
    }
    if choices.is_empty() {
        let (name, edits) = key_variable(&cx.source, clause, if is_map { "key" } else { "index" })?;
        extend(&message!("`{name}`"), &[name], edits);
    }
    if !is_merge {
        let gap = if matches!(it.value.kind, ExprKind::Number(_)) { " ..." } else { "..." };
        let grouped = Candidate::new("Group the values by key with `...`", write::wrap(&it.value, "", gap)).ambiguous();
        // `server.zone => server.name` is an index of one attribute by another, where repeats are to be expected.
        let is_index =
            it.value.as_name() != Some(element) && !matches!(it.value.kind, ExprKind::Object(_) | ExprKind::Call(_));
        let is_iterated = cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
        candidates.insert(if is_index && !is_iterated { 0 } else { candidates.len() }, grouped);
    }
    if are_equal && !is_map {
        candidates.insert(
            0,
            Candidate::new("Drop repeats with distinct()", write::wrap(&clause.collection, "distinct(", ")")),
        );
    }
    Some(())
}

/// The parts of the elements that make the loop's keys unique, among the elements that pass its filter.
fn additions(cx: &Context, it: &For) -> Vec<Key> {
    let runs = cx.analysis.probe(it.clause.collection.span, cx.cancel).read_all(|reached| {
        let mut rounds = Vec::new();
        reached.frame.peek_rounds(&it.clause, &mut |round| {
            let passes =
                it.condition.as_ref().is_none_or(|it| round.peek(it).and_then(|it| it.as_bool()) == Some(true));
            let key = it.key.as_ref().filter(|_| passes).and_then(|key| keys::text(&round.peek(key)?));
            rounds.extend(round.bindings().next().map(|it| it.value.clone().part_of(reached.value)).zip(key));
        });
        Some(rounds.into_iter().unzip())
    });
    let (groups, given): (Vec<Vec<Value>>, Vec<Vec<Str>>) = runs.into_iter().unzip();
    key_code::chooser(cx).for_groups(&groups, Some(&given))
}
