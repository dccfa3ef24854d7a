use crate::prelude::*;

fix! {
    /// Makes a map of the one object that a variable is given. The key is the object's `name`, or else `default`.
    ///
    /// ```diff
    ///  variable "clusters" {
    ///    type = map(object({ name = string, size = number }))
    ///  }
    ///  --- terraform.tfvars
    ///  clusters = {
    /// -  name = "web"
    /// -  size = 2
    /// +  web = {
    /// +    name = "web"
    /// +    size = 2
    /// +  }
    ///  }
    /// ```
    [single_object_for_map] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let value = &cx.around().attribute?.value;
    // A name that is not written right here may differ from one environment or instance to the next.
    let is_public = matches!(&cx.finding.cause, Cause::Mismatch { given, .. } if !given.has_secret());
    let name = value
        .item_named("name")
        .and_then(|it| it.value.as_string())
        .filter(|it| is_public && tfeach_syntax::is_identifier(it));
    let key = write::key(name.map_or("default", |name| name.as_str()));
    let gap = if cx.source.slice(value.span).contains('\n') { '\n' } else { ' ' };
    let edits = write::wrap(value, &format!("{{{gap}{key} = "), &format!("{gap}}}"));
    Some(Candidate::new(message!("Put the object under the key `{key}`"), edits).ambiguous())
}
