//! A template as a flat run of characters and markers, in the order written.

use crate::prelude::*;

#[derive(Clone, Copy)]
pub(super) enum Atom<'a> {
    Char(char),
    Hole(&'a Expr),
    /// With whether it has its line to itself. The blanks and the end of such a line are left out.
    Directive(Directive<'a>, bool),
}

#[derive(Clone, Copy)]
pub(super) enum Directive<'a> {
    For(&'a ForClause),
    If(&'a Expr),
    Else,
    EndFor,
    EndIf,
}

impl Atom<'_> {
    pub fn is(&self, wanted: char) -> bool {
        matches!(self, Atom::Char(it) if *it == wanted)
    }

    pub fn is_space(&self) -> bool {
        matches!(self, Atom::Char(' ' | '\t' | '\n'))
    }
}

/// The atoms of the text in `span`. Strip markers are ignored, since the lines show what is meant.
pub(super) fn of<'a>(source: &Source, template: &'a Template, span: Span) -> Vec<Atom<'a>> {
    let alone: Vec<Span> = template::directive_lines(source, template).iter().flatten().map(|it| it.span).collect();
    let mut markers: Vec<(Span, Atom)> = Vec::new();
    for part in template.all_parts() {
        let mut add = |marker: Option<Marker>, directive| {
            markers
                .extend(marker.map(|it| (it.span, Atom::Directive(directive, alone.binary_search(&it.span).is_ok()))));
        };
        match part {
            Part::Literal { .. } => {}
            Part::Interpolation { marker, value } => markers.push((marker.span, Atom::Hole(value))),
            Part::For(it) => {
                add(Some(it.open), Directive::For(&it.clause));
                add(it.close, Directive::EndFor);
            }
            Part::If(it) => {
                add(Some(it.open), Directive::If(&it.condition));
                add(it.else_marker, Directive::Else);
                add(it.close, Directive::EndIf);
            }
        }
    }
    markers.retain(|(marker, _)| span.contains(*marker));
    markers.sort_by_key(|(marker, _)| *marker);

    let (mut atoms, mut copied, mut follows_line) = (Vec::new(), span.at_start(), false);
    for (marker, atom) in markers.into_iter().map(|(marker, atom)| (marker, Some(atom))).chain([(span.at_end(), None)])
    {
        let mut text = source.slice(copied.to(marker.at_start())).trim_start_matches('\u{feff}');
        if follows_line {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        }
        follows_line = matches!(atom, Some(Atom::Directive(_, true)));
        if follows_line {
            text = text.trim_end_matches(place::BLANKS);
        }
        atoms.extend(text.replace("\r\n", "\n").replace("$${", "${").replace("%%{", "%{").chars().map(Atom::Char));
        atoms.extend(atom);
        copied = marker.at_end();
    }
    atoms
}

pub(super) fn trimmed<'s, 'a>(atoms: &'s [Atom<'a>]) -> &'s [Atom<'a>] {
    let start = atoms.iter().position(|atom| !atom.is_space()).unwrap_or(atoms.len());
    let end = atoms.iter().rposition(|atom| !atom.is_space()).map_or(start, |last| last + 1);
    &atoms[start..end]
}

/// The characters alone.
pub(super) fn literal(atoms: &[Atom]) -> String {
    atoms.iter().filter_map(|atom| if let Atom::Char(it) = atom { Some(*it) } else { None }).collect()
}
