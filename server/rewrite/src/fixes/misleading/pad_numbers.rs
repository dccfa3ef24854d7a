use crate::prelude::*;

fix! {
    /// Pads the numbers in keys with zeros, so that the keys sort by number.
    ///
    /// ```diff
    ///  output "script" {
    /// -  value = join("\n", values({ step1 = "mount", step2 = "install", step10 = "reboot" }))
    /// +  value = join("\n", values({ step01 = "mount", step02 = "install", step10 = "reboot" }))
    ///  }
    /// ```
    [numbered_keys_out_of_order] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let origin = cx.values(cx.expr()?).first()?.origin();
    let source = cx.workspace().source(origin.file).ok()?;
    let items = source.expression_at(origin)?.as_object()?;
    let split = |item: &ObjectItem| {
        let text = item.key.as_string()?;
        let start = text.find(|c: char| c.is_ascii_digit())?;
        Some((item.key.span, text.to_string(), start, text[start..].bytes().take_while(u8::is_ascii_digit).count()))
    };
    let keys: Vec<_> = items.iter().map(split).collect::<Option<_>>()?;
    let width = keys.iter().map(|it| it.3).max()?;
    let edits = keys.into_iter().filter(|it| it.3 < width).map(|(span, mut text, start, digits)| {
        text.insert_str(start, &"0".repeat(width - digits));
        Edit::replace(span, if source.slice(span).starts_with('"') { write::string(&text) } else { write::key(&text) })
    });
    Some(Candidate::new("Pad the numbers with zeros", edits).with_effect(Effect::Addresses))
}
