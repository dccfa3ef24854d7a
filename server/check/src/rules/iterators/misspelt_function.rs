use crate::prelude::*;

rule! {
    /// A function does not exist, and one with almost that name does.
    ///
    /// A name that is like no other is not reported, since a later release of Terraform may have it.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "zone" {
    /// -  for_each = to_set(["a", "b"])
    /// +  for_each = toset(["a", "b"])
    ///  }
    /// ```
    "misspelt-function",
    Event(check, [Unrecognised]),
}

/// The evaluator runs these itself.
const SPECIAL: [&str; 2] = ["templatefile", "templatestring"];

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Unrecognised { expr, call } = *event else { return };
    let written = call.name.name.as_str();
    if written.contains("::") || functions::lookup(written).is_some() || frame.is_guarded() {
        return;
    }
    let names = || functions::all().filter(|it| !it.only_in_opentofu).map(|it| it.name).chain(SPECIAL);
    let joined = written.replace('_', "").to_lowercase();
    let translated = words::translated_function(written);
    let Some(meant) = translated.or(names().find(|name| *name == joined)).or_else(|| nearest(written, names())) else {
        return;
    };
    let message = message!("there is no function `{written}`, but there is `{meant}`");
    findings.push(
        Finding::warning(&RULE, call.name.span, message).caused_by(Cause::Misspelt(meant.into())).failing_at(expr.span),
    );
}
