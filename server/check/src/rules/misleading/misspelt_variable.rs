use crate::prelude::*;

rule! {
    /// A values file sets a name that no variable has, and a variable with nearly that name is not set there.
    ///
    /// Terraform only warns of the entry, and the variable keeps its default.
    ///
    /// ```diff misleads
    ///  variable "replicas" {
    ///    default = 1
    ///  }
    ///  --- terraform.tfvars
    /// -replcias = 3
    /// +replicas = 3
    /// ```
    "misspelt-variable",
    File(check),
}

fn check(source: &Source, role: Role, findings: &mut Vec<Finding>) {
    let Role::Values(root) = role else { return };
    let names = || source.assignments().iter().map(|entry| &entry.name);
    let mut undeclared = names().filter(|it| !root.variables.contains_key(&it.name)).peekable();
    if undeclared.peek().is_none() || root.is_damaged() {
        return;
    }
    let set: FxHashSet<_> = names().map(|it| &it.name).collect();
    for written in undeclared.take(crate::rules::support::rendered::MAX_FINDINGS) {
        let Some(meant) = nearest(&written.name, root.variables.keys().filter(|it| !set.contains(it))) else {
            continue;
        };
        let message =
            message!("there is no variable `{}`, so this value is not used; did you mean `{meant}`?", written.name);
        let declaration = root.variables[meant].block.header();
        findings.push(
            Finding::warning(&RULE, written.span, message)
                .caused_by(Cause::Misspelt(meant.clone()))
                .related(declaration, "the variable is declared here"),
        );
    }
}
