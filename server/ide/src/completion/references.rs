//! What an expression may start with: the module's declarations, functions and keywords.

use tfeach_eval::language::Takes;
use tfeach_eval::providers::Mode;

use super::structure::blocks_around;
use crate::accepted::{description, language_of, schema_of};
use crate::functions::FUNCTIONS;
use crate::inputs::callee;
use crate::prelude::*;

const TYPES: [&str; 10] = ["string", "number", "bool", "any", "list", "map", "set", "object", "tuple", "optional"];
const PLACES: [&str; 4] = ["path.module", "path.root", "path.cwd", "terraform.workspace"];

/// What the argument around the cursor takes.
pub(super) fn takes(around: &Surroundings) -> Takes {
    let Some(name) = around.attribute.map(|it| it.name.name.as_str()) else { return Takes::Expression };
    let argument = language_of(&around.blocks).and_then(|block| block.argument(name));
    match (around.blocks.last().map(|block| block.kind.name.as_str()), name) {
        (Some("dynamic"), "iterator") => Takes::Keyword(&[]),
        (Some("module"), "providers") => Takes::Provider,
        _ if around.blocks.first().is_some_and(|block| block.kind.name == "terraform") => Takes::Text,
        _ => argument.map_or(Takes::Expression, |argument| argument.takes),
    }
}

/// The word is the start of an expression.
pub(super) fn at_start(cursor: &Cursor, around: &Surroundings) -> Vec<Completion> {
    let keywords = |words: &[&str]| -> Vec<Completion> {
        words.iter().map(|word| cursor.word_completion(word, CompletionKind::Keyword, "keyword")).collect()
    };
    let home = cursor.home();
    match (takes(around), &home) {
        (Takes::Expression, _) => {
            let declared = home.as_ref().map(|home| declarations(cursor, home, "", Takes::Expression));
            // Without its keywords, Enter after `true` would take a function that has those letters.
            [declared.unwrap_or_default(), keywords(&["true", "false", "null"]), functions(cursor, home.as_deref())]
                .concat()
        }
        (Takes::Constant, _) => keywords(&["true", "false", "null"]),
        (Takes::Flag, _) => keywords(&["true", "false"]),
        (Takes::Keyword(words), _) => keywords(words),
        (Takes::Type, _) => keywords(&TYPES),
        (Takes::References, Some(home)) if around.is_in_argument("ignore_changes") => own_attributes(cursor, home),
        (takes @ (Takes::References | Takes::Address | Takes::Provider), Some(home)) => {
            declarations(cursor, home, "", takes)
        }
        _ => Vec::new(),
    }
}

/// The word follows `base` and a dot. Returns nothing where that is a value, whose attributes are wanted.
pub(super) fn after_dot(cursor: &Cursor, base: &Expr) -> Option<Vec<Completion>> {
    let (mut home, around) = (cursor.home()?, cursor.source.around(base.span));
    let takes = takes(&around);
    let mut names: Vec<&str> = Vec::new();
    for step in base.steps() {
        match &step.kind {
            ExprKind::Attr(attr) => names.insert(0, &attr.name.name),
            ExprKind::Name(name) => names.insert(0, name),
            ExprKind::Index(_) if takes == Takes::Address => {}
            _ => return None,
        }
    }
    let is_loop_variable = around.expressions.iter().flat_map(|it| it.clauses()).any(|it| it.binds(names[0]));
    if is_loop_variable || around.blocks.iter().any(|it| dynamic_iterator(it).is_some_and(|it| it == names[0])) {
        return None;
    }
    let mut rest = &names[..];
    while let (Takes::Address, ["module", name, inner @ ..]) = (takes, rest) {
        (home, rest) = (callee(cursor.analysis, &home.calls.get(*name)?.block, cursor.cancel)?, inner);
    }
    let prefix: String = rest.iter().map(|name| format!("{name}.")).collect();
    Some(declarations(cursor, &home, &prefix, takes)).filter(|found| !found.is_empty() || takes == Takes::Address)
}

/// The rest of each address that starts with `prefix`, and may be written where this is taken.
fn declarations(cursor: &Cursor, module: &Arc<Module>, prefix: &str, takes: Takes) -> Vec<Completion> {
    let mut found = Vec::new();
    let mut offer = |address: &str, detail: &dyn Fn() -> (String, Option<String>)| {
        if let Some(rest) = address.strip_prefix(prefix).filter(|rest| rest.split('.').all(is_identifier)) {
            let (detail, value) = detail();
            found.push(Completion { value, ..cursor.word_completion(rest, CompletionKind::Name, &detail) });
        }
    };
    let locals = OnceCell::new();
    for item in module.items() {
        let (block, address) = (module.block(item), module.address(item));
        // Nothing but a variable, in its validation, may refer to itself.
        let is_own = module.span(item).contains(cursor.word);
        match (item, takes) {
            (Item::Variable(position), Takes::Expression) => {
                offer(&address, &|| (module.variables[position].declared().ty.to_string(), description(block)));
            }
            (Item::Local(_), Takes::Expression) if !is_own => offer(&address, &|| {
                let mut values = locals.get_or_init(|| cursor.locals(module)).iter();
                let value = values.find(|(name, _)| *name == address);
                (value.map_or("local value".into(), |(_, value)| super::offers::type_name(value)), None)
            }),
            (Item::Resource(position), Takes::Address) if module.resources[position].mode != Mode::Managed => {}
            (Item::Resource(_) | Item::Call(_), Takes::Expression | Takes::References | Takes::Address) if !is_own => {
                offer(&address, &|| (block.kind.name.to_string(), None));
            }
            (Item::Other(_), Takes::Provider) if block.kind.name == "provider" => {
                let alias = block.body.value("alias").and_then(Expr::as_string).map(|alias| format!(".{alias}"));
                let name = format!("{}{}", block.label(0).unwrap_or_default(), alias.unwrap_or_default());
                offer(&name, &|| ("provider".into(), None));
            }
            _ => {}
        }
    }
    if takes == Takes::Expression {
        PLACES.iter().for_each(|address| offer(address, &|| ("string".into(), None)));
    }
    found
}

/// The arguments and nested blocks of the resource whose `lifecycle` holds the cursor.
fn own_attributes(cursor: &Cursor, home: &Module) -> Vec<Completion> {
    let blocks = blocks_around(cursor);
    let Some(schema) = blocks.get(..1).and_then(|resource| schema_of(home, resource)) else { return Vec::new() };
    let arguments =
        schema.attributes.iter().filter(|it| it.required || it.optional).map(|it| (&it.name, it.ty.to_string()));
    let all = arguments.chain(schema.blocks.iter().map(|it| (&it.name, "block".into())));
    all.map(|(name, detail)| cursor.word_completion(name, CompletionKind::Attribute, &detail)).collect()
}

fn functions(cursor: &Cursor, home: Option<&Module>) -> Vec<Completion> {
    let dialect = home.and_then(|home| home.dialect);
    let available = FUNCTIONS.iter().filter(|it| it.only_in().is_none() || it.only_in() == dialect);
    let completions = available.map(|function| {
        let mut completion = cursor.word_completion(function.name, CompletionKind::Function, &function.signature());
        if cursor.scope.snippets && !cursor.after_word().starts_with('(') {
            completion.edit.text.push_str("($0)");
            completion.has_tab_stops = true;
        }
        Completion { value: Some(function.description.into()), ..completion }
    });
    completions.collect()
}
