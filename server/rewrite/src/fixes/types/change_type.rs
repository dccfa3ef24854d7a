use crate::prelude::*;

fix! {
    /// Changes a variable's type to fit its value: an attribute becomes optional, or a level is added, removed or
    /// swapped.
    ///
    /// ```diff
    ///  variable "grants" {
    /// -  type    = map(string)
    /// +  type    = map(list(string))
    ///    default = { ana = ["read", "write"] }
    ///  }
    /// ```
    [variable_type] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let Cause::Mismatch { mismatch, declaration, .. } = &cx.finding.cause else { return None };
    let declaration = declaration.filter(|_| !passes_on_a_mistyped_variable(cx))?;
    let source = cx.workspace().source(declaration.file).ok()?;
    let mut levels = vec![source.expression_at(declaration)?];
    if let Some(optional) = cx.around().expressions.iter().rev().find_map(|it| it.as_call_of("optional")) {
        levels = vec![optional.args.first()?];
    }
    for step in &mismatch.path {
        let Some(inner) = levels.last().and_then(|ty| part_of_type(ty, step)) else { break };
        levels.push(inner);
    }
    let (ty, found) = (*levels.last()?, &mismatch.found);
    let mut propose = |title: Message, edits: Vec<Edit>| {
        // A block that iterated over the map needs keys for the list.
        candidates.push(
            Candidate::new(title, edits).ambiguous().then_fixing(&tfeach_check::rules::for_each_without_keys::RULE),
        );
    };
    match &mismatch.problem {
        Problem::MissingAttributes(names)
            if cx
                .analysis
                .layout()
                .modules_with(source.id)
                .all(|it| Feature::Optional.is_allowed(cx.analysis.workspace(), cx.analysis.layout(), it)) =>
        {
            let object = mismatch.wanted.as_object()?;
            // With none of its attributes, the value is of another shape altogether.
            if found.parts().next().is_some()
                && describe::visible_names(found).iter().all(|it| object.get(it).is_none())
            {
                return None;
            }
            let mut edits = Vec::new();
            for name in names {
                let empty =
                    object.get(name).filter(|it| it.ty.element().is_some()).and_then(|it| empty_of(it.ty.kind()));
                let close = empty.map_or(")".into(), |empty| format!(", {empty})"));
                edits.extend(write::wrap(part_of_type(ty, &Step::Attribute(name.clone()))?, "optional(", &close));
            }
            propose(message!("Make {} optional", describe::names(names, 4)), edits);
        }
        Problem::MixedElements(first, second) => {
            if first.kind().is_primitive() && second.kind().is_primitive() {
                let element =
                    ty.as_call().and_then(|it| it.args.first()).filter(|it| it.as_name().is_some()).unwrap_or(ty);
                propose("Declare the elements as strings".into(), vec![Edit::replace(element.span, "string")]);
            }
            let whole = levels.iter().rfind(|it| it.as_call().is_some_and(|it| it.name.name != "object"))?;
            propose(
                "Declare it as `any`, so that its elements may differ".into(),
                vec![Edit::replace(whole.span, "any")],
            );
        }
        Problem::WrongType => {
            let word = if found.kind() == Kind::Mapping { "map" } else { "list" };
            let collection = ty.as_call().filter(|it| matches!(it.plain_name(), "list" | "set" | "map"));
            if let Some(call) = collection {
                if found.kind().is_collection() {
                    propose(message!("Declare it as a {word}"), vec![Edit::replace(call.name.span, word)]);
                }
                propose("Remove a level from the type".into(), retarget(cx, ty, call.args.first()?, "", ""));
            }
            propose(message!("Wrap the type in {word}()"), write::wrap(ty, &format!("{word}("), ")").into());
            if ty.as_name().is_some() && found.kind() == Kind::Mapping && !found.has_secret() {
                propose(
                    "Declare it as an object".into(),
                    vec![Edit::replace(ty.span, show::constraint(&found.ty(), None))],
                );
            }
        }
        _ => {}
    }
    Some(())
}

/// Where the value is a variable whose own type is at fault, the type that it is checked against is not.
fn passes_on_a_mistyped_variable(cx: &Context) -> bool {
    let steps = cx.given().into_iter().flat_map(Expr::steps);
    let variable = steps.filter_map(|it| cx.resolve(it)).find(|it| matches!(it, Item::Variable(_)));
    let Some(block) = variable.zip(cx.module()).map(|(item, module)| module.span(item)) else { return false };
    let findings = cx.analysis.check_files(&[block.file], cx.cancel).unwrap_or_default();
    let mut mistyped = findings.iter().filter(|it| it.rule == &rules::single_object_for_map::RULE);
    mistyped.any(|finding| finding.related.iter().any(|it| block.contains(it.span)))
}

/// The type of an element or attribute, without any `optional()` around it.
fn part_of_type<'a>(ty: &'a Expr, step: &Step) -> Option<&'a Expr> {
    let call = ty.without_parens().as_call()?;
    let inner = match (call.plain_name(), &call.args.first()?.kind, step) {
        ("object", ExprKind::Object(items), Step::Attribute(name) | Step::Key(name)) => {
            &items.iter().find(|it| it.key.as_string() == Some(name))?.value
        }
        ("list" | "set" | "map", ..) => call.args.first()?,
        _ => return None,
    };
    inner.as_call_of("optional").map_or(Some(inner), |it| it.args.first())
}
