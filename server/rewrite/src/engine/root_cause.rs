//! Findings that only follow from a fault further up.
//!
//! Where the keys of a block are unseen, `block[*].id` and `block.id` do not fail: they give the whole instance that
//! has the key "id". The code that gets it then has the wrong type, and a repair there would build on the mistake.

use crate::prelude::*;

const CAUSES: [&Rule; 2] = [&rules::splat_on_map::RULE, &rules::missing_instance_key::RULE];
const EFFECTS: [&Rule; 6] = [
    &rules::argument_type::RULE,
    &rules::collection_for_single_value::RULE,
    &rules::collection_interpolated::RULE,
    &rules::for_each_without_keys::RULE,
    &rules::non_string_key::RULE,
    &rules::variable_type::RULE,
];
/// How many module calls deep an output is followed.
const MOST_MODULES: usize = 4;

/// Whether the finding is about the type of a value that comes from such a read, or about the first line of a value
/// whose other lines did not parse.
pub(crate) fn is_effect(cx: &Context) -> bool {
    if cx.finding.rule != &rules::syntax_error::RULE && cx.value_cut_short().is_some() {
        return true;
    }
    if cx.finding.rule == &rules::branch_types::RULE {
        let findings = cx.analysis.check_files(&[cx.site.file], cx.cancel).unwrap_or_default();
        return findings.iter().any(|it| it.rule == &rules::wrong_access::RULE && cx.site.contains(it.site));
    }
    let is_of_type = EFFECTS.iter().any(|rule| rule.name == cx.finding.rule.name);
    let Some((module, expr)) = cx.module().filter(|_| is_of_type).zip(cx.given()) else { return false };
    let reads = keyless_reads(cx, module, expr, MOST_MODULES);
    if reads.is_empty() {
        return false;
    }
    let files: Vec<_> = reads.iter().map(|read| read.file).collect();
    let findings = cx.analysis.check_files(&files, cx.cancel).unwrap_or_default();
    let is_cause = |it: &Finding| CAUSES.iter().any(|rule| rule.name == it.rule.name);
    findings.iter().any(|it| is_cause(it) && reads.iter().any(|read| read.contains(it.site)))
}

/// The splats and attributes behind an expression that are applied straight to a block with `for_each`.
fn keyless_reads(cx: &Context, module: &Module, expr: &Expr, budget: usize) -> Vec<Span> {
    let mut reads = Vec::new();
    for part in module.parts_behind(expr) {
        let Some(item) = part.base().and_then(|base| module.item_named(base)) else { continue };
        match (module.repeat(item), &part.kind, item) {
            (Some(Repeat::ForEach(_)), ExprKind::Splat(_) | ExprKind::Attr(_), _) => reads.push(part.span),
            (None, ExprKind::Attr(output), Item::Call(position)) if budget > 0 => {
                let Some(callee) = module.calls[position].directory.map(|it| cx.workspace().module(it)) else {
                    continue;
                };
                let value = callee.outputs.get(&output.name.name).and_then(|it| it.body.value("value"));
                reads.extend(value.into_iter().flat_map(|value| keyless_reads(cx, &callee, value, budget - 1)));
            }
            _ => {}
        }
    }
    reads
}

impl Context<'_> {
    /// All the lines of the value at the site, if an operator stands at a line end that cuts it short.
    pub(crate) fn value_cut_short(&self) -> Option<Span> {
        let body = &self.around().blocks.last().copied().filter(|it| it.body.damaged)?.body;
        let value = body.attributes.iter().rfind(|it| it.span().start <= self.site.start)?.value.span;
        let mut lines =
            self.source.text.get(value.start as usize..body.span.end as usize)?.split_inclusive('\n').peekable();
        let (mut start, mut budget, mut is_broken) = (value.start as usize, 0, false);
        while let Some(line) = lines.next() {
            budget += line.matches(['(', '[', '{']).count() as isize - line.matches([')', ']', '}']).count() as isize;
            let next = lines.peek()?.trim_start();
            let goes_on = ["?", ":", "&&", "||"].iter().any(|it| line.trim_end().ends_with(it) || next.starts_with(it));
            if budget <= 0 && !goes_on {
                let whole = Span::new(value.file, value.start as usize, start + line.trim_end().len());
                return (is_broken && self.site.start <= whole.end).then_some(whole);
            }
            is_broken |= budget <= 0;
            start += line.len();
        }
        None
    }
}
