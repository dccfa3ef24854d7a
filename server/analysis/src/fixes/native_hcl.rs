use tfeach_syntax::Expr;

use super::{Candidate, Context, decode_text};
use crate::edit::documents::Meant;
use crate::edit::native::{Exactness, TITLE, Translation};
use crate::tree::Surroundings;

fix! {
    /// Replaces a YAML or JSON template by an expression with the value that it is meant to decode to.
    ///
    /// Loops become `for` expressions, and a loop over whole documents becomes the block's `for_each`. The template
    /// file is left as it is.
    ///
    /// ```hcl before
    /// resource "terraform_data" "space" {
    ///   input = yamldecode(templatefile("${path.module}/space.tftpl", { quotas = { web = 2, jobs = 8 } }))
    /// }
    /// --- space.tftpl
    /// %{ for team, cores in quotas ~}
    /// ---
    /// name: ${team}
    /// cores: ${cores}
    /// %{ endfor ~}
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "space" {
    ///   for_each = { web = 2, jobs = 8 }
    ///   input = {
    ///     name  = each.key
    ///     cores = each.value
    ///   }
    /// }
    /// --- space.tftpl
    /// %{ for team, cores in quotas ~}
    /// ---
    /// name: ${team}
    /// cores: ${cores}
    /// %{ endfor ~}
    /// ```
    [indented_directive, strip_marker_joins_lines, json_trailing_comma, invalid_data, several_documents, text_for_object],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // A warning about a template names the call among its related places.
    let places = [cx.site].into_iter().chain(cx.finding.related.iter().map(|it| it.span));
    for place in places {
        let Ok(source) = cx.workspace().source(place.file) else { continue };
        let Some(call) = Surroundings::of(&source, place).expression().filter(|it| it.span == place) else { continue };
        if let Some(decoder) = call.as_call_of("yamldecode").or(call.as_call_of("jsondecode")) {
            return translate(cx, call, decoder.args.first()?, Some(decoder.name.name == "jsondecode"), candidates);
        }
    }
    let text = decode_text::undecoded(cx)?;
    translate(cx, text, text, None, candidates)
}

fn translate(
    cx: &Context,
    site: &Expr,
    text: &Expr,
    is_json: Option<bool>,
    candidates: &mut Vec<Candidate>,
) -> Option<()> {
    let (analysis, cancel, meant) = (cx.analysis, cx.cancel, &Meant::of(cx.analysis, text, cx.cancel));
    let is_json = is_json.unwrap_or_else(|| decode_text::is_json(cx.source.slice(text.span), meant));
    let translation = Translation { analysis, cancel, site, text, meant, is_json, exactness: Exactness::Meant };
    candidates.extend(translation.ways().ok()?.into_iter().map(|edits| Candidate::new(TITLE, edits)));
    Some(())
}
