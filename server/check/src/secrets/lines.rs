//! Which source lines hold a secret, and so must not be shown.
//!
//! Evaluation tells where the secret values that it meets were written. The text tells of those that are meant to
//! be secret and are never evaluated: in a branch not taken, an unused values file, or code that does not parse.

use std::ops::RangeInclusive;

use super::named::{named_in, private_keys};
use crate::analysis::Analysis;
use crate::prelude::*;

pub(crate) struct SecretLines {
    evaluated: Secrets,
    /// The secret variables of every module, since any values file may be meant for any of them.
    names: FxHashSet<Str>,
    /// Those that a scenario loads, whatever their names.
    values_files: FxHashSet<FileId>,
    /// Sorted, and apart.
    lines: Cache<FileId, Arc<[RangeInclusive<usize>]>>,
}

impl SecretLines {
    pub fn of(analysis: &Analysis) -> SecretLines {
        let layout = analysis.layout();
        let names = layout.modules.iter().flat_map(|module| secret_variables(module)).cloned().collect();
        let values_files = layout.scenarios.iter().flat_map(|scenario| scenario.files()).collect();
        SecretLines { evaluated: Secrets::complete(analysis), names, values_files, lines: Cache::default() }
    }
}

impl Analysis {
    /// Whether any line of the span holds a sensitive or ephemeral value.
    pub fn holds_secret(&self, span: Span) -> bool {
        let Ok(source) = self.workspace().source(span.file) else { return false };
        let secret = self.secrets().lines.get_or(&source.id, || self.secret_lines(&source));
        let asked = lines_of(&source, span);
        let next = secret.partition_point(|lines| lines.end() < asked.start());
        secret.get(next).is_some_and(|lines| lines.start() <= asked.end())
    }

    fn secret_lines(&self, source: &Source) -> Arc<[RangeInclusive<usize>]> {
        let secrets = self.secrets();
        let mut spans = secrets.evaluated.in_file(source.id).to_vec();
        spans.extend(named_in(source, 0..source.text.len()));
        spans.extend(private_keys(source));
        // The rows of a table are alike, and a fault keeps some of them from reaching anything sensitive.
        let has_secret_column =
            || source.text.lines().next().is_some_and(|header| names_any(header, &words::is_secret));
        if path_of(source.id).extension().is_some_and(|it| it == "csv") && (!spans.is_empty() || has_secret_column()) {
            spans.push(source.span());
        }
        if source.kind() == Some(FileKind::Terragrunt) {
            spans.extend(entries_in(source, &|name| secrets.names.contains(name)));
        }
        if source.kind() == Some(FileKind::Config) {
            for module in self.layout().modules_with(source.id).filter(|it| !it.is_copy) {
                self.declared_in(module, source, &mut spans);
            }
        } else if source.kind() == Some(FileKind::Test) {
            let bodies = source.body().tree.blocks.iter().flat_map(|block| block.body.blocks.iter().chain([block]));
            let entries = bodies.flat_map(|block| &block.body.attributes);
            spans.extend(entries.filter(|it| secrets.names.contains(&it.name.name)).map(|it| it.span()));
        } else if source.kind() == Some(FileKind::Values) || secrets.values_files.contains(&source.id) {
            let declares = |name: &str| self.layout().modules.iter().any(|it| it.variables.contains_key(name));
            let is_misspelt = |name: &str| nearest(name, &secrets.names).is_some() && !declares(name);
            spans.extend(given_in(source, &|name| secrets.names.contains(name) || is_misspelt(name)));
        }
        let mut all: Vec<_> = spans.into_iter().map(|span| lines_of(source, span)).collect();
        all.sort_by_key(|lines| *lines.start());
        all.dedup_by(|next, kept| {
            let overlaps = next.start() <= kept.end();
            if overlaps {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            overlaps
        });
        all.into()
    }

    fn declared_in(&self, module: &Module, source: &Source, spans: &mut Vec<Span>) {
        if module.unreadable.iter().any(|(file, _)| *file == source.id) {
            return spans.push(source.span());
        }
        let body = &source.body().tree;
        // The file's own blocks are read, as an override or a repeat may keep one of them out of the module.
        for block in &body.blocks {
            let name = block.label(0).unwrap_or_default();
            match block.kind.name.as_str() {
                "variable" if module.variables.get(name).is_some_and(is_secret) || says_secret(block, source) => {
                    spans.extend(defaults(block));
                }
                "module" => {
                    let callee = module.calls.get(name).and_then(|call| call.directory);
                    let callee = callee.map(|directory| self.workspace().module(directory));
                    let takes = |name: &str| {
                        let Some(callee) = &callee else { return false };
                        let meant = || callee.variables.get(nearest(name, callee.variables.keys())?);
                        callee.variables.get(name).or_else(meant).is_some_and(is_secret)
                    };
                    let given = block.body.attributes.iter().filter(|it| takes(&it.name.name));
                    spans.extend(given.filter(|it| holds_literal(&it.value)).map(|it| it.span()));
                    spans.extend(
                        Some(block.span()).filter(|it| block.body.damaged && names_any(source.slice(*it), &takes)),
                    );
                }
                _ => {}
            }
        }
        if source.text.contains("sensitive") {
            marked_in(body, spans);
            spans.extend(marked_in_broken(source));
        }
    }
}

fn lines_of(source: &Source, span: Span) -> RangeInclusive<usize> {
    source.lines().line(span.start as usize)..=source.lines().line(span.end as usize)
}

pub fn is_secret(variable: &Variable) -> bool {
    variable.declared().marks.intersects(Marks::SECRET)
}

fn secret_variables(module: &Module) -> impl Iterator<Item = &Str> {
    let is_meant = |it: &&Variable| {
        let own = || module.sources.iter().find(|source| source.id == it.block.span().file);
        is_secret(it) || it.block.body.damaged && own().is_some_and(|source| says_secret(&it.block, source))
    };
    module.variables.values().filter(is_meant).map(|variable| &variable.name)
}

/// Whether a `variable` block is marked, or may have lost its mark to a syntax error.
fn says_secret(block: &Block, source: &Source) -> bool {
    let says = |flag| match block.body.value(flag) {
        Some(value) => constant(value).ok().and_then(|it| convert(&it, &Type::Bool).ok()?.as_bool()) != Some(false),
        None => block.body.damaged && source.slice(block.span()).contains(flag),
    };
    says("sensitive") || says("ephemeral")
}

/// The default of a variable, and those of its optional attributes.
fn defaults(block: &Block) -> Vec<Span> {
    if block.body.damaged {
        return vec![block.span()];
    }
    let mut spans = Vec::from_iter(block.body.value("default").map(|default| default.span));
    if let Some(ty) = block.body.value("type") {
        ty.walk(&mut |it| spans.extend(it.as_call_of("optional").and_then(|call| Some(call.args.get(1)?.span))));
    }
    spans
}

/// The entries of a values file that set one of the variables.
pub fn given_in(source: &Source, is_secret: &dyn Fn(&str) -> bool) -> Vec<Span> {
    let mut spans = Vec::new();
    let body = &source.body().tree;
    if source.body().errors.is_empty() {
        spans.extend(body.attributes.iter().filter(|it| is_secret(&it.name.name)).map(|it| it.span()));
        spans.extend(body.blocks.iter().filter(|it| is_secret(&it.kind.name)).map(Block::span));
    } else if names_any(&source.text, is_secret) {
        // After a syntax error there is no telling where an entry ends.
        spans.push(source.span());
    }
    spans
}

/// The same in a Terragrunt file, where an input may be set in any object, or as a local.
fn entries_in(source: &Source, is_secret: &dyn Fn(&str) -> bool) -> Vec<Span> {
    let mut spans = given_in(source, is_secret);
    let body = &source.body().tree;
    for attribute in body.blocks.iter().flat_map(|block| &block.body.attributes).chain(&body.attributes) {
        spans.extend(is_secret(&attribute.name.name).then(|| attribute.span()));
        attribute.value.walk(&mut |expr| {
            let ExprKind::Object(items) = &expr.kind else { return };
            let secret = items.iter().filter(|item| item.key.as_string().is_some_and(|name| is_secret(name)));
            spans.extend(secret.map(|item| item.span()));
        });
    }
    spans
}

fn names_any(text: &str, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).any(is_wanted)
}

/// What is written inside `sensitive()`.
fn marked_in(body: &Body, spans: &mut Vec<Span>) {
    for attribute in &body.attributes {
        attribute.value.walk(&mut |expr| {
            spans.extend(expr.as_call_of("sensitive").filter(|_| holds_literal(expr)).map(|_| expr.span));
        });
    }
    body.blocks.iter().for_each(|block| marked_in(&block.body, spans));
}

/// A call that does not parse may reach anywhere, up to the end of its block.
fn marked_in_broken(source: &Source) -> impl Iterator<Item = Span> {
    let (blocks, errors) = (&source.body().tree.blocks, &source.body().errors);
    let first_call = move |within: Span| {
        let start = within.start as usize + source.slice(within).find("sensitive(")?;
        Some(Span::new(source.id, start, within.end as usize))
    };
    let around = move |error: Span| {
        let block = blocks.get(blocks.partition_point(|block| block.span().end < error.start)).map(Block::span);
        let line = source.lines().line_range(source.lines().line(error.start as usize));
        block.filter(|block| block.start <= error.start).unwrap_or(Span::new(source.id, line.start, line.end))
    };
    let mut broken: Vec<Span> = errors.iter().map(|error| around(error.span)).collect();
    broken.dedup();
    broken.into_iter().filter_map(first_call)
}

fn holds_literal(expr: &Expr) -> bool {
    !crate::describe::is_plain(expr)
}
