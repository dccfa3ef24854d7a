use crate::prelude::*;
use crate::rules::check_reference;

rule! {
    /// A reference names a variable, a local, a resource or a module call that the module does not declare.
    ///
    /// All references to one name are one finding. It is not reported where there is a sign that the module has more
    /// files when Terraform runs: a `.gitignore` or a script names a `.tf` file that is not there, the folder has a
    /// template for one, Terragrunt adds declarations, the files are linked into a larger module, or a folder of nothing but
    /// variables has the name. Nor is it in a folder of fragments, which shows no sign of being run and lacks
    /// several names, of which another folder has some.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "frontend" {}
    ///
    ///  output "id" {
    /// -  value = terraform_data.web.id
    /// +  value = terraform_data.frontend.id
    ///  }
    /// ```
    "undeclared-reference",
    Module(check),
}

/// A finding points at this many further references.
const MOST_RELATED: usize = 100;

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let mut by_name: tfeach_eval::module::Table<String, Vec<Use>> = Default::default();
    for used in module.undeclared() {
        if !module.block(used.user).body.damaged
            && let Some(name) = name_of_target(&used.target)
            && check_reference(&used, &Site { workspace, module, item: used.user }).is_none()
            && !nested::is_in_plain_loop(&used)
        {
            by_name.entry(name).or_default().push(used);
        }
    }
    if by_name.is_empty() || module.may_have_lost_declaration() {
        return;
    }
    for (name, mut uses) in by_name {
        uses.sort_by_cached_key(|used| (path_of(used.expr.span.file), used.expr.span.start));
        let mut finding = Finding::error(&RULE, uses[0].expr.span, message!("`{name}` is not declared in this module"));
        for used in uses.iter().skip(1).take(MOST_RELATED) {
            finding = finding.related(used.expr.span, "it is read here too");
        }
        if let Some(item) = renamed_to(module, &uses[0].target) {
            let address = module.address(item);
            finding = finding.help(message!("Nothing reads `{address}`, which may be its new name."));
            finding = finding.caused_by(Cause::Misspelt(address));
        }
        let is_read = |used: &Use| !used.is_generated() && module.block(used.user).kind.name != "provider";
        let finding = finding.unless_added_to(module);
        findings.push(if uses.iter().any(is_read) { finding } else { finding.into_warning() });
    }
}

/// Nothing for a name that the language itself declares, or that is still being typed.
pub(crate) fn name_of_target(target: &Target) -> Option<String> {
    let (prefix, name) = match *target {
        Target::Variable(name) => ("var".into(), name),
        Target::Local(name) => ("local".into(), name),
        Target::Module(name) => ("module".into(), name),
        Target::Resource { mode: Mode::Managed, kind, name } => (kind.to_string(), name),
        Target::Resource { mode: Mode::Data, kind, name } => (format!("data.{kind}"), name),
        Target::Resource { mode: Mode::Ephemeral, kind, name } => (format!("ephemeral.{kind}"), name),
        _ => return None,
    };
    (!name.name.is_empty()).then(|| format!("{prefix}.{}", name.name))
}

/// The only call, or resource of the same type, that nothing reads.
fn renamed_to(module: &Module, target: &Target) -> Option<Item> {
    let is_alike = |item: &Item| match (*item, *target) {
        (Item::Resource(position), Target::Resource { mode, kind, .. }) => {
            module.resources[position].mode == mode && module.resources[position].kind == *kind
        }
        (Item::Call(_), Target::Module(_)) => true,
        _ => false,
    };
    let reads_it = |item: &Item| {
        module.references(*item).iter().any(|used| name_of_target(&used.target) == name_of_target(target))
    };
    let mut unread = module.items().filter(is_alike).filter(|it| module.users(*it).iter().all(|user| user == it));
    unread.find(|it| !reads_it(it)).filter(|_| unread.all(|it| reads_it(&it)))
}
