//! The iterators, loop variables and template names of a file, and what each use of a name refers to.

use tfeach_syntax::Ident;

use crate::prelude::*;

/// One place where a name is written.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub name: Str,
    /// Without quotes.
    pub span: Span,
    /// Where the loop variable or iterator is declared. Absent for any other name.
    pub declaration: Option<Span>,
}

/// In order of place.
pub fn occurrences(source: &Source) -> Vec<Occurrence> {
    occurrences_around(source, source.span())
}

/// At least those in the scopes that hold a place.
pub(super) fn occurrences_around(source: &Source, place: Span) -> Vec<Occurrence> {
    let mut reader = Reader { source, place, iterators: Vec::new(), found: Vec::new() };
    if !source.has_body() {
        reader.expression(&source.template().tree);
    } else {
        reader.body(&source.body().tree);
    }
    reader.found.sort_by_key(|occurrence| occurrence.span);
    reader.found
}

pub fn without_quotes(source: &Source, span: Span) -> Span {
    let text = source.slice(span);
    let is_quoted = text.len() > 1 && text.starts_with('"') && text.ends_with('"');
    if is_quoted { Span { start: span.start + 1, end: span.end - 1, ..span } } else { span }
}

struct Reader<'a> {
    source: &'a Source,
    place: Span,
    iterators: Vec<Ident>,
    found: Vec<Occurrence>,
}

impl Reader<'_> {
    fn body(&mut self, body: &Body) {
        // An iterator may be read anywhere in its block.
        let (place, has_iterator) = (self.place, !self.iterators.is_empty());
        let is_needed = |part: Span| has_iterator || part.touches(place);
        body.attributes.iter().filter(|it| is_needed(it.span())).for_each(|it| self.expression(&it.value));
        body.blocks.iter().filter(|it| is_needed(it.span())).for_each(|it| self.block(it));
    }

    fn block(&mut self, block: &Block) {
        let Some(name) = dynamic_iterator(block) else { return self.body(&block.body) };
        let written = block.body.value("iterator").filter(|it| it.as_name().or(it.as_string()).is_some());
        let written = written.map(|it| it.span).or(block.labels.first().map(|label| label.span));
        let iterator =
            Ident { name: name.clone(), span: without_quotes(self.source, written.unwrap_or(block.header())) };
        self.declare(&iterator);
        // The collection is read outside the loop, and the labels inside it.
        block.body.value("for_each").inspect(|collection| self.expression(collection));
        self.iterators.push(iterator);
        block.body.value("labels").inspect(|labels| self.expression(labels));
        block.body.blocks.iter().for_each(|inner| self.block(inner));
        self.iterators.pop();
    }

    fn expression(&mut self, top: &Expr) {
        top.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            expr.clauses().into_iter().flat_map(|clause| &clause.variables).for_each(|variable| self.declare(variable));
            if let Some(name) = expr.as_name() {
                let declared = bound.find(name).or_else(|| self.iterators.iter().rfind(|it| it.name == *name));
                let declaration = declared.map(|it| it.span);
                self.found.push(Occurrence { name: name.clone(), span: expr.span, declaration });
            }
            true
        });
    }

    fn declare(&mut self, name: &Ident) {
        self.found.push(Occurrence { name: name.name.clone(), span: name.span, declaration: Some(name.span) });
    }
}
