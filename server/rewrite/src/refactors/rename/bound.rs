//! Renaming an iterator, a loop variable or a template's name, where that changes nothing else.

use tfeach_check::occurrences::{Occurrence, Passed, PassedPart, Symbol, occurrences, rendered_by};
use tfeach_check::probe::Gain;

use crate::prelude::*;
use crate::refactors::{drafted, place_of};

pub(super) fn edits(analysis: &Analysis, symbol: &Symbol, name: &str, cancel: &Cancel) -> Result<Vec<Edit>, Reason> {
    let at = symbol.span;
    if words::KEYWORDS.contains(&name) {
        return Err(format!("`{name}` is a keyword"));
    }
    let source = readable(analysis, at.file)?;
    let is_local = symbol.templates.is_empty() && symbol.calls.is_empty();
    if is_local && source.has_body() && words::ROOTS.contains(&name) {
        return Err(format!("`{name}` would hide the references that start with `{name}.`"));
    }
    for passed in &symbol.calls {
        check_call(analysis, symbol, passed, name, cancel)?;
    }
    let mut edits: Vec<Edit> =
        symbol.declarations.iter().chain(&symbol.uses).map(|span| Edit::replace(*span, name)).collect();
    if is_local {
        edits.retain(|edit| edit.span.file == at.file);
        check_scopes(analysis, at.file, &edits, symbol, name)?;
    } else {
        edits.retain(|edit| {
            symbol.uses.contains(&edit.span) || symbol.calls.iter().any(|it| it.call.contains(edit.span))
        });
        symbol.templates.iter().try_for_each(|file| check_scopes(analysis, *file, &edits, symbol, name))?;
    }
    let labelled = symbol.declarations.first().and_then(|it| Some((labelled_by(&source, *it)?, *it)));
    match labelled {
        Some((block, label)) => with_iterator(analysis, &source, block, label, name, edits, cancel),
        None => Ok(drafted(analysis, edits, cancel)?.edits()),
    }
}

/// The label is the type of the blocks that are made, so it stays and `iterator` names the element.
fn with_iterator(
    analysis: &Analysis,
    source: &Source,
    block: &Block,
    label: Span,
    name: &str,
    mut edits: Vec<Edit>,
    cancel: &Cancel,
) -> Result<Vec<Edit>, Reason> {
    if source.is_json() || block.body.attribute("iterator").is_some() {
        return Err("give this `dynamic` block a valid `iterator` first".into());
    }
    edits.retain(|edit| edit.span != label);
    edits.extend(place::add_argument(source, &block.body, "iterator", name));
    Ok(drafted(analysis, edits, cancel)?.edits())
}

/// Reads the file again with the new name, and sees that each name still refers to what it did.
fn check_scopes(analysis: &Analysis, file: FileId, edits: &[Edit], symbol: &Symbol, name: &str) -> Result<(), Reason> {
    let source = readable(analysis, file)?;
    let errors = if !source.has_body() { &source.template().errors } else { &source.body().errors };
    if !errors.is_empty() {
        let start = Span::new(file, errors[0].span.start as usize, errors[0].span.start as usize);
        return Err(format!("a use could be missed because of the syntax error at {}.", place_of(analysis, start)));
    }
    let mut edits: Vec<&Edit> = edits.iter().filter(|edit| edit.span.file == file).collect();
    edits.sort_by_key(|edit| edit.span);
    let text = edit::apply(&source.text, edits).ok_or("the name cannot be replaced in this file")?;
    let (workspace, _) = analysis.workspace().changed(&[Change::Text(source.path.to_path_buf(), text.into())]);
    let renamed = workspace.source(file).map_err(|_| "the file would be too large")?;
    let (before, after) = (occurrences(&source), occurrences(&renamed));
    let clash = |span| Err(format!("`{name}` would be confused with the `{name}` at {}.", place_of(analysis, span)));
    if before.len() != after.len() {
        return Err(format!("`{name}` would not be read as a name"));
    }
    for (old, new) in before.iter().zip(&after) {
        let (was, is) = (declarer(&before, old), declarer(&after, new));
        if was != is {
            return clash(is.filter(|_| old.name != name).map_or(old.span, |position| before[position].span));
        }
        if old.name == name && was.is_none() && !symbol.templates.is_empty() {
            return clash(old.span);
        }
    }
    // Two variables of one loop must differ even if neither is read.
    let Some(declaration) = symbol.declarations.first().filter(|_| symbol.templates.is_empty()) else {
        return Ok(());
    };
    let loops = source.around(*declaration).expression().map(Expr::clauses).unwrap_or_default();
    let own = loops.into_iter().filter(|clause| clause.variables.iter().any(|it| it.span == *declaration));
    own.flat_map(|clause| &clause.variables).find(|it| it.name == name).map_or(Ok(()), |other| clash(other.span))
}

/// A call must write the name out, and nothing that it merges afterwards may hold the old name or the new.
fn check_call(
    analysis: &Analysis,
    symbol: &Symbol,
    passed: &Passed,
    name: &str,
    cancel: &Cancel,
) -> Result<(), Reason> {
    let place = place_of(analysis, passed.call);
    let rendered = rendered_by(analysis, passed.call, Effort::Complete, cancel);
    if rendered.is_empty() || rendered.iter().any(|file| !symbol.templates.contains(file)) {
        return Err(format!("tfeach cannot see which template the call at {place} renders"));
    }
    let is_key = |part: &PassedPart, wanted: &str| matches!(part, PassedPart::Key { name, .. } if name == wanted);
    if passed.parts.iter().any(|part| is_key(part, name)) {
        return Err(format!("the call at {place} already passes `{name}`"));
    }
    // Only a key that is always passed hides what comes before it.
    let is_certain = |part: &PassedPart| matches!(part, PassedPart::Key { is_conditional: false, .. });
    let first = passed.parts.iter().position(|part| is_key(part, &symbol.name) && is_certain(part));
    let merged = passed.parts[first.unwrap_or_default()..].iter().filter_map(|part| match part {
        PassedPart::Other(span) => Some(*span),
        PassedPart::Key { .. } => None,
    });
    for span in merged.collect::<FxHashSet<_>>() {
        let (mut is_reached, mut is_clear) = (false, true);
        analysis.sample(span, Effort::Complete, cancel, &mut |reached| {
            let is_closed = matches!(reached.value.data(), Data::Map(_)) || reached.value.ty().as_object().is_some();
            is_reached = true;
            is_clear &= is_closed && !access::names(reached.value).iter().any(|it| it == name || *it == symbol.name);
            Gain::Something
        });
        if !is_reached || !is_clear {
            return Err(format!("the call at {place} takes its names from a value that other code may read"));
        }
    }
    Ok(())
}

fn readable(analysis: &Analysis, file: FileId) -> Result<Arc<Source>, Reason> {
    analysis.workspace().source(file).map_err(|_| "a file that uses the name cannot be read".into())
}

/// Which of the occurrences declares this one.
fn declarer(all: &[Occurrence], occurrence: &Occurrence) -> Option<usize> {
    all.binary_search_by_key(&occurrence.declaration?, |it| it.span).ok()
}

/// The `dynamic` block whose label is at the span.
fn labelled_by(source: &Source, span: Span) -> Option<&Block> {
    let block = source.around(span).blocks.pop();
    block.filter(|block| block.labels.first().is_some_and(|label| label.span.contains(span)))
}
