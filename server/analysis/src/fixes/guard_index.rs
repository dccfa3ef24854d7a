use tfeach_syntax::{BinaryOp, ExprKind};

use super::site::{switch_of, without_calls};
use super::{Candidate, Context};
use crate::edit::{Edit, Feature, write};
use crate::{describe, rules};

fix! {
    /// Gives null where an instance is switched off or a list is empty, or brings an index back into range.
    ///
    /// ```hcl before
    /// variable "bastion" {
    ///   default = false
    /// }
    ///
    /// resource "terraform_data" "bastion" {
    ///   count = var.bastion ? 1 : 0
    /// }
    ///
    /// resource "terraform_data" "record" {
    ///   input = terraform_data.bastion[0].id
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "bastion" {
    ///   default = false
    /// }
    ///
    /// resource "terraform_data" "bastion" {
    ///   count = var.bastion ? 1 : 0
    /// }
    ///
    /// resource "terraform_data" "record" {
    ///   input = one(terraform_data.bastion[*].id)
    /// }
    /// ```
    [index_into_empty, mismatched_keys, index_out_of_range, evaluation_failure],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, key) = match (&expr.kind, expr.as_call_of("element").map(|it| &it.args[..])) {
        (ExprKind::Index(it), _) => (&it.base, &it.key),
        (_, Some([list, index])) => (list, index),
        _ => return None,
    };
    key.walk(&mut |part| {
        if matches!(&part.kind, ExprKind::Binary(it) if it.op == BinaryOp::Divide) {
            candidates.push(Candidate::new("Round down with floor()", write::wrap(part, "floor(", ")")));
        }
    });
    if cx.finding.rule.name == rules::evaluation_failure::RULE.name {
        return Some(());
    }
    let whole = cx.with_steps(expr);
    // As a key, an operand or text, null would only fail in another way.
    let takes_null = cx.parent(whole).is_none_or(|it| match &it.kind {
        ExprKind::Object(items) => items.iter().any(|item| item.value.span == whole.span),
        ExprKind::Conditional(it) => it.condition.span != whole.span,
        _ => false,
    });
    let guard = |title: &str, test: String| {
        let (open, close) = if cx.is_operand(whole) { ("(", ")") } else { ("", "") };
        let edits = write::wrap(whole, &format!("{open}{test} ? "), &format!(" : null{close}"));
        takes_null.then(|| Candidate::new(title, edits))
    };
    let driver = cx.repeat_of(from).map(|it| &it.attribute().value);
    if cx.finding.rule.name == rules::index_into_empty::RULE.name {
        if driver.and_then(switch_of).is_some() && expr.base().is_some() && key.is_zero() && cx.allows(Feature::One) {
            let edits = write::wrap(whole, "one(", ")")
                .into_iter()
                .chain([Edit::replace(from.span.at_end().to(expr.span), "[*]")]);
            candidates.push(Candidate::new("Read the instance, if any, with one()", edits));
        }
        candidates.extend(guard("Use null when it is empty", format!("length({}) > 0", cx.code(from))));
    } else if cx.finding.rule.name == rules::mismatched_keys::RULE.name {
        // Only a filter shows that an instance may be absent on purpose.
        let is_filtered =
            matches!(&without_calls(driver?, &["toset"]).kind, ExprKind::For(it) if it.condition.is_some());
        let test = format!("contains(keys({}), {})", cx.code(from), cx.code(key));
        candidates.extend(guard("Use null where there is no such instance", test).filter(|_| is_filtered));
    } else if let ExprKind::Number(written) = &key.kind {
        let length = describe::visible_length(&cx.failed_read()?.0).filter(|it| it.to_string() == written.as_str())?;
        let last = length.checked_sub(1)?.to_string();
        candidates.push(Candidate::new(format!("Count from 0: use `[{last}]`"), [Edit::replace(key.span, last)]));
    } else if let ExprKind::Binary(sum) = &key.kind {
        let is_off_by_one = sum.op == BinaryOp::Add && cx.code(&sum.right) == "1";
        candidates.extend(
            is_off_by_one.then(|| Candidate::new("Count from 0", [Edit::replace(key.span, cx.code(&sum.left))])),
        );
    } else if key.as_call_of("length").is_some() {
        candidates.push(Candidate::new("Count from 0", [Edit::after(key.span, " - 1")]));
    } else {
        let code = format!("element({}, {})", cx.code(from), cx.code(key));
        candidates.push(Candidate::new("Wrap around with element()", [Edit::replace(expr.span, code)]));
    }
    Some(())
}
