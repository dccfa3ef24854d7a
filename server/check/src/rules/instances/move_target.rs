use tfeach_eval::{InstanceKey, Purpose};

use crate::findings::absence::Absence;
use crate::prelude::*;
use crate::rules::support::addresses::{Presence, presence};

rule! {
    /// A `moved` block leads to something that the configuration does not make, so Terraform destroys what it moves.
    ///
    /// The address lacks a key or has the wrong sort, or no environment has that key. One that is not declared at all is a
    /// hint unless a name like it is, since such a block often outlives its resource.
    ///
    /// ```diff misleads
    ///  resource "terraform_data" "node" {
    ///    for_each = toset(["app", "db"])
    ///  }
    ///
    ///  moved {
    ///    from = terraform_data.node[0]
    /// -  to   = terraform_data.node["ap"]
    /// +  to   = terraform_data.node["app"]
    ///  }
    /// ```
    "move-target",
    Event(check, [Moved]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Moved { block } = *event else { return };
    // A module's other callers may have the key.
    let deployment = frame.scenario().filter(|it| it.kind == Purpose::Deployment && frame.module_address().is_root());
    if frame.scenario().is_some() && deployment.is_none() {
        return;
    }
    let Some((to, found)) = destination(block, frame) else { return };
    let written = frame.workspace().text(to.span);
    let report = |problem: Message| {
        let finding = Finding::warning(&RULE, to.span, message!("`{}` {problem}", show::printable(&written)));
        finding.help("Terraform destroys what is moved there.")
    };
    let finding = match (found, deployment) {
        (Presence::Undeclared { module, name }, None) if !module.may_have_lost_declaration() => {
            let meant = nearest(&name, module.items().filter(|it| it.has_instances()).map(|it| module.address(it)));
            let finding = report("is not declared".into()).hint_unless(meant.is_some()).unless_added_to(&module);
            finding.suggesting(meant.map(|it| written.replacen(name.as_str(), &it, 1)))
        }
        (Presence::WrongKey { header, problem }, None) => report(problem).related(header, "it is declared here"),
        // A block that is switched off may be switched on, and other units may run the module with other values.
        (Presence::NoInstance { header, key, others }, Some(scenario))
            if !others.is_empty() && !scenario.is_unit() && !scenario.is_supplied_elsewhere(frame.workspace()) =>
        {
            let key = key.map(|it| it.to_string()).unwrap_or_default();
            let meant = nearest(&key, others.iter().flatten().map(InstanceKey::to_string));
            let finding = report("is in no environment".into()).related(header, "its block is declared here");
            let finding = finding.suggesting(meant.map(|it| written.replacen(&key, &it, 1)));
            finding.unless_expanded(to.span).if_absent(Absence::Instance { root: scenario.root })
        }
        _ => return,
    };
    if !goes_on(frame.module(), to) {
        findings.push(finding);
    }
}

/// Where a move leads, and what is there.
pub(crate) fn destination<'a>(block: &'a Block, frame: &Frame) -> Option<(&'a Expr, Presence)> {
    let (from, to) = (block.body.value("from")?, block.body.value("to").filter(|_| !block.body.damaged)?);
    Some((to, presence(frame, to, from.as_index().is_some() || to.as_index().is_some())))
}

/// Whether another block may move or remove what arrives at this address.
fn goes_on(module: &Module, to: &Expr) -> bool {
    let Some(end) = Address::default().resolve(to, InstanceKey::written) else { return true };
    let others = module.moves_from(&end).iter().filter(|(block, _)| !block.contains(to.span));
    others.map(|(_, start)| start).any(|start| {
        let mut pairs = start.steps.iter().zip(&end.steps);
        pairs.all(|(a, b)| a.name == b.name && (a.key.is_none() || b.key.is_none() || a.key == b.key))
    })
}
