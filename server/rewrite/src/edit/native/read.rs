//! Reading the structure of a YAML or JSON template without rendering it.

use super::atoms::{self, Atom, Directive};
use crate::prelude::*;

pub(super) type Reading<T> = Result<T, &'static str>;

const DEEPEST: usize = 64;
/// Each value looks for the end of its line.
const LONGEST_LINE: usize = 10_000;
const CROSSES: &str = "a directive covers only part of an entry";

pub(super) enum Node<'a> {
    Scalar(Scalar<'a>),
    /// A list has no keys. A block with no entries is null, where brackets would be empty.
    Collection {
        is_map: bool,
        is_block: bool,
        items: Vec<Item<'a>>,
    },
}

pub(super) struct Scalar<'a> {
    pub atoms: Vec<Atom<'a>>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Plain,
    Single,
    Double,
    /// The lines of a `|` or `>` scalar, already joined.
    Block,
}

pub(super) enum Item<'a> {
    Entry { comments: Vec<String>, key: Option<Scalar<'a>>, value: Node<'a> },
    For(&'a ForClause, Vec<Item<'a>>),
    If(&'a Expr, Vec<Item<'a>>, Vec<Item<'a>>),
}

#[derive(Clone, Copy)]
enum Level {
    Documents,
    Block { column: usize, is_map: bool },
    Flow { is_map: bool },
}

pub(super) struct Reader<'s, 'a> {
    atoms: &'s [Atom<'a>],
    at: usize,
    depth: usize,
    /// Comments that wait for the next entry.
    comments: Vec<String>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(atoms: &'s [Atom<'a>], comments: Vec<String>) -> Self {
        Reader { atoms, at: 0, depth: 0, comments }
    }

    /// One entry for each document.
    pub fn documents(mut self) -> Reading<Vec<Item<'a>>> {
        self.require_short_lines()?;
        let items = self.items(Level::Documents)?;
        if self.at < self.atoms.len() { Err(CROSSES) } else { Ok(items) }
    }

    /// The list or object that the atoms start with.
    pub fn bracketed(mut self) -> Reading<Node<'a>> {
        self.require_short_lines()?;
        self.flow_node()
    }

    fn require_short_lines(&self) -> Reading<()> {
        let is_short = self.atoms.split(|atom| atom.is('\n')).all(|line| line.len() <= LONGEST_LINE);
        if is_short { Ok(()) } else { Err("it has a line of more than 10,000 characters") }
    }

    fn is_at(&self, at: usize, text: &str) -> bool {
        text.chars().enumerate().all(|(offset, it)| self.atoms.get(at + offset).is_some_and(|atom| atom.is(it)))
    }

    /// Whether the text stands there with a blank or the end after it.
    fn is_word_at(&self, at: usize, text: &str) -> bool {
        self.is_at(at, text) && self.atoms.get(at + text.len()).is_none_or(Atom::is_space)
    }

    fn column(&self, at: usize) -> usize {
        self.atoms[..at].iter().rev().take_while(|it| !it.is('\n') && !matches!(it, Atom::Directive(_, true))).count()
    }

    fn line_end(&self, at: usize) -> usize {
        self.atoms[at..].iter().position(|atom| atom.is('\n')).map_or(self.atoms.len(), |length| at + length)
    }

    fn is_separator(&self, at: usize) -> bool {
        self.is_word_at(at, "---")
    }

    /// The next atom that is no blank and in no comment.
    fn after_blanks(&self, mut at: usize, comments: &mut Vec<String>) -> usize {
        loop {
            match self.atoms.get(at) {
                Some(atom) if atom.is_space() => at += 1,
                Some(Atom::Char('#')) => {
                    let end = self.line_end(at);
                    comments.push(atoms::literal(&self.atoms[at..end]).trim_end().into());
                    at = end;
                }
                _ => return at,
            }
        }
    }

    fn skip_blanks(&mut self) {
        let mut comments = std::mem::take(&mut self.comments);
        self.at = self.after_blanks(self.at, &mut comments);
        self.comments = comments;
    }

    /// Where the next line with data starts, past any lines of directives.
    fn next_data(&self) -> usize {
        let mut at = self.after_blanks(self.at, &mut Vec::new());
        while let Some(Atom::Directive(_, true)) = self.atoms.get(at) {
            at = self.after_blanks(at + 1, &mut Vec::new());
        }
        at
    }

    fn belongs(&self, at: usize, level: Level) -> bool {
        at < self.atoms.len()
            && match level {
                Level::Documents => true,
                Level::Block { column, is_map } => {
                    self.column(at) == column && !self.is_separator(at) && self.is_word_at(at, "-") != is_map
                }
                Level::Flow { .. } => !self.is_at(at, "]") && !self.is_at(at, "}"),
            }
    }

    fn items(&mut self, level: Level) -> Reading<Vec<Item<'a>>> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err("it is nested too deeply");
        }
        let (mut items, is_flow) = (Vec::new(), matches!(level, Level::Flow { .. }));
        loop {
            self.skip_blanks();
            match self.atoms.get(self.at) {
                Some(Atom::Char(',')) if is_flow => self.at += 1,
                Some(Atom::Directive(directive, is_alone)) if *is_alone || is_flow => {
                    let opens = matches!(directive, Directive::For(_) | Directive::If(_));
                    if !opens || !is_flow && !self.belongs(self.next_data(), level) {
                        break;
                    }
                    items.extend(self.directive(*directive, level)?);
                }
                _ if self.belongs(self.at, level) => items.extend(self.entry(level)?),
                _ => break,
            }
        }
        self.depth -= 1;
        Ok(items)
    }

    /// Nothing for one that holds only commas or separators.
    fn directive(&mut self, directive: Directive<'a>, level: Level) -> Reading<Option<Item<'a>>> {
        self.at += 1;
        let (body, mut otherwise) = (self.items(level)?, Vec::new());
        if let Some(Atom::Directive(Directive::Else, _)) = self.atoms.get(self.at) {
            self.at += 1;
            otherwise = self.items(level)?;
        }
        let Some(Atom::Directive(Directive::EndFor | Directive::EndIf, _)) = self.atoms.get(self.at) else {
            return Err(CROSSES);
        };
        self.at += 1;
        Ok(match directive {
            _ if body.is_empty() && otherwise.is_empty() => None,
            Directive::For(clause) => Some(Item::For(clause, body)),
            Directive::If(condition) => Some(Item::If(condition, body, otherwise)),
            _ => None,
        })
    }

    fn entry(&mut self, level: Level) -> Reading<Option<Item<'a>>> {
        if matches!(level, Level::Documents) && self.is_separator(self.at) {
            self.at += "---".len();
            return Ok(None);
        }
        let is_document = matches!(level, Level::Documents);
        let (mut comments, start) =
            (if is_document { Vec::new() } else { std::mem::take(&mut self.comments) }, self.at);
        let (key, value) = match level {
            Level::Documents => (None, self.block_node(None, false)?),
            Level::Block { column, is_map: false } => {
                self.at += 1;
                (None, self.block_node(Some(column), false)?)
            }
            Level::Block { column, is_map: true } => (Some(self.key(false)?), self.block_node(Some(column), true)?),
            Level::Flow { is_map } => (is_map.then(|| self.key(true)).transpose()?, self.flow_node()?),
        };
        if self.at == start {
            return Err("it has text that is neither YAML nor JSON");
        }
        let next = self.next_data();
        if is_document && next < self.atoms.len() && !self.is_separator(next) {
            return Err("the indentation of a line fits nothing above it, or a directive covers part of an entry");
        }
        if matches!(value, Node::Scalar(_)) && self.at <= self.line_end(start) {
            let mut trailing = Vec::new();
            let (end, rest) = (self.line_end(self.at), Reader::new(&self.atoms[..self.line_end(self.at)], Vec::new()));
            self.at = if rest.after_blanks(self.at, &mut trailing) == end { end } else { self.at };
            comments.extend(trailing);
        }
        Ok(Some(Item::Entry { comments, key, value }))
    }

    fn key(&mut self, is_flow: bool) -> Reading<Scalar<'a>> {
        let key = self.scalar(is_flow)?;
        self.skip_blanks();
        if !self.is_at(self.at, ":") {
            return Err("a line of a mapping has no key of its own, so a value may supply several");
        }
        self.at += 1;
        if key.style == Style::Plain && atoms::literal(&key.atoms) == "<<" {
            Err("it merges with `<<`")
        } else {
            Ok(key)
        }
    }

    /// The value of an entry whose key or dash is in the column `parent`.
    fn block_node(&mut self, parent: Option<usize>, has_key: bool) -> Reading<Node<'a>> {
        let next = self.next_data();
        let (column, is_item) = (self.column(next), self.is_word_at(next, "-"));
        // A list may stand in the column of its key.
        let is_inside = parent.is_none_or(|parent| column > parent || column == parent && has_key && is_item);
        if next == self.atoms.len() || self.is_separator(next) || !is_inside {
            return Ok(Node::Scalar(Scalar { atoms: Vec::new(), style: Style::Plain }));
        }
        let mut ahead = Reader { at: next, ..Reader::new(self.atoms, Vec::new()) };
        let is_flow = self.is_at(next, "[") || self.is_at(next, "{");
        let is_map = !is_item && !is_flow && ahead.scalar(false).is_ok() && ahead.is_word_at(ahead.at, ":");
        if is_item || is_map {
            return Ok(Node::Collection {
                is_map,
                is_block: true,
                items: self.items(Level::Block { column, is_map })?,
            });
        }
        self.skip_blanks();
        match self.atoms.get(self.at) {
            _ if self.at != next => Err(CROSSES),
            Some(Atom::Char('|' | '>')) => self.block_scalar(parent).map(Node::Scalar),
            _ if is_flow => self.flow_node(),
            _ => self.scalar(false).map(Node::Scalar),
        }
    }

    fn flow_node(&mut self) -> Reading<Node<'a>> {
        self.skip_blanks();
        let is_map = self.is_at(self.at, "{");
        if !is_map && !self.is_at(self.at, "[") {
            return self.scalar(true).map(Node::Scalar);
        }
        self.at += 1;
        let items = self.items(Level::Flow { is_map })?;
        if !self.is_at(self.at, if is_map { "}" } else { "]" }) {
            return Err(CROSSES);
        }
        self.at += 1;
        Ok(Node::Collection { is_map, is_block: false, items })
    }

    fn scalar(&mut self, is_flow: bool) -> Reading<Scalar<'a>> {
        let (start, end) = (self.at, self.line_end(self.at));
        let (style, quote) = match self.atoms.get(start) {
            Some(Atom::Char('&' | '*' | '!' | '?')) => return Err("it uses a YAML anchor, alias, tag or complex key"),
            Some(Atom::Char('"')) => (Style::Double, '"'),
            Some(Atom::Char('\'')) => (Style::Single, '\''),
            _ => {
                self.at = self.plain_end(start, end, is_flow);
                return balanced(atoms::trimmed(&self.atoms[start..self.at]).to_vec(), Style::Plain);
            }
        };
        self.at += 1;
        while self.at < end {
            let is_escape = if style == Style::Double { self.is_at(self.at, "\\") } else { self.is_at(self.at, "''") };
            if !is_escape && self.atoms[self.at].is(quote) {
                self.at += 1;
                return balanced(self.atoms[start + 1..self.at - 1].to_vec(), style);
            }
            self.at += 1 + usize::from(is_escape);
        }
        self.at = end;
        Err("a quoted value runs over several lines")
    }

    fn plain_end(&self, start: usize, end: usize, is_flow: bool) -> usize {
        // In brackets, a directive after the value is about the next entry or its comma.
        let starts_with_directive = matches!(self.atoms.get(start), Some(Atom::Directive(..)));
        let ends = |at: &usize| match self.atoms[*at] {
            Atom::Char(',' | ']' | '}') => is_flow,
            Atom::Directive(..) => is_flow && !starts_with_directive,
            _ => self.is_word_at(*at, ":") || self.is_at(*at, " #"),
        };
        (start..end).find(ends).unwrap_or(end)
    }

    fn block_scalar(&mut self, parent: Option<usize>) -> Reading<Scalar<'a>> {
        let end = self.line_end(self.at);
        let header = atoms::literal(&self.atoms[self.at..end]);
        let header = header.split(" #").next().unwrap_or_default().trim();
        if !matches!(header, "|" | "|-" | ">" | ">-") {
            return Err("a block scalar keeps its blank lines or states its indentation");
        }
        self.at = (end + 1).min(self.atoms.len());
        let (mut text, mut kept, mut open, mut indentation) = (Vec::new(), (0, self.at), 0, None);
        while let Some(atom) = self.atoms.get(self.at) {
            let end = self.line_end(self.at);
            let line = &self.atoms[self.at..end];
            let blanks = line.iter().take_while(|atom| atom.is(' ')).count();
            match atom {
                Atom::Directive(Directive::Else | Directive::EndFor | Directive::EndIf, true) if open == 0 => break,
                Atom::Directive(directive, true) => {
                    open += nesting(directive);
                    text.push(*atom);
                    self.at += 1;
                }
                _ if blanks < line.len() && parent.is_some_and(|parent| blanks <= parent) => break,
                _ => {
                    let shared = if blanks < line.len() { *indentation.get_or_insert(blanks) } else { blanks };
                    text.extend(line[shared.min(blanks)..].iter().copied().chain([Atom::Char('\n')]));
                    self.at = (end + 1).min(self.atoms.len());
                    if blanks == line.len() {
                        continue;
                    }
                }
            }
            // Blank lines at the end are dropped, and a directive that is still open belongs to what follows.
            if open == 0 {
                kept = (text.len(), self.at);
            }
        }
        text.truncate(kept.0);
        self.at = kept.1;
        finished_block(text, header)
    }
}

fn finished_block<'a>(mut text: Vec<Atom<'a>>, header: &str) -> Reading<Scalar<'a>> {
    let has_directive = text.iter().any(|atom| matches!(atom, Atom::Directive(..)));
    if header.starts_with('>') {
        if has_directive || text.windows(2).any(|pair| pair[0].is('\n') && pair[1].is_space()) {
            return Err("a folded scalar has blank lines, deeper lines or directives");
        }
        text.iter_mut().rev().skip(1).filter(|atom| atom.is('\n')).for_each(|atom| *atom = Atom::Char(' '));
    }
    if header.ends_with('-') && text.pop().is_some_and(|last| !last.is('\n')) {
        return Err("a `|-` scalar ends in a directive");
    }
    balanced(text, Style::Block)
}

fn nesting(directive: &Directive) -> isize {
    match directive {
        Directive::For(_) | Directive::If(_) => 1,
        Directive::Else => 0,
        Directive::EndFor | Directive::EndIf => -1,
    }
}

fn balanced(atoms: Vec<Atom>, style: Style) -> Reading<Scalar> {
    let step = |open: isize, atom: &Atom| match atom {
        Atom::Directive(Directive::Else, _) if open == 0 => None,
        Atom::Directive(directive, _) => Some(open + nesting(directive)).filter(|open| *open >= 0),
        _ => Some(open),
    };
    if atoms.iter().try_fold(0, step) == Some(0) { Ok(Scalar { atoms, style }) } else { Err(CROSSES) }
}
