//! Replaces a YAML or JSON template that is decoded by an expression with the same value.

use super::Compared;
use crate::edit::native::{TITLE, Translation, is_one_template};
use crate::prelude::*;

pub(super) static REFACTORING: Refactoring = Refactoring {
    name: "template-to-hcl",
    summary: "Replace a decoded YAML or JSON template with an expression of the same value",
    extracts: false,
    takes_key: false,
    offer: |site| Offer::single(TITLE, chosen(site).is_some_and(|(_, text)| is_one_template(&site.module, text))),
    propose,
};

/// The decoding call at the place, or else the declaration's first, with its text.
fn chosen<'a>(site: &'a Site) -> Option<(&'a Expr, &'a Expr)> {
    let (mut found, declaration) = (Vec::new(), site.module.span(site.item));
    site.block().body.values(&mut |value| {
        value.walk(&mut |expr| {
            let text = expr.as_call_of("yamldecode").or(expr.as_call_of("jsondecode")).and_then(|it| it.args.first());
            let is_template =
                |it: &&Expr| it.as_call_of("templatefile").is_some() || matches!(it.kind, ExprKind::Template(_));
            found.extend(text.filter(is_template).filter(|_| declaration.contains(expr.span)).map(|text| (expr, text)));
        });
    });
    found.iter().find(|(call, _)| call.span.touches(site.place)).or(found.first()).copied()
}

fn propose(site: &Site, _: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let (call, text) = chosen(site).ok_or_else(|| format!("`{}` decodes no template", site.address()))?;
    let (analysis, cancel, meant) = (site.analysis, site.cancel, &Meant::of(site.analysis, text, site.cancel));
    let is_json = call.as_call_of("jsondecode").is_some();
    let translation = Translation { analysis, cancel, site: call, text, meant, is_json, exactness: Exactness::Decoded };
    let ways = match meant.alignment.is_empty() {
        true => translation.ways(),
        false => Err("its directives give it another structure than its lines show"),
    };
    let ways = ways.map_err(|why| format!("the template cannot be translated exactly: {why}"))?;
    Ok(ways
        .into_iter()
        .map(|edits| Rewrite { compared: Compared::WhatWasKnown, ..Rewrite::new(TITLE, edits) })
        .collect())
}
