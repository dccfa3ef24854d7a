use crate::prelude::*;

fix! {
    /// Writes a block as an argument or the reverse, removes the `version` of a local module, or spells out `all`.
    ///
    /// ```diff
    ///  resource "terraform_data" "host" {
    /// -  lifecycle = {
    /// +  lifecycle {
    ///      create_before_destroy = true
    ///    }
    ///  }
    /// ```
    [unknown_argument] => One(other_form),
    [missing_module] => One(remove_version),
    [invalid_meta_argument] => One(ignore_all),
}

fn other_form(cx: &Context) -> Option<Candidate> {
    let name = cx.finding.span;
    if let Some(argument) = cx.around().attribute.filter(|it| it.name.span == name) {
        argument.value.as_object()?;
        let between = name.at_end().to(argument.value.span.at_start());
        return Some(Candidate::new("Write it as a block", [Edit::replace(between, " ")]));
    }
    if !cx.source.text[name.range().end..].trim_start().starts_with('{') {
        return None;
    }
    Some(Candidate::new("Write it as an argument", [Edit::replace(name.at_end(), " =")]))
}

fn remove_version(cx: &Context) -> Option<Candidate> {
    let version = cx.around().attribute.filter(|it| it.name.name == "version")?;
    Some(Candidate::new("Remove the version", [place::remove(&cx.source, version.span())]))
}

fn ignore_all(cx: &Context) -> Option<Candidate> {
    cx.expr()?.as_string().filter(|it| *it == "*")?;
    Some(Candidate::new("Change to `all`", [Edit::replace(cx.around().attribute?.value.span, "all")]))
}
