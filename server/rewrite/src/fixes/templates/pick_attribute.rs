use tfeach_values::Reason;

use crate::prelude::*;

fix! {
    /// Reads one attribute of an object that is given for a single value: the one that the argument is named after,
    /// or else a resource's `id`.
    ///
    /// ```diff
    ///  resource "terraform_data" "release" {}
    ///
    ///  output "tag" {
    /// -  value = "release-${terraform_data.release}"
    /// +  value = "release-${terraform_data.release.id}"
    ///  }
    /// ```
    [variable_type, argument_type, collection_for_single_value, collection_interpolated] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let given = cx.given()?;
    let (expr, rest, found) = match cx.mismatch() {
        Some(mismatch) if mismatch.wanted.is_primitive() => {
            let (expr, rest) = written_part(given, &mismatch.path);
            (expr, rest.len(), mismatch.found.clone())
        }
        Some(_) => return None,
        None => (given, 0, cx.values(given).into_iter().find(is_instance)?),
    };
    let argument = cx.around().attribute.map_or("", |it| it.name.name.as_str());
    let name = meant(&found, &names::singular(argument)).or_else(|| meant(&found, argument));
    let name = name.or_else(|| is_instance(&found).then(|| "id".into()))?;
    // An argument that the resource leaves unset may be null, and then no other attribute is likelier.
    let is_unset =
        access::attribute(&found, &name).ok()?.as_unknown().is_some_and(|it| it.cause.reason == Reason::Provider);
    if is_unset && name == argument && name != "id" {
        return None;
    }
    let step = match rest {
        0 => write::attribute(&name),
        1 if cx.values(expr).first()?.kind() != Kind::Mapping => format!("[*]{}", write::attribute(&name)),
        _ => return None,
    };
    Some(Candidate::new(message!("Use its `{}`", name.escape_debug()), write::append(expr, &step)).ambiguous())
}

/// `name` for the argument `name` or `group_name`.
fn meant(object: &Value, argument: &str) -> Option<Str> {
    let mut names = describe::visible_names(object);
    names.retain(|name| access::attribute(object, name).is_ok_and(|it| !it.is_null()));
    let by_ending = || names.iter().find(|it| argument.ends_with(&format!("_{it}")));
    names.iter().find(|it| *it == argument).or_else(by_ending).cloned()
}
