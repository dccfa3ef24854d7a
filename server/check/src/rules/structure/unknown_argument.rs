use tfeach_eval::language::{BlockType, FILE};
use tfeach_eval::module::generated_kind;
use tfeach_eval::providers::{Authority, provisioner_schema};
use tfeach_syntax::Ident;

use crate::prelude::*;
use crate::rules::support::language::{unless_newer, unless_opentofu};

rule! {
    /// A block has an argument or a nested block that Terraform or the provider does not take there.
    ///
    /// A provider's arguments come from its [table](providers.md). This is an error where the lock file or a constraint
    /// asks for the table's very version. Where a newer one may be in use, only a slip for a known name is reported.
    ///
    /// ```diff fails
    ///  variable "zones" {
    /// -  defualt = ["a", "b"]
    /// +  default = ["a", "b"]
    ///  }
    /// ```
    "unknown-argument",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for source in module.sources.iter().filter(|source| source.body().errors.is_empty()) {
        let body = &source.body().tree;
        for name in
            body.attributes.iter().map(|it| &it.name).filter(|it| !source.is_json() || FILE.block(&it.name).is_none())
        {
            let message = message!("`{}` cannot be set outside a block", name.name.escape_debug());
            let finding = Finding::error(&RULE, name.span, message);
            findings.push(if source.is_json() { unless_newer(finding, module) } else { finding });
        }
        for kind in
            body.blocks.iter().map(|it| &it.kind).filter(|it| it.name != "dynamic" && FILE.block(&it.name).is_none())
        {
            let finding = Finding::error(&RULE, kind.span, message!("Terraform has no `{}` block", kind.name));
            findings.push(unless_newer(
                finding.suggesting(nearest(&kind.name, FILE.blocks.iter().map(|it| it.name))),
                module,
            ));
        }
    }
    nested::walk(module, &mut |nested| {
        if nested.kind() == "dynamic" || nested.language.is_none() && nested.schema.is_none() {
            return;
        }
        let arguments = nested.block.body.attributes.iter().map(|it| (&it.name, Some(it)));
        for (name, argument) in arguments.chain(nested.block.body.blocks.iter().map(|it| (&it.kind, None))) {
            findings.extend(of_name(workspace, nested, name, argument));
        }
        findings.extend(nested.block.body.blocks_of("dynamic").filter_map(|it| of_dynamic(nested, it)));
    });
}

/// `argument` is absent for a block.
fn of_name(workspace: &Workspace, nested: &Nested, name: &Ident, argument: Option<&Attribute>) -> Option<Finding> {
    let word = name.name.as_str();
    // Other rules know what was meant by these, and JSON writes some blocks as it does arguments.
    let is_block_in_json = nested.language.is_some_and(|it| it.block(word).is_some()) && nested.is_json();
    if matches!(word, "count" | "for_each" | "dynamic") || is_block_in_json {
        return None;
    }
    let Some(language) = nested.language else { return of_provider(nested, name, argument) };
    let only_in = match argument {
        Some(_) => language.argument(word).map(|it| it.only_in),
        None => language.block(word).map(|it| it.only_in),
    };
    if let Some(dialect) = only_in {
        return dialect.and_then(|_| unless_opentofu(unknown(nested, name, argument), workspace, nested.module));
    }
    let is_reserved = language.reserved.contains(&word) && argument.is_none() == matches!(word, "lifecycle" | "locals");
    if nested.schema.is_some() && !is_reserved && !is_in_other_form(language, nested, word) {
        return of_provider(nested, name, argument);
    }
    if language.name == "provisioner" {
        return of_provisioner(nested, name, argument);
    }
    let takes_no_blocks = matches!(language.name, "module" | "locals" | "required_providers" | "connection");
    if is_reserved || takes_no_blocks && argument.is_none() || is_in_other_form(language, nested, word) {
        return Some(with_form(unknown(nested, name, argument), word, argument, !is_reserved));
    }
    (!language.is_open)
        .then(|| unless_newer(unknown(nested, name, argument).suggesting(meant(nested, word)), nested.module))
}

/// `lifecycle = {…}`, or `default {…}`. A provider or a module may have such a name of its own.
fn is_in_other_form(language: &BlockType, nested: &Nested, word: &str) -> bool {
    (language.argument(word).is_some() || language.block(word).is_some())
        && (!language.is_open || nested.is_resource() && matches!(word, "lifecycle" | "depends_on"))
}

fn of_provisioner(nested: &Nested, name: &Ident, argument: Option<&Attribute>) -> Option<Finding> {
    let schema = provisioner_schema(nested.block)?;
    let finding = match (schema.attribute(&name.name), argument) {
        (Some(_), Some(_)) => return None,
        (Some(_), None) => with_form(unknown(nested, name, argument), &name.name, argument, true),
        (None, _) => {
            let meant = nearest(&name.name, schema.attributes.iter().map(|it| it.name.as_str()));
            unless_newer(unknown(nested, name, argument).suggesting(meant), nested.module)
        }
    };
    Some(nested.if_read(finding))
}

fn of_provider(nested: &Nested, name: &Ident, argument: Option<&Attribute>) -> Option<Finding> {
    let (schema, word, fit) = (nested.schema?, name.name.as_str(), nested.fit());
    let resource = nested.resource?;
    let is_overridden = argument.is_some() && nested.merged_body().attribute(word).is_none();
    let finding = match (schema.attribute(word), schema.block(word), argument) {
        _ if is_overridden => return None,
        (Some(it), _, Some(_)) if it.required || it.optional => return None,
        (_, Some(_), None) => return None,
        (Some(_), _, Some(set)) if matches!(set.value.kind, ExprKind::Null) || fit < Fit::Complete => return None,
        (Some(_), _, Some(_)) => {
            Finding::error(&RULE, name.span, message!("`{word}` is set by the provider, and can only be read"))
        }
        // Many providers let a list of objects be written as blocks.
        (Some(it), _, None)
            if it.ty.kind() != Kind::Mapping && it.ty.element().is_some_and(|it| it.as_object().is_some()) =>
        {
            return None;
        }
        (None, Some(_), Some(set)) if nested.is_json() => {
            let is_text = matches!(set.value.kind, ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Number(_));
            let message = message!("`{word}` is a block, so JSON needs an object or a list of objects here");
            is_text.then(|| Finding::error(&RULE, set.value.span, message).related(name.span, "for this block"))?
        }
        // `misnamed-block` reports these.
        (None, Some(_), Some(set)) if nested::lists_of_objects(nested.block).any(|it| it.name == set.name) => {
            return None;
        }
        // A major version may turn a block into an argument.
        (Some(_), _, None) | (None, Some(_), Some(_)) if fit == Fit::Loose && has_changed_form(nested, word) => {
            return None;
        }
        (Some(_), _, None) | (None, Some(_), Some(_)) => {
            with_form(unknown(nested, name, argument), word, argument, true)
        }
        // Terraform 1.16 has it.
        (None, None, _)
            if resource.kind == "terraform_data" && word == "store" && !nested.module.is_for_before((1, 16)) =>
        {
            return None;
        }
        (None, None, _) if is_slip_for_for_each(word, nested.block) => return None,
        (None, None, _) => {
            let meant = meant(nested, word);
            if fit < Fit::Complete && (meant.is_none() || in_other_majors(nested).any(|it| has(&it, word))) {
                return None;
            }
            let finding = unknown(nested, name, argument).suggesting(meant);
            let is_built_in = nested.module.schema(resource)?.authority == Authority::BuiltIn;
            if is_built_in { unless_newer(finding, nested.module) } else { finding }
        }
    };
    Some(nested.by_schema(finding))
}

/// A label that is near to no block, and so is not left to `misnamed-block`.
fn of_dynamic(nested: &Nested, block: &Block) -> Option<Finding> {
    let (schema, label) = (nested.schema?, block.labels.first()?);
    let is_the_languages = nested.language.is_some_and(|it| it.block(&label.name).is_some());
    if has(schema, &label.name) || is_the_languages || nested.has_inner_loop() || nested.fit() < Fit::Complete {
        return None;
    }
    Some(nested.by_schema(unknown(nested, label, None).failing_at(block.header())))
}

fn has(schema: &BlockSchema, name: &str) -> bool {
    schema.attribute(name).is_some() || schema.block(name).is_some()
}

fn has_changed_form(nested: &Nested, name: &str) -> bool {
    let is_block = nested.schema.is_some_and(|it| it.block(name).is_some());
    in_other_majors(nested).any(|other| has(&other, name) && other.block(name).is_some() != is_block)
}

/// The block's schema in each bundled major version that may be in use, as far as it has the block.
pub(crate) fn in_other_majors<'a>(nested: &'a Nested) -> impl Iterator<Item = BlockSchema> + 'a {
    let inner = nested.outwards().take_while(|it| !it.is_resource());
    let path: Vec<&Nested> = inner.filter(|it| it.parent.is_none_or(|parent| parent.kind() != "dynamic")).collect();
    let schemas =
        nested.resource.into_iter().flat_map(|it| nested.module.provider(it).allowed_schemas(it.mode, &it.kind));
    schemas.filter_map(move |schema| {
        path.iter().rev().try_fold(&schema.body, |body, it| body.body_of(generated_kind(it.block))).cloned()
    })
}

fn unknown(nested: &Nested, name: &Ident, argument: Option<&Attribute>) -> Finding {
    let noun = if argument.is_some() { "argument" } else { "block" };
    Finding::error(&RULE, name.span, message!("{} has no {noun} `{}`", nested.subject(), name.name.escape_debug()))
}

fn with_form(finding: Finding, word: &str, argument: Option<&Attribute>, has_other_form: bool) -> Finding {
    match argument {
        _ if !has_other_form => finding,
        Some(_) => finding.help(message!("It is a block. Write `{word} {{ … }}`, with no `=`.")),
        None => finding.help(message!("An argument is written `{word} = …`.")),
    }
}

/// The name that is not set yet, and that this one is a slip for.
pub(crate) fn meant<'a>(nested: &Nested<'a>, written: &str) -> Option<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    if let Some(language) = nested.language {
        names.extend(language.names().map(|it| -> &str { it }));
    }
    if let Some(schema) = nested.schema {
        names.extend(schema.attributes.iter().filter(|it| it.required || it.optional).map(|it| it.name.as_str()));
        names.extend(schema.blocks.iter().map(|it| it.name.as_str()).chain(["dynamic"]));
    }
    nearest(written, names.into_iter().filter(|it| nested.block.body.attribute(it).is_none()))
}

/// Such a slip is reported where the block reads `each`.
pub(crate) fn is_slip_for_for_each(name: &str, block: &Block) -> bool {
    let mut reads_each = false;
    if nearest(name, ["for_each"]).is_some() && block.body.attribute("for_each").is_none() {
        block.body.values(&mut |value| reads_each |= value.reads(|it| it == "each"));
    }
    reads_each
}
