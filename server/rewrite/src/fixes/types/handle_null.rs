use crate::prelude::*;

fix! {
    /// Leaves out what is null, lets it pass a `validation`, or puts an empty value in its place.
    ///
    /// ```diff
    ///  resource "terraform_data" "zone" {
    /// -  for_each = toset(["a", null])
    /// +  for_each = toset(compact(["a", null]))
    ///  }
    /// ```
    [for_each_null_element, null_key] => Several(leave_out_nulls),
    [null_value, evaluation_failure] => One(pass_null),
    [wrong_collection, null_value, for_each_null_element] => Several(flatten_without_nulls),
    [null_collection, null_value] => Several(default_for_null),
}

/// Leaves out the elements that are null, or whose key is.
fn leave_out_nulls(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let list = expr.without_calls(&["toset"]);
    let (filtered, tested) = match (&list.kind, cx.parent(expr).map(|it| &it.kind)) {
        (_, Some(ExprKind::For(it))) => (it, expr),
        (ExprKind::For(it), None) => (it, &it.value),
        (_, None) => {
            candidates.push(Candidate::new(
                "Leave out nulls with compact()",
                retarget(cx, expr, list, "toset(compact(", "))"),
            ));
            return Some(());
        }
        _ => return None,
    };
    let test = format!("{} != null", cx.term(tested));
    let edits = match &filtered.condition {
        // `can()` is true of a null attribute, which is the mistake.
        Some(old) if cx.code(old) == format!("can({})", cx.code(tested)) => vec![Edit::replace(old.span, &test)],
        _ => cx.add_filter(filtered, &test),
    };
    candidates.push(Candidate::new("Leave out nulls", edits));
    candidates
        .push(Candidate::new("Leave out nulls", write::wrap(filtered.condition.as_ref()?, "", &format!(" && {test}"))));
    Some(())
}

/// Lets a value that is left out pass a `validation`.
fn pass_null(cx: &Context) -> Option<Candidate> {
    let (test, (_, subject)) = (test_around(cx)?, cx.culprit().filter(|it| it.0.is_null())?);
    // `||` evaluates both its operands in older releases.
    let edits = cx.guarded(test, &format!("{} == null ? true : ", cx.term(subject)), "");
    Some(Candidate::new("Pass the validation when it is null", edits))
}

/// The smallest test around the site that a `validation` needs to be true. The other tests stay in force.
fn test_around<'a>(cx: &'a Context) -> Option<&'a Expr> {
    let around = cx.around();
    around.attribute.filter(|it| it.name.name == "condition")?;
    around.blocks.last().filter(|it| it.kind.name == "validation")?;
    let (mut test, mut is_needed) = (*around.expressions.first()?, true);
    for pair in around.expressions.windows(2) {
        let (outer, inner) = (pair[0], pair[1]);
        is_needed &= match &outer.kind {
            ExprKind::Paren(_) | ExprKind::Tuple(_) => true,
            ExprKind::Binary(it) => it.op == BinaryOp::And,
            ExprKind::Call(it) => matches!(it.plain_name(), "alltrue" | "flatten"),
            ExprKind::Conditional(it) => it.condition.span != inner.span,
            ExprKind::For(it) if it.clause.span.contains(inner.span) => false,
            // A guard further out could not name the loop's variables.
            ExprKind::For(it) => (is_needed && it.value.span == inner.span).then_some(true)?,
            _ => false,
        };
        let is_list =
            matches!(inner.kind, ExprKind::For(_) | ExprKind::Tuple(_)) || inner.as_call_of("flatten").is_some();
        if is_needed && !is_list {
            test = inner;
        }
    }
    Some(test)
}

/// Keeps null lists out of `flatten()`, which leaves each as a null element.
fn flatten_without_nulls(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    const TITLE: &str = "Leave out the lists that are null";
    let holds_null = |lists: &Value| lists.parts().any(|it| it.is_null() && it.kind().is_list());
    let flattened = cx.parts_behind().into_iter().filter_map(|it| it.argument_of("flatten"));
    for lists in flattened.filter(|it| cx.values(it).iter().any(holds_null)) {
        match &lists.kind {
            ExprKind::For(it) => {
                candidates.extend(in_declaration(cx, &it.value, Some("[]")));
                candidates.push(Candidate::new(TITLE, cx.add_filter(it, &format!("{} != null", cx.term(&it.value)))));
                continue;
            }
            ExprKind::Splat(it) => candidates.extend(in_declaration(cx, &it.each, Some("[]"))),
            _ => {}
        }
        let item = cx.names().fresh(&["items"]);
        let edits = write::wrap(lists, &format!("[for {item} in "), &format!(" : {item} if {item} != null]"));
        candidates.push(Candidate::new(TITLE, edits));
    }
    Some(())
}

/// Puts an empty value in place of null: as a default, with `nullable = false`, or where it is read.
fn default_for_null(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (null, subject) = cx.culprit()?;
    // A check that refuses null may well refuse an empty value too.
    if subject.span != expr.span && test_around(cx).is_some() {
        return None;
    }
    let is_iterated =
        cx.around().attribute.is_some_and(|it| it.name.name == "for_each" && it.value.span == subject.span);
    let kinds = cx.peek(subject).iter().map(Value::kind).chain([null.kind()]).find(|kind| *kind != Kind::Any);
    let empty = kinds.map_or(Some(if is_iterated { "{}" } else { "[]" }), empty_of);
    if let ExprKind::Conditional(it) = &subject.without_parens().kind {
        let nulls = [&it.then, &it.otherwise].into_iter().filter(|it| matches!(it.kind, ExprKind::Null));
        candidates.extend(empty.map(|empty| {
            Candidate::new(message!("Use `{empty}` instead of null"), nulls.map(|it| Edit::replace(it.span, empty)))
        }));
    }
    subject.walk(&mut |part| candidates.extend(in_declaration(cx, part, empty)));
    if let Some(empty) = empty {
        let title = message!("Use `{empty}` when it is null");
        let mut propose = |edits: Vec<Edit>| candidates.push(Candidate::new(&title, edits));
        if others_survive(cx, subject, empty) {
            propose(write::wrap(subject, "coalesce(", &format!(", {empty})")).into());
            let code = format!("{0} == null ? {empty} : {0}", cx.term(subject));
            propose(vec![Edit::replace(subject.span, if cx.is_operand(subject) { format!("({code})") } else { code })]);
        }
        // These convert nothing. With `try` they also stand in for an entry that leaves the value out.
        let is_fit = |kind| cx.peek(subject).iter().all(|it| it.is_null() || [kind, Kind::Any].contains(&it.kind()));
        if empty == "{}" && is_fit(Kind::Mapping) {
            propose(write::wrap(subject, "merge({}, ", ")").into());
            propose(write::wrap(subject, "try(merge({}, ", "), {})").into());
        } else if is_fit(Kind::Sequence) {
            propose(write::wrap(subject, "try(concat(", "), [])").into());
        }
    }
    // As a condition, null fails, and `alltrue()` takes it for false.
    let is_condition = cx.around().attribute.is_some_and(|it| it.name.name == "condition");
    if subject.span != expr.span && !is_condition {
        let whole = cx.with_steps(expr);
        let edits = cx.guarded(whole, &format!("{} == null ? null : ", cx.term(subject)), "");
        candidates.push(Candidate::new("Give null when it is null", edits));
    }
    Some(())
}

/// `coalesce` and `? :` give their operands one type. That turns `80` beside `"a"` into text, and Terraform makes an
/// empty list of some tuples whose elements differ.
fn others_survive(cx: &Context, subject: &Expr, empty: &str) -> bool {
    let empty = if empty == "{}" { Value::object(Vec::new()) } else { Value::tuple(Vec::new()) };
    let survives = cx.each_time(|frame| {
        let value = frame.peek(subject).filter(|it| it.is_wholly_known() && !it.is_null())?;
        let result = functions::lookup("coalesce")?.call(&[value.clone(), empty.clone()], subject.span, frame);
        Some(result.is_ok_and(|result| has_same_contents(&value, &result)))
    });
    !survives.contains(&false)
}

/// A default for the variable or the `optional()` attribute that `read` names.
fn in_declaration(cx: &Context, read: &Expr, empty: Option<&str>) -> Vec<Candidate> {
    let (Some(module), Some(attr)) = (cx.module(), read.as_attr()) else { return Vec::new() };
    let name = &attr.name.name;
    // Code that tests for null would take another branch, with no error to show for it.
    if module.tests_for_null(|it| it.as_attr().is_some_and(|it| it.name.name == *name)) {
        return Vec::new();
    }
    if let Some(Item::Variable(position)) = cx.resolve(read) {
        return of_variable(cx, &module.variables[position], empty).into_iter().flatten().collect();
    }
    let mut candidates = Vec::new();
    for ty in module.variables.values().filter_map(Variable::type_expression) {
        ty.walk(&mut |part| {
            let declared = part.item_named(name).and_then(|it| it.value.as_call_of("optional"));
            if let (Some([ty]), Some(empty)) = (declared.map(|it| &it.args[..]), empty) {
                candidates.push(Candidate::new(
                    message!("Give `{name}` the default `{empty}`"),
                    write::wrap(ty, "", &format!(", {empty}")),
                ));
            }
        });
    }
    candidates
}

fn of_variable(cx: &Context, variable: &Variable, empty: Option<&str>) -> Option<Vec<Candidate>> {
    let (body, name) = (&variable.block.body, &variable.name);
    let (default, source) = (body.value("default")?, cx.workspace().source(body.span.file).ok()?);
    let may_refuse_null = body.attribute("nullable").is_none() && cx.allows(Feature::Nullable);
    let refusal = may_refuse_null.then(|| place::add_argument(&source, body, "nullable", "false"));
    if !matches!(default.kind, ExprKind::Null) {
        return Some(vec![Candidate::new(message!("Set `nullable = false` on `var.{name}`"), refusal?)]);
    }
    let (title, edit) = (message!("Give `var.{name}` the default `{}`", empty?), Edit::replace(default.span, empty?));
    let refusing = refusal.map(|edits| Candidate::new(&title, edits.into_iter().chain([edit.clone()])));
    Some([Candidate::new(&title, [edit])].into_iter().chain(refusing).collect())
}
