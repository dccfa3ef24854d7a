use crate::edit::documents::{self, Documents, SPLIT_TITLE};
use crate::edit::native::{TITLE, Translation};
use crate::fixes::support::decoding::decoding;
use crate::prelude::*;

fix! {
    /// Decodes a text as what it is meant to be: one document, one instance for each of several, or native HCL.
    ///
    /// ```diff
    ///  resource "kubernetes_manifest" "space" {
    /// -  manifest = templatefile("${path.module}/space.tftpl", { name = "billing" })
    /// +  manifest = yamldecode(templatefile("${path.module}/space.tftpl", { name = "billing" }))
    ///  }
    ///  --- space.tftpl
    ///  kind: Namespace
    ///  metadata:
    ///    name: ${name}
    /// ```
    [text_for_object] => Several(decode_text),
    [several_documents] => Several(split_documents),
    [indented_directive, strip_marker_joins_lines, json_trailing_comma, invalid_data, several_documents, text_for_object] => Several(native_hcl),
}

/// Decodes text that is given where an object is needed, or drops the call that encoded it.
///
/// The same action aligns the template's directives, and makes one instance for each document, where the text
/// needs that.
fn decode_text(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let text = undecoded(cx)?;
    if let Some(call) = text.as_call_of("yamlencode").or(text.as_call_of("jsonencode")) {
        candidates.push(Candidate::new(
            message!("Remove {}()", call.name.name),
            place::unwrap(cx.workspace(), text.span, call.args.first()?.span),
        ));
    }
    let meant = Meant::of(cx.analysis, text, cx.cancel);
    if meant.has_several() {
        return split(cx, text, text, &meant, candidates);
    }
    let function = if is_json(cx.source.slice(text.span), &meant) { "jsondecode" } else { "yamldecode" };
    let is_safe = meant.alignment.is_empty();
    let edits: Vec<Edit> = write::wrap(text, &format!("{function}("), ")").into_iter().chain(meant.alignment).collect();
    let candidate = Candidate::new(message!("Decode with {function}()"), edits).safe_if(is_safe);
    candidates.push(decoding(candidate));
    Some(())
}

/// The expression that gives the text: the whole argument, or the part of it that does not fit.
fn undecoded<'a>(cx: &'a Context) -> Option<&'a Expr> {
    let whole = &cx.around().attribute?.value;
    let mismatch = cx.mismatch()?;
    if mismatch.path.is_empty() {
        return Some(whole);
    }
    let (found, mut part) = (Rendering::of(&mismatch.found)?, None);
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
fn is_json(code: &str, meant: &Meant) -> bool {
    let is_bracketed =
        |it: &Rendering| it.text.string.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']);
    let is_named = code.contains(".json");
    match &meant.renderings[..] {
        [] => is_named,
        all => all.iter().all(is_bracketed) && (is_named || all.iter().all(|it| decode::json(&it.as_value()).is_ok())),
    }
}

/// Text that is longer than this gets a line of its own.
const LONGEST_INLINE: usize = 48;

/// Splits a text at its `---` lines, decodes each part, and gives the block one instance for each.
///
/// The key is whatever tells the real documents apart: the name, with the kind or namespace where needed. A block
/// that is repeated already keeps its own key in front. An output or a local gets a list. Empty documents are
/// left out, and a separator may have a comment or CRLF after it.
fn split_documents(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let call = cx.around().expression()?;
    let text = call.argument_of("yamldecode")?;
    split(cx, call, text, &Meant::of(cx.analysis, text, cx.cancel), candidates)
}

/// Proposes to put the documents of `text` in the place of `site`, which is that text or its decoding.
fn split(cx: &Context, site: &Expr, text: &Expr, meant: &Meant, candidates: &mut Vec<Candidate>) -> Option<()> {
    // A heredoc moves with the text, so its own edits go into the copy.
    let (inside, mut alignment): (Vec<Edit>, Vec<Edit>) =
        meant.alignment.iter().cloned().partition(|edit| text.span.contains(edit.span));
    let mut code = edit::apply_within(cx.workspace(), text.span, inside)? + write::closing_break(text);
    if meant.renderings.iter().any(|it| it.text.string.starts_with('\u{feff}')) {
        code = format!("trimprefix({code}, \"\\ufeff\")");
    }
    // The new line end in front leaves each document its own last one, which a block scalar keeps.
    let (pattern, separator) = (r#""/(?m)^---(\\s|$)/""#, r#""\n---\n""#);
    let arguments = match code.len() <= LONGEST_INLINE && !code.contains('\n') || code.starts_with("<<") {
        true => format!("{code}, {pattern}, {separator}"),
        false => format!("\n{code},\n{pattern}, {separator}\n"),
    };
    let name = Names::at(&cx.source, site.span).fresh(&["document"]);
    let has_data = format!(r#"length(regexall("(?m)^\\s*[^#\\s]", {name})) > 0"#);
    let list =
        format!("[\nfor {name} in split({separator}, replace({arguments})) :\nyamldecode({name}) if {has_data}\n]");

    let documents = Documents { analysis: cx.analysis, cancel: cx.cancel, meant, site, list };
    if let Some((edits, _)) = documents::one_instance_each(&documents) {
        candidates.push(Candidate::new(SPLIT_TITLE, edits.into_iter().chain(alignment.clone())));
    }
    let has_instances =
        cx.around().blocks.first().is_some_and(|it| !matches!(it.kind.name.as_str(), "locals" | "output"));
    alignment.push(Edit::replace(site.span, documents.list));
    candidates
        .push(Candidate::new(if has_instances { "Decode into a list of documents" } else { SPLIT_TITLE }, alignment));
    Some(())
}

/// Replaces a YAML or JSON template by an expression with the value that it is meant to decode to.
///
/// Loops become `for` expressions, and a loop over whole documents becomes the block's `for_each`. The template
/// file is left as it is.
fn native_hcl(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // A warning about a template names the call among its related places.
    let places = [cx.site].into_iter().chain(cx.finding.related.iter().map(|it| it.span));
    for place in places {
        let Ok(source) = cx.workspace().source(place.file) else { continue };
        let Some(call) = source.around(place).expression().filter(|it| it.span == place) else { continue };
        if let Some(decoder) = call.as_call_of("yamldecode").or(call.as_call_of("jsondecode")) {
            return translate(cx, call, decoder.args.first()?, Some(decoder.name.name == "jsondecode"), candidates);
        }
    }
    let text = undecoded(cx)?;
    translate(cx, text, text, None, candidates)
}

fn translate(
    cx: &Context,
    site: &Expr,
    text: &Expr,
    known_as_json: Option<bool>,
    candidates: &mut Vec<Candidate>,
) -> Option<()> {
    let (analysis, cancel, meant) = (cx.analysis, cx.cancel, &Meant::of(cx.analysis, text, cx.cancel));
    let is_json = known_as_json.unwrap_or_else(|| is_json(cx.source.slice(text.span), meant));
    let translation = Translation { analysis, cancel, site, text, meant, is_json, exactness: Exactness::Meant };
    candidates.extend(translation.ways().ok()?.into_iter().map(|edits| Candidate::new(TITLE, edits)));
    Some(())
}
