use tfeach_syntax::{ExprKind, Part, Span};

use super::site::CHANGES_ADDRESSES;
use super::{Candidate, Context};
use crate::edit::{Edit, write};

fix! {
    /// Joins the parts of a key with a character that keeps them apart.
    ///
    /// ```hcl before
    /// output "grants" {
    ///   value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}-${it[1]}" => it }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// output "grants" {
    ///   value = { for it in [["db-read", "eu"], ["db", "read-eu"]] : "${it[0]}/${it[1]}" => it }
    /// }
    /// ```
    [colliding_keys],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let key = cx.expr()?.without_parens();
    for separator in ["/", ":", "|"] {
        let edits = match &key.kind {
            ExprKind::Template(template) => {
                let marker =
                    |part: &Part| if let Part::Interpolation { marker, .. } = part { Some(marker.span) } else { None };
                let markers: Vec<Span> = template.parts.iter().filter_map(marker).collect();
                let gaps = markers.windows(2).map(|pair| pair[0].at_end().to(pair[1].at_start()));
                gaps.filter(|gap| gap.range().len() < 3).map(|gap| Edit::replace(gap, separator)).collect()
            }
            ExprKind::Call(call) => {
                let first = call.args.first()?;
                let text = if call.plain_name() == "join" {
                    separator.into()
                } else {
                    vec!["%v"; call.args.len() - 1].join(separator)
                };
                vec![Edit::replace(first.span, write::string(&text))]
            }
            _ => return None,
        };
        candidates.push(Candidate::new(format!("Join the key with another separator {CHANGES_ADDRESSES}"), edits));
    }
    Some(())
}
