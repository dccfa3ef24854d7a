use crate::prelude::*;

rule! {
    /// A reference names nothing in the module, and something with almost that name is declared.
    ///
    /// It is a warning where there is a sign that the module has files that are generated or git-ignored.
    ///
    /// ```diff fails
    ///  locals {
    ///    subnets = ["app", "db"]
    ///  }
    ///
    ///  output "subnets" {
    /// -  value = local.subents
    /// +  value = local.subnets
    ///  }
    /// ```
    "misspelt-reference",
    Reference(check),
}

/// No more names than this are compared, so that a module full of undeclared ones stays quick to check.
const MAX_CANDIDATES: usize = 2_000;

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let module = site.module;
    if module.resolve(&used.target).is_some() {
        return None;
    }
    let variable = |name: &Str| module.variables.get_index_of(name).map(Item::Variable);
    let local = |name: &Str| module.locals.get_index_of(name).map(Item::Local);
    let call = |name: &Str| module.calls.get_index_of(name).map(Item::Call);
    let meant = match used.target {
        Target::Variable(it) => near(&it.name, module.variables.keys()).and_then(variable).or_else(|| local(&it.name)),
        Target::Local(it) => near(&it.name, module.locals.keys()).and_then(local).or_else(|| variable(&it.name)),
        Target::Module(it) => near(&it.name, module.calls.keys()).and_then(call),
        Target::Resource { kind, name, .. } => match kind.as_str() {
            "vars" | "variable" | "variables" => variable(&name.name),
            "locals" => local(&name.name),
            "modules" => call(&name.name),
            _ => resource(module, kind, &name.name),
        },
        _ => None,
    };
    // `local.a = var.a` and the like are no hint that the declaration meant itself.
    let meant = meant.filter(|meant| *meant != site.item && !module.may_have_lost_declaration())?;
    let (written, address) = (site.workspace.text(used.expr.span), module.address(meant));
    let message = message!(
        "`{}` is not declared in this module, but `{address}` is",
        written.split_whitespace().collect::<String>()
    );
    Some(
        Finding::error(&RULE, used.expr.span, message)
            .unless_added_to(module)
            .caused_by(Cause::Misspelt(address.clone()))
            .related(module.header(meant), message!("`{address}` is declared here")),
    )
}

fn near<'a>(written: &str, names: impl Iterator<Item = &'a Str>) -> Option<&'a Str> {
    nearest(written, names.take(MAX_CANDIDATES))
}

/// The same in another mode, as when `data.` is left out, or else one with a slip in its name or its type.
fn resource(module: &Module, kind: &Str, name: &Str) -> Option<Item> {
    let all = || module.resources.values().take(MAX_CANDIDATES);
    let find = |kind: &Str, name: &Str| all().position(|it| it.kind == *kind && it.name == *name);
    let position = find(kind, name)
        .or_else(|| find(kind, near(name, all().filter(|it| it.kind == *kind).map(|it| &it.name))?))
        .or_else(|| find(near(kind, all().filter(|it| it.name == *name).map(|it| &it.kind))?, name));
    position.map(Item::Resource)
}
