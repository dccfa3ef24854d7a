//! The attributes that an object still lacks, by the type of the variable or argument that it is given to.

use tfeach_eval::module::Variable;

use super::offers::label;
use crate::accepted::schema_of;
use crate::inputs::{callee, root_of_values};
use crate::prelude::*;

struct Wanted<'a> {
    name: &'a Str,
    ty: &'a Type,
    is_optional: bool,
    default: Option<&'a Value>,
}

/// Returns nothing unless the cursor is where the name of such an entry goes.
pub(super) fn entries(cursor: &Cursor) -> Option<Vec<Completion>> {
    let before = cursor.before_word().trim_end();
    if cursor.source.is_json() || !before.is_empty() && !before.ends_with(['{', ',']) {
        return None;
    }
    let kind = cursor.source.kind().filter(|kind| matches!(kind, FileKind::Values | FileKind::Config))?;
    let file = &cursor.source.body().tree;
    if kind == FileKind::Values {
        let root = root_of_values(cursor.analysis, cursor.source)?;
        if let Some(entry) = entry_around(cursor, file) {
            return in_variable(cursor, &entry.value, root.variables.get(&entry.name.name)?);
        }
        let unset = root
            .variables
            .values()
            .filter(|variable| file.attribute(&variable.name).is_none_or(|entry| entry.name.span == cursor.word));
        let wanted = unset.map(|variable| {
            let (declared, is_optional) = (variable.declared(), variable.block.body.attribute("default").is_some());
            Wanted { name: &variable.name, ty: &declared.ty, is_optional, default: declared.default.as_ref() }
        });
        return before.is_empty().then(|| completions(cursor, wanted.collect()));
    }
    if let Some(home) = cursor.home()
        && let blocks @ [.., innermost] = &super::structure::blocks_around(cursor)[..]
        && let Some(schema) = schema_of(&home, blocks)
    {
        let entry = entry_around(cursor, &innermost.body)?;
        return in_value(cursor, &entry.value, &schema.attribute(&entry.name.name)?.ty, Marks::empty());
    }
    let block = file.blocks.iter().rfind(|block| block.span().start < cursor.word.start)?;
    let entry = entry_around(cursor, &block.body)?;
    let (module, name) = match block.kind.name.as_str() {
        "variable" if entry.name.name == "default" => (cursor.analysis.home(cursor.source.id)?, block.label(0)?),
        _ => (callee(cursor.analysis, block, cursor.cancel)?, entry.name.name.as_str()),
    };
    in_variable(cursor, &entry.value, module.variables.get(name)?)
}

pub(super) fn entry_around<'a>(cursor: &Cursor, body: &'a Body) -> Option<&'a Attribute> {
    let last = body.attributes.iter().rfind(|entry| entry.name.span.start < cursor.word.start);
    last.filter(|entry| holds(&entry.value, cursor.word))
}

/// A bracket that is not closed yet reaches as far as the cursor.
fn holds(expr: &Expr, word: Span) -> bool {
    let is_open = match &expr.kind {
        ExprKind::Invalid(pieces) => {
            let is_bracketed =
                |it: &Expr| matches!(it.kind, ExprKind::Object(_) | ExprKind::Tuple(_) | ExprKind::Call(_));
            word.start == expr.span.end || pieces.last().is_some_and(is_bracketed)
        }
        ExprKind::For(it) => it.damaged,
        _ => false,
    };
    expr.span.start < word.start && (word.start < expr.span.end || is_open)
}

fn in_variable(cursor: &Cursor, value: &Expr, variable: &Variable) -> Option<Vec<Completion>> {
    in_value(cursor, value, &variable.declared().ty, variable.declared().marks)
}

fn in_value(cursor: &Cursor, value: &Expr, ty: &Type, marks: Marks) -> Option<Vec<Completion>> {
    let (object, ty) = object_around(value, ty, cursor.word)?;
    let items = object.as_object()?;
    let is_set =
        |name: &Str| items.iter().any(|item| item.key.as_string() == Some(name) && item.key.span != cursor.word);
    let unset = ty.as_object()?.attributes().iter().filter(|attribute| !is_set(&attribute.name));
    let wanted = unset.map(|attribute| Wanted {
        name: &attribute.name,
        ty: &attribute.ty,
        is_optional: attribute.optional,
        default: attribute.default.as_deref().filter(|_| !marks.intersects(Marks::SECRET)),
    });
    Some(completions(cursor, wanted.collect()))
}

/// The innermost object around the word, and the type that it has to fit.
fn object_around<'a>(expr: &'a Expr, ty: &'a Type, word: Span) -> Option<(&'a Expr, &'a Type)> {
    let among = |parts: &mut dyn Iterator<Item = &'a Expr>| {
        parts.enumerate().filter(|(_, part)| part.span.start < word.start).last().filter(|(_, part)| holds(part, word))
    };
    let (inner, ty) = match &expr.kind {
        ExprKind::Object(items) => {
            let Some((position, inner)) = among(&mut items.iter().map(|item| &item.value)) else {
                let is_in_key = items.iter().any(|item| holds(&item.key, word));
                return (!is_in_key).then_some((expr, ty));
            };
            let declared = || Some(&ty.as_object()?.get(items[position].key.as_string()?)?.ty);
            (inner, ty.element().or_else(declared)?)
        }
        ExprKind::Tuple(items) => match (among(&mut items.iter())?, ty) {
            ((position, inner), Type::Tuple(types)) => (inner, types.get(position)?),
            ((_, inner), _) => (inner, ty.element()?),
        },
        ExprKind::Invalid(pieces) => (pieces.iter().rfind(|piece| piece.span.start < word.start)?, ty),
        ExprKind::Paren(inner) => (among(&mut [&**inner].into_iter())?.1, ty),
        ExprKind::Conditional(it) => (among(&mut [&it.then, &it.otherwise].into_iter())?.1, ty),
        ExprKind::For(it) if !it.grouped => (among(&mut [&it.value].into_iter())?.1, ty.element()?),
        ExprKind::Call(call) if matches!(&*call.name.name, "merge" | "concat" | "tolist" | "tomap" | "toset") => {
            (among(&mut call.args.iter())?.1, ty)
        }
        _ => return None,
    };
    object_around(inner, ty, word)
}

fn completions(cursor: &Cursor, mut wanted: Vec<Wanted>) -> Vec<Completion> {
    wanted.sort_by_key(|it| (it.is_optional, it.name));
    let assignment = if cursor.after_word().trim_start().starts_with(['=', ':']) { "" } else { " = " };
    let completion = |it: Wanted| Completion {
        label: label(it.name),
        kind: CompletionKind::Entry,
        detail: format!("{} ({})", it.ty, if it.is_optional { "optional" } else { "required" }),
        value: it.default.filter(|it| it.is_wholly_known() && !it.has_secret()).map(show::brief),
        edit: Edit::replace(cursor.word, format!("{}{assignment}", write::key(it.name))),
        filter: it.name.to_string(),
        has_tab_stops: false,
    };
    wanted.into_iter().map(completion).collect()
}
