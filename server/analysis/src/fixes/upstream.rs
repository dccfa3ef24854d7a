//! Findings that only follow from a fault further up.
//!
//! Where the keys of a block are unseen, `block[*].id` and `block.id` do not fail: they give the whole instance that
//! has the key "id". The code that gets it then has the wrong type, and a repair there would build on the mistake.

use tfeach_eval::module::{Repeat, Target};
use tfeach_eval::{Item, Module};
use tfeach_syntax::{Expr, ExprKind, Span};

use super::{Context, enclose_lines};
use crate::{Finding, Rule, rules};

const CAUSES: [&Rule; 2] = [&rules::splat_on_map::RULE, &rules::missing_instance_key::RULE];
const EFFECTS: [&Rule; 6] = [
    &rules::argument_type::RULE,
    &rules::collection_for_single_value::RULE,
    &rules::collection_interpolated::RULE,
    &rules::for_each_without_keys::RULE,
    &rules::non_string_key::RULE,
    &rules::variable_type::RULE,
];
/// Locals may form a cycle, or a very long chain.
const MOST_FOLLOWED: usize = 64;

/// Whether the finding is about the type of a value that comes from such a read, or about the first line of a value
/// whose other lines did not parse.
pub(super) fn is_effect(cx: &Context) -> bool {
    if cx.finding.rule.name != rules::syntax_error::RULE.name && enclose_lines::broken_value(cx).is_some() {
        return true;
    }
    let is_of_type = EFFECTS.iter().any(|rule| rule.name == cx.finding.rule.name);
    let Some((module, expr)) = cx.module().filter(|_| is_of_type).zip(cx.given()) else { return false };
    let mut trail = Trail { cx, followed: Vec::new(), reads: Vec::new() };
    trail.follow(module, expr);
    if trail.reads.is_empty() {
        return false;
    }
    let files: Vec<_> = trail.reads.iter().map(|read| read.file).collect();
    let findings = cx.analysis.check_files(&files, cx.cancel).unwrap_or_default();
    let is_cause = |it: &Finding| CAUSES.iter().any(|rule| rule.name == it.rule.name);
    findings.iter().any(|it| is_cause(it) && trail.reads.iter().any(|read| read.contains(it.site)))
}

struct Trail<'a> {
    cx: &'a Context<'a>,
    followed: Vec<Span>,
    /// The splats and attributes that are applied straight to a block with `for_each`.
    reads: Vec<Span>,
}

impl Trail<'_> {
    fn follow(&mut self, module: &Module, expr: &Expr) {
        if self.followed.len() < MOST_FOLLOWED && !self.followed.contains(&expr.span) {
            self.followed.push(expr.span);
            expr.walk(&mut |part| {
                self.visit(module, part);
            });
        }
    }

    fn visit(&mut self, module: &Module, part: &Expr) -> Option<()> {
        let resolve = |reference: &Expr| module.resolve(&Target::of(reference)?);
        if let Some(Item::Local(position)) = resolve(part) {
            self.follow(module, module.locals[position].value());
        }
        let item = resolve(part.base()?).filter(|it| matches!(it, Item::Resource(_) | Item::Call(_)))?;
        match (Repeat::of(module.block(item)), &part.kind, item) {
            (Some(Repeat::ForEach(_)), ExprKind::Splat(_) | ExprKind::Attr(_), _) => self.reads.push(part.span),
            (None, ExprKind::Attr(output), Item::Call(position)) => {
                let callee = self.cx.workspace().module(module.calls[position].directory?);
                self.follow(&callee, callee.outputs.get(&output.name.name)?.body.value("value")?);
            }
            _ => {}
        }
        Some(())
    }
}
