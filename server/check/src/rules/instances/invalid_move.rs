use tfeach_eval::{BlockKind, InstanceKey, WrittenStep};

use crate::prelude::*;
use crate::rules::support::addresses::{Presence, presence};

rule! {
    /// Terraform rejects a `moved`, `removed` or `import` block.
    ///
    /// What is moved or removed must be gone from the configuration. A move goes from a resource to a resource or from a
    /// module to a module, and not in a circle. `removed` takes no keys. An import needs one of `id` and `identity`, and
    /// each instance is imported once.
    ///
    /// ```diff fails
    /// -resource "terraform_data" "old" {}
    ///  resource "terraform_data" "new" {}
    ///
    ///  moved {
    ///    from = terraform_data.old
    ///    to   = terraform_data.new
    ///  }
    /// ```
    "invalid-move",
    Module(of_text),
    Event(of_source, [Moved]),
}

fn of_text(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let blocks = module.others.iter().filter(|it| matches!(it.kind.name.as_str(), "moved" | "removed" | "import"));
    let (mut imported, mut moves) = (FxHashMap::default(), FxHashMap::default());
    for block in blocks.filter(|_| !module.is_damaged()) {
        let error = |problem: &str| {
            Finding::error(&RULE, block.header(), message!("this `{}` block {problem}", block.kind.name))
        };
        let address = |end| Address::default().resolve(block.body.value(end)?, InstanceKey::written);
        let mut ends = ["from", "to"].into_iter().filter_map(|end| block.body.value(end));
        if let Some(finding) = ends.find_map(|end| of_address(&block.kind.name, end)) {
            findings.push(finding);
            continue;
        }
        match (block.kind.name.as_str(), address("from"), address("to")) {
            ("moved", Some(from), Some(to)) if from.kind() != to.kind() => {
                findings.push(error("must have a resource at both ends, or a module at both"));
            }
            ("moved", Some(from), Some(to)) => {
                // Each start has one end, and no circle is let in, so this walk ends.
                if std::iter::successors(Some(&to), |it| moves.get(*it)).any(|it| *it == from) {
                    findings.push(error("leads back to where it starts"));
                } else {
                    moves.insert(from, to);
                }
            }
            ("import", _, _) if block.body.attribute("id").is_some() == block.body.attribute("identity").is_some() => {
                findings.push(error("needs one of `id` and `identity`"));
            }
            ("import", _, Some(to)) if Repeat::of(block).is_none() => {
                if let Some(first) = imported.insert(to, block.header()) {
                    findings.push(error("has the target of another").related(first, "the other is here"));
                }
            }
            _ => {}
        }
    }
}

fn of_address(block: &str, expr: &Expr) -> Option<Finding> {
    let steps = WrittenStep::all(expr).unwrap_or_default();
    let problem = match steps.split_last() {
        // `computed-reference` reports this.
        None if block == "moved" && expr.base().is_some() && !expr.is_fixed_path() => return None,
        // JSON gives the target of an import as text, which may hold an interpolation.
        None if expr.as_template().is_some() => return None,
        None => "this is not the address of a resource or a module",
        // `import-target` takes `a.b.each.key` for a key that lacks its brackets.
        Some((last, _)) if block == "import" && last.name.starts_with("each.") => return None,
        Some((_, above)) if above.iter().any(|it| it.kind != BlockKind::Module) => {
            "an address ends at the resource's name or key"
        }
        Some((last, _)) if block == "import" && last.kind != BlockKind::Managed => {
            "only a managed resource can be imported"
        }
        Some((last, _)) if block == "removed" && last.kind == BlockKind::Data => {
            "a data source needs no `removed` block"
        }
        _ if block == "removed" && steps.iter().any(|it| it.indexed.is_some()) => {
            "`removed` takes a whole block, with no keys"
        }
        _ => return None,
    };
    Some(Finding::error(&RULE, expr.span, problem))
}

fn of_source(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Moved { block } = *event else { return };
    let Some(from) = block.body.value("from").filter(|_| !block.body.damaged) else { return };
    let to = block.body.value("to");
    let has_key = [Some(from), to].iter().flatten().any(|it| it.as_index().is_some());
    if block.kind.name == "moved" && to.is_none_or(|to| to.is_same(from)) || block.kind.name == "removed" && has_key {
        return;
    }
    // With no key to look for, no environment has anything to add.
    if frame.scenario().is_some() && from.steps().all(|it| it.as_index().is_none()) {
        return;
    }
    let Presence::Declared(header) = presence(frame, from, has_key) else { return };
    let message = message!(
        "`{}` is {}, but it is still declared",
        show::printable(&frame.workspace().text(from.span)),
        block.kind.name
    );
    let finding = Finding::error(&RULE, block.header().to(from.span), message).related(header, "it is declared here");
    findings.push(if frame.scenario().is_none() { finding } else { finding.into_warning() });
}
