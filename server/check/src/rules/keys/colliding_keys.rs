use crate::prelude::*;
use crate::rules::duplicate_key::with_entries;

rule! {
    /// Different parts join into the same composite key.
    ///
    /// `"a-b"` and `"c"` give the same text as `"a"` and `"b-c"`. Join the parts with a character that none of them holds.
    ///
    /// ```diff fails
    ///  output "grants" {
    /// -  value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}-${it[1]}" => it }
    /// +  value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}/${it[1]}" => it }
    ///  }
    /// ```
    "colliding-keys",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::DuplicateKey { expr, key, first, second } = *fault else { return None };
    let Binder::For(clause) = frame.bindings().next()?.binder else { return None };
    let later = parts(frame, expr).filter(|parts| parts.len() > 1)?;
    let mut earlier = None;
    frame.peek_rounds(clause, &mut |round| {
        if earlier.is_none() && round.peek(expr).is_some_and(|it| it.as_str() == key.as_str()) {
            earlier = parts(round, expr);
        }
    });
    let listed = |parts: &[Value]| Message::joined(parts.iter().map(Message::value), " + ");
    let (earlier, later) = (listed(&earlier?), listed(&later));
    (earlier != later).then(|| {
        let message = message!("{earlier} and {later} both join into the key {}", Message::value(key));
        let finding = Finding::error(&RULE, expr.span, message)
            .help("The composite keys collide. Join the parts with a character that none of them holds, such as `/`.");
        with_entries(finding, first, second)
    })
}

/// The values that a template, `join` or `format` puts together.
fn parts(frame: &Frame, key: &Expr) -> Option<Vec<Value>> {
    match &key.without_parens().kind {
        ExprKind::Template(template) => template.interpolations().map(|(_, value)| frame.peek(value)).collect(),
        ExprKind::Call(call) if call.name.name == "format" => {
            call.args.iter().skip(1).map(|it| frame.peek(it)).collect()
        }
        ExprKind::Call(call) if call.name.name == "join" => {
            let list = frame.peek(call.args.get(1)?)?;
            Some(list.parts().map(|part| part.clone().part_of(&list)).collect())
        }
        _ => None,
    }
}
