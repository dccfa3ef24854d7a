use tfeach_eval::Fault;
use tfeach_syntax::{Bound, Expr, ExprKind};
use tfeach_values::decode;

use super::align_directives::decoding;
use super::{Candidate, Context, split_documents};
use crate::edit::documents::{Meant, Rendering};
use crate::edit::{Edit, place, write};

fix! {
    /// Decodes text that is given where an object is needed, or drops the call that encoded it.
    ///
    /// The same action aligns the template's directives, and makes one instance for each document, where the text
    /// needs that.
    ///
    /// ```hcl before
    /// resource "kubernetes_manifest" "space" {
    ///   manifest = templatefile("${path.module}/space.tftpl", { name = "billing" })
    /// }
    /// --- space.tftpl
    /// kind: Namespace
    /// metadata:
    ///   name: ${name}
    /// ```
    ///
    /// ```hcl after
    /// resource "kubernetes_manifest" "space" {
    ///   manifest = yamldecode(templatefile("${path.module}/space.tftpl", { name = "billing" }))
    /// }
    /// --- space.tftpl
    /// kind: Namespace
    /// metadata:
    ///   name: ${name}
    /// ```
    [text_for_object],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let text = undecoded(cx)?;
    if let Some(call) = text.as_call_of("yamlencode").or(text.as_call_of("jsonencode")) {
        candidates.push(Candidate::new(
            format!("Remove {}()", call.name.name),
            place::unwrap(cx.workspace(), text.span, call.args.first()?.span),
        ));
    }
    let meant = Meant::of(cx.analysis, text, cx.cancel);
    if meant.has_several() {
        return split_documents::split(cx, text, text, &meant, candidates);
    }
    let function = if is_json(cx.source.slice(text.span), &meant) { "jsondecode" } else { "yamldecode" };
    let is_safe = meant.alignment.is_empty();
    let edits: Vec<Edit> = write::wrap(text, &format!("{function}("), ")").into_iter().chain(meant.alignment).collect();
    let candidate = Candidate::new(format!("Decode with {function}()"), edits).safe_if(is_safe);
    candidates.push(decoding(candidate));
    Some(())
}

/// The expression that gives the text: the whole argument, or the part of it that does not fit.
pub(super) fn undecoded<'a>(cx: &'a Context) -> Option<&'a Expr> {
    let whole = &cx.around().attribute?.value;
    let (is_whole, found) = cx.with_fault(|fault, _| match fault {
        Fault::Argument { mismatch, .. } | Fault::Assignment { mismatch: Some(mismatch), .. } => {
            Some((mismatch.path.is_empty(), Rendering::of(&mismatch.found)))
        }
        _ => None,
    })?;
    if is_whole {
        return Some(whole);
    }
    let (found, mut part) = (found?, None);
    whole.walk_scoped(&Bound::NONE, &mut |expr, _| {
        let is_holder =
            matches!(expr.kind, ExprKind::Object(_) | ExprKind::Tuple(_) | ExprKind::For(_) | ExprKind::String(_));
        let gives_it =
            || Rendering::all(cx.analysis, expr.span, cx.cancel).iter().any(|it| it.text.string == found.text.string);
        part = part.or_else(|| (!is_holder && gives_it()).then_some(expr));
        part.is_none()
    });
    part
}

/// JSON is YAML too, but YAML would let its mistakes pass and read some of its escapes otherwise.
pub(super) fn is_json(code: &str, meant: &Meant) -> bool {
    let is_bracketed =
        |it: &Rendering| it.text.string.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']);
    let is_named = code.contains(".json");
    match &meant.renderings[..] {
        [] => is_named,
        all => all.iter().all(is_bracketed) && (is_named || all.iter().all(|it| decode::json(&it.as_value()).is_ok())),
    }
}
