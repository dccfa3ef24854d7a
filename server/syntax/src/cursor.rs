//! The parser's state, and the smallest steps through the text.

use memchr::{memchr, memmem};

use crate::pieces::Piece;
use crate::text::{identifier_length, normalized};
use crate::{Attribute, Block, Expr, ExprKind, FileId, Ident, ObjectItem, Parsed, Span, SyntaxError, SyntaxErrorKind};

/// How deep blocks, brackets, templates and chains of operators or steps may go, all counted together.
pub const MAX_DEPTH: usize = 500;

/// How many times over recovery may read a text before it gives up on the rest.
pub const MAX_RECOVERY_PASSES: usize = 32;

/// How large the tree of one file may be, in units of the memory that a plain expression takes with its value.
pub(crate) const MAX_SIZE: usize = 5_000_000;
/// What each of these counts for, besides the expressions in it.
pub(crate) const SIZE_OF_BLOCK: usize = 30;
/// A bracket, a call, an operator, a step or a piece of a template.
pub(crate) const SIZE_OF_NODE: usize = 3;

pub(crate) const MAX_ERRORS: usize = 10_000;

/// What is read past the end of the text. UTF-8 never holds this byte.
pub(crate) const END: u8 = 0xFF;

pub(crate) struct Parser<'a> {
    file: FileId,
    pub text: &'a str,
    /// The text up to the place where parsing must stop for now.
    pub bytes: &'a [u8],
    /// Where each byte of the text lies in the file. Empty if the text is the file.
    pub offsets: &'a [u32],
    pub pos: usize,
    /// The end of the last token read.
    pub token_end: usize,
    /// Line ends count as spaces, as they do inside brackets.
    pub multiline: bool,
    pub heredoc_may_end_text: bool,
    pub comments: Option<Vec<Span>>,

    pub errors: Vec<SyntaxError>,
    /// Counts mistakes, reported or not.
    pub faults: usize,
    /// Further mistakes probably follow from one already reported.
    pub muted: bool,
    /// Items that start before this place are the remains of a broken one.
    pub quiet_until: usize,
    /// Something here is known to be broken, so indentation decides where items end.
    pub careful: bool,
    /// The structure was lost, and the enclosing item is to be read again with care.
    pub derailed: bool,
    /// A limit was passed, and everything open is to end at once.
    pub halted: bool,
    /// The bytes that recovery may still read.
    pub budget: usize,

    /// Of the tree so far. See [`MAX_SIZE`].
    pub size: usize,
    pub depth: usize,
    /// The depth of the deepest node in the chain being read.
    pub deepest: usize,

    // Lists grow on these stacks and move to allocations of their exact size.
    pub exprs: Vec<Expr>,
    pub items: Vec<ObjectItem>,
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    pub pieces: Vec<Piece>,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let start = crate::text::after_byte_order_mark(text);
        Parser {
            file,
            text,
            bytes: text.as_bytes(),
            offsets: &[],
            pos: start,
            token_end: start,
            multiline: false,
            heredoc_may_end_text: false,
            comments: None,
            errors: Vec::new(),
            faults: 0,
            muted: false,
            quiet_until: 0,
            careful: false,
            derailed: false,
            halted: false,
            budget: text.len().max(1024).saturating_mul(MAX_RECOVERY_PASSES),
            size: 0,
            depth: 0,
            deepest: 0,
            exprs: Vec::new(),
            items: Vec::new(),
            attributes: Vec::new(),
            blocks: Vec::new(),
            pieces: Vec::new(),
        }
    }

    pub fn finish<T>(mut self, tree: T) -> Parsed<T> {
        self.errors.sort_by_key(|error| error.span.start);
        Parsed { tree, errors: self.errors }
    }

    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span {
        match self.offsets {
            [] => Span::new(self.file, start, end),
            offsets => Span { file: self.file, start: offsets[start], end: offsets[end] },
        }
    }

    /// From `start` to the end of the last token read.
    #[inline]
    pub fn since(&self, start: usize) -> Span {
        self.span(start, self.token_end.max(start))
    }

    #[inline]
    pub fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { span: self.since(start), kind }
    }

    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    pub fn set_end(&mut self, end: usize) {
        if !self.halted {
            self.bytes = &self.text.as_bytes()[..end];
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.pos..self.end()]
    }

    #[inline]
    pub fn byte_at(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(END)
    }

    /// Where the line that holds `at` ends, before its `\n` or `\r\n`.
    pub fn line_end(&self, at: usize) -> usize {
        match memchr(b'\n', &self.bytes[at..]) {
            Some(length) => at + length - usize::from(length > 0 && self.bytes[at + length - 1] == b'\r'),
            None => self.end(),
        }
    }

    /// Moves to the next token and returns its first byte. Both kinds of line end give `\n`.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte_at(self.pos) {
                b' ' | b'\t' => self.pos += 1,
                b'\n' if self.multiline => self.pos += 1,
                b'\r' if self.byte_at(self.pos + 1) == b'\n' => match self.multiline {
                    true => self.pos += 2,
                    false => return b'\n',
                },
                b'#' => self.comment(),
                b'/' if matches!(self.byte_at(self.pos + 1), b'/' | b'*') => self.comment(),
                byte => return byte,
            }
        }
    }

    /// Moves past any line ends to the next token.
    #[inline]
    pub fn peek_past_lines(&mut self) -> u8 {
        self.with_multiline(true, Self::peek)
    }

    #[inline]
    pub fn with_multiline<T>(&mut self, multiline: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.multiline, multiline);
        let result = parse(self);
        self.multiline = outer;
        result
    }

    fn comment(&mut self) {
        let start = self.pos;
        if !self.bytes[start..].starts_with(b"/*") {
            self.pos = self.line_end(start);
        } else if let Some(length) = memmem::find(&self.bytes[start + 2..], b"*/") {
            self.pos += length + 4;
        } else {
            self.error(self.span(start, start + 2), "This comment is never closed. End it with `*/`.");
            self.pos = self.line_end(start);
            self.spend(self.end() - start);
        }
        let span = self.span(start, self.pos);
        // Looking ahead reads some comments twice.
        if let Some(comments) = &mut self.comments
            && comments.last().is_none_or(|last| last.start < span.start)
        {
            comments.push(span);
        }
    }

    #[inline]
    pub fn bump(&mut self, length: usize) {
        self.move_to(self.pos + length);
    }

    #[inline]
    pub fn move_to(&mut self, pos: usize) {
        // Passing a limit ends the text, even under a token that was already seen.
        self.pos = pos.min(self.end());
        self.token_end = self.pos;
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.bump(1);
        }
        found
    }

    #[inline]
    pub fn at(&mut self, token: &str) -> bool {
        self.peek() == token.as_bytes()[0] && self.bytes[self.pos..].starts_with(token.as_bytes())
    }

    #[inline]
    pub fn eat_token(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.bump(token.len());
        }
        found
    }

    /// The identifier that comes next, or nothing.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.peek();
        let rest = self.rest();
        &rest[..identifier_length(rest)]
    }

    #[inline]
    pub fn at_keyword(&mut self, keyword: &str) -> bool {
        self.at(keyword) && self.word() == keyword
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat_token(keyword)
    }

    #[inline]
    pub fn ident(&mut self) -> Option<Ident> {
        let word = self.word();
        if word.is_empty() {
            return None;
        }
        let start = self.pos;
        self.bump(word.len());
        Some(Ident { name: normalized(word), span: self.since(start) })
    }

    /// Asks a question about what follows, without moving.
    pub fn look_ahead(&mut self, question: impl FnOnce(&mut Self) -> bool) -> bool {
        let (pos, token_end) = (self.pos, self.token_end);
        let answer = question(self);
        if !self.halted {
            (self.pos, self.token_end) = (pos, token_end);
        }
        answer
    }

    /// Parses the children of a node.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.descend();
        let result = if self.depth < 16 { parse(self) } else { with_stack(|| parse(self)) };
        self.depth -= 1;
        result
    }

    #[inline]
    pub fn descend(&mut self) {
        self.depth += 1;
        self.reach(self.depth);
    }

    /// Parses something that grows at its root, as `a.b.c` and `a + b + c` do. See [`Self::lengthen`].
    #[inline]
    pub fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = parse(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that the chain read so far moves one level down, under a new root.
    #[inline]
    pub fn lengthen(&mut self) {
        self.grow(SIZE_OF_NODE);
        self.reach(self.deepest + 1);
    }

    #[inline]
    fn reach(&mut self, depth: usize) {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            self.halt(too_deep());
        }
    }

    #[inline]
    pub fn grow(&mut self, size: usize) {
        self.size += size;
        if self.size > MAX_SIZE {
            self.budget = 0;
            self.halt(too_large());
        }
    }

    /// Charges recovery for reading `bytes`, which keeps its total cost linear.
    pub fn spend(&mut self, bytes: usize) {
        self.budget = if self.errors.len() < MAX_ERRORS { self.budget.saturating_sub(bytes) } else { 0 };
        if self.budget == 0 {
            self.halt("There are too many syntax errors to read past this point. Fix the earlier ones first.".into());
        }
    }

    #[cold]
    fn halt(&mut self, message: String) {
        if !self.halted && self.errors.last().is_none_or(|last| last.kind != SyntaxErrorKind::Limit) {
            self.errors.push(SyntaxError { span: self.next_token_span(), kind: SyntaxErrorKind::Limit, message });
        }
        self.set_end(self.pos);
        self.faults += 1;
        self.halted = true;
    }
}

pub(crate) fn too_deep() -> String {
    format!("This nests or chains more than {MAX_DEPTH} levels deep, which is tfeach's limit. Split it into parts.")
}

pub(crate) fn too_large() -> String {
    format!("This file has more than {MAX_SIZE} parts, which is tfeach's limit, so the rest of it was not checked.")
}

/// Runs one level of a recursion, on a new stack if this one is nearly full.
pub(crate) fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 * 1024, 4 * 1024 * 1024, run)
}

/// Moves the top of a scratch stack into a list with no spare capacity.
pub(crate) fn take_from<T>(stack: &mut Vec<T>, mark: usize) -> Vec<T> {
    // A copy of a very long list would double the memory that it takes.
    if stack.len() - mark > 100_000 {
        let mut list = std::mem::take(stack);
        stack.extend(list.drain(..mark));
        list.shrink_to_fit();
        return list;
    }
    let mut list = Vec::with_capacity(stack.len() - mark);
    list.extend(stack.drain(mark..));
    list
}
