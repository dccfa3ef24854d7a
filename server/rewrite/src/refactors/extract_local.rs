//! Moves a `for_each` expression into a local.

use crate::prelude::*;

const TITLE: &str = "Extract for_each to a local";

pub(super) static REFACTORING: Refactoring = Refactoring {
    name: "extract-local",
    summary: "Move a for_each expression into a local",
    extracts: true,
    takes_key: false,
    offer: |site| Offer::single(TITLE, chosen(site).is_ok()),
    propose,
};

/// The innermost `for_each` at the place that can be extracted, else the first of a `dynamic` block in the block.
fn chosen<'a>(site: &'a Site) -> Result<(&'a Block, &'a Expr), Reason> {
    let around = site.blocks_at_place();
    let iterators: Vec<_> = around.iter().map(|block| dynamic_iterator(block)).collect();
    let enclosing = around.iter().copied().enumerate().rev();
    let mut refusal = None;
    for (depth, block) in enclosing.chain(site.block().body.blocks_of("dynamic").map(|block| (1, block))) {
        let is_repeated = depth == 0 || block.kind.name == "dynamic";
        let Some(expr) = block.body.value("for_each").filter(|_| is_repeated) else { continue };
        let mut varying = None;
        expr.free_names(&mut |name, _| {
            if matches!(name.as_str(), "each" | "count" | "self") || iterators[..depth].contains(&Some(name)) {
                varying = Some(name);
            }
        });
        refusal.get_or_insert(match varying {
            Some(name) => format!("the `for_each` reads `{name}`, which a local cannot"),
            None if is_reference(expr) => "the `for_each` is a plain reference already".into(),
            None => return Ok((block, expr)),
        });
    }
    Err(refusal.unwrap_or_else(|| format!("`{}` has no `for_each`", site.address())))
}

fn is_reference(expr: &Expr) -> bool {
    matches!(expr.without_parens().root().kind, ExprKind::Name(_))
}

fn propose(site: &Site, _: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let (block, expr) = chosen(site)?;
    let labels = &site.block().labels;
    let own = labels.last().map_or("imports", |label| label.name.as_str());
    // `this` says nothing, but `iam_user` does.
    let kind = labels.first().and_then(|kind| kind.name.split_once('_')).filter(|_| labels.len() > 1);
    let noun = kind.filter(|_| words::is_vague(own)).map_or(own, |(_, kind)| kind);
    let wish = dynamic_iterator(block).and(block.label(0)).map_or(noun.into(), |inner| format!("{noun}_{inner}"));
    let name =
        Names::of_locals(&site.module).fresh(&[&names::plural(&names::singular(&wish)), &format!("{wish}_instances")]);
    let local = place::add_local(&site.source, site.block().header(), &name, site.source.slice(expr.span));
    let mut edits = local.ok_or("the block is not at the top of its file")?;
    edits.push(Edit::replace(expr.span, format!("local.{name}")));
    Ok(vec![Rewrite::new(TITLE, edits)])
}
