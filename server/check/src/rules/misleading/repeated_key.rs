use tfeach_syntax::ObjectItem;

use crate::prelude::*;
use crate::rules::rewritten_key;

rule! {
    /// A map, a `zipmap`, or a YAML or JSON file has the same key twice, so one of the entries is lost.
    ///
    /// The last entry wins without a word. Give each its own key, or remove one. Entries with the same value lose nothing,
    /// and do not count.
    ///
    /// ```diff misleads
    ///  resource "terraform_data" "link" {
    ///    for_each = {
    /// -    docs = "/manual"
    /// -    docs = "/reference"
    /// +    docs      = "/manual"
    /// +    reference = "/reference"
    ///    }
    ///  }
    /// ```
    "repeated-key",
    File(in_literals),
    Event(in_data, [Call("yamldecode"), Call("jsondecode")]),
    Event(in_zipmap, [Call("zipmap")]),
}

fn in_literals(source: &Source, role: Role, findings: &mut Vec<Finding>) {
    let mut search = |value: &Expr, is_secret: bool| {
        let mut secret = if is_secret { value.span } else { Span::NONE };
        value.walk_scoped(&Bound::NONE, &mut |expr, _| {
            match &expr.kind {
                ExprKind::Call(call) if call.name.name == "sensitive" && !secret.contains(expr.span) => {
                    secret = expr.span
                }
                ExprKind::Object(items) if items.len() > 1 => {
                    in_object(source, items, secret.contains(expr.span), findings)
                }
                _ => {}
            }
            !matches!(expr.kind, ExprKind::Invalid(_))
        });
    };
    match role {
        // After a missing brace, the entries of two objects may seem to be in one.
        Role::Config | Role::Values(_) if !source.body().errors.is_empty() => {}
        Role::Config => source.body().tree.blocks.iter().for_each(|block| {
            let is_secret = ["sensitive", "ephemeral"].iter().any(|flag| block.body.attribute(flag).is_some());
            block.body.values(&mut |value| search(value, is_secret));
        }),
        Role::Values(root) => source.body().tree.attributes.iter().for_each(|entry| {
            let variable = root.variables.get(&entry.name.name);
            search(&entry.value, variable.is_none_or(|it| it.declared().marks.intersects(Marks::SECRET)));
        }),
        Role::Template => {}
    }
}

fn in_object(source: &Source, items: &[ObjectItem], is_secret: bool, findings: &mut Vec<Finding>) {
    let mut seen = FxHashMap::with_capacity_and_hasher(items.len(), Default::default());
    for item in items {
        let (is_literal, key) = match &item.key.kind {
            ExprKind::String(text) | ExprKind::Number(text) => (true, text.as_str()),
            _ => (false, source.slice(item.key.span)),
        };
        let Some(earlier) = seen.insert((is_literal, key), item) else { continue };
        if !earlier.value.is_same(&item.value) && !is_comment(key) {
            findings.push(report(Some(key).filter(|_| is_literal && !is_secret), earlier.key.span, item.key.span));
        }
    }
}

fn in_data(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    let Some((call, notes)) = rendered::notes(event) else { return };
    let repeats = notes.iter().filter_map(|note| match note {
        Note::RepeatedKey { key, earlier, later } if !is_comment(key) => Some((key, *earlier, *later)),
        _ => None,
    });
    for (key, earlier, later) in repeats.take(MAX_FINDINGS) {
        let rewritten = notes.iter().rev().find_map(|note| match note {
            Note::ChangedKey { written, span, .. } if [earlier, later].contains(span) => Some((written, *span)),
            _ => None,
        });
        let finding = match rewritten {
            Some((written, span)) => rewritten_key::report(written, key, span)
                .help("Another key reads the same, so one of the two entries is lost.")
                .related(if span == later { earlier } else { later }, "this is the other key"),
            None => report(Some(key), earlier, later),
        };
        findings.push(finding.related(call.span, DECODED_HERE));
    }
}

fn in_zipmap(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args: [keys, values], result } = event else { return };
    let (Some(names), Some(items), Some(kept)) = (keys.as_items(), values.as_items(), result.as_fields()) else {
        return;
    };
    // `concat(keys(defaults), keys(overrides))` lays one map over another.
    let joined = call.args.first().and_then(|it| it.as_call_of("concat"));
    if kept.len() == names.len() || joined.is_some_and(|it| it.args.iter().all(|it| it.as_call_of("keys").is_some())) {
        return;
    }
    let lost = names.iter().zip(items).find_map(|(name, item)| {
        let key = name.as_str()?;
        (operators::equal(item, kept.get(key)?) == Some(false)).then_some((key, item))
    });
    findings.extend(lost.map(|(key, item)| {
        let is_secret = (keys.all_marks() | result.marks()).intersects(Marks::SECRET);
        report(Some(key.as_str()).filter(|_| !is_secret), item.origin(), expr.span)
    }));
}

/// JSON has no comments, so people repeat a key that nothing reads.
fn is_comment(key: &str) -> bool {
    key.starts_with("//") || key.starts_with('#') || matches!(key.trim_matches(['_', '$']), "comment" | "")
}

fn report(key: Option<&str>, earlier: Span, later: Span) -> Finding {
    let key = key.map_or("this key".into(), |key| message!("the key {}", Message::quoted(key)));
    let how = if earlier == later { "is written in several rounds of the loop" } else { "is set twice" };
    Finding::warning(&RULE, later, message!("{key} {how}, so the earlier entry is lost"))
        .help("The last entry wins. Give each its own key, or remove one.")
        .related(earlier, "this entry is lost")
}
