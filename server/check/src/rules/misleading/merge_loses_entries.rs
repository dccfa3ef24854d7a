use crate::prelude::*;

rule! {
    /// Maps that a loop builds share a key, and `merge` keeps only the last of the entries.
    ///
    /// One `for` expression rejects a repeated key, but `merge([for …]...)` lets it pass. Put the outer loop's key into the
    /// inner one. Laying one map over another, as with defaults, does not count. Where the loop is over names that
/// are written out, they may be such layers, and it is a hint.
    ///
    /// ```diff misleads
    ///  locals {
    ///    teams = { data = ["ana", "bo"], web = ["bo"] }
    ///  }
    ///
    ///  resource "terraform_data" "member" {
    /// -  for_each = merge([for team, users in local.teams : { for user in users : user => team }]...)
    /// +  for_each = merge([for team, users in local.teams : { for user in users : "${team}/${user}" => team }]...)
    ///  }
    /// ```
    "merge-loses-entries",
    Event(check, [Call("merge")]),
}

/// How many locals and variables are followed to find the loop.
const MAX_STEPS: usize = 4;

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, result } = event else { return };
    let size = |map: &Value| map.as_fields().map_or(0, |fields| fields.len());
    if !result.is_known() || args.iter().map(size).sum::<usize>() == size(result) {
        return;
    }
    let key_code = match call.args.as_slice() {
        [maps] if call.expands_last => generated_key(maps, frame, MAX_STEPS),
        maps => maps.iter().map(|map| position_key(map, frame, MAX_STEPS)).reduce(Option::and).flatten(),
    };
    let Some(key_code) = key_code.filter(|key_code| !drops_repeats(expr, *key_code, frame)) else { return };
    let outer = call.args.first().and_then(|it| frame.module().followed(it).as_for()?.clause.collection.as_tuple());
    let may_be_layers = call.expands_last && outer.is_some_and(|items| items.iter().any(|it| it.as_string().is_some()));
    let (makers, help) = match call.expands_last {
        true => {
            ("several rounds of the loop", "Put the outer loop's key into this key, so that each entry has its own.")
        }
        false => (
            "several loops",
            "Every list starts at position 0. Key the entries by a name, or `concat` the lists first.",
        ),
    };
    let mut seen = FxHashMap::default();
    let mut entries = args.iter().filter_map(Value::as_fields).flat_map(|fields| fields.iter());
    let clash = entries.find_map(|(key, later)| {
        let earlier = seen.insert(key, later)?;
        (operators::equal(earlier, later) == Some(false)).then_some((key, earlier, later))
    });
    let Some((key, earlier, later)) = clash else { return };
    let is_hidden = result.is_secret() || args.iter().any(Value::is_secret);
    let key = if is_hidden { "the same key".into() } else { message!("the key {}", Message::quoted(key)) };
    let finding = Finding::warning(&RULE, key_code, message!("{makers} give {key}, and `merge` keeps only the last"))
        .hint_unless(!may_be_layers);
    let finding = match is_hidden {
        true => finding,
        false => finding.help(message!("{} is replaced by {}.", Message::value(earlier), Message::value(later))),
    };
    findings.push(
        finding
            .help(help)
            .related(expr.span, "the maps are merged here")
            .related(earlier.origin(), "this value is lost"),
    );
}

/// Whether the keys are there to find repeats: only they are kept, or a pair is sorted into one.
fn drops_repeats(merge: &Expr, key: Span, frame: &Frame) -> bool {
    let Ok(source) = frame.workspace().source(merge.span.file) else { return false };
    let sorts = |source: Arc<Source>| {
        source.expression_at(key).is_some_and(|key| key.any(|it| it.as_call_of("sort").is_some()))
    };
    source.around(merge.span).parent_of(merge.span).is_some_and(|parent| parent.as_call_of("keys").is_some())
        || frame.workspace().source(key.file).is_ok_and(sorts)
}

/// The code for the keys, if the expression is a loop that builds maps with keys of its own making.
fn generated_key(maps: &Expr, frame: &Frame, steps: usize) -> Option<Span> {
    let steps = steps.checked_sub(1)?;
    match &maps.without_parens().kind {
        ExprKind::For(outer) => key_in_round(&outer.value, outer),
        ExprKind::Call(call) if matches!(call.name.name.as_str(), "flatten" | "values") => {
            generated_key(call.args.first()?, frame, steps)
        }
        _ => frame.follow(maps, |frame, source| generated_key(source, frame, steps))?,
    }
}

/// The code for the keys, if the expression is a loop that keys a list's elements by their positions.
fn position_key(map: &Expr, frame: &Frame, steps: usize) -> Option<Span> {
    let steps = steps.checked_sub(1)?;
    let ExprKind::For(it) = &map.without_parens().kind else {
        return frame.follow(map, |frame, source| position_key(source, frame, steps))?;
    };
    let key = it.key.as_ref()?;
    let is_position = *key.as_name()? == it.clause.key_variable()?.name;
    (is_position && frame.peek(&it.clause.collection)?.kind() == Kind::Sequence).then_some(key.span)
}

fn key_in_round(body: &Expr, outer: &For) -> Option<Span> {
    match &body.without_parens().kind {
        ExprKind::For(inner) => match &inner.key {
            Some(key) => (!is_layer(inner, outer)).then_some(key.span),
            None => key_in_round(&inner.value, inner),
        },
        ExprKind::Object(items) => {
            // A bare loop variable as a key is only its name, for lack of parentheses.
            let is_meant_to_vary = |name: &Str| outer.clause.variables.iter().any(|it| it.name == *name);
            items.iter().map(|it| &it.key).find(|key| key.as_string().is_none_or(is_meant_to_vary)).map(|it| it.span)
        }
        // Each instance of a module builds a map of its own.
        ExprKind::Attr(_) if matches!(Target::of(&outer.clause.collection), Some(Target::Module(_))) => Some(body.span),
        ExprKind::Call(call) if call.name.name == "zipmap" => call.args.first().map(|keys| keys.span),
        ExprKind::Call(call) if call.name.name == "merge" && call.expands_last => {
            key_in_round(call.args.first()?, outer)
        }
        _ => None,
    }
}

/// `[for layer in layers : { for k, v in layer : k => v if v != null }]` lays whole maps over one another.
fn is_layer(inner: &For, outer: &For) -> bool {
    let is = |expr: Option<&Expr>, variable: Option<&tfeach_syntax::Ident>| {
        expr.and_then(Expr::as_name).is_some_and(|name| variable.is_some_and(|it| it.name == *name))
    };
    let is_written_out = matches!(outer.clause.collection.kind, ExprKind::Tuple(_));
    let is_whole =
        outer.clause.key_variable().is_none() && is(Some(&inner.clause.collection), outer.clause.value_variable());
    // As in `lower(k)`.
    let key = inner.key.as_ref().map(|key| match key.as_call().map(|call| call.args.as_slice()) {
        Some([only]) => only,
        _ => key,
    });
    is(key, inner.clause.key_variable()) && (is_whole || is_written_out)
}
