use crate::prelude::*;

fix! {
    /// Uses the nearest name that exists, or the level at which the name is.
    ///
    /// ```diff
    ///  locals {
    ///    subnets = ["app", "db"]
    ///  }
    ///
    ///  output "subnets" {
    /// -  value = local.subents
    /// +  value = local.subnets
    ///  }
    /// ```
    [misspelt_reference, misspelt_function, misspelt_variable, misspelt_optional_attribute] => Several(of_name),
    [unknown_argument, module_argument, invalid_reference, undeclared_provider, missing_module] => Several(of_name),
    [unknown_resource_type, invalid_block, invalid_meta_argument, invalid_unit, move_target] => Several(of_name),
    [undeclared_reference] => One(of_renamed),
    [missing_attribute, missing_key, always_falls_back] => Several(of_read),
    [iterator_out_of_scope] => One(of_for_each),
}

fn using(span: Span, name: &str, code: String) -> Candidate {
    Candidate::new(message!("Change to `{}`", show::printable(name)), [Edit::replace(span, code)])
}

fn of_for_each(cx: &Context) -> Option<Candidate> {
    let mut names = cx.block()?.body.attributes.iter().map(|it| &it.name);
    let slip = names.find(|it| it.name != "for_each" && nearest(&it.name, ["for_each"]).is_some())?;
    Some(using(slip.span, "for_each", "for_each".into()).then_fixing(&rules::for_each_list::RULE))
}

/// The finding's related places are the other references to the name.
fn of_renamed(cx: &Context) -> Option<Candidate> {
    let Cause::Misspelt(meant) = &cx.finding.cause else { return None };
    let places = cx.finding.related.iter().map(|it| it.span).chain([cx.finding.span]);
    Some(Candidate::new(message!("Change to `{meant}`"), places.map(|span| Edit::replace(span, meant.as_str()))))
}

fn of_name(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let Cause::Misspelt(meant) = &cx.finding.cause else { return None };
    let written = cx.source.slice(cx.finding.span);
    let is_quoted = written.starts_with('"');
    // Where the name of an attribute cannot be found, the finding is shown at its value.
    let is_shown_at_name = cx.finding.rule != &rules::misspelt_optional_attribute::RULE
        || nearest(written.trim_matches('"'), [meant]).is_some();
    if is_shown_at_name && (is_quoted || !cx.source.is_json()) {
        candidates.push(
            using(cx.finding.span, meant, if is_quoted { write::string(meant) } else { meant.to_string() })
                .writing_json(),
        );
    }
    Some(())
}

fn of_read(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, key) = match (&expr.kind, expr.as_call_of("lookup")) {
        (ExprKind::Index(it), _) => (&it.base, Some(&it.key)),
        (_, Some(call)) => (call.args.first()?, call.args.get(1)),
        _ => (expr.base()?, None),
    };
    let name = key.map_or(expr.as_attr().map(|it| &it.name.name), Expr::as_string)?;
    let renamed = |meant: &Str| match key {
        Some(key) => using(key.span, meant, write::string(meant)),
        None => using(from.span.at_end().to(expr.span), meant, write::attribute(meant)),
    };
    if let Cause::Misspelt(meant) = &cx.finding.cause {
        candidates.push(renamed(meant));
        return Some(());
    }
    let base = cx.failed_read().map(|it| it.0).or_else(|| cx.failed_call()?.0.first())?;
    let names = describe::visible_names(base);
    candidates.extend(nearest(name, &names).map(renamed));
    // `retention` for `retention_days`, or `bucket_name` for `name`.
    let is_word_of =
        |long: &str, short: &str| long.starts_with(&format!("{short}_")) || long.ends_with(&format!("_{short}"));
    if let [only] = names.iter().filter(|it| is_word_of(it, name) || is_word_of(name, it)).collect::<Vec<_>>()[..] {
        candidates.push(renamed(only));
    }
    let holds =
        |holder: &&Str| access::attribute(base, holder).is_ok_and(|it| describe::visible_names(&it).contains(name));
    if let [holder] = names.iter().filter(holds).collect::<Vec<_>>()[..] {
        candidates.push(Candidate::new(
            message!("Read it from `{}`", holder.escape_debug()),
            write::append(from, &write::attribute(holder)),
        ));
    }
    let next = &cx.parent(expr)?.as_attr()?.name.name;
    candidates.extend(
        names
            .contains(next)
            .then(|| Candidate::new("Remove this level", [Edit::delete(from.span.at_end().to(expr.span))])),
    );
    Some(())
}
