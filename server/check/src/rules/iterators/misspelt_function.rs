use crate::prelude::*;

rule! {
    /// A function does not exist, and one with almost that name does.
    ///
    /// A name that is like no other is left to `unknown-function`.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "zone" {
    /// -  for_each = to_set(["a", "b"])
    /// +  for_each = toset(["a", "b"])
    ///  }
    /// ```
    "misspelt-function",
    Event(check, [Unrecognised]),
}

/// The evaluator runs these itself.
const SPECIAL: [&str; 4] = ["templatefile", "templatestring", "try", "can"];

/// Those of Terragrunt that tell where things are.
const OF_TERRAGRUNT: [&str; 8] = [
    "find_in_parent_folders",
    "get_env",
    "get_parent_terragrunt_dir",
    "get_repo_root",
    "get_terragrunt_dir",
    "path_relative_from_include",
    "path_relative_to_include",
    "read_terragrunt_config",
];

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Unrecognised { expr, call } = *event else { return };
    let written = call.name.name.as_str();
    if written.contains("::") || functions::lookup(written).is_some() || frame.is_guarded() {
        return;
    }
    let of_terragrunt = || nearest(written, OF_TERRAGRUNT).filter(|_| !frame.module().exists());
    let Some(meant) = meant(written).or_else(of_terragrunt) else { return };
    let message = message!("there is no function `{written}`, but there is `{meant}`");
    findings.push(
        Finding::warning(&RULE, call.name.span, message).caused_by(Cause::Misspelt(meant.into())).failing_at(expr.span),
    );
}

pub(crate) fn meant(written: &str) -> Option<&'static str> {
    let names = || functions::all().filter(|it| !it.only_in_opentofu).map(|it| it.name).chain(SPECIAL);
    let joined = written.replace('_', "").to_lowercase();
    let translated = words::translated_function(written);
    translated.or(names().find(|name| *name == joined)).or_else(|| nearest(written, names()))
}
