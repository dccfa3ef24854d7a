//! The names that `templatefile` calls pass, and that their templates read.

use super::scoped::{occurrences, occurrences_around, without_quotes};
use super::{Named, Symbol};
use crate::prelude::*;
use crate::probe::Effort;

/// Locals are followed no further than this, which also ends a cycle.
const MAX_LOCALS: usize = 4;

/// What one `templatefile` call passes.
pub struct Passed {
    pub call: Span,
    /// In the order in which they are merged.
    pub parts: Vec<PassedPart>,
}

pub enum PassedPart {
    Key {
        name: Str,
        span: Span,
        /// It is in a branch, so it may not be passed.
        is_conditional: bool,
    },
    /// Names that are not written out in the call.
    Other(Span),
}

/// The iterator, loop variable or template's name at an empty span.
pub fn bound_name_at(analysis: &Analysis, at: Span, effort: Effort, cancel: &Cancel) -> Option<Symbol> {
    let source = analysis.workspace().source(at.file).ok()?;
    let all = occurrences_around(&source, at);
    let Some(here) = all.iter().find(|occurrence| occurrence.span.contains(at)) else {
        return passed_name_at(analysis, &source, at, effort, cancel);
    };
    let mut symbol = Symbol::new(Named::Bound, &here.name, here.span);
    if let Some(declaration) = here.declaration {
        let same = all.iter().filter(|it| it.declaration == here.declaration && it.span != declaration);
        symbol.uses.extend(same.map(|it| it.span));
        symbol.declarations.push(declaration);
    } else if !source.has_body() {
        symbol.templates.push(at.file);
        follow_template_name(analysis, &mut symbol, effort, cancel);
    }
    // A file of any other name is a template only if something renders it.
    let is_code = source.kind().is_some()
        || !symbol.calls.is_empty()
        || !analysis.template_calls(at.file, effort, cancel).is_empty();
    (is_code && (here.declaration.is_some() || !source.has_body())).then_some(symbol)
}

/// A key in the second argument of `templatefile`.
fn passed_name_at(analysis: &Analysis, source: &Source, at: Span, effort: Effort, cancel: &Cancel) -> Option<Symbol> {
    let around = source.around(at);
    let call = around.expressions.iter().rfind(|expr| expr.as_call_of("templatefile").is_some())?;
    let passed = passed_by(analysis, call.span)?;
    let mut symbol = passed.parts.iter().find_map(|part| match part {
        PassedPart::Key { name, span, .. } if span.contains(at) => Some(Symbol::new(Named::Bound, name, *span)),
        _ => None,
    })?;
    symbol.templates = rendered_by(analysis, call.span, effort, cancel);
    symbol.calls.push(passed);
    follow_template_name(analysis, &mut symbol, effort, cancel);
    (source.kind() == Some(FileKind::Config)).then_some(symbol)
}

/// Adds the callers of the templates, the other templates that those render, and so on.
fn follow_template_name(analysis: &Analysis, symbol: &mut Symbol, effort: Effort, cancel: &Cancel) {
    let mut next = 0;
    while let Some(&template) = symbol.templates.get(next) {
        next += 1;
        let Ok(source) = analysis.workspace().source(template) else { continue };
        let free = occurrences(&source).into_iter().filter(|it| it.declaration.is_none() && it.name == symbol.name);
        symbol.uses.extend(free.map(|it| it.span));
        for call in analysis.template_calls(template, effort, cancel) {
            if symbol.calls.iter().all(|passed| passed.call != call) {
                symbol.calls.extend(passed_by(analysis, call));
                let mut rendered = rendered_by(analysis, call, effort, cancel);
                rendered.retain(|file| !symbol.templates.contains(file));
                symbol.templates.extend(rendered);
            }
        }
    }
    for part in symbol.calls.iter().flat_map(|passed| &passed.parts) {
        keys_named(analysis, part, &symbol.name, MAX_LOCALS, &mut symbol.declarations);
    }
    symbol.sort();
}

/// Finds where a name is written, in the call or in the locals that it passes.
fn keys_named(analysis: &Analysis, part: &PassedPart, wanted: &str, locals: usize, found: &mut Vec<Span>) {
    match part {
        PassedPart::Key { name, span, .. } if name == wanted => found.push(*span),
        PassedPart::Other(span) if locals > 0 => {
            for part in parts_of_local(analysis, *span).unwrap_or_default() {
                keys_named(analysis, &part, wanted, locals - 1, found);
            }
        }
        _ => {}
    }
}

fn parts_of_local(analysis: &Analysis, reference: Span) -> Option<Vec<PassedPart>> {
    let (source, home) = (analysis.workspace().source(reference.file).ok()?, analysis.home(reference.file)?);
    let Target::Local(name) = Target::of(source.expression_at(reference)?)? else { return None };
    parts_of(analysis, home.locals.get(&name.name)?.value().span)
}

fn parts_of(analysis: &Analysis, object: Span) -> Option<Vec<PassedPart>> {
    let source = analysis.workspace().source(object.file).ok().filter(|source| source.kind().is_some())?;
    let mut parts = Vec::new();
    split(&source, source.expression_at(object)?, &mut parts);
    Some(parts)
}

/// The keys that may give a name its value, in the object or the `merge` that is written at a span. The last wins.
pub fn keys_in(analysis: &Analysis, object: Span, name: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for part in parts_of(analysis, object).unwrap_or_default() {
        keys_named(analysis, &part, name, MAX_LOCALS, &mut found);
    }
    found
}

fn passed_by(analysis: &Analysis, call: Span) -> Option<Passed> {
    let source = analysis.workspace().source(call.file).ok()?;
    let mut parts = Vec::new();
    split(&source, source.expression_at(call)?.as_call()?.args.get(1)?, &mut parts);
    Some(Passed { call, parts })
}

pub fn rendered_by(analysis: &Analysis, call: Span, effort: Effort, cancel: &Cancel) -> Vec<FileId> {
    let Ok(source) = analysis.workspace().source(call.file) else { return Vec::new() };
    let path = source.expression_at(call).and_then(|call| call.as_call()?.args.first());
    let mut files = path.map(|path| analysis.files_named(path, effort, cancel)).unwrap_or_default();
    files.retain(|file| analysis.workspace().source(*file).is_ok_and(|it| !it.has_body()));
    files
}

fn split(source: &Arc<Source>, expr: &Expr, parts: &mut Vec<PassedPart>) {
    match &expr.kind {
        ExprKind::Object(items) => parts.extend(items.iter().map(|item| match item.key.as_string() {
            Some(name) => PassedPart::Key {
                name: name.clone(),
                span: without_quotes(source, item.key.span),
                is_conditional: false,
            },
            None => PassedPart::Other(expr.span),
        })),
        ExprKind::Paren(inner) => split(source, inner, parts),
        ExprKind::Conditional(it) => {
            let before = parts.len();
            [&it.then, &it.otherwise].into_iter().for_each(|it| split(source, it, parts));
            for part in &mut parts[before..] {
                if let PassedPart::Key { is_conditional, .. } = part {
                    *is_conditional = true;
                }
            }
        }
        ExprKind::Call(call) if matches!(&*call.name.name, "merge" | "tomap") && !call.expands_last => {
            call.args.iter().for_each(|argument| split(source, argument, parts));
        }
        _ => parts.push(PassedPart::Other(expr.span)),
    }
}
