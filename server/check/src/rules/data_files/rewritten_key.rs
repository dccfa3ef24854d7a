use tfeach_eval::module::iterator_reads;

use crate::prelude::*;

rule! {
    /// YAML reads a key as a bool or a number, so Terraform gets other text than was written.
    ///
    /// Without quotes, `no` and `off` become `"false"`, `on` and `y` become `"true"`, and `1.10` becomes `"1.1"`. Put the
    /// key in quotes. It counts where the keys are iterated, where two become one, and where a read of the key misses.
    ///
    /// ```diff misleads
    ///  resource "terraform_data" "market" {
    ///    for_each = yamldecode(file("${path.module}/markets.yaml"))
    ///  }
    ///  --- markets.yaml
    ///  se: SEK
    /// -no: NOK
    /// +"no": NOK
    /// ```
    "rewritten-key",
    Fault(when_a_read_fails),
    Event(when_keys_are_used, [Expanded, Iterated, Call("keys"), Caught, Call("lookup")]),
}

fn when_a_read_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    of_miss(&Miss::of_fault(fault)?, frame.workspace())
}

fn when_keys_are_used(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let workspace = frame.workspace();
    let (collection, place) = match *event {
        Event::Expanded { block, expansion: Expansion::Each(collection) } => (collection, block.header()),
        Event::Iterated { site, collection } if collection.as_fields().is_some() && reads_keys(site) => {
            (collection, site.collection().span)
        }
        Event::Called { expr, call, args: [collection], .. } if call.name.name == "keys" => (collection, expr.span),
        _ => {
            let finding = Miss::of_fallback(event).and_then(|miss| of_miss(&miss, workspace));
            return findings.extend(finding.map(Finding::into_warning));
        }
    };
    for (key, written, span) in rewritten(collection, workspace).take(MAX_FINDINGS) {
        findings.push(report(&written, key, span).related(place, "the keys are used here"));
    }
}

fn reads_keys(site: LoopSite) -> bool {
    match site {
        LoopSite::Expression(it) => it.clause.key_variable().is_some_and(|key| key.name != "_"),
        LoopSite::Directive(clause) => clause.key_variable().is_some_and(|key| key.name != "_"),
        LoopSite::Dynamic { block, .. } => dynamic_iterator(block)
            .is_some_and(|name| iterator_reads(&block.body, name).iter().any(|(_, part)| *part == "key")),
    }
}

fn of_miss(miss: &Miss, workspace: &Workspace) -> Option<Finding> {
    let fields = miss.base.as_fields().filter(|_| !miss.base.is_secret())?;
    // Every word that YAML takes for a bool is short.
    let may_be_bool = || miss.name.len() <= 3 && ["true", "false"].iter().any(|key| fields.get(key).is_some());
    let may_be_number = || miss.name.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    if !(may_be_bool() || may_be_number()) || !miss.name.chars().all(is_bare) {
        return None;
    }
    let key = changed_by_yaml(miss.name)?;
    let (written, span) = written_as(&key, fields.get(&key)?, workspace).filter(|(it, _)| it == miss.name)?;
    let message = message!("there is no key `{written}`: YAML reads it as {}", Message::quoted(&key));
    let finding = Finding::error(&RULE, miss.expr.span, message).help(advice(&written));
    Some(finding.related(span, "the key is written here without quotes"))
}

/// Also for two keys that become one, which the rule about repeated keys comes across.
pub(crate) fn report(written: &str, key: &str, span: Span) -> Finding {
    Finding::warning(&RULE, span, message!("YAML reads the key `{written}` as {}", Message::quoted(key)))
        .help(advice(written))
}

fn advice(written: &str) -> Message {
    message!("Write it in quotes, as {}, to keep it as text.", Message::quoted(written))
}

fn may_be_rewritten(key: &str) -> bool {
    matches!(key, "true" | "false") || key.starts_with(|c: char| c.is_ascii_digit() || c == '-')
}

/// Each key that was written as other text, with that text and its place. An entry's origin starts at its key.
fn rewritten<'a>(map: &'a Value, workspace: &'a Workspace) -> impl Iterator<Item = (&'a Str, Str, Span)> {
    let fields = map.as_fields().filter(|_| !map.is_secret()).map_or(&[][..], |fields| fields);
    fields.iter().filter(|(key, _)| may_be_rewritten(key)).filter_map(|(key, value)| {
        let (written, span) = written_as(key, value, workspace)?;
        (changed_by_yaml(&written)? == *key).then_some((key, written, span))
    })
}

/// How an entry's key was written, if that is bare and differs from the key.
fn written_as(key: &str, value: &Value, workspace: &Workspace) -> Option<(Str, Span)> {
    let source = workspace.source(value.origin().file).ok()?;
    let entry = source.slice(value.origin());
    let (written, rest) = entry.split_at(entry.find(|c| !is_bare(c))?);
    let span = Span { end: value.origin().start + written.len() as u32, ..value.origin() };
    (rest.starts_with(':') && !written.eq_ignore_ascii_case(key)).then(|| (written.into(), span))
}

fn is_bare(character: char) -> bool {
    character.is_ascii_alphanumeric() || "._+-".contains(character)
}

fn changed_by_yaml(written: &str) -> Option<Str> {
    match decode::yaml(&Value::string(format!("{written}: 0"))).ok()?.notes.as_slice() {
        [Note::ChangedKey { key, .. }] => Some(key.clone()),
        _ => None,
    }
}
