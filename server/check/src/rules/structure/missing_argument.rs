use tfeach_eval::module::generated_kind;

use crate::prelude::*;
use crate::rules::unknown_argument::{in_other_majors, meant};

rule! {
    /// A block lacks an argument or a nested block that Terraform or the provider requires.
    ///
    /// A provider's requirements come from its [table](providers.md). Where another version may be in use, they count
    /// only if each bundled one has them, and if the block sets nothing that the table lacks. They give a hint unless the
    /// lock file or the constraints keep to the table's major version and allow its release or an older one.
    ///
    /// ```diff fails
    ///  resource "random_string" "suffix" {
    ///    special = false
    /// +  length  = 8
    ///  }
    /// ```
    "missing-argument",
    Block(check),
}

fn check(nested: &Nested) -> Option<Finding> {
    let is_overriding = nested.module.overrides.contains(&nested.block.kind.span.file);
    if nested.kind() == "dynamic" || is_overriding && nested.parent.is_none() || nested.merged_body().damaged {
        return None;
    }
    let mut missing: Vec<&str> = Vec::new();
    if let Some(language) = nested.language {
        missing.extend(language.arguments.iter().filter(|it| it.is_required).map(|it| it.name));
        missing.extend(language.blocks.iter().filter(|it| it.is_required).map(|it| it.name));
    }
    match (nested.language.map(|it| it.name), nested.block.label(0)) {
        (Some("provisioner"), Some("local-exec")) => missing.push("command"),
        (Some("provisioner"), Some("file")) => missing.push("destination"),
        _ => {}
    }
    if nested.is_provisioner_of_removed() {
        missing.push("when");
    }
    missing.extend(nested.schema.into_iter().flat_map(required));
    missing.retain(|name| !written(nested.merged_body()).any(|it| it == *name));
    if missing.is_empty() {
        return None;
    }
    // A slip in the name is the one mistake.
    let is_known = |name: &str| {
        nested.language.is_some_and(|it| it.argument(name).is_some() || it.block(name).is_some())
            || nested.schema.is_some_and(|it| it.attribute(name).is_some() || it.block(name).is_some())
    };
    let takes_any = nested.schema.is_none() && nested.language.is_some_and(|it| it.is_open);
    let unknown: Vec<&str> = written(nested.merged_body()).filter(|it| !takes_any && !is_known(it)).collect();
    missing.retain(|name| unknown.iter().all(|it| meant(nested, it) != Some(name) && nearest(it, [name]).is_none()));
    if nested.merged_body().blocks.iter().any(|it| unknown.contains(&generated_kind(it))) {
        missing.retain(|name| nested.schema.is_none_or(|it| it.block(name).is_none()));
    }
    if nested.schema.is_some() && nested.fit() < Fit::Complete {
        missing
            .retain(|name| unknown.is_empty() && in_other_majors(nested).all(|it| required(&it).any(|it| it == *name)));
    }
    let has_misplaced_dynamic = nested.schema.is_none() && nested.block.body.blocks_of("dynamic").next().is_some();
    let is_malformed = |dynamic: &Body| dynamic.attribute("for_each").is_none() || dynamic.blocks.len() > 1;
    let is_of_malformed = nested.parent.is_some_and(|it| it.kind() == "dynamic" && is_malformed(&it.block.body));
    if missing.is_empty() || has_misplaced_dynamic || is_of_malformed || nested.has_inner_loop() {
        return None;
    }
    let message = message!("{} lacks the required {}", nested.subject(), describe::names(&missing, 6));
    let finding = Finding::error(&RULE, nested.block.header(), message);
    if nested.kind() == "provisioner" && !missing.contains(&"when") {
        return Some(nested.if_read(finding));
    }
    let Some(resource) = nested.resource.filter(|_| nested.schema.is_some()) else { return Some(finding) };
    // A later release may do without it.
    let is_users_table = match nested.fit() {
        Fit::Loose => false,
        Fit::SameMajor => nested.module.provider(resource).allows_bundled(),
        Fit::Complete | Fit::Exact => true,
    };
    Some(nested.by_schema(finding).hint_unless(is_users_table))
}

fn required(schema: &BlockSchema) -> impl Iterator<Item = &str> {
    let arguments = schema.attributes.iter().filter(|it| it.required).map(|it| it.name.as_str());
    arguments.chain(schema.blocks.iter().filter(|it| it.min_items > 0).map(|it| it.name.as_str()))
}

/// The names of a body's arguments and blocks, with those in its `_` block.
fn written(body: &Body) -> impl Iterator<Item = &str> {
    let bodies = [body].into_iter().chain(body.blocks_of("_").map(|it| &it.body));
    bodies
        .flat_map(|it| it.attributes.iter().map(|it| it.name.name.as_str()).chain(it.blocks.iter().map(generated_kind)))
}
