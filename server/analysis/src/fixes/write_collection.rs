use tfeach_syntax::Span;

use super::{Candidate, Context};
use crate::edit::{Edit, template, write};

fix! {
    /// Writes a collection into text with `join()`, or with `jsonencode()` where it is a whole value in YAML or JSON.
    ///
    /// ```hcl before
    /// locals {
    ///   members = ["deploy", "backup"]
    ///   group   = "ops:${local.members}"
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   members = ["deploy", "backup"]
    ///   group   = "ops:${join(",", local.members)}"
    /// }
    /// ```
    [collection_interpolated],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (string, template) = template::around(&cx.source, cx.site)?;
    let value = cx.around().expression()?;
    let marker = template::interpolations(template).find(|(_, it)| it.span == cx.site).map_or(cx.site, |it| it.0.span);
    let (before, after) = template::line_around(&cx.source, marker);
    let is_script = cx.source.slice(string.span).contains("#!/");
    let separator = write::string(if is_script { " " } else { "," });
    let joined =
        Candidate::new("Join the elements with join()", write::wrap(value, &format!("join({separator}, "), ")"));

    let mut edits = write::wrap(value, "jsonencode(", ")").to_vec();
    let has_brackets = before.ends_with(['[', '{']) && after.starts_with([']', '}']);
    if has_brackets {
        edits.push(Edit::delete(Span { start: marker.start - 1, end: marker.start, ..marker }));
        edits.push(Edit::delete(Span { start: marker.end, end: marker.end + 1, ..marker }));
    }
    let encoded = Candidate::new("Write it out with jsonencode()", edits);
    let follows_key = [": ", "\":", " = "].iter().any(|it| before.ends_with(it));
    let is_whole = has_brackets || follows_key && after.trim_start().chars().next().is_none_or(|it| ",}".contains(it));
    candidates.extend(if is_whole && !is_script { [encoded, joined] } else { [joined, encoded] });
    Some(())
}
