//! Where the thing at the cursor is declared, or where its value is written.

use tfeach_check::occurrences::{bound_name_at, keys_in, occurrences, without_quotes};
use tfeach_syntax::Attr;

use crate::inputs::{callee, root_of_values};
use crate::prelude::*;

/// An attribute of a long list is written in more places than anyone would go through.
const MAX_PLACES: usize = 20;

/// `at` is an empty span. Where there is both a type and data, the type comes first.
pub fn definition(analysis: &Analysis, at: Span, cancel: &Cancel) -> Vec<Span> {
    let Ok(source) = analysis.workspace().source(at.file) else { return Vec::new() };
    if let Some(symbol) = bound_name_at(analysis, at, Effort::Quick, cancel) {
        // From the key in the call, the way leads on into the template.
        let is_passed = symbol.declarations.contains(&symbol.span) && !symbol.calls.is_empty();
        return if is_passed { symbol.uses } else { symbol.declarations };
    }
    let around = source.around(at);
    let found = input_at(analysis, &source, &around, at, cancel).map(|span| vec![span]);
    let found = found.or_else(|| step_at(analysis, &source, &around, at, cancel));
    found.or_else(|| files_at(analysis, &around, at, cancel)).unwrap_or_default()
}

/// The variable that a module argument or an entry of a values file sets, or the module of a `source`.
pub(crate) fn input_at(
    analysis: &Analysis,
    source: &Source,
    around: &Surroundings,
    at: Span,
    cancel: &Cancel,
) -> Option<Span> {
    let entry = around.attribute?;
    let is_source = entry.name.name == "source";
    let is_key = around.expressions.windows(2).last().and_then(|pair| key_at(pair[0], at)).is_some();
    if !entry.name.span.contains(at) && !is_source && !is_key {
        return None;
    }
    let module = match around.blocks.as_slice() {
        [] if source.kind() == Some(FileKind::Values) => root_of_values(analysis, source)?,
        [call] => callee(analysis, call, cancel)?,
        _ => return None,
    };
    if is_source && !around.blocks.is_empty() {
        return Some(first_file(&module)?.span().at_start());
    }
    let variable = module.variables.get(&entry.name.name)?;
    let (mut ty, mut found) = (&variable.declared().ty, variable.block.header());
    for expr in &around.expressions {
        let key = match &expr.kind {
            ExprKind::Object(items) => items.iter().find(|it| it.span().contains(at))?.key.as_string(),
            ExprKind::Tuple(_) | ExprKind::For(_) => None,
            _ => continue,
        };
        match key.and_then(|key| ty.as_object()?.get(key)) {
            Some(attribute) => (ty, found) = (&attribute.ty, attribute.origin),
            None => ty = ty.element()?,
        }
    }
    Some(found)
}

/// A reference, or an attribute or key after one.
fn step_at(
    analysis: &Analysis,
    source: &Source,
    around: &Surroundings,
    at: Span,
    cancel: &Cancel,
) -> Option<Vec<Span>> {
    let innermost = around.expression()?;
    let root = innermost.root().span;
    let is_bound = || occurrences(source).iter().any(|it| it.span == root && it.declaration.is_some());
    let home = if !source.has_body() || is_bound() { None } else { analysis.home(at.file) };
    if let Some(home) = &home {
        let mut chain = around.expressions.iter().rev().take_while(|expr| expr.root().span == root);
        let declared = chain.find_map(|expr| declaration(home, around, expr));
        if let Some(span) = declared.or_else(|| output_named(analysis, home, innermost.as_attr()?, cancel)) {
            return Some(vec![span]);
        }
    }
    match (&innermost.kind, around.expressions.iter().nth_back(1).map(|parent| &parent.kind)) {
        (ExprKind::Attr(attr), _) => Some(origins(analysis, &attr.base, &attr.name.name, cancel)),
        (ExprKind::String(key), Some(ExprKind::Index(index))) => Some(origins(analysis, &index.base, key, cancel)),
        _ => None,
    }
}

/// The output that `module.a.x` or `module.a[key].x` reads.
pub(crate) fn output_named(analysis: &Analysis, home: &Module, attr: &Attr, cancel: &Cancel) -> Option<Span> {
    let call = if let ExprKind::Index(index) = &attr.base.kind { &index.base } else { &attr.base };
    let item = home.item_named(call).filter(|item| matches!(item, Item::Call(_)))?;
    Some(callee(analysis, home.block(item), cancel)?.outputs.get(&attr.name.name)?.header())
}

/// The attribute in the type, then the places in the data.
fn origins(analysis: &Analysis, base: &Expr, name: &str, cancel: &Cancel) -> Vec<Span> {
    let mut places: Vec<Span> = Vec::new();
    analysis.sample(base.span, Effort::Quick, cancel, &mut |reached| {
        let whole = reached.value;
        let declared = whole.ty().as_object().and_then(|object| object.get(name)).map(|it| it.origin);
        let part = access::attribute(whole, name).ok().filter(|_| access::names(whole).iter().any(|it| it == name));
        // A value that is passed on keeps its first origin, which is not under this key.
        let key = part.as_ref().and_then(|_| keys_in(analysis, whole.origin(), name).pop());
        let written = part.map(|part| part.origin());
        for place in declared.filter(|it| Some(*it) != written).into_iter().chain(key).chain(written) {
            if place.is_in_file() && places.len() < MAX_PLACES && !places.contains(&place) {
                places.push(place);
            }
        }
        if places.is_empty() { Gain::Nothing } else { Gain::Something }
    });
    let mut keys: Vec<Span> = Vec::new();
    for key in places.into_iter().map(|place| key_of(analysis, place).unwrap_or(place)) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

/// The name that a value is written under, in configuration or a values file.
fn key_of(analysis: &Analysis, value: Span) -> Option<Span> {
    let source = analysis.workspace().source(value.file).ok().filter(|source| source.has_body())?;
    let around = source.around(value);
    let mut key = around.attribute.filter(|it| it.value.span == value).map(|it| it.name.span);
    around.expressions.first()?.walk_scoped(&Bound::NONE, &mut |expr, _| {
        if let ExprKind::Object(items) = &expr.kind {
            key = items.iter().find(|item| item.value.span == value).map(|item| item.key.span).or(key);
        }
        expr.span.contains(value)
    });
    key.map(|key| without_quotes(&source, key))
}

/// The files that the path of `templatefile`, `file` and the like leads to.
fn files_at(analysis: &Analysis, around: &Surroundings, at: Span, cancel: &Cancel) -> Option<Vec<Span>> {
    let mut paths = around.expressions.iter().rev().copied().filter_map(path_argument);
    let files = analysis.files_named(paths.find(|path| path.span.contains(at))?, Effort::Quick, cancel);
    let readable = files.into_iter().filter_map(|file| analysis.workspace().source(file).ok());
    Some(readable.take(MAX_PLACES).map(|source| source.span().at_start()).collect())
}

/// The path, if the expression is a call that reads a file.
pub(crate) fn path_argument(expr: &Expr) -> Option<&Expr> {
    let reads_file = |name: &str| name == "templatefile" || name.starts_with("file") && name != "fileset";
    expr.as_call().filter(|call| reads_file(call.plain_name()))?.args.first()
}

/// The file to open for a module.
pub(crate) fn first_file(module: &Module) -> Option<&Arc<Source>> {
    module.sources.iter().find(|it| it.name().starts_with("main.")).or(module.sources.first())
}

fn key_at(object: &Expr, at: Span) -> Option<&Expr> {
    let items = object.as_object()?;
    items.iter().map(|item| &item.key).find(|key| key.span.contains(at) && key.as_string().is_some())
}

/// What a reference names in its own module.
fn declaration(home: &Module, around: &Surroundings, reference: &Expr) -> Option<Span> {
    match Target::of(reference)? {
        Target::Each(_) | Target::Count(_) => around
            .blocks
            .iter()
            .take(2)
            .find(|it| it.kind.name != "check")
            .and_then(|it| Repeat::of(it))
            .map(|it| it.attribute().name.span),
        target => home.resolve(&target).map(|item| home.header(item)),
    }
}
