use tfeach_check::rules::rewritten_key;
use tfeach_values::decode::Note;

use crate::prelude::*;

fix! {
    /// Puts quotes around a YAML key that would be read as a bool or a number, wherever its file has that key.
    ///
    /// ```diff
    ///  resource "terraform_data" "market" {
    ///    for_each = yamldecode(file("${path.module}/markets.yaml"))
    ///  }
    ///  --- markets.yaml
    /// -no: NOK
    /// +"no": NOK
    /// ```
    [rewritten_key] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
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
    candidates.push(Candidate::new(message!("Write the key as `{quoted}`"), edits).then_fixing(&rewritten_key::RULE));
    Some(())
}
