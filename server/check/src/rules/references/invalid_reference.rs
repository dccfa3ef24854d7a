use crate::prelude::*;
use crate::rules::support::language::unless_newer;

rule! {
    /// One of Terraform's own objects is read in a way, or at a place, that it does not allow.
    ///
    /// `path` has `module`, `root` and `cwd`. `self` exists only in provisioners, connections and postconditions.
    /// A data source is named by its type and its name, and one in a `check` block is read only there.
    ///
    /// ```diff fails
    ///  output "folder" {
    /// -  value = path.modules
    /// +  value = path.module
    ///  }
    /// ```
    "invalid-reference",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let (name, members): (_, &[&str]) = match used.target {
        Target::Path(name) => (name, &["module", "root", "cwd"]),
        // Old releases have `env`.
        Target::Terraform(name) if name.name != "env" => (name, &["workspace", "applying"]),
        Target::Bare(word) => return of_word(word, used, site),
        Target::Resource { mode: Mode::Data, .. } => return of_data_source(used, site),
        _ => return None,
    };
    if name.name.is_empty() || members.contains(&name.name.as_str()) {
        return None;
    }
    let root = used.expr.root().as_name()?;
    let message = message!("`{root}` has no `{}`, only {}", name.name, describe::names(members, 3));
    let finding = Finding::error(&RULE, name.span, message).suggesting(nearest(&name.name, members));
    Some(unless_newer(finding.failing_at(used.expr.span), site.module))
}

fn of_data_source(used: &Use, site: &Site) -> Option<Finding> {
    let declared = site.module.header(site.module.resolve(&used.target)?);
    let owner = site.module.others_of("check").find(|it| it.span().contains(declared))?;
    let finding = Finding::error(&RULE, used.expr.span, "only its own `check` block can read this data source");
    (!owner.span().contains(used.expr.span)).then(|| finding.related(declared, "it is declared here"))
}

fn of_word(word: &str, used: &Use, site: &Site) -> Option<Finding> {
    let is_half_typed = used.step.and_then(Expr::as_attr).is_some_and(|it| it.name.name.is_empty());
    let has_self = |block: &&Block| matches!(block.kind.name.as_str(), "provisioner" | "connection" | "postcondition");
    let problem = match word {
        _ if is_half_typed || site.module.is_damaged() => return None,
        "self" if used.nesting.iter().any(|it| has_self(it) || it.kind.name == "action_trigger") => return None,
        "self" => "exists only in a provisioner, a connection or a postcondition",
        "data" | "ephemeral" | "resource" => "must be followed by a type and a name",
        _ => return None,
    };
    Some(Finding::error(&RULE, used.expr.span, message!("`{word}` {problem}")))
}
