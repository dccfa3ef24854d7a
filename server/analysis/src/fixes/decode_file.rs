use tfeach_syntax::Expr;
use tfeach_values::{Kind, Value};

use super::{Candidate, Context, entry, keys};
use crate::edit::write;
use crate::rules;

fix! {
    /// Adds the missing half of reading a data file: `file()` around its path, or the call that decodes its text.
    ///
    /// ```hcl before
    /// resource "terraform_data" "pool" {
    ///   for_each = yamldecode("${path.module}/pools.yaml")
    /// }
    /// --- pools.yaml
    /// web: 2
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "pool" {
    ///   for_each = yamldecode(file("${path.module}/pools.yaml"))
    /// }
    /// --- pools.yaml
    /// web: 2
    /// ```
    [not_a_collection, invalid_data, wrong_access],
    propose,
}

const DECODERS: [(&str, &str); 4] =
    [(".json", "jsondecode"), (".yaml", "yamldecode"), (".yml", "yamldecode"), (".csv", "csvdecode")];

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    for path in decoded_paths(cx) {
        let candidate = Candidate::new("Read the file with file()", write::wrap(path, "file(", ")"));
        candidates.push(candidate.then_fixing(&rules::for_each_list::RULE));
    }
    let (_, text) = cx.culprit().filter(|it| it.0.kind() == Kind::String)?;
    let written = entry::local_value(cx, text).unwrap_or(text);
    let function = decoder(cx, written.as_call_of("file").or(written.as_call_of("templatefile"))?.args.first()?)?;
    // Other code may need the local as text.
    for place in [written, text] {
        let candidate =
            Candidate::new(format!("Decode with {function}()"), write::wrap(place, &format!("{function}("), ")"));
        candidates.push(candidate.wary().then_fixing(&rules::for_each_list::RULE));
    }
    Some(())
}

/// The paths behind the site that are decoded in place of their files.
pub(super) fn decoded_paths<'a>(cx: &'a Context) -> Vec<&'a Expr> {
    let path = |call: &'a Expr| {
        let text = DECODERS.iter().find_map(|(_, function)| call.as_call_of(function))?.args.first()?;
        decoder(cx, text).map(|_| text)
    };
    entry::calls_behind(cx).into_iter().filter_map(path).collect()
}

/// The function for the file at this path.
fn decoder(cx: &Context, path: &Expr) -> Option<&'static str> {
    let of_value = |value: &Value| {
        let text = keys::text(value).filter(|it| !it.contains(char::is_whitespace))?;
        DECODERS.iter().find(|(ending, _)| text.ends_with(ending)).map(|(_, function)| *function)
    };
    cx.values(path).iter().find_map(of_value)
}
