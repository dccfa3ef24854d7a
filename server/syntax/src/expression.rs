//! Operators, steps, names and numbers.

use crate::cursor::{END, Parser};
use crate::text::normalized;
use crate::{Attr, Binary, BinaryOp, Conditional, Expr, ExprKind, Ident, Index, Splat, Str, SyntaxErrorKind, UnaryOp};

impl Parser<'_> {
    /// Reads an expression that should be all of the text.
    pub fn lone_expression(&mut self) -> Expr {
        self.multiline = true;
        self.heredoc_may_end_text = true;
        self.retrying(|parser| {
            let start = parser.pos;
            let expr = parser.expression();
            if parser.peek() != END {
                parser.expected(SyntaxErrorKind::Other, "the expression to end");
                parser.move_to(parser.end());
            } else if !parser.halted {
                return expr;
            }
            parser.broken(start, expr)
        })
    }

    pub fn expression(&mut self) -> Expr {
        self.chain(|parser| {
            let first = parser.operation(0);
            if parser.peek() == b'?' { parser.conditional(first) } else { first }
        })
    }

    fn conditional(&mut self, condition: Expr) -> Expr {
        self.bump(1);
        self.lengthen();
        let then = self.nested(Self::expression);
        if !self.eat(b':') {
            self.expected(SyntaxErrorKind::Other, "`:` and the result for when the condition is false");
            self.token_end = self.pos;
            let span = condition.span.to(self.since(self.pos));
            return Expr { span, kind: ExprKind::Invalid(Box::new([condition, then])) };
        }
        let otherwise = self.nested(Self::expression);
        let span = condition.span.to(otherwise.span);
        Expr { span, kind: ExprKind::Conditional(Box::new(Conditional { condition, then, otherwise })) }
    }

    /// Reads operands joined by operators that bind more tightly than `floor`.
    fn operation(&mut self, floor: u8) -> Expr {
        let mut left = self.operand();
        while let Some((op, length, strength)) = self.operator().filter(|&(_, _, strength)| strength > floor) {
            self.bump(length);
            self.lengthen();
            let right = self.nested(|parser| parser.chain(|parser| parser.operation(strength)));
            let span = left.span.to(right.span);
            left = Expr { span, kind: ExprKind::Binary(Box::new(Binary { op, left, right })) };
        }
        left
    }

    /// The operator that comes next, its length and how tightly it binds.
    #[inline]
    fn operator(&mut self) -> Option<(BinaryOp, usize, u8)> {
        Some(match (self.peek(), self.byte_at(self.pos + 1)) {
            (b'|', b'|') => (BinaryOp::Or, 2, 1),
            (b'&', b'&') => (BinaryOp::And, 2, 2),
            (b'=', b'=') => (BinaryOp::Equal, 2, 3),
            (b'!', b'=') => (BinaryOp::NotEqual, 2, 3),
            (b'<', b'=') => (BinaryOp::LessOrEqual, 2, 4),
            (b'>', b'=') => (BinaryOp::GreaterOrEqual, 2, 4),
            (b'<', _) => (BinaryOp::Less, 1, 4),
            (b'>', _) => (BinaryOp::Greater, 1, 4),
            (b'+', _) => (BinaryOp::Add, 1, 5),
            (b'-', _) => (BinaryOp::Subtract, 1, 5),
            (b'*', _) => (BinaryOp::Multiply, 1, 6),
            (b'/', _) => (BinaryOp::Divide, 1, 6),
            (b'%', _) => (BinaryOp::Remainder, 1, 6),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Expr {
        self.grow(1);
        let term = match self.peek() {
            b'"' => self.quoted(),
            b'0'..=b'9' => self.number(),
            b'[' | b'{' | b'(' => self.nested(|parser| parser.with_multiline(true, Self::bracketed)),
            b'-' => return self.unary(UnaryOp::Negate),
            b'!' => return self.unary(UnaryOp::Not),
            b'<' if self.heredoc_opener().is_some() => self.heredoc(),
            _ => match self.word() {
                "" => return self.missing_operand(),
                word => self.named(word),
            },
        };
        self.steps(term)
    }

    #[cold]
    fn missing_operand(&mut self) -> Expr {
        let start = self.token_end;
        if self.at("<<") {
            let message = "A heredoc opens with `<<NAME` or `<<-NAME` and nothing else on the line, not even a space.";
            self.error(self.span(self.pos, self.pos + 2), message);
        }
        let before = &self.text[..start];
        let symbols = ["=>", "==", "!=", "<=", ">=", "&&", "||", "=", "<", ">", "+", "-", "*", "/", "%", "!", "?", ":"];
        let symbol = symbols.into_iter().find(|symbol| before.ends_with(symbol));
        let wanted = symbol.map_or("a value".into(), |symbol| format!("a value after `{symbol}`"));
        self.expected(SyntaxErrorKind::Other, &wanted);
        self.token_end = self.pos;
        Expr::missing(self.since(start))
    }

    fn unary(&mut self, op: UnaryOp) -> Expr {
        let start = self.pos;
        self.bump(1);
        let operand = self.nested(Self::operand);
        self.node(start, ExprKind::Unary(op, Box::new(operand)))
    }

    fn named(&mut self, word: &str) -> Expr {
        let start = self.pos;
        self.bump(word.len());
        if self.peek() == b'(' || self.at("::") {
            return self.call(start, normalized(word));
        }
        let kind = match word {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Name(normalized(word)),
        };
        self.node(start, kind)
    }

    /// Terraform takes digits, dots and exponents in any order as one token, and judges it afterwards.
    fn number(&mut self) -> Expr {
        let start = self.pos;
        let mut at = start;
        loop {
            match (self.byte_at(at), self.byte_at(at + 1)) {
                (b'0'..=b'9', _) => self.move_to(at + 1),
                (b'.', _) | (b'e' | b'E', b'0'..=b'9') => {}
                (b'e' | b'E', b'+' | b'-') if self.byte_at(at + 2).is_ascii_digit() => at += 1,
                _ => break,
            }
            at += 1;
        }
        let written = &self.text[start..self.pos];
        if written.bytes().all(|byte| byte.is_ascii_digit()) || written.parse::<f64>().is_ok() {
            return self.node(start, ExprKind::Number(written.into()));
        }
        self.error(self.since(start), "This is not a number. If it is a version or an address, put it in quotes.");
        Expr::missing(self.since(start))
    }

    fn at_dot(&mut self) -> bool {
        self.peek() == b'.' && !self.at("...")
    }

    /// Applies the attribute, index and splat steps that follow.
    fn steps(&mut self, mut base: Expr) -> Expr {
        loop {
            base = if self.at_dot() {
                self.dot_step(base, false)
            } else if self.peek() == b'[' {
                self.bracket_step(base)
            } else {
                return base;
            };
        }
    }

    fn dot_step(&mut self, base: Expr, in_splat: bool) -> Expr {
        let dot = self.pos;
        self.bump(1);
        self.lengthen();
        let first = base.span;
        let kind = match self.peek() {
            b'0'..=b'9' => ExprKind::Index(Box::new(Index { base, key: self.legacy_index() })),
            b'*' if in_splat => {
                self.error(self.next_token_span(), "One `.*` cannot follow another. Write `[*]` for both.");
                self.bump(1);
                ExprKind::Invalid(Box::new([base]))
            }
            b'*' => {
                self.bump(1);
                let mut each = self.node(dot, ExprKind::SplatItem);
                while self.at_dot() {
                    each = self.dot_step(each, true);
                }
                ExprKind::Splat(Box::new(Splat { source: base, each }))
            }
            _ => {
                let name = self.ident().unwrap_or_else(|| self.missing_name(dot));
                ExprKind::Attr(Box::new(Attr { base, name }))
            }
        };
        Expr { span: first.to(self.since(dot)), kind }
    }

    #[cold]
    fn missing_name(&mut self, dot: usize) -> Ident {
        self.error(self.since(dot), "Expected the name of an attribute after this `.`.");
        Ident { name: Str::new(), span: self.since(dot).at_end() }
    }

    fn legacy_index(&mut self) -> Expr {
        let start = self.pos;
        let key = self.number();
        if !self.text[start..self.pos].contains('.') {
            return key;
        }
        self.error(key.span, "Two indexes in a row read as one number after a dot. Write them in brackets: `[0][1]`.");
        Expr::missing(key.span)
    }

    fn bracket_step(&mut self, base: Expr) -> Expr {
        let open = self.pos;
        self.bump(1);
        self.lengthen();
        let first = base.span;
        let kind = if !self.eat(b'*') {
            let key = self.nested(|parser| parser.with_multiline(true, |parser| parser.index_key(open)));
            ExprKind::Index(Box::new(Index { base, key }))
        } else if self.close(open, "`]` after `[*`") {
            let item = self.node(open, ExprKind::SplatItem);
            let each = self.nested(|parser| parser.chain(|parser| parser.steps(item)));
            ExprKind::Splat(Box::new(Splat { source: base, each }))
        } else {
            ExprKind::Invalid(Box::new([base]))
        };
        Expr { span: first.to(self.since(open)), kind }
    }

    fn index_key(&mut self, open: usize) -> Expr {
        let key = self.expression();
        if self.close(open, "`]` after the index") { key } else { self.broken(open + 1, key) }
    }
}
