use tfeach_check::rules::rewritten_key;
use tfeach_values::decode::Note;

use crate::prelude::*;

fix! {
    /// Says how a key is meant: in parentheses if it refers to something, and else in quotes. A YAML key gets them
    /// wherever its file has it.
    ///
    /// ```diff
    ///  resource "terraform_data" "tag" {
    ///    for_each = { team = "web" }
    /// -  input    = { each.key = each.value }
    /// +  input    = { (each.key) = each.value }
    ///  }
    /// ```
    [ambiguous_key] => One(enclose_key),
    [rewritten_key] => One(quote_key),
}

fn enclose_key(cx: &Context) -> Option<Candidate> {
    let key = cx.expr()?;
    let root = key.root().as_name()?;
    let is_bound = cx.at_fault(|frame| frame.binding_of(root).map(drop)).is_some();
    let is_built_in = matches!(root.as_str(), "each" | "count" | "path" | "terraform" | "self");
    let mut steps = key.steps();
    let refers = is_bound || is_built_in || steps.any(|it| cx.resolve(it).is_some());
    Some(match refers {
        true => Candidate::new("Put the key in parentheses", Edit::wrap(key.span, "(", ")")).safe(),
        false => Candidate::new("Put the key in quotes", [Edit::replace(key.span, write::string(&cx.code(key)))]),
    })
}

fn quote_key(cx: &Context) -> Option<Candidate> {
    // A read that misses is shown where it is, with the key as its first related place.
    let is_key = |span: &Span| cx.workspace().text(Span { end: span.end + 1, ..span.at_end() }) == ":";
    let key = [cx.finding.span].into_iter().chain(cx.finding.related.iter().map(|it| it.span)).find(is_key)?;
    let source = cx.workspace().source(key.file).ok()?;
    let mut keys = vec![key];
    for note in decode::yaml(source.as_value()).map(|it| it.notes).unwrap_or_default() {
        if let Note::ChangedKey { span, .. } = note {
            keys.extend((source.slice(span) == source.slice(key)).then_some(span));
        }
    }
    let quoted = format!("\"{}\"", source.slice(key));
    let edits = keys.into_iter().map(|span| Edit::replace(span, &quoted));
    Some(Candidate::new(message!("Write the key as `{quoted}`"), edits).then_fixing(&rewritten_key::RULE))
}
