use tfeach_eval::paths::relative;
use tfeach_eval::terragrunt::Unit;

use crate::prelude::*;

rule! {
    /// Terragrunt cannot put a unit together, or the module that it puts together lacks something.
    ///
    /// An include or a source cannot be read, includes are nested, or the module reads a name that neither it nor a
    /// `generate` block declares. Or the module calls a folder that is not copied with it: Terragrunt copies only what
    /// comes before `//` in a source.
    ///
    /// ```diff fails
    ///  --- live/terragrunt.hcl
    ///  terraform {
    /// -  source = "../modules/app"
    /// +  source = "../modules//app"
    ///  }
    ///  --- modules/app/main.tf
    ///  module "labels" {
    ///    source = "../labels"
    ///  }
    ///  --- modules/labels/main.tf
    ///  resource "terraform_data" "label" {}
    /// ```
    "invalid-unit",
    Terragrunt(check),
}

const COMMON: [&str; 10] = [
    "dependencies",
    "dependency",
    "exclude",
    "feature",
    "generate",
    "include",
    "inputs",
    "locals",
    "remote_state",
    "terraform",
];

fn check(workspace: &Workspace, unit: &Unit, _: &Scenario, findings: &mut Vec<Finding>) {
    for mistake in &unit.mistakes {
        let finding = if mistake.is_certain { Finding::error } else { Finding::warning };
        findings.push(finding(&RULE, mistake.span, message!("{}", show::printable(&mistake.message))));
    }
    findings.extend(call_out_of_copy(workspace, unit));
    for source in [unit.file].iter().chain(&unit.includes).filter_map(|file| workspace.source(*file).ok()) {
        let body = &source.body().tree;
        let names = body.attributes.iter().map(|it| &it.name).chain(body.blocks.iter().map(|it| &it.kind));
        // Terragrunt has more, and gains new ones often, so only a slip for a common one counts.
        for name in names.filter(|it| !COMMON.contains(&it.name.as_str())) {
            let Some(meant) = nearest(&name.name, COMMON) else { continue };
            let finding = Finding::warning(&RULE, name.span, message!("Terragrunt has no `{}`", name.name));
            findings.push(finding.suggesting(Some(meant)));
        }
    }
    let module = workspace.module(unit.folder);
    if unit.is_whole
        && unit.has_module()
        && !unit.is_downloaded
        && unit.generated_files().next().is_some()
        && !module.is_damaged()
    {
        undeclared_names(&module, unit, findings);
    }
}

fn call_out_of_copy(workspace: &Workspace, unit: &Unit) -> Option<Finding> {
    let (source, copied) = (unit.source.as_ref()?, unit.copied.as_ref()?);
    let modules = workspace.modules_from([unit.folder]);
    let is_left_behind = |directory: FileId| {
        let path = path_of(directory);
        !path.starts_with(copied) && workspace.module(directory).exists()
    };
    let inside = modules.iter().filter(|module| module.path.starts_with(copied));
    let call = inside.flat_map(|module| module.calls.values()).find(|call| {
        // A link is copied as what it leads to.
        let climbs = call.source().is_some_and(|it| it.starts_with(".."));
        climbs && call.directory.is_some_and(is_left_behind)
    })?;
    let [copied, called] = [&**copied, &path_of(call.directory?)].map(|it| relative(it, workspace.root()));
    let message = message!("Terragrunt copies only `{copied}`, but the module calls `{called}`");
    let finding = Finding::error(&RULE, source.origin(), message)
        .help("Put `//` in the source, after a folder that holds both.")
        .related(call.block.header(), "the call is here");
    Some(if unit.is_whole { finding } else { finding.into_warning() })
}

/// By itself such a module may lack any name. Here all that it gets is known.
fn undeclared_names(module: &Module, unit: &Unit, findings: &mut Vec<Finding>) {
    for item in module.items().filter(|item| module.block(*item).kind.name != "provider") {
        module.uses(item, &mut |used| {
            let (prefix, name) = match used.target {
                _ if module.resolve(&used.target).is_some() => return,
                Target::Variable(name) => ("var", &name.name),
                Target::Local(name) => ("local", &name.name),
                _ => return,
            };
            let message = message!("`{prefix}.{name}` is declared neither in the module nor by a `generate` block");
            let near = module.locals.get(nearest(name, module.locals.keys()).unwrap_or(name));
            let finding = Finding::warning(&RULE, used.expr.span, message)
                .related(near.map_or(Span::NONE, |it| it.attribute().name.span), "a name like it is declared here")
                .related(unit.place, "it fails for this unit");
            findings.push(finding.failing_at(used.expr.span));
        });
    }
}
