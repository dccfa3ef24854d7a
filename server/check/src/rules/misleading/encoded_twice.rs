use crate::prelude::*;

rule! {
    /// `jsonencode` is given a file or a template that is JSON already, as the whole of a resource's argument.
    ///
    /// The result is one quoted string, where the provider or its API expects the document.
    ///
    /// ```diff misleads
    ///  resource "local_file" "policy" {
    ///    filename = "out.json"
    /// -  content  = jsonencode(file("${path.module}/policy.json"))
    /// +  content  = file("${path.module}/policy.json")
    ///  }
    ///  --- policy.json
    ///  { "version": 1 }
    /// ```
    "encoded-twice",
    Event(check, [Call("jsonencode")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args: [given], .. } = *event else { return };
    let Some(item @ Item::Resource(_)) = frame.item().filter(|_| given.kind() == Kind::String || given.is_untyped())
    else {
        return;
    };
    let text = match given.as_unknown().map(|it| &it.shape) {
        Some(Shape::Sample(sample)) => Some(sample.string.as_str()),
        _ => given.as_str().map(Str::as_str),
    };
    // Inside other text, as in a script or a manifest, a quoted document is often meant.
    if text.is_some_and(|it| it.trim_start().starts_with('{') && it.trim_end().ends_with('}'))
        && frame.module().followed(&call.args[0]).as_call_in(&["file", "templatefile"]).is_some()
        && frame.module().block(item).body.attributes.iter().any(|it| it.value.unquoted().span == expr.span)
    {
        let finding = Finding::warning(
            &RULE,
            expr.span,
            "this text is JSON already, so `jsonencode()` makes one quoted string of it",
        );
        findings.push(finding.help("Pass the text as it is."));
    }
}
