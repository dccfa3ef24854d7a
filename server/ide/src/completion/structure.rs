//! Block types, labels, arguments and nested blocks.

use std::collections::BTreeSet;

use tfeach_eval::language::BlockType;
use tfeach_eval::providers::{BlockSchema, Mode, Nesting, RELEASES};

use super::has_letters_of;
use crate::accepted::{description, language_of, mode_of, requirements, schema_of};
use crate::inputs::callee;
use crate::prelude::*;

/// In the order in which they are offered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Required,
    Optional,
    /// An optional argument or block of the language, beside those of a provider or a module.
    Meta,
    Deprecated,
}

/// What may still be written in one body.
struct Menu<'a> {
    cursor: &'a Cursor<'a>,
    body: &'a Body,
    items: Vec<(Need, Completion)>,
}

/// The cursor is in the first label of a block, such as `resource "‸"`.
pub(super) fn labels(cursor: &Cursor) -> Option<Vec<Completion>> {
    let block_type = cursor.before_word().strip_suffix('"')?.trim();
    let home = cursor.home().filter(|_| is_identifier(block_type))?;
    let (names, kind) = match block_type {
        "provider" => (provider_names(cursor, &home).into_iter().collect(), CompletionKind::ResourceType),
        "dynamic" => {
            let schema = schema_of(&home, &blocks_around(cursor))?;
            (schema.blocks.iter().map(|block| block.name.clone()).collect(), CompletionKind::Block)
        }
        _ => (resource_types(cursor, &home, mode_of(block_type)?), CompletionKind::ResourceType),
    };
    Some(names.iter().map(|name| cursor.word_completion(name, kind, block_type)).collect())
}

fn resource_types(cursor: &Cursor, home: &Module, mode: Mode) -> Vec<Str> {
    let providers = provider_names(cursor, home).into_iter().map(|name| home.provider_named(&name));
    let mut types: Vec<Str> = providers.flat_map(|provider| provider.type_names(mode)).collect();
    types.retain(|name| has_letters_of(name, cursor.typed()));
    types.sort();
    types.dedup();
    types
}

/// The providers that the module uses, and any other whose name is being typed.
fn provider_names(cursor: &Cursor, home: &Module) -> BTreeSet<Str> {
    let prefix = |type_name: &str| Str::from(type_name.split('_').next().unwrap_or_default());
    let mut names: BTreeSet<Str> = home.resources.values().map(|resource| prefix(&resource.kind)).collect();
    for file in home.sources.iter().map(|source| &source.body().tree) {
        names.extend(requirements(file).map(|(name, _)| name.clone()));
        names.extend(file.blocks_of("provider").filter_map(|block| block.label(0)).map(Str::from));
    }
    let typed = prefix(cursor.typed());
    let is_begun = |name: &&str| if typed.is_empty() { *name == "terraform" } else { name.starts_with(typed.as_str()) };
    names.extend(RELEASES.iter().map(|release| release.name()).filter(is_begun).map(Str::from));
    names.retain(|name| {
        is_identifier(name) && (name != cursor.source.slice(cursor.word) || home.provider_named(name).has_table())
    });
    names
}

/// The cursor is where the name of an argument or a block goes.
pub(super) fn names(cursor: &Cursor) -> Option<Vec<Completion>> {
    let home = cursor.home()?;
    let blocks = blocks_around(cursor);
    let body = blocks.last().map_or(&cursor.source.body().tree, |block| &block.body);
    let follows_brace = !blocks.is_empty()
        && cursor.source.text[..cursor.word.start as usize].trim_end().len() == body.span.start as usize + 1;
    let starts_item = cursor.before_word().trim().is_empty() || follows_brace;
    if !starts_item || super::missing::entry_around(cursor, body).is_some() {
        return None;
    }
    let mut menu = Menu { cursor, body, items: Vec::new() };
    if blocks.last().is_some_and(|block| block.kind.name == "dynamic") {
        menu.argument("for_each", Need::Required, "collection", None);
        menu.block("content", &[], Need::Required, true);
        menu.argument("iterator", Need::Optional, "name", None);
        menu.argument("labels", Need::Optional, "list(string)", None);
    } else if let Some(schema) = schema_of(&home, &blocks) {
        menu.add_schema(schema);
    }
    if let [call] = blocks[..]
        && let Some(module) = callee(cursor.analysis, call, cursor.cancel)
    {
        for variable in module.variables.values().filter(|variable| is_identifier(&variable.name)) {
            let need = if variable.block.body.attribute("default").is_some() { Need::Optional } else { Need::Required };
            menu.argument(&variable.name, need, &variable.declared().ty.to_string(), description(&variable.block));
        }
    }
    if let Some(language) = language_of(&blocks) {
        menu.add_language(language, &home);
    }
    menu.items.sort_by_key(|(need, _)| *need);
    Some(menu.items.into_iter().map(|(_, completion)| completion).collect())
}

/// The blocks whose braces hold the cursor, outermost first. One that is not closed yet reaches as far as the cursor.
pub(super) fn blocks_around<'a>(cursor: &Cursor<'a>) -> Vec<&'a Block> {
    let holds_cursor = |block: &&Block| {
        let (span, text) = (block.body.span, cursor.source.slice(block.body.span));
        let is_open = block.body.damaged && text.starts_with('{') && !text.ends_with('}');
        span.start < cursor.word.start && (cursor.word.start < span.end || is_open)
    };
    let inner =
        |body: &'a Body| body.blocks.iter().rfind(|it| it.span().start < cursor.word.start).filter(holds_cursor);
    std::iter::successors(inner(&cursor.source.body().tree), |block| inner(&block.body)).collect()
}

impl Menu<'_> {
    fn add_schema(&mut self, schema: &BlockSchema) {
        let need = |is_required, is_deprecated| match (is_required, is_deprecated) {
            (true, _) => Need::Required,
            (_, true) => Need::Deprecated,
            _ => Need::Optional,
        };
        for attribute in &schema.attributes {
            // The older plugin SDK calls every `id` optional, though none can be set.
            let is_own_id = attribute.name == "id" && attribute.computed;
            if attribute.required || attribute.optional && !is_own_id {
                self.argument(
                    &attribute.name,
                    need(attribute.required, attribute.deprecated),
                    &attribute.ty.to_string(),
                    None,
                );
            }
        }
        for block in &schema.blocks {
            let labels: &[&str] = if block.nesting == Nesting::Map { &["key"] } else { &[] };
            let is_single = block.nesting == Nesting::Single || block.max_items == 1;
            self.block(&block.name, labels, need(block.min_items > 0, block.deprecated), is_single);
        }
    }

    fn add_language(&mut self, language: &BlockType, home: &Module) {
        let optional = if language.is_open { Need::Meta } else { Need::Optional };
        let need = |is_required| if is_required { Need::Required } else { optional };
        let is_repeated = self.is_set("count") || self.is_set("for_each");
        for argument in language.arguments.iter().filter(|it| it.only_in.is_none() || it.only_in == home.dialect) {
            if !is_repeated || !matches!(argument.name, "count" | "for_each") {
                self.argument(argument.name, need(argument.is_required), "argument", None);
            }
        }
        for block in
            language.blocks.iter().filter(|it| it.name != "_" && (it.only_in.is_none() || it.only_in == home.dialect))
        {
            self.block(block.name, block.labels, need(block.is_required), block.is_single);
        }
    }

    fn is_set(&self, name: &str) -> bool {
        self.body.attribute(name).is_some_and(|it| it.name.span != self.cursor.word)
    }

    fn argument(&mut self, name: &str, need: Need, what: &str, description: Option<String>) {
        if self.is_set(name) {
            return;
        }
        let mut completion = self.cursor.word_completion(name, CompletionKind::Entry, &need.detail(what));
        if !self.cursor.after_word().trim_start().starts_with('=') {
            completion.edit.text.push_str(" = ");
        }
        self.items.push((need, Completion { value: description, ..completion }));
    }

    fn block(&mut self, name: &str, labels: &[&str], need: Need, is_single: bool) {
        let is_written = self.body.blocks_of(name).any(|it| it.kind.span != self.cursor.word);
        if is_written && is_single {
            return;
        }
        let need = if is_written { need.max(Need::Optional) } else { need };
        let mut completion = self.cursor.word_completion(name, CompletionKind::Block, &need.detail("block"));
        if self.cursor.scope.snippets && self.cursor.after_word().trim().is_empty() {
            let stops: String = (1..=labels.len()).map(|stop| format!(" \"${stop}\"")).collect();
            completion.edit.text = format!("{name}{stops} {{\n\t$0\n}}");
            completion.has_tab_stops = true;
        }
        self.items.push((need, completion));
    }
}

impl Need {
    fn detail(self, what: &str) -> String {
        match self {
            Need::Required => format!("{what} (required)"),
            Need::Optional | Need::Meta => format!("{what} (optional)"),
            Need::Deprecated => format!("{what} (deprecated)"),
        }
    }
}
