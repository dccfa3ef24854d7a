use crate::prelude::*;
use crate::rules::support::data::entry_named;

rule! {
    /// A JSON or CSV file starts with a byte order mark.
    ///
    /// Spreadsheets and some Windows tools write this invisible character. `file` keeps it, `jsondecode` rejects it, and
    /// `csvdecode` makes it part of the first column's name. Save the file without it, or remove it with `trimprefix`.
    ///
    /// ```diff fails
    ///  output "labels" {
    /// -  value = [for row in csvdecode("\ufefflabel,tag\nvoice,20\n") : row.label]
    /// +  value = [for row in csvdecode(trimprefix("\ufefflabel,tag\nvoice,20\n", "\ufeff")) : row.label]
    ///  }
    /// ```
    "byte-order-mark",
    Fault(when_it_fails),
    Event(when_a_read_falls_back, [Caught, Call("lookup")]),
}

const HELP: &str = "Save the file as UTF-8 without the mark, or wrap the text in `trimprefix(…, \"\\ufeff\")`.";

fn when_it_fails(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Some(failure) = Undecodable::of(fault) else { return of_column(&Miss::of_fault(fault)?) };
    (failure.error.kind == DecodeErrorKind::ByteOrderMark).then(|| {
        let message =
            message!("the text starts with an invisible byte order mark, which `{}` rejects", failure.function);
        failure.finding(&RULE, message).help(HELP)
    })
}

fn when_a_read_falls_back(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    findings.extend(Miss::of_fallback(event).and_then(|miss| of_column(&miss)).map(Finding::into_warning));
}

fn of_column(miss: &Miss) -> Option<Finding> {
    // The mark sorts after the letters of nearly every script.
    miss.base.as_fields()?.last().filter(|(key, _)| key.starts_with('\u{feff}'))?;
    let cell = entry_named(miss.base, &format!("\u{feff}{}", miss.name))?.origin();
    let message = message!("there is no column `{}`: its name starts with an invisible byte order mark", miss.name);
    let finding = Finding::error(&RULE, miss.expr.span, message).help(HELP);
    Some(finding.related(Span { start: 0, end: 0, ..cell }, "the file starts with the mark"))
}
