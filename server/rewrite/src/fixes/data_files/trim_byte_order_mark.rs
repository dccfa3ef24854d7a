use crate::prelude::*;

fix! {
    /// Takes the byte order mark off a text before it is decoded. This goes on working however the file is next saved.
    ///
    /// ```diff
    ///  output "flags" {
    /// -  value = jsondecode("\ufeff{}")
    /// +  value = jsondecode(trimprefix("\ufeff{}", "\ufeff"))
    ///  }
    /// ```
    [byte_order_mark] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let found = RefCell::new(Vec::new());
    cx.analysis.replay(cx.finding, cx.cancel, &|event: &Event, _: &Frame| {
        let (call, args, has_failed) = match event {
            Event::Fault(Fault::Call { expr, call, args, .. }) if expr.span == cx.site => (call, args, true),
            Event::Called { call, args, .. } if call.name.name == "csvdecode" => (call, args, false),
            _ => return,
        };
        if let ([text], [value]) = (&call.args[..], args)
            && value.as_str().is_some_and(|it| it.starts_with('\u{feff}'))
        {
            // CSV decodes with the mark, so other code may see the column's name change.
            let candidate =
                Candidate::new("Trim the byte order mark", write::wrap(text, "trimprefix(", r#", "\ufeff")"#));
            found.borrow_mut().push((text.span, candidate.safe_if(has_failed)));
        }
    });
    let mut found = found.into_inner();
    found.dedup_by_key(|(span, _)| *span);
    candidates.extend(found.into_iter().map(|(_, candidate)| candidate));
    Some(())
}
