use crate::prelude::*;

rule! {
    /// Numbered keys are walked in text order, where `10` comes before `2`.
    ///
    /// Maps and sets of strings are always sorted as text. Pad the numbers with zeros, or use a list. Whether the order
/// matters only the author knows, so this is a hint, unless a fixed position is picked, as in `values(nodes)[2]`.
    ///
    /// ```diff misleads
    ///  output "script" {
    /// -  value = join("\n", values({ step1 = "mount", step2 = "install", step10 = "reboot" }))
    /// +  value = join("\n", values({ step01 = "mount", step02 = "install", step10 = "reboot" }))
    ///  }
    /// ```
    "numbered-keys-out-of-order",
    Event(check, [Iterated, Call("keys"), Call("values")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let (code, collection) = match *event {
        Event::Iterated { site: LoopSite::Expression(it), .. } if it.builds_object => return,
        Event::Iterated { site, collection } => (site.collection(), collection),
        Event::Called { call, args: [map], .. } if matches!(call.name.name.as_str(), "values" | "keys") => {
            let Some(code) = call.args.first() else { return };
            (code, map)
        }
        _ => return,
    };
    let Some((early, late)) = first_inversion(collection).filter(|_| !collection.is_secret()) else { return };
    let Ok(source) = frame.workspace().source(code.span.file) else { return };
    let around = source.around(code.span).expressions;
    let picks_position = around.iter().any(|expr| {
        let is_listing =
            expr.base().and_then(Expr::as_call).and_then(|it| it.args.first()).is_some_and(|it| it.span == code.span);
        is_listing && expr.index_key().is_some_and(|key| matches!(key.kind, ExprKind::Number(_)) && !key.is_zero())
    });
    if picks_position || !around.iter().any(|it| forgets_order(it)) {
        let subject = describe::subject(frame.workspace(), code);
        let message = message!(
            "{subject} is walked in text order, so {} comes before {}",
            Message::quoted(early),
            Message::quoted(late)
        );
        let finding = Finding::warning(&RULE, code.span, message)
            .hint_unless(picks_position)
            .help("Pad the numbers with zeros, or use a list.");
        findings.push(finding.related(collection.origin(), "the keys come from here"));
    }
}

/// The text before a key's first number, and the number.
fn numbered(key: &str) -> Option<(&str, u64)> {
    let (prefix, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
    Some((prefix, rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()?))
}

/// Two neighbours with the greater number first, if all the keys are numbered in one way.
fn first_inversion(collection: &Value) -> Option<(&str, &str)> {
    let key = |position: usize| match collection.data() {
        Data::Map(fields) | Data::Object(fields) => fields[..].get(position).map(|field| field.0.as_str()),
        Data::Set(items) => items.get(position)?.as_str().map(|text| text.as_str()),
        _ => None,
    };
    let mut previous = (key(0)?, numbered(key(0)?)?);
    let (mut inversion, mut least) = (None, previous.1.1);
    for next in (1..).map_while(key) {
        let (prefix, number) = numbered(next).filter(|(prefix, _)| *prefix == previous.1.0)?;
        inversion = inversion.or((number < previous.1.1).then_some((previous.0, next)));
        (previous, least) = ((next, (prefix, number)), least.min(number));
    }
    // Bare numbers that start high, such as ports, do not count anything off.
    inversion.filter(|_| least <= 10 || !previous.1.0.is_empty())
}

/// What builds a map or a set, or reads the keys as numbers, has no use for the order in which it meets them.
fn forgets_order(expr: &Expr) -> bool {
    let Some(it) = expr.as_for() else {
        return expr.as_call().is_some_and(|call| {
            functions::ignores_order(call.plain_name()) || matches!(call.plain_name(), "merge" | "zipmap")
        });
    };
    it.builds_object || it.value.any(|part| part.as_call_in(&["tonumber", "parseint"]).is_some())
}
