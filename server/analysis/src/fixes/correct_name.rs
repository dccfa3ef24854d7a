use tfeach_eval::spelling::nearest;
use tfeach_syntax::{Expr, ExprKind, Str};
use tfeach_values::access;

use super::{Candidate, Context};
use crate::edit::{Edit, write};
use crate::{describe, rules};

fix! {
    /// Uses the nearest name that exists, or the level at which the name is.
    ///
    /// ```hcl before
    /// locals {
    ///   subnets = ["app", "db"]
    /// }
    ///
    /// output "subnets" {
    ///   value = local.subents
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   subnets = ["app", "db"]
    /// }
    ///
    /// output "subnets" {
    ///   value = local.subnets
    /// }
    /// ```
    [
        misspelt_reference,
        misspelt_function,
        missing_attribute,
        missing_key,
        misspelt_variable,
        misspelt_optional_attribute,
        always_falls_back,
        iterator_out_of_scope,
    ],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let using = |span, name: &str, code: String| {
        Candidate::new(format!("Change to `{}`", name.escape_debug()), [Edit::replace(span, code)])
    };
    if cx.finding.rule.name == rules::misspelt_function::RULE.name {
        candidates.extend(cx.finding.meant.as_ref().map(|meant| using(cx.finding.span, meant, meant.to_string())));
        return Some(());
    }
    if cx.finding.rule.name == rules::iterator_out_of_scope::RULE.name {
        let mut names = cx.block()?.body.attributes.iter().map(|it| &it.name);
        let slip = names.find(|it| it.name != "for_each" && nearest(&it.name, ["for_each"]).is_some())?;
        candidates.push(using(slip.span, "for_each", "for_each".into()).then_fixing(&rules::for_each_list::RULE));
        return Some(());
    }
    let written = cx.source.slice(cx.site);
    if let Some(meant) =
        cx.finding.meant.as_ref().filter(|_| cx.finding.rule.name != rules::always_falls_back::RULE.name)
    {
        let code = if written.starts_with('"') { write::string(meant) } else { meant.to_string() };
        let is_name = cx.finding.rule.name == rules::misspelt_reference::RULE.name
            || nearest(written.trim_matches('"'), [meant]).is_some();
        candidates.extend(
            is_name
                .then(|| using(cx.site, meant, code).writing_json())
                .filter(|_| !cx.source.is_json() || written.starts_with('"')),
        );
        return Some(());
    }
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
    if let Some(meant) = &cx.finding.meant {
        candidates.push(renamed(meant));
        return Some(());
    }
    let base = cx.failed_read().map(|it| it.0).or_else(|| cx.failed_call()?.0.into_iter().next())?;
    let names = describe::visible_names(&base);
    candidates.extend(nearest(name, &names).map(renamed));
    // `retention` for `retention_days`, or `bucket_name` for `name`.
    let is_word_of =
        |long: &str, short: &str| long.starts_with(&format!("{short}_")) || long.ends_with(&format!("_{short}"));
    if let [only] = names.iter().filter(|it| is_word_of(it, name) || is_word_of(name, it)).collect::<Vec<_>>()[..] {
        candidates.push(renamed(only));
    }
    let holds =
        |holder: &&Str| access::attribute(&base, holder).is_ok_and(|it| describe::visible_names(&it).contains(name));
    if let [holder] = names.iter().filter(holds).collect::<Vec<_>>()[..] {
        candidates.push(Candidate::new(
            format!("Read it from `{}`", holder.escape_debug()),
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
