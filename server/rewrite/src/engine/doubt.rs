//! What an edit owes to deployments whose inputs tfeach does not see.

use tfeach_eval::Doubt;
use tfeach_eval::paths::relative;

use crate::prelude::*;

const WITHOUT_MOVES: &str = "`--no-moves` if nothing is deployed, or `--state-mv` to move the instances yourself";

/// The refusal of an edit that is right only for particular inputs, where the doubt reaches it through `cause`.
pub(crate) fn refusal(doubt: &Doubt, cause: &str) -> Reason {
    match &doubt.loose_end {
        Some(loose_end) => format!("{loose_end}, so {cause}. Name its inputs in tfeach.toml, or use {WITHOUT_MOVES}"),
        None => format!(
            "a default may not be the live value, so {cause}. Give the inputs with `--var` or `--var-file`, or use \
             `--assume-defaults`, {WITHOUT_MOVES}"
        ),
    }
}

/// A file that is generated or git-ignored may read what an edit changes, and repeat over it.
pub(crate) fn require_no_absent_file(analysis: &Analysis, module: &Module, sign: Sign) -> Result<(), Reason> {
    if analysis.inputs().assume == Assume::NoState {
        return Ok(());
    }
    let workspace = analysis.workspace();
    match workspace.absent_configuration(module.directory, sign) {
        Some(name) => Err(format!(
            "`{name}` may be added to `{}` before Terraform runs, and may read what changes. Put it there first",
            relative(&module.path, workspace.root())
        )),
        None => Ok(()),
    }
}

/// Whether the code fails for any inputs that are out of sight too. If not, it may work there as it is.
pub(super) fn fails_beyond_doubt(analysis: &Analysis, finding: &Finding, cancel: &Cancel) -> bool {
    if finding.needs_no_inputs {
        return true;
    }
    let probe = analysis.probe(finding.site, cancel).unfocused();
    let fails_too = |doubt: Doubt| {
        let is_here = |event: &Event, _: &Frame| matches!(event, Event::Fault(_)).then_some(());
        !probe.events(Pass::Scenario(doubt.scenario), is_here).is_empty()
    };
    probe.doubts().into_iter().all(fails_too)
}
