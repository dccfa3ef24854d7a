//! What a function, a variable, an output or a provider's argument is, whatever its value.

use tfeach_eval::module::Resource;
use tfeach_eval::providers::{BlockSchema, Mode, Nesting, Replacement};

use super::page::{Hover, code};
use super::subject::character_at;
use crate::accepted::{description, nested_schema, resource_of};
use crate::definition::{input_at, output_named};
use crate::functions::Function;
use crate::outline::provider_page;
use crate::prelude::*;

/// `cursor` is the empty span before the character that is pointed at.
pub fn documentation(analysis: &Analysis, cursor: Span, cancel: &Cancel) -> Option<Hover> {
    let source = analysis.workspace().source(cursor.file).ok().filter(|source| source.kind().is_some())?;
    let spot = character_at(&source, cursor)?;
    let around = source.around(spot);
    if let Some(call) = around.expression().and_then(Expr::as_call).filter(|call| call.name.span.contains(spot)) {
        let (function, mut page) = (Function::named(call.plain_name())?, Hover::new(call.name.span));
        page.show(function.signature());
        page.quote(function.description);
        page.link(function.page());
        return Some(page);
    }
    of_declaration(analysis, &source, &around, spot, cancel).or_else(|| of_provider(analysis, &source, &around, spot))
}

/// The description of the variable or output that is declared, set or read at the spot.
fn of_declaration(
    analysis: &Analysis,
    source: &Source,
    around: &Surroundings,
    spot: Span,
    cancel: &Cancel,
) -> Option<Hover> {
    let (span, header) = match (around.attribute, around.expression()) {
        (None, _) => around.blocks.first().map(|it| (it.header(), it.header())).filter(|(it, _)| it.contains(spot))?,
        (Some(entry), None) if entry.name.span.contains(spot) => {
            (entry.name.span, input_at(analysis, source, around, spot, cancel)?)
        }
        (Some(_), innermost) => {
            let reference =
                if innermost?.as_name().is_some() { around.parent_of(innermost?.span)? } else { innermost? };
            let home = (source.kind() == Some(FileKind::Config)).then(|| analysis.home(source.id))??;
            let variable = home.item_named(reference).filter(|item| matches!(item, Item::Variable(_)));
            let output = || output_named(analysis, &home, reference.as_attr()?, cancel);
            (reference.span, variable.map(|item| home.header(item)).or_else(output)?)
        }
    };
    let declaring = analysis.workspace().source(header.file).ok()?;
    let block = *declaring.around(header).blocks.first()?;
    let text = description(block).filter(|_| matches!(block.kind.name.as_str(), "variable" | "output"))?;
    let mut page = Hover::new(span);
    page.quote(&text);
    Some(page)
}

/// A resource's type, or the name of one of its arguments or nested blocks.
fn of_provider(analysis: &Analysis, source: &Source, around: &Surroundings, spot: Span) -> Option<Hover> {
    let home = (source.kind() == Some(FileKind::Config)).then(|| analysis.home(source.id))??;
    let (resource, nested) = resource_of(&home, &around.blocks)?;
    // Only the bundled schemas know what replaces an object.
    let bundled = home.provider(resource).bundled_schema(resource.mode, &resource.kind);
    let schemas = [bundled.as_ref(), home.schema(resource)].into_iter().flatten();
    let (name, holders) = match (around.attribute, nested.split_last()) {
        (Some(attribute), _) => (&attribute.name, nested),
        (None, Some((block, outer))) if block.kind.name == "dynamic" => (block.labels.first()?, outer),
        (None, Some((block, outer))) => (&block.kind, outer),
        (None, None) => (around.blocks.last()?.labels.first()?, nested),
    };
    let mut page = Hover::new(Some(name.span).filter(|span| span.contains(spot))?);
    if around.attribute.is_some() || !nested.is_empty() {
        let mut bodies = schemas.filter_map(|schema| nested_schema(&schema.body, holders));
        let (summary, replacement) = bodies.find_map(|body| summary(body, &name.name))?;
        page.say(summary);
        if resource.mode == Mode::Managed {
            page.say(match replacement {
                Replacement::Always => "Changing it replaces the resource.",
                Replacement::Sometimes => "Changing it may replace the resource.",
                Replacement::Never => "It changes in place.",
                Replacement::Unknown => "tfeach does not know whether changing it replaces the resource.",
            });
        }
    }
    if let Some(url) = resource_page(&home, resource) {
        page.link(url);
    }
    Some(page).filter(|page| !page.is_empty())
}

fn summary(schema: &BlockSchema, name: &str) -> Option<(String, Replacement)> {
    let listed = |start: String, notes: &[(bool, &str)]| {
        let notes: String = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| format!(", {note}")).collect();
        format!("{start}{notes}.")
    };
    if let Some(block) = schema.block(name) {
        let is_single = block.nesting == Nesting::Single || block.max_items == 1;
        let start = if block.min_items > 0 { "A required block" } else { "An optional block" };
        return Some((
            listed(start.into(), &[(is_single, "at most one"), (block.deprecated, "deprecated")]),
            block.behavior.presence,
        ));
    }
    let attribute = schema.attribute(name)?;
    let need = match (attribute.required, attribute.optional) {
        (true, _) => "A required argument",
        (_, true) => "An optional argument",
        _ => "A read-only attribute",
    };
    let notes = [
        (attribute.sensitive, "sensitive"),
        (attribute.write_only, "write-only"),
        (attribute.deprecated, "deprecated"),
    ];
    Some((
        listed(format!("{need} of type {}", code(&attribute.ty.to_string())), &notes),
        attribute.behavior.replacement,
    ))
}

fn resource_page(home: &Module, resource: &Resource) -> Option<String> {
    // A type that a bundled release has is a plain name, and has a page.
    let provider = home.provider(resource);
    provider.bundled_schema(resource.mode, &resource.kind)?;
    let release = provider.release.filter(|release| !release.source.starts_with("builtin/"))?;
    let section = match resource.mode {
        Mode::Managed => "resources",
        Mode::Data => "data-sources",
        Mode::Ephemeral => "ephemeral-resources",
    };
    let name = resource.kind.split_once('_').map_or(resource.kind.as_str(), |(_, name)| name);
    Some(format!("{}/{section}/{name}", provider_page(release.source, release.version)?))
}
