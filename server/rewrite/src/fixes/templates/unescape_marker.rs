use crate::prelude::*;

fix! {
    /// Makes an escaped `$${name}` print the value, with or without a dollar sign in front.
    ///
    /// ```diff
    ///  output "prices" {
    /// -  value = [for price in [5, 20] : "$${price} a month"]
    /// +  value = [for price in [5, 20] : "${"$"}${price} a month"]
    ///  }
    /// ```
    [escaped_interpolation] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let dollar = Span { end: cx.site.start + 1, ..cx.site };
    candidates.push(Candidate::new("Print a dollar sign and then the value", [Edit::replace(dollar, "${\"$\"}")]));
    candidates.push(Candidate::new("Print the value", [Edit::delete(dollar)]));
    Some(())
}
