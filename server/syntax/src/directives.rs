//! Pairs the directives of a template with their ends.

use crate::cursor::Parser;
use crate::markers::Content;
use crate::pieces::Piece;
use crate::{ForDirective, IfDirective, Marker, Part, Span, SyntaxErrorKind, TemplateForm};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keyword {
    If,
    For,
}

impl Keyword {
    pub fn opener(self) -> &'static str {
        match self {
            Keyword::If => "if",
            Keyword::For => "for",
        }
    }
}

#[derive(Clone, Copy)]
struct Open {
    keyword: Keyword,
    span: Span,
    has_else: bool,
}

/// A template that is being read.
pub(crate) struct Scan {
    pub form: TemplateForm,
    /// Where its pieces start on the parser's stack.
    pub mark: usize,
    /// The number of mistakes before it.
    pub faults: usize,
    pub strips_next: bool,
    open: Vec<Open>,
    /// One directive was out of place, so others that seem to be may be right.
    confused: bool,
}

impl Scan {
    pub fn innermost(&self) -> Option<Keyword> {
        self.open.last().map(|open| open.keyword)
    }
}

impl Parser<'_> {
    pub fn start_scan(&self, form: TemplateForm, faults: usize) -> Scan {
        Scan { form, mark: self.pieces.len(), faults, strips_next: false, open: Vec::new(), confused: false }
    }

    pub fn add_marker(&mut self, scan: &mut Scan, marker: Marker, content: Content) {
        if let Some(previous) = self.pieces[scan.mark..].last_mut().filter(|_| marker.strips_before) {
            previous.strip_end(self.text);
        }
        scan.strips_next = marker.strips_after;
        match content {
            Content::Value(value) => self.pieces.push(Piece::Part(Part::Interpolation { marker, value })),
            Content::If(condition) => {
                let (then, otherwise) = (Vec::new(), Vec::new());
                let it = IfDirective { open: marker, condition, then, else_marker: None, otherwise, close: None };
                self.open_directive(scan, Keyword::If, marker, Piece::If(Box::new(it)));
            }
            Content::For(clause) => {
                let it = ForDirective { open: marker, clause, body: Vec::new(), close: None };
                self.open_directive(scan, Keyword::For, marker, Piece::For(Box::new(it)));
            }
            Content::Else => self.add_else(scan, marker),
            Content::ElseIf(condition) => {
                scan.confused = true;
                let value = condition.into_invalid(marker.span);
                self.pieces.push(Piece::Part(Part::Interpolation { marker, value }));
            }
            Content::End(keyword) => self.add_end(scan, marker, keyword),
            // This may be a misspelt opener or end.
            Content::Unknown => scan.confused = true,
        }
    }

    fn open_directive(&mut self, scan: &mut Scan, keyword: Keyword, marker: Marker, piece: Piece) {
        self.descend();
        scan.open.push(Open { keyword, span: marker.span, has_else: false });
        self.pieces.push(piece);
    }

    fn close_innermost(&mut self, scan: &mut Scan, marker: Option<Marker>) {
        if scan.open.pop().is_some() {
            self.depth -= 1;
            self.pieces.push(Piece::Close(marker));
        }
    }

    fn add_else(&mut self, scan: &mut Scan, marker: Marker) {
        match scan.open.last_mut() {
            Some(Open { keyword: Keyword::If, has_else: has_else @ false, .. }) => {
                *has_else = true;
                self.pieces.push(Piece::Else(marker));
            }
            _ => self.misplaced(scan, marker.span, |open| match open {
                Some((Keyword::If, it)) => format!("{it} already has an `else`. Nest another `if` in that one."),
                Some((Keyword::For, it)) => format!("{it} takes no `else`. End it with `%{{ endfor }}` first."),
                None => "This `else` is in no `if`. Add `%{ if … }` before it, or remove it.".into(),
            }),
        }
    }

    fn add_end(&mut self, scan: &mut Scan, marker: Marker, keyword: Option<Keyword>) {
        if let Some(keyword) = keyword.filter(|&keyword| scan.innermost() != Some(keyword)) {
            let word = keyword.opener();
            self.misplaced(scan, marker.span, |open| match open {
                Some((inner, it)) => {
                    format!("{it} is still open at this `end{word}`. End it with `%{{ end{} }}` first.", inner.opener())
                }
                None => format!("This `end{word}` closes nothing. Add `%{{ {word} … }}` before it, or remove it."),
            });
            let matching = scan.open.iter().rposition(|open| open.keyword == keyword);
            while matching.is_some_and(|position| scan.open.len() > position + 1) {
                self.close_innermost(scan, None);
            }
        }
        self.close_innermost(scan, Some(marker));
    }

    /// Ends the directives that are still open at the end of the template.
    pub fn close_directives(&mut self, scan: &mut Scan) {
        if let Some(&Open { keyword, span, .. }) = scan.open.last() {
            let word = keyword.opener();
            self.misplaced(scan, span, |_| {
                format!("This `%{{ {word} }}` is never closed. Add `%{{ end{word} }}` where it should end.")
            });
        }
        while !scan.open.is_empty() {
            self.close_innermost(scan, None);
        }
    }

    /// Reports the first directive that is out of place. `message` gets the innermost open one, and words for it.
    #[cold]
    fn misplaced(&mut self, scan: &mut Scan, span: Span, message: impl FnOnce(Option<(Keyword, String)>) -> String) {
        if std::mem::replace(&mut scan.confused, true) {
            return;
        }
        let open = scan.open.last().map(|open| {
            let it = format!("The `%{{ {} }}`", open.keyword.opener());
            // A JSON string has lines of its own, which are not the file's.
            let before = self.text.as_bytes().get(..open.span.start as usize).filter(|_| self.offsets.is_empty());
            let line = before.map(|before| memchr::memchr_iter(b'\n', before).count() + 1);
            (open.keyword, line.map_or(it.clone(), |line| format!("{it} on line {line}")))
        });
        let was_muted = self.muted;
        self.report(span, SyntaxErrorKind::Directive, message(open));
        self.muted = was_muted;
        self.spend(self.pos / 16);
    }
}
