//! Reporting mistakes and getting past them.
//!
//! Indentation means nothing in valid code, so everything is first read without regard to it. When the
//! structure is lost, that reading stops at once. The innermost argument or object item that starts a line
//! is then read again, as if the text ended where its indentation says that it does.

use crate::cursor::{END, MAX_ERRORS, Parser};
use crate::text::identifier_length;
use crate::{Expr, ExprKind, Span, SyntaxError, SyntaxErrorKind, layout};

/// The state to return to for a second reading.
pub(crate) struct Checkpoint {
    pub pos: usize,
    token_end: usize,
    pub end: usize,
    pub errors: usize,
    pub faults: usize,
    pub muted: bool,
    quiet_until: usize,
    careful: bool,
    derailed: bool,
    deepest: usize,
}

impl Expr {
    /// Keeps this expression for editor queries, but not for evaluation.
    pub(crate) fn into_invalid(self, span: Span) -> Expr {
        match self.kind {
            ExprKind::Invalid(pieces) => Expr { span, kind: ExprKind::Invalid(pieces) },
            _ => Expr { span, kind: ExprKind::Invalid(Box::new([self])) },
        }
    }

    pub(crate) fn missing(span: Span) -> Expr {
        Expr { span, kind: ExprKind::Invalid(Box::new([])) }
    }
}

impl Parser<'_> {
    #[cold]
    pub fn report(&mut self, span: Span, kind: SyntaxErrorKind, message: impl Into<String>) {
        self.faults += 1;
        if !self.muted && !self.halted && self.errors.len() < MAX_ERRORS {
            self.errors.push(SyntaxError { span, kind, message: message.into() });
        }
        self.muted = true;
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(span, SyntaxErrorKind::Other, message);
    }

    /// Reports that the next token is not `wanted`.
    #[cold]
    pub fn expected(&mut self, kind: SyntaxErrorKind, wanted: &str) {
        let (span, message) = match self.peek() {
            END | b'\n' => (self.last_character_span(), format!("Expected {wanted}.")),
            _ => (self.next_token_span(), self.unexpected_token_message(wanted)),
        };
        self.report(span, kind, message);
    }

    fn unexpected_token_message(&self, wanted: &str) -> String {
        let rest = self.rest();
        let found = match rest.chars().next().unwrap_or(' ') {
            '\'' | '`' | '“' | '”' | '‘' | '’' => {
                return "Write strings between straight double quotes.".into();
            }
            ';' => return "Terraform has no `;`. Separate arguments with line ends, and items with commas.".into(),
            '$' if rest.starts_with("${") => {
                return "`${…}` works only inside a string. Write the expression without it, or add quotes.".into();
            }
            '"' => "a string".into(),
            '0'..='9' => "a number".into(),
            // A stray word is often the text of a string that lost its quote, so it is not repeated.
            _ if identifier_length(rest) > 0 => "a name".into(),
            symbol if symbol.is_ascii_graphic() => format!("`{symbol}`"),
            other => format!("the character U+{:04X}", u32::from(other)),
        };
        format!("Expected {wanted}, but found {found}.")
    }

    pub fn next_token_span(&self) -> Span {
        let rest = self.rest();
        let length = identifier_length(rest).max(rest.chars().next().map_or(0, char::len_utf8));
        self.span(self.pos, self.pos + length)
    }

    pub fn last_character_span(&self) -> Span {
        self.since(self.text.floor_char_boundary(self.token_end.saturating_sub(1)))
    }

    /// Gives up on a first reading. A second one goes on as well as it can.
    pub fn derail(&mut self) {
        self.derailed = true;
        if !self.careful {
            self.set_end(self.pos);
        }
    }

    /// Marks what was read since `start` as broken. It reaches to the next token, as a cursor may stand there.
    pub fn broken(&mut self, start: usize, partial: Expr) -> Expr {
        self.token_end = self.pos;
        partial.into_invalid(self.since(start))
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            pos: self.pos,
            token_end: self.token_end,
            end: self.end(),
            errors: self.errors.len(),
            faults: self.faults,
            muted: self.muted,
            quiet_until: self.quiet_until,
            careful: self.careful,
            derailed: self.derailed,
            deepest: self.deepest,
        }
    }

    /// Goes back for a careful reading, unless a limit forbids it.
    pub fn rewind(&mut self, to: &Checkpoint) -> bool {
        self.spend(self.pos - to.pos + 1);
        if self.halted {
            return false;
        }
        self.withdraw_errors(to);
        self.set_end(to.end);
        (self.pos, self.token_end, self.faults) = (to.pos, to.token_end, to.faults);
        (self.quiet_until, self.deepest, self.careful) = (to.quiet_until, to.deepest, true);
        let start = self.span(to.pos, to.pos).start;
        if let Some(comments) = &mut self.comments {
            comments.truncate(comments.partition_point(|comment| comment.start < start));
        }
        true
    }

    pub fn withdraw_errors(&mut self, since: &Checkpoint) {
        self.errors.truncate(since.errors);
        self.muted = since.muted;
    }

    /// Lets the surrounding code go on as it was at the checkpoint, from the present place.
    #[inline]
    pub fn resume(&mut self, from: &Checkpoint) {
        self.set_end(from.end);
        (self.careful, self.derailed) = (from.careful, from.derailed);
    }

    /// Parses something that may reach to the end of the text, a second time if it derails.
    pub fn retrying<T>(&mut self, parse: impl Fn(&mut Self) -> T) -> T {
        let before = self.checkpoint();
        let mut result = parse(self);
        if self.derailed && self.rewind(&before) {
            result = parse(self);
        }
        self.resume(&before);
        result
    }

    /// Parses an argument or an object item that starts a line, and keeps its mistakes from spreading.
    #[inline]
    pub fn contained<T>(&mut self, parse: impl Fn(&mut Self) -> T) -> T {
        let before = self.checkpoint();
        if !self.careful {
            let result = parse(self);
            if self.faults == before.faults {
                return result;
            }
            if !self.derailed || !self.rewind(&before) {
                self.resume(&before);
                self.quiet_until = self.item_end(before.pos);
                return result;
            }
        }
        let end = self.item_end(before.pos);
        self.set_end(end);
        let result = parse(self);
        self.resume(&before);
        if self.faults != before.faults {
            self.quiet_until = end;
        }
        result
    }

    /// Where the item at `start` ends, going by indentation.
    pub fn item_end(&mut self, start: usize) -> usize {
        let (end, read) = layout::item_end(&self.text[..self.end()], start);
        self.spend(read);
        end.min(self.end())
    }

    /// Reads the closer of the bracket at `open`. Returns whether it came next, as it should.
    #[inline]
    pub fn close(&mut self, open: usize, wanted: &str) -> bool {
        let closer = closer_of(self.text.as_bytes()[open]);
        if self.eat(closer) {
            return true;
        }
        self.report_missing_closer(open, wanted);
        self.skip_until(b")]}");
        self.eat(closer);
        false
    }

    #[cold]
    pub fn report_missing_closer(&mut self, open: usize, wanted: &str) {
        if matches!(self.peek(), END | b')' | b']' | b'}') {
            let opener = self.text.as_bytes()[open];
            let (opener, closer) = (char::from(opener), char::from(closer_of(opener)));
            self.error(self.span(open, open + 1), format!("This `{opener}` is never closed. Add its `{closer}`."));
        } else {
            self.expected(SyntaxErrorKind::Other, wanted);
        }
        self.derail();
    }

    /// Skips to the next of `stops` that is outside brackets and strings.
    #[cold]
    pub fn skip_until(&mut self, stops: &[u8]) {
        let mut open = 0usize;
        loop {
            match self.peek() {
                END => return,
                byte if open == 0 && stops.contains(&byte) => return,
                b'"' => drop(self.quoted()),
                b'<' if self.heredoc_opener().is_some() => drop(self.heredoc()),
                b'\n' => self.pos += 1,
                byte => {
                    open += usize::from(b"([{".contains(&byte));
                    open = open.saturating_sub(usize::from(b")]}".contains(&byte)));
                    self.move_to(self.text.ceil_char_boundary(self.pos + 1));
                }
            }
        }
    }
}

fn closer_of(opener: u8) -> u8 {
    match opener {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}
