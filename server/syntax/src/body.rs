//! Files, blocks and arguments.

use std::collections::HashMap;

use crate::cursor::{END, MAX_ERRORS, Parser, SIZE_OF_BLOCK, take_from};
use crate::{Attribute, Block, Body, Expr, ExprKind, Ident, Span, SyntaxError, SyntaxErrorKind, layout};

/// The block whose body is being read.
#[derive(Clone, Copy)]
struct Opening<'a> {
    kind: &'a Ident,
    header: usize,
    brace: usize,
}

impl Parser<'_> {
    pub fn file(&mut self) -> Body {
        let mut body = self.body(None);
        body.span = self.span(0, self.text.len());
        body
    }

    fn body(&mut self, opening: Option<Opening>) -> Body {
        let (attributes, blocks) = (self.attributes.len(), self.blocks.len());
        let mut damaged = false;
        let mut lost_opener = false;
        loop {
            let next = self.peek_past_lines();
            match opening {
                None if next == END => break,
                Some(opening) if next == END || (self.careful && self.has_left(opening)) => {
                    let message = format!("This `{}` block is never closed. Add its `}}`.", opening.kind.name);
                    self.error(self.span(opening.brace, opening.brace + 1), message);
                    self.derail();
                    self.token_end = self.text[..self.pos].trim_end_matches([' ', '\t']).len();
                    damaged = true;
                    break;
                }
                Some(opening) if next == b'}' && self.closes_expression(opening, lost_opener) => {
                    self.muted = std::mem::replace(&mut lost_opener, true) || self.pos < self.quiet_until;
                    damaged |= !self.item(false);
                    continue;
                }
                Some(opening) if next == b'}' && !self.closes_broken_item(opening) => {
                    self.bump(1);
                    break;
                }
                _ => {}
            }
            self.muted = self.pos < self.quiet_until;
            damaged |= !self.item(opening.is_none());
        }
        let mut attributes = take_from(&mut self.attributes, attributes);
        damaged |= self.halted | remove_repeated(&mut attributes, &mut self.errors);
        let span = self.since(opening.map_or(0, |opening| opening.brace));
        Body { span, attributes, blocks: take_from(&mut self.blocks, blocks), damaged }
    }

    /// Whether the indentation of the next line says that it is outside the block.
    fn has_left(&self, opening: Opening) -> bool {
        let Some(indent) = layout::indent_at(self.text, self.pos) else { return false };
        match layout::indent_at(self.text, opening.header) {
            Some(outer) if self.byte_at(self.pos) == b'}' => indent < outer,
            Some(outer) if outer > 0 => indent <= outer,
            _ => indent == 0 && layout::starts_top_level_block(self.rest()),
        }
    }

    /// Whether the next `}` is too far in to be the block's, and is part of `})` or follows one that was.
    fn closes_expression(&self, opening: Opening, after_another: bool) -> bool {
        (after_another || matches!(self.byte_at(self.pos + 1), b')' | b']' | b','))
            && layout::indent_at(self.text, self.pos) > layout::indent_at(self.text, opening.header)
    }

    /// Whether the next `}` belongs to an argument that lost its `{`, rather than to the block.
    fn closes_broken_item(&self, opening: Opening) -> bool {
        if self.pos >= self.quiet_until {
            return false;
        }
        let indent = |at| layout::indent_at(self.text, at);
        let after = self.text[self.quiet_until..].trim_start();
        let outer = indent(opening.header);
        indent(self.pos) > outer && (after.starts_with('}') || indent(self.text.len() - after.len()) > outer)
    }

    /// Reads an argument or a block. Returns whether nothing was lost.
    fn item(&mut self, at_top: bool) -> bool {
        let start = self.pos;
        let Some(name) = self.ident() else {
            self.skip_item(None);
            return false;
        };
        match self.peek() {
            b'=' => {
                self.attribute(start, name);
                true
            }
            byte if matches!(byte, b'"' | b'{') || !self.word().is_empty() => {
                let parse = |parser: &mut Self| parser.block(start, &name);
                let block = if at_top { self.retrying(parse) } else { parse(self) };
                let kept = block.is_some();
                self.blocks.extend(block);
                kept
            }
            _ => {
                self.skip_item(Some(&name));
                false
            }
        }
    }

    /// Reports and skips a line that is neither an argument nor a block.
    #[cold]
    fn skip_item(&mut self, name: Option<&Ident>) {
        match (name, self.peek()) {
            (Some(Ident { name, span }), _) => {
                self.error(*span, format!("`{name}` needs `= value` to be an argument, or `{{ … }}` to be a block."));
            }
            (None, b'"') => self.error(self.next_token_span(), "Write the name of an argument without quotes."),
            (None, b'}') => self.error(self.next_token_span(), "This `}` closes nothing. Remove it, or add its `{`."),
            _ => self.expected(SyntaxErrorKind::Other, "an argument or a block"),
        }
        self.skip_line();
    }

    /// Skips the rest of the line, and of any bracket that opens on it.
    fn skip_line(&mut self) {
        let before = self.checkpoint();
        if self.pos >= self.quiet_until {
            self.quiet_until = self.item_end(self.pos);
        }
        self.careful = true;
        self.set_end(self.quiet_until.clamp(self.pos, self.end()));
        self.skip_until(b"\n");
        self.resume(&before);
    }

    fn attribute(&mut self, start: usize, name: Ident) {
        let end = self.end();
        let mut value = self.contained(|parser| {
            parser.bump(1);
            let value_start = parser.pos;
            let value = parser.expression();
            if matches!(parser.peek(), b'\n' | END) { value } else { parser.overlong_value(value_start, &name, value) }
        });
        if self.halted && self.budget > 0 {
            self.halted = false;
            self.set_end(end);
            let item_end = self.item_end(start);
            self.move_to(item_end.max(self.pos));
            value = Expr::missing(value.span.to(self.since(start)));
        }
        self.attributes.push(Attribute { name, value });
        self.grow(1);
    }

    #[cold]
    fn overlong_value(&mut self, start: usize, name: &Ident, value: Expr) -> Expr {
        if self.peek() == b',' {
            self.error(self.next_token_span(), "Arguments are separated by line ends. Remove this comma.");
        }
        self.expected(SyntaxErrorKind::Other, &format!("the line to end after the value of `{}`", name.name));
        self.derail();
        self.skip_until(b"\n");
        self.broken(start, value)
    }

    fn block(&mut self, header: usize, kind: &Ident) -> Option<Block> {
        let faults = self.faults;
        let mut labels: Vec<_> = std::iter::from_fn(|| self.label()).collect();
        labels.shrink_to_fit();
        if (self.peek() != b'{' || self.faults != faults) && !self.find_brace(header, kind) {
            let body = Body::lost(self.span(self.token_end, self.token_end));
            return (!labels.is_empty()).then(|| Block { kind: kind.clone(), labels, body });
        }
        let opening = Opening { kind, header, brace: self.pos };
        self.bump(1);
        let body = self.nested(|parser| match parser.peek() {
            b'\n' | b'}' | END => parser.body(Some(opening)),
            _ => parser.one_line_body(opening),
        });
        // An unclosed block has stopped at the start of another line.
        if !matches!(self.peek(), b'\n' | END) && layout::indent_at(self.text, self.pos).is_none() {
            self.expected(SyntaxErrorKind::Other, &format!("the line to end after the `{}` block", kind.name));
            if self.word().is_empty() && !self.at("}") {
                self.skip_line();
            }
        }
        self.grow(SIZE_OF_BLOCK);
        Some(Block { kind: kind.clone(), labels, body })
    }

    fn label(&mut self) -> Option<Ident> {
        self.grow(1);
        if self.peek() != b'"' {
            return self.ident();
        }
        let before = self.checkpoint();
        self.careful = true;
        let Expr { span, kind } = self.quoted();
        self.resume(&before);
        if let ExprKind::String(name) = kind {
            return Some(Ident { name, span });
        }
        self.error(span, "A block's label is fixed text, so it cannot hold `${…}` or `%{…}`.");
        Some(Ident { name: self.text[before.pos..self.pos].trim_matches('"').into(), span })
    }

    /// Reports a broken header, and moves to the `{` of its body if there is one.
    #[cold]
    fn find_brace(&mut self, header: usize, kind: &Ident) -> bool {
        self.expected(SyntaxErrorKind::Other, &format!("`{{` on this line to open the `{}` block", kind.name));
        if self.at("{") {
            return true;
        }
        if self.peek() == b'\n' && self.look_ahead(|parser| parser.peek_past_lines() == b'{') {
            return self.peek_past_lines() == b'{';
        }
        let line = self.text[header..self.line_end(self.pos)].trim_end();
        let found = line.ends_with('{') && !line.ends_with("${") && !self.halted;
        if found {
            self.move_to(header + line.len() - 1);
        } else {
            self.skip_line();
        }
        found
    }

    /// Reads `{ name = value }`.
    fn one_line_body(&mut self, opening: Opening) -> Body {
        let before = self.checkpoint();
        let attribute = self.contained(|parser| {
            let name = parser.ident().filter(|_| parser.eat(b'='))?;
            let start = parser.pos;
            let value = parser.expression();
            let whole = matches!(parser.peek(), b'}' | b',' | b'\n' | END);
            Some(Attribute { name, value: if whole { value } else { parser.broken(start, value) } })
        });
        if attribute.is_some() && self.eat(b'}') {
            let attributes = attribute.into_iter().collect::<Box<[_]>>().into();
            return Body { span: self.since(opening.brace), attributes, blocks: Vec::new(), damaged: false };
        }
        let message = format!(
            "On one line, a `{}` block holds a single argument and its `}}`. Start a new line after the `{{`.",
            opening.kind.name
        );
        let on_token = !matches!(self.peek(), b'\n' | END);
        self.error(if on_token { self.next_token_span() } else { self.last_character_span() }, message);
        self.careful = true;
        self.skip_until(b"}\n");
        self.resume(&before);
        let mut body = self.body(Some(opening));
        body.attributes.splice(..0, attribute);
        body.attributes.shrink_to_fit();
        body.damaged = true;
        body
    }
}

impl Body {
    /// A body of which nothing could be read.
    pub(crate) fn lost(span: Span) -> Body {
        Body { span, attributes: Vec::new(), blocks: Vec::new(), damaged: true }
    }
}

/// Reports and drops each argument that repeats an earlier one. Returns whether there was any.
pub(crate) fn remove_repeated(attributes: &mut Vec<Attribute>, errors: &mut Vec<SyntaxError>) -> bool {
    // Most bodies are so small that comparing every pair is faster than hashing.
    let count = attributes.len();
    if count <= 24 && (1..count).all(|at| attributes[..at].iter().all(|it| it.name.name != attributes[at].name.name)) {
        return false;
    }
    let mut seen = HashMap::with_capacity(count);
    attributes.retain(|Attribute { name: Ident { name, span }, .. }| {
        let first = *seen.entry(name.clone()).or_insert(*span);
        if first != *span && errors.len() < MAX_ERRORS {
            let message = format!("`{}` is already set above. Keep only one of the two.", name.escape_debug());
            errors.push(SyntaxError { span: *span, kind: SyntaxErrorKind::RepeatedArgument { first }, message });
        }
        first == *span
    });
    attributes.shrink_to_fit();
    attributes.len() < count
}
