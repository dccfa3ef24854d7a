use crate::fixes::support::site::is_namespace;
use crate::prelude::*;

fix! {
    /// Puts a computed key in brackets, where it is written after a dot.
    ///
    /// ```diff
    ///  locals {
    ///    sizes = { web = 2 }
    ///  }
    ///
    ///  resource "terraform_data" "pool" {
    ///    for_each = toset(["web"])
    /// -  input    = local.sizes.each.key
    /// +  input    = local.sizes[each.key]
    ///  }
    /// ```
    [
        missing_key,
        missing_attribute,
        wrong_access,
        missing_instance_key,
        import_target,
        unescaped_shell_variable,
        syntax_error,
    ] => Several(propose),
}

const TITLE: &str = "Put the key in brackets";

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let Some(expr) = cx.expr().or(cx.source.expression_at(cx.finding.span)).filter(|it| it.root().as_name().is_some())
    else {
        candidates.extend(interpolated(cx));
        return Some(());
    };
    let mut steps: Vec<&Expr> = cx.with_steps(expr).steps().collect();
    steps.reverse();
    let starts_key = |pair: &[&Expr]| {
        let names = pair[0].as_attr().zip(pair[1].as_attr()).map(|(a, b)| (a.name.name.as_str(), b.name.name.as_str()));
        matches!(names, Some(("each", "key" | "value") | ("count", "index") | ("var" | "local", _)))
    };
    let position = steps.windows(2).position(starts_key)?;
    let first = steps[position].as_attr().filter(|it| takes_key(&cx.code(&it.base)))?;
    // The key of `a.each.value.zone.id` may end after any of the steps.
    for last in &steps[position + 1..] {
        let dot = first.base.span.at_end().to(first.name.span.at_start());
        candidates.push(Candidate::new(TITLE, [Edit::replace(dot, "["), Edit::after(last.span, "]")]).ambiguous());
    }
    Some(())
}

/// `a.${key}.id` does not parse, so it is mended as text.
fn interpolated(cx: &Context) -> Option<Candidate> {
    let shown = cx.finding.span;
    let source = cx.workspace().source(shown.file).ok()?;
    let line = source.lines().line_range(source.lines().line(shown.start as usize));
    let text = source.text.get(line.clone())?;
    let edits = text.match_indices(".${").filter_map(|(at, opener)| {
        let (key, _) = text[at + opener.len()..].split_once('}')?;
        let span = Span::new(shown.file, line.start + at, line.start + at + opener.len() + key.len() + 1);
        let base = text[..at].rsplit(|it: char| !it.is_alphanumeric() && !"._-".contains(it)).next()?;
        (span.touches(shown) && takes_key(base)).then(|| Edit::replace(span, format!("[{}]", key.trim())))
    });
    Some(edits.collect::<Vec<_>>()).filter(|it| !it.is_empty()).map(|edits| Candidate::new(TITLE, edits))
}

/// The name of a declaration cannot be computed: Terraform refuses `local[name]` and `data.aws_ami[name]`.
fn takes_key(base: &str) -> bool {
    let last = base.strip_prefix("data.").unwrap_or(base);
    last.contains(['.', '[']) || !is_namespace(last)
}
