//! Parentheses, calls, tuples and objects.

use crate::cursor::{END, Parser, SIZE_OF_NODE, take_from};
use crate::{Call, Expr, ExprKind, Ident, ObjectItem, Str, SyntaxErrorKind};

impl Parser<'_> {
    /// Reads whatever the next `(`, `[` or `{` opens.
    pub fn bracketed(&mut self) -> Expr {
        let open = self.pos;
        let opener = self.text.as_bytes()[open];
        self.grow(SIZE_OF_NODE);
        if self.halted {
            return Expr::missing(self.since(open));
        }
        self.bump(1);
        match opener {
            b'(' => {
                let inner = self.expression();
                let whole = self.close(open, "`)`");
                self.finish_node(open, ExprKind::Paren(Box::new(inner)), whole)
            }
            _ if self.at_keyword("for") => self.for_expression(open, None),
            b'[' => self.tuple(open),
            _ => self.with_multiline(false, |parser| parser.object(open)),
        }
    }

    #[inline]
    fn finish_node(&mut self, start: usize, kind: ExprKind, whole: bool) -> Expr {
        if whole {
            return self.node(start, kind);
        }
        self.token_end = self.pos;
        self.broken(start, self.node(start, kind))
    }

    /// Reads the rest of a call, whose name has been read up to any `::`.
    pub fn call(&mut self, start: usize, mut name: Str) -> Expr {
        while self.eat_token("::") {
            name.push_str("::");
            let Some(part) = self.ident() else { break };
            name.push_str(&part.name);
        }
        let name = Ident { name, span: self.since(start) };
        if name.name.ends_with(':') || self.peek() != b'(' {
            self.expected(SyntaxErrorKind::Other, "a call such as `provider::name::function(…)`");
            let call = Call { name, args: Vec::new(), expands_last: false };
            return self.finish_node(start, ExprKind::Call(Box::new(call)), false);
        }
        let open = self.pos;
        self.bump(1);
        self.nested(|parser| parser.with_multiline(true, |parser| parser.arguments(start, open, name)))
    }

    fn arguments(&mut self, start: usize, open: usize, name: Ident) -> Expr {
        self.grow(SIZE_OF_NODE);
        let mark = self.exprs.len();
        let mut whole = self.list(open, "`,` or `)` after this argument");
        let expands_last = self.exprs.len() > mark && self.eat_token("...");
        whole &= self.close(open, if expands_last { "`)`, as only the last argument takes `...`" } else { "`)`" });
        let call = Call { name, args: take_from(&mut self.exprs, mark), expands_last };
        self.finish_node(start, ExprKind::Call(Box::new(call)), whole)
    }

    fn tuple(&mut self, open: usize) -> Expr {
        let mark = self.exprs.len();
        let mut whole = self.list(open, "`,` or `]` after this item");
        if self.exprs.len() == mark + 1 && self.at_keyword("for") {
            let value = self.exprs.pop();
            return self.for_expression(open, value);
        }
        whole &= self.close(open, "`,` or `]`");
        let items = take_from(&mut self.exprs, mark);
        self.finish_node(open, ExprKind::Tuple(items.into()), whole)
    }

    /// Pushes comma-separated expressions onto the stack. Returns whether the list's own form is right.
    fn list(&mut self, open: usize, wanted: &str) -> bool {
        let mut whole = true;
        while !matches!(self.peek(), END | b')' | b']' | b'}') {
            let item = self.expression();
            // A gap, as in `[a,,b]`, says nothing about how many items were meant.
            whole &= !matches!(&item.kind, ExprKind::Invalid(pieces) if pieces.is_empty());
            self.exprs.push(item);
            if self.eat(b',') {
                continue;
            }
            if matches!(self.peek(), END | b')' | b']' | b'}') || self.at("...") || self.at_keyword("for") {
                break;
            }
            whole = false;
            self.report_missing_closer(open, wanted);
            if !matches!(self.peek(), b'"' | b'{' | b'0'..=b'9') && self.word().is_empty() {
                self.skip_until(b",)]}");
                self.eat(b',');
            }
        }
        whole
    }

    fn object(&mut self, open: usize) -> Expr {
        let mark = self.items.len();
        let was_muted = self.muted;
        let mut whole = true;
        while !matches!(self.peek_past_lines(), END | b')' | b']' | b'}') {
            let (item, item_whole) = if self.bytes[self.token_end..self.pos].contains(&b'\n') {
                self.muted = was_muted || self.pos < self.quiet_until;
                self.contained(Self::object_item)
            } else {
                self.object_item()
            };
            self.items.push(item);
            whole &= item_whole;
        }
        whole &= self.close(open, "`}`");
        let items = take_from(&mut self.items, mark);
        self.finish_node(open, ExprKind::Object(items.into()), whole)
    }

    /// Reads an item and its comma. Also returns whether nothing was skipped.
    fn object_item(&mut self) -> (ObjectItem, bool) {
        let mut key = self.expression();
        key.kind = match key.kind {
            ExprKind::Name(name) => ExprKind::String(name),
            ExprKind::Null => ExprKind::String("null".into()),
            ExprKind::Bool(truth) => ExprKind::String(if truth { "true" } else { "false" }.into()),
            other => other,
        };
        if self.at("=>") {
            self.error(self.span(self.pos, self.pos + 2), "`=>` belongs in a `for` expression. Write `=` here.");
        }
        let start = self.token_end;
        let mut value = if self.eat_token("=>") || self.eat(b'=') || self.eat(b':') {
            self.expression()
        } else {
            if self.at_item_end() {
                self.error(key.span, "This key has no value. Add `=` and a value after it.");
            } else if self.at_keyword("for") || key.as_string().is_some_and(|key| key == "for") {
                self.error(key.span, "A `for` needs braces of its own. Join the two objects with `merge(…)`.");
            }
            self.expected(SyntaxErrorKind::Other, "`=` after this key");
            Expr::missing(self.span(start, start))
        };
        let whole = self.at_item_end();
        if !whole {
            self.expected(SyntaxErrorKind::Other, "`,` or a new line after this item");
            self.derail();
            self.skip_until(b",\n}");
            value = self.broken(start, value);
        }
        self.eat(b',');
        (ObjectItem { key, value }, whole)
    }

    fn at_item_end(&mut self) -> bool {
        matches!(self.peek(), b'\n' | b',' | b'}' | b')' | b']' | END)
    }
}
