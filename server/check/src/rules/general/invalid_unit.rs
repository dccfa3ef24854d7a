use tfeach_eval::language::{BlockType, Takes};
use tfeach_eval::paths::relative;
use tfeach_eval::terragrunt::{FILE, STACK_FILE, Unit};
use tfeach_syntax::Ident;

use crate::prelude::*;

rule! {
    /// Terragrunt cannot put a unit together, or the module that it puts together lacks something.
    ///
    /// An include or a source cannot be read, includes are nested, or the module reads a name that neither it nor a
    /// `generate` block declares. Or the module calls a folder that is not copied with it: Terragrunt copies only what
    /// comes before `//` in a source. Or a block lacks an argument, or has one that is misspelt, misplaced or of the wrong type.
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

fn check(workspace: &Workspace, unit: &Unit, _: &Scenario, findings: &mut Vec<Finding>) {
    for mistake in &unit.mistakes {
        let finding = if mistake.is_certain { Finding::error } else { Finding::warning };
        findings.push(finding(&RULE, mistake.span, message!("{}", show::printable(&mistake.message))));
    }
    findings.extend(call_out_of_copy(workspace, unit));
    for source in [unit.file].iter().chain(&unit.includes).filter_map(|file| workspace.source(*file).ok()) {
        // That of a stack stands in for a unit whose own file is not at hand.
        if !source.is_json() && source.name() != STACK_FILE && source.body().errors.is_empty() {
            check_body(&FILE, &source.body().tree, findings);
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

/// These are warnings, since Terragrunt's releases differ much.
fn check_body(kind: &BlockType, body: &Body, findings: &mut Vec<Finding>) {
    let names = body.attributes.iter().map(|it| &it.name).chain(body.blocks.iter().map(|it| &it.kind));
    let unknown = names.filter(|written| !kind.is_open && kind.names().all(|name| written.name != name));
    findings.extend(unknown.map(|written| of_unknown(kind, written)));
    findings.extend(body.attributes.iter().filter_map(|it| of_value(kind.argument(&it.name.name)?.takes, it)));
    for block in &body.blocks {
        let Some(inner) = kind.block(&block.kind.name) else { continue };
        let is_written = |name: &str| {
            block.body.attributes.iter().any(|it| it.name.name == name || nearest(&it.name.name, [name]).is_some())
        };
        let required = inner.arguments.iter().filter(|it| it.is_required).map(|it| it.name);
        let missing: Vec<&str> = required.filter(|name| !is_written(name)).collect();
        if !missing.is_empty() {
            let message = message!("this `{}` block lacks {}", inner.name, describe::names(&missing, 3));
            findings.push(Finding::warning(&RULE, block.header(), message));
        } else if block.labels.len() < inner.labels.len() {
            findings.push(Finding::warning(
                &RULE,
                block.header(),
                message!("this `{}` block needs a name", inner.name),
            ));
        }
        check_body(inner, &block.body, findings);
    }
}

/// A name that is like no other, and belongs to no other block, may be of a later release.
fn of_unknown(kind: &BlockType, written: &Ident) -> Finding {
    fn has_name(kind: &BlockType, name: &str) -> bool {
        kind.names().any(|own| own == name) || kind.blocks.iter().any(|inner| has_name(inner, name))
    }
    let meant = nearest(&written.name, kind.names());
    let finding = Finding::warning(&RULE, written.span, message!("Terragrunt has no `{}` here", written.name));
    finding.suggesting(meant).hint_unless(meant.is_some() || has_name(&FILE, &written.name))
}

fn of_value(takes: Takes, Attribute { name, value: written }: &Attribute) -> Option<Finding> {
    // A bare word is text that lacks its quotes, or a slip for `true` or `false`.
    let is_word = written.as_name().is_some();
    let value = constant(written).ok().filter(|it| !it.is_null());
    let is_no = |ty: Type| is_word || value.as_ref().is_some_and(|it| convert(it, &ty).is_err());
    let wanted: Message = match takes {
        Takes::Flag if is_no(Type::Bool) => "true or false".into(),
        Takes::Text if is_no(Type::String) => "a string".into(),
        Takes::Keyword(words)
            if value.as_ref().is_some_and(|it| it.as_str().is_none_or(|it| !words.contains(&it.as_str()))) =>
        {
            message!("one of {}", describe::names(words, 4))
        }
        _ => return None,
    };
    Some(Finding::warning(&RULE, written.span, message!("`{}` must be {wanted}", name.name)))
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
    for used in module.undeclared().into_iter().filter(|used| module.block(used.user).kind.name != "provider") {
        let (prefix, name) = match used.target {
            Target::Variable(name) => ("var", &name.name),
            Target::Local(name) => ("local", &name.name),
            _ => continue,
        };
        let message = message!("`{prefix}.{name}` is declared neither in the module nor by a `generate` block");
        let near = module.locals.get(nearest(name, module.locals.keys()).unwrap_or(name));
        let finding = Finding::warning(&RULE, used.expr.span, message)
            .related(near.map_or(Span::NONE, |it| it.attribute().name.span), "a name like it is declared here")
            .related(unit.place, "it fails for this unit");
        findings.push(finding.failing_at(used.expr.span));
    }
}
