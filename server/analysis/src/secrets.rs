//! Which source lines hold a secret, and so must not be shown.

use rustc_hash::FxHashSet;
use tfeach_eval::paths::FileKind;
use tfeach_eval::{Cancel, Module, Source};
use tfeach_syntax::Span;
use tfeach_values::{Marks, Value};

use crate::analysis::Analysis;

/// Adds the places where the known parts of a value were written.
pub(crate) fn origins(value: &Value, found: &mut FxHashSet<Span>) {
    if let Some(text) = value.as_text() {
        found.extend(text.pieces.iter().filter(|piece| piece.literal).map(|piece| piece.source));
    }
    let is_known = value.is_known() && !value.is_null();
    if is_known && (!value.origin().is_in_file() || found.insert(value.origin())) {
        value.parts().for_each(|part| origins(part, found));
    }
}

impl Analysis {
    /// Whether any line of the span holds a sensitive or ephemeral value.
    pub fn holds_secret(&self, span: Span) -> bool {
        let Ok(source) = self.workspace().source(span.file) else { return false };
        let lines = |span: Span| source.lines().line(span.start as usize)..=source.lines().line(span.end as usize);
        let shown = lines(span);
        let overlaps = |secret: &Span| {
            secret.file == span.file && lines(*secret).start() <= shown.end() && shown.start() <= lines(*secret).end()
        };
        self.secrets().iter().any(overlaps)
            || self.layout().modules.iter().any(|module| declared(module, &source).any(|it| overlaps(&it)))
    }

    pub(crate) fn find_secrets(&self) -> Vec<Span> {
        let outcomes = self.all_outcomes(&Cancel::default()).unwrap_or_default();
        let distinct: FxHashSet<Span> = outcomes.iter().flat_map(|outcome| &outcome.secrets).copied().collect();
        distinct.into_iter().collect()
    }
}

/// The parts of a file that are meant for a module's secret variables, whether or not they are used or even parse.
fn declared<'a>(module: &'a Module, source: &'a Source) -> impl Iterator<Item = Span> + 'a {
    let is_values = source.kind() != Some(FileKind::Config);
    let in_module = module.files().any(|file| file == source.id);
    let variables =
        module.variables.values().filter(move |_| in_module || is_values && source.path.starts_with(&module.path));
    variables.filter(|variable| variable.declared().marks.intersects(Marks::SECRET)).filter_map(move |variable| {
        if !is_values {
            return variable.block.body.value("default").map(|default| default.span);
        }
        entry_for(&variable.name, source)
    })
}

/// The part of a values file that may hold a variable's value.
pub(crate) fn entry_for(name: &str, source: &Source) -> Option<Span> {
    let parsed = Some(source).filter(|it| it.kind() == Some(FileKind::Values))?.body();
    // After a syntax error there is no telling where an entry ends.
    let whole = Some(source.span()).filter(|_| !parsed.errors.is_empty() && source.text.contains(name));
    whole.or(parsed.tree.attribute(name).map(|entry| entry.span()))
}
