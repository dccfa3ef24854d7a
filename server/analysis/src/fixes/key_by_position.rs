use tfeach_syntax::{BinaryOp, Expr, ExprKind};
use tfeach_values::convert::convert;
use tfeach_values::{Kind, Type};

use super::site::{iterator_reads, retarget, without_calls};
use super::{Candidate, Context};

fix! {
    /// Keys a list by position, where the block takes `each.key` for one: in arithmetic, or to index another list.
    ///
    /// ```hcl before
    /// resource "terraform_data" "node" {
    ///   for_each = ["web", "api"]
    ///   input    = "${each.key + 1}-${each.value}"
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "node" {
    ///   for_each = { for index, item in ["web", "api"] : index => item }
    ///   input    = "${each.key + 1}-${each.value}"
    /// }
    /// ```
    [for_each_list, for_each_without_keys, for_each_non_strings],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr().filter(|_| is_wanted(cx))?;
    let (list, mut names) = (without_calls(expr, &["tolist"]), cx.names());
    let (item, index) = (names.element_of(list), names.fresh(&["index"]));
    let (open, close) = (format!("{{ for {index}, {item} in "), format!(" : {index} => {item} }}"));
    candidates.push(Candidate::new("Key by position", retarget(cx, expr, list, &open, &close)));
    Some(())
}

/// Whether the block whose `for_each` is a list reads `each.key` as a position, so that no other key would do.
pub(super) fn is_wanted(cx: &Context) -> bool {
    let (Some(block), Some(list)) = (cx.block(), cx.refused_value()) else { return false };
    // With `["80", "443"]`, `each.key + 8000` may as well mean the element.
    let is_numeric =
        list.parts().next().is_some() && list.parts().all(|it| it.is_known() && convert(it, &Type::Number).is_ok());
    let is_position = |key: &Expr| match cx.parent(key).map(|it| &it.kind) {
        Some(ExprKind::Index(it)) => cx.values(&it.base).iter().any(|it| it.kind() == Kind::Sequence),
        Some(ExprKind::Binary(it)) => !is_numeric && !matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual),
        Some(ExprKind::Call(call)) => {
            let takes_position = matches!(call.plain_name(), "element" | "cidrsubnet" | "cidrhost");
            !is_numeric && takes_position && call.args.last().is_some_and(|it| it.span == key.span)
        }
        _ => false,
    };
    list.kind() == Kind::Sequence
        && iterator_reads(&block.body, "each").into_iter().any(|(read, part)| part == "key" && is_position(read))
}
