//! Telling a fault that a fix uncovers from one that it causes.

use tfeach_check::probe::Reached;
use tfeach_eval::Reach;
use tfeach_plan::holds_failure;
use tfeach_syntax::SyntaxError;

use crate::prelude::*;

/// Whether the code of a new finding could not have shown it before the edits: it did not parse, it was not reached,
/// or a failure had spoiled its values.
pub(crate) fn was_hidden(draft: &Draft, unit: &Unit, finding: &Finding) -> bool {
    let (before, site) = (draft.before.workspace(), draft.backward(finding.site));
    let (Ok(old), Ok(new)) = (before.source(site.file), draft.after().workspace().source(site.file)) else {
        return false;
    };
    if errors(&new).iter().any(|error| error.span == finding.span) {
        // A call shows only the first of a template's errors.
        return errors(&old).iter().any(|error| draft.forward(error.span) == finding.span);
    }
    let around = old.around(site);
    if was_damaged(&old, &around) {
        return true;
    }
    let Some(expr) = around.expression().or(around.attribute.map(|attribute| &attribute.value)) else { return false };
    let pass = match unit {
        Unit::Scenario(scenario) => Pass::Scenario(scenario.clone()),
        Unit::Open(module) => Pass::Open(module.renewed(before)),
        Unit::Template(_) | Unit::Settings(_) => return false,
    };
    let probe = draft.before.probe(expr.span, draft.cancel).only_at_focus();
    let spoiled = probe.read(pass, |reached| really_ran(reached).then(|| is_spoiled(reached)));
    // Types, defaults and values files are read rather than evaluated, so nothing ever hides them.
    let is_evaluated = || {
        let is_reached = |pass| !probe.read(pass, |_| Some(())).is_empty();
        !old.has_body() || probe.passes().rev().any(is_reached)
    };
    spoiled.contains(&true) || spoiled.is_empty() && is_evaluated()
}

fn errors(source: &Source) -> &[SyntaxError] {
    if source.has_body() { &source.body().errors } else { &source.template().errors }
}

fn was_damaged(source: &Source, around: &Surroundings) -> bool {
    let is_damaged = |expr: &&Expr| match &expr.kind {
        ExprKind::Invalid(_) => true,
        ExprKind::For(it) => it.damaged,
        ExprKind::Template(template) => template.damaged,
        _ => false,
    };
    let was_lost = || around.attribute.is_none() && source.has_body() && source.body().tree.damaged;
    around.expressions.iter().any(is_damaged) || around.blocks.iter().any(|block| block.body.damaged) || was_lost()
}

/// A probe also visits code that no instance or round leads to.
fn really_ran(Reached { frame, .. }: &Reached) -> bool {
    let is_in_failed_loop = || frame.bindings().any(|it| it.stand_in && holds_failure(&it.value));
    !frame.is_skipped() && (frame.reach() == Reach::Certain || frame.scenario().is_none() && !is_in_failed_loop())
}

/// An unknown result names only one of its causes, so the operands are asked too.
fn is_spoiled(reached: &Reached) -> bool {
    let mut is_spoiled = reached.failed || holds_failure(reached.value);
    reached.expr.walk_scoped(&Bound::NONE, &mut |operand, _| {
        let is_whole = operand.span == reached.expr.span;
        is_spoiled = is_spoiled || !is_whole && reached.frame.peek(operand).is_some_and(|it| holds_failure(&it));
        is_whole
    });
    is_spoiled
}
