use tfeach_syntax::Expr;

use super::{Candidate, Context};
use crate::edit::documents::{self, Documents, Meant, SPLIT_TITLE};
use crate::edit::names::Names;
use crate::edit::write::{self, Precedence};
use crate::edit::{self, Edit};

fix! {
    /// Splits a text at its `---` lines, decodes each part, and gives the block one instance for each.
    ///
    /// The key is whatever tells the real documents apart: the name, with the kind or namespace where needed. A block
    /// that is repeated already keeps its own key in front. An output or a local gets a list. Empty documents are
    /// left out, and a separator may have a comment or CRLF after it.
    ///
    /// ```hcl before
    /// resource "terraform_data" "space" {
    ///   input = yamldecode(file("${path.module}/spaces.yaml"))
    /// }
    /// --- spaces.yaml
    /// name: billing
    /// ---
    /// name: search
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   space_documents = [
    ///     for document in split("\n---\n", replace(file("${path.module}/spaces.yaml"), "/(?m)^---(\\s|$)/", "\n---\n")) :
    ///     yamldecode(document) if length(regexall("(?m)^\\s*[^#\\s]", document)) > 0
    ///   ]
    /// }
    ///
    /// resource "terraform_data" "space" {
    ///   for_each = { for document in local.space_documents : document.name => document }
    ///   input    = each.value
    /// }
    /// --- spaces.yaml
    /// name: billing
    /// ---
    /// name: search
    /// ```
    [several_documents],
    propose,
}

/// Text that is longer than this gets a line of its own.
const LONGEST_INLINE: usize = 48;

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let call = cx.around().expression()?;
    let text = call.as_call_of("yamldecode")?.args.first()?;
    split(cx, call, text, &Meant::of(cx.analysis, text, cx.cancel), candidates)
}

/// Proposes to put the documents of `text` in the place of `site`, which is that text or its decoding.
pub(super) fn split(
    cx: &Context,
    site: &Expr,
    text: &Expr,
    meant: &Meant,
    candidates: &mut Vec<Candidate>,
) -> Option<()> {
    // A heredoc moves with the text, so its own edits go into the copy.
    let (inside, mut alignment): (Vec<Edit>, Vec<Edit>) =
        meant.alignment.iter().cloned().partition(|edit| text.span.contains(edit.span));
    let shifted = |edit: Edit| {
        let (start, end) = (edit.span.start - text.span.start, edit.span.end - text.span.start);
        Edit::replace(tfeach_syntax::Span { start, end, ..edit.span }, edit.text)
    };
    let inside: Vec<Edit> = inside.into_iter().map(shifted).collect();
    let mut code = edit::apply(&write::code(cx.workspace(), text, Precedence::Conditional), &inside)?;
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
