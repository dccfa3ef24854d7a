use crate::prelude::*;
use tfeach_eval::module::{Link, cycles};

rule! {
    /// Declarations wait for one another in a circle.
    ///
    /// Terraform orders whole locals and whole resources, whichever instance or attribute is read and whichever branch is
    /// taken. Two modules may feed each other as long as no output depends on the input that it feeds. A module that is read
    /// with a computed key or a splat is waited for as a whole.
    ///
    /// ```diff fails
    ///  locals {
    /// -  size = length(terraform_data.member)
    /// +  size = 3
    ///  }
    ///
    ///  resource "terraform_data" "member" {
    /// -  count = 3
    /// +  count = local.size
    ///    input = local.size
    ///  }
    /// ```
    "cycle",
    Module(check),
}

/// A longer cycle is shown in part.
const SHOWN: usize = 10;

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    findings.extend(cycles(workspace, module).iter().filter_map(|links| report(links)));
}

fn report(links: &[Link]) -> Option<Finding> {
    let first = &links.first()?.name;
    let mut names: Vec<Message> = links.iter().skip(1).map(|link| message!("`{}`", link.name)).collect();
    names.dedup();
    if names.len() > SHOWN {
        let rest = names.split_off(SHOWN).len();
        names.push(message!("{rest} more"));
    }
    let (message, help) = match names.is_empty() {
        true => (message!("`{first}` depends on itself"), "Move the part that it reads into a declaration of its own."),
        false => (
            message!("`{first}` depends on itself, through {}", Message::joined(names, " → ")),
            "Break one of these references: take the value from the inputs, or split the declaration in two.",
        ),
    };
    let span = links.iter().map(|link| link.reference).find(|span| span.is_in_file())?;
    let steps = links.iter().zip(links.iter().cycle().skip(1)).take(SHOWN + 1);
    Some(steps.fold(Finding::error(&RULE, span, message).help(help), |finding, (link, next)| {
        finding.related(link.reference, message!("`{}` waits for `{}` here", link.name, next.name))
    }))
}
